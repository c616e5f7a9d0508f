"""Finding what is wrong in the stored refs, and mending what can be mended."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from gitreview.review.events import Event
from gitreview.store.layout import HOMES, KEPT, KEY, Place, commit_message
from gitreview.store.logs import Log
from gitreview.store.store import Store, schema_violation
from gitreview.store.upkeep import replace_ref
from gitreview.text import name_text

_NO_COMMIT = "the ref names no commit that can be read"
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
    problems: list[Problem] = []
    for place in _destroyed(store):
        problems.append(Problem(place.ref, place.home == "private", None, None, _NO_COMMIT, repair))
        if repair:
            with store.locked():
                os.unlink(os.path.join(store.logs.git_dir(place.home), place.ref))
                (log,) = store.logs.read([place])  # git's packed refs may have an older tip
                _rebuild(store, log, [log, *_dangling(store, place)], None)
    places = {p: tip for p, tip in store.logs.all_places().items() if p.remote != KEPT}
    ids: set[tuple[str, str]] = set()
    for place, tip in places.items():
        log = store.logs.at(place, tip)
        ids.update((place.key, event.id) for event in log.events())
        found = list(_problems(log))
        if repair and not place.remote and any(mendable for _, mendable in found):
            with store.locked():
                earlier = _last_whole(store, log) if log.problems else []
                _rebuild(store, log, [log, *earlier], None if log.problems else log.tip)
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


def _rebuild(store: Store, log: Log, sources: list[Log], parent: str | None) -> None:
    """Make the ref hold all that can be read of the sources. Bad lines move to a file."""
    place = log.place
    kept = Place(place.key, place.home, KEPT)
    sources = [*sources, store.logs.read([place, kept])[1]]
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
    with open(os.path.join(store.repo.adiff_dir, "damaged"), "ab") as aside:
        aside.write(b"\n".join([*damaged, b""]))
        aside.flush()
        os.fsync(aside.fileno())
    writer = store.writer(place.home)
    blobs = {name: writer.blob(b"\n".join([*lines, b""])) for name, lines in files.items()}
    pins = next((source.pins for source in sources if source.pins), None)
    replace_ref(store, place, log.tip, writer.commit_files(place, blobs, pins, parent))
    if tip := store.logs.tip(kept):
        replace_ref(store, kept, tip, store.logs.tip(place))


def _destroyed(store: Store) -> list[Place]:
    """Git leaves an empty or garbled ref out of its lists."""
    found = []
    for home in HOMES:
        for file in Path(store.logs.git_dir(home), Place("", home).ref).glob("*"):
            place = Place(file.name, home)
            if KEY.fullmatch(file.name) and not store.logs.reader(home).commit(place.ref):
                found.append(place)
    return found


def _dangling(store: Store, place: Place) -> list[Log]:
    asked = ("fsck", "--connectivity-only", "--no-reflogs", "--no-progress")
    report = store.logs.git(place.home).start(*asked).result().out.decode(errors="replace")
    commits = store.logs.reader(place.home).read(re.findall(r"dangling commit (\w+)", report))
    ours = [each for each in commits if each and each.content.endswith(commit_message(place))]
    return [store.logs.at(place, commit.id) for commit in ours]


def _last_whole(store: Store, log: Log) -> list[Log]:
    place: Place = log.place
    names = [f"{log.tip}~{back}" for back in range(1, _MOST_ANCESTORS)]
    for commit in store.logs.reader(place.home).describe(names):
        if commit and not (earlier := store.logs.at(place, commit.id)).problems:
            return [earlier]
    return []
