"""The feedback epoch, and waiting for it to move in any open project."""

import select
import threading
import time

from gitreview.actions import inbox
from gitreview.actions.agents.projects import Desk, Identity
from gitreview.actions.agents.viewers import running_viewers
from gitreview.review.conversation import Accept, Comment, Edit, Reopen, Reply, Restore
from gitreview.review.fold import Review
from gitreview.store.presence import Doorbell

_POLL_SECONDS = 0.2


def count(review: Review) -> int:
    """How often I have handed my agent something. No later event takes any of it back."""
    mine = [e for e in review.stored if e.voice == "reviewer" and review.me.wrote(e)]
    sent = {e.id: e.clock for e in mine if isinstance(e, Comment | Reply) and not e.hold}
    # A turn is released with a later clock than whatever was done to it while it was held.
    reworded = sum(
        isinstance(e, Edit) and not e.quiet and e.clock > sent.get(e.turn, e.clock) for e in mine
    )
    restored = sum(isinstance(e, Restore) and e.clock > sent.get(e.thread, e.clock) for e in mine)
    return len(sent) + reworded + restored + sum(isinstance(e, Accept | Reopen) for e in mine)


def epoch(desk: Desk) -> int:
    """A project goes on counting after its tab is closed, or the sum would go back."""
    counts = {project.identity: count(project.live.review) for project in desk.readable}
    with desk.workspace.lock:
        desk.workspace.feedback.update(counts)
        return sum(desk.workspace.feedback.values())


def wait(
    desk: Desk, since: int | None, seconds: float, cancelled: threading.Event
) -> tuple[Desk, bool]:
    """The desk as it is in the end, and whether there is feedback.

    With no epoch to compare, or with one that counted projects that are no longer open, whatever
    is still owed an answer is feedback.
    """
    deadline = time.monotonic() + seconds
    desk.require_readable()
    if since is None or since > epoch(desk):
        if any(inbox.owed(project.live) for project in desk.readable):
            return desk, True
        since = epoch(desk)
    bells: dict[Identity, Doorbell] = {}
    try:
        while epoch(desk) <= since:
            _listen(desk, bells)
            if not _await_change(desk, list(bells.values()), deadline, cancelled):
                return desk, False
            desk = Desk(desk.workspace)
        return desk, True
    finally:
        for bell in bells.values():
            bell.close()


def _listen(desk: Desk, bells: dict[Identity, Doorbell]) -> None:
    sessions = {project.identity: project.live for project in desk.readable}
    for left in bells.keys() - sessions.keys():
        bells.pop(left).close()
    for new in sessions.keys() - bells.keys():
        bells[new] = Doorbell(sessions[new].repo, sessions[new].key)


def _await_change(
    desk: Desk, bells: list[Doorbell], deadline: float, cancelled: threading.Event
) -> bool:
    """Writers ring. Looking is for what came before the bell, for `git fetch` and for new tabs."""
    opened = list(desk.workspace.opened)
    while not cancelled.is_set():
        if any(project.live.reload_review() for project in desk.readable):
            return True
        if running_viewers() != desk.running or desk.workspace.opened != opened:
            return True
        if (left := deadline - time.monotonic()) <= 0:
            break
        if rung := select.select(bells, [], [], min(left, _POLL_SECONDS))[0]:
            for bell in rung:
                bell.wait(0)
            return True
    return False
