"""The home screen: every branch with something to review, by whose turn it is."""

from gitreview.tui.snapshot import Entry
from gitreview.tui.state import Home, State
from gitreview.tui.talks import STATES, YOURS
from gitreview.tui.text.cells import Line, cells, counted, fit, joined, safe, width_of, wrap
from gitreview.tui.text.fuzzy import rank
from gitreview.tui.view import hints
from gitreview.tui.view.diff import sizes
from gitreview.tui.view.layout import Rect

TO_READ, WITH_AGENT, DONE, PULLS = "To read", "Agent's turn", "All read", "Pull requests"
GROUPS = (YOURS, TO_READ, WITH_AGENT, DONE, PULLS)
_BAR = 8
_ROOMY = 120  # columns


def rows(home: Home) -> list[str | Entry]:
    """Each group's name and its entries, with an empty string for a blank line."""
    entries = [*(home.branches or []), *home.pulls]
    matching = sorted(at for at, _ in rank(home.filter.text, [entry.name for entry in entries]))
    listed: list[str | Entry] = []
    for group in GROUPS:
        if inside := [entries[at] for at in matching if entries[at].group == group]:
            listed += ["", group, *inside]
    return listed


def progress(done: int, total: int) -> Line:
    full = _BAR * done // total if total else 0
    full = max(full, 1) if done else 0
    return [("━" * full, "added"), ("─" * (_BAR - full), "faint")]


def lines(state: State, rect: Rect) -> list[Line]:
    home, width = state.tab.home, rect.width
    listed = rows(home)
    table = {row: _columns(row, width >= _ROOMY) for row in listed if isinstance(row, Entry)}
    widths = _widths(list(table.values()), width - 3)
    drawn: list[Line] = []
    for at, row in enumerate(listed[home.listing.top : home.listing.top + rect.height]):
        if isinstance(row, str):
            drawn.append([("  " + row, "accent bold" if row == YOURS else "dim bold")])
            continue
        is_cursor = at + home.listing.top == home.listing.cursor
        line: Line = [("▌ " if is_cursor else "  ", "accent")]
        for column, size in zip(table[row], widths, strict=True):
            line += [*fit(column, size - 2), ("  ", "")] if size else []
        drawn.append(fit(line, width, "on-chosen" if is_cursor else ""))
    notes = [] if listed else [hints.with_keys(state, _why_empty(home))]
    if home.pulls_note:
        notes.append([(safe(home.pulls_note), "faint")])
    for note in notes:
        drawn += [[], *([("  ", ""), *part] for part in wrap(note, width - 4))]
    return [fit(line, width) for line in (drawn + [[]] * rect.height)[: rect.height]]


def _why_empty(home: Home) -> str:
    if home.branches is None:
        return "Looking at the branches…"
    if home.filter.text:
        return "No branch matches. {cancel} clears the filter."
    return (
        "Nothing to review. A branch appears here as soon as it differs from its base. "
        "{all-branches} lists those that have no worktree too."
    )


def _columns(entry: Entry, roomy: bool) -> list[Line]:
    threads: list[Line] = []
    for count, state in entry.waiting:
        _, symbol, colour = STATES[state]
        in_words = roomy or not threads
        # On my turn, what is unanswered may be the agent's or a teammate's, and not sent by me.
        state = "open" if state == "sent" and entry.group == YOURS else state
        threads.append([(f"{symbol} {count} {state}" if in_words else f"{symbol}{count}", colour)])
    left: Line = []
    if entry.left is not None and entry.files:
        words = f" {entry.left} to read" if entry.left else " all read"
        left = [*progress(entry.files - entry.left, entry.files), (words, "dim")]
    note = [(safe(entry.note), "dim")] if entry.note else []
    return [
        [("● " if entry.listening else "  ", "agent"), (safe(entry.name), "bold")],
        joined([*threads, note], ("  ", "")),
        left,
        [(counted(entry.files, "file"), "dim")],
        sizes(entry.added, entry.removed),
        [("→ " + safe(entry.base), "dim")] if entry.base else [],
    ]


def _widths(table: list[list[Line]], room: int) -> list[int]:
    """Each column's natural width, with the least needed given up first when they do not fit."""
    widths = [max(map(width_of, column)) for column in zip(*table, strict=True)]
    widths = [size + 2 if size else 0 for size in widths]
    for column, least in (
        (0, 42),
        (5, 16),
        (1, 30),
        (3, 0),
        (0, 26),
        (1, 22),
        (4, 0),
        (5, 0),
        (0, 12),
    ):
        if widths and sum(widths) > room:
            wanted = widths[column] - (sum(widths) - room) if least else 0
            widths[column] = min(widths[column], max(wanted, least))
    return widths


def filter_line(home: Home, width: int) -> tuple[Line, int]:
    """The footer while the filter is typed, and the caret's column."""
    text = safe(home.filter.text)
    caret = 3 + cells(safe(home.filter.text[: home.filter.caret]))
    return fit([(" / ", "accent bold"), (text, "")], width, "on-bar"), min(caret, width - 1)
