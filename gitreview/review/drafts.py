"""Drafts: what I mean to say on a pull request. Their events never leave this clone."""

from collections.abc import Iterable

from msgspec import Struct

from gitreview.review.events import Event
from gitreview.review.values import Anchor, Body, Id, Label, Name, ObjectId


class Drafted(Event, frozen=True, tag="draft"):
    """On lines or a file, in reply to a remark, or else on the pull request as a whole."""

    body: Body
    commit: ObjectId | None  # the head of the view that it was written in
    pull: Name | None = None  # the only pull request that it may go to; None for the branch's
    anchor: Anchor | None = None
    remark: Id | None = None
    thread: Label | None = None  # GitHub's id of that remark


class Redrafted(Event, frozen=True, tag="draft-edit"):
    """With an anchor, it also moves the draft."""

    draft: Id
    body: Body
    anchor: Anchor | None = None
    commit: ObjectId | None = None


class Dropped(Event, frozen=True, tag="draft-drop"):
    draft: Id


class Undropped(Event, frozen=True, tag="draft-restore"):
    draft: Id


class DraftsRead(Event, frozen=True, tag="draft-read"):
    wordings: list[Id]


class Dispatched(Event, frozen=True, tag="draft-send"):
    """GitHub confirmed these wordings. One that was edited meanwhile stays a draft."""

    wordings: list[Id]
    pull: Name
    url: Label
    whole: bool  # nothing was left to send


KINDS = (Drafted, Redrafted, Dropped, Undropped, DraftsRead, Dispatched)


class Draft(Struct):
    """A draft as it now stands. Its wording is its own id, or that of its last edit."""

    event: Drafted
    body: str
    wording: str
    by_agent: bool
    anchor: Anchor | None
    commit: str | None
    dropped: bool = False
    sent: bool = False
    unread: bool = False

    @property
    def id(self) -> str:
        return self.event.id

    @property
    def is_held(self) -> bool:
        return not (self.dropped or self.sent)


def fold_drafts(events: Iterable[Event]) -> dict[str, Draft]:
    """Every draft there has been, oldest first, from events in order."""
    drafts: dict[str, Draft] = {}
    read: set[str] = set()
    sent: set[str] = set()
    for event in events:
        if isinstance(event, Drafted):
            by_agent = event.voice == "agent"
            drafts[event.id] = Draft(
                event, event.body, event.id, by_agent, event.anchor, event.commit
            )
        elif isinstance(event, Redrafted) and (draft := drafts.get(event.draft)):
            draft.body, draft.wording, draft.by_agent = event.body, event.id, event.voice == "agent"
            if event.anchor:
                draft.anchor, draft.commit = event.anchor, event.commit
        elif isinstance(event, Dropped | Undropped) and (draft := drafts.get(event.draft)):
            draft.dropped = isinstance(event, Dropped)
        elif isinstance(event, DraftsRead) and event.voice == "reviewer":
            read.update(event.wordings)
        elif isinstance(event, Dispatched):
            sent.update(event.wordings)
    for draft in drafts.values():
        draft.sent = draft.wording in sent
        draft.unread = draft.by_agent and draft.wording not in read
    return drafts


def suggestion(lines: str) -> str:
    """A suggested change that starts as these lines, in a fence that none of them can close."""
    fence = "```"
    while fence in lines:
        fence += "`"
    return f"{fence}suggestion\n{lines}\n{fence}"
