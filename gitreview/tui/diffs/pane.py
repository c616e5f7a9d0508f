"""A cursor and a window over rows of different heights."""

from collections.abc import Callable, Iterator

from gitreview.review.values import Side
from gitreview.tui.diffs.rows import Card, Code, End, Gap, Row

Measure = Callable[[Row], int]
_MARGIN = 3  # lines kept in sight around the cursor


class Pane:
    def __init__(self) -> None:
        self.rows: list[Row] = [End()]
        self.cursor = 0
        self.top = 0
        self.skip = 0  # lines of the top row that are scrolled off
        self.anchor: int | None = None  # the other end of the selection
        self.pan = 0
        self.side: Side = "new"  # which side a comment is on, where there is a choice
        self.height = 1
        self.measure: Measure = lambda row: 1

    @property
    def row(self) -> Row:
        return self.rows[self.cursor]

    @property
    def last(self) -> int:
        """The last row that the cursor can be on."""
        return max(len(self.rows) - 2, 0)

    def selected(self) -> range:
        low, high = sorted((self.cursor, self.cursor if self.anchor is None else self.anchor))
        return range(low, high + 1)

    def on_screen(self) -> Iterator[tuple[int, int]]:
        """Each row in the window, with the line that it starts on."""
        line = -self.skip
        for index in range(self.top, len(self.rows)):
            if line >= self.height:
                return
            yield index, line
            line += self.measure(self.rows[index])

    def cursor_line(self) -> int | None:
        return next((line for index, line in self.on_screen() if index == self.cursor), None)

    def step(self, by: int) -> None:
        """One row on. A row that is taller than the window is read through first."""
        line, size = self.cursor_line(), self.measure(self.row)
        if line is not None and (line + size > self.height if by > 0 else line < 0):
            self._scroll(by)
            return
        self.cursor = min(max(self.cursor + by, 0), self.last)

    def scroll(self, lines: int) -> None:
        """Move the window, and the cursor with it. At either end the cursor goes there."""
        line = min(max(self.cursor_line() or 0, 0), self.height - 1)
        before = self.top, self.skip
        self._scroll(lines)
        if (self.top, self.skip) == before:
            self.cursor = self.last if lines > 0 else 0
        else:
            self.cursor = self.row_at(line)

    def go_to_end(self) -> None:
        self.cursor, self.top, self.skip = self.last, len(self.rows) - 1, 0
        self._scroll(0)

    def wheel(self, lines: int) -> None:
        """Move the window, and the cursor only if it would be left behind."""
        self._scroll(lines)
        margin = self._margin()
        first = self.row_at(margin) if self.top or self.skip else 0
        self.cursor = min(max(self.cursor, first), self.row_at(self.height - 1 - margin))

    def row_at(self, line: int) -> int:
        return min(
            max((at for at, start in self.on_screen() if start <= line), default=0), self.last
        )

    def jump(self, index: int) -> None:
        """Go to a row. Unless it is well in sight, show it high up with what leads to it."""
        self.cursor = min(max(index, 0), self.last)
        line, size = self.cursor_line(), self.measure(self.row)
        if (
            line is None
            or line < self._margin()
            or line + max(size, self.height // 3) > self.height
        ):
            self.put_cursor_at(max(min(self.height // 3, self.height - size - 1), 0))

    def put_cursor_at(self, line: int, *, fill: bool = True) -> None:
        self.top, self.skip = self.cursor, 0
        self._scroll(-line, fill)

    def reveal(self, *, whole: bool = True) -> None:
        """Scroll as little as will show the cursor's row."""
        line, size = self.cursor_line(), self.measure(self.row)
        spare = self.height - size
        margin = max(min(self._margin(), spare // 2), 0)
        if line is None:
            below = self.cursor > self.top
            self.put_cursor_at(max(spare - margin, 0) if below else min(spare - margin, margin))
        elif spare < 0 and whole and line > self._margin():
            self.put_cursor_at(self._margin())
        elif spare >= 0 and whole and not margin <= line <= spare - margin:
            self.put_cursor_at(min(max(line, margin), spare - margin))

    def find_line(self, path: str, side: Side, number: int) -> int | None:
        """The row that shows or folds a line; failing that, the nearest."""
        best: tuple[int, int] | None = None
        for index, row in enumerate(self.rows):
            if isinstance(row, Code) and row.number(side) and row.content.path == path:
                distance = abs(row.number(side) - number)
            elif isinstance(row, Gap) and side == "new" and row.content.path == path:
                distance = max(row.start + 1 - number, number - row.end, 0)
            else:
                continue
            if not distance:
                return index
            best = min(best or (distance, index), (distance, index))
        return best[1] if best else None

    def find_card(self, talk_id: str) -> int | None:
        cards = ((at, row) for at, row in enumerate(self.rows) if isinstance(row, Card))
        return next((at for at, row in cards if row.talk.id == talk_id), None)

    def _margin(self) -> int:
        return min(_MARGIN, (self.height - 1) // 2)

    def _scroll(self, lines: int, fill: bool = True) -> None:
        self._shift(lines)
        if fill:
            used = -self.skip
            for index in range(self.top, len(self.rows)):
                used += self.measure(self.rows[index])
                if used >= self.height:
                    return
            self._shift(used - self.height)

    def _shift(self, lines: int) -> None:
        self.skip += lines
        while self.skip < 0 and self.top:
            self.top -= 1
            self.skip += self.measure(self.rows[self.top])
        while self.top < len(self.rows) - 1 and self.skip >= self.measure(self.rows[self.top]):
            self.skip -= self.measure(self.rows[self.top])
            self.top += 1
        self.skip = max(self.skip, 0)
