"""A file's lines without their indentation, and the nesting that the indentation shows."""

from collections import Counter
from functools import cached_property

from gitreview.text import split_lines

_CLOSERS = (b"}", b")", b"]", b"</", b"*/")
_CLOSING_WORDS = frozenset((b"end", b"fi", b"done", b"esac"))
_PREFIXES = (b"@", b"#[", b"/*")
_REACH = 3000  # lines searched for the start of a block


class Outline:
    """Lines count from 0. The block that holds the whole file starts at -1."""

    def __init__(self, content: bytes) -> None:
        self.raw = split_lines(content)
        self.lines = list(map(bytes.strip, self.raw))
        self._parents: dict[int, int] = {}

    @cached_property
    def counts(self) -> Counter[bytes]:
        return Counter(self.lines)

    def closes(self, at: int) -> bool:
        return self.lines[at].startswith(_CLOSERS) or self.lines[at] in _CLOSING_WORDS

    def parent(self, at: int) -> int:
        """The line that opens the block which this line is in, or which it closes."""
        if at not in self._parents:
            self._parents[at] = self._find_parent(at)
        return self._parents[at]

    def owner(self, at: int) -> int:
        """The line that gives this one its meaning. For a decorator, say, that is the next."""
        if self.lines[at].startswith(_PREFIXES) and at + 1 < len(self.lines):
            return at + 1
        return self.parent(at)

    def is_within(self, at: int, block: int) -> bool:
        while at > block:
            at = self.parent(at)
        return at == block

    def _find_parent(self, at: int) -> int:
        lines, raw = self.lines, self.raw
        own = next((n for n in range(at, min(at + 9, len(lines))) if lines[n]), None)
        if own is None:
            return -1
        depth = len(raw[own]) - len(raw[own].lstrip()) + self.closes(own)
        if not depth:
            return -1
        above, stop = at - 1, max(-1, at - _REACH)
        while above > stop:
            if lines[above] and not raw[above][:depth].isspace():
                return above
            above -= 1
        return -1
