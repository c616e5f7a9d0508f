"""The review's threads as cards, each with its place and its evidence. For a worker."""

from msgspec import Struct

from gitreview.actions import watching
from gitreview.actions.listing import clipped, place_threads
from gitreview.actions.placing import Placed, evidence
from gitreview.actions.session import Session
from gitreview.diff.patch import Hunk
from gitreview.review.conversation import Answer
from gitreview.review.threads import Thread, Turn
from gitreview.tui.snapshot import Guide
from gitreview.tui.talks import Place, Said, Talk, placed, seconds


class Known(Struct):
    where: Placed
    paths: tuple[object, ...]  # the files that this depends on
    evidence: tuple[bytes, ...] | None = None


def talks(session: Session, guide: Guide | None, memo: dict[object, Known]) -> list[Talk]:
    """`memo` lasts as long as the session's diff does."""
    stop_of = (
        {note: stop.id for stop in guide.stops for note in (stop.id, *stop.notes)} if guide else {}
    )
    notes = {note for note, stop in stop_of.items() if note != stop}
    threads = [
        thread
        for thread in session.review.threads_and_stops.values()
        if thread.state != "removed"
        if not thread.comment.stop or len(thread.turns) > 1 or thread.id in notes
    ]
    if new := [thread for thread in threads if (thread.id, thread.anchor) not in memo]:
        found = place_threads(session, new)
        for thread in new:
            where = found[thread.id]
            paths = thread.anchor and thread.anchor.path, where.now and where.now.file
            memo[thread.id, thread.anchor] = Known(where, paths)
    _add_evidence(session, threads, memo)
    picked_up = watching.picked_up(session)
    cards = []
    for thread in threads:
        known = memo[thread.id, thread.anchor]
        anchor, where = thread.anchor, known.where
        talk = Talk(
            thread.id,
            "thread",
            _state(thread, picked_up),
            placed(anchor.path, anchor.side, where.now) if anchor else Place(),
            tuple(_said(turn, stop_of.get(turn.id) == turn.id) for turn in thread.turns),
            unread=thread.unread and not (thread.comment.stop and len(thread.turns) == 1),
            gone=bool(anchor and not where.now),
            outdated=where.outdated,
            changed=where.changed,
            renamed_from=anchor.path if anchor and len(set(known.paths) - {None}) > 1 else "",
            snippet=clipped(where.snippet)[0].replace("\r\n", "\n") if where.snippet else "",
            evidence=known.evidence or (),
            stop=stop_of.get(thread.id, ""),
        )
        cards.append(talk)
    return cards


def _add_evidence(session: Session, threads: list[Thread], memo: dict[object, Known]) -> None:
    """For the open threads that have an answer, and lack it."""
    lacking = [
        (known, (thread.anchor, thread.comment.commit))
        for thread in threads
        if thread.anchor and thread.is_open and any(turn.is_answer for turn in thread.all_turns)
        if (known := memo[thread.id, thread.anchor]).evidence is None
        if known.where.changed != "none"
    ]
    places = [known.where.now for known, _ in lacking]
    found = evidence(session, [said for _, said in lacking], places) if lacking else []
    for (known, _), hunks in zip(lacking, found, strict=True):
        known.evidence = _patch_lines(hunks)


def _patch_lines(hunks: list[Hunk]) -> tuple[bytes, ...]:
    lines: list[bytes] = []
    for hunk in hunks:
        if lines or hunk.heading:
            lines.append(" ⋯ ".encode() + hunk.heading)
        body = [line for line in hunk.lines if line[:1] != b"\\"]
        changed = [at for at, line in enumerate(body) if line[:1] != b" "] or [0, len(body)]
        lines += body[max(changed[0] - 1, 0) : changed[-1] + 2]  # the diff around it has the rest
    return tuple(lines)


def _state(thread: Thread, picked_up: set[str]) -> str:
    if thread.comment.stop and len(thread.turns) == 1:
        return "note"
    if thread.state != "sent":
        words = {"done": "settled", "question": "asks you"}.get(thread.state, thread.state)
        is_mine = any(turn.mine or turn.accepted for turn in thread.turns)
        return words if is_mine or thread.state == "done" else "from a teammate"
    if owed := thread.for_my_agent():
        return "picked up" if all(turn.wording in picked_up for turn in owed) else "sent"
    return "from the agent" if thread.turns[-1].mine else "from a teammate"


def _said(turn: Turn, is_stop: bool) -> Said:
    name, by_agent = turn.event.author.name or "someone", turn.voice == "agent"
    if by_agent:
        who = "agent" if turn.mine else f"{name}'s agent"
    elif not isinstance(turn.event, Answer) and turn.event.by_agent:
        who = "agent, in your name"
    else:
        who = "you" if turn.mine else name
    body = turn.body.partition("\n")[0] if is_stop else turn.body  # a stop's page has its prose
    return Said(turn.id, who, body, seconds(turn.event.at), by_agent, turn.mine, turn.held)
