"""Running one command, and turning whatever happens into an envelope and an exit code."""

import contextlib
import os
import sys
from typing import IO, Any

import click

from gitreview.actions.session import Address
from gitreview.cli import envelope, parsing
from gitreview.cli.catalog import Call, Command
from gitreview.errors import as_review_error

_INTERRUPTED = 130


def run(arguments: list[str]) -> int:
    try:
        code = parsing.root(_answer).main(arguments, "adiff", standalone_mode=False)
    except (click.Abort, KeyboardInterrupt):
        return _INTERRUPTED
    except Exception as raised:
        if os.environ.get("ADIFF_DEBUG"):
            import traceback

            traceback.print_exc()
        error = (
            parsing.usage_error(raised)
            if isinstance(raised, click.UsageError)
            else as_review_error(raised)
        )
        _print(sys.stderr, envelope.failure(error))
        return error.exit_code
    return code or 0


def _answer(command: Command, values: dict[str, Any]) -> None:
    own = {option.parameter or option.name.replace("-", "_") for option in command.options}
    common = {name: values.pop(name) for name in list(values) if name not in own}
    fields = envelope.chosen_fields(command, common.get("fields"))
    address = Address(*map(common.get, ("repo", "worktree", "branch", "base", "review")))
    with contextlib.closing(Call(address, common.get("as") or command.voice)) as call:
        payload = command.run(call, **values)
        if payload is not None:
            _print(sys.stdout, envelope.success(command, payload, fields))


def _print(stream: IO[str] | None, line: bytes) -> None:
    """A reader that has gone away does not make a failure of what has been done."""
    if stream is not None:
        with (
            contextlib.suppress(BrokenPipeError),
            open(stream.fileno(), "wb", closefd=False) as out,
        ):
            out.write(line)
