"""Settling, removing, releasing and marking, and taking each of those back."""

from collections.abc import Callable
from functools import partial

from gitreview.actions import comments, reading
from gitreview.actions.session import Session
from gitreview.tui import outline, refresh
from gitreview.tui.commands import composing, moving, outside, selecting
from gitreview.tui.snapshot import REST, Target
from gitreview.tui.state import PageKey, Review, State, Undo
from gitreview.tui.talks import Talk
from gitreview.tui.text.cells import counted

Work = Callable[[Session], object]


def _do(state: State, work: Work, said: str, undo: Work, undone: str) -> None:
    review = state.review

    def done(_: object) -> None:
        review.undo.append(Undo(undone, undo))
        state.say(f"{said} {state.key_of('undo')} undoes it.", "dim")

    refresh.write(state, work, done)


def _talk(state: State) -> Talk | None:
    talk = selecting.current_talk(state.review)
    if talk is None:
        state.say(f"There is no thread here. {state.key_of('next-thread')} goes to one.", "dim")
    return talk


def undo(state: State) -> None:
    review = state.review
    if not review.undo:
        state.say("There is nothing to undo.", "dim")
        return
    last = review.undo.pop()
    if last.text:
        review.unsent.setdefault(last.text.target.slot, last.text)
    if last.work:
        refresh.write(state, last.work, lambda _: state.say(last.said, "dim"))


def settle(state: State) -> None:
    talk, fold = _talk(state), state.review.snapshot.fold
    if talk is None:
        return
    if talk.kind == "remark":
        from gitreview.actions.pull_requests import remarks

        hide, show = partial(remarks.dismiss, id=talk.id), partial(remarks.restore, id=talk.id)
        if talk.state == "dismissed":
            _do(state, show, "Restored.", hide, "Dismissed again.")
        else:
            _do(state, hide, "Dismissed here. Nothing changes on GitHub.", show, "Restored.")
    elif talk.kind != "thread" or talk.state == "note" or talk.said[0].held:
        state.say("Only a thread that has been sent can be settled.", "dim")
    elif talk.settled:
        _do(state, _reopen([talk]), "Reopened.", lambda s: comments.settle(s, talk.id), "Settled.")
    else:
        state.review.unfolded.discard(talk.id)
        work: Work = lambda session: comments.settle(session, talk.id, seen=fold)  # noqa: E731
        _do(state, work, "Settled.", _reopen([talk]), "Reopened.")


def settle_read(state: State) -> None:
    fold = state.review.snapshot.fold
    talks = [talk for talk in state.review.talks if talk.state == "answered" and not talk.unread]
    if not talks:
        state.say(f"No answer has been read yet. {state.key_of('next-answer')} goes to one.", "dim")
        return

    def work(session: Session) -> None:
        comments.settle(session, *(talk.id for talk in talks), seen=fold)

    _do(state, work, f"Settled {counted(len(talks), 'thread')}.", _reopen(talks), "Reopened.")


def _reopen(talks: list[Talk]) -> Work:
    def work(session: Session) -> None:
        for talk in talks:
            comments.restore(session, talk.id)

    return work


def remove(state: State) -> None:
    """My reply, if it is the last word; otherwise the thread."""
    talk = _talk(state)
    if talk and talk.kind == "unsent":
        composing.discard(state, talk)
    elif talk and talk.kind == "draft":
        from gitreview.actions.pull_requests import drafts

        drop, restore = partial(drafts.drop, id=talk.id), partial(drafts.restore, id=talk.id)
        _do(state, drop, "Dropped.", restore, "It is back.")
    elif talk and talk.kind == "remark":
        state.say(f"It is on GitHub. {state.key_of('settle')} dismisses it here.", "dim")
    elif talk:
        last = talk.said[-1]
        turn = last.id if last.mine and not last.by_agent else talk.id
        said = "Removed the thread." if turn == talk.id else "Removed your reply."
        withdraw, back = partial(comments.remove, id=turn), partial(comments.restore, id=turn)
        _do(state, withdraw, said, back, "It is back.")


def release(state: State) -> None:
    def done(delivery: comments.Delivery) -> None:
        count = len(delivery.turns)
        state.say(f"Sent {counted(count, 'comment')}." if count else "Nothing is held.", "dim")

    refresh.write(state, comments.release, done)


def accept(state: State) -> None:
    talk = _talk(state)
    if talk and talk.kind == "remark":
        words = talk.said[0].body
        composing.begin(
            state, Target("accept", talk.place, talk.id, "remark", snippet=words), words
        )
    elif talk and talk.state in ("from a teammate", "from the agent"):
        work = partial(comments.accept, id=talk.id)
        refresh.write(state, work, lambda _: state.say("Handed to your agent.", "dim"))
    elif talk:
        state.say("Only what others are waiting on can be handed to your agent.", "dim")


def note_as_read(state: State, review: Review, talk: Talk) -> None:
    """The cursor is on it."""
    if not talk.unread or talk in review.asked:
        return
    review.asked.add(talk)  # and it stays there, so that a refusal is not tried again and again
    if talk.kind == "draft":
        from gitreview.tui import github

        refresh.write(state, partial(github.mark_read, talk=talk), failed=lambda _: None)
    elif thread := review.snapshot.fold.threads_and_stops.get(talk.id):
        refresh.write(state, partial(comments.mark_read, threads=[thread]), failed=lambda _: None)


def mark(state: State) -> None:
    review = state.review
    node = review.branches[review.tree.cursor].node if review.branches else None
    if review.focus == "files" and node and node.files:
        keys = [PageKey("file", path) for path in node.files]
    else:
        keys = [review.key]
    _mark(state, keys, not all(outline.is_read(review, key) for key in keys))


def mark_and_go(state: State) -> None:
    review = state.review
    here, keys = review.key, outline.pages(review)
    at = keys.index(here) + 1 if here in keys else 0
    unread = (
        key for key in keys[at:] + keys[:at] if key != here and not outline.is_read(review, key)
    )
    following = next(unread, None)

    def go() -> None:
        if following is None:
            state.say("That was the last: everything is read.", "added")
        elif review.key == here and not review.composer:
            moving.show_page(review, following)

    if outline.is_read(review, here) or here.name == REST:
        go()
    else:
        _mark(state, [here], True, go)


def _mark(
    state: State, keys: list[PageKey], on: bool, then: Callable[[], None] | None = None
) -> None:
    review, snapshot = state.review, state.review.snapshot
    keys = [key for key in keys if outline.is_read(review, key) != on]
    if not keys or keys[0].kind not in ("file", "stop") or keys[0] == ("stop", REST):
        state.say("Only a file of the diff, or a layer, can be marked.", "dim")
        return

    def work(session: Session, on: bool = on, is_undo: bool = False) -> None:
        for kind, name in keys:
            if kind == "file" and is_undo and not on:
                reading.undo_mark(session, snapshot.files[name])
            elif kind == "file":
                reading.mark_file(session, name, on, seen=snapshot.files[name])
            elif snapshot.guide:
                from gitreview.actions import walkthroughs

                walkthroughs.mark_seen(session, snapshot.guide.walkthrough, name, on)

    def done(_: None) -> None:
        review.undo.append(
            Undo("Unmarked." if on else "Marked.", partial(work, on=not on, is_undo=True))
        )
        review.in_full -= {key.name for key in keys}
        if then:
            then()

    refresh.write(state, work, done)


def ask_for_layers(state: State) -> None:
    from gitreview.actions.walkthroughs import ask_for_one

    def done(asked: bool) -> None:
        state.say("Asked the agent for a reading order." if asked else "It is already asked for.")

    refresh.write(state, ask_for_one, done)


def copy_review(state: State) -> None:
    from gitreview.actions.export import export

    copy = partial(outside.copy, state, what="the review as Markdown")
    state.later(partial(export, state.review.session), copy, lane="review")
