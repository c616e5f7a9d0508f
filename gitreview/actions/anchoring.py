"""Turning "these lines of that file" into an anchor, and text into a body."""

import os
import posixpath
from typing import cast

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from gitreview import limits
from gitreview.actions.session import Session
from gitreview.diff.files import FileChange
from gitreview.errors import BadOption, FileMoved, TooLarge, UnknownBase, UnselectableRange
from gitreview.review.anchors import fingerprint
from gitreview.review.copies import SEARCHED_BYTES, copy_test, name_copies
from gitreview.review.values import Anchor, Mode, RepoPath, Side
from gitreview.text import is_binary, name_bytes, split_lines


class Selection(Struct, frozen=True):
    """With no lines it is the whole file."""

    path: str
    start: int | None = None
    end: int | None = None
    side: Side = "new"
    expect: str | None = None  # refuse unless the file is still this blob
    seen: FileChange | None = None  # what the viewer painted, used in place of what is there now


def checked_body(body: str, *, may_be_empty: bool = False) -> str:
    """As typed, less a byte order mark, Windows line ends and blank space around it."""
    if len(body) > limits.BODY_CHARACTERS:
        raise TooLarge(
            f"The text has more than {limits.BODY_CHARACTERS:,} characters.",
            "Shorten it, or point to a file.",
        )
    text = body.encode("utf-8", "replace").decode("utf-8-sig").replace("\r\n", "\n").strip()
    if not text and not may_be_empty:
        raise BadOption("The text is empty.", "Say something in --body, or pipe it to `--body -`.")
    return text


def repository_path(session: Session, typed: str) -> str:
    """A path from the repository's root, however it was spelt. It never leads outside."""
    path = posixpath.normpath(typed)
    if session.target.worktree:
        path = path.removeprefix(session.target.worktree + "/")
    try:
        msgspec.convert(path, RepoPath)
    except msgspec.ValidationError:
        raise session.diff.unknown_file(typed[:200], "is not a file in the repository") from None
    return path


def check_expected(session: Session, path: str, blob: str | None, expect: str | None) -> None:
    """`diff show` gives a deleted file's blob as null, and so may `expect`."""
    is_same = len(expect or "") >= 7 and blob.startswith(expect or "") if blob else expect == "null"
    if expect is not None and not is_same:
        raise FileMoved(
            f"{path} has changed since it was {expect}.",
            f"Read it again with {session.command('diff', 'show', '--file=' + path)}.",
            blob=blob,
        )


def make_anchor(session: Session, selection: Selection) -> Anchor:
    """The caller pins `blob` and `new_blob`."""
    session.diff.start()
    path, side = repository_path(session, selection.path), selection.side
    file = selection.seen or _as_it_is(session, path, side)
    path, old_blob, new_blob = file.path, file.old_blob, file.blob
    check_expected(session, path, new_blob, selection.expect)
    if selection.start is None and selection.end is None:
        side = "new" if new_blob else "old"
    blob = new_blob if side == "new" else old_blob
    if blob is None:
        other = "old" if side == "new" else "new"
        raise UnselectableRange(
            f"{path} does not exist on the {side} side.", f"Pass `--side {other}` for its lines."
        )
    counterpart, mode = new_blob if side == "old" else None, cast(Mode | None, file.mode)
    anchor = Anchor(path, side, blob, new_blob=counterpart, old_path=file.old_path, mode=mode)
    if selection.start is not None or selection.end is not None:
        start, end, content = _checked_range(session, path, blob, selection)
        anchor = replace(anchor, start=start, end=end, hashes=fingerprint(content, start, end))
    if side == "old":
        return anchor
    return replace(anchor, copies=copies_of(session, path, blob, anchor.start, anchor.end))


def copies_of(
    session: Session, path: str, blob: str | None, start: int | None = None, end: int | None = None
) -> str:
    """The other files that hold the same by now, and that the view's commit will not tell of."""
    head, is_past = session.view.head, session.view.name.startswith(("commit:", "range:"))
    now = session.viewing().diff if is_past else session.diff
    later = {change.path for change in now.committed_since(head)} if is_past and head else set()
    others = (later | now.uncommitted) - {path}
    if not others or not (content := session.diff.content(blob)):
        return ""
    is_copy = copy_test(content, start, end)
    # A file that shares over half its lines with this one is not many times as long.
    most = SEARCHED_BYTES if start else min(SEARCHED_BYTES, 4 * len(content) + 1024)
    holders = {name for name, text in now.texts({*others, path}, most) if is_copy(text)}
    # What a later commit has already moved is no copy.
    return name_copies(holders - {path}) if path in holders or not is_past else ""


def _as_it_is(session: Session, path: str, side: Side) -> FileChange:
    """Uncounted, and with its old side only where that is needed."""
    new = session.diff.entries("new", [path]).get(path)
    old = None if new and side == "new" else session.diff.entries("old", [path]).get(path)
    if new and (old or side == "new"):
        was = None if old else _renamed_from(session, path)
        blobs, modes = (old.blob if old else None, new.blob), (old.mode if old else None, new.mode)
        return FileChange(path, was, "modified", *blobs, *modes, 0, 0, False)
    if not old and not new:
        raise session.diff.unknown_file(path, "does not exist")
    return session.diff.file(path)  # only the whole diff can tell a rename


def _renamed_from(session: Session, path: str) -> str | None:
    """A file can take a comment though it is not in the diff, or there is no diff to be had."""
    if not _may_be_renamed(session, path):
        return None
    try:
        return next((f.old_path for f in session.diff.files_uncounted() if f.path == path), None)
    except (UnknownBase, TooLarge):
        return None


def _may_be_renamed(session: Session, path: str) -> bool:
    """Without the whole diff: it is not committed, and some other file has gone."""
    folder, paths = session.view.worktree, session.diff.uncommitted
    if not folder or path not in paths or session.repo.objects.blob_at(session.view.head, path):
        return False
    root = os.fsencode(folder)
    return not all(os.path.lexists(os.path.join(root, name_bytes(each))) for each in paths)


def _checked_range(
    session: Session, path: str, blob: str, selection: Selection
) -> tuple[int, int, bytes]:
    content = session.diff.content(blob)
    if content is None or is_binary(content):
        raise UnselectableRange(
            f"{path} has no lines to select: it is binary, a submodule, or too large to show.",
            "Leave out --start and --end to comment on the file as a whole.",
        )
    start = selection.start if selection.start is not None else selection.end or 0
    end = selection.end if selection.end is not None else start
    count = len(split_lines(content))
    if not 1 <= start <= end <= count:
        raise UnselectableRange(
            f"Lines {start} to {end} are not a range of {path}, "
            f"which has {count} on the {selection.side} side.",
            f"See its lines with {session.command('diff', 'show', '--file=' + path)}.",
            lines=count,
        )
    return start, end, content
