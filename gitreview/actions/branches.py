"""The branches that have something to review, and the base of each."""

from msgspec import Struct
from msgspec.structs import replace

from gitreview.actions import reading
from gitreview.actions.listing import ThreadCounts, count_threads
from gitreview.actions.session import Address, Session
from gitreview.errors import ReviewError
from gitreview.git import history
from gitreview.git.bases import Bases, Basis
from gitreview.git.checkouts import all_branches, commit_named
from gitreview.git.history import Commit as Commit
from gitreview.git.repository import short_name
from gitreview.review.branch import SetBase
from gitreview.review.marks import Mark
from gitreview.review.values import Voice
from gitreview.store import binding, presence
from gitreview.store.store import Store, Writing

_AT_ONCE = 8


class Branch(Struct, rename="camel"):
    branch: str
    path: str | None
    head: str | None
    threads: ThreadCounts
    unread: int
    listening: bool
    waits_for: Voice | None = None
    files: int = 0
    added: int = 0
    removed: int = 0
    base: str | None = None
    basis: Basis | None = None
    reviewed: int = 0
    left: int = 0  # changed lines still to read
    problem: str | None = None  # why there is no diff


class ChosenBase(Struct):
    branch: str
    base: str
    basis: Basis
    commit: str


def branch_sessions(store: Store) -> list[tuple[Session, bool]]:
    """A session for each branch, with whether it has a review."""
    targets, bases = all_branches(store.repo), Bases(store.repo)
    keys = {place.key for place in store.logs.all_places()}
    detached = any(key.startswith("detached-") for key in keys)
    sessions = []
    for target in targets:
        address = Address(store.repo.folder, branch=target.name)
        session = Session(store, target, address, bases=bases)
        has_review = not keys.isdisjoint([session.key, binding.bound_key(store.repo, target)])
        if not has_review and not detached:
            session.loaded = store.folded([])
        sessions.append((session, has_review))
    return sessions


def list_branches(store: Store, *, everything: bool = False) -> list[Branch]:
    """Those with a worktree or a review, less an idle default branch; or else all of them."""
    sessions = [
        session
        for session, has_review in branch_sessions(store)
        if everything or session.target.worktree or has_review
    ]
    for session in sessions[:_AT_ONCE]:
        session.diff.start()
    from concurrent.futures import ThreadPoolExecutor

    if sessions:
        sessions[0].bases.look_ahead([session.target for session in sessions])
    listened_to = presence.listened_to(store.repo)

    def listed(session: Session) -> Branch | None:
        branch = summarise(session, session.key in listened_to)
        if everything or branch.problem or session.review.threads:
            return branch
        if session.target.name == session.bases.default_branch and not branch.files:
            return None
        return branch if branch.path or (branch.files and not session.review.is_empty) else None

    with ThreadPoolExecutor(_AT_ONCE) as pool:
        return list(filter(None, pool.map(listed, sessions)))


def summarise(session: Session, listening: bool) -> Branch:
    target = session.target
    branch = Branch(target.name, target.worktree, target.head, count_threads([]), 0, listening)
    session.diff.start()
    turns, unread_files = set(), False
    try:
        threads = session.review.threads
        branch.threads, branch.unread = count_threads(threads), sum(t.unread for t in threads)
        turns = {thread.waits_for for thread in threads}
        unread_files = _measure(session, branch)
    except ReviewError as error:
        branch.problem = f"{error.message} {error.suggestion}"
    if "reviewer" in turns or (unread_files and "agent" not in turns):
        branch.waits_for = "reviewer"
    elif "agent" in turns:
        branch.waits_for = "agent"
    return branch


def _measure(session: Session, branch: Branch) -> bool:
    """Fill in the diff's figures, and say whether any of it is unread."""
    base, files = session.diff.base, session.diff.files
    branch.base, branch.basis, branch.files = base.name, base.basis, len(files)
    branch.added = sum(file.added for file in files)
    branch.removed = sum(file.removed for file in files)
    if session.review.last(Mark) is None:
        branch.left = branch.added + branch.removed
        return bool(files)
    progress = reading.progress(session)
    branch.reviewed, branch.left = len(progress.reviewed), progress.left
    return branch.reviewed < progress.total


def set_base(session: Session, ref: str | None) -> ChosenBase:
    """None, or `auto`, goes back to the stacked parent or the default branch."""
    ref = None if ref == "auto" else ref
    if ref is not None:
        session.bases.named(session.target, ref)
        if not session.bases.is_lasting_name(ref):
            # HEAD~3, say, would move with each commit.
            ref = commit_named(session.repo, session.target, ref)

    def plan(writing: Writing) -> None:
        if writing.review.base != ref:
            writing.add(SetBase(**writing.stamp(), ref=ref))

    session.write(plan)
    base = session.renewed(replace(session.address, base=None, view=None)).diff.base
    return ChosenBase(session.target.name, base.name, base.basis, base.commit)


def branch_names(store: Store) -> list[str]:
    """Local and remote-tracking, as `--branch` and `--base` take them."""
    return sorted(map(short_name, store.repo.branches))


def commits(session: Session) -> list[Commit]:
    """The branch's own commits, oldest first, whichever view the session is in."""
    whole = session.viewing()
    base = session.view.base if session.view.name.startswith("pr:") else None
    head = session.view.head if base else session.target.head
    return (
        history.commits_between(session.repo, (base or whole.diff.base).commit, head)
        if head
        else []
    )
