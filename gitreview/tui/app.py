"""Starting the viewer. Git is already at work while the drawing code loads."""

import os
import sys
import threading
from contextlib import closing, suppress
from queue import SimpleQueue
from typing import TYPE_CHECKING

from gitreview.actions.session import Address, Session, open_session
from gitreview.errors import BadOption, UnknownBase
from gitreview.tui.terminal.device import KEYBOARD, SCREEN, Device
from gitreview.tui.tree import reading_order

if TYPE_CHECKING:
    from gitreview.tui.state import Tab


def run(address: Address) -> None:
    if not (os.isatty(KEYBOARD) and os.isatty(SCREEN)) or os.environ.get("TERM") == "dumb":
        raise BadOption(
            "The viewer needs a terminal, and this is not one.",
            "Run `adiff` in a terminal. From a program, `adiff review pane` opens it in a pane, "
            "and `adiff describe` lists the commands that answer in JSON.",
        )
    sys.setswitchinterval(0.0003)  # a busy thread must not keep a key, or git's next step, waiting
    with closing(open_session(address)) as session, closing(Device()) as device:
        first: SimpleQueue[Tab | Exception] = SimpleQueue()
        threading.Thread(target=_open, args=(session, first), daemon=True).start()
        # In this order, since the thread needs these modules for its last steps, and not blessed.
        from gitreview.tui.loop import Loop, read_preferences

        preferences = read_preferences()
        device.prepare()
        if isinstance(tab := first.get(), Exception):
            raise tab
        Loop(tab, preferences, device).run()


def _open(session: Session, first: "SimpleQueue[Tab | Exception]") -> None:
    try:
        with suppress(UnknownBase):  # what that means is for `first_tab` to say
            session.diff.count_only_first(reading_order)  # the first reload counts the rest
            _ = session.diff.files
        from gitreview.tui.refresh import first_tab

        first.put(first_tab(session))
    except Exception as error:
        first.put(error)
