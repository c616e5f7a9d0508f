"""One file's two sides and the edits between them, ready to be drawn."""

from collections.abc import Iterable, Iterator

from gitreview.diff.files import FileChange
from gitreview.diff.lines import Edit, line_edits
from gitreview.diff.patch import Hunk
from gitreview.diff.words import Ranges, changed_words, pair_lines
from gitreview.review.values import Side
from gitreview.text import decode, split_lines
from gitreview.tui.text.cells import safe
from gitreview.tui.text.highlight import Colours

LONGEST_SHOWN_LINE = 10_000  # bytes
_MOST_PAIRED = 500  # lines of an edit


class Source:
    """One side of a file. Lines count from 1."""

    def __init__(self, path: str, data: bytes) -> None:
        self.data = data
        self.lines = split_lines(data)
        self.colours = Colours(path, len(self.lines), self.texts())

    def text(self, number: int) -> str:
        return shown_text(self.lines[number - 1]) if 0 < number <= len(self.lines) else ""

    def texts(self) -> Iterator[str]:
        return map(shown_text, self.lines)

    def quote(self, start: int, end: int) -> str:
        return "\n".join(decode(line.removesuffix(b"\r")) for line in self.lines[start - 1 : end])

    def lacks_newline(self, number: int) -> bool:
        return number == len(self.lines) and not self.data.endswith(b"\n")


class Content:
    """With `since`, the old side is the file as it was last read, and not the base's."""

    def __init__(
        self,
        change: FileChange,
        old: bytes = b"",
        new: bytes = b"",
        hunks: Iterable[Hunk] = (),
        *,
        since: bool = False,
        unshown: str = "",
        folded: str = "",
    ) -> None:
        self.change = change
        self.path = change.path
        self.since = since
        self.unseen: FileChange | None = None  # with `since`, the part that is shown
        self.unshown = unshown  # why there are no lines to show
        self.folded = folded  # why they are not shown until they are asked for
        self.new = Source(change.path, new)
        self.old = self.new if old is new else Source(change.base_path, old)
        self.edits = list(_edits_of(hunks))
        self._substantial: list[Edit] | None = None
        self._partners: dict[Edit, dict[tuple[Side, int], int]] = {}

    def side(self, side: Side) -> Source:
        return self.new if side == "new" else self.old

    def shown_edits(self, with_whitespace: bool) -> list[Edit]:
        if with_whitespace:
            return self.edits
        if self._substantial is None:
            self._substantial = [
                (a + i, a + x, c + j, c + y)
                for a, b, c, d in self.edits
                for i, x, j, y in line_edits(
                    _squeezed(self.old.lines[a:b]), _squeezed(self.new.lines[c:d])
                )
            ]
        return self._substantial

    def pairs(self, edit: Edit) -> list[tuple[int, int]]:
        """The numbers of the old and new lines that are edits of each other."""
        a, b, c, d = edit
        if a == b or c == d:
            return []
        if b - a == d - c and _squeezed(self.old.lines[a:b]) == _squeezed(self.new.lines[c:d]):
            return list(zip(range(a + 1, b + 1), range(c + 1, d + 1), strict=True))
        old = [shown_text(line) for line in self.old.lines[a : min(b, a + _MOST_PAIRED)]]
        new = [shown_text(line) for line in self.new.lines[c : min(d, c + _MOST_PAIRED)]]
        return [(a + i + 1, c + j + 1) for i, j in pair_lines(old, new)]

    def pair_large_edits(self) -> None:
        """Ahead of time, since doing it as they come into sight would be felt."""
        large = [(a, b, c, d) for a, b, c, d in self.edits if (b - a) * (d - c) > 200]
        for edit in large[:20]:
            self.partner(edit, "old", 0)

    def partner(self, edit: Edit, side: Side, number: int) -> int:
        """The line on the other side that this one is an edit of, or 0."""
        if edit not in self._partners:
            found: dict[tuple[Side, int], int] = {}
            for old, new in self.pairs(edit):
                found["old", old], found["new", new] = new, old
            self._partners[edit] = found
        return self._partners[edit].get((side, number), 0)

    def words(self, edit: Edit, side: Side, number: int) -> Ranges:
        partner = self.partner(edit, side, number)
        if not partner:
            return []
        old, new = (partner, number) if side == "new" else (number, partner)
        return changed_words(self.old.text(old), self.new.text(new))[side == "new"]

    def unseen_change(self, edit: Edit, side: Side, number: int) -> str:
        """What changed about a line that its text cannot show."""
        source = self.side(side)
        if source.lacks_newline(number):
            return "no newline at end of file"
        if side == "old" or not (partner := self.partner(edit, side, number)):
            return ""
        before, after = self.old.lines[partner - 1], source.lines[number - 1]
        if before.endswith(b"\r") != after.endswith(b"\r"):
            return "" if self.line_ends_alone() else _line_ends(before)
        if before != after and self.old.text(partner) == source.text(number):
            return "tabs changed" if len(after) < LONGEST_SHOWN_LINE else "changed further along"
        return ""

    def line_ends_alone(self) -> str:
        """Which way they went, if nothing else changed."""
        old, new = self.old, self.new
        if not self.edits or len(old.lines) != len(new.lines):
            return ""
        if old.data.replace(b"\r\n", b"\n") != new.data.replace(b"\r\n", b"\n"):
            return ""
        return _line_ends(old.lines[self.edits[0][0]])


def shown_text(line: bytes) -> str:
    text = safe(decode(line[:LONGEST_SHOWN_LINE].removesuffix(b"\r")))
    hidden = len(line) - LONGEST_SHOWN_LINE
    return f"{text} … {hidden:,} more bytes" if hidden > 0 else text


def follow(edits: list[Edit], number: int) -> int:
    """Where a line is after the edits. One that was replaced goes to what replaced it."""
    shift = 0
    for a, b, c, d in edits:
        if number <= a:
            break
        if number <= b:
            return max(min(c + number - a, d), c + (c == d))
        shift = d - b
    return number + shift


def _line_ends(before: bytes) -> str:
    return "CRLF → LF" if before.endswith(b"\r") else "LF → CRLF"


def _squeezed(lines: list[bytes]) -> list[bytes]:
    return [b"".join(line.split()) for line in lines]


def _edits_of(hunks: Iterable[Hunk]) -> Iterator[Edit]:
    for hunk in hunks:
        a = b = hunk.old_start - bool(hunk.old_count)
        c = d = hunk.new_start - bool(hunk.new_count)
        for line in (*hunk.lines, b" "):
            sign = line[:1]
            b += sign == b"-"
            d += sign == b"+"
            if sign == b" ":
                if a < b or c < d:
                    yield a, b, c, d
                a = b = b + 1
                c = d = d + 1
