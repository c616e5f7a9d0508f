"""Placing anchors on a session's view, and showing what happened to their lines."""

from collections.abc import Sequence
from functools import cache, cached_property
from itertools import chain
from typing import TYPE_CHECKING, Literal

from msgspec import Struct

from gitreview.actions.session import Session
from gitreview.diff.files import changed_mode
from gitreview.diff.lines import Edit, counterpart, line_edits
from gitreview.diff.outline import Outline
from gitreview.diff.patch import Hunk
from gitreview.errors import UnknownBase
from gitreview.review.anchors import HashedFile, Location, Span
from gitreview.review.values import Anchor
from gitreview.text import is_binary

# What compares files is imported where it is used: most commands meet only unchanged ones.
if TYPE_CHECKING:
    from gitreview.actions.renames import Renames
    from gitreview.diff.excerpt import Excerpts

Changed = Literal["lines", "file", "none"]


class Placed(Struct):
    now: Location | None
    outdated: bool
    changed: Changed
    snippet: bytes | None  # the selected lines as written, with no last line feed


class _File(Struct, frozen=True):
    """An anchor's file as it is now. A blob is None on a side that lacks it."""

    path: str
    blob: str | None = None  # on the anchor's side
    new_blob: str | None = None
    mode: str | None = None  # on the new side


Said = tuple[Anchor, str | None]  # an anchor, and the commit that it was said at
_Found = tuple[str, Span | None]  # the file that an anchor's lines are in, and where


def place(session: Session, anchors: Sequence[Said]) -> list[Placed]:
    return list(map(_Placer(session, anchors).place, range(len(anchors))))


def evidence(
    session: Session, anchors: Sequence[Said], places: Sequence[Location | None]
) -> list[list[Hunk]]:
    """The edits since to each one's lines and those beside them, or to its file if it has none.

    `places` are as `place` found them. On the old side, the edits are to what had taken the place
    of its lines.
    """
    return list(map(_Placer(session, anchors).evidence, range(len(anchors)), places))


class _Placer:
    """Reads each blob, and compares each pair of them, once. Anchors go by their index."""

    def __init__(self, session: Session, said: Sequence[Said]) -> None:
        self._session, self._diff, self._said = session, session.diff, said
        anchors = [anchor for anchor, _ in said]
        olds = [anchor for anchor in anchors if anchor.side == "old"]
        self._new = self._diff.entries("new", {p for a in anchors for p in (a.path, a.base_path)})
        try:
            self._old = self._diff.entries("old", {p for a in olds for p in (a.path, a.base_path)})
        except UnknownBase:
            self._old = {}  # the conversation can be read without a base
        self._files = [self._file(anchor, commit) for anchor, commit in said]
        pairs = ((a.blob, f.blob) for a, f in zip(anchors, self._files, strict=True) if a.start)
        self._contents = self._diff.contents(chain.from_iterable(pairs))
        self._outline = cache(self._read_outline)
        self._edits = cache(self._find_edits)
        self._comparison = cache(self._compare)
        self._hashed = cache(lambda blob: HashedFile(self._outline_or_empty(blob)))

    @cached_property
    def _renames(self) -> "Renames":
        from gitreview.actions.renames import Renames

        return Renames(self._session)

    def place(self, at: int) -> Placed:
        anchor, file = self._said[at][0], self._files[at]
        then = anchor.blob if anchor.side == "new" else anchor.new_blob
        changed: Changed = (
            "none" if then == file.new_blob and not _retyped(anchor, file) else "file"
        )
        if anchor.start is None or anchor.end is None:
            now = Location(file.path, None, None) if file.blob else None
            return Placed(now, now is None, changed, None)
        path, span = self._span(at, anchor.start, anchor.end)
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

    def evidence(self, at: int, place: Location | None) -> list[Hunk]:
        note = _retyped(self._said[at][0], self._files[at])
        return [Hunk(0, 0, 0, 0, [], note.encode())] * bool(note) + self._edited(at, place)

    def _edited(self, at: int, place: Location | None) -> list[Hunk]:
        anchor, file = self._said[at][0], self._files[at]
        then = anchor.blob if anchor.side == "new" else anchor.new_blob
        if then == file.new_blob or not (edits := self._comparison(then, file.new_blob)):
            return []
        if anchor.start is None or anchor.end is None:
            return edits.whole
        if anchor.side == "old":
            if self._outline(anchor.blob) is None:
                return []
            replaced = self._edits(anchor.blob, then)
            _, _, first, after = counterpart(replaced, anchor.start - 1, anchor.end)
            return edits.around(range(first, after), None)
        selected = range(anchor.start - 1, anchor.end)
        if not (place and place.start and place.end):
            return edits.around(selected, None)
        path, now = place.file, range(place.start - 1, place.end)
        if path == file.path:
            return edits.around(selected, now)
        edits = self._comparison(then, self._diff.entries("new", [path])[path].blob)
        return edits.moved(selected, now, f"moved to {path}".encode()) if edits else []

    def _file(self, anchor: Anchor, commit: str | None) -> _File:
        path = anchor.path
        if anchor.side == "new":
            if new := self._new.get(path):
                return _File(path, new.blob, new.blob, new.mode)
            if found := self._renames.of_new_side(anchor, commit):
                return _File(found.path, found.blob, found.blob, found.mode)
            back = self._new.get(anchor.base_path)  # a rename may have been taken back
            return _File(anchor.base_path, back.blob, back.blob, back.mode) if back else _File(path)
        if anchor.base_path in self._old and anchor.base_path in self._new:
            path = anchor.base_path
        old, new = self._old.get(path), self._new.get(path)
        if not (old and (new or anchor.new_blob is None)):
            if found := self._renames.of_old_side(anchor):
                return _File(found.path, found.old_blob, found.blob, found.mode)
            old = None
        return _File(path, old.blob if old else None, *((new.blob, new.mode) if new else ()))

    def _span(self, at: int, start: int, end: int) -> _Found:
        anchor, file = self._said[at][0], self._files[at]
        if at in self._followed:
            return self._followed[at]
        if file.blob == anchor.blob:
            is_there = end <= len(self._outline_or_empty(file.blob).raw)
            return file.path, Span(start, end, edited=False) if is_there else None
        return file.path, self._hashed(file.blob).find(anchor.hashes, end - start + 1)

    @cached_property
    def _followed(self) -> dict[int, _Found]:
        """The anchors whose file has changed, and whose blob is here to compare it with."""
        changed = {
            at: (anchor, commit, file.path, file.blob)
            for at, ((anchor, commit), file) in enumerate(zip(self._said, self._files, strict=True))
            if anchor.start and anchor.blob != file.blob and self._outline(anchor.blob)
        }
        if not changed:
            return {}
        from gitreview.actions.following import Sought, follow

        sought = [Sought(*each) for each in changed.values()]
        found = follow(self._session, sought, self._outline_or_empty)
        return dict(zip(changed, found, strict=True))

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

    def _outline_or_empty(self, blob: str | None) -> Outline:
        return self._outline(blob) or Outline(b"")

    def _compare(self, old: str | None, new: str | None) -> "Excerpts | None":
        from gitreview.diff.excerpt import Excerpts

        before, after = self._content(old), self._content(new)
        return None if before is None or after is None else Excerpts(before, after)

    def _find_edits(self, old: str | None, new: str | None) -> list[Edit]:
        return line_edits(self._outline_or_empty(old).raw, self._outline_or_empty(new).raw)


def _retyped(anchor: Anchor, file: _File) -> str:
    return changed_mode(anchor.mode, file.mode)
