"""Keys in a dialog."""

from gitreview.tui.dialogs import Dialog, Picker, Sheet
from gitreview.tui.state import State
from gitreview.tui.view.dialogs import PICKER_HEAD
from gitreview.tui.view.layout import Rect

_STEPS = {"down": 1, "ctrl+n": 1, "tab": 1, "up": -1, "ctrl+p": -1, "shift+tab": -1}
_STEPS |= {"pagedown": 10, "pageup": -10}
_READING_STEPS = {
    "j": 1,
    "k": -1,
    "space": 10,
    "ctrl+d": 10,
    "ctrl+u": -10,
    "G": 10**6,
    "g": -(10**6),
}


def press(state: State, dialog: Dialog, key: str) -> None:
    if key in ("escape", "ctrl+c"):
        state.dialog = None
    elif isinstance(dialog, Sheet):
        chosen = next((choice for choice in dialog.choices if choice.key == key), None)
        if chosen or key in ("q", "?") or (key == "enter" and not dialog.choices):
            state.dialog = None
        if chosen:
            chosen.choose()
        scroll(dialog, _STEPS.get(key) or _READING_STEPS.get(key, 0))
    elif key == "enter":
        choose(state, dialog)
    elif key in _STEPS:
        scroll(dialog, _STEPS[key])
    else:
        before = dialog.query.text
        dialog.query.press(key)
        if dialog.query.text != before:
            typed(dialog)


def typed(picker: Picker) -> None:
    picker.listing.cursor = 0
    picker.refilter()


def choose(state: State, picker: Picker) -> None:
    if picker.matches:
        if not picker.stays_open:
            state.dialog = None
        picker.matches[picker.listing.cursor][0].choose()


def scroll(dialog: Dialog, by: int) -> None:
    if isinstance(dialog, Sheet):
        dialog.top += by
    else:
        dialog.listing.cursor += by


def settle(dialog: Dialog, rect: Rect) -> None:
    if isinstance(dialog, Sheet):
        dialog.top = max(min(dialog.top, len(dialog.draw(rect.width - 4)) - rect.height + 2), 0)
    else:
        dialog.listing.reveal(len(dialog.matches), rect.height - PICKER_HEAD - 1)
