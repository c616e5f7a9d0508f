"""What each worktree has checked out, and the branches that no worktree has."""

import os
from pathlib import Path

from msgspec import Struct

from gitreview.git.repository import HEADS, REMOTES, Repository
from gitreview.text import name_text

DETACHED = "detached:"  # no branch's name has a colon


class Target(Struct, frozen=True):
    """What a review is of."""

    name: str  # a branch without its remote, or `detached:<worktree>`
    head: str | None  # None before the first commit
    worktree: str | None = None
    ref: str | None = None  # the branch's own ref, local or remote-tracking

    @property
    def is_local_branch(self) -> bool:
        return self.ref == HEADS + self.name


def opened_checkout(repo: Repository) -> Target:
    """What is checked out in the folder that the repository was opened from."""
    ref = _head_ref(repo, repo.git_dir)
    return _target(repo, repo.root, repo.git_dir, ref, repo.objects.commit("HEAD"))


def checkouts(repo: Repository) -> list[Target]:
    """Every worktree whose folder is still there, the main one first."""
    targets = []
    for block in repo.git.run("worktree", "list", "--porcelain", "-z").split(b"\0\0")[:-1]:
        facts = {key: value for key, _, value in (f.partition(b" ") for f in block.split(b"\0"))}
        folder = os.fsdecode(facts[b"worktree"])
        if folder == repo.git_dir and repo.root:  # git lists a submodule by its git folder
            folder = repo.root
        git_dir = worktree_git_dir(repo, folder)
        if b"bare" not in facts and git_dir:
            head = facts.get(b"HEAD", b"").decode()
            ref = name_text(facts[b"branch"]) if b"branch" in facts else None
            targets.append(_target(repo, folder, git_dir, ref, head if head.strip("0") else None))
    return targets


def worktree_git_dir(repo: Repository, folder: str) -> str | None:
    if folder == repo.root:
        return repo.git_dir
    marker = Path(folder, ".git")
    if marker.is_file():
        pointer = os.fsdecode(marker.read_bytes()).removeprefix("gitdir: ").rstrip("\r\n")
        marker = Path(folder, pointer)
    git_dir = os.path.realpath(marker)
    # The folder may have been given to another repository since.
    is_ours = Path(git_dir).is_relative_to(os.path.realpath(repo.common_dir))
    return git_dir if is_ours and marker.is_dir() else None


def find_branch(repo: Repository, name: str) -> Target | None:
    """`x` and `origin/x` are one review, read from the local branch where there is one."""
    name = name.removeprefix(HEADS).removeprefix(REMOTES)
    opened = opened_checkout(repo)
    if opened.worktree and name in (opened.name, "HEAD"):
        return opened
    present = checkouts(repo)
    spellings = [(name, repo.config.remotes)] + [
        (name.removeprefix(remote + "/"), [remote])
        for remote in repo.config.remotes
        if name.startswith(remote + "/")
    ]
    for branch, remotes in spellings:
        for target in present:
            if target.name == branch:
                return target
        for ref in [HEADS + branch, *(f"{REMOTES}{remote}/{branch}" for remote in remotes)]:
            if ref in repo.branches:
                return Target(branch, repo.branches[ref], ref=ref)
    return None


def all_branches(repo: Repository) -> list[Target]:
    """Each branch once: with its worktree, else the local one, else a remote's."""
    targets = {target.name: target for target in reversed(checkouts(repo))}
    for prefix in [HEADS, *(f"{REMOTES}{remote}/" for remote in repo.config.remotes)]:
        for ref, commit in repo.branches.items():
            name = ref.removeprefix(prefix)
            if name != ref and name not in targets:
                targets[name] = Target(name, commit, ref=ref)
    return sorted(targets.values(), key=lambda target: target.name)


def commit_named(repo: Repository, target: Target, revision: str) -> str | None:
    """HEAD means the target's, whichever worktree we were started in."""
    relative = target.head and revision[:4] == "HEAD" and revision[4:5] in ("", "~", "^")
    return repo.objects.commit(f"{target.head}{revision[4:]}" if relative else revision)


def _head_ref(repo: Repository, git_dir: str) -> str | None:
    if repo.uses_reftable:
        asked = ("--git-dir", git_dir, "symbolic-ref", "-q", "HEAD")
        return name_text(repo.git.run(*asked, ok=(0, 1)).rstrip()) or None
    head = Path(git_dir, "HEAD").read_bytes().rstrip()
    return name_text(head[5:]) if head.startswith(b"ref: ") else None


def _target(
    repo: Repository, folder: str | None, git_dir: str, ref: str | None, head: str | None
) -> Target:
    # HEAD is read again, for a rebase that has ended since it was found detached.
    if ref := ref or branch_being_rebased(git_dir) or _head_ref(repo, git_dir):
        return Target(ref.removeprefix(HEADS), head, folder, ref)
    return Target(detached_name(repo, git_dir), head, folder)


def detached_name(repo: Repository, git_dir: str) -> str:
    is_main = os.path.samefile(git_dir, repo.common_dir)
    return DETACHED + ("HEAD" if is_main else name_text(os.fsencode(os.path.basename(git_dir))))


def branch_being_rebased(git_dir: str) -> str | None:
    for state in ("rebase-merge", "rebase-apply"):
        try:
            ref = name_text(Path(git_dir, state, "head-name").read_bytes().rstrip())
        except FileNotFoundError:
            continue
        return ref if ref.startswith(HEADS) else None
    return None
