"""How a run ends: what is printed, and the exit code."""

import contextlib
import os
import sys
from collections.abc import Callable
from typing import IO

from gitreview.errors import as_review_error

_INTERRUPTED = 130


def guarded(work: Callable[[], int | None]) -> int:
    """Whatever goes wrong becomes an envelope."""
    try:
        return work() or 0
    except KeyboardInterrupt:
        return _INTERRUPTED
    except Exception as raised:
        from gitreview.cli import envelope

        if os.environ.get("ADIFF_DEBUG"):
            import traceback

            traceback.print_exc()
        error = as_review_error(raised)
        print_line(sys.stderr, envelope.failure(error))
        return error.exit_code


def print_line(stream: IO[str] | None, line: bytes) -> None:
    """A reader that has gone away does not make a failure of what has been done."""
    if stream is not None:
        with (
            contextlib.suppress(BrokenPipeError),
            open(stream.fileno(), "wb", closefd=False) as out,
        ):
            out.write(line)
