"""The whole screen: header, panes, footer, and whatever is open over them."""

from gitreview.tui.state import Review, State
from gitreview.tui.terminal.painter import Frame
from gitreview.tui.text.cells import (
    Line,
    counted,
    fit,
    joined,
    overlay,
    safe,
    spread,
    width_of,
    wrap,
)
from gitreview.tui.view import dialogs, hints, home, layout, sides
from gitreview.tui.view.diff import DiffView

SMALLEST = 24, 8
_MOST_NOTICE_LINES = 6


def draw(state: State, keys: list[tuple[str, str]]) -> Frame:
    """`keys` are those worth teaching here; the last is kept when not all fit."""
    width, height = state.size
    if width < SMALLEST[0] or height < SMALLEST[1]:
        return Frame(
            [fit([("Too small" if row == 0 else "", "dim")], width) for row in range(height)]
        )
    caret = None
    if state.tab.review:
        middle, caret = _panes(state, state.review)
    else:
        middle = home.lines(state, layout.body(state))
    lines = [_header(state), *middle, _footer(state, keys)]
    if not state.tab.review and state.tab.home.filtering:
        lines[-1], column = home.filter_line(state.tab.home, width)
        caret = height - 1, column
    if state.dialog:
        rect = dialogs.place(state.dialog, state.size)
        box, caret = dialogs.draw(state.dialog, rect)
        for row in range(1, height - 1):
            lines[row] = [(text, "faint") for text, _ in lines[row]]
        for row, line in enumerate(box, rect.y):
            lines[row] = overlay(lines[row], rect.x, line)
    if state.notice:
        said = wrap([(safe(state.notice.text), state.notice.style)], width - 2)[:_MOST_NOTICE_LINES]
        lines[-len(said) :] = [fit([(" ", ""), *line], width, "on-bar") for line in said]
    return Frame(lines, caret)


def _panes(state: State, review: Review) -> tuple[list[Line], tuple[int, int] | None]:
    where = layout.arrange(state, review)
    view = DiffView(state, review, where.diff.width)
    lines = view.lines()
    left = sides.files(review, where.files) if where.files else []
    right = sides.threads(state, review, where.threads) if where.threads else []
    if where.threads and where.threads.x == 0:
        between = [fit([], where.threads.width)] * (len(lines) - len(left) - len(right))
        left, right = left + between + right, []
    rims = [[("┼" if row == 1 else "│", "faint")] for row in range(len(lines))]
    if left:
        lines = [a + rim + b for a, rim, b in zip(left, rims, lines, strict=True)]
    if right:
        lines = [a + rim + b for a, rim, b in zip(lines, rims, right, strict=True)]
    caret = view.caret and (where.diff.y + view.caret[0], where.diff.x + view.caret[1])
    return lines, caret


def tab_labels(state: State) -> Line:
    if len(state.tabs) == 1:
        return [(f" {safe(state.tab.name)} ", "dim" if state.tab.review else "bold")]
    return [
        (f" {number} {safe(tab.name)} ", "on-chosen bold" if tab is state.tab else "dim")
        for number, tab in enumerate(state.tabs, 1)
    ]


def _header(state: State) -> Line:
    width, review = state.size[0], state.tab.review
    left, facts = tab_labels(state), []
    if review:
        snapshot = review.snapshot
        left += [(" ", ""), (safe(snapshot.branch), "bold"), (" " + safe(snapshot.view), "dim")]
        read, total = len(snapshot.read), len(snapshot.files)
        yours = sum(talk.waits_for_me for talk in review.talks)
        held = sum(t.state == "draft" or any(said.held for said in t.said) for t in review.talks)
        bar = [*home.progress(read, total), (" ", "")] if width >= 110 else []
        facts = [
            [("rebase in progress", "warn bold")] * snapshot.rebasing,
            [("paused", "warn bold")] * review.paused,
            [("has changed", "warn")] * (review.paused and review.diff_is_stale),
            [(f"◆ {yours} for you", "accent bold")] * bool(yours),
            [(counted(held, "draft") if snapshot.theirs else f"{held} held", "warn")] * bool(held),
            [(f"↑ {snapshot.unshared} to share", "dim")] * bool(snapshot.unshared),
            [*bar, (f"{read}/{total} read", "dim")],
        ]
    elif state.tab.home.filter.text:
        left.append((" / " + safe(state.tab.home.filter.text), "accent"))
    facts = [fact for fact in (*facts, _agent(state)) if fact]
    if len(state.tabs) == 1 and review and width_of(left) + width_of(joined(facts)) + 3 > width:
        left = left[1:]
    while len(facts) > 1 and width_of(joined(facts)) > width - min(width_of(left), 24) - 3:
        del facts[-2]
    right = joined(facts)
    right = fit(right, min(width_of(right), width * 3 // 4))
    return spread(left, [("  ", ""), *right, (" ", "")], width, "on-bar")


def _agent(state: State) -> Line:
    if state.busy:
        return [(safe(state.busy), "warn")]
    if state.activity:
        text = [("● " + safe(state.activity.text), "agent")]
        return fit(text, min(width_of(text), state.size[0] * 2 // 5))
    if not state.tab.review:
        listening = sum(entry.listening for entry in state.tab.home.branches or [])
        return [(f"● {counted(listening, 'agent')} listening", "agent")] * bool(listening)
    if state.review.snapshot.listening:
        return [("● agent listening", "agent")]
    return [("○ no agent listening" if state.size[0] >= 110 else "○ no agent", "dim")]


def _footer(state: State, keys: list[tuple[str, str]]) -> Line:
    width = state.size[0]
    if state.dialog:
        return fit([], width, "on-bar")
    last = hints.taught(keys[-1:], width)
    first = hints.taught(keys[:-1], width - width_of(last) - 4)
    return spread([(" ", ""), *first], [*last, (" ", "")], width, "on-bar")
