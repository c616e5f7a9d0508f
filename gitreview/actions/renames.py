"""What a file was renamed to, where git's diff from the base cannot tell.

Git sees no rename of a file that the branch itself added, nor one that the base made.
"""

from collections.abc import Iterable, Mapping

from gitreview.actions.session import Session

_SEARCHED_FILE_BYTES = 2 * 1024 * 1024


def searchable(session: Session, blobs: Iterable[str | None]) -> dict[str, bytes]:
    """The content of those that are small enough to be code that someone moved."""
    sizes = session.diff.sizes(blobs)
    return session.diff.contents(b for b, size in sizes.items() if size <= _SEARCHED_FILE_BYTES)


class Successors:
    """Files, as blobs by path, among which to look for the ones that others became."""

    def __init__(self, session: Session, candidates: Mapping[str, str]) -> None:
        self._session, self._candidates = session, candidates
        self._lines: dict[str, set[bytes]] | None = None

    def of(self, blob: str) -> str | None:
        """The one file that is this content, or else that shares most and over half its lines."""
        if same := [path for path, each in self._candidates.items() if each == blob]:
            return same[0] if len(same) == 1 else None
        content = self._session.diff.content(blob) if self._candidates else None
        if not content:
            return None
        if self._lines is None:
            found = searchable(self._session, self._candidates.values())
            self._lines = {p: _lines(found[b]) for p, b in self._candidates.items() if b in found}
        wanted = _lines(content)
        shares = sorted(
            (len(wanted & lines) / max(len(wanted), len(lines), 1), path)
            for path, lines in self._lines.items()
        )
        best = [path for share, path in shares if share == shares[-1][0] and share > 0.5]
        return best[0] if len(best) == 1 else None


def _lines(content: bytes) -> set[bytes]:
    return {line for line in map(bytes.strip, content.split(b"\n")) if len(line) > 3}
