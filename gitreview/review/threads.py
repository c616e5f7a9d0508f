"""Threads, folded from the conversation."""

from collections.abc import Iterable, Set
from typing import Literal

from msgspec import Struct

from gitreview.review.conversation import (
    Accept,
    Answer,
    Comment,
    Edit,
    InThread,
    Read,
    Remove,
    Reopen,
    Reply,
    Restore,
    Settle,
    Spoken,
)
from gitreview.review.events import Event, Me, same_person
from gitreview.review.values import Anchor, Voice

State = Literal["held", "sent", "answered", "question", "done", "removed"]


class Turn(Struct):
    """One thing said in a thread, as it now stands."""

    event: Spoken
    body: str
    wording: str
    mine: bool
    private: bool
    held: bool
    removals: list[str]  # the ids of the removals in force
    retired: bool = False  # answered or settled
    accepted: bool = False
    unread: bool = False

    @property
    def id(self) -> str:
        return self.event.id

    @property
    def voice(self) -> Voice:
        return self.event.voice

    @property
    def is_answer(self) -> bool:
        return isinstance(self.event, Answer)

    @property
    def is_owed(self) -> bool:
        """It waits for someone's agent."""
        asked_for = self.voice == "reviewer" or self.accepted
        return asked_for and not (self.is_answer or self.retired or self.held or self.removals)


class Thread(Struct):
    comment: Comment
    all_turns: list[Turn]  # with those that were removed; the first is the comment
    turns: list[Turn]
    settles: list[str]  # the ids of the settles in force
    state: State

    @property
    def id(self) -> str:
        return self.comment.id

    @property
    def anchor(self) -> Anchor | None:
        return self.comment.anchor

    @property
    def body(self) -> str:
        return self.turns[0].body

    @property
    def private(self) -> bool:
        return self.turns[0].private

    @property
    def is_open(self) -> bool:
        return self.state not in ("done", "removed")

    @property
    def unread(self) -> bool:
        return self.state != "removed" and any(turn.unread for turn in self.turns)

    @property
    def waits_for(self) -> Voice | None:
        """Whose turn it is."""
        if not self.is_open:
            return None
        return "agent" if self.for_my_agent() else "reviewer"

    def owed(self) -> list[Turn]:
        return [turn for turn in self.turns if turn.is_owed] if self.state == "sent" else []

    def for_my_agent(self) -> list[Turn]:
        return [turn for turn in self.owed() if turn.mine or turn.accepted]


def fold_threads(
    roots: Iterable[Comment], events: Iterable[Event], private: Set[str], me: Me
) -> dict[str, Thread]:
    """`events` are in order, and `private` has the ids of those that only this clone holds."""
    following: dict[str, list[InThread]] = {}
    read: set[str] = set()
    for event in events:
        if isinstance(event, InThread):
            following.setdefault(event.thread, []).append(event)
        elif isinstance(event, Read):
            read.update(event.wordings)
    return {root.id: _fold(root, following.get(root.id, []), read, private, me) for root in roots}


def _fold(
    root: Comment, events: list[InThread], read: Set[str], private: Set[str], me: Me
) -> Thread:
    def turn_of(event: Spoken) -> Turn:
        held = not isinstance(event, Answer) and event.hold
        return Turn(event, event.body, event.id, me.wrote(event), event.id in private, held, [])

    turns = {root.id: turn_of(root)}
    undone = {i for event in events if isinstance(event, Reopen | Restore) for i in event.retires}
    settles: list[Settle] = []
    answered: set[str] = set()
    accepted: set[str] = set()
    for event in events:
        if isinstance(event, Reply | Answer):
            turns[event.id] = turn_of(event)
        elif isinstance(event, Accept):
            accepted.update(event.wordings)
        elif event.id in undone:
            continue
        elif isinstance(event, Settle) and event.voice == "reviewer":
            settles.append(event)
        elif isinstance(event, Edit | Remove) and event.turn in turns:
            _amend(turns[event.turn], event)

    all_turns = list(turns.values())
    standing = [turn for turn in all_turns if turn.event is root or not turn.removals]
    for turn in standing:
        if isinstance(turn.event, Answer):
            answered.update(turn.event.retires)
    settled = {wording for settle in settles for wording in settle.retires}
    for turn in all_turns:
        turn.retired = turn.wording in answered or turn.wording in settled
        turn.accepted = turn.wording in accepted
    _mark_unread(standing, read, {w for s in settles if me.wrote(s) for w in s.retires})
    state = _state(standing, settled)
    spoken = [turn for turn in standing if turn.body or not turn.is_answer]
    return Thread(root, all_turns, spoken, [settle.id for settle in settles], state)


def _amend(turn: Turn, event: Edit | Remove) -> None:
    # What was done to a held turn is already in the copy that was released, which is later.
    if event.clock <= turn.event.clock or not same_person(event, turn.event):
        return
    if isinstance(event, Remove):
        turn.removals.append(event.id)
    else:
        turn.body = event.body or turn.body
        turn.wording = turn.wording if event.quiet else event.id


def _mark_unread(turns: list[Turn], read: Set[str], settled_by_me: Set[str]) -> None:
    for turn in reversed(turns):
        by_agent = not isinstance(turn.event, Answer) and turn.event.by_agent
        if turn.mine and turn.voice == "reviewer" and not by_agent:
            return  # I have read what I replied to
        turn.unread = turn.wording not in read and turn.wording not in settled_by_me


def _state(turns: list[Turn], settled: Set[str]) -> State:
    if turns[0].removals:
        return "removed"
    if turns[0].held:
        return "held"
    delivered = [turn for turn in turns if not turn.held]
    if all(turn.wording in settled for turn in delivered if not turn.is_answer):
        return "done"
    if any(turn.is_owed for turn in delivered):
        return "sent"
    if len(delivered) < len(turns):
        return "held"
    answers = [turn.event for turn in delivered if isinstance(turn.event, Answer)]
    if not answers:
        return "sent"
    return "question" if answers[-1].asks else "answered"
