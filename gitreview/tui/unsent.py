"""Half-typed text on disk, and finding its lines again after the file has changed."""

import contextlib

import msgspec
from msgspec.structs import replace

from gitreview.actions import watching
from gitreview.actions.session import Session
from gitreview.diff.files import FileChange
from gitreview.text import decode
from gitreview.tui.snapshot import Target, Unsent
from gitreview.tui.talks import Place


def save(session: Session, before: dict[str, Unsent], after: dict[str, Unsent]) -> None:
    """Only what differs, so another viewer's texts stay. New ones first, in case of a crash."""
    for slot, kept in after.items():
        if before.get(slot) != kept:
            watching.keep_unsent(session, slot, msgspec.json.encode(kept).decode())
    for slot in before.keys() - after.keys():
        watching.keep_unsent(session, slot, "")


def read(session: Session) -> dict[str, Unsent]:
    found = {}
    for slot, stored in watching.unsent_texts(session).items():
        with contextlib.suppress(msgspec.DecodeError):
            found[slot] = msgspec.json.decode(stored, type=Unsent)
    return found


def moved(session: Session, texts: dict[str, Unsent]) -> dict[str, Unsent]:
    """Each on its own lines in the session's diff. Two that end up in one place become one."""
    result: dict[str, Unsent] = {}
    for kept in texts.values():
        target = _moved(session, kept.target)
        earlier = result.get(target.slot)
        result[target.slot] = Unsent(
            target, f"{earlier.text}\n\n{kept.text}" if earlier else kept.text
        )
    return result


def _moved(session: Session, target: Target) -> Target:
    place, seen = target.place, target.seen
    now = session.diff.by_path.get(place.path)
    if seen is None or now == seen:
        return target
    if now is None:
        entry = session.diff.entries("new", [place.path]).get(place.path)
        still_there = entry and entry.blob == seen.blob and place.side == "new"
        return target if still_there else replace(target, place=Place(), seen=None)
    if not place.start or _blob(now, place) == _blob(seen, place):
        return replace(target, seen=now)
    content = decode(session.diff.content(_blob(now, place)) or b"").replace("\r\n", "\n")
    text, wanted = f"\n{content}\n", f"\n{target.snippet}\n"
    at = text.find(wanted)
    if at < 0 or at != text.rfind(wanted):
        return replace(target, place=Place(place.path), seen=now)
    start = text.count("\n", 0, at) + 1
    lines = replace(place, start=start, end=start + place.end - place.start)
    return replace(target, place=lines, seen=now)


def _blob(change: FileChange, place: Place) -> str | None:
    return change.blob if place.side == "new" else change.old_blob
