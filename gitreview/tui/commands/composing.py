"""Opening the box to type in, and what becomes of the text. None of it is ever dropped unasked."""

from collections.abc import Callable
from functools import partial

from gitreview.actions import comments
from gitreview.actions.anchoring import Selection
from gitreview.actions.session import Session
from gitreview.review.drafts import suggestion
from gitreview.tui import refresh, unsent
from gitreview.tui.commands import moving, selecting
from gitreview.tui.diffs.content import Content, follow
from gitreview.tui.diffs.rows import Card, Prose
from gitreview.tui.snapshot import REST, Target, Unsent
from gitreview.tui.state import OVERVIEW, Composer, PageKey, Review, State, Undo
from gitreview.tui.talks import Place, Talk
from gitreview.tui.text.editor import Editor

_MOST_QUOTED = 40  # lines


def begin(state: State, target: Target, offered: str = "") -> None:
    """With what was left half typed for the same place, if anything was."""
    review = state.review
    kept = review.unsent.get(target.slot)
    editor = Editor(kept.text if kept else offered, multiline=True)
    review.composer = Composer(target, editor, offered)
    review.pane.anchor, review.focus = None, "diff"


def comment(state: State, purpose: str = "comment") -> None:
    review = state.review
    row = review.pane.row
    if review.focus != "files" and (found := selecting.selected_lines(review)):
        begin(state, *_on_lines(purpose, *found))
    elif review.focus != "files" and purpose == "comment" and isinstance(row, Card | Prose):
        reply(state)
    else:
        comment_on_file(state, purpose)


def _on_lines(purpose: str, content: Content, place: Place) -> tuple[Target, str]:
    offered = ""
    if content.since and place.side == "old":
        # These lines are in neither side of the real diff, so they are quoted where they were.
        offered = _quoted(content.old.quote(place.start, place.end)) + "\n\n"
        line = min(follow(content.edits, place.start), len(content.new.lines))
        place = Place(place.path, "new", line, line)
    snippet = content.side(place.side).quote(place.start, place.end) if place.start else ""
    return Target(purpose, place, seen=content.change, snippet=snippet), offered


def _quoted(lines: str) -> str:
    return "\n".join("> " + line for line in lines.split("\n")[:_MOST_QUOTED])


def comment_on_file(state: State, purpose: str = "comment") -> None:
    review, path = state.review, selecting.current_path(state.review)
    change = review.snapshot.files.get(path) or review.plain_files.get(path)
    if change:
        begin(state, Target(purpose, Place(path), seen=change))
    else:
        comment_on_review(state, purpose)


def comment_on_review(state: State, purpose: str = "comment") -> None:
    if state.review.key != OVERVIEW:
        moving.show_overview(state)
    begin(state, Target(purpose))


def suggest(state: State) -> None:
    found = selecting.selected_lines(state.review)
    if not found or found[1].side != "new":
        state.say("A suggestion replaces lines of the new side. Select some first.", "warn")
        return
    target, _ = _on_lines("comment", *found)
    kept = state.review.unsent.get(target.slot)
    block = suggestion(target.snippet)
    begin(state, target, block)
    assert state.review.composer
    editor = state.review.composer.editor
    if kept and "```suggestion" not in kept.text:
        editor.insert("\n" + block)
    editor.caret = max(editor.text.rfind("\n```"), 0)


def reply(state: State) -> None:
    review = state.review
    talk = selecting.current_talk(review)
    if talk and talk.kind == "unsent":
        _resume(state, talk)
    elif talk and talk.kind == "draft":
        edit(state)
    elif talk:
        begin(state, Target("reply", talk.place, talk.id, talk.kind))
    elif review.key.kind == "stop" and review.key.name != REST:
        begin(state, Target("reply", talk=review.key.name, kind="thread"))
    elif review.key.kind in ("overview", "stop"):
        comment_on_review(state)
    else:
        state.say(f"There is no thread here. {state.key_of('comment')} starts one.", "dim")


def _resume(state: State, talk: Talk) -> None:
    target = state.review.unsent[talk.id].target
    if target.purpose == "comment" and target.place.path in state.review.snapshot.files:
        moving.show_page(state.review, PageKey("file", target.place.path))
    begin(state, target)


def edit(state: State) -> None:
    talk = selecting.current_talk(state.review)
    mine = [said for said in talk.said if said.mine and not said.by_agent] if talk else []
    if talk and talk.kind == "unsent":
        _resume(state, talk)
    elif talk and (talk.kind == "draft" or (mine and talk.kind == "thread")):
        said = talk.said[0] if talk.kind == "draft" else mine[-1]
        begin(state, Target("edit", talk.place, talk.id, talk.kind, said.id), said.body)
    else:
        state.say("There is nothing of yours here to edit.", "dim")


def ask(state: State) -> None:
    """On someone else's pull request, a word to my agent that never goes to GitHub."""
    row = state.review.pane.row
    if isinstance(row, Card) and row.talk.kind == "draft":
        begin(state, Target("ask", row.talk.place, row.talk.id, "draft"))
    else:
        comment(state, "ask" if state.review.snapshot.theirs else "comment")


def put_aside(state: State) -> None:
    review = state.review
    _keep_unsent(state, review)
    if review.composer and review.composer.target.slot in review.unsent:
        state.say(f"Kept, and not sent. {state.key_of('open')} on it goes on typing.", "dim")
    review.composer = None


def keep_all_unsent(state: State) -> None:
    for tab in state.tabs:
        for review in tab.reviews.values():
            _keep_unsent(state, review)


def _keep_unsent(state: State, review: Review) -> None:
    """Bring the copy on disk up to date, one write at a time."""
    if composer := review.composer:
        text = composer.editor.text
        if text.strip() and text != composer.offered:
            review.unsent[composer.target.slot] = Unsent(composer.target, text)
        else:
            review.unsent.pop(composer.target.slot, None)
    if review.unsent == review.kept or "unsent" in review.asked:
        return
    before, review.kept = review.kept, dict(review.unsent)
    review.asked.add("unsent")

    def done(error: Exception | None) -> None:
        review.asked.discard("unsent")
        if error:
            state.complain(error)

    work = partial(unsent.save, review.session, before, review.kept)
    state.later(work, done, lane="review", failed=done)


def send(state: State, hold: bool = False) -> None:
    review, composer = state.review, state.review.composer
    assert composer
    target, text = composer.target, composer.editor.text
    if composer.sending:
        return
    if target.purpose == "summary" or not text.strip():
        _keep_unsent(state, review)
        review.composer = None
        if composer.then:
            composer.then()
        return
    hold = hold or state.on("hold")
    drafting, listening = review.snapshot.theirs, review.snapshot.listening

    def done(undo: Callable[[Session], object] | None) -> None:
        review.composer = None
        review.unsent.pop(target.slot, None)
        if undo:
            review.undo.append(Undo("Took it back.", undo))
        for_agent = target.kind == "thread" or (target.purpose == "comment" and not drafting)
        if target.purpose != "edit" and for_agent and hold:
            state.say(f"Held. {state.key_of('release')} sends all that is held.", "dim")
        elif target.purpose != "edit" and for_agent and not listening:
            state.say("Sent. No agent is listening, so it waits until one looks.", "dim")

    def failed(error: Exception) -> None:
        composer.sending = False
        state.complain(error)

    composer.sending = True
    refresh.write(state, partial(_deliver, target, text, hold, drafting), done, failed)


def _deliver(
    target: Target, text: str, hold: bool, drafting: bool, session: Session
) -> Callable[[Session], object] | None:
    """Returns what takes it back."""
    if target.kind in ("draft", "remark") or (target.purpose == "comment" and drafting):
        from gitreview.tui import github

        return github.deliver(session, target, text, _selection(target))
    if target.purpose == "edit":
        before = comments.find(session, target.turn)[1].body
        comments.edit(session, target.turn, text)
        return lambda later: comments.edit(later, target.turn, before)
    if target.purpose == "reply":
        sent = comments.reply(session, target.talk, text, hold=hold)
    else:
        if target.snippet and not target.place.start:  # its lines went while it lay half typed
            text = f"{_quoted(target.snippet)}\n\n{text}"
        sent = comments.send(session, text, _selection(target), hold=hold)
    return lambda later: comments.remove(later, sent.turns[0])


def _selection(target: Target) -> Selection | None:
    path, side, start, end = (getattr(target.place, name) for name in Place.__struct_fields__)
    return Selection(path, start or None, end or None, side, seen=target.seen) if path else None


def discard(state: State, talk: Talk) -> None:
    review = state.review
    kept = review.unsent.pop(talk.id)
    review.undo.append(Undo("It is back.", None, kept))
    state.say(f"Discarded. {state.key_of('undo')} brings it back.", "dim")
