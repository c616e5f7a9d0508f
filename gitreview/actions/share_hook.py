"""Making plain `git fetch` and `git push` carry reviews."""

import sys

from msgspec import Struct

from gitreview.actions import sharing
from gitreview.actions.session import Address, Session, locate
from gitreview.actions.sharing import Transfer, Watch
from gitreview.errors import SetupFailed
from gitreview.git import hooks
from gitreview.git.repository import HEADS
from gitreview.store import fetching
from gitreview.store.layout import NOTES, STATE
from gitreview.text import name_bytes, name_text

_PYTHON = "adiff.python"  # an editor that runs git may not have adiff on its PATH


class Switched(Struct):
    remote: str
    enabled: bool
    hook: str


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
    return Switched(remote, True, str(hook.path))


def disable(session: Session, remote: str | None = None) -> Switched:
    """With no remote named, for all of them. What has been fetched stays."""
    session.require_reviewer("turn sharing off")
    repo, chosen = session.repo, sharing.remote_for(session, remote)
    leaving = repo.config.remotes if remote is None else [chosen]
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
    return Switched(chosen, False, str(hook.path))


def before_push(session: Session, remote: str, updates: bytes, watch: Watch) -> Transfer | None:
    """`updates` is what git gives the hook: a line for each ref that it is about to move."""
    rows = [row.rsplit(" ", 3) for row in name_text(updates).split("\n") if row]
    # Git has noted those refs' tips, so moving them first would make its own push fail.
    moves_ours = any(row[2].startswith((NOTES, STATE)) for row in rows)
    if moves_ours or not sharing.is_enabled(session.repo, remote):
        return None
    local = session.repo.branches
    names = [ref.removeprefix(HEADS) for _, commit, ref, _ in rows if local.get(ref) == commit]
    if not rows and session.target.is_local_branch:
        names = [session.target.name]
    reviews = [
        review
        for name in names
        if name != session.bases.default_branch and HEADS + name in local
        if sharing.unshared(review := locate(session.store, Address(branch=name)), remote)
    ]
    if not reviews or not hooks.is_inside_a_real_push():
        return None
    if not rows and names[0] not in sharing.remote_branches(session, remote, watch, names[0]):
        return None
    return sharing.push_reviews(session, reviews, remote, watch)


def _hook_failed(hook: hooks.PrePush, error: OSError) -> SetupFailed:
    return SetupFailed(
        f"{hook.path} could not be changed: {error.strerror}.",
        f"Allow writing to {hook.path.parent}, or use `adiff share push`, which needs no hook.",
    )
