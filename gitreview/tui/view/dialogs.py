"""Pickers and sheets, drawn over the screen."""

from gitreview.tui.dialogs import Dialog, Picker, Sheet
from gitreview.tui.text.cells import Line, cells, cut, fit, marked, safe, spread, tail, width_of
from gitreview.tui.view import hints
from gitreview.tui.view.cards import boxed
from gitreview.tui.view.layout import Rect

PICKER_HEAD = 3  # the rim, the query and a rule


def place(dialog: Dialog, size: tuple[int, int]) -> Rect:
    columns, rows = size
    if isinstance(dialog, Picker):
        width = min(columns - 2, 110 if dialog.is_large else 84)
        wanted = 30 if dialog.is_large or dialog.items is None else max(len(dialog.items), 2) + 5
        height = min(wanted, 26)
    else:
        width = min(columns - 2, dialog.width)
        height = len(dialog.draw(width - 4)) + 2
    height = max(min(height, rows - 2), 3)
    return Rect((columns - width) // 2, max((rows - height) // 3, 1), width, height)


def draw(dialog: Dialog, rect: Rect) -> tuple[list[Line], tuple[int, int] | None]:
    """Its lines, and the caret's place on the screen."""
    return _picker(dialog, rect) if isinstance(dialog, Picker) else (_sheet(dialog, rect), None)


def _picker(picker: Picker, rect: Rect) -> tuple[list[Line], tuple[int, int]]:
    width, room, listing = rect.width - 4, rect.height - PICKER_HEAD - 1, picker.listing
    typed = picker.query
    count = f" {picker.count or len(picker.matches):,}" if typed.text else ""
    column = cells(safe(typed.text[: typed.caret]))
    pan = max(column - (width - len(count) - 3), 0)
    query = [("› ", "accent bold"), *cut([(safe(typed.text), "")], pan, width - len(count) - 2)]
    lines = [spread(query, [(count, "faint")], width), [("─" * width, "faint")]]
    for at, (item, ranges) in enumerate(picker.matches[listing.top : listing.top + room]):
        chosen = at + listing.top == listing.cursor
        lead = [("▌" if chosen else " ", "accent"), *item.lead]
        detail = [("  ", ""), *item.detail] if width_of(item.detail) < width // 2 else []
        label, space = safe(item.label), width - width_of(lead) - width_of(detail)
        if label != item.label:
            ranges = []
        elif not picker.find and " " not in label and (shown := tail(label, space)) != label:
            lost = len(label) - len(shown)
            label, ranges = shown, [(a - lost, b - lost) for a, b in ranges if a > lost]
        left = [*lead, *marked([(label, "")], ranges, "accent bold underline")]
        lines.append(spread(left, detail, width, "on-chosen" if chosen else ""))
    if not picker.matches:
        lines.append([(" Loading…" if picker.items is None else " " + picker.empty, "dim")])
    lines = (lines + [[]] * rect.height)[: rect.height - 2]
    keys = [
        ("enter", "change" if picker.stays_open else "choose"),
        ("↑↓", "move"),
        ("esc", "close"),
    ]
    box = boxed(
        [(safe(picker.title), "bold")], lines, hints.taught(keys, width - 2), rect.width, "accent"
    )
    return box, (rect.y + 1, rect.x + 4 + column - pan)


def _sheet(sheet: Sheet, rect: Rect) -> list[Line]:
    lines, room = sheet.draw(rect.width - 4), rect.height - 2
    keys = [(choice.key, choice.label) for choice in sheet.choices]
    keys += [("↑↓", "scroll")] * (len(lines) > room) + [("esc", "close")]
    shown = [fit(line, rect.width - 4) for line in lines[sheet.top : sheet.top + room]]
    title: Line = [(safe(sheet.title), "bold")]
    return boxed(title, shown, hints.taught(keys, rect.width - 6), rect.width, "accent")
