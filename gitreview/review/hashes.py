"""The hashes in an anchor, which find its lines in a clone that lacks the commented blob.

This is a stored format, described in docs/re-review.md:

    1.<what was unique>.<lines before>.<selected lines>.<further selected lines>.<lines after>
"""

import re
from collections.abc import Iterable
from zlib import crc32

from gitreview.text import split_lines

_DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_"
_FORMAT = re.compile(r"1\.([swn])" + r"\.((?:[\w-]{2})*)" * 4, re.ASCII)
_NEIGHBOURS = (3, 6, 12, 24)
_SELECTED = 400
_BLANK = "\0"
_ENOUGH = 3  # hashes of lines with text that must agree: 36 bits
_GROWTH = 20  # lines by which an edit may lengthen the selection and still be its replacement


def fingerprint(content: bytes, start: int, end: int) -> str:
    """For lines `start` to `end`, which count from 1."""
    file = line_hashes(content)
    selected = file[start - 1 : end]
    unique = "n"
    for width in _NEIGHBOURS:
        before, after = file[max(0, start - 1 - width) : start - 1], file[end : end + width]
        window = before + selected + after
        if _only(file, window) is not None:
            unique = "w" if _only(file, selected) is None else "s"
            if _telling(before + after):
                break
    fields = before, selected[:_SELECTED], _digest(selected[_SELECTED:]), after
    return ".".join(["1", unique, *map(_encode, fields)])


def line_hashes(content: bytes) -> str:
    """One character for each line, so that a search for lines is a search in a string."""
    return "".join([chr(crc32(line.strip()) & 0xFFF) for line in split_lines(content)])


def find(hashes: str, count: int, file: str) -> tuple[int, int, bool] | None:
    """Where `count` selected lines are in a file's `line_hashes`: start, end, whether edited."""
    parsed = _FORMAT.fullmatch(hashes)
    if not parsed or parsed[1] == "n":
        return None
    before, selected, further, after = map(_decode, parsed.groups()[1:])
    if len(selected) != min(count, _SELECTED):
        return None

    def is_at(at: int) -> bool:
        rest = file[at + len(selected) : at + count]
        return file.startswith(selected, at) and _digest(rest) == further

    # Fewer neighbours than the least that is stored mean that the file ended there.
    top, bottom = len(before) < _NEIGHBOURS[0], len(after) < _NEIGHBOURS[0]

    def fits_above(at: int) -> bool:
        return file.endswith(before, 0, at) and (not top or at == len(before))

    def fits_below(at: int) -> bool:
        return file.startswith(after, at) and (not bottom or at + len(after) == len(file))

    window = before + selected + ("" if further else after)
    if (at := _only(file, window)) is not None:
        at += len(before)
        fits = fits_above(at) and fits_below(at + count)
        if is_at(at) and (fits or (not further and _telling(window) and not top and not bottom)):
            return at + 1, at + count, False
    if parsed[1] == "s" and (at := _only(file, selected)) is not None and is_at(at):
        above = before if file.endswith(before, 0, at) else ""
        below = after if file.startswith(after, at + count) else ""
        if _telling(above + selected + below):
            return at + 1, at + count, False
    first = 0 if top else _only(file, before)
    last = len(file) - len(after) if bottom else _only(file, after)
    if first is None or last is None or not _telling(before + after):
        return None
    first += len(before)
    replaced = 0 < last - first <= count + _GROWTH and fits_above(first) and fits_below(last)
    if replaced and (further or selected not in file[first:last]):
        return first + 1, last, True
    return None


def _only(file: str, wanted: str) -> int | None:
    at = file.find(wanted)
    return at if at >= 0 and file.find(wanted, at + 1) < 0 else None


def _telling(hashes: str) -> bool:
    return len(set(hashes) - {_BLANK}) >= _ENOUGH


def _digest(hashes: str) -> str:
    """Three hashes' worth for any number of further lines."""
    if not hashes:
        return ""
    value = crc32(_encode(hashes).encode())
    return "".join(chr(value >> shift & 0xFFF) for shift in (24, 12, 0))


def _encode(hashes: Iterable[str]) -> str:
    return "".join(_DIGITS[ord(each) >> 6] + _DIGITS[ord(each) & 63] for each in hashes)


def _decode(text: str) -> str:
    values = list(map(_DIGITS.index, text))
    return "".join(
        chr(high << 6 | low) for high, low in zip(values[::2], values[1::2], strict=True)
    )
