"""One review, in one view, at one moment: what every action starts from."""

import os
from collections.abc import Callable
from functools import cached_property
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import replace

from gitreview.actions import lineage
from gitreview.actions.comparison import Comparison
from gitreview.actions.pull_requests import pull_names
from gitreview.actions.views import BRANCH_VIEW, View, resolve_view
from gitreview.errors import (
    BadOption,
    NotARepository,
    ReviewerOnly,
    UnknownBranch,
    UnknownWorktree,
    nearest,
    pasteable,
)
from gitreview.git.bases import Bases
from gitreview.git.checkouts import Target, all_branches, find_branch, opened_checkout
from gitreview.git.repository import Repository
from gitreview.review.fold import Review
from gitreview.review.values import Voice
from gitreview.store.layout import review_key
from gitreview.store.store import Loaded, Writing
from gitreview.store.store import Store as Store

T = TypeVar("T")


class Address(Struct, frozen=True):
    """Which review, and which view of it, in the words of the command line."""

    repo: str | None = None
    worktree: str | None = None
    branch: str | None = None
    base: str | None = None
    view: str | None = None


class Session:
    """Everything here is read when it is first asked for, and then stands until `renewed`."""

    def __init__(
        self,
        store: Store,
        target: Target,
        address: Address,
        voice: Voice = "reviewer",
        *,
        view: View | None = None,
        bases: Bases | None = None,
    ) -> None:
        self.store, self.repo = store, store.repo
        self.target, self.address, self.voice = target, address, voice
        self.name = pull_names.review_name(self.repo, target)
        self.key = review_key(self.name)
        self.bases = bases or Bases(self.repo)
        self.view = view or resolve_view(self, address.view or BRANCH_VIEW)
        self.diff = Comparison(self)

    @cached_property
    def loaded(self) -> Loaded:
        return lineage.load(self)

    @property
    def review(self) -> Review:
        return self.loaded.review

    def renewed(self, address: Address | None = None, voice: Voice | None = None) -> "Session":
        """Read everything again, maybe for another branch or view of the same repository."""
        return locate(self.store.renewed(), address or self.address, voice or self.voice)

    def viewing(self, view: str | None = None) -> "Session":
        """The same moment in another view, which by default is the branch's own."""
        address = replace(self.address, view=view)
        return Session(self.store, self.target, address, self.voice, bases=self.bases)

    def reload_review(self) -> bool:
        """Catch up with what was written, leaving the diff as it is. Says if anything was."""
        if "loaded" in self.__dict__ and self.store.is_current(self.loaded):
            return False
        self.loaded = lineage.load(self)
        return True

    def write(self, plan: Callable[[Writing], T]) -> T:
        """Store what `plan` adds, all or nothing for each ref, and return what it returns.

        The plan first runs without the lock, so a refusal touches nothing. It runs again if the
        review changed meanwhile, so it must have no other effects.
        """
        self.reload_review()
        writing = self.store.begin(self.review, self.voice)
        result = plan(writing)
        if not writing.events and not writing.pins:
            return result
        with self.store.locked():
            if lineage.prepare(self) | self.reload_review() or self.review.me.clone is None:
                writing = self.store.begin(self.review, self.voice)
                result = plan(writing)
            lineage.save(self, writing)
        del self.loaded
        return result

    def require_reviewer(self, what: str) -> None:
        if self.voice != "reviewer":
            raise ReviewerOnly(
                f"Only a person can {what}.",
                "Say what you did in an answer, and leave this to the reviewer. "
                f"{self.command('comment', 'list')} shows where each thread stands.",
            )

    def command(self, *words: str) -> str:
        """An adiff command on this review, for a suggestion."""
        if self.view.name.startswith("pr:"):
            view = ("--review", self.view.name)
            return pasteable("adiff", *words, "--repo", self.repo.folder, *view)
        if self.target.worktree:
            return pasteable("adiff", *words, "--worktree", self.target.worktree)
        return pasteable("adiff", *words, "--repo", self.repo.folder, "--branch", self.target.name)

    def close(self) -> None:
        """Ends the git processes that all sessions of this repository share."""
        self.store.close()


def open_store(address: Address) -> Store:
    if address.worktree is None:
        return Store(Repository(address.repo or os.curdir))
    if address.repo is not None or address.branch is not None:
        raise BadOption(
            "--worktree already says which review, so it cannot go with --repo or --branch.",
            "Pass either --worktree PATH, or --repo PATH --branch NAME.",
        )
    try:
        return Store(Repository(address.worktree))
    except NotARepository as error:
        if os.path.isdir(address.worktree):
            raise
        raise UnknownWorktree(
            f"There is no worktree at {address.worktree}.",
            "Run `adiff branch list` in the repository for the path of each worktree.",
            known=nearest(os.path.abspath(address.worktree), _worktrees_here()),
        ) from error


def open_session(address: Address, voice: Voice = "reviewer") -> Session:
    store = open_store(address)
    try:
        return locate(store, address, voice)
    except BaseException:
        store.close()
        raise


def locate(store: Store, address: Address, voice: Voice = "reviewer") -> Session:
    repo = store.repo
    if address.view and address.view.startswith("pr:"):
        from gitreview.actions.pull_requests.pulls import open_pull

        pull, view = open_pull(store, address.view.removeprefix("pr:"))
        return Session(store, pull, address, voice, view=view)
    if address.branch is None and address.view and address.view.startswith("walkthrough:"):
        from gitreview.actions.walkthroughs import open_view

        return open_view(store, address, voice)
    if address.branch is None:
        return Session(store, opened_checkout(repo), address, voice)
    target = find_branch(repo, address.branch) or lineage.departed(store, address.branch)
    if target is None:
        listing = pasteable("adiff", "branch", "list", "--repo", repo.folder, "--all")
        raise UnknownBranch(
            f"There is no branch called {address.branch}.",
            f"Run {listing} for the branches.",
            known=nearest(address.branch, (branch.name for branch in all_branches(repo))),
        )
    return Session(store, target, address, voice)


def _worktrees_here() -> list[str]:
    try:
        repo = Repository(os.curdir)
    except NotARepository:
        return []
    return [branch.worktree for branch in all_branches(repo) if branch.worktree]
