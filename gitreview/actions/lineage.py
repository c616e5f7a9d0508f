"""Keeping a review with its branch when the branch is renamed, deleted or its name used again."""

from typing import TYPE_CHECKING

from gitreview.actions.pull_requests import pull_names
from gitreview.actions.views import BRANCH_VIEW, View
from gitreview.errors import ReviewError
from gitreview.git.checkouts import Target, detached_name, worktree_git_dir
from gitreview.git.reflog import reflog
from gitreview.git.repository import HEADS
from gitreview.review.branch import Archive, Bound, Named
from gitreview.review.events import Said
from gitreview.review.fold import NEVER_ARCHIVED, Review
from gitreview.review.marks import Mark
from gitreview.store import binding, unsent
from gitreview.store.layout import fetched_places, own_places, review_key
from gitreview.store.store import Loaded, Store, Writing, new_id

if TYPE_CHECKING:
    from gitreview.actions.session import Session

_IDS_PER_ARCHIVE = 20_000


def load(session: "Session") -> Loaded:
    store = session.store
    if _is_a_pulls(session):
        return store.load(store.places(session.key, binding.bound_key(store.repo, session.target)))
    former = binding.former_key(session.repo, session.target)
    if _renamed_away(session):
        return store.load(store.places(former) if former else [])
    loaded = store.load(store.places(session.key, former))
    if _name_is_reused(session, loaded.review):
        return Loaded(loaded.logs, loaded.review.emptied())
    if not loaded.review.stored and (begun := _begun_while_detached(session)):
        return store.load(store.places(session.key, begun))
    upstream = (store.repo.config.get(f"branch.{session.name}.merge") or "").removeprefix(HEADS)
    if upstream != session.name and any(e.name == upstream for e in loaded.review.of(Named)):
        # It was renamed only here, so teammates go on writing under the name that it had.
        theirs = fetched_places(review_key(upstream), store.repo.config.remotes)
        return store.load([*(log.place for log in loaded.logs), *theirs])
    return loaded


def prepare(session: "Session") -> bool:
    """Under the lock, store what reads have only inferred so far. Says if there was anything."""
    if _is_a_pulls(session):
        return False
    store, is_renamed = session.store, _is_renamed(session)
    if is_renamed:
        session.repo.read_config_again()  # another writer may have finished the move
        for name in _renamed_away(session):
            # Its own key may be taken too, as when two branches swap names.
            theirs = store.load(store.places(session.key))
            _move(
                store, name, theirs, store.begin(theirs.review, session.voice), review_key(new_id())
            )
        if _renamed_away(session):
            raise OSError("git's config could not be changed")
        session.loaded = load(session)
    session.reload_review()
    stored = store.folded(session.loaded.logs).review if session.review.archived else session.review
    if not session.review.is_empty or stored.is_empty:
        return is_renamed
    writing = store.begin(stored, "reviewer")
    add_archive(writing, [event.id for event in stored.events])
    store.save(session.key, writing, session.loaded)
    return True


def catch_up(session: "Session") -> None:
    """Finish a rename without waiting for the next write."""
    if _is_renamed(session):
        with session.store.locked():
            prepare(session)
            save(session, session.store.begin(session.review, session.voice))
        session.reload_review()


def save(session: "Session", writing: Writing) -> None:
    store, target, review = session.store, session.target, writing.review
    if all(named.name != session.name for named in review.of(Named)):
        writing.add(Named(**writing.stamp(), name=session.name))
    if _is_a_pulls(session):
        pull_names.remember(session)
        store.save(session.key, writing, session.loaded)
    elif binding.former_key(session.repo, target):
        _move(store, target.name, session.loaded, writing, session.key)
    else:
        is_bound = binding.bound_key(session.repo, target) == session.key
        is_bound = is_bound or (
            target.is_local_branch and binding.bind(session.repo, target.name, session.key)
        )
        if is_bound and review.last(Bound) is None:
            writing.add(Bound(**writing.stamp()))
        store.save(session.key, writing, session.loaded)
        for key in {log.place.key for log in session.loaded.logs if not log.place.remote} - {
            session.key
        }:
            _retire(store, key, session.key)


def add_archive(writing: Writing, ids: list[str]) -> None:
    review = writing.review
    kept = {event.id for event in review.of(*NEVER_ARCHIVED)}
    for private in (True, False):
        part = [i for i in ids if i not in kept and (i in review.private) == private]
        for at in range(0, len(part), _IDS_PER_ARCHIVE):
            retires = part[at : at + _IDS_PER_ARCHIVE]
            writing.add(Archive(**writing.stamp(), retires=retires), private=private)


def departed(store: Store, name: str) -> Target | None:
    """A branch that is gone but has a review, at the last commit that was spoken of."""
    review = store.load(store.places(review_key(name))).review
    if not any(isinstance(event, Named) for event in review.stored):
        return None
    commits = [e.commit for e in reversed(review.stored) if isinstance(e, Said) and e.commit]
    found = store.repo.objects.describe(list(dict.fromkeys(commits)))
    return Target(name, next((each.id for each in found if each and each.kind == "commit"), None))


def _move(store: Store, branch: str, loaded: Loaded, writing: Writing, key: str) -> None:
    """Copy, point the branch at the copy, and only then drop what no branch points at any more."""
    former = binding.bindings(store.repo)[branch]
    store.save(key, writing, loaded)
    if binding.bind(store.repo, branch, key) and not binding.claimants(store.repo, former):
        _retire(store, former, key)


def _retire(store: Store, key: str, successor: str) -> None:
    from gitreview.store.upkeep import retire_key

    unsent.move(store.repo, key, successor)
    retire_key(store, key)


def _begun_while_detached(session: "Session") -> str | None:
    """The key of this worktree's detached review, if the branch was made for that work."""
    repo, target = session.repo, session.target
    if not (target.is_local_branch and target.worktree):
        return None
    key = review_key(detached_name(repo, worktree_git_dir(repo, target.worktree) or repo.git_dir))
    review = session.store.load(own_places(key)).review
    return key if not review.is_empty and _is_tied_to(session, review) else None


def _is_renamed(session: "Session") -> bool:
    return bool(_renamed_away(session) or binding.former_key(session.repo, session.target))


def _is_a_pulls(session: "Session") -> bool:
    """The branch is a checkout of a pull request whose review has another name."""
    return session.name != session.target.name


def _renamed_away(session: "Session") -> list[str]:
    """The branches that took this name's review with them, and have not written since."""
    claimants = binding.claimants(session.repo, session.key)
    is_here = session.target.is_local_branch
    return claimants if is_here and session.target.name not in claimants else []


def _name_is_reused(session: "Session", review: Review) -> bool:
    """The branch was deleted here, and nothing ties the one that now has its name to the review."""
    repo, target = session.repo, session.target
    if not target.is_local_branch or binding.bound_key(repo, target):
        return False
    if review.is_empty or review.last(Bound) is None:
        return False
    repo.read_config_again()  # the first write may have come since it was read
    if binding.bound_key(repo, target):
        return False
    made = next((move.message for move in reflog(repo, HEADS + target.name)), None)
    if made is None or made.startswith("fetch") or made.endswith("/" + target.name):
        return False  # checked out again from its remote copy, for all that can be told
    return _is_tied_to(session, review) is False


def _is_tied_to(session: "Session", review: Review) -> bool | None:
    """The branch has a commit or a change that the review speaks of. None if it has no base."""
    from gitreview.actions.session import Session
    from gitreview.git import history

    repo, target = session.repo, session.target
    try:
        base = session.bases.automatic(target)
    except ReviewError:
        return None
    spoken_of = {getattr(event, "commit", None) for event in review.events}
    own = history.commits_between(repo, base.commit, target.head) if target.head else []
    been_at = spoken_of & {move.commit for move in reflog(repo, HEADS + target.name)}
    if any(commit.id in spoken_of for commit in own) or any(
        not session.bases.is_ancestor(commit, base.commit) for commit in filter(None, been_at)
    ):
        return True
    view = View(BRANCH_VIEW, target.head, target.worktree, base)
    changes = Session(session.store, target, session.address, view=view).diff.files_uncounted()
    commented = {(t.anchor.path, t.anchor.blob) for t in review.threads if t.anchor}
    commented |= {(mark.path, mark.blob or "") for mark in review.of(Mark)}
    return any((change.path, change.blob) in commented for change in changes)
