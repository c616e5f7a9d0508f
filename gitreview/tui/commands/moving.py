"""Going places: down a list, to the next change, file or thread, and back."""

from collections.abc import Callable

from gitreview.review.values import Side
from gitreview.tui import outline, refresh
from gitreview.tui.diffs.pane import Pane
from gitreview.tui.diffs.rows import Card, Code, Row
from gitreview.tui.snapshot import Entry
from gitreview.tui.state import OVERVIEW, Focus, PageKey, Review, State
from gitreview.tui.talks import Talk
from gitreview.tui.text.cells import cells
from gitreview.tui.view import home, layout

FAR = 10**9
_PAN = 16
_FOCI: tuple[Focus, ...] = ("diff", "files", "threads")


def move(state: State, by: int) -> None:
    """In whichever list has the keys."""
    review = state.tab.review
    if review is None:
        entries = [row.address for row in home.rows(state.tab.home) if isinstance(row, Entry)]
        if state.tab.home.chosen in entries:
            at = entries.index(state.tab.home.chosen) + by
            state.tab.home.chosen = entries[max(min(at, len(entries) - 1), 0)]
    elif review.focus == "files":
        choose_branch(review, review.tree.cursor + by)
    elif review.focus == "threads":
        choose_talk(review, review.panel.cursor + by, by)
    elif abs(by) == 1:
        review.pane.step(by)
    elif by == FAR:
        review.pane.go_to_end()
    elif by == -FAR:
        review.pane.cursor = review.pane.top = review.pane.skip = 0
    else:
        review.pane.scroll(by)


def page(state: State, share: float) -> None:
    lines = max(round((state.size[1] - 6) * abs(share)), 2)
    move(state, lines if share > 0 else -lines)


def read_on(state: State) -> None:
    """A page down; past the end of the file, the next file."""
    review = state.tab.review
    if review and review.focus == "diff" and review.pane.anchor is None:
        pane = review.pane
        if any(index == len(pane.rows) - 1 for index, _ in pane.on_screen()):
            step_page(state, 1)
            return
    page(state, 1)


def sideways(state: State, by: int) -> None:
    review = state.review
    if review.focus == "files" and review.branches:
        _fold_or_open(review, by)
    elif review.focus == "diff" and not state.on("wrap"):
        pan(review.pane, by * _PAN)
    elif review.focus == "diff" and state.on("split"):
        review.pane.side = "new" if by > 0 else "old"
    else:
        review.focus = "files" if by < 0 else "diff"


def pan(pane: Pane, by: int) -> None:
    """Never so far that all the code in sight is gone."""
    rows = (row for at, _ in pane.on_screen() if isinstance(row := pane.rows[at], Code))
    texts = (text for r in rows for text in (r.content.old.text(r.old), r.content.new.text(r.new)))
    pane.pan = max(min(pane.pan + by, max(map(cells, texts), default=0) - _PAN), 0)


def _fold_or_open(review: Review, by: int) -> None:
    at = review.tree.cursor
    node = review.branches[at].node
    if by > 0 and node and node.files:
        review.closed.discard(node.path)
    elif by > 0:
        review.focus = "diff"
    elif node and node.files and node.path not in review.closed:
        review.closed.add(node.path)
    elif node and node.depth:
        above = ((i, review.branches[i].node) for i in range(at, -1, -1))
        review.tree.cursor = next(i for i, other in above if other and other.depth < node.depth)


def choose_branch(review: Review, index: int) -> None:
    if review.branches:
        review.tree.cursor = max(min(index, len(review.branches) - 1), 0)
        if key := review.branches[review.tree.cursor].key:
            show_page(review, key)


def choose_talk(review: Review, index: int, direction: int) -> None:
    if rows := review.panel_rows:
        index = max(min(index, len(rows) - 1), 1)
        index += (1 if direction >= 0 else -1) * isinstance(rows[index], str)
        if isinstance(talk := rows[index], Talk):
            review.panel.cursor = index
            show_talk(review, talk)


def next_pane(state: State, by: int) -> None:
    review = state.review
    foci = _FOCI if review.talks or layout.arrange(state, review).threads else _FOCI[:2]
    review.focus = foci[(_FOCI.index(review.focus) + by) % len(foci)]
    review.pane.anchor = None
    if review.focus == "threads":
        choose_talk(review, review.panel.cursor, 1)


def show_page(
    review: Review, key: PageKey, goal: Callable[[Pane], int | None] | None = None
) -> None:
    review.pane.anchor = None
    review.key, review.goal = key, goal
    review.closed -= {folder for folder in review.closed if key.name.startswith(folder)}


def show_line(review: Review, key: PageKey, side: Side, start: int, end: int = 0) -> None:
    """It is shown even if it was in folded context, or in a folded file."""
    path = key.name

    def goal(pane: Pane) -> int | None:
        pane.side = side
        if end > start:
            pane.anchor = pane.find_line(path, side, end)
        return pane.find_line(path, side, start)

    show_page(review, key, goal)
    review.unfolded.add(path)
    review.focus = "diff"
    if side == "old":
        review.in_full.add(path)
    else:
        review.page.open(path, (start - 3, max(start, end) + 2))


def show_talk(review: Review, talk: Talk) -> None:
    show_page(review, _page_with(review, talk), lambda pane: pane.find_card(talk.id))


def _page_with(review: Review, talk: Talk) -> PageKey:
    on_this_page = review.page.ready and review.pane.find_card(talk.id) is not None
    return review.key if on_this_page else outline.page_of(review, talk)


def step_page(state: State, by: int) -> None:
    review = state.review
    if key := outline.neighbour(review, by):
        show_page(review, key)
    else:
        state.say(f"This is the {'last' if by > 0 else 'first'} one.", "dim")


def step_change(state: State, by: int) -> None:
    review, pane = state.review, state.review.pane
    ahead = [at for at in change_starts(pane.rows) if (at - pane.cursor) * by > 0]
    if ahead:
        pane.jump(ahead[0 if by > 0 else -1])
    elif pane.anchor is None and (key := outline.neighbour(review, by)):
        show_page(review, key, lambda pane: (change_starts(pane.rows) or [0])[0 if by > 0 else -1])
    else:
        state.say(f"No {'later' if by > 0 else 'earlier'} change.", "dim")


def change_starts(rows: list[Row]) -> list[int]:
    starts: dict[object, int] = {}
    for at, row in enumerate(rows):
        if isinstance(row, Code) and row.edit:
            starts.setdefault((row.content, row.edit), at)
    return list(starts.values())


def step_talk(state: State, by: int) -> None:
    review = state.review
    if search := review.search:
        search.at = (search.at + by) % len(search.hits)
        show_hit(state)
        return
    talks = [talk for talk in review.talks if not talk.settled] or review.talks
    if talks:
        _show_next_of(review, talks, by)
    else:
        state.say("No threads yet.", "dim")


def next_answer(state: State) -> None:
    review = state.review
    if talks := [talk for talk in review.talks if talk.waits_for_me]:
        _show_next_of(review, talks, 1)
    else:
        state.say("No thread is waiting for you.", "dim")


def _show_next_of(review: Review, talks: list[Talk], by: int) -> None:
    """On this page past the cursor, else on the pages beyond, going round."""
    pane, wanted = review.pane, {talk.id for talk in talks}
    ahead = pane.rows[pane.cursor + 1 :] if by > 0 else pane.rows[: pane.cursor][::-1]
    for row in ahead:
        if isinstance(row, Card) and row.talk.id in wanted:
            show_talk(review, row.talk)
            return
    stops = review.snapshot.guide.stops if review.snapshot.guide else []
    names = ["", *(stop.id for stop in stops), *review.snapshot.files]
    order = {name: at for at, name in enumerate(names)}
    here = order.get(review.key.name, 0)

    def distance(talk: Talk) -> int:
        return ((order[outline.page_of(review, talk).name] - here) * by - 1) % len(names)

    def first_card(pane: Pane) -> int | None:
        """As they are drawn: one whose lines are not shown is at the top."""
        rows = list(enumerate(pane.rows))[::by]
        return next((at for at, r in rows if isinstance(r, Card) and r.talk.id in wanted), None)

    show_page(review, _page_with(review, min(talks[::by], key=distance)), first_card)


def show_hit(state: State) -> None:
    review, search = state.review, state.review.search
    assert search
    path, side, number = search.hits[search.at]
    if path in review.snapshot.files or review.key == ("plain", path):
        key = review.key if review.key.name == path else PageKey("file", path)
        show_line(review, key, side, number)
    state.say(f"Match {search.at + 1:,} of {len(search.hits):,}", "dim")


def show_overview(state: State) -> None:
    state.leave_trail()
    show_page(state.review, OVERVIEW)


def open_entry(state: State) -> None:
    if address := state.tab.home.chosen:
        refresh.open_review(state, address)


def go_home(state: State) -> None:
    state.tab.trail.clear()
    state.tab.review, state.tab.home.is_stale = None, True


def back(state: State) -> None:
    """Out of the innermost thing that is open, and at last out of the viewer."""
    tab, review = state.tab, state.tab.review
    if review and review.focus != "diff":
        cancel(state)
    elif tab.trail:
        _retrace(state)
    elif review:
        go_home(state)
    elif len(state.tabs) > 1:
        state.tabs.remove(tab)
        state.tab = state.tabs[0]
    else:
        state.done = True


def _retrace(state: State) -> None:
    tab = state.tab
    left, (tab.review, key, cursor, in_front) = tab.review, tab.trail.pop()
    tab.home.is_stale = True
    if review := tab.review:
        review.diff_is_stale |= review is not left
        review.layers = key.kind == "stop" or (review.layers and key == OVERVIEW)
        gone = key.kind == "file" and key.name not in review.snapshot.files
        show_page(review, OVERVIEW if gone else key)
        if review is left and not gone and review.pane.cursor != cursor:
            review.goal = lambda pane: cursor
    if in_front in state.tabs:
        state.tab = in_front


def cancel(state: State) -> None:
    review = state.tab.review
    if review is None:
        state.tab.home.filter.replace_all("")
    elif review.pane.anchor is not None:
        review.pane.anchor = None
    elif review.focus != "diff":
        review.focus = "diff"
    else:
        review.search = None


def step_tab(state: State, by: int) -> None:
    show_tab(state, (state.tabs.index(state.tab) + by) % len(state.tabs))


def show_tab(state: State, index: int) -> None:
    state.tab = state.tabs[index]
