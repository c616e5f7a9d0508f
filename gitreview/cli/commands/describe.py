from msgspec import Struct

from gitreview.cli.catalog import (
    Addresses,
    Call,
    Command,
    Group,
    Option,
    Safety,
    all_commands,
    command,
)
from gitreview.cli.parsing import unknown_command
from gitreview.resources import bundled


class DescribedOption(Struct, rename="camel"):
    name: str
    about: str
    required: bool
    takes_value: bool
    choices: list[str]


class Described(Struct, rename="camel"):
    name: str
    about: str
    group: Group
    addresses: Addresses
    safety: Safety
    options: list[DescribedOption]
    data_key: str | None
    example: str
    schema: str | None  # a file in the folder of schemas


class Catalog(Struct):
    commands: list[Described]
    schemas: str


@command(
    "describe",
    "List the commands and their options, for programs",
    Option("command", "Only this command, or this noun's", value="NAME", parameter="name"),
    group="set up",
    example="--command 'comment send'",
    key="commands",
    payload=Catalog,
    spread=True,
    addresses="nothing",
)
def describe(call: Call, name: str | None) -> Catalog:
    words = (name or "").removeprefix("adiff ").split()
    chosen = [c for c in all_commands().values() if c.name.split()[: len(words)] == words]
    if not chosen:
        raise unknown_command(" ".join(words))
    return Catalog(list(map(_described, chosen)), str(bundled("schemas")))


def _described(found: Command) -> Described:
    options = [
        DescribedOption(each.name, each.about, each.required, each.kind != "flag", [*each.choices])
        for each in found.all_options
    ]
    return Described(
        *(found.name, found.about, found.group, found.addresses, found.safety, options),
        *(found.key, found.example, found.schema + ".json" if found.key else None),
    )
