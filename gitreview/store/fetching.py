"""Bringing a remote's reviews in, and copying them to where the remote cannot take them back."""

import contextlib
import os
import re
import time
from collections import Counter
from collections.abc import Collection, Iterable
from pathlib import Path

from gitreview.errors import ShareFailed
from gitreview.git.transport import Link
from gitreview.review.branch import Named
from gitreview.review.events import Event
from gitreview.store import locks
from gitreview.store.layout import KEY, SHARED_HOMES, Place, fetched_places
from gitreview.store.logs import Log
from gitreview.store.store import Store

EVERY_KEY = ""
_LOST_A_RACE = re.compile("cannot lock|unable to update local|incorrect old|already exists")
_PATIENCE_SECONDS = 3.0


def refspecs(remote: str, key: str = EVERY_KEY) -> list[str]:
    """Patterns even for one key, since git fails on a plain name that the remote lacks."""
    return [f"+{Place(key, h).ref}*:{Place(key, h, remote).ref}*" for h in SHARED_HOMES]


def count(events: Iterable[Event]) -> int:
    """The events that someone did something to cause."""
    return len({event.id for event in events if not isinstance(event, Named)})


def news(own: Iterable[Log], fetched: Iterable[Log]) -> int:
    known = {event.id for log in own for event in log.events()}
    return count(event for log in fetched for event in log.events() if event.id not in known)


def fetch(store: Store, link: Link, keys: Collection[str] | None = None) -> Counter[str]:
    """Fetch these reviews, or all. Returns how many events each gained."""
    if not os.access(store.repo.common_dir, os.W_OK):
        raise store.unwritable(PermissionError("it is read-only"))
    # What an earlier `git fetch` brought goes first: this one may find it deleted or rewound.
    gained = _absorb(store, link, keys)
    wanted = [spec for key in keys or [EVERY_KEY] for spec in refspecs(link.remote, key)]
    deadline = None
    while True:
        try:
            link.fetch(wanted)
        except ShareFailed as failure:
            deadline = deadline or time.monotonic() + _PATIENCE_SECONDS
            if not _LOST_A_RACE.search(failure.message) or time.monotonic() > deadline:
                raise
            _wait_for_locks(store, link.remote)
        else:
            return gained + _absorb(store, link, keys)


def peek(store: Store, link: Link, known: dict[Place, str], key: str | None) -> dict[Place, str]:
    """The remote's tips, readable but not stored. `known` has the tips that are here already."""
    patterns = [Place(key or "*", home).ref for home in SHARED_HOMES]
    tips = {
        Place(name, home, link.remote): tip
        for ref, tip in link.list_refs(*patterns).items()
        if KEY.fullmatch(name := ref.rpartition("/")[2])
        for home in SHARED_HOMES
        if Place(name, home).ref == ref
    }
    if moved := [Place(p.key, p.home).ref for p, tip in tips.items() if known.get(p) != tip]:
        link.peek(moved)
    return tips


def _wait_for_locks(store: Store, remote: str) -> None:
    """Another fetch is at work, or one was killed."""
    time.sleep(0.05)
    fetched = Path(store.repo.common_dir, Place("", "notes", remote).ref).parent
    for lock in locks.found_under(fetched, "*/*.lock"):
        locks.wait_or_clear(store.repo, lock)


def _absorb(store: Store, link: Link, keys: Collection[str] | None) -> Counter[str]:
    if keys is not None:
        return Counter({key: _absorb_review(store, link.remote, key) for key in keys})
    # Reading every review on each fetch would be slow, so a cache lists the tips that are done.
    cache = Path(store.repo.adiff_dir, "absorbed")
    done = set(cache.read_text("ascii", "replace").split("\n")) if cache.is_file() else set()
    tips = store.logs.all_places()
    entries = {
        place: f"{place.key} {tip}" for place, tip in tips.items() if place.remote is not None
    }
    pending = {
        place.key: None
        for place, entry in entries.items()
        if place.remote == link.remote
        if entry not in done or Place(place.key, place.home) not in tips
    }
    gained, started = Counter[str](), time.monotonic()
    for number, key in enumerate(pending, 1):
        gained[key] = _absorb_review(store, link.remote, key)
        if link.watch.progress and time.monotonic() - started > 1:
            link.watch.progress(f"Storing reviews: {number}/{len(pending)}")
    if pending:
        kept = [e for p, e in entries.items() if e in done or p.remote == link.remote]
        with contextlib.suppress(OSError):
            cache.write_text("\n".join(kept))
    return gained


def _absorb_review(store: Store, remote: str, key: str) -> int:
    own = store.logs.read([Place(key, home) for home in SHARED_HOMES])
    gained = news(own, store.logs.read(fetched_places(key, [remote])))
    store.absorb(key)
    return gained
