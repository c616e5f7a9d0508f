"""A file's lines without their indentation, and the nesting that the indentation shows."""

from bisect import bisect_left
from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import compress, repeat

from gitreview.diff.margins import indentation, line_depths
from gitreview.diff.names import definition_name
from gitreview.text import split_lines

TOP = -1  # the block that holds the whole file

_CLOSERS = (b"}", b")", b"]", b"</", b"*/")
_CLOSING_WORDS = frozenset((b"end", b"fi", b"done", b"esac"))
_PREFIXES = (b"@", b"#[", b"/*")
_SCANNED = 2000  # lines in a block past which it is searched through an index of the file


class Outline:
    """Lines count from 0. A block is known by its first line."""

    def __init__(self, content: bytes) -> None:
        self._content, self.raw = content, split_lines(content)
        self._parents: dict[int, int] = {}
        self._places: dict[tuple[bytes, int], list[int]] = {}
        self._owned: dict[tuple[bytes, int], frozenset[int]] = {}
        self._names: dict[int, bytes | None] = {TOP: None}
        self._ends: dict[int, int] = {TOP: len(self.raw)}

    @cached_property
    def lines(self) -> list[bytes]:
        lines = list(map(bytes.strip, self.raw))
        if lines:
            lines[0] = lines[0].removeprefix(BOM_UTF8).lstrip()
        return lines

    @cached_property
    def counts(self) -> Counter[bytes]:
        return Counter(self.lines)

    @cached_property
    def last_places(self) -> dict[bytes, int]:
        return dict(zip(self.lines, range(len(self.lines)), strict=True))

    @cached_property
    def depths(self) -> list[int]:
        return line_depths(self._content, self.raw)

    @cached_property
    def as_indented(self) -> "Outline":
        """With blocks from indentation alone, a rule that stored hashes can rely on."""
        plain = Outline(self._content)
        plain.depths = indentation(self.raw)
        return plain

    def closes(self, at: int) -> bool:
        line = self.lines[at]
        if line == b"{":
            return self._is_brace(at)
        return line.startswith(_CLOSERS) or line in _CLOSING_WORDS

    def decorates(self, at: int) -> bool:
        return self.lines[at].startswith((b"@", b"#["))

    def leads(self, at: int) -> bool:
        """Whether a line belongs to the next, as a decorator does."""
        return self.lines[at].startswith(_PREFIXES) and at + 1 < len(self.lines)

    def has_body(self, at: int) -> bool:
        if (below := self._next_text(at + 1)) is None:
            return False
        return self.depths[below] > self.depths[at] or self._is_brace(below)

    def parent(self, at: int) -> int:
        """The block that this line is in, or that it closes."""
        if at not in self._parents:
            self._parents[at] = found = self._find_parent(at)
            if at - found > _SCANNED and self.depths[at]:
                # From the top down each search is short, for it jumps over what is known.
                for each in range(len(self.lines)):
                    self._parents[each] = self._find_parent(each)
        return self._parents[at]

    def owner(self, at: int) -> int:
        """The line that gives this one its meaning."""
        return at + 1 if self.leads(at) else self.parent(at)

    def ancestors(self, at: int) -> Iterator[int]:
        """From the innermost out, without the top."""
        while (at := self.parent(at)) != TOP:
            yield at

    def scope(self, at: int) -> int:
        """The innermost definition that a line is in."""
        while (at := self.parent(at)) != TOP and not self.name(at):
            pass
        return at

    def end(self, block: int) -> int:
        """The first line after a block and whatever closes it."""
        if block not in self._ends:
            self._ends[block] = self._find_end(block)
        return self._ends[block]

    def name(self, block: int) -> bytes | None:
        if block not in self._names:
            self._names[block] = definition_name(self.lines[block])
        return self._names[block]

    def places(self, text: bytes, block: int) -> list[int]:
        """Where in a block, at any depth, a line is this text."""
        if (text, block) not in self._places:
            first, end = block + 1, self.end(block)
            if end - first > _SCANNED:
                found = _between(self._by_text.get(text, []), first, end)
            else:
                found = [at for at, line in enumerate(self.lines[first:end], first) if line == text]
            self._places[text, block] = found
        return self._places[text, block]

    def owned(self, text: bytes, owner: int) -> frozenset[int]:
        """The lines of this text that belong to one line: in its block, or just before it."""
        if (text, owner) not in self._owned:
            before = [owner - 1] if owner and self.lines[owner - 1] == text else []
            found = (*before, *self.places(text, owner))
            self._owned[text, owner] = frozenset(at for at in found if self.owner(at) == owner)
        return self._owned[text, owner]

    def having(self, word: bytes, lines: range) -> Iterator[int]:
        """Those of the lines that have this in them."""
        texts = self.lines[lines.start : lines.stop]
        return compress(lines, map(bytes.count, texts, repeat(word)))

    def named(self, name: bytes, parent: int) -> list[int]:
        """The blocks of this name that lie directly in another."""
        first, end = parent + 1, self.end(parent)
        if end - first > _SCANNED:
            found = _between(self._by_name.get(name, []), first, end)
        else:
            found = [
                at
                for at in self.having(name.rpartition(b" ")[2], range(first, end))
                if self.name(at) == name
            ]
        return [at for at in found if self.parent(at) == parent] if len(found) < _SCANNED else []

    @cached_property
    def _by_text(self) -> dict[bytes | None, list[int]]:
        return index(enumerate(self.lines))

    @cached_property
    def _by_name(self) -> dict[bytes | None, list[int]]:
        return index((at, self.name(at)) for at in range(len(self.lines)))

    def _is_brace(self, at: int) -> bool:
        """A `{` for the line before it, unlike one that starts an item of a list."""
        return (
            self.lines[at] == b"{"
            and at > 0
            and not self.lines[at - 1].endswith((b",", b"[", b"(", b"}"))
        )

    def _opens(self, at: int) -> bool:
        """Whether a line can start a block that the very next line closes, or gives a brace."""
        line = self.lines[at]
        return line.endswith((b"{", b"(", b"[")) or line.startswith(b"/*") or self._is_brace(at + 1)

    def _next_text(self, at: int) -> int | None:
        """The first line from here on that is not blank, if it is near."""
        for below in range(at, min(at + 9, len(self.lines))):
            if self.lines[below]:
                return below
        return None

    def _find_parent(self, at: int) -> int:
        lines, depths = self.lines, self.depths
        own = at if lines[at] else self._next_text(at)
        depth = 0 if own is None else depths[own] + self.closes(own)
        above, known = at - 1, self._parents
        while depth and above > TOP:
            if not (line := lines[above]):
                above -= 1
            elif depths[above] >= depth:
                above = known.get(above, above - 1)
            elif line.startswith(b")") or (line == b"{" and self._is_brace(above)):
                # The end of a long signature, or a brace on its own line, names no block.
                above, depth = above - 1, depths[above] + 1
            elif above < at - 1 or depths[above] < depths[at] or self._opens(above):
                return above
            else:
                above, depth = above - 1, depth - 1
        return TOP

    def _find_end(self, block: int) -> int:
        lines, depths, depth = self.lines, self.depths, self.depths[block]
        for at in range(block + 1, len(lines)):
            if depths[at] <= depth and lines[at]:
                if depths[at] < depth or not self.closes(at):
                    return at
                if not lines[at].startswith(b")") and lines[at] != b"{":
                    return at + 1
        return len(lines)


def index(keys: Iterable[tuple[int, bytes | None]]) -> dict[bytes | None, list[int]]:
    """The lines that have each key."""
    found: dict[bytes | None, list[int]] = {}
    for at, key in keys:
        found.setdefault(key, []).append(at)
    return found


def _between(places: list[int], first: int, end: int) -> list[int]:
    return places[bisect_left(places, first) : bisect_left(places, end)]
