"""The branches as rows of the home screen. For a worker."""

from gitreview.actions.branches import Branch, list_branches
from gitreview.actions.session import Address, Session
from gitreview.tui.snapshot import Entry
from gitreview.tui.talks import YOURS
from gitreview.tui.view.home import DONE, TO_READ, WITH_AGENT


def branches(session: Session, everything: bool) -> list[Entry]:
    found = list_branches(session.store.renewed(), everything=everything)
    found.sort(key=lambda each: (-each.threads.question, -each.unread, each.branch))
    entries = (_entry(session, branch) for branch in found)
    return [e for e in entries if everything or e.files or e.waiting or e.note or e.listening]


def _entry(session: Session, branch: Branch) -> Entry:
    threads = branch.threads
    counts = (threads.question, threads.answered, threads.held, threads.sent)
    waiting = zip(counts, ("asks you", "answered", "held", "sent"), strict=True)
    if branch.waits_for == "reviewer":
        group = YOURS if any(counts) else TO_READ
    else:
        group = WITH_AGENT if branch.waits_for else TO_READ if branch.problem else DONE
    return Entry(
        Address(session.repo.folder, branch=branch.branch),
        group,
        branch.branch,
        branch.base or "",
        *(branch.files, branch.added, branch.removed),
        left=max(branch.files - branch.reviewed, bool(branch.left)),
        waiting=tuple((count, state) for count, state in waiting if count),
        note=branch.problem or "",
        worktree=branch.path,
        listening=branch.listening,
    )
