"""Placing anchors on a session's view, and showing what happened to their lines."""

from collections.abc import Sequence
from functools import cache, cached_property
from typing import TYPE_CHECKING, Literal

from msgspec import Struct

from gitreview.actions.session import Session
from gitreview.diff.lines import Edit, counterpart, diff_hunks, line_edits
from gitreview.diff.outline import Outline
from gitreview.diff.patch import Hunk
from gitreview.errors import UnknownBase
from gitreview.review.anchors import HashedFile, Location, Span
from gitreview.review.values import Anchor
from gitreview.text import is_binary

# What compares files is imported where it is used: most commands meet only unchanged ones.
if TYPE_CHECKING:
    from gitreview.actions.moves import Moves
    from gitreview.diff.linemap import LineMap

Changed = Literal["lines", "file", "none"]


class Placed(Struct):
    now: Location | None
    outdated: bool
    changed: Changed
    snippet: bytes | None  # the selected lines as written, with no last line feed


class _File(Struct, frozen=True):
    """An anchor's file as it is now. A blob is None on a side that lacks it."""

    path: str
    blob: str | None  # on the anchor's side
    new_blob: str | None


def place(session: Session, anchors: Sequence[tuple[Anchor, str | None]]) -> list[Placed]:
    """Each anchor comes with the commit that it was said at."""
    placer = _Placer(session, [anchor for anchor, _ in anchors])
    return [placer.place(anchor, commit) for anchor, commit in anchors]


def evidence(session: Session, anchor: Anchor, commit: str | None) -> list[Hunk]:
    """The edits since to the anchor's lines and those beside them, or to its file if it has none.

    On the old side they are the edits to what had taken the place of its lines.
    """
    return _Placer(session, [anchor]).evidence(anchor, commit)


class _Placer:
    """Reads each blob, and compares each pair of them, once."""

    def __init__(self, session: Session, anchors: Sequence[Anchor]) -> None:
        self._session, self._diff = session, session.diff
        self._new = self._diff.entries("new", {anchor.path for anchor in anchors})
        try:
            self._old = self._diff.entries("old", {a.path for a in anchors if a.side == "old"})
        except UnknownBase:
            self._old = {}  # the conversation can be read without a base
        ranged = [anchor for anchor in anchors if anchor.start]
        paths = {anchor.path for anchor in ranged}
        now = [e.blob for side in (self._new, self._old) for p, e in side.items() if p in paths]
        self._contents = self._diff.contents([*(anchor.blob for anchor in ranged), *now])
        self._outline = cache(self._read_outline)
        self._line_map = cache(self._map_lines)
        self._edits = cache(self._find_edits)
        self._hashed = cache(lambda blob: HashedFile(self._outline(blob) or Outline(b"")))

    @cached_property
    def _moves(self) -> "Moves":
        from gitreview.actions.moves import Moves

        return Moves(self._session)

    def place(self, anchor: Anchor, commit: str | None) -> Placed:
        file = self._file(anchor, commit)
        then = anchor.blob if anchor.side == "new" else anchor.new_blob
        changed: Changed = "none" if then == file.new_blob else "file"
        if anchor.start is None or anchor.end is None:
            now = Location(file.path, None, None) if file.blob else None
            return Placed(now, now is None, changed, None)
        path, span = self._span(anchor, anchor.start, anchor.end, file, commit)
        snippet = self._text(anchor.blob, anchor.start - 1, anchor.end)
        if span is None or span.edited:
            now = Location(path, span.start, span.end) if span else None
            return Placed(now, True, "lines", snippet)
        if path == file.path and file.blob != anchor.blob:
            current = self._text(file.blob, span.start - 1, span.end)
            if snippet is None:
                snippet = current
            elif snippet != current and anchor.side == "new":
                changed = "lines"
        if anchor.side == "old" and changed == "file":
            before = self._replacement(anchor.blob, then, anchor.start, anchor.end)
            after = self._replacement(file.blob, file.new_blob, span.start, span.end)
            if before is not None and before != after:
                changed = "lines"
        return Placed(Location(path, span.start, span.end), False, changed, snippet)

    def evidence(self, anchor: Anchor, commit: str | None) -> list[Hunk]:
        from gitreview.diff.excerpt import excerpt

        file = self._file(anchor, commit)
        then = anchor.blob if anchor.side == "new" else anchor.new_blob
        old, new = self._content(then), self._content(file.new_blob)
        if then == file.new_blob or old is None or new is None:
            return []
        if anchor.start is None or anchor.end is None:
            return diff_hunks(old, new)
        if anchor.side == "old":
            if self._content(anchor.blob) is None:
                return []
            edits = self._edits(anchor.blob, then)
            _, _, first, after = counterpart(edits, anchor.start - 1, anchor.end)
            return excerpt(old, new, range(first, after), None)
        path, span = self._span(anchor, anchor.start, anchor.end, file, commit)
        selected = range(anchor.start - 1, anchor.end)
        if span and path != file.path:
            moved = self._content(self._diff.entries("new", [path])[path].blob) or b""
            note = f"moved to {path}".encode()
            return excerpt(old, moved, selected, range(span.start - 1, span.end), note)
        return excerpt(old, new, selected, range(span.start - 1, span.end) if span else None)

    def _file(self, anchor: Anchor, commit: str | None) -> _File:
        new = self._new.get(anchor.path)
        if anchor.side == "new":
            path, blob = (anchor.path, new.blob) if new else self._moves.renamed(anchor, commit)
            return _File(path, blob, blob)
        old = self._old.get(anchor.path)
        if old and (new or anchor.new_blob is None):
            return _File(anchor.path, old.blob, new.blob if new else None)
        if change := self._moves.change_from(anchor):
            return _File(change.path, change.old_blob, change.blob)
        return _File(anchor.path, None, new.blob if new else None)

    def _span(
        self, anchor: Anchor, start: int, end: int, file: _File, commit: str | None
    ) -> tuple[str, Span | None]:
        if file.blob == anchor.blob:
            outline = self._outline(file.blob)
            is_there = outline is not None and end <= len(outline.raw)
            return file.path, Span(start, end, edited=False) if is_there else None
        lines = self._line_map(anchor.blob, file.blob)
        if lines is None:
            return file.path, self._hashed(file.blob).find(anchor.hashes, end - start + 1)
        from gitreview.review.placement import place_lines

        span = place_lines(lines, start, end)
        has_left = anchor.side == "new" and (span is None or not span.related)
        moved = self._moves.moved(anchor, commit, lines, file.path) if has_left else None
        return moved or (file.path, span)

    def _replacement(self, old: str | None, new: str | None, start: int, end: int) -> bytes | None:
        """What the new side has for some lines of the old."""
        if self._outline(old) is None or self._outline(new) is None:
            return None
        _, _, first, after = counterpart(self._edits(old, new), start - 1, end)
        return self._text(new, first, after)

    def _content(self, blob: str | None) -> bytes | None:
        """Empty for no file; None for one that is missing, binary or too large."""
        if blob is None:
            return b""
        content = self._contents.get(blob) or self._diff.content(blob)
        return None if content is None or is_binary(content) else content

    def _text(self, blob: str | None, first: int, after: int) -> bytes | None:
        outline = self._outline(blob)
        return b"\n".join(outline.raw[first:after]) if outline else None

    def _read_outline(self, blob: str | None) -> Outline | None:
        content = self._content(blob)
        return None if content is None else Outline(content)

    def _map_lines(self, old: str, new: str | None) -> "LineMap | None":
        from gitreview.diff.linemap import LineMap

        before = self._outline(old)
        return LineMap(before, self._outline(new) or Outline(b"")) if before else None

    def _find_edits(self, old: str | None, new: str | None) -> list[Edit]:
        before, after = self._outline(old), self._outline(new)
        return line_edits(before.raw if before else [], after.raw if after else [])
