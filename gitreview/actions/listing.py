"""Comments as programs are given them: as they were written, and where they stand today."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, Literal

from msgspec import UNSET, Struct, UnsetType
from msgspec.structs import asdict

from gitreview import limits
from gitreview.actions import comments
from gitreview.actions.placing import Placed, evidence, place
from gitreview.actions.session import Session
from gitreview.diff.patch import format_hunks
from gitreview.errors import UnknownBase
from gitreview.review.anchors import Location
from gitreview.review.conversation import Answer, Reply
from gitreview.review.threads import State, Thread, Turn
from gitreview.review.values import Author, Side, Voice
from gitreview.text import decode


class Written(Struct, rename="camel"):
    id: str
    file: str | None
    side: Side | None
    start: int | None
    end: int | None
    head: str | None
    snippet: str | None
    body: str
    at: str
    author: str
    source: str
    now: Location | None
    outdated: bool
    changed: Literal["lines", "file", "none"]
    truncated: bool


class Earlier(Struct):
    voice: Voice
    body: str


class Handed(Written):
    """One turn, as an agent gets it."""

    reply_to: str | UnsetType = UNSET
    thread: list[Earlier] | UnsetType = UNSET
    theirs: bool | UnsetType = UNSET
    draft: str | UnsetType = UNSET
    remark: str | UnsetType = UNSET


class Batch(Struct):
    id: str
    at: str
    head: str | None
    comments: list[Handed]


class ListedAnswer(Struct):
    body: str
    asks: bool
    at: str


class ListedTurn(Struct):
    id: str
    voice: Voice
    author: str
    body: str
    at: str


class Listed(Written):
    """One thread."""

    state: State
    stale: bool
    outside: bool
    settled: bool
    unread: bool
    answers: list[ListedAnswer]
    turns: list[ListedTurn]


class Shown(Listed):
    patch: str


class ThreadCounts(Struct):
    held: int
    sent: int
    answered: int
    question: int
    done: int
    removed: int


def count_threads(threads: Iterable[Thread]) -> ThreadCounts:
    counts = Counter[str](thread.state for thread in threads)
    return ThreadCounts(*(counts[state] for state in ThreadCounts.__struct_fields__))


def place_threads(session: Session, threads: Iterable[Thread]) -> dict[str, Placed]:
    """By thread id. A thread on the review as a whole has no place and is never outdated."""
    unique = {thread.id: thread for thread in threads}
    anchored = {i: (t.anchor, t.comment.commit) for i, t in unique.items() if t.anchor}
    placed = dict(zip(anchored, place(session, list(anchored.values())), strict=True))
    nowhere = Placed(now=None, outdated=False, changed="none", snippet=None)
    return {id: placed.get(id, nowhere) for id in unique}


def handed(session: Session, turns: Sequence[tuple[Thread, Turn]]) -> list[Handed]:
    placed = place_threads(session, (thread for thread, _ in turns))
    items = []
    for thread, turn in turns:
        item = Handed(**_written(thread, turn, placed[thread.id]))
        if turn.event is not thread.comment:
            before = thread.turns[: thread.turns.index(turn)]
            item.reply_to = turn.event.to if isinstance(turn.event, Reply) else thread.id
            item.thread = [Earlier(each.voice, each.body) for each in before if not each.held]
        if thread.comment.theirs or (turn.private and not turn.held):
            item.theirs = True
        item.draft, item.remark = thread.comment.draft or UNSET, thread.comment.remark or UNSET
        items.append(item)
    return items


def batch(session: Session, delivery: comments.Delivery) -> Batch:
    wanted = set(delivery.turns)
    turns = [(t, turn) for t in session.review.threads for turn in t.turns if turn.id in wanted]
    return Batch(delivery.batch, delivery.at, session.view.head, handed(session, turns))


def listed(session: Session, threads: Sequence[Thread]) -> list[Listed]:
    placed = place_threads(session, threads)
    paths = {t.id: (placed[t.id].now or t.anchor) for t in threads if t.anchor}
    files = {i: at.file if isinstance(at, Location) else at.path for i, at in paths.items() if at}
    outside = _outside_the_diff(session, set(files.values()))
    return [_listed(session, t, placed[t.id], files.get(t.id) in outside) for t in threads]


def _listed(session: Session, thread: Thread, placed: Placed, outside: bool) -> Listed:
    return Listed(
        **_written(thread, thread.turns[0], placed),
        state=thread.state,
        stale=thread.comment.commit != session.target.head,
        outside=outside,
        settled=thread.state == "done",
        unread=thread.unread,
        answers=[
            ListedAnswer(turn.body, turn.event.asks, turn.event.at)
            for turn in thread.turns
            if isinstance(turn.event, Answer)
        ],
        turns=[
            ListedTurn(turn.id, turn.voice, signature(turn.event.author), turn.body, turn.event.at)
            for turn in thread.turns
        ],
    )


def shown(session: Session, id: str) -> Shown:
    thread, _ = comments.find(session, id)
    (item,) = listed(session, [thread])
    said = [(thread.anchor, thread.comment.commit)] if thread.anchor else []
    hunks = evidence(session, said, [item.now])[0] if said else []
    patch, cut = clipped(format_hunks(hunks), times=4)
    item.truncated |= cut
    return Shown(**asdict(item), patch=patch)


def signature(author: Author) -> str:
    return f"{author.name} <{author.email}>" if author.email else author.name


def source_of(view: str) -> str:
    return view.replace("walkthrough:", "walkthrough-", 1)


def clipped(content: bytes, times: int = 1) -> tuple[str, bool]:
    """Text within the limits on a snippet, and whether any was cut."""
    most_lines, most = limits.SNIPPET_LINES * times, limits.SNIPPET_CHARACTERS * times
    text = decode(content[: most * 4 + 4])
    kept = "\n".join(text.split("\n", most_lines)[:most_lines])[:most]
    return kept, len(kept) < len(text)


def _written(thread: Thread, turn: Turn, placed: Placed) -> dict[str, Any]:
    """The fields of `Written`."""
    anchor, comment = thread.anchor, thread.comment
    snippet, truncated = (None, False) if placed.snippet is None else clipped(placed.snippet)
    return {
        "id": turn.id,
        "file": anchor and anchor.path,
        "side": anchor and anchor.side,
        "start": anchor and anchor.start,
        "end": anchor and anchor.end,
        "head": comment.commit,
        "snippet": snippet,
        "body": turn.body,
        "at": turn.event.at,
        "author": signature(turn.event.author),
        "source": source_of(comment.view),
        "now": placed.now,
        "outdated": placed.outdated,
        "changed": placed.changed,
        "truncated": truncated,
    }


def _outside_the_diff(session: Session, paths: set[str]) -> set[str]:
    try:
        old = session.diff.entries("old", paths)
    except UnknownBase:
        return set()  # the conversation can be read without a base
    new = session.diff.entries("new", paths)
    return {path for path in paths if old.get(path) == new.get(path)}
