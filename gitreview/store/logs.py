"""Reading the events that one ref holds."""

import os
from collections.abc import Iterator, Sequence

from msgspec import Struct

from gitreview import limits
from gitreview.errors import StoreUnreadable, pasteable
from gitreview.git.objects import TREE_MODE, ObjectReader, tree_entries
from gitreview.git.process import Git
from gitreview.git.repository import Repository, list_refs
from gitreview.review.codec import Parsed, Skipped, parse
from gitreview.review.events import Event, Home
from gitreview.store.layout import FETCHED, KEPT, KEY, NOTES, PINS, STATE, Place

# Git fans a notes tree out by one level for each factor of 256.
_DEEPEST_FAN_OUT = 4
_MOST_ENTRIES = 200_000


class StoredFile(Struct, frozen=True):
    name: bytes  # with any fan-out flattened
    blob: str
    parsed: Parsed


class Log(Struct, frozen=True):
    place: Place
    tip: str | None
    files: list[StoredFile] = []
    pins: str | None = None  # the tree of pinned content, in the private repository
    problems: list[str] = []  # what could not be read, other than single lines

    def events(self) -> Iterator[Event]:
        return (event for file in self.files for event, _ in file.parsed.events)

    def lines(self) -> Iterator[tuple[bytes, Event, bytes]]:
        """File name, event and stored line of each event."""
        return ((f.name, event, line) for f in self.files for event, line in f.parsed.events)

    def skipped(self) -> Iterator[tuple[bytes, Skipped]]:
        return ((file.name, line) for file in self.files for line in file.parsed.skipped)


class Logs:
    """Reads logs, and parses again only the files that changed. Writes nothing."""

    def __init__(self, repo: Repository) -> None:
        self._repo = repo
        self.private_git = repo.git.using(GIT_DIR=repo.private_dir)
        self._private_reader = ObjectReader(lambda: self.private_git)
        self._last: dict[Place, Log] = {}

    def close(self) -> None:
        self._private_reader.close()

    def git(self, home: Home) -> Git:
        """Git in the repository that has this kind of ref."""
        return self.private_git if home == "private" else self._repo.git

    def git_dir(self, home: Home) -> str:
        return self._repo.private_dir if home == "private" else self._repo.common_dir

    def reader(self, home: Home) -> ObjectReader:
        return self._private_reader if home == "private" else self._repo.objects

    def read(self, places: Sequence[Place]) -> list[Log]:
        tips = {place: self.tip(place) for place in places}
        return [
            Log(place, tip) if self._adds_nothing(place, tips) else self.at(place, tip)
            for place, tip in tips.items()
        ]

    def tip(self, place: Place) -> str | None:
        git_dir = self.git_dir(place.home)
        if not os.path.isdir(git_dir):
            return None
        reader = self.reader(place.home)
        (found,) = reader.describe([place.ref])
        if found is None and not place.remote and os.path.isfile(os.path.join(git_dir, place.ref)):
            (found,) = reader.describe([place.ref])  # it may have been made this instant
            if found is None:
                raise self._unreadable(place, "the commit that it names is missing")
        return found.id if found else None

    def at(self, place: Place, tip: str | None) -> Log:
        if tip is None:
            return Log(place, None)
        last = self._last.get(place)
        if last and last.tip == tip:
            return last
        known = {file.blob: file.parsed for file in last.files} if last else {}
        log = self._last[place] = self._read_commit(place, tip, known)
        return log

    def all_places(self) -> dict[Place, str]:
        """Every review ref in the repository, with its tip."""
        places = {}
        for ref, tip in list_refs(self._repo.git, NOTES, STATE, FETCHED).items():
            folder, _, key = ref.rpartition("/")
            remote, _, home = folder.removeprefix(FETCHED).rpartition("/")
            if folder + "/" in (NOTES, STATE):
                places[Place(key, "notes" if folder + "/" == NOTES else "state")] = tip
            elif folder.startswith(FETCHED) and remote and home in ("notes", "state"):
                places[Place(key, "notes" if home == "notes" else "state", remote)] = tip
        if os.path.isdir(self._repo.private_dir):
            for ref, tip in list_refs(self.private_git, STATE).items():
                places[Place(ref.removeprefix(STATE), "private")] = tip
        return {place: tip for place, tip in places.items() if KEY.fullmatch(place.key)}

    def require_whole(self, log: Log) -> None:
        """Lost objects must not pass for a shorter review. A remote's junk harms nothing."""
        if log.problems and not log.place.remote:
            raise self._unreadable(log.place, log.problems[0])
        is_partial = self._repo.config.get(f"remote.{log.place.remote}.promisor") == "true"
        if is_partial and any(problem.endswith("is missing") for problem in log.problems):
            fetch = pasteable("adiff", "share", "fetch", "--repo", self._repo.folder)
            raise StoreUnreadable(
                f"This partial clone has fetched {log.place.ref}, but not its content.",
                f"Run {fetch} while the remote can be reached.",
            )

    def _adds_nothing(self, place: Place, tips: dict[Place, str | None]) -> bool:
        """The kept notes count only once the notes ref has been deleted or moved away from them."""
        kept, notes = tips[place], tips.get(Place(place.key, "notes"))
        if place.remote != KEPT or not kept or not notes:
            return False
        asked = ("merge-base", "--is-ancestor", kept, notes)
        return kept == notes or self._repo.git.start(*asked).result().code == 0

    def _unreadable(self, place: Place, problem: str) -> StoreUnreadable:
        repair = pasteable("adiff", "store", "check", "--repair", "--repo", self._repo.folder)
        return StoreUnreadable(
            f"{place.ref} in {self.git_dir(place.home)} is damaged: {problem}.",
            f"Run {repair} to rebuild it from its history.",
        )

    def _read_commit(self, place: Place, tip: str, known: dict[str, Parsed]) -> Log:
        reader, problems = self.reader(place.home), list[str]()
        names, pins = _list_files(reader, tip, place.home, problems)
        fresh = [blob for blob in names if blob not in known]
        room, wanted = limits.NOTE_BYTES, []
        for blob, found in zip(fresh, reader.describe(fresh), strict=True):
            if found is None or found.kind != "blob":
                problems.append(f"the file {blob} is missing")
            elif place.remote and found.size > room:
                problems.append(f"the file {blob} takes the ref past {limits.NOTE_BYTES:,} bytes")
            else:
                room -= found.size
                wanted.append(blob)
        for blob, found in zip(wanted, reader.read(wanted), strict=True):
            if found is None:
                problems.append(f"the file {blob} is damaged")
            else:
                known[blob] = parse(found.content, place.home)
        files = [
            StoredFile(name, blob, known[blob]) for blob, name in names.items() if blob in known
        ]
        return Log(place, tip, files, pins, problems)


def _list_files(
    reader: ObjectReader, tip: str, home: Home, problems: list[str]
) -> tuple[dict[str, bytes], str | None]:
    """Each distinct blob with its name, and the tree of pins."""
    names: dict[str, bytes] = {}
    pins = None
    level = {tip + "^{tree}": b""}
    for _ in range(_DEEPEST_FAN_OUT + 1):
        deeper: dict[str, bytes] = {}
        for (asked, prefix), tree in zip(level.items(), reader.read(list(level)), strict=True):
            if tree is None or tree.kind != "tree":
                problems.append(f"the tree {asked} is missing")
                continue
            for mode, name, entry in tree_entries(tree):
                if home == "private" and prefix + name == PINS:
                    pins = entry
                else:
                    (deeper if mode == TREE_MODE else names).setdefault(entry, prefix + name)
        level = deeper
        if not level or len(names) + len(level) > _MOST_ENTRIES:
            break
    if level:
        problems.append("the tree is too deep or too wide")
    return names, pins
