"""Turning "these lines of that file" into an anchor, and text into a body."""

import posixpath
from typing import cast

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from gitreview import limits
from gitreview.actions.session import Session
from gitreview.diff.files import FileChange
from gitreview.errors import BadOption, FileMoved, TooLarge, UnselectableRange
from gitreview.review.anchors import fingerprint
from gitreview.review.copies import SEARCHED_BYTES, copy_test, name_copies
from gitreview.review.values import Anchor, Mode, RepoPath, Side
from gitreview.text import is_binary, split_lines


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
    anchor = Anchor(path, side, blob, mode=cast(Mode | None, file.mode))
    if side == "old":
        anchor = replace(anchor, new_blob=new_blob, old_path=file.old_path)
    if selection.start is not None or selection.end is not None:
        start, end, content = _checked_range(session, path, blob, selection)
        anchor = replace(anchor, start=start, end=end, hashes=fingerprint(content, start, end))
    return replace(anchor, copies=_copies(session, anchor)) if side == "new" else anchor


def _copies(session: Session, anchor: Anchor) -> str:
    others = session.diff.uncommitted - {anchor.path}
    if not others or not (content := session.diff.content(anchor.blob)):
        return ""
    is_copy = copy_test(content, anchor.start, anchor.end)
    texts = session.diff.on_disk(others, SEARCHED_BYTES)
    return name_copies(path for path, text in texts if is_copy(text))


def _as_it_is(session: Session, path: str, side: Side) -> FileChange:
    """Uncounted, and with its old side only where that is needed."""
    new = session.diff.entries("new", [path]).get(path)
    old = None if new and side == "new" else session.diff.entries("old", [path]).get(path)
    if new and (old or side == "new"):
        blobs, modes = (old.blob if old else None, new.blob), (old.mode if old else None, new.mode)
        return FileChange(path, None, "modified", *blobs, *modes, 0, 0, False)
    if not old and not new:
        raise session.diff.unknown_file(path, "does not exist")
    return session.diff.file(path)  # only the whole diff can tell a rename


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
