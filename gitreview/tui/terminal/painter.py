"""The one place that turns lines into escape sequences. It writes only the rows that changed."""

import re
from functools import cache
from typing import TYPE_CHECKING

from msgspec import Struct

from gitreview.tui.terminal.theme import Theme
from gitreview.tui.text.cells import Line

if TYPE_CHECKING:
    from blessed import Terminal

# The views make text safe as they measure it. This is for the one that forgets.
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f]")
_BEGIN_FRAME, _END_FRAME = "\x1b[?2026h", "\x1b[?2026l"


class Frame(Struct):
    lines: list[Line]
    caret: tuple[int, int] | None = None  # row and column


class Painter:
    def __init__(self, terminal: "Terminal", theme: Theme) -> None:
        self._terminal = terminal
        self._theme = theme
        self._move = cache(terminal.move_yx)
        self._shown = Frame([])

    def paint(self, frame: Frame) -> str:
        """What to write to get from the last frame to this one; nothing if they are the same."""
        terminal, shown = self._terminal, self._shown.lines
        rows = [
            self._move(row, 0) + self._row(line)
            for row, line in enumerate(frame.lines)
            if row >= len(shown) or line != shown[row]
        ]
        if not rows and frame.caret == self._shown.caret:
            return ""
        self._shown = frame
        caret = self._move(*frame.caret) + terminal.normal_cursor if frame.caret else ""
        return "".join((_BEGIN_FRAME, terminal.hide_cursor, *rows, caret, _END_FRAME))

    def _row(self, line: Line) -> str:
        theme = self._theme
        current = theme[""]
        # Clearing first leaves nothing behind where a terminal measures a character differently.
        parts: list[str] = [self._terminal.clear_eol]
        for text, style in line:
            if theme[style] != current:
                current = theme[style]
                parts.append(current)
            parts.append(text if text.isprintable() else _CONTROL.sub("�", text))
        return "".join(parts).rstrip(" " if current == theme[""] else "") + theme[""]
