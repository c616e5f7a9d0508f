"""The records that a line belongs to: blocks, `[sections]`, paragraphs, and what it decorates."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import chain, islice
from typing import Literal

from msgspec import Struct

from gitreview.diff.outline import TOP, Outline

_KEY = re.compile(rb"""(?:- +)?(?:["']?([\w.$@/-]+)["']?\s*[:=]|<([\w:.-]+)>)""")
_NAMING = (b"name", b"id", b"title", b"key", b"path", b"package", b"artifactid")
_SECTION = re.compile(rb"(?:\[[^,]+\]|---)\s*(?:[#;].*)?$|##+ ")
_SECTION_START = re.compile(rb"\n(?:\[|---|##|====|~~~~)")
_UNDERLINE = re.compile(rb"(?:-{4,}|={4,}|~{4,})\s*$")
UNNAMED = re.compile(rb"\W*$|- |\[\[|<[\w:.-]+>$")
CONTROL = re.compile(
    rb"/\*|\W*(?:if|elif|else|for|while|do|with|try|except|catch|finally|switch)\b(?![\"'=-])"
)
_CODE = re.compile(rb"(?:class|if|elif|for|while|with|except) |(?:else|try):|[\w.} ]+\(")
REACH = 100  # lines within which a record's name is looked for
NEAR = 8
_DEEPEST = 60

_Titles = tuple[list[int], list[tuple[int, bytes | None]]]  # names, or unique members with keys


class Record(Struct, frozen=True):
    """`title` is its first line, a member that names it, or failing that one that is unique."""

    title: int
    lines: range
    kind: Literal["block", "named", "unnamed", "decorated"]


def key(line: bytes) -> bytes | None:
    """What a setting keeps when its value changes."""
    found = _KEY.match(line[:300])
    return (found[1] or found[2]) if found else None


def setting(outline: Outline, name: bytes, lines: range) -> list[int]:
    """Those of the lines that set this key."""
    return [at for at in outline.having(name, lines) if key(outline.lines[at]) == name]


def is_code(outline: Outline, block: int) -> bool:
    """Whether a block holds statements or arguments, and not settings."""
    return block != TOP and _CODE.match(outline.lines[block][:300]) is not None


class Records:
    """Of one content. `repeats` says whether a first line is too common to name its record."""

    def __init__(self, outline: Outline, repeats: Callable[[bytes], bool]) -> None:
        self._outline, self._repeats = outline, repeats
        self._titles: dict[range, _Titles] = {}
        self._around: dict[int, list[Record]] = {}

    def around(self, at: int) -> list[Record]:
        if at not in self._around:
            self._around[at] = list(self.outward(at))
        return self._around[at]

    def outward(self, at: int) -> Iterator[Record]:
        """From the innermost out. The first is often all that is needed."""
        outline, own = self._outline, key(self._outline.lines[at])
        if outline.decorates(at):
            yield from self._decorated(at)
        outermost = at
        starts_one = self.is_nameless(at) and outline.has_body(at)
        for block in chain([at] if starts_one else [], islice(outline.ancestors(at), _DEEPEST)):
            head, outermost = outline.lines[block], block
            if not CONTROL.match(head):
                lines = range(block, outline.end(block))
                if self.is_nameless(block) or (own and self._repeats(head) and b"(" not in head):
                    yield from self._by_member(lines, at)
                if not UNNAMED.match(head):
                    yield Record(block, lines, "block")
                    yield from self._decorated(block)
        if outermost != at and is_code(outline, outermost):
            return
        if self._heads and (sections := list(self._sections(at))):
            yield from sections
        elif outermost == at and own and not outline.has_body(at):
            yield from self._paragraph(at)

    def is_nameless(self, block: int) -> bool:
        """Whether only its members tell a block from its siblings, as with repeated calls."""
        outline, head = self._outline, self._outline.lines[block]
        if head.endswith((b"(", b"({")) and b" " not in head and self._repeats(head):
            arguments = outline.lines[block + 1 : min(outline.end(block), block + NEAR)]
            return any(map(key, arguments)) and not arguments[0].endswith((b"(", b"{", b"["))
        return UNNAMED.match(head) is not None

    def _decorated(self, at: int) -> Iterator[Record]:
        outline = self._outline
        if outline.decorates(at):
            for below in range(at + 1, min(at + REACH, len(outline.lines))):
                is_beside = outline.lines[below] and outline.depths[below] <= outline.depths[at]
                if is_beside and not (outline.decorates(below) or outline.closes(below)):
                    yield Record(below, range(at, outline.end(below)), "decorated")
                    return

    def _sections(self, at: int) -> Iterator[Record]:
        """The section, and for a `[table.part]` the `[[table]]` that it is a part of."""
        heads, texts = self._heads, self._outline.lines
        index = bisect_right(heads, at) - 1
        if index < 0:
            return
        head, after = heads[index], heads[index + 1] if index + 1 < len(heads) else len(texts)
        if UNNAMED.match(texts[head]):
            yield from self._by_member(range(head, after), at)
            return
        yield Record(head, range(head, after), "block" if texts[head].startswith(b"#") else "named")
        table = b"[%s]]" % texts[head].partition(b".")[0]
        for n in range(index - 1, -1, -1)[:NEAR]:
            if texts[heads[n]] == table:
                for record in self._by_member(range(heads[n], heads[n + 1]), at):
                    yield Record(record.title, range(heads[n], after), record.kind)
                return

    @cached_property
    def _heads(self) -> list[int]:
        raw = [*self._outline.lines[:1], *self._outline.raw[1:]]
        content = b"\n".join([b"", *raw])
        if not _SECTION_START.search(content):
            return []
        heads = {n for n, line in enumerate(raw) if _SECTION.match(line)}
        if b'"""' not in content:  # a docstring's headings do not divide the code after it
            underlines = (n for n, line in enumerate(raw) if n and _UNDERLINE.match(line))
            heads |= {n - 1 for n in underlines if raw[n - 1][:1].isalnum()}
        return sorted(heads)

    def _paragraph(self, at: int) -> Iterator[Record]:
        """One too long to see whole is a record only where names divide it."""
        texts, step = self._outline.lines, REACH // 2
        start = max(0, at - at % step - step)
        above, below = texts[start:at][::-1], texts[at : start + 3 * step]
        first, after = at - [*above, b""].index(b""), at + [*below, b""].index(b"")
        is_whole = not (first and texts[first - 1]) and not any(texts[after : after + 1])
        found = self._by_member(range(first, after), at)
        return (record for record in found if is_whole or record.kind == "named")

    def _by_member(self, lines: range, at: int) -> Iterator[Record]:
        if lines not in self._titles:
            self._titles[lines] = self._find_titles(lines)
        names, others = self._titles[lines]
        if names:
            # Where nothing parts the records, each name starts one.
            index = max(0, bisect_right(names, at) - 1)
            first = names[index] if index else lines.start
            yield Record(names[index], range(first, [*names, lines.stop][index + 1]), "named")
        else:
            if others and others[0][0] == at == self._first_member(lines):
                yield Record(at, lines, "unnamed")
                return
            own = key(self._outline.lines[at])
            titles = (n for n, name in others if n != at and (name is None or name != own))
            yield from (Record(n, lines, "unnamed") for n in islice(titles, 1))

    def _first_member(self, lines: range) -> int:
        """It usually says which record this is. It may share the first line, as in `- run: x`."""
        return lines.start + (key(self._outline.lines[lines.start]) is None)

    def _find_titles(self, lines: range) -> _Titles:
        outline, texts = self._outline, self._outline.lines
        inside = [n for n in lines[1 : 2 * REACH] if texts[n] and not outline.closes(n)]
        depth = min((outline.depths[n] for n in inside), default=0)
        keys = {n: key(texts[n]) for n in (lines.start, *inside) if outline.depths[n] <= depth}
        for naming in _NAMING:
            if names := [n for n, name in keys.items() if name and name.lower() == naming]:
                return names, []
        members = [n for n in keys if keys[n] or n != lines.start]
        unique = (n for n in members if outline.counts[texts[n]] == 1)
        return [], [(n, keys[n]) for n in unique if re.search(rb"\w", texts[n])]
