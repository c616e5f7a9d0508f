"""What a branch is compared with. A wrong base hides work, so doubt means the farther one."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import Literal

from msgspec import Struct

from gitreview.errors import UnknownBase, nearest, pasteable
from gitreview.git.checkouts import Target, checkouts, commit_named
from gitreview.git.history import commits_between, sole_forks
from gitreview.git.reflog import CREATED, Move, reflog
from gitreview.git.repository import HEADS, REMOTES, Repository, short_name
from gitreview.text import name_text

Basis = Literal["default", "stacked", "set"]
_FEW_HEADS = 3
_RENAMED = re.compile(r"Branch: renamed refs/heads/(\S+) to ")


class Base(Struct, frozen=True):
    name: str
    basis: Basis
    commit: str  # the merge base, or the empty tree where the histories share nothing


class Bases:
    """Remembers what it has read, so one of these serves a whole branch list."""

    def __init__(self, repo: Repository) -> None:
        self._repo = repo
        self._reflogs: dict[str, list[Move]] = {}
        self._forks: dict[tuple[str, str], str] = {}

    def look_ahead(self, targets: Sequence[Target]) -> None:
        """Find where many branches fork from the default, with one process and not one each."""
        heads = {target.head for target in targets if target.head}
        copies = self._tips(self._copies(self.default_branch)) if self.default_branch else {}
        for tip in set(copies.values()) if len(heads) > _FEW_HEADS else ():
            forks = sole_forks(self._repo, tip, heads)
            self._forks.update({(head, tip): fork for head, fork in forks.items()})

    def named(self, target: Target, name: str) -> Base:
        """The base that a person chose. A branch's name stands for its nearest copy."""
        tips = self._tips(self._copies(name))
        if not tips and (commit := commit_named(self._repo, target, name)):
            tips = {name: commit}
        if not tips or name.removeprefix("refs/").removeprefix("heads/") == target.name:
            others = set(map(short_name, self._repo.branches)) - {target.name}
            listing = pasteable("git", "-C", self._repo.folder, "branch", "--all")
            raise UnknownBase(
                f"{name} cannot be its own base." if tips else f"There is no base called {name}.",
                f"Run {listing} for the branches, or pass `--base auto`.",
                known=nearest(name, others),
            )
        nearest_name, commit = self._nearest(target, tips)
        return Base(nearest_name, "set", commit)

    def automatic(self, target: Target) -> Base:
        repo = self._repo
        if target.head is None:
            return Base("HEAD", "default", repo.empty_tree)
        if self.default_branch is None:
            raise self._needs_fetch("The repository's default branch is not in this clone.")
        copies = self._copies(self.default_branch)
        if target.name == self.default_branch:
            upstream = self._upstream(target.name)
            others = [ref for ref in copies if ref.startswith(REMOTES)]
            tips = self._tips([upstream] if upstream else []) or self._tips(others[:1])
            name, commit = self._nearest(target, tips) if tips else ("HEAD", target.head)
            return Base(name, "default", commit)
        name, commit = self._nearest(target, self._tips(copies))
        return self._stacked(target, commit) or Base(name, "default", commit)

    @cached_property
    def default_branch(self) -> str | None:
        repo = self._repo
        for remote in repo.config.remotes:
            if ref := repo.symbolic_refs.get(f"{REMOTES}{remote}/HEAD"):
                return ref.removeprefix(f"{REMOTES}{remote}/")
        usual = ["main", "master", "trunk"]
        if repo.config.get("core.bare") == "true":
            asked = ("--git-dir", repo.common_dir, "symbolic-ref", "-q", "HEAD")
            usual.insert(0, short_name(name_text(repo.git.run(*asked, ok=(0, 1)).rstrip())))
        for name in usual:
            if self._copies(name):
                return name
        local = [ref for ref in repo.branches if ref.startswith(HEADS)]
        for ref in local:
            if any(move.message.startswith("commit (initial)") for move in self._reflog(ref)[:1]):
                return short_name(ref)
        if repo.config.remotes:
            return next(filter(self._copies, ["develop", "dev", "default"]), None)
        main_worktree = [target.ref for target in checkouts(repo)[:1] if target.ref in local]
        for ref in filter(None, [*main_worktree, *local]):
            if not any(move.message.startswith(CREATED) for move in self._reflog(ref)[:1]):
                return short_name(ref)
        return None

    def is_lasting_name(self, name: str) -> bool:
        """Whether it is a branch or a tag, and so means the same later and in another clone."""
        refs = [name, REMOTES + name, *self._copies(name)]
        is_tag = self._repo.objects.commit("refs/tags/" + name) is not None
        return is_tag or any(ref in self._repo.branches for ref in refs)

    def is_ancestor(self, older: str, newer: str) -> bool:
        asked = ("merge-base", "--is-ancestor", older, newer)
        return older == newer or self._repo.folders.reading().start(*asked).result().code == 0

    def _stacked(self, target: Target, fork: str) -> Base | None:
        if not target.is_local_branch:
            return None
        moves = self._reflog(HEADS + target.name)
        names = [target.name, *(old[1] for m in moves if (old := _RENAMED.match(m.message)))]
        names.append(self.default_branch or target.name)
        excluded = {*(ref for name in names for ref in self._copies(name, anywhere=True))}
        # Where a "parent" holds a commit that was made here, it is a copy of this branch.
        own = {m.commit for m in moves if not m.message.startswith((CREATED, "Branch:"))}
        own -= {m.commit for m in moves if m.message.startswith((CREATED, "reset:"))}
        own -= {m.commit for m in moves if m.message.endswith(("Fast-forward", m.commit))}
        for parent in self._parents(target.name, moves, fork):
            if parent in self._repo.branches and parent not in excluded:
                copies = self._copies(short_name(parent)) or [parent]
                name, commit = self._nearest(target, self._tips(copies))
                if commit in (fork, self._repo.empty_tree):
                    continue
                skipped = {each.id for each in commits_between(self._repo, fork, commit)}
                if skipped and own.isdisjoint(skipped):
                    return Base(name, "stacked", commit)
        return None

    def _parents(self, branch: str, moves: list[Move], fork: str) -> list[str]:
        """The refs that there is evidence of the branch being cut from, best first."""
        upstream = self._upstream(branch)
        parents = [upstream] if upstream and (moves or upstream.startswith(HEADS)) else []
        if not moves or not moves[0].message.startswith(CREATED):
            return parents
        cut, source = moves[0], moves[0].message.removeprefix(CREATED)
        spellings = [source, HEADS + source, REMOTES + source]
        if named := [ref for ref in spellings if ref in self._repo.branches]:
            return parents + named
        if cut.commit == fork:
            return parents
        # The log says only "HEAD": look for the branch that had made that commit by then.
        makers = [
            (not move.message.startswith("commit"), move.time, ref)
            for ref in self._repo.branches
            if ref.startswith(HEADS)
            for move in self._reflog(ref)
            if move.commit == cut.commit and move.time <= cut.time
            if not move.message.startswith("branch:")
            or move.message.endswith("/" + short_name(ref))
        ]
        return parents + list(dict.fromkeys(ref for _, _, ref in sorted(makers)))

    def _nearest(self, target: Target, tips: dict[str, str]) -> tuple[str, str]:
        """The name and merge base of whichever tip forks from the target last."""
        git, first = self._repo.folders.reading(), next(iter(tips))
        if target.head is None:
            return first, self._repo.empty_tree
        names = {commit: name for name, commit in reversed(tips.items())}
        head = target.head
        known = {tip: head if tip == head else self._forks.get((head, tip)) for tip in names}
        asked = {tip: git.start("merge-base", head, tip) for tip in names if not known[tip]}
        forks: dict[str, str] = {}
        for tip in tips.values():
            if fork := known[tip] or asked[tip].output(ok=(0, 1)).decode().strip():
                forks.setdefault(fork, names[tip])
        if not forks:
            if self._repo.is_shallow:
                raise self._needs_fetch(f"This shallow clone ends before the fork from {first}.")
            return first, self._repo.empty_tree
        if len(forks) > 1:
            latest = git.run("merge-base", "--independent", *forks).decode().split()
            forks = {fork: name for fork, name in forks.items() if fork in latest}
        return next((name, fork) for fork, name in forks.items())

    def _copies(self, name: str, *, anywhere: bool = False) -> list[str]:
        """A deployment's or a contributor's `main` may hold the very work that is under review."""
        remotes = self._repo.config.remotes
        if not anywhere:
            tracked = self._repo.config.get(f"branch.{name}.remote")
            remotes = [r for r in remotes if r in ("origin", "upstream", tracked)] or remotes[:1]
        refs = [HEADS + name, *(f"{REMOTES}{remote}/{name}" for remote in remotes)]
        return [ref for ref in refs if ref in self._repo.branches]

    def _tips(self, refs: Sequence[str]) -> dict[str, str]:
        branches = self._repo.branches
        return {short_name(ref): branches[ref] for ref in refs if ref in branches}

    def _upstream(self, branch: str) -> str | None:
        remote = self._repo.config.get(f"branch.{branch}.remote")
        merge = self._repo.config.get(f"branch.{branch}.merge")
        if not remote or not merge:
            return None
        return merge if remote == "." else f"{REMOTES}{remote}/{merge.removeprefix(HEADS)}"

    def _reflog(self, ref: str) -> list[Move]:
        if ref not in self._reflogs:
            self._reflogs[ref] = reflog(self._repo, ref)
        return self._reflogs[ref]

    def _needs_fetch(self, problem: str) -> UnknownBase:
        repo = self._repo
        git, remote = ("git", "-C", repo.folder), next(iter(repo.config.remotes), "origin")
        deepen = ["--unshallow"] if repo.is_shallow else []
        fetch = pasteable(*git, "fetch", *deepen, remote, f"+{HEADS}*:{REMOTES}{remote}/*")
        set_head = pasteable(*git, "remote", "set-head", remote, "--auto")
        steps = fetch if self.default_branch else f"{fetch} and {set_head}"
        return UnknownBase(
            problem,
            f"Run {steps}, or name a base with --base."
            if repo.config.remotes
            else "Name a base with --base, or store one with `adiff base set`.",
            known=sorted(map(short_name, repo.branches))[:8],
        )
