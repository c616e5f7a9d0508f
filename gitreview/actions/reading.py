"""Marking files as read, and what is left to read."""

from msgspec import Struct
from msgspec.structs import replace

from gitreview.actions.anchoring import check_expected, copies_of, repository_path
from gitreview.actions.recall import FileReading, Recall, as_change
from gitreview.actions.session import Session
from gitreview.actions.views import BRANCH_VIEW
from gitreview.diff.files import SUBMODULE_MODE, FileChange, Status
from gitreview.diff.lines import diff_hunks
from gitreview.diff.patch import Hunk, count_changes, parse_hunks
from gitreview.git.worktree import store_scratch
from gitreview.review.marks import (
    Mark,
    Unmark,
    by_reader,
    standing_marks,
)
from gitreview.review.values import Author, Voice
from gitreview.store.store import Writing


class Progress(Struct):
    reviewed: list[str]
    changed: list[str]  # read once, and changed or dropped since
    total: int  # the diff's files, and those whose dropped change is still to be seen
    left: int  # added and removed lines that are still to read


class Reader(Struct, frozen=True):
    author: Author
    voice: Voice
    mine: bool


def readings(session: Session, voice: Voice | None = None) -> dict[str, FileReading]:
    """Mine, or my agent's, by path: each file of the diff, then each dropped change."""
    return Recall(session, _my_marks(session, voice or session.voice)).readings()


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
        for path, reading in Recall(session, marks).readings().items():
            if reading.state == "read":
                found.setdefault(path, []).append(reader)
    return found


def unread_by_people(session: Session) -> list[str]:
    """Files that no person has read as they now are, and dropped changes that none has seen go."""
    marks = [mark for mark in standing_marks(session.review.events) if mark.voice == "reviewer"]
    people = [Recall(session, each).readings() for each in by_reader(marks)]
    read = {path for files in people for path, each in files.items() if each.state == "read"}
    dropped = {path for files in people for path, each in files.items() if each.dropped}
    latest = {m.path: m for m in marks if m.view == session.view.name or not m.is_of_nothing}
    unseen = sorted(path for path in dropped if not (path in latest and latest[path].is_of_nothing))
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
        marks = Recall(session, _my_marks(session, session.voice))
        reading = marks.reading(change)
        wanted = reading.state != "read" if on is None else on
        if not wanted:
            if retired := _to_unmark(session, marks.on(change), change):
                writing.add(Unmark(**writing.stamp(), retires=[mark.id for mark in retired]))
        elif not _is_exact(reading, session.view.name):
            writing.add(_mark(session, writing, change))
            sides = (change.old_blob, change.old_mode), (change.blob, change.mode)
            writing.pin(*(blob for blob, mode in sides if mode != SUBMODULE_MODE))
        return wanted

    return session.write(plan)


def undo_mark(session: Session, change: FileChange) -> None:
    """Take back only the last mark on a file, so that an earlier reading counts again."""

    def plan(writing: Writing) -> None:
        if marks := Recall(session, _my_marks(session, session.voice)).on(change):
            writing.add(Unmark(**writing.stamp(), retires=[marks[-1].id]))

    session.write(plan)


def _to_unmark(session: Session, marks: list[Mark], change: FileChange) -> list[Mark]:
    """In a narrower view than the branch's, only that view's own, if that leaves it unread."""
    view = session.view.name
    others = [mark for mark in marks if mark.view != view]
    if view == BRANCH_VIEW or Recall(session, others).reading(change).state == "read":
        return marks
    return [mark for mark in marks if mark.view == view]


def _my_marks(session: Session, voice: Voice) -> list[Mark]:
    review = session.review
    return [m for m in standing_marks(review.events) if m.voice == voice and review.me.wrote(m)]


def _is_exact(reading: FileReading, view: str) -> bool:
    mark, change = reading.mark, reading.change
    wanted = change.path, change.old_path, view, as_change(change)
    return bool(mark and (mark.path, mark.old_path, mark.view, mark.change) == wanted)


def _named_change(session: Session, path: str) -> FileChange:
    if path not in session.diff.by_path and (dropped := readings(session).get(path)):
        return dropped.change
    return session.diff.file(path)


def _mark(session: Session, writing: Writing, change: FileChange) -> Mark:
    names = "path", "old_path", "old_blob", "blob", "old_mode", "mode"
    commit, head = session.view.head, session.target.head
    return Mark(
        **writing.stamp(),
        **{name: getattr(change, name) for name in names},
        view=session.view.name,
        commit=commit,
        foreign=not session.bases.is_ancestor(commit, head) if commit and head else False,
        base=session.diff.base.commit,
        latest=session.view.name != BRANCH_VIEW and _is_latest(session, change),
        copies="" if change.old_blob else copies_of(session, change.path, change.blob),
    )


def _is_latest(session: Session, change: FileChange) -> bool:
    if session.view.worktree:
        return True
    entry = session.viewing().diff.entries("new", [change.path]).get(change.path)
    return (entry.blob if entry else None) == change.blob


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
