"""What a file was renamed to, where git's diff from the base cannot tell.

Git sees no rename of a file that the branch itself added, nor one that the base made.
"""

from collections.abc import Mapping
from functools import cached_property

from gitreview.actions.session import Session

_SEARCHED_FILE_BYTES = 2 * 1024 * 1024
_SAMPLED_LINES = 24
_IN_ANY_FILE = {b"", b"{", b"}", b"};", b"},", b"});", b")", b");", b"]", b'"""'}


class Candidates:
    """Files, as blobs by path, among which to look for a file or lines that are gone."""

    def __init__(self, session: Session, blobs: Mapping[str, str]) -> None:
        self._diff, self._blobs = session.diff, blobs
        self._paths: dict[str, list[str]] = {}
        for path, blob in blobs.items():
            self._paths.setdefault(blob, []).append(path)

    @cached_property
    def lines(self) -> dict[str, set[bytes]]:
        """Of each that is small enough to be code that someone moved."""
        sizes = self._diff.sizes(self._paths)
        found = self._diff.contents(b for b, size in sizes.items() if size <= _SEARCHED_FILE_BYTES)
        return {path: _lines(found[blob]) for path, blob in self._blobs.items() if blob in found}

    def successor(self, blob: str) -> str | None:
        """The one file that is this content, or else that shares most and over half its lines."""
        if same := self._paths.get(blob):
            return same[0] if len(same) == 1 else None
        wanted = _lines(self._diff.content(blob) or b"") if self._blobs else None
        if not wanted:
            return None
        sample = sorted(wanted)[:: 1 + len(wanted) // _SAMPLED_LINES]
        shares = {
            path: len(wanted & lines) / max(len(wanted), len(lines))
            for path, lines in self.lines.items()
            if not lines.isdisjoint(sample)
        }
        most = max(shares.values(), default=0)
        best = [path for path, share in shares.items() if share == most > 0.5]
        return best[0] if len(best) == 1 else None


def _lines(content: bytes) -> set[bytes]:
    return set(map(bytes.strip, content.split(b"\n"))) - _IN_ANY_FILE
