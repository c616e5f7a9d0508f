"""An anchor's place, and the hashes that find its lines in a clone without the commented blob.

The hashes are a stored format, described in docs/re-review.md:

    1.<what was unique>.<before>.<selected>.<further selected>.<after>.<enclosing definitions>
"""

import re
from collections.abc import Iterable
from hashlib import sha256
from typing import AnyStr

from msgspec import Struct

from gitreview.diff.outline import Outline

_DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_"
_FORMAT = r"1\.([swn])" + r"\.((?:[\w-]{2})*)" * 5
_MOST_NEIGHBOURS = 24
_RARE = 16  # characters from which a unique line is not so by chance
_SELECTED = 400
_BLANK = "\0"
_EDGE = chr(1 << 12)
_ENOUGH = 3  # hashes of lines with text that must agree: 36 bits
# Part of the format, unlike `Outline.name`, which may be improved.
_NAME = rb"(?!(?:if|elif|else|for|while|with|try|except|switch|case|return|func)\b)\w[^(={:]*+"
_DEFINITION = rb"""(%s|func (?:\(.*?\) )?\w+)(\(\s*["'`][^"'`]*|(?=[(={:]))""" % _NAME
_GROWTH = 20  # lines by which an edit may lengthen the selection and still be its replacement


class Location(Struct, frozen=True):
    """Lines count from 1. With none, it is the file as a whole."""

    file: str
    start: int | None
    end: int | None


class Span(Struct, frozen=True):
    """Lines of the new content, from 1: the selected ones, or if `edited` what replaced them."""

    start: int
    end: int
    edited: bool
    related: bool = True  # false where nothing but its position ties it to the selection


def fingerprint(content: bytes, start: int, end: int) -> str:
    """For lines `start` to `end`, which count from 1."""
    outline = Outline(content)
    above = _neighbours(outline, range(start - 2, -1, -1))[::-1]
    below = _neighbours(outline, range(end, len(outline.lines)))
    lines = outline.lines[start - 1 : end]
    text = b"\n".join([b"", *outline.lines, b""])

    def is_unique(wanted: list[bytes]) -> bool:
        return _only(text, b"\n".join([b"", *wanted, b""])) is not None

    unique = "s" if is_unique(lines) else "w" if is_unique(above + lines + below) else "n"
    before, selected, after = ("".join(map(_hash, part)) for part in (above, lines, below))
    fields = (
        before,
        selected[:_SELECTED],
        _digest(selected[_SELECTED:]),
        after,
        _scope(outline, start),
    )
    return ".".join(["1", unique, *map(_encode, fields)])


class HashedFile:
    """A content in which to find the lines that fingerprints were made of."""

    def __init__(self, outline: Outline) -> None:
        self._outline = outline
        # One character for each line, so that a search for lines is a search in a string.
        self._hashes = _EDGE + "".join(map(_hash, outline.lines)) + _EDGE

    def find(self, hashes: str, count: int) -> Span | None:
        """Where `count` selected lines are."""
        parsed = re.fullmatch(_FORMAT, hashes, re.ASCII)
        if not parsed or parsed[1] == "n":
            return None
        before, selected, further, after, scope = map(_decode, parsed.groups()[1:])
        if len(selected) != min(count, _SELECTED):
            return None
        span = _find(self._hashes, before, selected, further, after, count, parsed[1] == "s")
        if span is None or span.end > len(self._outline.lines):
            return None
        # Equal lines in a definition of another name may be a copy.
        if span.edited:
            return span
        is_home = _scope(self._outline, span.start) == scope
        return span if is_home and self._is_in_its_record(span, before, selected, after) else None

    def _is_in_its_record(self, span: Span, before: str, selected: str, after: str) -> bool:
        """Whether the record's title is a known neighbour, or is too far off and others are."""
        from gitreview.diff.neighbours import repeats_pair
        from gitreview.diff.records import Records

        outline, at = self._outline, span.start - 1
        reach = range(at - len(before), span.end + len(after))

        def is_known(line: int) -> bool:
            side = before if line < at else after if line >= span.end else selected
            return self._hashes[line + 1] in side

        upper = self._hashes.rfind(before[-1], 0, at + 1) - 1 if before else -1
        if upper >= 0 and repeats_pair(outline.lines, upper, at):
            return False
        # Under another condition it is another statement. A common one goes by the line before.
        block = outline.parent(at)
        if block >= 0 and not _name(head := outline.lines[block]):
            naming = range(block - (outline.counts[head] > 1), block + 1)
            if not all(is_known(n) for n in naming if n >= max(0, reach.start)):
                return False
        for record in Records(outline, lambda line: outline.counts[line] > 1).around(at):
            is_unique = outline.counts[outline.lines[record.title]] == 1
            if is_known(record.title) and is_unique:
                return True
            if record.kind == "block" and _name(outline.lines[record.title]):
                continue  # the scope's hash has vouched for it
            if record.title in reach and not is_known(record.title):
                return False
            others = (*range(reach.start, at), *range(span.end, reach.stop))
            if record.title not in reach and not any(
                is_known(n) and outline.counts[outline.lines[n]] == 1 and not outline.closes(n)
                for n in others
                if n in record.lines and outline.lines[n]
            ):
                return False
        return True


def _find(
    file: str, before: str, selected: str, further: str, after: str, count: int, was_unique: bool
) -> Span | None:
    # Fewer neighbours than the least that is stored mean that the file ended there.
    before = _EDGE * (len(before) < _ENOUGH) + before
    after += _EDGE * (len(after) < _ENOUGH)

    def fits(at: int, above: str, below: str) -> bool:
        rest = _digest(file[at + len(selected) : at + count].replace(_EDGE, ""))
        return (
            file.endswith(above, 0, at) and rest == further and file.startswith(below, at + count)
        )

    # A second copy of either half means that the code was copied, and either could be the original.
    at = _only(file, before + selected)
    is_copied = not further and _only(file, selected + after) is None
    if at is not None and not is_copied and fits(at := at + len(before), before, after):
        return Span(at, at + count - 1, edited=False)
    near_above, near_below = before[-_ENOUGH:], after[:_ENOUGH]
    if was_unique and (at := _only(file, selected)) is not None:
        for above, below in (near_above, ""), ("", near_below):
            if fits(at, above, below) and _telling(above + selected + below):
                return Span(at, at + count - 1, edited=False)
    for above, below in (before, after), (near_above, near_below):
        first, last = _only(file, above), _only(file, below)
        if first is not None and last is not None and _telling(above + below):
            first += len(above)
            if 0 < last - first <= count + _GROWTH and (
                further or selected not in file[first:last]
            ):
                return Span(first, last - 1, edited=True)
    return None


def _neighbours(outline: Outline, outwards: range) -> list[bytes]:
    """As far as a line that the file has only once, so that they belong to no look-alike."""
    lines = [outline.lines[at] for at in outwards[:_MOST_NEIGHBOURS]]
    unique = (n for n, line in enumerate(lines) if len(line) >= _RARE and outline.counts[line] == 1)
    return lines[: max(_ENOUGH, next(unique, len(lines)) + 1)]


def _scope(outline: Outline, line: int) -> str:
    blocks = outline.as_indented.ancestors(line - 1) if line <= len(outline.lines) else ()
    return _hash(b"\n".join(filter(None, (_name(outline.lines[block]) for block in blocks))))


def _name(head: bytes) -> bytes | None:
    found = re.match(_DEFINITION, head[:300])
    return found[0].rstrip() if found else None


def _hash(line: bytes) -> str:
    """Not a CRC, with which runs of similar lines would collide all together."""
    return chr(int.from_bytes(sha256(line).digest()[:2]) >> 4) if line else _BLANK


def _only(file: AnyStr, wanted: AnyStr) -> int | None:
    at = file.find(wanted)
    return at if at >= 0 and file.find(wanted, at + 1) < 0 else None


def _telling(hashes: str) -> bool:
    return len(set(hashes) - {_BLANK, _EDGE}) >= _ENOUGH


def _digest(hashes: str) -> str:
    """Four hashes' worth for any number of further lines."""
    if not hashes:
        return ""
    value = int.from_bytes(sha256(_encode(hashes).encode()).digest()[:6])
    return "".join(chr(value >> shift & 0xFFF) for shift in (36, 24, 12, 0))


def _encode(hashes: Iterable[str]) -> str:
    return "".join(_DIGITS[ord(each) >> 6] + _DIGITS[ord(each) & 63] for each in hashes)


def _decode(text: str) -> str:
    values = list(map(_DIGITS.index, text))
    return "".join(
        chr(high << 6 | low) for high, low in zip(values[::2], values[1::2], strict=True)
    )
