"""Matching remotes to repositories on GitHub, and branches to pull requests."""

import os
from collections.abc import Iterable

from gitreview.git import pulls
from gitreview.git.bases import Bases
from gitreview.git.checkouts import Target
from gitreview.git.repository import HEADS, Repository
from gitreview.review.pulls import PullSummary, Snapshot
from gitreview.review.pulls import Repository as Hosted
from gitreview.store.pull_cache import PullCache


def home_repository(repo: Repository) -> Hosted:
    """The repository whose pull requests `pr:N` numbers."""
    from gitreview.forge.settings import choose_repository

    remotes = {name: pulls.addresses(repo, name) for name in repo.config.remotes}
    return choose_repository(remotes, os.environ)


def hosted_at(repo: Repository, remote: str) -> Hosted | None:
    """`remote` is a remote's name, or an address, as a branch's config may have."""
    from gitreview.forge.settings import repository_at

    return repository_at(pulls.addresses(repo, remote))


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


def pulls_of(
    repo: Repository, target: Target, candidates: Iterable[PullSummary]
) -> list[PullSummary]:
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


def _made_in(hosted: Hosted, candidates: list[PullSummary]) -> list[PullSummary]:
    return [
        pull
        for pull in candidates
        if (pull.host, (pull.head_repository or "").lower()) == (hosted.host, hosted.path)
    ]


def cached_match(repo: Repository, target: Target, *, loosely: bool) -> Snapshot | None:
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
