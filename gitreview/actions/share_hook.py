"""Making plain `git fetch` and `git push` carry reviews."""

import sys

from msgspec import Struct

from gitreview.actions import sharing
from gitreview.actions.session import Address, Session, locate
from gitreview.actions.sharing import Transfer, Watch
from gitreview.errors import SetupFailed, ShareFailed, pasteable
from gitreview.git import hooks
from gitreview.git.repository import HEADS
from gitreview.store import fetching
from gitreview.store.layout import NOTES, STATE
from gitreview.text import name_bytes, name_text

_PYTHON = "adiff.python"  # an editor that runs git may not have adiff on its PATH


class Switched(Struct):
    remote: str | None  # None for all of them
    enabled: bool
    hook: str
    note: str | None = None


def enable(session: Session, remote: str | None = None) -> Switched:
    session.require_reviewer("turn sharing on")
    remote, repo = sharing.remote_for(session, remote), session.repo
    hook = hooks.PrePush(repo)
    try:
        hook.install()
    except OSError as error:
        raise _hook_failed(hook, error) from error
    repo.git.run("config", "--local", _PYTHON, sys.executable)
    setting = f"remote.{remote}.fetch"
    for refspec in fetching.refspecs(remote):
        if refspec not in repo.config.values.get(setting, ()):
            repo.git.run("config", "--local", "--add", name_bytes(setting), name_bytes(refspec))
    in_checkout = "Git's hooks are kept in this worktree, so ours shows in its diff until disabled."
    is_in_checkout = hook.path.is_relative_to(repo.folder) and not hook.path.is_relative_to(
        repo.common_dir
    )
    return Switched(remote, True, str(hook.path), in_checkout if is_in_checkout else None)


def disable(session: Session, remote: str | None = None) -> Switched:
    """With no remote named, for all of them. What has been fetched stays."""
    session.require_reviewer("turn sharing off")
    repo = session.repo
    leaving = repo.config.remotes if remote is None else [sharing.remote_for(session, remote)]
    unset, absent_too = ("config", "--local", "--fixed-value", "--unset-all"), (0, 5)
    for each in leaving:
        for refspec in sharing.our_refspecs(repo, each):
            setting = name_bytes(f"remote.{each}.fetch")
            repo.git.run(*unset, setting, name_bytes(refspec), ok=absent_too)
    hook = hooks.PrePush(repo)
    if not any(sharing.is_enabled(repo, each) for each in {*repo.config.remotes} - {*leaving}):
        repo.git.run("config", "--local", "--unset-all", _PYTHON, ok=absent_too)
        try:
            hook.remove()
        except OSError as error:
            raise _hook_failed(hook, error) from error
    return Switched(remote, False, str(hook.path))


def before_push(session: Session, remote: str, updates: bytes, watch: Watch) -> Transfer | None:
    """`updates` is what git gives the hook: a line for each ref that it is about to move."""
    rows = [row.rsplit(" ", 3) for row in name_text(updates).split("\n") if row]
    # Git has noted those refs' tips, so moving them first would make its own push fail.
    moves_ours = any(row[2].startswith((NOTES, STATE)) for row in rows)
    if moves_ours or not sharing.is_enabled(session.repo, remote):
        return None
    # Each branch that is being pushed, and its name on the remote.
    local, pushed = session.repo.branches, {}
    for source, commit, ref, _ in rows:
        if local.get(ref) == commit:
            pushed[ref.removeprefix(HEADS)] = ref.removeprefix(HEADS)
        elif source.startswith(HEADS) and ref.startswith(HEADS):
            pushed.setdefault(source.removeprefix(HEADS), ref.removeprefix(HEADS))
    if not rows and session.target.is_local_branch:
        pushed[session.target.name] = session.target.name
    reviews = {
        name: review
        for name in pushed
        if name != session.bases.default_branch and HEADS + name in local
        if sharing.unshared(review := locate(session.store, Address(branch=name)), remote)
    }
    if not reviews or not hooks.is_inside_a_real_push():
        return None
    if not rows and not sharing.remote_branches(session, remote, watch, session.target.name):
        return None
    going = [review for name, review in reviews.items() if pushed[name] == name]
    moved = sharing.push_reviews(session, going, remote, watch)
    for name in (name for name in reviews if pushed[name] != name):
        rename = pasteable("git", "-C", session.repo.folder, "branch", "-m", name, pushed[name])
        raise ShareFailed(
            f"A review goes by its branch's name, and {name} went to {remote} as {pushed[name]}.",
            f"To share it, run {rename} and push again.",
        )
    return moved


def _hook_failed(hook: hooks.PrePush, error: OSError) -> SetupFailed:
    return SetupFailed(
        f"{hook.path} could not be changed: {error.strerror}.",
        f"Allow writing to {hook.path.parent}, or use `adiff share push`, which needs no hook.",
    )
