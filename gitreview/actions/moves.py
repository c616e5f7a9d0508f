"""Looking through the rest of a change for a commented file, or lines, that are gone."""

import os
from collections import Counter
from datetime import datetime
from functools import cache, cached_property
from math import inf

from gitreview.actions.renames import Candidates
from gitreview.actions.session import Session
from gitreview.diff.files import FileChange
from gitreview.diff.linemap import LineMap
from gitreview.diff.outline import Outline
from gitreview.errors import TooLarge, UnknownBase
from gitreview.review.anchors import Span
from gitreview.review.marks import Mark
from gitreview.review.placement import is_trace_enough, map_across, place_elsewhere, traces
from gitreview.review.values import Anchor
from gitreview.text import name_bytes


class Moves:
    """Reads nothing until it is asked. A copy that was there all along is no move."""

    def __init__(self, session: Session) -> None:
        self._session, self._diff = session, session.diff
        self._line_map = cache(self._map_lines)
        self._touched_at = cache(self._find_change_time)
        self._blob_at = cache(self._look_up)
        self._successor = cache(lambda blob: self._news.successor(blob))

    def renamed(self, anchor: Anchor, commit: str | None) -> tuple[str, str | None]:
        """The path and blob that a file which is gone from the new side now has."""
        change = self._by_base.get(anchor.path)
        if change and change.blob:
            return change.path, change.blob
        path = self._successor(anchor.blob)
        if path and not self._blob_at(commit, path) and self._is_newer(path, anchor):
            return path, self._files[path].blob
        return anchor.path, None

    def change_from(self, anchor: Anchor) -> FileChange | None:
        """The change whose old side an old-side anchor is on, after a rename on either side."""
        change = self._files.get(anchor.path) or self._by_base.get(anchor.path)
        if change and change.old_blob:
            return change
        path = self._olds.successor(anchor.blob)
        return self._files[path] if path else None

    def moved(
        self, anchor: Anchor, commit: str | None, home: LineMap, source: str
    ) -> tuple[str, Span] | None:
        """The one other file that the selected lines have arrived in since."""
        start, end = anchor.start or 0, anchor.end or 0
        if not (wanted := set(traces(home, start, end))):
            return None
        others = [
            path for path in self._news.blobs if path != source and self._is_newer(path, anchor)
        ]
        found = [
            (path, span)
            for path, lines in self._news.lines(others).items()
            if is_trace_enough(wanted & lines)
            and (
                span := place_elsewhere(
                    self._line_map(home, path, self._before(path, anchor, commit)), start, end
                )
            )
        ]
        return found[0] if len(found) == 1 else None

    @cached_property
    def _files(self) -> dict[str, FileChange]:
        try:
            return {change.path: change for change in self._diff.files_uncounted()}
        except (UnknownBase, TooLarge):
            return {}  # the conversation can be read without the diff

    @cached_property
    def _by_base(self) -> dict[str, FileChange]:
        return {change.base_path: change for change in self._files.values() if change.old_blob}

    @cached_property
    def _news(self) -> Candidates:
        return Candidates(self._session, {p: f.blob for p, f in self._files.items() if f.blob})

    @cached_property
    def _olds(self) -> Candidates:
        olds = {path: f.old_blob for path, f in self._files.items() if f.old_blob}
        return Candidates(self._session, olds)

    @cached_property
    def _said_at(self) -> dict[Anchor, float]:
        events = self._session.review.events
        return {a: _seconds(event.at) for event in events if (a := getattr(event, "anchor", None))}

    @cached_property
    def _sightings(self) -> dict[str, list[tuple[float, str | None]]]:
        """By path, the blob that each mark and comment found there, and when."""
        found: dict[str, list[tuple[float, str | None]]] = {}
        for event in self._session.review.events:
            if seen := event if isinstance(event, Mark) else getattr(event, "anchor", None):
                found.setdefault(seen.path, []).append((_seconds(event.at), seen.blob))
        return found

    def _before(self, path: str, anchor: Anchor, commit: str | None) -> frozenset[str | None]:
        """What a file is known to have held by the time of a comment."""
        said = self._said_at.get(anchor, 0)
        seen = [blob for time, blob in self._sightings.get(path, ()) if time <= said]
        return frozenset([self._files[path].old_blob, self._blob_at(commit, path), *seen[-1:]])

    def _map_lines(self, home: LineMap, path: str, before: frozenset[str | None]) -> LineMap:
        change = self._files[path]
        earlier = self._diff.contents(before)
        held_before: Counter[bytes] = Counter()
        for content in earlier.values():
            held_before |= Outline(content).counts
        return map_across(home, Outline(self._diff.content(change.blob) or b""), held_before)

    def _look_up(self, commit: str | None, path: str) -> str | None:
        if commit is None or "\n" in path:
            return None
        (found,) = self._session.repo.objects.describe([f"{commit}:{path}"])
        return found.id if found else None

    def _is_newer(self, path: str, anchor: Anchor) -> bool:
        """No commit tells what an uncommitted file held, but an untouched one holds it still."""
        said = self._said_at.get(anchor)
        return said is None or self._touched_at(path) >= said

    def _find_change_time(self, path: str) -> float:
        folder = self._session.view.worktree
        try:
            return (
                os.lstat(os.path.join(os.fsencode(folder), name_bytes(path))).st_ctime
                if folder
                else inf
            )
        except OSError:
            return 0


def _seconds(time: str) -> float:
    try:
        return datetime.fromisoformat(time).timestamp()
    except ValueError:
        return inf
