"""Starting the viewer. Git is already at work while the drawing code loads."""

import contextlib
import os
import threading

from gitreview.actions.session import Address, Session, open_session
from gitreview.errors import BadOption
from gitreview.tui.terminal.device import KEYBOARD, SCREEN, Device


def run(address: Address) -> None:
    if not (os.isatty(KEYBOARD) and os.isatty(SCREEN)) or os.environ.get("TERM") == "dumb":
        raise BadOption(
            "The viewer needs a terminal, and this is not one.",
            "Run `adiff` in a terminal. From a program, `adiff review pane` opens it in a pane, "
            "and `adiff describe` lists the commands that answer in JSON.",
        )
    with (
        contextlib.closing(open_session(address)) as session,
        contextlib.closing(Device()) as device,
    ):
        head_start = threading.Thread(target=_read_diff, args=(session,), daemon=True)
        head_start.start()
        from gitreview.tui.loop import Loop

        device.prepare()
        head_start.join()
        Loop(session, device).run()


def _read_diff(session: Session) -> None:
    with contextlib.suppress(Exception):  # it is met again, where it can be shown
        _ = session.diff.files
