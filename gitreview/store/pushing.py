"""Sending reviews: one new commit on each of the remote's tips.

A local commit is never sent, nor made a parent of one that is: its history has every wording.
"""

import random
import re
import time
from collections import Counter
from collections.abc import Mapping, Set

from msgspec import Struct
from msgspec.structs import replace

from gitreview.errors import ShareFailed, pasteable
from gitreview.git.transport import Link, Update
from gitreview.review import codec
from gitreview.review.events import Event, Home, Me
from gitreview.review.outgoing import outgoing
from gitreview.store import fetching
from gitreview.store.layout import SHARED_HOMES, Place, fetched_places
from gitreview.store.logs import Log
from gitreview.store.store import Store, safe_name
from gitreview.store.upkeep import replace_ref

_ATTEMPTS = 30
_ATTEMPTS_ON_ONE_TIP = 4
_REVIEWS_AT_ONCE = 200  # keeps git's command line short enough
_BUSY = re.compile(
    "cannot lock|failed to lock|failed to update|stale info|incorrect old|already exists"
)


class Parcel(Struct):
    """What one review has for one remote."""

    lines: dict[Home, dict[bytes, list[bytes]]]
    events: Counter[Home]


class Pushed(Struct):
    """Counts of events, by key."""

    sent: Counter[str]
    received: Counter[str]


def parcel(store: Store, own: list[Log], theirs: list[Log], archived: Set[str]) -> Parcel:
    here = {id(event): (event, line) for log in own for _, event, line in log.lines()}
    there = (event for log in theirs for event in log.events())
    me = Me(store.repo.config.author, None)
    events: list[Event] = outgoing((event for event, _ in here.values()), there, archived, me)
    packed = Parcel({home: {} for home in SHARED_HOMES}, Counter())
    for event in events:
        packed.events[event.home] += fetching.count([event])
        # The stored line may have fields that only a newer build knows.
        line = here[id(event)][1] if id(event) in here else codec.encode(event)
        packed.lines[event.home].setdefault(store.file_name(event, event.home), []).append(line)
    present = {skipped.line for log in theirs for _, skipped in log.skipped()}
    for log in own:
        for name, skipped in log.skipped():
            if skipped.from_newer_build and skipped.line not in present:
                packed.lines[log.place.home].setdefault(name, []).append(skipped.line)
                packed.events[log.place.home] += 1
    return packed


def push(store: Store, link: Link, archived: Mapping[str, Set[str]]) -> Pushed:
    """Send the review of each key in `archived`, which has the ids that it has put away."""
    pushed, keys = Pushed(Counter(), Counter()), list(archived)
    for key in keys:
        store.absorb(key)
    for each in link.push_links():
        sent = Counter[str]()
        for at in range(0, len(keys), _REVIEWS_AT_ONCE):
            part = {key: archived[key] for key in keys[at : at + _REVIEWS_AT_ONCE]}
            _push_until_taken(store, each, part, Pushed(sent, pushed.received))
        pushed.sent |= sent
    return pushed


class _Offer(Struct, frozen=True):
    place: Place  # the fetched copy
    update: Update
    events: int


def _push_until_taken(
    store: Store, link: Link, archived: Mapping[str, Set[str]], pushed: Pushed
) -> None:
    """Build on the tips that were last fetched, so that the usual push is one round trip."""
    keys, unmoved = list(archived), 0
    for attempt in range(_ATTEMPTS):
        offers = {
            Place(key, offer.place.home).ref: offer
            for key in keys
            for offer in _offers(store, link.remote, key, archived[key])
        }
        refused = link.push({ref: offer.update for ref, offer in offers.items()}) if offers else {}
        for offer in (offer for ref, offer in offers.items() if ref not in refused):
            _record(store, offer)
            pushed.sent[offer.place.key] += offer.events
        if not refused:
            return
        keys = list(dict.fromkeys(offers[ref].place.key for ref in refused))
        time.sleep(random.uniform(0, 0.05 * min(attempt, 10)))
        pushed.received.update(fetching.fetch(store, link, keys))
        if all(store.logs.tip(offers[ref].place) == offers[ref].update.old for ref in refused):
            unmoved += 1
            ref, reason = next(iter(refused.items()))
            if unmoved >= _ATTEMPTS_ON_ONE_TIP or not _BUSY.search(reason):
                raise _refusal(link, ref, reason)
    raise ShareFailed(
        f"Others kept pushing the same review to {link.remote} first.",
        "Run the command again.",
        retriable=True,
    )


def _offers(store: Store, remote: str, key: str, archived: Set[str]) -> list[_Offer]:
    """A tip with nothing to add is offered as it is, which finds out whether it is still there."""
    own = store.logs.read([Place(key, home) for home in SHARED_HOMES])
    theirs = store.logs.read(fetched_places(key, [remote]))
    packed, offers = parcel(store, own, theirs, archived), []
    for log in theirs:
        new, lines = log.tip, packed.lines[log.place.home]
        if lines and (packed.events.total() or any(each.tip for each in theirs)):
            new = _commit(store, log, lines) or log.tip
        if new:
            offers.append(_Offer(log.place, Update(log.tip, new), packed.events[log.place.home]))
    return offers


def _commit(store: Store, log: Log, lines: Mapping[bytes, list[bytes]]) -> str | None:
    remote, ref = log.place.remote or "", Place(log.place.key, log.place.home).ref
    if log.tip and store.repo.objects.commit(log.tip) != log.tip:
        delete = pasteable("git", "-C", store.repo.folder, "push", "--no-verify", remote, ":" + ref)
        again = pasteable(
            "adiff", "share", "fetch", "--repo", store.repo.folder, "--remote", remote
        )
        raise ShareFailed(
            f"{ref} on {remote} is not a commit, so nothing can be added to it.",
            f"Delete it with {delete}, run {again}, and push the review again.",
        )
    files = [replace(file, name=safe_name(file.name, log)) for file in log.files]
    with store.locked():
        return store.writer(log.place.home).commit(replace(log, files=files), lines, {})


def _record(store: Store, offer: _Offer) -> None:
    """Note the remote's new tip, where git has not: it does so only once sharing is enabled."""
    place, old, new = offer.place, offer.update.old, offer.update.new
    if old != new and store.logs.tip(place) == old:
        with store.locked():
            replace_ref(store, place, old, new)


def _refusal(link: Link, ref: str, reason: str) -> ShareFailed:
    remotes = pasteable("git", "-C", link.repo.folder, "remote", "--verbose")
    return ShareFailed(
        f"{link.remote} refused {ref}: {reason}",
        "The review is safe in this clone. Have the remote allow pushes to refs/notes/adiff/* and "
        f"refs/adiff/*, or share through another with --remote: {remotes} lists them.",
        retriable=bool(_BUSY.search(reason)),
    )
