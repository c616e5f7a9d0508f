"""What the cursor or the selection is on."""

from gitreview.diff.lines import Edit
from gitreview.review.values import Side
from gitreview.tui.diffs.content import Content
from gitreview.tui.diffs.rows import Card, Code
from gitreview.tui.state import Review, State
from gitreview.tui.talks import Place, Talk


def select(state: State) -> None:
    pane = state.review.pane
    pane.anchor = pane.cursor if pane.anchor is None else None


def select_change(state: State) -> None:
    """The change under the cursor, or failing that the next on the page."""
    pane = state.review.pane
    changed = [(at, row) for at, row in enumerate(pane.rows) if isinstance(row, Code) and row.edit]
    wanted: tuple[Content, Edit | None] | None = next(
        ((row.content, row.edit) for at, row in changed if at >= pane.cursor), None
    )
    inside = [at for at, row in changed if (row.content, row.edit) == wanted]
    if inside:
        pane.anchor, pane.cursor = inside[0], inside[-1]
    else:
        state.say("There is no change here to select.", "dim")


def other_side(state: State) -> None:
    pane = state.review.pane
    pane.side = "old" if pane.side == "new" else "new"
    state.say(f"Where a selection has both, comments go on the {pane.side} lines.", "dim")


def selected_lines(review: Review) -> tuple[Content, Place] | None:
    """A comment is on one side of one file: the new side, unless only removed lines changed."""
    pane = review.pane
    rows = [row for at in pane.selected() if isinstance(row := pane.rows[at], Code)]
    if not rows:
        return None
    content = rows[0].content
    rows = [row for row in rows if row.content is content]
    changed = [row for row in rows if row.edit] or rows
    side: Side = pane.side
    if not any(row.number(side) for row in changed):
        side = "old" if side == "new" else "new"
    numbers = [row.number(side) for row in rows if row.number(side)]
    return content, Place(content.path, side, min(numbers), max(numbers))


def current_path(review: Review) -> str:
    """The file that the cursor is in, or nothing."""
    if review.key.kind in ("file", "plain"):
        return review.key.name
    row = review.pane.row
    if isinstance(row, Card):
        return row.talk.place.path
    return row.content.path if hasattr(row, "content") else getattr(row, "path", "")


def current_talk(review: Review) -> Talk | None:
    """The card under the cursor, or the nearest below it that is about the cursor's line."""
    pane = review.pane
    if isinstance(pane.row, Card):
        return pane.row.talk
    if not isinstance(line := pane.row, Code):
        return None
    about = [
        talk
        for talk in review.talks
        if talk.place.path == line.content.path
        and 0 < talk.place.start <= line.number(talk.place.side) <= talk.place.end
    ]
    return min(about, key=lambda talk: talk.settled, default=None)
