import click

from gitreview import schema
from gitreview.actions.setup import upgrading
from gitreview.actions.setup.upgrading import Upgrade
from gitreview.cli.catalog import Call, Option, command
from gitreview.errors import UpgradeFailed
from gitreview.text import visible


@command(
    "upgrade",
    "Reinstall adiff from where this copy came from, with the same installer",
    Option("check", "Only say whether there is something newer", "flag"),
    Option("json", "Answer in JSON, not in plain text", "flag", parameter="as_json"),
    group="set up",
    example="--check",
    key="upgrade",
    payload=Upgrade,
    addresses="nothing",
    safety="write",
)
def upgrade(call: Call, check: bool, as_json: bool) -> Upgrade | None:
    if as_json:
        for name in ("upgrade", "error"):
            schema.violation(f"envelopes/{name}", {})  # load these before their files are replaced
        return upgrading.upgrade(check=check)
    try:
        result = upgrading.upgrade(check=check)
    except UpgradeFailed as error:
        click.echo(visible(f"{error.message}\n{error.suggestion}"), err=True)
        raise click.exceptions.Exit(error.exit_code) from None
    click.echo(visible(_in_words(result)))
    return None


def _in_words(result: Upgrade) -> str:
    origin = f"from {result.source} with {result.installer}"
    if result.upgraded:
        was = "" if result.previous == result.version else f", in place of {result.previous}"
        return (
            f"Installed adiff {result.version} {origin}{was}.\n"
            "`adiff skill refresh --write` brings your agents' skill up to it."
        )
    verdict = {
        True: "The source has changed since. `adiff upgrade` installs it.",
        False: "It is up to date.",
        None: "That source cannot be compared with it. `adiff upgrade` installs it again.",
    }[result.available]
    return f"This is adiff {result.version}, installed {origin}.\n{verdict}"
