"""The lists beside the diff: files or layers, and threads."""

from collections.abc import Callable
from functools import lru_cache

from gitreview.tui import outline
from gitreview.tui.dialogs import Listing
from gitreview.tui.state import Branch, Review, State
from gitreview.tui.talks import STATES, YOURS, Talk
from gitreview.tui.text.cells import Line, Span, cells, fit, safe, spread, tail, wrap
from gitreview.tui.view import cards, hints
from gitreview.tui.view.diff import STATUS
from gitreview.tui.view.layout import TITLE_LINES, Rect

_DEEPEST_INDENT = 6


def files(review: Review, rect: Rect) -> list[Line]:
    open_talks: dict[str, list[Talk]] = {}
    for talk in review.talks:
        if not talk.settled and talk.state != "note":
            open_talks.setdefault(outline.page_of(review, talk).name, []).append(talk)
    guide = outline.guide(review)
    if guide:
        title, count = "Layers", "stale" if guide.stale else str(len(guide.stops) - 1)
    else:
        title, count = "Files", f"{len(review.snapshot.files):,}"

    def draw(at: int) -> tuple[Line, Line]:
        return _branch(review, review.branches[at], open_talks, rect.width)

    focused = review.focus == "files"
    return _listed(title, count, len(review.branches), draw, review.tree, rect, focused, True)


def threads(state: State, review: Review, rect: Rect) -> list[Line]:
    def draw(at: int) -> tuple[Line, Line]:
        row = review.panel_rows[at]
        if isinstance(row, str):
            return [(row, "accent bold" if row.startswith(YOURS) else "dim bold")], []
        return _talk(row, rect.width)

    count, focused = len(review.panel_rows), review.focus == "threads"
    here = count > 0 and review.panel_rows[review.panel.cursor] == getattr(
        review.pane.row, "talk", 0
    )
    total = str(len(review.talks) or "")
    lines = _listed("Threads", total, count, draw, review.panel, rect, focused, focused or here)
    if not count:
        advice = wrap(
            hints.with_keys(state, "None yet. {comment} on a line starts one."), rect.width - 2
        )
        room = rect.height - TITLE_LINES
        shown = [fit([(" ", ""), *line], rect.width) for line in advice[:room]]
        lines[TITLE_LINES : TITLE_LINES + len(shown)] = shown
    return lines


def _listed(
    title: str,
    count: str,
    total: int,
    draw: Callable[[int], tuple[Line, Line]],
    listing: Listing,
    rect: Rect,
    focused: bool,
    shows_cursor: bool,
) -> list[Line]:
    width, room = rect.width, rect.height - TITLE_LINES
    lines = [
        fit([(f" {title}  ", "accent bold" if focused else "bold"), (count, "dim")], width),
        [("─" * width, "accent" if focused else "faint")],
    ]
    for at in range(listing.top, min(listing.top + room, total)):
        left, right = draw(at)
        is_cursor = shows_cursor and at == listing.cursor
        edge = ("▌" if focused else "›", "accent") if is_cursor else (" ", "")
        ground = "" if not is_cursor else "on-chosen" if focused else "on-cursor"
        lines.append(_row((edge, *left), tuple(right), width, ground))
    return (lines + [fit([], width)] * rect.height)[: rect.height]


@lru_cache(maxsize=256)
def _row(left: tuple[Span, ...], right: tuple[Span, ...], width: int, ground: str) -> Line:
    return spread(list(left), [*right, (" ", "")], width, ground)


def _branch(
    review: Review, branch: Branch, open_talks: dict[str, list[Talk]], width: int
) -> tuple[Line, Line]:
    snapshot, node, key = review.snapshot, branch.node, branch.key
    indent = " " * min(node.depth, _DEEPEST_INDENT) if node else " "
    label = safe(branch.label)
    if node and not key:
        closed = node.path in review.closed
        talks = [talk for path in node.files for talk in open_talks.get(path, [])] if closed else []
        read = closed and snapshot.read.issuperset(node.files)
        lead = [(indent + ("▸ " if closed else "▾ "), "faint")]
        tick = [(" ✓", "added")] if read else []
        return [*lead, (tail(label, width - len(indent) - 5), "dim")], _count(talks) + tick
    assert key
    count = _count(open_talks.get(key.name, []))
    if key.kind == "overview":
        return [(" ≡ ", "dim"), (label, "")], count
    read = outline.is_read(review, key)
    mark = ("✓", "added") if read else ("◐", "warn") if key.name in snapshot.changed else (" ", "")
    if key.kind == "file":
        letter, colour = STATUS[snapshot.files[key.name].status]
    else:
        letter, colour = str(review.branch_of[key]), "dim"
        letter = "·" if branch is review.branches[-1] else letter
    lead = [(f"{indent}{letter} ", "faint" if read else colour)]
    return [*lead, (label, "dim" if read else "")], [*count, (" ", ""), mark]


def _count(talks: list[Talk]) -> Line:
    if not talks:
        return []
    yours = any(talk.group == YOURS for talk in talks)
    return [(f" {'◆' if yours else '○'}{len(talks)}", "accent bold" if yours else "dim")]


def _talk(talk: Talk, width: int) -> tuple[Line, Line]:
    _, symbol, colour = STATES[talk.state]
    place = talk.place
    name = safe(place.path.rpartition("/")[2]) + (f":{place.start}" if place.start else "")
    style = "dim" if talk.settled else "bold" if talk.unread else ""
    left = [(f" {symbol} ", colour), (cards.gist(talk), style)]
    right = [(" " + name, "faint")] if name and width > 32 and cells(name) <= width * 2 // 5 else []
    return left, [*right, (" •", "accent bold")] if talk.unread else right
