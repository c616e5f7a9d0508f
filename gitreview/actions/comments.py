"""Everything that can be done to a thread. Each function takes an id or a prefix of one."""

from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from gitreview.actions.anchoring import Selection, checked_body, make_anchor
from gitreview.actions.pull_requests.pull_names import is_theirs
from gitreview.actions.session import Session
from gitreview.errors import BadOption, UnknownComment, nearest
from gitreview.review.conversation import (
    Accept,
    Answer,
    Comment,
    Edit,
    Read,
    Remove,
    Reopen,
    Reply,
    Restore,
    Settle,
)
from gitreview.review.fold import Review
from gitreview.review.threads import Thread, Turn
from gitreview.review.values import Anchor
from gitreview.store import presence
from gitreview.store.store import Writing, new_id

SHORTEST_PREFIX = 4


class Delivery(Struct, frozen=True):
    """Turns that were sent together."""

    batch: str
    at: str
    turns: list[str]


def ids_starting(prefix: str, ids: Iterable[str]) -> list[str]:
    wanted = prefix.strip().lower()
    return [i for i in ids if i.startswith(wanted)] if len(wanted) >= SHORTEST_PREFIX else []


def find(session: Session, prefix: str, review: Review | None = None) -> tuple[Thread, Turn]:
    """The turn that an id names, with its thread."""
    threads = (review or session.review).threads_and_stops.values()
    turns = {turn.id: (thread, turn) for thread in threads for turn in thread.all_turns}
    matches = ids_starting(prefix, turns)
    if len(matches) == 1:
        return turns[matches[0]]
    raise UnknownComment(
        f"{prefix} begins the ids of {len(matches)} comments."
        if matches
        else f"There is no comment {prefix[:40]} in the review of {session.target.name}.",
        f"Run {session.command('comment', 'list')} for the ids, "
        f"and give at least {SHORTEST_PREFIX} characters of one.",
        known=matches or nearest(prefix, turns),
    )


def send(
    session: Session,
    body: str,
    on: Selection | Anchor | None = None,
    *,
    hold: bool = False,
    by_agent: bool = False,
    draft: str | None = None,
    remark: str | None = None,
) -> Delivery:
    """Start a thread on lines, on a file, or with nothing selected on the review."""
    body, batch = checked_body(body), new_id()
    anchor = make_anchor(session, on) if isinstance(on, Selection) else on

    def plan(writing: Writing) -> Delivery:
        theirs = draft is not None or is_theirs(session)
        comment = Comment(
            **writing.stamp(),
            commit=session.view.head,
            body=body,
            view=session.view.name,
            batch=batch,
            anchor=anchor,
            hold=hold,
            by_agent=by_agent,
            theirs=theirs,
            draft=draft,
            remark=remark,
        )
        writing.add(comment, private=hold or theirs)
        if anchor:
            writing.pin(anchor.blob, anchor.new_blob)
        return Delivery(batch, comment.at, [comment.id])

    return session.write(plan)


def reply(
    session: Session, to: str, body: str, *, hold: bool = False, by_agent: bool = False
) -> Delivery:
    """Continue a thread, which reopens it. In the agent's voice it is an answer."""
    if session.voice == "agent":
        return answer(session, to, checked_body(body))
    body, batch = checked_body(body), new_id()

    def plan(writing: Writing) -> Delivery:
        thread, turn = _standing(session, to, writing.review)
        held = hold or thread.turns[0].held
        said = Reply(
            **writing.stamp(),
            commit=session.view.head,
            body=body,
            thread=thread.id,
            to=turn.id,
            batch=batch,
            hold=held,
            by_agent=by_agent,
        )
        writing.add(said, private=held or thread.private or is_theirs(session))
        return Delivery(batch, said.at, [said.id])

    return session.write(plan)


def release(session: Session) -> Delivery:
    """Deliver every held comment and reply at once."""
    session.require_reviewer("release held comments")
    batch = new_id()

    def plan(writing: Writing) -> Delivery:
        delivery = Delivery(batch, writing.stamp()["at"], [])
        for thread in writing.review.threads:
            for turn in thread.turns if thread.state != "removed" else ():
                if turn.held and not isinstance(turn.event, Answer):
                    # Its edits stay private: it goes out as it now stands.
                    changes = {"hold": False, "by_agent": False, "body": turn.body, "batch": batch}
                    released = replace(turn.event, clock=writing.stamp()["clock"], **changes)
                    aside = is_theirs(session) and turn.event is not thread.comment
                    writing.add(released, private=thread.comment.theirs or aside)
                    delivery.turns.append(turn.id)
        return delivery

    return session.write(plan)


def answer(
    session: Session, id: str, body: str, *, asks: bool = False, whole_thread: bool = False
) -> Delivery:
    """Retire a turn and those before it, in the wording that the agent was handed.

    With `whole_thread`, later turns that it was handed go too, and the body may be empty.
    """
    body = checked_body(body, may_be_empty=whole_thread)
    handed = presence.picked_up(session.repo, session.key)

    def plan(writing: Writing) -> Delivery:
        thread, named = _delivered(session, id, writing.review)
        position = thread.all_turns.index(named)
        turns = thread.all_turns[: position + 1]
        if whole_thread or not named.is_owed:
            later = thread.all_turns[position + 1 :]
            unseen_counts = whole_thread and handed.isdisjoint(_wordings(writing.review, thread))
            turns += [turn for turn in later if unseen_counts or turn.wording in handed]
        turns = [turn for turn in turns if not (turn.is_answer or turn.held or turn.retired)]
        reworded = _reworded_since(handed, writing.review, thread)
        said = Answer(
            **writing.stamp(),
            commit=session.target.head,
            body=body,
            thread=thread.id,
            retires=[turn.wording for turn in turns if turn.id not in reworded],
            asks=asks,
        )
        writing.add(said, private=thread.private or named.private or any(t.private for t in turns))
        return Delivery(said.id, said.at, [said.id])

    return session.write(plan)


def edit(session: Session, id: str, body: str) -> str:
    """Reword a turn. A reviewer's new wording is owed a new answer. Returns the thread's id."""
    body = checked_body(body)

    def plan(writing: Writing) -> str:
        thread, turn = _own(session, *_standing(session, id, writing.review), "edit")
        if body != turn.body:
            change = Edit(
                **writing.stamp(),
                commit=turn.event.commit,
                body=body,
                thread=thread.id,
                turn=turn.id,
                quiet=session.voice == "agent" or thread.state == "done",
            )
            writing.add(change, private=turn.private)
        return thread.id

    return session.write(plan)


def settle(session: Session, *ids: str, seen: Review | None = None) -> None:
    """`seen` is the review as it was on screen: what has been said since then stays open."""
    session.require_reviewer("settle a thread")

    def plan(writing: Writing) -> None:
        for id in ids:
            thread, _ = _delivered(session, id, writing.review)
            if thread.state != "done":
                shown = seen.threads_and_stops.get(thread.id, thread) if seen else thread
                wordings = [turn.wording for turn in shown.turns if not turn.held]
                head = session.target.head
                settled = Settle(**writing.stamp(), commit=head, thread=thread.id, retires=wordings)
                writing.add(settled, private=thread.private)

    session.write(plan)


def remove(session: Session, id: str) -> None:
    """Withdraw a turn, or by its first turn a thread."""

    def plan(writing: Writing) -> None:
        thread, turn = _own(session, *find(session, id, writing.review), "remove")
        if not turn.removals:
            commit = turn.event.commit
            removal = Remove(**writing.stamp(), commit=commit, thread=thread.id, turn=turn.id)
            writing.add(removal, private=turn.private)

    session.write(plan)


def restore(session: Session, id: str) -> None:
    """Undo a removal, or failing that a settle."""

    def plan(writing: Writing) -> None:
        thread, named = find(session, id, writing.review)
        turn = named if named.removals else thread.all_turns[0]
        head = session.target.head
        if turn.removals:
            _own(session, thread, turn, "restore")
            back = Restore(**writing.stamp(), commit=head, thread=thread.id, retires=turn.removals)
            writing.add(back, private=turn.private)
        elif thread.state == "done":
            session.require_reviewer("reopen a thread")
            again = Reopen(**writing.stamp(), commit=head, thread=thread.id, retires=thread.settles)
            writing.add(again, private=thread.private)

    session.write(plan)


def accept(session: Session, id: str) -> None:
    """Hand what others have said in a thread to my agent."""
    session.require_reviewer("hand a thread to the agent")

    def plan(writing: Writing) -> None:
        thread, _ = _delivered(session, id, writing.review)
        waiting = [turn for turn in thread.turns if not (turn.is_answer or turn.retired)]
        if wordings := [turn.wording for turn in waiting if not turn.accepted]:
            writing.add(Accept(**writing.stamp(), thread=thread.id, wordings=wordings))

    session.write(plan)


def mark_read(session: Session, threads: Iterable[Thread]) -> None:
    """These threads have been on screen, as they are given."""
    if wordings := [turn.wording for thread in threads for turn in thread.turns if turn.unread]:
        session.write(lambda writing: writing.add(Read(**writing.stamp(), wordings=wordings)))


def _wordings(review: Review, thread: Thread) -> dict[str, str]:
    """The turn of every wording that the thread has had."""
    edits = {change.id: change.turn for change in review.of(Edit) if change.thread == thread.id}
    return {**edits, **{turn.id: turn.id for turn in thread.all_turns}}


def _reworded_since(handed: set[str], review: Review, thread: Thread) -> set[str]:
    """The turns that the agent was handed only in an earlier wording."""
    seen = {turn for wording, turn in _wordings(review, thread).items() if wording in handed}
    return {turn.id for turn in thread.turns if turn.id in seen and turn.wording not in handed}


def _standing(session: Session, id: str, review: Review) -> tuple[Thread, Turn]:
    thread, turn = find(session, id, review)
    if thread.state == "removed" or turn.removals:
        undo = session.command("comment", "restore", "--id", turn.id)
        raise UnknownComment(
            f"Comment {turn.id} was removed, so nothing is owed on it.",
            f"Leave it, or bring it back with {undo}.",
            known=[each.id for each in review.threads if each.is_open][:8],
        )
    return thread, turn


def _delivered(session: Session, id: str, review: Review) -> tuple[Thread, Turn]:
    thread, turn = _standing(session, id, review)
    if turn.held:
        raise BadOption(
            f"Comment {turn.id} is held, and has not been sent.",
            f"The reviewer sends it with {session.command('comment', 'release')}.",
        )
    return thread, turn


def _own(session: Session, thread: Thread, turn: Turn, verb: str) -> tuple[Thread, Turn]:
    if thread.comment.stop and turn.event is thread.comment:
        raise BadOption(
            f"{turn.id} is part of a walkthrough.",
            "Publish the walkthrough again with it reworded or left out.",
        )
    if not turn.mine:
        replying = session.command("comment", "reply", "--to", turn.id, "--body", "-")
        raise BadOption(
            f"Only {turn.event.author.name or 'its author'} can {verb} comment {turn.id}.",
            f"Reply to it with {replying}.",
        )
    return thread, turn
