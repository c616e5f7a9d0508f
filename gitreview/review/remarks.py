"""What I did with a pull request's own threads. Accepting one is a comment that names it."""

import hashlib
from collections.abc import Iterable

from gitreview.review.events import Event
from gitreview.review.values import Id


class Dismissed(Event, frozen=True, tag="remark-dismiss"):
    remark: Id


class Undismissed(Event, frozen=True, tag="remark-restore"):
    remark: Id


KINDS = (Dismissed, Undismissed)


def remark_id(node: str) -> str:
    """The same for a thread however often, and in whichever clone, it is read."""
    return hashlib.sha256(node.encode()).hexdigest()[:12]


def fold_dismissed(events: Iterable[Event]) -> set[str]:
    dismissed: set[str] = set()
    for event in events:
        if isinstance(event, Dismissed):
            dismissed.add(event.remark)
        elif isinstance(event, Undismissed):
            dismissed.discard(event.remark)
    return dismissed
