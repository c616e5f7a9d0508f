"""Walkthroughs: reading orders for a change, and which of their stops each person has seen."""

from collections.abc import Iterable, Sequence
from typing import Annotated

from msgspec import Meta, Struct

from gitreview.review.conversation import Answer, Comment, Edit, Reply, Settle
from gitreview.review.events import Event, Fact, Me, same_person
from gitreview.review.values import Anchor, Body, Id, Label, Name, ObjectId, RepoPath

VIEW_PREFIX = "walkthrough:"


class Span(Anchor, frozen=True):
    symbol: Label | None = None  # the definition that it was asked for by


class Note(Struct, frozen=True, omit_defaults=True):
    id: Id
    body: Body
    span: Span | None = None


class Stop(Struct, frozen=True, omit_defaults=True, rename="camel"):
    id: Id
    title: Label
    blocks: list[Body | Span]  # prose, and the code that it claims, in reading order
    notes: list[Note] = []
    hangs_on: Span | None = None  # where it claims no code, the file that its thread is on
    missing: list[RepoPath] = []  # claimed paths that named no file

    @property
    def spans(self) -> list[Span]:
        return [block for block in self.blocks if isinstance(block, Span)]

    @property
    def prose(self) -> str:
        return "\n\n".join(block for block in self.blocks if isinstance(block, str))

    @property
    def anchor(self) -> Span | None:
        return next(iter(self.spans), self.hangs_on)

    @property
    def all_spans(self) -> list[Span]:
        return list(filter(None, [*self.spans, self.hangs_on, *(note.span for note in self.notes)]))


class Walkthrough(Fact, frozen=True, tag="walkthrough"):
    """One whole revision, so that publishing stores all of it or none."""

    walkthrough: Id  # the same in every revision
    version: Annotated[int, Meta(ge=1)]
    title: Label
    view: Name  # what it describes
    commit: ObjectId | None
    base: ObjectId
    changes: ObjectId  # a privately pinned blob that lists the diff's files
    stops: list[Stop]
    summary: Body = ""
    skipped: Body = ""
    uncommitted: bool = False  # it shows code that `commit` does not have


class Seen(Fact, frozen=True, tag="seen"):
    stop: Id
    revision: Id
    on: bool


KINDS = (Walkthrough, Seen)


def revisions(events: Iterable[Event]) -> dict[str, list[Walkthrough]]:
    """Of each walkthrough, oldest first. Only whoever began one can revise it."""
    found: dict[str, list[Walkthrough]] = {}
    for event in events:
        if isinstance(event, Walkthrough):
            history = found.setdefault(event.walkthrough, [])
            if not history or same_person(event, history[0]):
                history.append(event)
    return found


def current(events: Iterable[Event]) -> list[Walkthrough]:
    """Each as it now stands, the last published first."""
    latest = (history[-1] for history in revisions(events).values())
    return sorted(latest, key=lambda event: (event.clock, event.id), reverse=True)


def stop_comments(events: Sequence[Event]) -> list[Comment]:
    """The thread that each stop and note begins. Its `batch` is the id of its revision.

    One that a revision leaves out is deleted, unless that would swallow an unanswered reply.
    """
    comments: dict[str, Comment] = {}
    for history in revisions(events).values():
        standing: dict[str, Comment] = {}
        dropped_at: dict[str, int] = {}
        for revision in history:
            earlier, standing = standing, {each.id: each for each in _comments(revision)}
            dropped_at.update(dict.fromkeys(earlier.keys() - standing.keys(), revision.clock))
            comments.update(standing)
        dropped_at = {id: clock for id, clock in dropped_at.items() if id not in standing}
        for id in dropped_at.keys() - _still_asked_about(dropped_at, events):
            del comments[id]
    return list(comments.values())


def seen_stops(events: Sequence[Event], walkthrough: Walkthrough, me: Me) -> set[str]:
    """Those that I have seen, and that still say the same about the same code."""
    history = revisions(events).get(walkthrough.walkthrough, [])
    stops = {(revision.id, stop.id): stop for revision in history for stop in revision.stops}
    mine = (e for e in events if isinstance(e, Seen) and e.voice == "reviewer" and me.wrote(e))
    as_seen = {
        mark.stop: stops.get((mark.revision, mark.stop)) if mark.on else None for mark in mine
    }
    return {
        stop.id
        for stop in walkthrough.stops
        if (earlier := as_seen.get(stop.id)) and _substance(earlier) == _substance(stop)
    }


def _comments(revision: Walkthrough) -> Iterable[Comment]:
    def comment(id: str, body: str, anchor: Anchor | None) -> Comment:
        return Comment(
            v=revision.v,
            id=id,
            author=revision.author,
            voice="agent",
            clone=revision.clone,
            at=revision.at,
            clock=revision.clock,
            commit=revision.commit,
            body=body,
            view=VIEW_PREFIX + revision.walkthrough,
            batch=revision.id,
            anchor=anchor,
            stop=True,
        )

    for stop in revision.stops:
        yield comment(stop.id, f"{stop.title}\n\n{stop.prose}".strip(), stop.anchor)
        for note in stop.notes:
            yield comment(note.id, note.body, note.span or stop.anchor)


def _still_asked_about(dropped_at: dict[str, int], events: Sequence[Event]) -> set[str]:
    """The dropped threads with a wording that had not been retired when they were dropped."""
    wordings: dict[str, tuple[str, str]] = {}
    retired: set[str] = set()
    for event in events if dropped_at else ():
        if not isinstance(event, Reply | Edit | Answer | Settle) or event.thread not in dropped_at:
            continue
        if isinstance(event, Reply):
            wordings[event.id] = event.thread, event.id
        elif isinstance(event, Edit):
            if event.turn in wordings and not event.quiet:
                wordings[event.turn] = event.thread, event.id
        elif event.clock < dropped_at[event.thread]:
            retired.update(event.retires)
    return {thread for thread, wording in wordings.values() if wording not in retired}


def _substance(stop: Stop) -> object:
    """What a reader takes from a stop. Lines that have only moved are the same lines."""
    blocks = [b if isinstance(b, str) else _code(b) for b in stop.blocks]
    return stop.title, blocks, [note.body for note in stop.notes]


def _code(span: Span) -> object:
    """Of `anchors.fingerprint`'s fields, those of the selected lines without their neighbours."""
    return span.path, span.hashes.split(".")[3:5] or span.blob
