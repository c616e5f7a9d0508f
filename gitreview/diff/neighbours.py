"""Telling from its neighbours alone that a line was replaced, though its text is still there.

This needs no blocks or records, and so holds in any format.
"""

import re
from collections.abc import Callable, Sequence

from gitreview.diff.names import is_import
from gitreview.diff.outline import TOP, Outline
from gitreview.diff.records import NEAR

Find = Callable[[int], int | None]
_LEAD = re.compile(rb"#(?=[a-z])|[^\s(=]*")
_LONGEST_REPEAT = 40


def was_rewritten(old: Outline, new: Outline, place: Find, i: int, j: int) -> bool:
    """`place` follows an old line that each content has once."""
    if not old.lines[i] or (i and place(i - 1) == j - 1) or old.closes(i):
        return False
    above = _nearest(place, range(i - 1, -1, -1), -1)
    if above is None:
        return False
    if i and place(i - 1) == above and repeats_pair(new.lines, above, j):
        return True
    below = _nearest(place, range(i + 1, len(old.lines)), len(new.lines))
    if below is None or above < j < below or not 1 < below - above <= 2 * NEAR:
        return False
    if old.has_body(i) or is_import(old.lines[i]) or _is_reordered(new, j, above, below):
        return False
    block, new_block = old.parent(i), new.parent(j)
    if block != TOP and place(block) == new_block and above >= new.end(new_block):
        return False  # it is the neighbour that left
    # It would have crossed a neighbour that stayed, and there is new text in its place.
    return any(line not in old.counts for line in new.lines[above + 1 : below])


def _is_reordered(new: Outline, j: int, above: int, below: int) -> bool:
    """Whether it is still in one list with its neighbours, such as of arguments."""
    between = range(j, above + 1) if j <= above else range(below, j)
    return all(new.lines[at] and new.depths[at] == new.depths[j] for at in between)


def repeats_pair(lines: Sequence[bytes], first: int, last: int) -> bool:
    """Whether two lines that were neighbours now each have a partner like the other.

    As in `post(bad)`, `assert 401`, `post(good)`, `assert 200`, which was the first and the last.
    """
    if not 3 <= last - first <= _LONGEST_REPEAT:
        return False
    upper, lower = _lead(lines[first]), _lead(lines[last])
    is_above = upper != lower and _lead(lines[last - 1]) == upper
    return is_above and lower in map(_lead, lines[first + 1 : min(first + 4, last - 1)])


def _lead(line: bytes) -> bytes:
    found = _LEAD.match(line[:80])
    return found[0] if found else b""


def _nearest(place: Find, outwards: range, edge: int) -> int | None:
    """Where the nearest unique line is now, or the file's edge if that is nearer."""
    for at in outwards[: NEAR // 2]:
        if (found := place(at)) is not None:
            return found
    return edge if len(outwards) <= NEAR // 2 else None
