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
    from gitreview.cli.main import run

    code = run(sys.argv[1:])
    for stream in filter(None, (sys.stdout, sys.stderr)):
        with contextlib.suppress(OSError, ValueError):
            stream.flush()
    os._exit(code)


if __name__ == "__main__":
    main()
