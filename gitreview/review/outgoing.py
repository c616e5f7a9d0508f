"""What may go to a remote: the review as it now stands, without the words that were taken back."""

from collections.abc import Iterable, Set

from msgspec.structs import replace

from gitreview.review.conversation import Comment, Edit, InThread, Remove, Spoken
from gitreview.review.events import Event, Me
from gitreview.review.fold import fold
from gitreview.review.threads import Thread, fold_threads
from gitreview.review.walkthroughs import revisions, stop_comments


def outgoing(
    here: Iterable[Event], there: Iterable[Event], archived: Set[str], me: Me
) -> list[Event]:
    """The events of `here` that a remote with `there` lacks, in order. Neither has private ones.

    What is removed or archived stays here until it is brought back, unless the remote has it
    already. A wording that has been replaced goes without its text, so that ids still resolve.
    """
    ours = {event.id: event for event in fold(here, (), me).stored}
    theirs = {event.id: event for event in fold(there, (), me).stored}
    lacking = [event for event in ours.values() if _improves(event, theirs.get(event.id))]
    if not lacking:
        return []
    events = fold([*ours.values(), *theirs.values()], (), me).stored
    threads = _threads(events, me)
    kept_back = _kept_back(events, threads, theirs.keys(), archived) | _replaced_revisions(events)
    standing = _standing_wordings(events, threads)
    going: list[Event] = []
    for event in lacking:
        if event.id in kept_back:
            continue
        if not isinstance(event, Spoken | Edit) or event.id in standing:
            going.append(event)
        elif event.id not in theirs:
            going.append(replace(event, body="", withheld=True))
    return going


def _improves(ours: Event, theirs: Event | None) -> bool:
    if theirs is None:
        return True
    return getattr(theirs, "withheld", False) and not getattr(ours, "withheld", False)


def _threads(events: list[Event], me: Me) -> dict[str, Thread]:
    """Archived threads too, and those on a walkthrough's stops, which have no stored comment."""
    roots = {event.id: event for event in events if isinstance(event, Comment)}
    for event in events:
        if isinstance(event, InThread) and event.thread not in roots:
            stamp = {name: getattr(event, name) for name in Event.__struct_fields__}
            stamp["id"] = event.thread
            roots[event.thread] = Comment(
                **stamp, commit=None, body="", view="", batch=event.thread, stop=True
            )
    return fold_threads(roots.values(), events, set(), me)


def _kept_back(
    events: list[Event], threads: dict[str, Thread], there: Set[str], archived: Set[str]
) -> set[str]:
    removed = {
        turn.id
        for thread in threads.values()
        for turn in thread.all_turns
        if turn.removals or thread.state == "removed"
    }
    begun_there = {
        thread.id for thread in threads.values() if any(t.id in there for t in thread.all_turns)
    }
    kept = set()
    for event in events:
        thread = event.thread if isinstance(event, InThread) else event.id
        if thread not in begun_there and (event.id in archived or thread in removed):
            stays = True
        elif isinstance(event, Remove):
            stays = event.turn in removed and event.turn not in there
        elif isinstance(event, Edit):
            stays = event.turn in removed
        else:
            stays = event.id in removed
        if stays:
            kept.add(event.id)
    return kept


def _replaced_revisions(events: list[Event]) -> set[str]:
    """Of each walkthrough, all but the last and those that hold a dropped stop's open thread."""
    needed = {comment.batch for comment in stop_comments(events)}
    earlier = (revision for history in revisions(events).values() for revision in history[:-1])
    return {revision.id for revision in earlier} - needed


def _standing_wordings(events: list[Event], threads: dict[str, Thread]) -> set[str]:
    """The turns and edits whose text is what their turn now says."""
    turns = {turn.id: turn for thread in threads.values() for turn in thread.all_turns}
    standing = {turn.id for turn in turns.values() if turn.body == turn.event.body}
    for event in events:
        if isinstance(event, Edit) and (turn := turns.get(event.turn)) and event.body == turn.body:
            standing.add(event.id)
    return standing
