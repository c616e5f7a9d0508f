"""A view's diff, as programs are given it."""

from msgspec import Struct

from gitreview import limits
from gitreview.actions import reading
from gitreview.actions.anchoring import repository_path
from gitreview.actions.session import Session
from gitreview.diff.files import FileChange, Status, explain
from gitreview.diff.patch import format_hunks
from gitreview.git.bases import Basis
from gitreview.text import decode


class ShownFile(Struct, rename="camel"):
    path: str
    old_path: str | None
    status: Status
    added: int
    removed: int
    binary: bool
    blob: str | None
    mode: str | None
    note: str | None  # what the patch does not make plain
    folded: bool  # the patch is left out until the file is asked for by name
    patch: str | None


class ShownDiff(Struct, rename="camel"):
    base: str
    base_name: str
    basis: Basis
    head: str | None
    view: str
    files: list[ShownFile]


def show_diff(session: Session, path: str | None = None, *, unread_only: bool = False) -> ShownDiff:
    diff = session.diff
    path = None if path is None else repository_path(session, path)
    if unread_only:
        patches = _left_to_read(session, path)
    else:
        patches = diff.patches(None if path is None else diff.file(path))
    files = [_shown(change, patch, may_fold=path is None) for change, patch in patches]
    base = diff.base
    return ShownDiff(
        base.commit, base.name, base.basis, session.view.head, session.view.name, files
    )


def _left_to_read(session: Session, path: str | None) -> list[tuple[FileChange, bytes]]:
    left = [pair for pair in reading.since_reviewed(session) if path in (None, pair[0].path)]
    if path is not None and not left:
        session.diff.file(path)
    return [(change, format_hunks(hunks)) for change, hunks in left]


def _shown(change: FileChange, patch: bytes, *, may_fold: bool) -> ShownFile:
    folded = may_fold and len(patch) > limits.UNFOLDED_PATCH_BYTES
    note = "Too long to list: ask for it with --file." if folded else explain(change, patch)
    return ShownFile(
        *(change.path, change.old_path, change.status, change.added, change.removed),
        *(change.binary, change.blob, change.mode, note, folded),
        None if folded else decode(patch),
    )
