"""Lines of code, with their numbers, their colour and their changed words."""

from functools import lru_cache
from typing import NamedTuple

from gitreview.diff.lines import Edit
from gitreview.review.values import Side
from gitreview.tui.diffs.content import Content
from gitreview.tui.diffs.rows import Code
from gitreview.tui.text.cells import Line, cut, fit, marked, width_of, wrap
from gitreview.tui.text.fuzzy import occurrences

_TWO_NUMBERS_FROM = 96  # columns
_LONGEST_REMARK = 30  # cells, of what `unseen_change` adds to a line


class Look(NamedTuple):
    """How code is laid out in a pane."""

    width: int
    split: bool
    wrap: bool
    pan: int
    query: str


def gutter_width(content: Content, look: Look) -> int:
    """Of all that comes before the code, the cursor's column and the sign included."""
    columns = 2 if _has_two_numbers(content, look) else 1
    return 1 + columns * (_digits(content) + 1) + 2


def fits(row: Code, look: Look) -> bool:
    """Whether it is sure to take one line, told without drawing it."""
    if not look.wrap:
        return True
    content = row.content
    room = (look.width - 2) // 2 if look.split else look.width
    room -= gutter_width(content, look) + (_LONGEST_REMARK if row.edit else 0)
    for lines, number in ((content.old.lines, row.old), (content.new.lines, row.new)):
        for line in lines[number - 1 : number] if number else ():
            if len(line) > room or not line.isascii() or not line.decode().isprintable():
                return False
    return True


def draw(row: Code, look: Look, ground: str = "", ground_side: Side | None = None) -> list[Line]:
    """All but the cursor's column. Side by side, `ground` may be for only one of the sides."""
    width = look.width - 1
    if not look.split:
        return _half(row, "new" if row.new else "old", look, width, ground)
    widths = (width - 1) // 2, width - 1 - (width - 1) // 2
    left = _half(row, "old", look, widths[0], "" if ground_side == "new" else ground)
    right = _half(row, "new", look, widths[1], "" if ground_side == "old" else ground)
    left += [fit([], widths[0], _tint(row, "old"))] * (len(right) - len(left))
    right += [fit([], widths[1], _tint(row, "new"))] * (len(left) - len(right))
    return [[*one, ("│", "faint"), *other] for one, other in zip(left, right, strict=True)]


def _half(row: Code, side: Side, look: Look, width: int, ground: str) -> list[Line]:
    content, number = row.content, row.number(side)
    if not number:
        return [fit([], width, ground)]
    numbers = (row.old, row.new) if _has_two_numbers(content, look) else (number,)
    coloured = content.side(side).colours.reaches(number)
    grounds = f"{_tint(row, side)} {ground}".strip()
    return list(_lines(content, row.edit, side, number, numbers, look, width, grounds, coloured))


@lru_cache(maxsize=256)
def _lines(
    content: Content,
    edit: Edit | None,
    side: Side,
    number: int,
    numbers: tuple[int, ...],
    look: Look,
    width: int,
    ground: str,
    coloured: bool,
) -> list[Line]:
    source, role = content.side(side), "added" if side == "new" else "removed"
    text = source.text(number)
    code = source.colours.paint(number, text) if coloured else [(text, "")]
    if edit:
        code = marked(code, content.words(edit, side, number), f"on-{role}-word")
        if remark := content.unseen_change(edit, side, number):
            code = [*code, (f"  ‹{remark}›", "warn italic")]
    code = marked(code, occurrences(look.query, text), "on-match")
    label = "".join(f"{n or '':>{_digits(content)}} " for n in numbers)
    sign = " " if not edit else "+" if side == "new" else "-"
    room = max(width - len(label) - 2 - look.split, 2)  # side by side, clear of the divider
    edge = f"{role} on-{role}-edge" if edit else "faint"
    first: Line = [(label + sign, edge), (" ", "")]
    if not look.wrap:
        seen = cut(code, look.pan, room + 1)
        if width_of(seen) > room:
            seen = [*cut(seen, 0, room - 1), ("›", "accent bold")]
        return [fit(first + seen, width, ground)]
    following: Line = [("↪  ".rjust(len(label) + 1), edge), (" ", "")]
    parts = wrap(code, room)
    if len(parts) > 1:  # the rest hangs under the line's own indentation
        hang = min(len(text) - len(text.lstrip(" ")), room // 2)
        rest = cut(code, width_of(parts[0]), width_of(code))
        parts[1:] = [[(" " * hang, ""), *part] for part in wrap(rest, room - hang)]
    return [
        fit((following if at else first) + part, width, ground) for at, part in enumerate(parts)
    ]


def _tint(row: Code, side: Side) -> str:
    if not row.edit or not row.number(side):
        return ""
    return "on-added" if side == "new" else "on-removed"


def _digits(content: Content) -> int:
    return max(len(str(max(len(content.old.lines), len(content.new.lines)))), 3)


def _has_two_numbers(content: Content, look: Look) -> bool:
    both_sides = content.old.lines and content.new.lines and content.old is not content.new
    return bool(both_sides) and not look.split and look.width >= _TWO_NUMBERS_FROM
