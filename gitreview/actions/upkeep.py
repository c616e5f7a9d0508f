"""Checking the store, and pruning the reviews that nobody can need."""

from msgspec import Struct

from gitreview.actions.reviews import stored_sessions
from gitreview.actions.session import Session
from gitreview.review.drafts import fold_drafts
from gitreview.review.pulls import PullAddress
from gitreview.store import check
from gitreview.store.check import Health as Health
from gitreview.store.store import Store
from gitreview.store.upkeep import replace_ref


class Prunable(Struct):
    branch: str
    key: str
    threads: int


class Pruning(Struct):
    written: bool
    pruned: list[Prunable]


def check_store(store: Store, *, repair: bool = False) -> Health:
    return check.check(store, repair=repair)


def prune_store(store: Store, *, write: bool = False) -> Pruning:
    """Delete each review whose branch is gone, here and on the remotes, with nothing left open."""
    finished = [session for session in stored_sessions(store) if _is_finished(session)]
    if write and finished:
        with store.locked():
            finished = [session for session in finished if store.is_current(session.loaded)]
            for log in (log for session in finished for log in session.loaded.logs):
                if log.tip:
                    replace_ref(store, log.place, log.tip, None)
    listed = [Prunable(s.target.name, s.key, len(s.review.threads)) for s in finished]
    return Pruning(write, listed)


def _is_finished(session: Session) -> bool:
    target, review = session.target, session.review
    if target.ref or target.worktree:
        return False
    if PullAddress.parse(session.name):  # it never had a branch here, so only archiving ends it
        return review.is_empty
    has_drafts = any(draft.is_held for draft in fold_drafts(review.events).values())
    return not has_drafts and not any(thread.is_open for thread in review.threads)
