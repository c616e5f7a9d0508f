"""The `adiff` and `git-adiff` commands."""

import contextlib
import gc
import os
import signal
import sys


def main() -> None:
    # Collecting while modules load, and tearing them down, are a quarter of a short command's time.
    gc.set_threshold(200_000)
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # so that we tidy up
    arguments = sys.argv[1:]
    code = (
        _run_command(arguments) if arguments or "_ADIFF_COMPLETE" in os.environ else _open_viewer()
    )
    for stream in filter(None, (sys.stdout, sys.stderr)):
        with contextlib.suppress(OSError, ValueError):
            stream.flush()
    os._exit(code)


def _open_viewer() -> int:
    """With nothing to parse, the first frame need not wait for click."""
    from gitreview.actions.session import Address
    from gitreview.cli.exits import guarded
    from gitreview.tui.app import run

    return guarded(lambda: run(Address()))


def _run_command(arguments: list[str]) -> int:
    if _answers_in_json(arguments):
        import click  # noqa: F401  (first, since jsonschema needs much of what it loads)

        from gitreview.forked import allow_sharing_work
        from gitreview.schema import validate_on_another_core

        allow_sharing_work()
        validate_on_another_core()
    from gitreview.cli.main import run

    return run(arguments)


def _answers_in_json(arguments: list[str]) -> bool:
    """A guess that is made before the catalog is loaded. A wrong one only costs time."""
    first = arguments[0] if arguments else "-"
    return not (first.startswith("-") or first in ("mcp", "demo") or arguments[1:2] == ["open"])


if __name__ == "__main__":
    main()
