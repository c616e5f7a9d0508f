"""The catalog as click commands, built only for the words that were typed."""

import os
import sys
from collections.abc import Callable
from typing import Any

import click

from gitreview import __version__, limits
from gitreview.actions.session import Address, open_store
from gitreview.cli.catalog import NOUNS, Command, Option, all_commands, commands_of, find, has_verbs
from gitreview.errors import (
    BadOption,
    MissingOption,
    ReviewError,
    UnknownCommand,
    UnknownOption,
    nearest,
    pasteable,
)
from gitreview.text import decode, name_bytes, name_text

Runner = Callable[[Command, dict[str, Any]], None]
_HELP = {"help_option_names": ["-h", "--help"], "max_content_width": 100}
_ABOUT = """Review what coding agents write. With no command, open the viewer.

Commands answer in one line of JSON. `adiff describe` lists them for programs."""


class _Noun(click.Group):
    """The top level when `noun` is empty."""

    def __init__(self, noun: str, runner: Runner, **settings: Any) -> None:
        super().__init__(noun or "adiff", invoke_without_command=True, **settings)
        self._noun, self._runner = noun, runner

    def list_commands(self, ctx: click.Context) -> list[str]:
        return _verbs(self._noun) if self._noun else [*NOUNS]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        name = f"{self._noun} {cmd_name}".strip()
        if not self._noun and has_verbs(name):
            return _Noun(name, self._runner, callback=lambda: _needs_verb(name))
        found = find(name)
        return _leaf(found, self._runner) if found else None

    def get_short_help_str(self, limit: int = 45) -> str:
        return ", ".join(_verbs(self._noun))

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if ctx.resilient_parsing or self.get_command(ctx, args[0]):
            return super().resolve_command(ctx, args)
        words = [self._noun, args[0]] if self._noun else args[:2]
        raise unknown_command(" ".join(word for word in words if not word.startswith("-")))

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        asks_help = bool(args) and args[0] in ctx.help_option_names
        if args and args[0].startswith("-") and not (asks_help or ctx.resilient_parsing):
            if self._noun:
                _needs_verb(self._noun)
            if args[0] != "--version":
                args = ["review", "open", *args]
        return super().parse_args(ctx, args)


def root(runner: Runner) -> click.Command:
    group = _Noun("", runner, help=_ABOUT, context_settings=_HELP)
    return click.version_option(__version__, message="adiff %(version)s")(group)


def unknown_command(typed: str) -> UnknownCommand:
    noun = typed.partition(" ")[0]
    verbs = _verbs(noun)
    (closest,) = nearest(typed, commands_of(noun) or all_commands(), 1)
    return UnknownCommand(
        f"There is no command called `{typed}`.",
        f"Did you mean `adiff {closest}`? `adiff describe` lists the commands.",
        didYouMean=closest,
        **({"verbs": verbs} if verbs else {}),  # type: ignore[arg-type]
    )


def usage_error(error: click.UsageError) -> ReviewError:
    path = error.ctx.command_path.split()[1:] if error.ctx else []
    remedy = f"Run {pasteable('adiff', *path, '--help')} for the options."
    known = [name for each in error.ctx.command.params for name in each.opts] if error.ctx else []
    message = error.format_message()
    if isinstance(error, click.NoSuchOption):
        return UnknownOption(message, remedy, known=nearest(error.option_name, known))
    if isinstance(error, click.MissingParameter):
        return MissingOption(message, remedy)
    if isinstance(error, click.BadParameter | click.BadOptionUsage):
        return BadOption(message, remedy)
    return UnknownOption(
        f"{message}. Each value follows its option, in quotes.", remedy, known=known
    )


def _verbs(noun: str) -> list[str]:
    return [name.partition(" ")[2] for name in commands_of(noun) if name != noun]


def _needs_verb(noun: str) -> None:
    if click.get_current_context().invoked_subcommand is None:
        verbs = _verbs(noun)
        raise UnknownCommand(
            f"`{noun}` needs a verb: {', '.join(verbs)}.",
            f"Run {pasteable('adiff', noun, '--help')} for what each does.",
            verbs=verbs,
        )


def _leaf(command: Command, runner: Runner) -> click.Command:
    return click.Command(
        command.name.split()[-1],
        params=[_parameter(option) for option in command.all_options],
        callback=lambda **values: runner(command, values),
        help=command.about + ".",
        short_help=command.about,
        epilog=f"\b\nExample:\n  {command.example}",
    )


def _parameter(option: Option) -> click.Option:
    names = [f"--{option.name}", option.parameter or option.name.replace("-", "_")]
    if option.kind == "flag":
        return click.Option(names, is_flag=True, help=option.about)
    kind: Any = str
    if option.choices:
        kind = click.Choice(option.choices)
    elif option.kind == "number":
        kind = click.IntRange(*option.between) if option.between else int
    elif option.kind == "path":
        kind = click.Path(readable=False)
    return click.Option(
        names,
        type=kind,
        required=option.required,
        help=option.about,
        metavar=option.value or ("N" if option.kind == "number" else None),
        envvar="ADIFF_VOICE" if option.name == "as" else None,
        callback=lambda ctx, _, value: value if ctx.resilient_parsing else _as_text(option, value),
        shell_complete=_branches if option.name in ("branch", "base") else None,
    )


def _as_text(option: Option, value: Any) -> Any:
    if value is None or option.kind in ("number", "path"):
        return value
    if option.kind == "name":
        return name_text(name_bytes(value))
    if option.kind == "body" and value == "-":
        # One byte more than the longest body can take, so that a flood is refused unread.
        return decode(sys.stdin.buffer.read(limits.BODY_CHARACTERS * 4 + 4) if sys.stdin else b"")
    return decode(os.fsencode(value))


def _branches(ctx: click.Context, _: click.Parameter, typed: str) -> list[str]:
    from gitreview.actions.branches import branch_names

    try:
        store = open_store(Address(ctx.params.get("repo") or ctx.params.get("worktree")))
    except ReviewError:
        return []
    return [name for name in branch_names(store) if name.startswith(typed)]
