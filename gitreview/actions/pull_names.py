"""Which pull request a branch is, as far as that is known without asking GitHub.

Every command asks this, so an ordinary branch gets its answer from the config and one `listdir`.
"""

import os
import re
from collections.abc import Iterable
from typing import TYPE_CHECKING, TypeVar

from gitreview.git import pulls
from gitreview.git.bases import Bases
from gitreview.git.checkouts import Target
from gitreview.git.reflog import reflog
from gitreview.git.repository import HEADS, Repository
from gitreview.review.pulls import PullAddress, PullSummary, Snapshot
from gitreview.review.pulls import Repository as Hosted
from gitreview.store.pull_cache import PullCache
from gitreview.text import name_bytes

if TYPE_CHECKING:
    from gitreview.actions.session import Session

Summary = TypeVar("Summary", bound=PullSummary)


def home_repository(repo: Repository) -> Hosted:
    """The repository whose pull requests `pr:N` numbers."""
    from gitreview.forge.settings import choose_repository

    remotes = {name: pulls.addresses(repo, name) for name in repo.config.remotes}
    return choose_repository(remotes, os.environ)


def hosted_at(repo: Repository, remote: str) -> Hosted | None:
    """`remote` is a remote's name, or an address, as a branch's config may have."""
    from gitreview.forge.settings import repository_at

    return repository_at(pulls.addresses(repo, remote))


def review_name(repo: Repository, target: Target) -> str:
    """A checkout of someone's pull request shares that pull request's review."""
    if not target.is_local_branch:
        return target.name
    if remembered := repo.config.get(f"branch.{target.name}.adiffreviewof"):
        return remembered
    address = _fetched_from(repo, target)
    snapshot = (
        PullCache(repo).snapshot(address) if address else _cached_match(repo, target, loosely=False)
    )
    if snapshot is None:
        return str(address) if address else target.name
    if snapshot.pull.mine and not address:
        return target.name  # my review of my own branch began before its pull request did
    return str(snapshot.address) if snapshot.pull.fork else snapshot.pull.branch


def remember(session: "Session") -> None:
    """Make the branch's tie to its review outlast the cache. Git drops it with the branch."""
    branch, repo = session.target.name, session.repo
    if repo.config.get(f"branch.{branch}.adiffreviewof") != session.name:
        setting = name_bytes(f"branch.{branch}.adiffReviewOf")
        repo.git.start("config", "--local", setting, name_bytes(session.name)).result()


def named_pull(session: "Session") -> PullAddress | None:
    """The pull request that the view or the checkout names by its number."""
    if session.view.name.startswith("pr:"):
        return PullAddress(home_repository(session.repo), int(session.view.name[3:]))
    return PullAddress.parse(session.name) or _fetched_from(session.repo, session.target)


def cached_snapshot(session: "Session", *, loosely: bool = True) -> Snapshot | None:
    if address := named_pull(session):
        return PullCache(session.repo).snapshot(address)
    return _cached_match(session.repo, session.target, loosely=loosely)


def is_theirs(session: "Session") -> bool:
    """Whether this is someone else's pull request, so that comments to my agent are asides."""
    if snapshot := cached_snapshot(session, loosely=False):
        return not snapshot.pull.mine
    return session.review.theirs or named_pull(session) is not None


def head_names(repo: Repository, target: Target, *, loosely: bool) -> list[str]:
    """What the branch may be called on GitHub, the likelier first.

    One that tracks `origin/other` is a checkout of it under another name, or else my own work on
    top of it. That is enough to look for its pull request, but not to share its review.
    """
    remote = repo.config.get(f"branch.{target.name}.remote")
    merge = repo.config.get(f"branch.{target.name}.merge") or ""
    tracked = merge.removeprefix(HEADS)
    if remote in (None, ".") or tracked in (merge, target.name):
        return [target.name]
    if remote in ("origin", "upstream") and (not loosely or tracked == Bases(repo).default_branch):
        return [target.name]
    return [target.name, tracked]


def pulls_of(repo: Repository, target: Target, candidates: Iterable[Summary]) -> list[Summary]:
    """Those made from this branch. Its name alone is not enough: many forks have a `main`."""
    config, found = repo.config, list(candidates)
    if not found:
        return []
    tracked = config.get(f"branch.{target.name}.remote")
    if target.ref and not target.is_local_branch:
        tracked = next(
            (r for r in config.remotes if target.ref.endswith(f"/{r}/{target.name}")), None
        )
    pushed_to = config.get(f"branch.{target.name}.pushremote") or config.get("remote.pushdefault")
    for remote in dict.fromkeys(filter(None, (pushed_to, tracked))):
        if (hosted := hosted_at(repo, remote)) and (made := _made_in(hosted, found)):
            return made
    merge = config.get(f"branch.{target.name}.merge") or ""
    if merge.removeprefix(HEADS) in (pull.branch for pull in found):
        return []  # it tracks a branch of that name, and not theirs
    if made := [pull for pull in found if pulls.builds_on(repo, target.head, pull.head)]:
        return made
    origin = hosted_at(repo, "origin") if target.is_local_branch else None
    return [pull for pull in _made_in(origin, found) if pull.mine] if origin else []


def _made_in(hosted: Hosted, candidates: list[Summary]) -> list[Summary]:
    return [
        pull
        for pull in candidates
        if (pull.host, (pull.head_repository or "").lower()) == (hosted.host, hosted.path)
    ]


def _cached_match(repo: Repository, target: Target, *, loosely: bool) -> Snapshot | None:
    cache = PullCache(repo)
    for name in head_names(repo, target, loosely=loosely):
        snapshots = [
            snapshot
            for snapshot in cache.from_branch(name)
            if snapshot.pull.state == "open" or snapshot.pull.head == target.head
        ]
        matches = pulls_of(repo, target, (snapshot.pull for snapshot in snapshots))
        if matches := [pull for pull in matches if pull.state == "open"] or matches:
            return next(s for s in snapshots if s.pull is matches[0]) if len(matches) == 1 else None
    return None


def _fetched_from(repo: Repository, target: Target) -> PullAddress | None:
    """As `gh pr checkout` records it, or as `git fetch REMOTE pull/N/head:BRANCH` logs it."""
    if not target.is_local_branch:
        return None
    if merge := repo.config.get(f"branch.{target.name}.merge"):
        source = f"{repo.config.get(f'branch.{target.name}.remote')} {merge}:"
    else:
        # Reading a reftable's log would cost every command a process.
        moves = [] if repo.uses_reftable else reflog(repo, HEADS + target.name)
        source = moves[0].message if moves and moves[0].message.startswith("fetch") else ""
    if "pull/" not in source:
        return None
    found = re.search(r"(\S+) \+?(?:refs/)?pull/(\d{1,9})/head:", source)
    hosted = hosted_at(repo, found[1]) if found else None
    return PullAddress(hosted, int(found[2])) if found and hosted else None
