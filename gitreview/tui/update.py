"""Input becomes commands; then `settle` works out all that follows from the state."""

import time

from gitreview.tui import outline, pages, prefetch, refresh
from gitreview.tui.commands import answering, composing, keymap, mouse, pulls, talking
from gitreview.tui.dialogs import Picker
from gitreview.tui.diffs.rows import Box, Card
from gitreview.tui.snapshot import Entry
from gitreview.tui.state import Review, State, Tab
from gitreview.tui.talks import Talk
from gitreview.tui.terminal.keys import Key, Mouse, Paste
from gitreview.tui.text.editor import Editor
from gitreview.tui.view import dialogs, home, layout
from gitreview.tui.view.diff import DiffView


def handle(state: State, event: Key | Paste | Mouse) -> None:
    state.by_mouse = isinstance(event, Mouse)
    if state.tab.review:
        state.tab.review.attended = True
    if isinstance(event, Mouse):
        mouse.handle(state, event)
        return
    state.notice = None
    if isinstance(event, Key):
        _press(state, event.name)
    elif editor := _editor(state):
        editor.insert(event.text)
        if isinstance(state.dialog, Picker):
            answering.typed(state.dialog)
    else:
        state.say("Nothing is being typed, so the paste was ignored.", "dim")


def _editor(state: State) -> Editor | None:
    if state.dialog:
        return state.dialog.query if isinstance(state.dialog, Picker) else None
    if review := state.tab.review:
        return review.composer.editor if review.composer and not review.composer.sending else None
    return state.tab.home.filter if state.tab.home.filtering else None


def _press(state: State, key: str) -> None:
    editor = _editor(state)
    command = keymap.command_for(state, key)
    if command and command.name == "suspend":
        command.run(state)
    elif state.dialog:
        answering.press(state, state.dialog, key)
    elif editor and not state.tab.review and key in ("enter", "up", "down", "escape", "ctrl+c"):
        state.tab.home.filtering = False
        _press(state, "escape" if key == "ctrl+c" else key)
    elif editor and not (command and state.tab.review):
        editor.press(key)
    elif command:
        command.run(state)


def settle(state: State) -> None:
    state.now, state.wake_at = time.time(), None
    if state.notice and state.notice.until <= state.now:
        state.notice = None
    if state.activity and state.activity.until <= state.now:
        state.activity = None
    composing.keep_all_unsent(state)
    if state.tab.review:
        _settle_review(state, state.review)
    else:
        _settle_home(state, state.tab)
    if state.dialog:
        answering.settle(state.dialog, dialogs.place(state.dialog, state.size))


def is_loading(state: State) -> bool:
    return not state.review.page.ready if state.tab.review else state.tab.home.branches is None


def _settle_home(state: State, tab: Tab) -> None:
    refresh.catch_up_home(state, tab)
    pulls.list_on_home(state, tab)
    rows, listing = home.rows(tab.home), tab.home.listing
    entries = {row.address: at for at, row in enumerate(rows) if isinstance(row, Entry)}
    listing.cursor = entries.get(tab.home.chosen, 0) if tab.home.chosen else 0
    listing.cursor = listing.cursor or next(iter(entries.values()), 0)
    if entries and isinstance(row := rows[listing.cursor], Entry):
        tab.home.chosen = row.address
    listing.reveal(len(rows), layout.body(state).height)


def _settle_review(state: State, review: Review) -> None:
    _settle_lists(state, review)
    prefetch.fetch_contents(state, review)
    where, pane = layout.arrange(state, review), review.pane
    view = DiffView(state, review, where.diff.width)
    pane.height, pane.measure = max(where.diff.height - layout.TITLE_LINES, 1), view.measure
    pages.rebuild(state, review)
    if review.page.ready:
        if review.composer and not isinstance(pane.row, Box):
            pane.cursor = next(at for at, row in enumerate(pane.rows) if isinstance(row, Box))
        elif review.goal:
            index, review.goal = review.goal(pane), None
            pane.jump(pane.cursor if index is None else index)
        if review.composer and isinstance(pane.row, Box):
            review.composer.editor.width = max(view.box_width(pane.row) - 4, 4)
        pane.reveal(whole=not state.by_mouse)
        if isinstance(pane.row, Card) and review.attended and not state.dialog:
            talking.note_as_read(state, review, pane.row.talk)
        prefetch.fetch_colour(state, review)
    _follow_with_lists(review, where)
    refresh.catch_up(state, review)
    pulls.keep_fresh(state, review)


def _settle_lists(state: State, review: Review) -> None:
    """They are made again only when what they are made from has changed."""
    snapshot, preferences = review.snapshot, dict(state.preferences)
    typing = review.composer.target.slot if review.composer else ""
    unsent = {slot: kept for slot, kept in review.unsent.items() if slot != typing}
    sources = (snapshot.talks, unsent, preferences, review.layers)
    if sources != review.talks_from:
        review.talks_from, review.talks = sources, outline.ordered_talks(state, review, unsent)
        rows = review.panel_rows
        was = rows[review.panel.cursor] if review.panel.cursor < len(rows) else None
        rows = review.panel_rows = outline.panel_rows(state, review)
        ids = [row.id if isinstance(row, Talk) else None for row in rows]
        if isinstance(was, Talk) and was.id in ids:
            review.panel.cursor = ids.index(was.id)
    shown = state.on("hideReviewed") and review.key, outline.has_overview(review)
    read = state.on("hideReviewed") and snapshot.read
    listed = (
        preferences,
        review.layers,
        snapshot.files,
        read,
        snapshot.guide,
        set(review.closed),
        shown,
    )
    if listed != review.tree_from:
        review.tree_from, review.branches = listed, outline.branches(state, review)
        review.branch_of = {branch.key: at for at, branch in enumerate(review.branches)}
        review.order = outline.file_order(state, review)


def _follow_with_lists(review: Review, where: layout.Layout) -> None:
    """Each list's cursor is on what the diff shows, unless it was moved there by hand."""
    branches = review.branches
    on_folder = review.tree.cursor < len(branches) and branches[review.tree.cursor].key is None
    if not (review.focus == "files" and on_folder):
        review.tree.cursor = review.branch_of.get(review.key, review.tree.cursor)
    row, rows = review.pane.row, review.panel_rows
    if isinstance(row, Card) and row.talk in rows and review.page.ready:
        review.panel.cursor = rows.index(row.talk)
    review.tree.reveal(len(branches), where.files.height - layout.TITLE_LINES if where.files else 1)
    review.panel.reveal(
        len(rows), where.threads.height - layout.TITLE_LINES if where.threads else 1
    )
    if rows and isinstance(rows[review.panel.cursor], str):
        review.panel.cursor += 1
