"""What an agent may say and unsay over MCP. Its words in the reviewer's name are never sent."""

from typing import Literal

from msgspec import Struct

from gitreview import limits
from gitreview.actions import comments
from gitreview.actions.agents.discussion import Found, Status, status_of, visible_turns
from gitreview.actions.anchoring import Selection, checked_body, repository_path
from gitreview.actions.listing import clipped
from gitreview.actions.pull_requests import drafts, pull_names, remarks
from gitreview.actions.session import Session
from gitreview.errors import BadOption, TooLarge, UnknownComment, UnselectableRange
from gitreview.review.conversation import Answer
from gitreview.review.threads import Thread, Turn
from gitreview.text import split_lines

StoredAs = Literal["comment", "reply", "held", "draft"]
_HUNKS_NAMED = 30


class Added(Struct):
    id: str
    stored_as: StoredAs
    context: str | None  # the lines that it is on


class Replied(Struct):
    id: str
    stored_as: StoredAs
    status: Status
    needs_answer: bool  # the reviewer has said more than the agent had seen


class Proposed(Struct):
    id: str
    status: Status
    note_added: bool
    needs_answer: bool


def add(session: Session, body: str, on: Selection, *, as_human: bool) -> Added:
    if len(body := _worded(body)) > limits.STOP_CHARACTERS:
        raise TooLarge(
            f"The body has {len(body):,} characters, and the limit is {limits.STOP_CHARACTERS:,}.",
            "Shorten it: one comment for each problem.",
        )
    on, context = _within_one_hunk(session, on)
    if not as_human:
        return Added(comments.send(session, body, on).turns[0], "comment", context)
    if pull_names.named_pull(session) or pull_names.is_theirs(session):
        return Added(drafts.add(session, body, on), "draft", context)
    held = comments.send(_as_reviewer(session), body, on, hold=True, by_agent=True)
    return Added(held.turns[0], "held", context)


def reply(found: Found, body: str, *, as_human: bool, asks: bool) -> Replied:
    session, body = found.project.live, _worded(body)
    if found.kind == "remark":
        remark, draft = remarks.reply(session, found.id, body)
        return Replied(draft, "draft", "resolved" if remark.resolved else "open", False)
    _answerable(found)
    if as_human:
        session = _as_reviewer(session)
        said = comments.reply(session, found.id, body, hold=True, by_agent=True)
    else:
        said = comments.answer(session, found.id, body, asks=asks, whole_thread=True)
    thread, _ = comments.find(session, found.id)
    stored_as: StoredAs = "held" if as_human else "reply"
    return Replied(said.turns[0], stored_as, status_of(thread), bool(thread.for_my_agent()))


def propose_resolve(found: Found, note: str) -> Proposed:
    """The note is said only if the agent has not answered the reviewer's last word."""
    session, thread = found.project.live, _answerable(found)
    last = visible_turns(thread)[-1]
    answered = last.is_answer and last.mine and not thread.for_my_agent()
    said = "" if answered or not thread.is_open else checked_body(note, may_be_empty=True)
    asked = isinstance(last.event, Answer) and last.event.asks
    if said or status_of(thread) == "open" or (asked and thread.is_open):
        comments.answer(session, found.id, said, whole_thread=True)
        thread, _ = comments.find(session, found.id)
    return Proposed(thread.id, status_of(thread), bool(said), bool(thread.for_my_agent()))


def edit(found: Found, body: str) -> None:
    session, body = found.project.live, _worded(body)
    if found.kind == "draft":
        drafts.edit(session, found.id, body)
    else:
        _changeable(found)
        _standing(found)
        comments.edit(session, found.id, body)


def delete(found: Found) -> None:
    if found.kind == "draft":
        drafts.drop(found.project.live, found.id)
        return
    thread, turn = _changeable(found)
    replies = thread.turns[1:] if turn.event is thread.comment else [turn]
    if not turn.removals and not all(map(_is_the_agents, replies)):
        raise BadOption(
            f"Deleting {turn.id} would delete a reply that is not yours.",
            "Reword it with edit_comment instead.",
        )
    comments.remove(found.project.live, found.id)


def _worded(body: str) -> str:
    if text := checked_body(body, may_be_empty=True):
        return text
    raise BadOption("The body is empty.", "Say something in `body`.")


def _as_reviewer(session: Session) -> Session:
    return Session(session.store, session.target, session.address, "reviewer", view=session.view)


def _is_the_agents(turn: Turn) -> bool:
    unsent_for_reviewer = turn.held and getattr(turn.event, "by_agent", False)
    return turn.mine and (turn.voice == "agent" or unsent_for_reviewer)


def _within_one_hunk(session: Session, on: Selection) -> tuple[Selection, str | None]:
    """The selection, fixed to the content that was checked, and its lines."""
    change = session.diff.file(repository_path(session, on.path))
    if on.start is None and on.end is None:
        return Selection(change.path, seen=change), None
    start, end = on.start or on.end or 0, on.end or on.start or 0
    side = "old" if change.blob is None else on.side
    spans = [
        (hunk.new_start, hunk.new_count) if side == "new" else (hunk.old_start, hunk.old_count)
        for hunk in session.diff.hunks(change)
    ]
    hunks = [(first, first + count - 1) for first, count in spans if count]
    if not any(first <= start <= end <= last for first, last in hunks):
        nearest = sorted(sorted(hunks, key=lambda hunk: abs(hunk[0] - start))[:_HUNKS_NAMED])
        known = [f"{first}-{last}" for first, last in nearest]
        lines = f"Line {start} is" if start == end else f"Lines {start} to {end} are"
        raise UnselectableRange(
            f"line_end {end} is before line {start}."
            if end < start
            else f"{lines} not within one hunk of {change.path}, on the {side} side.",
            f"Keep `line` and `line_end` within one of {', '.join(known)}, or leave both out "
            "to comment on the file."
            if known
            else "It has no hunks there. Leave `line` out to comment on the file.",
            known=known,
        )
    content = session.diff.content(change.blob if side == "new" else change.old_blob) or b""
    context, _ = clipped(b"\n".join(split_lines(content)[start - 1 : end]))
    return Selection(change.path, start, end, side, seen=change), context


def _answerable(found: Found) -> Thread:
    if found.kind == "remark":
        raise BadOption(
            f"{found.id} is a thread on GitHub, and is resolved there.",
            "Draft a reply to it with reply_comment.",
        )
    thread = None if found.kind == "draft" else _standing(found)
    if thread is None or comments.find(found.project.live, found.id)[1].held:
        raise BadOption(
            f"{found.id} has not been sent by the reviewer yet, so there is nothing to answer.",
            "Reword it with edit_comment, or withdraw it with delete_comment.",
        )
    return thread


def _standing(found: Found) -> Thread:
    thread, turn = comments.find(found.project.live, found.id)
    if thread.state == "removed" or turn.removals:
        raise UnknownComment(
            f"Comment {found.id} was deleted, so nothing is owed on it.",
            "Leave it. get_comments lists those that stand.",
            known=[],
        )
    return thread


def _changeable(found: Found) -> tuple[Thread, Turn]:
    if found.kind == "remark":
        raise BadOption(
            f"{found.id} is already posted on GitHub, and can only be changed there.",
            "Draft a reply to it with reply_comment.",
        )
    thread, turn = comments.find(found.project.live, found.id)
    if thread.comment.stop and turn.event is thread.comment:
        raise BadOption(
            f"{turn.id} is a stop or a note of a walkthrough.",
            "Call publish_walkthrough with the walkthrough's id, and reword it or leave it out.",
        )
    if not turn.mine:
        raise BadOption(
            f"{turn.id} is someone else's, and only they can change it.",
            "Answer it with reply_comment.",
        )
    return thread, turn
