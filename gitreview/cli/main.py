"""Running one command."""

import contextlib
import sys
from typing import Any

import click

from gitreview.actions.session import Address
from gitreview.cli import envelope, parsing
from gitreview.cli.catalog import Call, Command
from gitreview.cli.exits import guarded, print_line


def run(arguments: list[str]) -> int:
    return guarded(lambda: _parse_and_run(arguments))


def _parse_and_run(arguments: list[str]) -> int | None:
    try:
        code: int | None = parsing.root(_answer).main(arguments, "adiff", standalone_mode=False)
    except click.Abort:
        raise KeyboardInterrupt from None
    except click.UsageError as error:
        raise parsing.usage_error(error) from error
    return code


def _answer(command: Command, values: dict[str, Any]) -> None:
    own = {option.parameter or option.name.replace("-", "_") for option in command.options}
    common = {name: values.pop(name) for name in list(values) if name not in own}
    fields = envelope.chosen_fields(command, common.get("fields"))
    address = Address(*map(common.get, ("repo", "worktree", "branch", "base", "review")))
    with contextlib.closing(Call(address, common.get("as") or command.voice)) as call:
        payload = command.run(call, **values)
        if payload is not None:
            print_line(sys.stdout, envelope.success(command, payload, fields))
