"""Finding what is wrong in the stored refs, and mending what can be mended."""

import os
from collections.abc import Iterator

from msgspec import Struct

from gitreview.review.events import Event
from gitreview.store.layout import Place
from gitreview.store.logs import Log
from gitreview.store.store import Store, schema_violation
from gitreview.store.upkeep import replace_ref
from gitreview.text import name_text

_MOST_LISTED = 200
_MOST_ANCESTORS = 100


class Problem(Struct):
    ref: str
    private: bool
    file: str | None
    line: int | None
    reason: str
    repaired: bool = False


class Health(Struct):
    healthy: bool
    reviews: int
    events: int
    damaged: int
    problems: list[Problem]  # the first of them


def check(store: Store, *, repair: bool = False) -> Health:
    places = store.logs.all_places()
    problems: list[Problem] = []
    ids: set[tuple[str, str]] = set()
    for place, tip in places.items():
        log = store.logs.at(place, tip)
        ids.update((place.key, event.id) for event in log.events())
        found = list(_problems(log))
        if repair and not place.remote and any(mendable for _, mendable in found):
            with store.locked():
                _repair(store, log)
            for problem, mendable in found:
                problem.repaired = mendable
        problems += [problem for problem, _ in found]
    healthy = all(problem.repaired for problem in problems)
    reviews = len({place.key for place in places})
    return Health(healthy, reviews, len(ids), len(problems), problems[:_MOST_LISTED])


def _problems(log: Log) -> Iterator[tuple[Problem, bool]]:
    """Each with whether a repair would change it."""

    def problem(file: bytes | None, line: int | None, reason: str) -> Problem:
        name = None if file is None else name_text(file)
        return Problem(log.place.ref, log.place.home == "private", name, line, reason)

    for reason in log.problems:
        yield problem(None, None, reason), True
    for name, skipped in log.skipped():
        yield problem(name, skipped.number, skipped.reason), not skipped.from_newer_build
    first: dict[str, Event] = {}
    for name, event, line in log.lines():
        if violation := schema_violation(event, line):
            yield problem(name, None, f"event {event.id}: {violation}"), False
        twin = first.setdefault(event.id, event)
        if (type(twin), twin.author, twin.at) != (type(event), event.author, event.at):
            yield problem(name, None, f"two different events have the id {event.id}"), False


def _repair(store: Store, log: Log) -> None:
    """Rebuild the ref from what can be read of it and its history. Bad lines move to a file."""
    place = log.place
    sources = [log, *_last_whole(store, log)] if log.problems else [log]
    files: dict[bytes, dict[bytes, None]] = {}
    damaged = [f"# {place.ref} at {log.tip}".encode()]
    for source in sources:
        for name, _, line in source.lines():
            files.setdefault(name, {})[line] = None
        for name, skipped in source.skipped():
            if skipped.from_newer_build:
                files.setdefault(name, {})[skipped.line] = None
            else:
                damaged.append(skipped.line)
    with open(os.path.join(store.repo.adiff_dir, "damaged"), "ab") as kept:
        kept.write(b"\n".join([*damaged, b""]))
        kept.flush()
        os.fsync(kept.fileno())
    writer = store.writer(place.home)
    blobs = {name: writer.blob(b"\n".join([*lines, b""])) for name, lines in files.items()}
    pins = next((source.pins for source in sources if source.pins), None)
    parent = None if log.problems else log.tip
    replace_ref(store, place, log.tip, writer.commit_files(blobs, pins, parent))


def _last_whole(store: Store, log: Log) -> list[Log]:
    place: Place = log.place
    names = [f"{log.tip}~{back}" for back in range(1, _MOST_ANCESTORS)]
    for commit in store.logs.reader(place.home).describe(names):
        if commit and not (earlier := store.logs.at(place, commit.id)).problems:
            return [earlier]
    return []
