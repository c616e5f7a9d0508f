"""Turning what a stop says it is about into anchored lines."""

import re
from collections.abc import Iterable
from unicodedata import normalize

from gitreview.actions.anchoring import repository_path
from gitreview.actions.session import Session
from gitreview.errors import UnknownFile, nearest
from gitreview.git import worktree
from gitreview.review import symbols
from gitreview.review.anchors import fingerprint
from gitreview.review.layers import Claim
from gitreview.review.walkthroughs import Span
from gitreview.text import decode, is_binary, split_lines

_LARGEST_SEARCHED = 1024 * 1024  # bytes; lexing more takes many seconds
_LINES = re.compile(r"(.+?)(?::|#(?=L\d))L?(\d{1,9})(?:\s*[-–]\s*L?(\d{1,9}))?", re.DOTALL)


class Unreal(Exception):
    """A claim names nothing real. Its text says what to fix."""


class NoSuchFile(Unreal):
    def __init__(self, path: str, known: list[str]) -> None:
        hint = f" (nearest in the diff: {', '.join(known)})" if known else ""
        super().__init__(f"{path} is neither in the diff nor a file in the repository{hint}")
        self.path = path


def files_beside(session: Session, paths: Iterable[str]) -> dict[str, str]:
    """The blobs of files that the diff lacks: from the view's new side, or else from the disk."""
    wanted = set(paths)
    entries = session.diff.entries("new", wanted)
    if (absent := wanted - entries.keys()) and session.target.worktree:
        entries |= worktree.read_files(session.repo, session.target.worktree, absent)
    return {path: entry.blob for path, entry in entries.items()}


def spelt(span: Span) -> str:
    """As `Claims.parse` reads it."""
    if span.symbol:
        return f"{span.path}#{span.symbol}"
    lines = f":{span.start}" if span.start == span.end else f":{span.start}-{span.end}"
    return span.path + (lines if span.start else "")


class Claims:
    """Resolves claims against one moment of a view. `receipts` says what each came to."""

    def __init__(self, session: Session) -> None:
        self._session = session
        files = session.diff.files
        self._changes = {**{f.base_path: f for f in files}, **{f.path: f for f in files}}
        self._composed = {normalize("NFC", path): path for path in self._changes}
        self._beside: dict[str, str | None] = {}
        self.receipts: list[str] = []

    def parse(self, anchor: str) -> Claim:
        """`path`, `path:N`, `path:A-B` or `path#symbol`. A file of that very name comes first."""
        anchor = anchor.strip()
        if self._path(anchor) in self._changes:
            return Claim(anchor)
        if found := _LINES.fullmatch(anchor):
            return Claim(found[1], int(found[2]), int(found[3] or found[2]))
        cuts = [(anchor[: cut.start()], anchor[cut.end() :]) for cut in re.finditer("#", anchor)]
        for path, symbol in [*cuts[:8], (anchor, "")] if cuts else ():
            if self._blob(self._path(path))[0]:
                return Claim(path, symbol=symbol or None)
        return Claim(cuts[0][0] if cuts else anchor)

    def look_up(self, typed: Iterable[str]) -> None:
        """Ask git about many files at once."""
        paths = {path for path in map(self._path, typed) if path and path not in self._changes}
        if wanted := paths - self._beside.keys():
            found = files_beside(self._session, wanted)
            self._beside.update({path: found.get(path) for path in wanted})

    def span(self, claim: Claim) -> Span:
        path = self._path(claim.path)
        if path is None:
            raise Unreal(f"{claim.path[:200]!r} is not a path from the repository's root")
        _check_shape(path, claim)
        blob, deleted = self._blob(path)
        if blob is None:
            raise NoSuchFile(path, nearest(path, self._session.diff.by_path, 3))
        in_diff = path in self._changes
        path = self._changes[path].path if in_diff else path
        span = Span(path, "old", blob) if deleted else self._lines(path, blob, claim)
        where = f"lines {span.start}-{span.end}" if span.start else "the whole file"
        remark = ", which is deleted" if deleted else "" if in_diff else ", not in the diff"
        self.receipts.append(f"{path}{'#' + claim.symbol if claim.symbol else ''}: {where}{remark}")
        return span

    def _lines(self, path: str, blob: str, claim: Claim) -> Span:
        start, end = claim.start, claim.end
        content = self._session.diff.content(blob) if claim.symbol or start is not None else None
        text = None if content is None or is_binary(content) else content
        if claim.symbol:
            start, end = _definition(path, text or b"", claim.symbol)
        if start is None or not text:
            return Span(path, "new", blob)
        end = start if end is None else end
        count = len(split_lines(text))
        if not 1 <= start <= min(end, count):
            raise Unreal(
                f"lines {start}-{end} are not a range of {path}, whose lines are 1-{count}"
            )
        end = min(end, count)
        hashes = fingerprint(text, start, end)
        return Span(path, "new", blob, start, end, hashes, symbol=claim.symbol)

    def _blob(self, path: str | None) -> tuple[str | None, bool]:
        """The file's content, and whether that is of the old side because it is deleted."""
        if path is None:
            return None, False
        if change := self._changes.get(path):
            return change.blob or change.old_blob, change.blob is None
        self.look_up([path])
        return self._beside[path], False

    def _path(self, typed: str) -> str | None:
        try:
            path = repository_path(self._session, typed)
        except (UnknownFile, UnicodeError):
            return None
        # An accent can be spelt in two ways, and macOS hands out the one that git does not store.
        return path if path in self._changes else self._composed.get(normalize("NFC", path), path)


def _check_shape(path: str, claim: Claim) -> None:
    """What is wrong whatever the file holds, and even if it is deleted or has vanished."""
    start, end = claim.start, claim.end
    if claim.symbol and (start, end) != (None, None):
        raise Unreal(f"{path} is given both a symbol and lines; give one or the other")
    if start is None and end is not None:
        raise Unreal(f"{path} is given an end but no start")
    if start is not None and end is not None and end < start:
        raise Unreal(f"lines {start}-{end} are not a range of {path}: they end before they start")


def _definition(path: str, content: bytes, symbol: str) -> tuple[int, int]:
    if len(content) > _LARGEST_SEARCHED:
        raise Unreal(f"{path} is too large to search for {symbol[:100]!r}; give its lines instead")
    found = symbols.find(path, decode(content), symbol)
    if len(found) == 1:
        return found[0]
    if not found:
        raise Unreal(
            f"no definition of {symbol[:100]!r} was found in {path}; give its lines instead"
        )
    places = ", ".join(f"{start}-{end}" for start, end in found[:10])
    raise Unreal(
        f"{path} defines {symbol!r} {len(found)} times, on lines {places}; "
        f"give the lines, or say Outer.{symbol}"
    )
