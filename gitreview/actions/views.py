"""Views: which diff of a review is meant."""

from typing import TYPE_CHECKING

from msgspec import Struct

from gitreview.errors import BadOption, UnknownBase, nearest, pasteable
from gitreview.git.bases import Base
from gitreview.git.checkouts import commit_named
from gitreview.git.repository import short_name

if TYPE_CHECKING:
    from gitreview.actions.session import Session

BRANCH_VIEW = "branch"
SPELLINGS = "working, commit:REV, range:OLDEST..NEWEST, against:REV, pr:N or walkthrough:ID"


class View(Struct, frozen=True):
    name: str  # with its revisions resolved, so that it means the same later
    head: str | None  # the commit that the new side is, or builds on
    worktree: str | None = None  # where the new side is a folder's present content
    base: Base | None = None  # None for the branch's own
    tree: str | None = None  # where the new side is a tree other than the head's


def resolve_view(session: "Session", name: str) -> View:
    target, repo = session.target, session.repo
    kind, _, argument = name.partition(":")
    if name == BRANCH_VIEW:
        return View(name, target.head, target.worktree)
    if name == "working":
        base = Base("HEAD", "set", target.head or repo.empty_tree)
        return View(name, target.head, target.worktree, base)
    if kind == "against" and argument:
        return View(name, target.head, target.worktree, session.bases.named(target, argument))
    if kind == "commit" and argument:
        commit = _commit(session, argument)
        return View(f"commit:{commit}", commit, base=_before(session, commit))
    oldest, _, newest = argument.partition("..")
    if kind == "range" and oldest and newest:
        oldest, newest = _commit(session, oldest), _commit(session, newest)
        if not session.bases.is_ancestor(oldest, newest):
            raise BadOption(
                f"{name} is no range: its first commit is not an ancestor of its last.",
                "Name the oldest commit first. Both ends are part of the range.",
            )
        return View(f"range:{oldest}..{newest}", newest, base=_before(session, oldest))
    if kind == "walkthrough" and argument:
        from gitreview.actions.walkthroughs import walkthrough_view

        return walkthrough_view(session, argument)
    raise BadOption(f"There is no view called {name}.", f"--review takes {SPELLINGS}.")


def _commit(session: "Session", revision: str) -> str:
    repo, head = session.repo, session.target.head
    commit = commit_named(repo, session.target, revision)
    if commit is None:
        log = pasteable("git", "-C", repo.folder, "log", "--oneline", head or "HEAD")
        raise UnknownBase(
            f"There is no commit called {revision}.",
            f"Run {log} for the commits.",
            known=nearest(revision, map(short_name, repo.branches)),
        )
    return commit


def _before(session: "Session", commit: str) -> Base:
    repo = session.repo
    parent, (stored,) = repo.objects.commit(commit + "^"), repo.objects.read([commit])
    if parent is None and stored and stored.content.split(b"\n")[1].startswith(b"parent "):
        deepen = pasteable("git", "-C", repo.folder, "fetch", "--deepen=1")
        raise UnknownBase(
            f"This shallow clone lacks the parent of {commit[:8]}.", f"Run {deepen}.", known=[]
        )
    return Base(commit[:8] + "^", "set", parent or repo.empty_tree)
