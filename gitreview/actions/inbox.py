"""What the agent is owed, and waiting for more of it."""

import contextlib
import threading
import time
from collections.abc import Callable, Iterable

from msgspec import Struct

from gitreview.actions.listing import Handed, handed
from gitreview.actions.session import Session
from gitreview.review.threads import Thread, Turn
from gitreview.store import presence

# Our own writers ring. This is for `git fetch`, and for sandboxes that hide the doorbell.
_POLL_SECONDS = 0.2


class Inbox(Struct):
    comments: list[Handed]
    others: int  # other people's turns that were left out


def owed(session: Session, *, everyone: bool = False) -> list[tuple[Thread, Turn]]:
    turns = [
        (thread, turn)
        for thread in session.review.threads
        for turn in (thread.owed() if everyone else thread.for_my_agent())
    ]
    return sorted(turns, key=lambda pair: (pair[1].event.clock, pair[1].id))


def take(session: Session, *, everyone: bool = False, wait: float | None = None) -> Inbox:
    """Hands the same comments over each time, until they are answered, settled or removed."""
    if wait:
        session = wait_until(session, lambda fresh: bool(owed(fresh, everyone=everyone)), wait)
    turns = owed(session, everyone=everyone)
    covered = {thread.id for thread, _ in turns}
    others = sum(len(t.owed()) for t in session.review.threads if t.id not in covered)
    inbox = Inbox(handed(session, turns), others)
    note_pickup(session, (turn for _, turn in turns))
    return inbox


def note_pickup(session: Session, turns: Iterable[Turn]) -> None:
    """Remember which wordings the agent has seen, so that its answers retire only those."""
    presence.record_pickup(session.repo, session.key, (turn.wording for turn in turns))


def wait_until(
    session: Session,
    ready: Callable[[Session], bool],
    seconds: float,
    cancelled: threading.Event | None = None,
) -> Session:
    """Listen as the review's agent. Returns the session that was ready, or the last one."""
    deadline = time.monotonic() + seconds
    with contextlib.closing(presence.Doorbell(session.repo, session.key)) as bell:
        session.reload_review()
        while not ready(session):
            while not (bell.wait(_within(deadline)) or session.reload_review()):
                if time.monotonic() >= deadline or (cancelled and cancelled.is_set()):
                    return session
            session = session.renewed()
    return session


def _within(deadline: float) -> float:
    return max(0.0, min(_POLL_SECONDS, deadline - time.monotonic()))
