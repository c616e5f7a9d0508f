"""What a file was renamed to, where git's diff from the base cannot tell.

Git sees no rename of a file that the branch itself added, nor one that the base made.
"""

from collections.abc import Collection, Mapping

from gitreview.actions.session import Session

_SEARCHED_BYTES = 2 * 1024 * 1024
_SAMPLED_LINES = 24
_IN_ANY_FILE = {b"", b"{", b"}", b"};", b"},", b"});", b")", b");", b"]", b'"""'}


class Candidates:
    """Files, as blobs by path, among which to look for a file or lines that are gone."""

    def __init__(self, session: Session, blobs: Mapping[str, str]) -> None:
        self._diff, self.blobs = session.diff, blobs
        self._lines: dict[str, set[bytes]] = {}
        self._paths: dict[str, list[str]] = {}
        for path, blob in blobs.items():
            self._paths.setdefault(blob, []).append(path)

    def lines(self, paths: Collection[str]) -> dict[str, set[bytes]]:
        """Each is read once. One too large to be code that someone moved has none."""
        if unread := {path: self.blobs[path] for path in paths if path not in self._lines}:
            sizes = self._diff.sizes(unread.values())
            found = self._diff.contents(b for b, size in sizes.items() if size <= _SEARCHED_BYTES)
            self._lines |= {path: _lines(found.get(blob, b"")) for path, blob in unread.items()}
        return {path: self._lines[path] for path in paths}

    def successor(self, blob: str) -> str | None:
        """The one file that is this content, or else that shares most and over half its lines."""
        if same := self._paths.get(blob):
            return same[0] if len(same) == 1 else None
        wanted = _lines(self._diff.content(blob) or b"") if self.blobs else None
        if not wanted:
            return None
        sample = sorted(wanted)[:: 1 + len(wanted) // _SAMPLED_LINES]
        shares = {
            path: len(wanted & lines) / max(len(wanted), len(lines))
            for path, lines in self.lines(self.blobs).items()
            if not lines.isdisjoint(sample)
        }
        most = max(shares.values(), default=0)
        best = [path for path, share in shares.items() if share == most > 0.5]
        return best[0] if len(best) == 1 else None


def _lines(content: bytes) -> set[bytes]:
    return set(map(bytes.strip, content.split(b"\n"))) - _IN_ANY_FILE
