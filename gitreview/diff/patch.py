"""Unified patches: hunks read from git's output, and written back as text."""

import re
from collections.abc import Iterable, Iterator

from msgspec import Struct

from gitreview.text import split_lines

_HUNK_HEADER = re.compile(rb"@@ -(\d{1,10})(?:,(\d{1,10}))? \+(\d{1,10})(?:,(\d{1,10}))? @@ ?(.*)")
NO_NEWLINE = b"\\ No newline at end of file"


class Hunk(Struct, frozen=True):
    """Starts count from 1; as in git, a side with no lines starts at the line before."""

    old_start: int
    old_count: int
    new_start: int
    new_count: int
    lines: list[bytes]  # each begins with " ", "-", "+", or is NO_NEWLINE
    heading: bytes = b""

    def numbered(self) -> Iterator[tuple[int | None, int | None, bytes]]:
        """Each line of code as (old number, new number, text); None on a side that lacks it."""
        old, new = self.old_start, self.new_start
        for line in self.lines:
            sign = line[:1]
            if sign == b"\\":
                continue
            yield (None if sign == b"+" else old), (None if sign == b"-" else new), line[1:]
            old += sign != b"+"
            new += sign != b"-"


def parse_hunks(patch: bytes) -> list[Hunk]:
    """The hunks of one file's patch, with or without its header."""
    hunks: list[Hunk] = []
    body: list[bytes] | None = None
    for line in split_lines(patch):
        if line[:1] in (b" ", b"-", b"+", b"\\"):
            if body is not None:
                body.append(line)
        elif found := _HUNK_HEADER.match(line):
            body = []
            old_start, old_count, new_start, new_count = (int(n or 1) for n in found.groups()[:4])
            hunks.append(Hunk(old_start, old_count, new_start, new_count, body, found[5]))
        else:
            body = None
    return hunks


def format_hunks(hunks: Iterable[Hunk]) -> bytes:
    rows: list[bytes] = []
    for hunk in hunks:
        old, new = _span(hunk.old_start, hunk.old_count), _span(hunk.new_start, hunk.new_count)
        rows.append(b"@@ -%s +%s @@%s" % (old, new, hunk.heading and b" " + hunk.heading))
        rows += hunk.lines
    return b"".join(row + b"\n" for row in rows)


def count_changes(hunks: Iterable[Hunk]) -> tuple[int, int]:
    """Lines added and lines removed."""
    signs = [line[:1] for hunk in hunks for line in hunk.lines]
    return signs.count(b"+"), signs.count(b"-")


def _span(start: int, count: int) -> bytes:
    return b"%d" % start if count == 1 else b"%d,%d" % (start, count)
