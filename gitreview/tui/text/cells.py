"""Styled lines, measured in terminal cells.

A style is role names with spaces between, such as "keyword on-added". The theme colours them.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from wcwidth import iter_graphemes, wcswidth

from gitreview.text import visible

Span = tuple[str, str]
Line = list[Span]
TAB_CELLS = 4


def safe(text: str) -> str:
    """Anyone's text as one line that holds no control character."""
    return visible(text).expandtabs(TAB_CELLS).replace("\n", "␊")


def cells(text: str) -> int:
    return len(text) if text.isascii() else _wide_cells(text)


@lru_cache(maxsize=1024)
def _wide_cells(text: str) -> int:
    return max(wcswidth(text), 0)


def clusters(text: str) -> Iterable[str]:
    """What a reader takes for characters: a letter with its accents, a joined emoji."""
    return text if text.isascii() else iter_graphemes(text)


def width_of(line: Line) -> int:
    text = plain(line)
    return len(text) if text.isascii() else sum([cells(text) for text, _ in line])


def plain(line: Line) -> str:
    return "".join([text for text, _ in line])


def fitting(text: str, room: int) -> int:
    """How many code points from the start of the text fit in the room."""
    if text.isascii():
        return max(min(len(text), room), 0)
    count = 0
    for cluster in clusters(text):
        room -= cells(cluster)
        if room < 0:
            break
        count += len(cluster)
    return count


def cut(line: Line, start: int, width: int) -> Line:
    """The cells from `start`. Half of a wide character becomes a space."""
    kept: Line = []
    for text, style in line:
        if width <= 0:
            break
        size = cells(text)
        if start >= size:
            start -= size
            continue
        if start:
            text = text[fitting(text, start) :]
            if cells(text) > size - start:
                text = " " + text[fitting(text, 2) :]
            size, start = size - start, 0
        if size > width:
            text = text[: fitting(text, width)]
            text += " " * (width - cells(text))
        kept.append((text, style))
        width -= size
    return kept


def fit(line: Line, width: int, ground: str = "") -> Line:
    """Exactly `width` cells: padded, or ended with an ellipsis. `ground` goes under all of it."""
    spare = width - width_of(line)
    if width <= 0:
        return []
    if spare < 0:
        line = [*cut(line, 0, width - 1), ("…", "dim")]
    elif spare:
        line = [*line, (" " * spare, "")]
    return [(text, f"{ground} {style}") for text, style in line] if ground else line


def spread(left: Line, right: Line, width: int, ground: str = "") -> Line:
    """One part at each end. The left one gives way."""
    return fit(fit(left, width - width_of(right)) + right, width, ground)


def tail(text: str, width: int) -> str:
    """The end of a text that is too long, as suits a path."""
    over = cells(text) - width
    return text if over <= 0 else "…" + plain(cut([(text, "")], over + 1, width - 1))


def styled(line: Line, role: str) -> Line:
    return [(text, f"{style} {role}") for text, style in line]


def marked(line: Line, ranges: Sequence[tuple[int, int]], role: str) -> Line:
    """The line with a role added over ordered ranges of code points."""
    if not ranges:
        return line
    result: Line = []
    offset = index = 0
    for text, style in line:
        done, end = 0, offset + len(text)
        while index < len(ranges) and ranges[index][0] < end:
            first, last = max(ranges[index][0] - offset, done), ranges[index][1] - offset
            result += [(text[done:first], style), (text[first:last], f"{style} {role}")]
            done = last
            if last > len(text):
                break
            index += 1
        result.append((text[done:], style))
        offset = end
    return [span for span in result if span[0]]


def breaks(text: str, width: int, at_words: bool) -> list[int]:
    """Where each wrapped row of the text starts. No character is dropped."""
    starts, start, width = [0], 0, max(width, 2)
    while True:
        # No cluster worth keeping whole has more than a few code points to a cell.
        window = text[start : start + width * 8]
        count = fitting(window, width) or 1
        if start + count >= len(text):
            return starts
        space = window.rfind(" ", 0, count) + 1 if at_words else 0
        start += space if space > count // 3 else count
        starts.append(start)


def wrap(line: Line, width: int, at_words: bool = True) -> list[Line]:
    starts = breaks(plain(line), width, at_words)
    if len(starts) == 1:
        return [line]
    rows: list[Line] = [[]]
    offset = 0
    for text, style in line:
        while len(rows) < len(starts) and starts[len(rows)] < offset + len(text):
            count = starts[len(rows)] - offset
            rows[-1].append((text[:count], style))
            rows.append([])
            text, offset = text[count:], offset + count
        rows[-1].append((text, style))
        offset += len(text)
    return rows


def overlay(under: Line, column: int, over: Line) -> Line:
    after = column + width_of(over)
    return [*cut(under, 0, column), *over, *cut(under, after, width_of(under) - after)]


def joined(parts: Iterable[Line], between: Span = (" · ", "faint")) -> Line:
    line: Line = []
    for part in parts:
        if part:
            line += [between, *part] if line else part
    return line


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")
