"""A review: the pure fold of a set of events. Their order and repetition do not matter."""

from collections.abc import Iterable, Set
from functools import cached_property
from typing import TypeVar

from gitreview.review import codec
from gitreview.review.branch import Archive, Bound, Named, SetBase, Theirs, Unarchive
from gitreview.review.conversation import Comment, InThread, Reply
from gitreview.review.events import Event, Me
from gitreview.review.threads import Thread, fold_threads
from gitreview.review.walkthroughs import stop_comments

Kind = TypeVar("Kind", bound=Event)
NEVER_ARCHIVED = (Archive, Unarchive, Bound, Named)
# No honest clone counts this far unseen, and following one that did would exhaust the clock.
_LONGEST_CLOCK_JUMP = 2**24


class Review:
    def __init__(self, stored: list[Event], private: Set[str], me: Me, archived: Set[str]) -> None:
        self.stored = stored  # every event, in order
        self.private = private  # the ids of those that only this clone holds
        self.me = me
        self.archived = archived
        self.events = [e for e in stored if e.id not in archived] if archived else stored

    def of(self, *kinds: type[Kind]) -> list[Kind]:
        """The events of these kinds, in order."""
        return [event for event in self.events if isinstance(event, kinds)]

    def last(self, kind: type[Kind]) -> Kind | None:
        return next((event for event in reversed(self.events) if isinstance(event, kind)), None)

    @cached_property
    def threads_and_stops(self) -> dict[str, Thread]:
        """Also has each walkthrough stop and note that nobody has replied to."""
        stops = stop_comments(self.events)
        private = {*self.private, *(stop.id for stop in stops if stop.batch in self.private)}
        # A stored comment wins over a fetched stop that claims its id.
        by_id = {root.id: root for root in [*stops, *self.of(Comment)]}
        roots = sorted(by_id.values(), key=lambda root: root.clock)
        return fold_threads(roots, self.events, private, self.me)

    @cached_property
    def threads(self) -> list[Thread]:
        """Oldest first, removed ones included."""
        folded = self.threads_and_stops.values()
        return [thread for thread in folded if not thread.comment.stop or len(thread.turns) > 1]

    @property
    def base(self) -> str | None:
        chosen = self.last(SetBase)
        return chosen.ref if chosen else None

    @property
    def theirs(self) -> bool:
        said = self.last(Theirs)
        return bool(said and said.on)

    @property
    def is_empty(self) -> bool:
        return all(isinstance(event, NEVER_ARCHIVED) for event in self.events)

    @property
    def next_clock(self) -> int:
        clock = 0
        for event in self.stored:
            if event.clock - clock > _LONGEST_CLOCK_JUMP:
                break
            clock = event.clock
        return clock + 1

    def archive(self) -> "Review":
        """What has been put away, as a review of its own."""
        current = {event.id for event in self.events}
        return Review(self.stored, self.private, self.me, current)

    def emptied(self) -> "Review":
        """As it would be with everything archived."""
        every = {event.id for event in self.stored if not isinstance(event, NEVER_ARCHIVED)}
        return Review(self.stored, self.private, self.me, every)


def fold(shared: Iterable[Event], private: Iterable[Event], me: Me) -> Review:
    by_id: dict[str, Event] = {}
    _gather(shared, by_id)
    shared_ids = set(by_id)
    _gather(private, by_id)
    stored = sorted(by_id.values(), key=lambda event: (event.clock, event.id))
    return Review(stored, by_id.keys() - shared_ids, me, _archived(stored))


def _gather(events: Iterable[Event], by_id: dict[str, Event]) -> None:
    for event in events:
        first = by_id.setdefault(event.id, event)
        if first is not event and first != event:
            by_id[event.id] = min(first, event, key=_precedence)


def _precedence(event: Event) -> tuple[bool, bool, int, bytes]:
    """Of two copies of one id: the released, the whole, then any that every clone agrees on."""
    held, withheld = getattr(event, "hold", False), getattr(event, "withheld", False)
    return held, withheld, event.clock, codec.encode(event)


def _archived(events: list[Event]) -> set[str]:
    archives = [e for e in events if isinstance(e, Archive) and e.voice == "reviewer"]
    if not archives:
        return set()
    undone = {i for event in events if isinstance(event, Unarchive) for i in event.retires}
    named = {i for archive in archives if archive.id not in undone for i in archive.retires}
    # A reply that the archiver had not seen brings its thread back.
    revived = {e.thread for e in events if isinstance(e, Reply) and e.id not in named}
    return {
        event.id
        for event in events
        if event.id in named and not isinstance(event, NEVER_ARCHIVED)
        if (event.thread if isinstance(event, InThread) else event.id) not in revived
    }
