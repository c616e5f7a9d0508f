"""The line diff of two contents that git cannot be asked about, such as a replayed change."""

from io import BytesIO

from gitreview.diff.align import Lines, equal_runs
from gitreview.diff.patch import NO_NEWLINE, Hunk

Edit = tuple[int, int, int, int]  # old[a:b] became new[c:d]


def whole_lines(content: bytes) -> list[bytes]:
    """Lines with their line feeds, so that a missing last one is a difference."""
    return BytesIO(content).readlines()


def line_edits(old: Lines, new: Lines) -> list[Edit]:
    """The edits in order. One that could stand in several places stands in the last."""
    edits: list[Edit] = []
    i = j = 0
    for x, y, size in [*equal_runs(old, new), (len(old), len(new), 0)]:
        end = x + size
        if i == x or j == y:
            lines, first, after = (new, j, y) if i == x else (old, i, x)
            slide = 0
            while first < after and slide < size and lines[first + slide] == lines[after + slide]:
                slide += 1
            i, j, x, y, size = i + slide, j + slide, x + slide, y + slide, size - slide
        if i < x or j < y:
            if edits and edits[-1][1] == i and edits[-1][3] == j:
                i, _, j, _ = edits.pop()
            edits.append((i, x, j, y))
        i, j = end, y + size
    return edits


def counterpart(edits: list[Edit], start: int, end: int) -> Edit:
    """old[start:end], widened to whole edits, and the new lines that stand for it."""
    before = inside = 0
    for a, b, _, d in edits:
        if a >= end and not start == a == end:
            break
        if b <= start and not a == start == end:
            before = d - b
        else:
            start, end = min(start, a), max(end, b)
        inside = d - b
    return start, end, start + before, end + inside


def diff_hunks(old: bytes, new: bytes, context: int = 3) -> list[Hunk]:
    olds, news = whole_lines(old), whole_lines(new)
    groups: list[list[Edit]] = []
    floor = 0
    for edit in line_edits(olds, news):
        edit = _at_paragraph(edit, olds, news, floor)
        if not groups or edit[0] - floor > 2 * context:
            groups.append([])
        groups[-1].append(edit)
        floor = edit[1]
    return [_hunk(group, olds, news, context) for group in groups]


def _at_paragraph(edit: Edit, old: Lines, new: Lines, floor: int) -> Edit:
    """An insertion or deletion moved up to where it ends with a blank line, if it can be."""
    a, b, c, d = edit
    if a < b and c < d:
        return edit
    lines, first, after = (new, c, d) if a == b else (old, a, b)
    for up in range(a - floor):
        if lines[after - up - 1].isspace():
            return a - up, b - up, c - up, d - up
        if lines[first - up - 1] != lines[after - up - 1]:
            break
    return edit


def _hunk(edits: list[Edit], old: Lines, new: Lines, context: int) -> Hunk:
    lead = min(context, edits[0][0])
    trail = min(context, len(old) - edits[-1][1])
    old_start, new_start = edits[0][0] - lead, edits[0][2] - lead
    old_count, new_count = edits[-1][1] + trail - old_start, edits[-1][3] + trail - new_start
    rows: list[bytes] = []
    at = old_start
    for a, b, c, d in edits:
        rows += _signed(b" ", old[at:a]) + _signed(b"-", old[a:b]) + _signed(b"+", new[c:d])
        at = b
    rows += _signed(b" ", old[at : at + trail])
    return Hunk(
        old_start + bool(old_count), old_count, new_start + bool(new_count), new_count, rows
    )


def _signed(sign: bytes, lines: Lines) -> list[bytes]:
    rows = [sign + line.removesuffix(b"\n") for line in lines]
    if lines and not lines[-1].endswith(b"\n"):
        rows.append(NO_NEWLINE)
    return rows
