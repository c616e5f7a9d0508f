"""A three-way merge of lines in which edits conflict only where they overlap."""

from collections.abc import Iterator

from msgspec import Struct

from gitreview.diff.align import Lines
from gitreview.diff.lines import Edit, line_edits, whole_lines


class Conflict(Struct, frozen=True):
    base: bytes
    ours: bytes
    theirs: bytes


def merge(base: bytes, ours: bytes, theirs: bytes) -> list[bytes | Conflict]:
    """The merged content, in pieces. Unlike git's merge, it accepts edits that only touch."""
    lines = whole_lines(base)
    sides = whole_lines(ours), whole_lines(theirs)
    pieces: list[bytes | Conflict] = []
    at = 0
    for start, end, edits in _overlapping(*(line_edits(lines, side) for side in sides)):
        pieces.append(b"".join(lines[at:start]))
        texts = [_text(sides[n], edits[n], start, end) for n in (0, 1) if edits[n]]
        agreed = texts[0] == texts[-1]
        pieces.append(texts[0] if agreed else Conflict(b"".join(lines[start:end]), *texts))
        at = end
    pieces.append(b"".join(lines[at:]))
    return pieces


def _overlapping(
    ours: list[Edit], theirs: list[Edit]
) -> Iterator[tuple[int, int, tuple[list[Edit], list[Edit]]]]:
    """Stretches of the base, each with the edits that both sides make to it."""
    group: tuple[list[Edit], list[Edit]] = [], []
    start = end = -1
    for edit, side in sorted([(edit, 0) for edit in ours] + [(edit, 1) for edit in theirs]):
        if edit[0] >= end and edit[:2] != (start, end):
            if start >= 0:
                yield start, end, group
            start, group = edit[0], ([], [])
        group[side].append(edit)
        end = max(end, edit[1])
    if start >= 0:
        yield start, end, group


def _text(side: Lines, edits: list[Edit], start: int, end: int) -> bytes:
    """What one side has in the place of base[start:end]."""
    first, last = edits[0], edits[-1]
    return b"".join(side[first[2] - (first[0] - start) : last[3] + (end - last[1])])
