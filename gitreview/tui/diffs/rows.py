"""What the diff pane holds, a row at a time. A row may take several lines of the screen."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import zip_longest

from msgspec import Struct

from gitreview.diff.lines import Edit
from gitreview.review.values import Side
from gitreview.tui.diffs.content import Content
from gitreview.tui.talks import Talk

Window = tuple[int, int]  # lines[start:end] of the new side
_SMALLEST_GAP = 3  # folding fewer lines saves nothing


class Code(Struct, frozen=True, gc=False):
    """A line, or side by side a pair of them. A number is 0 on a side that lacks it."""

    content: Content
    old: int
    new: int
    edit: Edit | None = None

    def number(self, side: Side) -> int:
        return self.new if side == "new" else self.old


class Gap(Struct, frozen=True):
    content: Content
    start: int
    end: int


class Card(Struct, frozen=True):
    talk: Talk
    under: Content | None = None  # the file whose lines are just above


class Box(Struct, frozen=True):
    """Where a comment is being typed."""

    under: Content | None = None
    continues: bool = False  # the card above it


class Prose(Struct, frozen=True):
    markdown: str
    title: str = ""


class Note(Struct, frozen=True):
    """One thing that the viewer has to say. `{name}` stands for that command's key."""

    text: str
    style: str = "dim"
    detail: str = ""  # follows the text, and may be anyone's words


class Heading(Struct, frozen=True):
    """Names the file of the code below, on a page that shows several."""

    path: str


class Fold(Struct, frozen=True):
    """Stands for a file that is not shown until it is asked for."""

    path: str
    reason: str


class End(Struct, frozen=True):
    """Below the last row: says what comes next."""


Row = Code | Gap | Card | Box | Prose | Note | Heading | Fold | End


def code_rows(
    content: Content, edits: list[Edit], wanted: Iterable[Window], split: bool
) -> list[Row]:
    """The wanted lines, with what was removed among them, and gaps for the rest."""
    rows: list[Row] = []
    done = 0
    shown_removals: set[Edit] = set()
    for low, high in _merged(wanted, len(content.new.lines)):
        if low > done:
            rows.append(Gap(content, done, low))
        at = low
        index = bisect_left(edits, low, key=lambda edit: edit[3] + (edit[2] == edit[3]) - 1)
        shift = edits[index - 1][1] - edits[index - 1][3] if index else 0
        for edit in (edits[later] for later in range(index, len(edits))):
            a, b, c, d = edit
            if c >= high + (c == d):
                break
            rows += [Code(content, n + shift, n) for n in range(at + 1, c + 1)]
            old = range(0) if edit in shown_removals else range(a + 1, b + 1)
            new = range(max(c, low) + 1, min(d, high) + 1)
            shown_removals.add(edit)
            rows += _changed(content, edit, old, new, split)
            at, shift = d, b - d
        rows += [Code(content, n + shift, n) for n in range(at + 1, high + 1)]
        done = high
    if done < len(content.new.lines):
        rows.append(Gap(content, done, len(content.new.lines)))
    return rows


def _changed(content: Content, edit: Edit, old: range, new: range, split: bool) -> Iterator[Code]:
    if not split:
        yield from (Code(content, n, 0, edit) for n in old)
        yield from (Code(content, 0, n, edit) for n in new)
        return
    i, j = old.start, new.start
    partners = ((x, content.partner(edit, "old", x)) for x in old)
    for x, y in [*((x, y) for x, y in partners if y in new), (old.stop, new.stop)]:
        for left, right in zip_longest(range(i, x), range(j, y), fillvalue=0):
            yield Code(content, left, right, edit)
        if x in old:
            yield Code(content, x, y, edit)
        i, j = x + 1, y + 1


def _merged(windows: Iterable[Window], total: int) -> list[Window]:
    merged: list[Window] = []
    for low, high in sorted(windows):
        low = 0 if low < _SMALLEST_GAP else min(low, total)
        high = total if total - high < _SMALLEST_GAP else high
        if merged and low - merged[-1][1] < _SMALLEST_GAP:
            merged[-1] = merged[-1][0], max(high, merged[-1][1])
        else:
            merged.append((low, high))
    return merged
