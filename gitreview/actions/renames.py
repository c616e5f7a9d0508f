"""What a file was renamed to, where git's diff from the base cannot tell.

Git sees no rename of a file that the branch itself added, nor one that the base made.
"""

from collections.abc import Mapping
from functools import cache, cached_property
from posixpath import basename

from gitreview.actions.session import Session
from gitreview.diff.files import FileChange
from gitreview.errors import TooLarge, UnknownBase
from gitreview.review.copies import SEARCHED_BYTES, may_have_moved, share, telling_lines
from gitreview.review.values import Anchor

_SAMPLED_LINES = 24


class Candidates:
    """Files, as blobs by path, among which to look for one that is gone."""

    def __init__(self, session: Session, blobs: Mapping[str, str]) -> None:
        self._diff, self._blobs = session.diff, blobs
        self._paths: dict[str, list[str]] = {}
        for path, blob in blobs.items():
            self._paths.setdefault(blob, []).append(path)

    def successor(self, blob: str) -> str | None:
        """The one file that is this content, or else that shares most and over half its lines."""
        if same := self._paths.get(blob):
            return same[0] if len(same) == 1 else None
        wanted = telling_lines(self._diff.content(blob) or b"") if self._blobs else None
        if not wanted:
            return None
        sample = sorted(wanted)[:: 1 + len(wanted) // _SAMPLED_LINES]
        shares = {
            path: share(wanted, lines)
            for path, lines in self._lines.items()
            if not lines.isdisjoint(sample)
        }
        most = max(shares.values(), default=0)
        best = [path for path, each in shares.items() if each == most > 0.5]
        return best[0] if len(best) == 1 else None

    @cached_property
    def _lines(self) -> dict[str, set[bytes]]:
        found = self._diff.contents(self._blobs.values(), SEARCHED_BYTES)
        return {path: telling_lines(found.get(blob, b"")) for path, blob in self._blobs.items()}


class Renames:
    """Where commented files are that their own path no longer has. Reads nothing until asked."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._successor = cache(self._find_successor)

    def of_new_side(self, anchor: Anchor, commit: str | None) -> FileChange | None:
        change = self._by_base.get(anchor.path)
        path = change.path if change and change.blob else self._successor(anchor.blob, commit)
        # All empty files are alike, so only its name can tell.
        if path and not change and not self._session.diff.sizes([anchor.blob]).get(anchor.blob, 1):
            path = path if basename(path) == basename(anchor.path) else None
        if path and may_have_moved(anchor.copies, path, self._news.keys):
            return self._files[path]
        return None

    def of_old_side(self, anchor: Anchor) -> FileChange | None:
        """The change whose old side the anchor is on, after a rename on either side."""
        change = self._files.get(anchor.path) or self._by_base.get(anchor.base_path)
        if change and change.old_blob:
            return change
        path = self._olds.successor(anchor.blob)
        return self._files[path] if path else None

    def _find_successor(self, blob: str, commit: str | None) -> str | None:
        """A file that the comment's commit had already is a copy, not a new name."""
        path = self._candidates.successor(blob)
        return None if path and self._session.repo.objects.blob_at(commit, path) else path

    @cached_property
    def _files(self) -> dict[str, FileChange]:
        try:
            return {change.path: change for change in self._session.diff.files_uncounted()}
        except (UnknownBase, TooLarge):
            return {}  # the conversation can be read without the diff

    @cached_property
    def _by_base(self) -> dict[str, FileChange]:
        return {change.base_path: change for change in self._files.values() if change.old_blob}

    @cached_property
    def _news(self) -> dict[str, str]:
        return {path: change.blob for path, change in self._files.items() if change.blob}

    @cached_property
    def _candidates(self) -> Candidates:
        return Candidates(self._session, self._news)

    @cached_property
    def _olds(self) -> Candidates:
        olds = {path: f.old_blob for path, f in self._files.items() if f.old_blob}
        return Candidates(self._session, olds)
