"""Which pull request a review is of, as far as that is known without asking GitHub.

Every command asks this, so the rest is imported only where there is a sign of a pull request.
"""

import re
from typing import TYPE_CHECKING

from gitreview.git.checkouts import Target
from gitreview.git.reflog import reflog
from gitreview.git.repository import HEADS, Repository
from gitreview.resources import cache_folder
from gitreview.review.branch import Theirs
from gitreview.review.conversation import Comment
from gitreview.review.fold import Review
from gitreview.review.walkthroughs import Walkthrough
from gitreview.text import name_bytes

if TYPE_CHECKING:
    from gitreview.actions.session import Session
    from gitreview.review.pulls import PullAddress, Snapshot


def review_name(repo: Repository, target: Target) -> str:
    """A checkout of someone's pull request shares that pull request's review."""
    if not target.is_local_branch:
        return target.name
    if remembered := repo.config.get(f"branch.{target.name}.adiffreviewof"):
        return remembered
    address = _fetched_from(repo, target)
    snapshot = _cached(repo, target, address, loosely=False)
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


def named_pull(session: "Session") -> "PullAddress | None":
    """The pull request that the view or the checkout names by its number."""
    if not (session.view.name.startswith("pr:") or session.name.startswith("pr:")):
        return _fetched_from(session.repo, session.target)
    from gitreview.actions.pull_requests.pull_matching import home_repository
    from gitreview.review.pulls import PullAddress

    if session.view.name.startswith("pr:"):
        return PullAddress(home_repository(session.repo), int(session.view.name[3:]))
    return PullAddress.parse(session.name)


def cached_snapshot(session: "Session", *, loosely: bool = True) -> "Snapshot | None":
    return _cached(session.repo, session.target, named_pull(session), loosely=loosely)


def is_theirs(session: "Session") -> bool:
    """Whether this is someone else's pull request, so that comments to my agent are asides."""
    if snapshot := cached_snapshot(session, loosely=False):
        return not snapshot.pull.mine
    return _was_theirs(session.review) or named_pull(session) is not None


def _was_theirs(review: Review) -> bool:
    """The cache can be deleted, and what was private so far must stay so."""
    if review.last(Theirs):
        return review.theirs
    return any(each.theirs and each.draft is None for each in review.of(Comment)) or any(
        each.id in review.private for each in review.of(Walkthrough)
    )


def _cached(
    repo: Repository, target: Target, address: "PullAddress | None", *, loosely: bool
) -> "Snapshot | None":
    if not cache_folder("pulls").is_dir():
        return None
    from gitreview.actions.pull_requests.pull_matching import cached_match
    from gitreview.store.pull_cache import PullCache

    return (
        PullCache(repo).snapshot(address)
        if address
        else cached_match(repo, target, loosely=loosely)
    )


def _fetched_from(repo: Repository, target: Target) -> "PullAddress | None":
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
    from gitreview.actions.pull_requests.pull_matching import hosted_at
    from gitreview.review.pulls import PullAddress

    found = re.search(r"(\S+) \+?(?:refs/)?pull/(\d{1,9})/head:", source)
    hosted = hosted_at(repo, found[1]) if found else None
    return PullAddress(hosted, int(found[2])) if found and hosted else None
