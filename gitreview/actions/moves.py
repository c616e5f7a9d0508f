"""Looking through the rest of a change for commented lines that have left their file."""

import os
from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from functools import cache, cached_property
from math import inf

from gitreview.actions.following import Outlines, Sought
from gitreview.actions.session import Session
from gitreview.diff.linemap import LineMap
from gitreview.errors import TooLarge, UnknownBase
from gitreview.review import copies
from gitreview.review.anchors import Span
from gitreview.review.placement import map_across, place_elsewhere
from gitreview.review.values import Anchor
from gitreview.text import name_bytes

Departure = tuple[Sought, list[bytes]]  # with the traces of it that left the file


def arrivals(
    session: Session, departures: Sequence[Departure], outline: Outlines
) -> list[tuple[str, Span] | None]:
    """For each, the one other file that has gained its lines. A copy that was there is no move."""
    try:
        return _Search(session, outline).arrivals(departures)
    except (UnknownBase, TooLarge):
        return [None] * len(departures)  # the conversation can be read without the diff


class _Search:
    def __init__(self, session: Session, outline: Outlines) -> None:
        self._session, self._diff, self._outline = session, session.diff, outline
        self._blob_at = cache(session.repo.objects.blob_at)
        self._touched_at = cache(self._find_change_time)
        self._line_map = cache(self._map_lines)
        self._content = cache(self._diff.content)
        self._vanished = cache(self._find_vanished)
        self._is_here = cache(lambda commit: commit is None or session.repo.objects.commit(commit))

    def arrivals(self, departures: Sequence[Departure]) -> list[tuple[str, Span] | None]:
        holders = self._holders(departures)
        suspects = [self._suspects(sought, traces, holders) for sought, traces in departures]
        self._diff.entries("new", {path for paths in suspects for path in paths})  # all at once
        return list(map(self._arrival, (sought for sought, _ in departures), suspects))

    def _holders(self, departures: Sequence[Departure]) -> dict[bytes, list[str]]:
        """The files that have each trace, from one reading of those touched since the comments."""
        wanted = {line for _, traces in departures for line in traces}
        since = min(self._said_at.get(sought.anchor, 0) for sought, _ in departures)
        holders: dict[bytes, list[str]] = {}
        touched = [path for path in self._present if self._touched_at(path) >= since]
        for path, text in self._diff.texts(touched, copies.SEARCHED_BYTES):
            for line in wanted.intersection(copies.stripped_lines(text)):
                holders.setdefault(line, []).append(path)
        return holders

    def _suspects(
        self, sought: Sought, traces: list[bytes], holders: dict[bytes, list[str]]
    ) -> list[str]:
        held: dict[str, list[bytes]] = {}
        for line in traces:
            for path in holders.get(line, ()):
                held.setdefault(path, []).append(line)
        anchor = sought.anchor
        return [
            path
            for path, lines in held.items()
            if path != sought.path and copies.is_trace_enough(lines)
            if self._touched_at(path) >= self._said_at.get(anchor, 0)
            if copies.may_have_moved(anchor.copies, path, lambda: self._present)
            # Without the commit, nothing tells which files had the lines all along.
            if self._is_here(sought.commit)
            if copies.is_trace_enough(self._gained(path, sought.commit, lines))
        ]

    def _gained(self, path: str, commit: str | None, lines: list[bytes]) -> list[bytes]:
        """Most files that have some of the traces have always had them."""
        before = self._content(self._blob_at(commit, path)) or b""
        return [line for line in lines if before.find(line + b"\n") < 0]

    def _arrival(self, sought: Sought, suspects: list[str]) -> tuple[str, Span] | None:
        anchor, home, found = sought.anchor, self._outline(sought.blob), []
        for path, entry in self._diff.entries("new", suspects).items():
            between = anchor.path, anchor.blob, sought.blob, path, entry.blob
            lines = self._line_map(*between, sought.commit)
            if span := place_elsewhere(lines, home, *sought.lines):
                found.append((path, span))
        return found[0] if len(found) == 1 else None

    def _map_lines(
        self, source: str, old: str, home: str | None, path: str, blob: str, commit: str | None
    ) -> LineMap:
        before = [self._blob_at(self._diff.base.commit, path), self._blob_at(commit, path)]
        if commit and not before[1]:  # it may be an older file under a new name
            lines = copies.telling_lines(self._diff.content(blob) or b"")
            gone = (each for name, each in self._vanished(commit).items() if name != source)
            before += [earlier for earlier, held in gone if copies.share(lines, held) > 0.5]
        held_before: Counter[bytes] = Counter()
        for earlier in set(before):
            held_before |= self._outline(earlier).counts
        return map_across(self._outline(old), self._outline(home), self._outline(blob), held_before)

    def _find_vanished(self, commit: str) -> dict[str, tuple[str, set[bytes]]]:
        """The blob and the lines of each file that the commit had and the new side has not."""
        changes = self._diff.committed_since(commit)
        paths = {change.base_path for change in changes if not change.blob}
        paths |= self._diff.uncommitted - self._present
        blobs = {path: blob for path in paths if (blob := self._blob_at(commit, path))}
        found = self._diff.contents(blobs.values(), copies.SEARCHED_BYTES)
        return {p: (b, copies.telling_lines(found[b])) for p, b in blobs.items() if b in found}

    @cached_property
    def _present(self) -> set[str]:
        """The files of the change."""
        self._diff.start()
        changes = self._diff.committed_since(self._diff.base.commit)
        paths = {change.path for change in changes if change.blob} | self._diff.uncommitted
        return {path for path in paths if self._touched_at(path) >= 0}

    @cached_property
    def _said_at(self) -> dict[Anchor, float]:
        events = self._session.review.events
        return {a: _seconds(event.at) for event in events if (a := getattr(event, "anchor", None))}

    def _find_change_time(self, path: str) -> float:
        """Negative for a file that is not there."""
        if not (folder := self._session.view.worktree):
            return inf
        try:
            return os.lstat(os.path.join(os.fsencode(folder), name_bytes(path))).st_ctime
        except OSError:
            return -1


def _seconds(time: str) -> float:
    try:
        return datetime.fromisoformat(time).timestamp()
    except ValueError:
        return inf
