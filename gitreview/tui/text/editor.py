"""Text being typed, with readline's keys."""

import re
from bisect import bisect_right
from collections.abc import Callable
from functools import lru_cache

from gitreview.text import visible
from gitreview.tui.text.cells import TAB_CELLS, breaks, cells, clusters, fitting

_WORD_AFTER = re.compile(r"\W*\w*")
_FIELD_AFTER = re.compile(r"\s*\S*")
_LONGEST_CLUSTER = 32


class Editor:
    def __init__(self, text: str = "", *, multiline: bool = False) -> None:
        self.text = text
        self.caret = len(text)
        self.multiline = multiline
        self.width = 80  # of the box that it is drawn in: up and down go by what is seen
        self._killed = ""
        self._history: list[tuple[str, int]] = []
        self._typing_word = False
        self._column: int | None = None

    def press(self, key: str) -> bool:
        """Whether the key meant anything here."""
        if key not in ("up", "down", "ctrl+p", "ctrl+n"):
            self._column = None
        if len(key) == 1 or key == "space":
            self._replace(self.caret, self.caret, key if len(key) == 1 else " ", self._typing_word)
            self._typing_word = len(key) == 1
            return True
        self._typing_word = False
        if key in _MOVES:
            self.caret = _MOVES[key](self)
        elif key in _DELETES:
            start, end = sorted((self.caret, _DELETES[key](self)))
            self._replace(start, end, "")
        elif key in _KILLS:
            start, end = sorted((self.caret, _KILLS[key](self)))
            self._killed = self.text[start:end] or self._killed
            self._replace(start, end, "")
        elif key == "ctrl+y":
            self.insert(self._killed)
        elif key == "ctrl+t":
            self._transpose()
        elif key == "ctrl+_":
            if self._history:
                self.text, self.caret = self._history.pop()
        elif self.multiline and key in ("enter", "ctrl+j", "shift+enter", "tab"):
            self.insert(" " * TAB_CELLS if key == "tab" else "\n")
        else:
            return False
        return True

    def insert(self, text: str) -> None:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
        self._replace(self.caret, self.caret, text if self.multiline else text.replace("\n", " "))

    def replace_all(self, text: str) -> None:
        self._replace(0, len(self.text), text)

    def rows(self) -> list[str]:
        return [text for _, text in _layout(self.text, self.width)]

    def caret_cell(self) -> tuple[int, int]:
        """Row and column, among `rows`."""
        layout = _layout(self.text, self.width)
        row = bisect_right(layout, self.caret, key=lambda entry: entry[0]) - 1
        start, text = layout[row]
        return row, cells(text[: self.caret - start])

    def _replace(self, start: int, end: int, text: str, same_step: bool = False) -> None:
        if (start, text) == (end, ""):
            return
        if not same_step:
            self._history = [*self._history[-200:], (self.text, self.caret)]
        self.text = self.text[:start] + text + self.text[end:]
        self.caret = start + len(text)

    def _transpose(self) -> None:
        if self.caret == self._line_end():
            self.caret = self._left()
        start, middle, end = self._left(), self.caret, self._right()
        self._replace(start, end, self.text[middle:end] + self.text[start:middle])

    def _left(self) -> int:
        before = list(clusters(self.text[max(self.caret - _LONGEST_CLUSTER, 0) : self.caret]))
        return self.caret - len(before[-1]) if before else 0

    def _right(self) -> int:
        after = clusters(self.text[self.caret : self.caret + _LONGEST_CLUSTER])
        return self.caret + len(next(iter(after), ""))

    def _back(self, pattern: re.Pattern[str] = _WORD_AFTER) -> int:
        found = pattern.match(self.text[: self.caret][::-1])
        return self.caret - (found.end() if found else 0)

    def _forward(self) -> int:
        found = _WORD_AFTER.match(self.text, self.caret)
        return found.end() if found else self.caret

    def _line_start(self) -> int:
        return self.text.rfind("\n", 0, self.caret) + 1

    def _line_end(self) -> int:
        return (self.text + "\n").find("\n", self.caret)

    def _vertical(self, step: int) -> int:
        layout = _layout(self.text, self.width)
        row, column = self.caret_cell()
        self._column = column if self._column is None else self._column
        if not 0 <= row + step < len(layout):
            return 0 if step < 0 else len(self.text)
        start, text = layout[row + step]
        following = (
            layout[row + step + 1][0] if row + step + 1 < len(layout) else len(self.text) + 1
        )
        return min(start + fitting(text, self._column), following - 1)


@lru_cache(maxsize=8)
def _layout(text: str, width: int) -> list[tuple[int, str]]:
    """Each row's offset and text. A row has one code point for each of the text's."""
    rows: list[tuple[int, str]] = []
    offset = 0
    for line in text.split("\n"):
        shown = line.replace("\t", "⇥")
        if visible(shown) != shown:
            shown = "".join(seen if len(seen := visible(c)) == 1 else "�" for c in shown)
        starts = breaks(shown, width - 1, at_words=True)  # the caret needs a cell at the end
        ends = [*starts[1:], len(shown)]
        rows += [(offset + a, shown[a:b]) for a, b in zip(starts, ends, strict=True)]
        offset += len(line) + 1
    return rows


def _by_key(table: dict[str, Callable[[Editor], int]]) -> dict[str, Callable[[Editor], int]]:
    return {key: find for keys, find in table.items() for key in keys.split()}


_MOVES = _by_key(
    {
        "left ctrl+b": Editor._left,
        "right ctrl+f": Editor._right,
        "alt+b ctrl+left alt+left": Editor._back,
        "alt+f ctrl+right alt+right": Editor._forward,
        "home ctrl+a": Editor._line_start,
        "end ctrl+e": Editor._line_end,
        "up ctrl+p": lambda editor: editor._vertical(-1),
        "down ctrl+n": lambda editor: editor._vertical(1),
        "alt+< ctrl+home pageup": lambda editor: 0,
        "alt+> ctrl+end pagedown": lambda editor: len(editor.text),
    }
)
_DELETES = _by_key({"backspace": Editor._left, "delete ctrl+d": Editor._right})
_KILLS = _by_key(
    {
        "ctrl+w": lambda editor: editor._back(_FIELD_AFTER),
        "alt+backspace": Editor._back,
        "alt+d": Editor._forward,
        "ctrl+u": Editor._line_start,
        "ctrl+k": lambda editor: max(editor._line_end(), editor._right()),
    }
)
