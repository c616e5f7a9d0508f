"""Events to and from their stored lines."""

import functools
import operator
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from gitreview import limits
from gitreview.review import branch, conversation, drafts, marks, remarks, walkthroughs
from gitreview.review.events import FORMAT, Event, Home, kind_of
from gitreview.review.values import Id

_SUBJECTS = (conversation, branch, marks, walkthroughs, drafts, remarks)
KINDS: dict[str, type[Event]] = {kind_of(kind): kind for each in _SUBJECTS for kind in each.KINDS}
_decoder = msgspec.json.Decoder(functools.reduce(operator.or_, KINDS.values()))


class _AnyVersion(Struct):
    """What every format version has."""

    v: Annotated[int, Meta(ge=1)]
    id: Id
    kind: str


class Skipped(Struct, frozen=True):
    number: int
    line: bytes
    reason: str
    from_newer_build: bool = False  # kept and passed on, though we cannot read it


class Parsed(Struct, frozen=True):
    events: list[tuple[Event, bytes]]
    skipped: list[Skipped]


def encode(event: Event) -> bytes:
    return msgspec.json.encode(event)


def parse(content: bytes, home: Home) -> Parsed:
    """The events of one stored file. A bad line never hides its neighbours."""
    parsed = Parsed([], [])
    for number, line in enumerate(content.split(b"\n"), 1):
        if not (line := line.strip()):
            continue
        if len(line) > limits.EVENT_BYTES:
            parsed.skipped.append(Skipped(number, line, f"over {limits.EVENT_BYTES:,} bytes"))
            continue
        try:
            event: Event = _decoder.decode(line)
        except (ValueError, RecursionError) as error:
            parsed.skipped.append(_explained(number, line, str(error)))
            continue
        if home == "private" or (event.home == home and not _is_private(event)):
            parsed.events.append((event, line))
        else:
            parsed.skipped.append(
                Skipped(number, line, "an event that does not belong in this ref")
            )
    return parsed


def _is_private(event: Event) -> bool:
    if isinstance(event, conversation.Comment):
        return event.hold or event.theirs or event.stop
    return isinstance(event, conversation.Reply) and event.hold


def _explained(number: int, line: bytes, reason: str) -> Skipped:
    try:
        found = msgspec.json.decode(line, type=_AnyVersion)
    except (ValueError, RecursionError):
        return Skipped(number, line, reason[:200])
    if found.v > FORMAT:
        return Skipped(number, line, f"format version {found.v}, from a newer adiff", True)
    if found.kind not in KINDS:
        return Skipped(number, line, f"unknown kind {found.kind[:40]!r}", True)
    return Skipped(number, line, reason[:200])
