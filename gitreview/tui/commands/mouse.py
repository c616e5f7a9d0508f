"""The mouse: the wheel scrolls what is under it, a click goes there, and a drag selects."""

from gitreview.tui.commands import answering, moving, showing
from gitreview.tui.dialogs import Dialog, Picker
from gitreview.tui.diffs.rows import Code, Fold, Gap
from gitreview.tui.snapshot import Entry
from gitreview.tui.state import Review, State
from gitreview.tui.terminal.keys import Mouse
from gitreview.tui.text.cells import width_of
from gitreview.tui.view import dialogs, frame, home, layout
from gitreview.tui.view.layout import TITLE_LINES, Rect

_WHEEL = {"up": -1, "down": 1}
_LINES_A_NOTCH = 3


def handle(state: State, event: Mouse) -> None:
    review = state.tab.review
    if state.dialog:
        _in_dialog(state, state.dialog, event)
    elif review and review.composer:
        return  # a stray click never takes anyone away from what they are typing
    elif event.row == 0 and event.action == "press":
        labels = frame.tab_labels(state)
        ends = (width_of(labels[: at + 1]) for at in range(len(labels)))
        if (at := sum(end <= event.column for end in ends)) < len(labels):
            moving.show_tab(state, at)
    elif review:
        _in_review(state, review, event)
    else:
        _at_home(state, event)


def _in_dialog(state: State, dialog: Dialog, event: Mouse) -> None:
    rect = dialogs.place(dialog, state.size)
    answering.scroll(dialog, _WHEEL.get(event.action, 0))
    if event.action != "press":
        return
    line = event.row - rect.y - dialogs.PICKER_HEAD
    if not rect.holds(event.column, event.row):
        state.dialog = None
    elif isinstance(dialog, Picker) and 0 <= line < len(dialog.matches) - dialog.listing.top:
        dialog.listing.cursor = dialog.listing.top + line
        answering.choose(state, dialog)


def _at_home(state: State, event: Mouse) -> None:
    moving.move(state, _WHEEL.get(event.action, 0))
    rows, at = home.rows(state.tab.home), state.tab.home.listing.top + event.row - 1
    if event.action == "press" and at < len(rows) and isinstance(entry := rows[at], Entry):
        state.tab.home.chosen = entry.address
        moving.open_entry(state)


def _in_review(state: State, review: Review, event: Mouse) -> None:
    where, by = layout.arrange(state, review), _WHEEL.get(event.action, 0)
    if event.action == "drag" or where.diff.holds(event.column, event.row):
        _in_diff(state, review, where.diff, event)
    elif not by and event.action != "press":
        return
    elif where.files and where.files.holds(event.column, event.row):
        at = review.tree.top + event.row - where.files.y - TITLE_LINES
        if by or review.tree.top <= at < len(review.branches):
            review.focus = "files"
            moving.choose_branch(review, review.tree.cursor + by if by else at)
            if not by:
                showing.open_here(state)
    elif where.threads and where.threads.holds(event.column, event.row):
        at = review.panel.top + event.row - where.threads.y - TITLE_LINES
        if by or review.panel.top <= at < len(review.panel_rows):
            moving.choose_talk(review, review.panel.cursor + by if by else at, by)


def _in_diff(state: State, review: Review, rect: Rect, event: Mouse) -> None:
    pane, line = review.pane, event.row - rect.y - TITLE_LINES
    if event.action in _WHEEL:
        pane.wheel(_WHEEL[event.action] * _LINES_A_NOTCH)
    elif event.action in ("left", "right") and not state.on("wrap"):
        moving.pan(pane, 4 if event.action == "right" else -4)
    elif event.action == "press" and line >= 0:
        review.focus, pane.anchor, pane.cursor = "diff", None, pane.row_at(line)
        if isinstance(pane.row, Code) and state.on("split"):
            pane.side = "old" if event.column < rect.x + rect.width // 2 else "new"
        elif isinstance(pane.row, Gap | Fold):
            showing.open_here(state)
    elif event.action == "drag" and review.focus == "diff":
        start = pane.cursor if pane.anchor is None else pane.anchor
        if not 0 <= line < pane.height:
            pane.wheel(-1 if line < 0 else 1)
        pane.cursor = pane.row_at(max(line, 0)) if line >= 0 else max(pane.top - 1, 0)
        pane.anchor = None if pane.cursor == start else start
