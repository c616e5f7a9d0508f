"""Threads, drafts and a pull request's remarks in one shape, as an agent may see them.

What the reviewer is holding back is not here, and other people's words are marked.
"""

import heapq
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Literal, NamedTuple

from msgspec import UNSET, Struct, UnsetType

from gitreview.actions import comments, inbox
from gitreview.actions.agents.projects import Desk, Project
from gitreview.actions.listing import clipped, place_threads, signature, source_of
from gitreview.actions.placing import Placed
from gitreview.actions.pull_requests import drafts, pull_names, pulls, remarks
from gitreview.actions.session import Session
from gitreview.errors import ForgeUnavailable, StoreUnwritable, UnknownBase, UnknownComment, nearest
from gitreview.review.anchors import Location
from gitreview.review.conversation import Answer
from gitreview.review.drafts import fold_drafts
from gitreview.review.fold import Review
from gitreview.review.pulls import Pull, Snapshot
from gitreview.review.remarks import fold_dismissed, remark_id
from gitreview.review.threads import Thread, Turn
from gitreview.review.values import Side, Voice

Status = Literal["open", "replied", "resolved"]
Kind = Literal["comment", "stop", "draft", "remark"]
_PLACED_AT_ONCE = 100


class Response(Struct):
    id: str | None  # None on GitHub
    author: str
    voice: Voice
    body: str
    untrusted: bool
    question: bool | UnsetType = UNSET


class Entry(Struct, kw_only=True):
    id: str
    project: str
    source: str
    kind: Kind
    file: str | None
    line: int | None
    line_end: int | None
    side: Side | None
    body: str
    status: Status
    needs_answer: bool = False
    author: str
    voice: Voice = "reviewer"
    untrusted: bool
    at: str
    replies: list[Response] = []
    outdated: bool
    context: str | None
    truncated: bool = False
    theirs: bool | UnsetType = UNSET
    draft: str | UnsetType = UNSET
    part: str | UnsetType = UNSET

    @property
    def order(self) -> str:
        return f"{self.at} {self.id}"


class Found(NamedTuple):
    project: Project
    kind: Literal["turn", "draft", "remark"]
    id: str


def visible_turns(thread: Thread) -> list[Turn]:
    return [turn for turn in thread.turns if not turn.held]


def visible_threads(review: Review) -> list[Thread]:
    """A stop counts once something has been said about it."""
    return [
        thread
        for thread in review.threads
        if thread.state != "removed" and not thread.turns[0].held
        if len(visible_turns(thread)) > thread.comment.stop
    ]


def status_of(thread: Thread) -> Status:
    if thread.state == "held":  # a reply is, and the agent sees the thread as it was before
        answered = any(turn.is_answer and not turn.removals for turn in thread.all_turns)
        return "replied" if answered else "open"
    return "open" if thread.state == "sent" else "resolved" if thread.state == "done" else "replied"


def count(found: Iterable[Status]) -> tuple[int, int, int]:
    """Open, replied and resolved."""
    counts = Counter(found)
    return counts["open"], counts["replied"], counts["resolved"]


def entries(desk: Desk, status: Status | None, start: str = "") -> Iterator[Entry]:
    """Oldest first, from `start` in their `order`. Only those that are taken get placed."""
    threads = [
        (order, project, thread)
        for project in desk.require_readable()
        for thread in visible_threads(project.live.review)
        if status in (None, status_of(thread))
        if (order := f"{thread.comment.at} {thread.id}") >= start
    ]
    threads.sort(key=lambda found: found[0])
    on_pulls = [
        entry
        for project in desk.readable
        for entry in pull_entries(project)
        if status in (None, entry.status) and entry.order >= start
    ]
    on_pulls.sort(key=lambda entry: entry.order)
    placed = thread_entries([(project, thread) for _, project, thread in threads])
    return heapq.merge(placed, on_pulls, key=lambda entry: entry.order)


def unsettled(desk: Desk) -> tuple[list[tuple[Project, Thread]], int]:
    """My open threads, with those that need an answer first, and how many are other people's."""
    threads = [(p, t) for p in desk.readable for t in visible_threads(p.live.review) if t.is_open]
    mine = [(p, t) for p, t in threads if any(x.mine or x.accepted for x in visible_turns(t))]
    return sorted(mine, key=lambda pair: not pair[1].for_my_agent()), len(threads) - len(mine)


def thread_entries(threads: Sequence[tuple[Project, Thread]]) -> Iterator[Entry]:
    for at in range(0, len(threads), _PLACED_AT_ONCE):
        batch = threads[at : at + _PLACED_AT_ONCE]
        placed = {
            project: place_threads(project.live, (t for p, t in batch if p is project))
            for project in {project for project, _ in batch}
        }
        for project, thread in batch:
            yield _thread_entry(project, thread, placed[project][thread.id])


def note_shown(desk: Desk, shown: Sequence[Entry]) -> None:
    """The agent's answers retire only what it has been shown."""
    ids = {id for entry in shown for id in (entry.id, *(reply.id for reply in entry.replies))}
    for project in desk.readable:
        threads = project.live.review.threads
        turns = [turn for thread in threads for turn in thread.turns if turn.id in ids]
        inbox.note_pickup(project.live, (turn for turn in turns if not turn.is_answer))


def read_pull(desk: Desk, project: Project, number: int | None) -> tuple[Pull, bool]:
    """Afresh, else as it was last read, which it then says. Its threads join the comments."""
    session = project.session
    try:
        snapshot, offline = _fresh_snapshot(session, number), False
    except ForgeUnavailable as error:
        if not error.retriable or (cached := pulls.cached_snapshot(session, number)) is None:
            raise
        snapshot, offline = cached, True
    if number and snapshot.threads and pulls.has_commits(session.repo, snapshot):
        desk.include_pull(project, number)
    return snapshot.pull, offline


def _fresh_snapshot(session: Session, number: int | None) -> Snapshot:
    """Remarks need its commits for their lines, but its text is worth having without them."""
    try:
        return pulls.refresh(session, number, fetch=True)
    except (ForgeUnavailable, UnknownBase, StoreUnwritable) as error:
        if isinstance(error, ForgeUnavailable) and error.details.get("reason") != "fetch":
            raise
        return pulls.refresh(session, number, fetch=False)


def statuses(project: Project) -> dict[str, list[Status]]:
    """Of all that `entries` lists, by view. Nothing is placed."""
    session, by_view = project.live, dict[str, list[Status]]()
    for thread in visible_threads(session.review):
        by_view.setdefault(thread.comment.view, []).append(status_of(thread))
    snapshot = pull_names.cached_snapshot(session)
    on_pull: list[Status] = ["open" for _ in drafts.held(session)]
    if snapshot:
        dismissed = fold_dismissed(session.review.events)
        standing = (each for each in snapshot.threads if remark_id(each.node) not in dismissed)
        on_pull += ["resolved" if each.resolved else "open" for each in standing]
    if on_pull:
        by_view.setdefault(_pull_source(snapshot), []).extend(on_pull)
    return by_view


def _pull_source(snapshot: Snapshot | None) -> str:
    return f"pr:{snapshot.pull.number}" if snapshot else "pr"


def pull_entries(project: Project) -> list[Entry]:
    """Drafts, and the pull request's own threads as they were last read."""
    session, me = project.live, project.live.review.me.author
    snapshot = pull_names.cached_snapshot(session)
    source = _pull_source(snapshot)
    drafted = [
        Entry(
            **_place(draft.id, project, source, draft.file, draft.side, draft.now),
            kind="draft",
            body=draft.body,
            status="open",
            author=signature(me),
            voice="agent" if draft.by_agent else "reviewer",
            untrusted=False,
            at=draft.at,
            outdated=draft.outdated,
            context=draft.snippet,
            truncated=draft.truncated,
        )
        for draft in drafts.listed(session)
    ]
    on_github = (remarks.cached(session) or []) if snapshot else []
    return drafted + [
        Entry(
            **_place(remark.id, project, source, remark.file, remark.side, remark.now),
            kind="remark",
            body=remark.body,
            status="resolved" if remark.resolved else "open",
            author=remark.author,
            untrusted=not remark.mine,
            at=remark.at,
            replies=[
                Response(None, p.author, "reviewer", p.body, not p.mine) for p in remark.replies
            ],
            outdated=remark.outdated,
            context=remark.snippet,
        )
        for remark in on_github
        if remark.state != "dismissed"
    ]


def find(desk: Desk, prefix: str) -> Found:
    """What an id names, in whichever project holds it."""
    known: list[str] = []
    matches: dict[str, Found] = {}
    for project in desk.recent():
        if matches and project not in desk.readable:
            break
        ids = _ids(project)
        known += ids
        for id in comments.ids_starting(prefix, ids):
            matches.setdefault(id, ids[id])
    if len(matches) == 1:
        return next(iter(matches.values()))
    raise UnknownComment(
        f"{prefix} begins the ids of {len(matches)} comments."
        if matches
        else f"No open project has a comment {prefix[:40]}.",
        "Give a whole `id` from get_comments.",
        known=list(matches) or nearest(prefix, known),
    )


def _ids(project: Project) -> dict[str, Found]:
    review, snapshot = project.live.review, pull_names.cached_snapshot(project.live)
    found = [
        Found(project, "turn", turn.id)
        for thread in review.threads_and_stops.values()
        for turn in thread.all_turns
        if not turn.held or getattr(turn.event, "by_agent", False)
    ]
    found += [Found(project, "draft", id) for id in fold_drafts(review.events)]
    if snapshot:
        found += [Found(project, "remark", remark_id(each.node)) for each in snapshot.threads]
    return {each.id: each for each in found}


def _thread_entry(project: Project, thread: Thread, placed: Placed) -> Entry:
    comment, anchor, (first, *later) = thread.comment, thread.anchor, visible_turns(thread)
    path, side = (anchor.path, anchor.side) if anchor else (None, None)
    context, truncated = (None, False) if placed.snippet is None else clipped(placed.snippet)
    return Entry(
        **_place(thread.id, project, source_of(comment.view), path, side, placed.now),
        kind="stop" if comment.stop else "comment",
        body=first.body,
        status=status_of(thread),
        needs_answer=bool(thread.for_my_agent()),
        author=signature(comment.author),
        voice=first.voice,
        untrusted=not first.mine,
        at=comment.at,
        replies=list(map(_response, later)),
        outdated=placed.outdated,
        context=context,
        truncated=truncated,
        theirs=comment.theirs or any(turn.private for turn in later) or UNSET,
        draft=comment.draft or UNSET,
    )


def _response(turn: Turn) -> Response:
    asks = isinstance(turn.event, Answer) and turn.event.asks
    author = signature(turn.event.author)
    return Response(turn.id, author, turn.voice, turn.body, not turn.mine, asks or UNSET)


def _place(
    id: str,
    project: Project,
    source: str,
    path: str | None,
    side: Side | None,
    now: Location | None,
) -> dict[str, Any]:
    file, line, line_end = (now.file, now.start, now.end) if now else (path, None, None)
    where = {"file": file, "line": line, "line_end": line_end, "side": side}
    return {"id": id, "project": project.name, "source": source, **where}
