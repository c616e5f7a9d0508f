"""What a front that stays open needs in order to keep up."""

import os

from gitreview.actions.session import Session
from gitreview.git.checkouts import branch_being_rebased, worktree_git_dir
from gitreview.store import binding, presence, unsent
from gitreview.store.presence import Doorbell as Doorbell


def doorbell(session: Session) -> Doorbell:
    """Rings when any review of the repository is written, or an agent comes, goes or takes."""
    return Doorbell(session.repo)


def is_listening(session: Session) -> bool:
    return session.key in presence.listened_to(session.repo)


def is_rebasing(session: Session) -> bool:
    """At this instant, not when the session was read."""
    worktree = session.view.worktree
    git_dir = worktree and worktree_git_dir(session.repo, worktree)
    return bool(git_dir and branch_being_rebased(git_dir))


def picked_up(session: Session) -> set[str]:
    """The wordings (`Turn.wording`) that an agent has been handed."""
    return presence.picked_up(session.repo, session.key)


def git_folders(session: Session) -> list[tuple[str, bool]]:
    """Where commits, checkouts and fetches show, each with whether to watch its subfolders."""
    repo = session.repo
    shallow = [repo.common_dir, repo.git_dir]
    deep = [os.path.join(repo.common_dir, name) for name in ("refs", "reftable", "worktrees")]
    found = {**dict.fromkeys(shallow, False), **dict.fromkeys(deep, True)}
    return [(folder, recursive) for folder, recursive in found.items() if os.path.isdir(folder)]


def ignored_folders(session: Session, worktree: str) -> list[str]:
    """Those that git ignores as a whole, such as `node_modules`, from the worktree's root."""
    asked = ("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    names = session.repo.git.using(worktree).run(*asked).split(b"\0")
    return [os.fsdecode(name[:-1]) for name in names if name.endswith(b"/")]


def unsent_texts(session: Session) -> dict[str, str]:
    former = binding.former_key(session.repo, session.target)
    return (unsent.read(session.repo, former) if former else {}) | unsent.read(
        session.repo, session.key
    )


def keep_unsent(session: Session, slot: str, text: str) -> None:
    """Keep half-typed text under a name of the caller's choosing. Empty text drops it."""
    try:
        if former := binding.former_key(session.repo, session.target):
            unsent.move(session.repo, former, session.key)
        unsent.write(session.repo, session.key, slot, text)
    except OSError as error:
        raise session.store.unwritable(error) from error
