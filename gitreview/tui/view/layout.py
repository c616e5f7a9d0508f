"""Where each pane is. The code has its hundred columns before a side pane has any."""

from typing import NamedTuple

from gitreview.tui.state import Review, State

_DIFF_COLUMNS = 113  # a hundred of code, and its numbers
_SPLIT_COLUMNS = 160
_SIDE_LEAST, _TREE_MOST, _PANEL_MOST = 24, 36, 46
TITLE_LINES = 2


class Rect(NamedTuple):
    x: int
    y: int
    width: int
    height: int

    def holds(self, column: int, row: int) -> bool:
        return self.x <= column < self.x + self.width and self.y <= row < self.y + self.height


class Layout(NamedTuple):
    diff: Rect
    files: Rect | None = None
    threads: Rect | None = None


def body(state: State) -> Rect:
    """All but the header and the footer."""
    return Rect(0, 1, state.size[0], max(state.size[1] - 2, 1))


def arrange(state: State, review: Review) -> Layout:
    whole = body(state)
    _, top, width, height = whole
    spare = 0 if review.zoomed else width - (_SPLIT_COLUMNS if state.on("split") else _DIFF_COLUMNS)
    with_panel = (state.on("panel") and review.talks) or review.focus == "threads"
    if spare <= _SIDE_LEAST:
        # No room to stay, so a pane comes in only while it has the keys.
        if review.focus == "diff":
            return Layout(whole)
        side = Rect(0, top, min(_TREE_MOST, width * 2 // 5), height)
        diff = Rect(side.width + 1, top, max(width - side.width - 1, 1), height)
        return Layout(diff, side, None) if review.focus == "files" else Layout(diff, None, side)
    if with_panel and spare >= _TREE_MOST + _PANEL_MOST - 8:
        tree = min(_TREE_MOST, (spare - 2) * 9 // 20)
        panel = min(_PANEL_MOST, spare - 2 - tree)
        diff = Rect(tree + 1, top, width - tree - panel - 2, height)
        return Layout(diff, Rect(0, top, tree, height), Rect(width - panel, top, panel, height))
    side = Rect(0, top, min(_TREE_MOST, spare - 1), height)
    diff = Rect(side.width + 1, top, width - side.width - 1, height)
    if not with_panel:
        return Layout(diff, side)
    wanted = max(len(review.panel_rows), 2) + TITLE_LINES
    above = min(len(review.branches) + TITLE_LINES, height - 1 - min(wanted, height * 2 // 5))
    threads = Rect(0, top + above + 1, side.width, height - above - 1)
    return Layout(diff, side._replace(height=above), threads)
