"""Taking over the terminal, and always giving it back."""

import io
import os
import select
import termios
import tty
from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import TYPE_CHECKING

from gitreview.tui.deferred import deferring
from gitreview.tui.terminal.theme import DARK_GROUND, LIGHT_GROUND, Rgb, Theme, is_dark

if TYPE_CHECKING:
    from blessed import Terminal

KEYBOARD, SCREEN = 0, 1
_ASK_BACKGROUND = "\x1b]11;?\x1b\\"
_PASTE_AND_NO_WRAP = "\x1b[?2004h\x1b[?7l", "\x1b[?2004l\x1b[?7h"
_MOUSE = "\x1b[?1002h\x1b[?1006h", "\x1b[?1002l\x1b[?1006l"


class Device:
    def __init__(self) -> None:
        self._cooked = termios.tcgetattr(KEYBOARD)
        self._fullscreen = False
        self._mouse = False
        self.background: Rgb | None = None
        self.is_lent = False
        self.entries = 0  # each finds the screen blank
        # The answer comes as input, or never: nothing waits for it.
        tty.setcbreak(KEYBOARD, termios.TCSANOW)
        if os.environ.get("TERM") != "linux":  # its console prints what it does not know
            self.write(_ASK_BACKGROUND)

    @cached_property
    def terminal(self) -> "Terminal":
        """blessed, away from the real streams: there it would wait on queries for seconds."""
        with deferring("asyncio", "unittest", "unittest.mock"):  # a third of its import time
            from blessed import Terminal

        class Drawing(Terminal):
            def _Terminal__init__capabilities(self) -> None:
                """It would compile patterns for parsing styled text, which we never do."""

        # With NO_COLOR it would not move the cursor either.
        no_colour = os.environ.pop("NO_COLOR", None)
        try:
            return Drawing(stream=io.StringIO(), force_styling=True)
        finally:
            if no_colour is not None:
                os.environ["NO_COLOR"] = no_colour

    def prepare(self) -> None:
        """Load what is slow to, while the terminal has time to answer."""
        _ = self.terminal

    def enter(self) -> None:
        tty.setraw(KEYBOARD, termios.TCSANOW)
        self._fullscreen, self.entries = True, self.entries + 1
        self.write(self.terminal.enter_fullscreen + _PASTE_AND_NO_WRAP[0])

    def close(self) -> None:
        with suppress(OSError, termios.error):  # a terminal that hung up needs no restoring
            if self._fullscreen:
                self._fullscreen = False
                self.set_mouse(False)
                shown = self.terminal.normal + self.terminal.normal_cursor
                self.write(_PASTE_AND_NO_WRAP[1] + shown + self.terminal.exit_fullscreen)
            # Clicks and answers that are still unread would land on the shell's prompt.
            termios.tcflush(KEYBOARD, termios.TCIFLUSH)
            termios.tcsetattr(KEYBOARD, termios.TCSANOW, self._cooked)

    @contextmanager
    def lent(self) -> Iterator[None]:
        """For an editor, or the shell after ctrl+z."""
        self.close()
        self.is_lent = True
        try:
            yield
        finally:
            self.is_lent = False
            self.enter()

    def set_mouse(self, wanted: bool) -> None:
        if wanted != self._mouse:
            self._mouse = wanted
            self.write(_MOUSE[not wanted])

    def size(self) -> tuple[int, int]:
        columns, rows = os.get_terminal_size(SCREEN)
        return columns or 80, rows or 24

    def write(self, text: str) -> None:
        data = text.encode("utf-8", "replace")
        while data:
            try:
                data = data[os.write(SCREEN, data) :]
            except BlockingIOError:  # another program left the terminal non-blocking
                select.select([], [SCREEN], [])

    def copy(self, text: str) -> None:
        self.write(f"\x1b]52;c;{b64encode(text.encode('utf-8', 'replace')).decode()}\x07")

    def name_sequence(self, sequence: str) -> str:
        self.terminal.flushinp()
        self.terminal.ungetch(sequence)
        key = self.terminal.inkey(timeout=0, esc_delay=0)
        return (key.name or "") if len(key) == len(sequence) else ""

    def theme(self, preference: str) -> Theme:
        light_by_hint = os.environ.get("COLORFGBG", "").rpartition(";")[2] in ("7", "15")
        ground = self.background or (LIGHT_GROUND if light_by_hint else DARK_GROUND)
        if preference != "auto" and is_dark(ground) != (preference == "dark"):
            ground = DARK_GROUND if preference == "dark" else LIGHT_GROUND
        colours = 0 if os.environ.get("NO_COLOR") else self.terminal.number_of_colors
        return Theme(colours, ground, self.terminal.rgb_downconvert)
