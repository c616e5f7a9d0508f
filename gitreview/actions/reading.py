"""Marking files as read, and what is left to read."""

from collections.abc import Sequence
from functools import cached_property
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from gitreview.actions.anchoring import check_expected, repository_path
from gitreview.actions.renames import Candidates
from gitreview.actions.session import Session
from gitreview.diff.files import SUBMODULE_MODE, FileChange, Status
from gitreview.diff.lines import diff_hunks
from gitreview.diff.patch import Hunk, count_changes, parse_hunks
from gitreview.git.worktree import store_scratch
from gitreview.review.marks import (
    Change,
    Mark,
    Unmark,
    Version,
    by_reader,
    changes_read,
    standing_marks,
)
from gitreview.review.replay import Replay, replay
from gitreview.review.values import Author, Voice
from gitreview.store.store import Writing


class Progress(Struct):
    reviewed: list[str]
    changed: list[str]  # read once, and changed or dropped since
    total: int  # the diff's files, and those whose dropped change is still to be seen
    left: int  # added and removed lines that are still to read


class FileReading(Struct, frozen=True):
    """Where one reader stands with one file."""

    change: FileChange  # as the diff has it; both sides are the same where it was dropped
    state: Literal["unread", "read", "changed"]
    mark: Mark | None = None
    replay: Replay | None = None
    dropped: bool = False


class Reader(Struct, frozen=True):
    author: Author
    voice: Voice
    mine: bool


def readings(session: Session, voice: Voice | None = None) -> dict[str, FileReading]:
    """Mine, or my agent's, by path: each file of the diff, then each dropped change."""
    return _Marks(session, _my_marks(session, voice or session.voice)).readings()


def progress(session: Session) -> Progress:
    session.diff.start()
    files = readings(session)
    left = [_left(session, each)[0] for each in files.values() if each.state != "read"]
    return Progress(
        [path for path, each in files.items() if each.state == "read"],
        [path for path, each in files.items() if each.state == "changed"],
        len(files),
        sum(change.added + change.removed for change in left),
    )


def since_reviewed(session: Session) -> list[tuple[FileChange, list[Hunk]]]:
    """Each file that is not read, with the part of its change that has not been seen."""
    session.diff.start()
    files = [each for each in readings(session).values() if each.state != "read"]
    left = [_left(session, each) for each in files]
    whole = {}
    if any(hunks is None for _, hunks in left):
        whole = {change.path: patch for change, patch in session.diff.patches()}
    return [
        (change, parse_hunks(whole[change.path]) if hunks is None else hunks)
        for change, hunks in left
    ]


def unseen_change(session: Session, reading: FileReading) -> FileChange:
    """What is left of a file, as a change from the replay, whose blob can be read like any."""
    change, _ = _left(session, reading)
    if reading.replay and reading.replay.content is not None and change.old_mode:
        return replace(change, old_blob=store_scratch(session.repo, reading.replay.content))
    return change


def readers(session: Session) -> dict[str, list[Reader]]:
    """Everyone who has read each file as it now is, agents too."""
    found: dict[str, list[Reader]] = {}
    for marks in by_reader(standing_marks(session.review.events)):
        reader = Reader(marks[-1].author, marks[-1].voice, any(map(session.review.me.wrote, marks)))
        for path, reading in _Marks(session, marks).readings().items():
            if reading.state == "read":
                found.setdefault(path, []).append(reader)
    return found


def unread_by_people(session: Session) -> list[str]:
    """Files that no person has read as they now are, and dropped changes that none has seen go."""
    marks = [mark for mark in standing_marks(session.review.events) if mark.voice == "reviewer"]
    people = [_Marks(session, each).readings() for each in by_reader(marks)]
    read = {path for files in people for path, each in files.items() if each.state == "read"}
    dropped = {path for files in people for path, each in files.items() if each.dropped}
    latest = {mark.path: mark for mark in marks}
    unseen = sorted(path for path in dropped if not latest[path].is_of_nothing)
    return [path for path in session.diff.by_path if path not in read] + unseen


def mark_file(
    session: Session,
    path: str,
    on: bool | None = None,
    *,
    expect: str | None = None,
    seen: FileChange | None = None,
) -> bool:
    """In the session's voice. None toggles. Says whether the file is now marked.

    `seen` is the whole change as the viewer had it, also where it showed only the unseen part.
    """
    session.diff.start()
    change = seen or _named_change(session, repository_path(session, path))
    check_expected(session, change.path, change.blob, expect)

    def plan(writing: Writing) -> bool:
        marks = _Marks(session, _my_marks(session, session.voice))
        reading = marks.reading(change)
        wanted = reading.state != "read" if on is None else on
        if not wanted:
            if retired := [mark.id for mark in marks.on(change)]:
                writing.add(Unmark(**writing.stamp(), retires=retired))
        elif not _is_exact(reading, session.view.name):
            writing.add(_mark(session, writing, change))
            sides = (change.old_blob, change.old_mode), (change.blob, change.mode)
            writing.pin(*(blob for blob, mode in sides if mode != SUBMODULE_MODE))
        return wanted

    return session.write(plan)


class _Marks:
    """One reader's marks, matched with the files of the session's view."""

    def __init__(self, session: Session, marks: Sequence[Mark]) -> None:
        self._session, self._diff, self._view = session, session.diff, session.view.name
        self._by_path: dict[str, list[Mark]] = {}
        for mark in marks:
            self._by_path.setdefault(mark.path, []).append(mark)

    def readings(self) -> dict[str, FileReading]:
        files = {change.path: self.reading(change) for change in self._diff.files}
        taken = {path for paths in self._earlier_names.values() for path in paths}
        gone = [mark for mark in self._orphans if mark.path not in taken]
        return files | {each.change.path: each for each in self._dropped(gone)}

    def on(self, change: FileChange) -> list[Mark]:
        names = [change.path, *self._earlier_names.get(change.path, ())]
        marks = [mark for name in names for mark in self._by_path.get(name, ())]
        return sorted(marks, key=lambda mark: (mark.clock, mark.id))

    def reading(self, change: FileChange) -> FileReading:
        now, found = _as_change(change), FileReading(change, "unread")
        for mark, read in changes_read(self.on(change), self._view):
            if mark.is_of_nothing or _is_another_move(mark, change):
                continue
            replayed = replay(read, now, self._diff.content)
            if replayed and replayed.stands:
                return FileReading(change, "read", mark)
            is_comparable = mark.view == self._view or read.old == now.old
            if replayed and is_comparable and found.state == "unread":
                found = FileReading(change, "changed", mark, replayed)
        return found

    @cached_property
    def _orphans(self) -> list[Mark]:
        """The last mark, in this view, of each path that the diff no longer has."""
        paths = [path for path in self._by_path if path not in self._diff.by_path]
        last = {m.path: m for path in paths for m in self._by_path[path] if m.view == self._view}
        return [mark for mark in last.values() if not mark.is_of_nothing]

    @cached_property
    def _earlier_names(self) -> dict[str, list[str]]:
        """For each file that was renamed after it was marked, the paths that it was marked at."""
        names: dict[str, list[str]] = {}
        by_base = {change.base_path: change.path for change in self._diff.files if change.old_blob}
        lost = []
        for mark in self._orphans:
            if mark.old_blob and mark.base_path in by_base:
                names.setdefault(by_base[mark.base_path], []).append(mark.path)
            elif mark.blob:
                lost.append(mark)
        still_there = self._diff.entries("new", [mark.path for mark in lost])
        for mark in lost:
            if mark.path not in still_there and mark.blob:
                successors = self._successors[bool(mark.old_blob)]
                path = successors.successor(mark.blob)
                # A file that was marked while the lost one existed is no new name for it.
                if path and all(each.clock > mark.clock for each in self._by_path.get(path, ())):
                    names.setdefault(path, []).append(mark.path)
        return names

    @cached_property
    def _successors(self) -> dict[bool, Candidates]:
        """For files that the base has, and for those that the branch adds."""
        files = self._diff.files
        return {
            based: Candidates(
                self._session,
                {f.path: f.blob for f in files if f.blob and bool(f.old_blob) == based},
            )
            for based in (False, True)
        }

    def _dropped(self, marks: list[Mark]) -> list[FileReading]:
        entries = self._diff.entries("old", [p for m in marks for p in (m.path, m.base_path)])
        dropped = []
        for mark in marks:
            moved_back = mark.path not in entries and mark.base_path in entries
            entry = entries.get(mark.base_path if moved_back else mark.path)
            blob, mode = (entry.blob, entry.mode) if entry else (None, None)
            change = FileChange(mark.path, None, "modified", blob, blob, mode, mode, 0, 0, False)
            replayed = replay(mark.change, _as_change(change), self._diff.content)
            # A replay that changes nothing means that the base has taken the change in.
            if replayed and (moved_back or not replayed.stands):
                dropped.append(FileReading(change, "changed", mark, replayed, dropped=True))
        return dropped


def _my_marks(session: Session, voice: Voice) -> list[Mark]:
    review = session.review
    return [m for m in standing_marks(review.events) if m.voice == voice and review.me.wrote(m)]


def _as_change(change: FileChange) -> Change:
    return Change(Version(change.old_blob, change.old_mode), Version(change.blob, change.mode))


def _is_another_move(mark: Mark, change: FileChange) -> bool:
    """The path that was read is now filled by renaming some other file to it."""
    is_elsewhere = change.old_path not in (None, mark.base_path, mark.path)
    return is_elsewhere and mark.old_blob is not None and mark.old_blob != change.old_blob


def _is_exact(reading: FileReading, view: str) -> bool:
    mark, change = reading.mark, reading.change
    wanted = change.path, change.old_path, view, _as_change(change)
    return bool(mark and (mark.path, mark.old_path, mark.view, mark.change) == wanted)


def _named_change(session: Session, path: str) -> FileChange:
    if path not in session.diff.by_path and (dropped := readings(session).get(path)):
        return dropped.change
    return session.diff.file(path)


def _mark(session: Session, writing: Writing, change: FileChange) -> Mark:
    names = "path", "old_path", "old_blob", "blob", "old_mode", "mode"
    return Mark(
        **writing.stamp(),
        **{name: getattr(change, name) for name in names},
        view=session.view.name,
        commit=session.view.head,
        base=session.diff.base.commit,
    )


def _left(session: Session, reading: FileReading) -> tuple[FileChange, list[Hunk] | None]:
    """The unseen part, with no hunks where that is the whole change."""
    change, replayed, mark = reading.change, reading.replay, reading.mark
    if replayed is None or mark is None:
        return change, None
    if replayed.stands:  # only its name went back
        return replace(change, status="deleted", blob=None, mode=None), []
    current = session.diff.content(change.blob) if change.blob else b""
    is_text = replayed.content is not None and current is not None
    hunks = diff_hunks(replayed.content or b"", current or b"") if is_text else []
    mode = replayed.mode or ((mark.mode or mark.old_mode) if replayed.content else None)
    status: Status = "added" if not mode else "modified" if change.blob else "deleted"
    old_blob = change.blob if is_text and not hunks else mark.blob
    unseen = FileChange(
        *(change.path, None, status, old_blob if mode else None, change.blob, mode, change.mode),
        *(*count_changes(hunks), not is_text),
    )
    return unseen, hunks
