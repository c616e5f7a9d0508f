"""The reviews of one repository: loading one, and adding events to it."""

import contextlib
import copy
import os
import re
import time
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
from msgspec import Struct

from gitreview import limits, schema
from gitreview.errors import StoreUnwritable, TooLarge, Unexpected, pasteable
from gitreview.git.repository import Repository
from gitreview.review import codec
from gitreview.review.events import FORMAT, Event, Home, Me, Said, Stamp, kind_of
from gitreview.review.fold import Review, fold
from gitreview.review.values import Voice
from gitreview.store import layout, locks, presence
from gitreview.store.layout import Place
from gitreview.store.logs import Log, Logs

if TYPE_CHECKING:
    from gitreview.store.writer import Writer

_NOTE_NAME = re.compile(rb"[0-9a-f]{40}|[0-9a-f]{64}")
_WRITES_BETWEEN_PACKS = 64


def new_id() -> str:
    return os.urandom(6).hex()


class Loaded(Struct, frozen=True):
    logs: list[Log]
    review: Review


class Writing:
    """What one action adds to a review. Nothing is stored until its plan has returned."""

    def __init__(self, review: Review, voice: Voice, clone: str) -> None:
        self.review = review
        self.events: list[tuple[Home, Event]] = []
        self.pins: list[str] = []
        self._voice, self._clone = voice, clone
        self._clock = review.next_clock - 1

    def stamp(self, id: str | None = None) -> Stamp:
        """The fields that every event has: `Settle(**writing.stamp(), ...)`."""
        self._clock += 1
        seconds, nanoseconds = divmod(time.time_ns(), 10**9)
        at = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(seconds))
        return Stamp(
            v=FORMAT,
            id=id or new_id(),
            author=self.review.me.author,
            voice=self._voice,
            clone=self._clone,
            at=f"{at}.{nanoseconds // 10**6:03}Z",
            clock=self._clock,
        )

    def add(self, event: Event, *, private: bool = False) -> None:
        self.events.append(("private" if private else event.home, event))

    def pin(self, *blobs: str | None) -> None:
        """Keep this content in the private repository, where the project's gc cannot take it."""
        self.pins += filter(None, blobs)


class Store:
    def __init__(self, repo: Repository) -> None:
        self.repo = repo
        self.logs = Logs(repo)
        self._new_clone = new_id()

    def renewed(self) -> "Store":
        fresh = copy.copy(self)
        fresh.repo = self.repo.renewed()
        return fresh

    def close(self) -> None:
        self.logs.close()
        self.repo.close()

    def places(self, key: str, former_key: str | None = None) -> list[Place]:
        config = self.repo.config
        refspecs = (s for r in config.remotes for s in config.values.get(f"remote.{r}.fetch", ()))
        remotes = dict.fromkeys(
            [*config.remotes, *filter(None, map(layout.fetched_under, refspecs))]
        )
        return [
            place
            for each in filter(None, (key, former_key))
            for place in (*layout.own_places(each), *layout.fetched_places(each, remotes))
        ]

    def load(self, places: list[Place]) -> Loaded:
        logs = self.logs.read(places)
        for log in logs:
            self.logs.require_whole(log)
        return self.folded(logs)

    def folded(self, logs: list[Log]) -> Loaded:
        shared = (e for log in logs if log.place.home != "private" for e in log.events())
        private = (e for log in logs if log.place.home == "private" for e in log.events())
        return Loaded(logs, fold(shared, private, Me(self.repo.config.author, self._clone_id())))

    def is_current(self, loaded: Loaded) -> bool:
        return all(self.logs.tip(log.place) == log.tip for log in loaded.logs)

    def begin(self, review: Review, voice: Voice) -> Writing:
        return Writing(review, voice, self._clone_id() or self._new_clone)

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """One adiff writes at a time. Git's own writers are met by compare-and-swap."""
        try:
            with locks.exclusive(self.repo, "writing") as cut_short:
                if cut_short:
                    locks.clear_half_written_objects(self.repo)
                yield
        except OSError as error:
            raise self.unwritable(error) from error
        presence.ring(self.repo)

    def unwritable(self, error: OSError) -> StoreUnwritable:
        return StoreUnwritable(
            f"The review cannot be written in {self.repo.common_dir}: {error.strerror or error}.",
            f"Allow writing to {self.repo.common_dir} and check that its disk has room, or use the "
            f"MCP tools of {pasteable('adiff', 'mcp')}, which run outside an agent's sandbox.",
        )

    def writer(self, home: Home) -> "Writer":
        from gitreview.store.writer import Writer

        return Writer(self.repo, self.logs, home)

    def save(self, key: str, writing: Writing, loaded: Loaded) -> None:
        """Under the lock, store the new events, with whatever else `loaded` has that `key` lacks.

        Pins go first, so that no event ever names content that is not kept.
        """
        additions = _absorbable(key, loaded.logs)
        for home, event in writing.events:
            additions[home].setdefault(self.file_name(event, home), []).append(_checked_line(event))
        if self._clone_id() is None:
            from gitreview.store.writer import write_durably

            write_durably(os.path.join(self.repo.adiff_dir, "clone"), self._new_clone.encode())
        pins = self.repo.objects.blobs([*writing.pins, *self._pinned_elsewhere(key, loaded)])
        for home in reversed(layout.HOMES):
            pinned = pins if home == "private" else {}
            if additions[home] or pinned:
                self.writer(home).append(Place(key, home), additions[home], pinned)
        if any(event.clock % _WRITES_BETWEEN_PACKS == 0 for _, event in writing.events):
            from gitreview.store.upkeep import pack_and_maintain

            pack_and_maintain(self, key)

    def absorb(self, key: str) -> None:
        """Copy what was fetched into the local refs, so that a pruned remote takes nothing away."""
        places = self.places(key)
        if any(_absorbable(key, self.logs.read(places)).values()):
            with self.locked():
                loaded = self.load(places)
                self.save(key, self.begin(loaded.review, "reviewer"), loaded)

    def file_name(self, event: Event, home: Home) -> bytes:
        if home == "notes" and isinstance(event, Said):
            fits = event.commit and len(event.commit) == len(self.repo.empty_tree)
            return (event.commit if event.commit and fits else self.repo.empty_tree).encode()
        return layout.file_for_clock(event.clock)

    def _pinned_elsewhere(self, key: str, loaded: Loaded) -> list[str]:
        from gitreview.store.writer import pinned_blobs

        trees = [log.pins for log in loaded.logs if log.pins and log.place.key != key]
        return [blob for tree in trees for blob in pinned_blobs(self.logs.reader("private"), tree)]

    def _clone_id(self) -> str | None:
        try:
            stored = Path(self.repo.adiff_dir, "clone").read_text("ascii", "replace").strip()
        except OSError:
            return None
        return stored if re.fullmatch("[0-9a-f]{12}", stored) else None


def schema_violation(event: Event, line: bytes) -> str | None:
    try:
        plain = msgspec.json.decode(line)
    except (ValueError, RecursionError) as error:  # in a field that parsing skipped as unknown
        return str(error)
    return schema.violation(f"events/{kind_of(type(event))}", plain)


def _checked_line(event: Event) -> bytes:
    line = codec.encode(event)
    if len(line) > limits.EVENT_BYTES:
        raise TooLarge(
            f"That would be one event of {len(line):,} bytes; the limit is {limits.EVENT_BYTES:,}.",
            "Say it in smaller parts.",
        )
    if problem := schema_violation(event, line):
        raise Unexpected(f"adiff made an invalid event: {problem}", "Report this.")
    return line


def _absorbable(key: str, logs: list[Log]) -> dict[Home, dict[bytes, list[bytes]]]:
    """The lines of fetched copies, and of a former key's refs, that the key's own refs lack."""
    additions: dict[Home, dict[bytes, list[bytes]]] = {home: {} for home in layout.HOMES}
    others = [log for log in logs if log.files and (log.place.remote or log.place.key != key)]
    if not others:
        return additions
    present = {
        (log.place.home, line)
        for log in logs
        if not log.place.remote and log.place.key == key
        for line in [*(line for _, _, line in log.lines()), *(s.line for _, s in log.skipped())]
    }
    for log in others:
        home, ours = log.place.home, not log.place.remote
        lines = [
            (name, line)
            for name, event, line in log.lines()
            if (home, line) not in present and (ours or not schema_violation(event, line))
        ]
        lines += [
            (name, skipped.line)
            for name, skipped in log.skipped()
            if (home, skipped.line) not in present and (ours or skipped.from_newer_build)
        ]
        for name, line in lines:
            additions[home].setdefault(name if ours else safe_name(name, log), []).append(line)
    return additions


def safe_name(name: bytes, log: Log) -> bytes:
    """A fetched file's name is other people's input, and must not make our tree invalid."""
    if log.place.home == "state":
        return name if re.fullmatch(rb"\d{6,16}\.jsonl", name) else layout.file_for_clock(0)
    return name if _NOTE_NAME.fullmatch(name) else b"0" * len(log.tip or "")
