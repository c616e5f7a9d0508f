"""Whether a branch has been reviewed enough to merge."""

from msgspec import Struct
from msgspec.structs import replace

from gitreview.actions import listing, reading
from gitreview.actions.session import Session
from gitreview.errors import NotReady, StoreUnreadable, UnknownBase, UnknownBranch
from gitreview.review.branch import SetBase
from gitreview.review.threads import Thread

_QUOTED_CHARACTERS = 200


class Check(Struct):
    ready: bool
    branch: str
    base: str
    head: str | None
    threads: int
    files: int


def check(session: Session) -> Check:
    """Every thread is settled, and a person has read every file as it now is."""
    if not (session.target.ref or session.target.worktree or session.view.base):
        raise UnknownBranch(
            f"{session.target.name} has a review, but its code is not in this clone.",
            "Fetch the branch, then run the command again.",
            known=[],
        )
    chosen = session.review.last(SetBase)
    if chosen and chosen.voice == "agent" and session.address.base is None:
        session = session.renewed(replace(session.address, base="auto"))
    base = session.diff.base
    if base.basis == "default" and session.target.name == session.bases.default_branch:
        # A clone of one branch takes that branch for the default, and would find it all read.
        raise UnknownBase(
            f"{session.target.name} is this clone's default branch, so it has no base to check.",
            "Name one with --base.",
            known=[],
        )
    if base.basis == "stacked" and not session.diff.files:
        raise UnknownBase(
            f"{session.target.name} adds nothing to {base.name}, so there is nothing to check.",
            "Name the branch that it will be merged into with --base.",
            known=[],
        )
    for log in session.loaded.logs:
        if log.problems:
            raise StoreUnreadable(
                f"{log.place.ref} cannot be read whole, and may hold open threads.",
                "Run `adiff store check` for the cause.",
            )
    threads = [thread for thread in session.review.threads if thread.state != "removed"]
    unsettled = [thread for thread in threads if thread.is_open]
    unread = list(dict.fromkeys([*reading.unread_by_people(session), *_undone_on_disk(session)]))
    if unsettled or unread:
        raise NotReady(
            f"Threads to settle: {len(unsettled)}. Files to read: {len(unread)}.",
            f"A person finishes the review in {session.command('review', 'open')}.",
            threads=_named(session, unsettled),
            files=unread,
        )
    files = len(session.diff.files)
    return Check(True, session.target.name, base.name, session.view.head, len(threads), files)


def _undone_on_disk(session: Session) -> list[str]:
    """Committed changes that the worktree takes back. No diff shows them, yet they would merge."""
    if not (session.view.worktree and session.diff.has_uncommitted()):
        return []
    view = replace(session.view, worktree=None, base=session.diff.base)
    committed = Session(session.store, session.target, session.address, view=view).diff
    shown = {path for file in session.diff.files for path in (file.path, file.base_path)}
    gone = [
        file
        for file in committed.files_uncounted()
        if shown.isdisjoint([file.path, file.base_path])
    ]
    return [file.path for file in gone]


def _named(session: Session, threads: list[Thread]) -> list[dict[str, object]]:
    return [
        {name: getattr(item, name) for name in ("id", "state", "file", "now")}
        | {"body": item.body[:_QUOTED_CHARACTERS]}
        for item in listing.listed(session, threads)
    ]
