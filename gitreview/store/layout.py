"""Which refs hold a review."""

import hashlib
import re
from collections.abc import Iterable

from msgspec import Struct

from gitreview.review.events import Home
from gitreview.text import name_bytes

NOTES = "refs/notes/adiff/"
STATE = "refs/adiff/"
FETCHED = "refs/adiff-remotes/"
# In a remote's place: the last notes that we wrote, out of reach of `+refs/notes/*:refs/notes/*`.
KEPT = "@kept"
PINS = b"pins"
HOMES: tuple[Home, ...] = ("notes", "state", "private")
SHARED_HOMES: tuple[Home, ...] = ("notes", "state")
KEY = re.compile(r"[a-z0-9][a-z0-9-]{0,31}-[0-9a-f]{12}")
# Events outside the notes are filed by clock, so that a write rewrites only a small file.
_CLOCKS_PER_FILE = 128


class Place(Struct, frozen=True):
    """One ref of one review."""

    key: str
    home: Home
    remote: str | None = None  # for a fetched copy

    @property
    def ref(self) -> str:
        if self.remote:
            return f"{FETCHED}{self.remote}/{self.home}/{self.key}"
        return (NOTES if self.home == "notes" else STATE) + self.key


def review_key(name: str) -> str:
    slug = re.sub("[^a-z0-9]+", "-", name.encode("ascii", "ignore").decode().lower()).strip("-")
    digest = hashlib.sha256(name_bytes(name)).hexdigest()
    return f"{slug[:32].rstrip('-') or 'review'}-{digest[:12]}"


def own_places(key: str) -> list[Place]:
    return [*(Place(key, home) for home in HOMES), Place(key, "notes", KEPT)]


def fetched_under(refspec: str) -> str | None:
    """The remote's name in one of our refspecs, which `git remote rename` leaves as it was."""
    found = re.search(f":{FETCHED}(.+)/(?:notes|state)/\\*$", refspec)
    return found[1] if found else None


def fetched_places(key: str, remotes: Iterable[str]) -> list[Place]:
    return [Place(key, home, remote) for remote in remotes for home in SHARED_HOMES]


def commit_message(place: Place) -> bytes:
    """It names the ref, so that a repair can find the commits of one that was destroyed."""
    return f"Update {Place(place.key, place.home).ref}\n".encode()


def file_for_clock(clock: int) -> bytes:
    return b"%06d.jsonl" % (clock // _CLOCKS_PER_FILE)
