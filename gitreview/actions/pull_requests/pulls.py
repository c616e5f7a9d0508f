"""Pull requests: listing them, reading one, and opening one as a view.

Functions named `cached_...` never touch the network. None here writes under `.git`.
"""

import contextlib
import os
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from gitreview.actions.pull_requests import pull_names
from gitreview.actions.pull_requests.pull_matching import (
    head_names,
    home_repository,
    hosted_at,
    pulls_of,
)
from gitreview.actions.session import Address, Session
from gitreview.actions.views import View
from gitreview.errors import (
    BadOption,
    ForgeUnavailable,
    NoPullRequest,
    StoreUnwritable,
    UnknownBase,
    pasteable,
)
from gitreview.git import pulls as commits
from gitreview.git.bases import Base
from gitreview.git.checkouts import Target, all_branches, find_branch
from gitreview.git.repository import Repository
from gitreview.review.pulls import Pull, PullAddress, PullSummary, Snapshot
from gitreview.review.pulls import Repository as Hosted
from gitreview.store import locks
from gitreview.store.pull_cache import PullCache
from gitreview.store.store import Store

if TYPE_CHECKING:
    from gitreview.forge.client import Client
    from gitreview.forge.reading import Reading

LISTED = 100
_PATIENCE_SECONDS = 300
_SAME_BRANCH_NAME = 1000  # open pull requests that are searched for a branch's own


def connect(repository: Hosted) -> "Client":
    from gitreview.forge.client import Client

    return Client(repository, os.environ)


def list_pulls(store: Store, most: int = LISTED) -> list[PullSummary]:
    """The open ones, the last updated first."""
    from gitreview.forge import reading

    home = home_repository(store.repo)
    with connect(home) as client:
        pulls = reading.list_pulls(client, most)
    PullCache(store.repo).keep_listing(str(home), pulls)
    return pulls


def cached_pulls(store: Store) -> list[PullSummary] | None:
    """The last list that was read, or None if none was."""
    return PullCache(store.repo).listing(str(home_repository(store.repo)))


def show_pull(session: Session, number: int | None = None, *, fetch: bool = False) -> Pull:
    """Read it afresh: the one that is numbered, else the one in view, else the branch's.

    With `fetch`, or once it has been opened, its commits are brought up to date too.
    """
    return refresh(session, number, fetch=fetch).pull


def cached_snapshot(session: Session, number: int | None = None) -> Snapshot | None:
    if number is None:
        return pull_names.cached_snapshot(session)
    return PullCache(session.repo).snapshot(_numbered(session.repo, number))


def cached_pull(session: Session, number: int | None = None) -> Pull | None:
    snapshot = cached_snapshot(session, number)
    return snapshot.pull if snapshot else None


def never_read(command: str) -> NoPullRequest:
    return NoPullRequest(
        "Nothing has been read from GitHub for this yet, so there is no cached copy.",
        f"Run {command} while you are online.",
    )


def refresh(session: Session, number: int | None = None, *, fetch: bool) -> Snapshot:
    from gitreview.forge.reading import read_pull

    with reaching(session, number) as (client, address):
        return keep(session.repo, address, read_pull(client, address.number), fetch=fetch)


@contextlib.contextmanager
def reaching(session: Session, number: int | None) -> Iterator[tuple["Client", PullAddress]]:
    """A connection, and which pull request is meant."""
    repo = session.repo
    address = pull_names.named_pull(session) if number is None else _numbered(repo, number)
    with connect(address.repository if address else home_repository(repo)) as client:
        yield client, address or _branch_pull(session, client)


def _branch_pull(session: Session, client: "Client") -> PullAddress:
    """Ask GitHub which pull request was made from the session's branch."""
    from gitreview.forge import reading

    repo, target = session.repo, session.target
    for name in head_names(repo, target, loosely=True):
        candidates = reading.list_pulls(client, _SAME_BRANCH_NAME, name)
        if found := pulls_of(repo, target, candidates):
            break
    if len(found) == 1:
        return PullAddress(client.repository, found[0].number)
    known = [str(pull.number) for pull in found[:8]]
    earlier = None if found else pull_names.cached_snapshot(session)
    if earlier and earlier.address.repository == client.repository:
        # It has been closed since, which the cache must learn before the name is used again.
        keep(repo, earlier.address, reading.read_pull(client, earlier.pull.number), fetch=False)
        known.insert(0, str(earlier.pull.number))
    number = known[0] if known else "N"
    raise NoPullRequest(
        f"{client.repository} has {len(found) or 'no'} open pull requests from {target.name}.",
        f"Pass `--number {number}` to `draft send` or `pr show`, or open `--review pr:{number}`. "
        f"{pasteable('adiff', 'pr', 'list', '--repo', repo.folder)} lists them.",
        known=known,
    )


def keep(repo: Repository, address: PullAddress, reading: "Reading", *, fetch: bool) -> Snapshot:
    """Cache what was read. A view that could be opened offline still can be afterwards."""
    cache = PullCache(repo)
    earlier = None if fetch else cache.snapshot(address)
    wanted = fetch or (earlier is not None and earlier.fork_point is not None)
    fork_point = _bring_commits(repo, address, reading.pull) if wanted else None
    snapshot = Snapshot(address, reading.pull, reading.threads, fork_point)
    cache.keep(snapshot)
    cache.prune()
    return snapshot


def keep_threads(repo: Repository, address: PullAddress, reading: "Reading") -> None:
    """After a send, so that what was sent shows as remarks at once. It never fetches."""
    cache = PullCache(repo)
    earlier = cache.snapshot(address)
    if earlier and (earlier.pull.head, earlier.pull.base) == (reading.pull.head, reading.pull.base):
        cache.keep(Snapshot(address, reading.pull, reading.threads, earlier.fork_point))


def open_pull(store: Store, number: str) -> tuple[Target, View]:
    """For `--review pr:N`. It asks GitHub only for what has never been fetched."""
    if not re.fullmatch(r"[1-9][0-9]{0,8}", number):
        raise BadOption(
            f"pr:{number[:40]} does not name a pull request.",
            "Give its number, as in `--review pr:7`. `adiff pr list` lists them.",
        )
    repo = store.repo
    address = _numbered(repo, int(number))
    snapshot = PullCache(repo).snapshot(address)
    if snapshot is None or not has_commits(repo, snapshot):
        from gitreview.forge.reading import read_pull

        with connect(address.repository) as client:
            snapshot = keep(repo, address, read_pull(client, address.number), fetch=True)
    return _target(repo, snapshot), _view(snapshot)


def cached_targets(repo: Repository) -> Iterator[Target]:
    """Of the pull requests that can be opened without the network."""
    opened = (each for each in PullCache(repo).snapshots() if has_commits(repo, each))
    return (_target(repo, snapshot) for snapshot in opened)


def has_commits(repo: Repository, snapshot: Snapshot) -> bool:
    """Whether its diff can be read now. From here on `repo` sees the fetched objects."""
    if snapshot.fork_point is None:
        return False
    _borrow(repo)
    return all(repo.objects.describe([snapshot.pull.head, snapshot.fork_point]))


def at_head(session: Session, snapshot: Snapshot) -> Session:
    """The same review, seen as GitHub shows it, whatever is checked out or edited here."""
    address = Address(repo=session.repo.folder, view=f"pr:{snapshot.pull.number}")
    return Session(session.store, session.target, address, session.voice, view=_view(snapshot))


def contains_head(session: Session, pull: PullSummary, commit: str | None) -> bool:
    """Whether `commit` is the pull request's head, or builds on it."""
    return commits.builds_on(session.repo, commit, pull.head)


@contextlib.contextmanager
def in_turn(session: Session, doing: str) -> Iterator[None]:
    """One process of this clone at a time, without holding up those that write comments."""
    with contextlib.ExitStack() as stack:
        try:
            stack.enter_context(locks.exclusive(session.repo, doing, _PATIENCE_SECONDS))
        except OSError as error:
            raise session.store.unwritable(error) from error
        yield


def _numbered(repo: Repository, number: int) -> PullAddress:
    return PullAddress(home_repository(repo), number)


def _view(snapshot: Snapshot) -> View:
    pull = snapshot.pull
    assert snapshot.fork_point
    return View(
        f"pr:{pull.number}", pull.head, base=Base(pull.base_branch, "set", snapshot.fork_point)
    )


def _target(repo: Repository, snapshot: Snapshot) -> Target:
    """Its checkout where there is one, so that what was written there is part of the review."""
    pull = snapshot.pull
    name = str(snapshot.address) if pull.fork else pull.branch
    if not pull.fork:
        found = find_branch(repo, pull.branch)
        if found and found.name == name == pull_names.review_name(repo, found):
            return found
        return Target(name, pull.head)
    for target in all_branches(repo):
        if pull_names.review_name(repo, target) == name:
            return target
        own = pull.mine and target.name == pull.branch and target.is_local_branch
        if own and pulls_of(repo, target, [pull]):
            return target
    return Target(name, pull.head)


def _borrow(repo: Repository) -> None:
    if os.path.isdir(folder := PullCache(repo).objects):
        repo.folders.borrow(folder)


def _bring_commits(repo: Repository, address: PullAddress, pull: Pull) -> str:
    """Fetch what is missing, and return the commit that GitHub's diff starts from."""
    remotes = (r for r in repo.config.remotes if hosted_at(repo, r) == address.repository)
    source = next(remotes, f"https://{address.repository}.git")
    by_hand = ("git", "-C", repo.folder, "fetch")
    _borrow(repo)
    if not commits.has_whole(repo, pull.head, pull.base):
        cache = PullCache(repo)
        try:
            cache.make_objects_folder()
        except OSError as error:
            raise StoreUnwritable(
                f"The pull request's commits cannot be kept in {cache.folder}: {error.strerror}.",
                "Set XDG_CACHE_HOME to a folder that can be written.",
            ) from error
        earlier = cache.fetched_commits()
        if not commits.has_whole(repo, *earlier):
            earlier = []  # the clone has since pruned objects that they lean on
        if problem := commits.fetch(repo, cache.objects, source, [pull.head, pull.base], earlier):
            raise ForgeUnavailable(
                f"git could not fetch pull request {pull.number}: {problem}",
                f"Run {pasteable(*by_hand, source, pull.head, pull.base)}, which can ask for "
                "a password, then run the command again.",
                retriable=True,
                reason="fetch",
            )
        cache.keep_fetched_commits([*earlier, pull.base, pull.head])
        _borrow(repo)
    if fork_point := commits.fork_point(repo, pull.base, pull.head):
        return fork_point
    deepen = ["--unshallow"] if repo.is_shallow else []
    raise UnknownBase(
        f"This clone has no commit that pull request {pull.number} shares with {pull.base_branch}.",
        f"Run {pasteable(*by_hand, *deepen, source)}, then run the command again.",
        known=[],
    )
