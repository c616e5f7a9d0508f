"""What a terminal sends, as keys, pastes, clicks and its answer about its background."""

import codecs
import re
from collections.abc import Callable

from msgspec import Struct

from gitreview.tui.terminal.theme import Rgb


class Key(Struct, frozen=True):
    name: str  # "j", "G", "space", "ctrl+d", "alt+enter", "pageup"


class Paste(Struct, frozen=True):
    text: str


class Mouse(Struct, frozen=True):
    action: str  # press, drag, release, up, down, left or right: the last four are the wheel
    column: int
    row: int


class Background(Struct, frozen=True):
    colour: Rgb


Input = Key | Paste | Mouse | Background

_PASTE_START, _PASTE_END = "\x1b[200~", "\x1b[201~"
_SEQUENCE = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1bO[@-~]|\x1b\]\d[^\x07\x1b]*(?:\x07|\x1b\\)")
_UNFINISHED = re.compile(r"\x1b(?:\[[0-?]*[ -/]*|O|\](?:\d[^\x07\x1b]*\x1b?)?)?\Z")
_MOUSE = re.compile(r"\x1b\[<(\d{1,3});(\d{1,5});(\d{1,5})([Mm])")
_BACKGROUND = re.compile(r"\x1b\]11;rgba?:" + "/".join(["([0-9a-fA-F]{2})[0-9a-fA-F]*"] * 3))
_NAMES = {
    "\r": "enter",
    "\t": "tab",
    " ": "space",
    "\x7f": "backspace",
    "\x08": "backspace",
    "\x1b": "escape",
    "\x00": "ctrl+space",
}
_RENAMED = {"pgup": "pageup", "pgdown": "pagedown", "btab": "shift+tab"}
_WHEEL = ("up", "down", "left", "right")


class Decoder:
    """Holds back a sequence or a paste until all of it has come, so no part runs as keys."""

    def __init__(self, name_sequence: Callable[[str], str]) -> None:
        self._name_sequence = name_sequence
        self._decode = codecs.getincrementaldecoder("utf-8")("replace").decode
        self._held = ""
        self._paste: list[str] | None = None

    @property
    def patience(self) -> float | None:
        """How long to wait before `flush`: only time tells Escape from a sequence's start."""
        if not self._held or self._paste is not None:
            return None
        return 0.025 if len(self._held) == 1 else 0.3

    def flush(self) -> list[Input]:
        held, self._held = self._held, ""
        return [Key("escape" if len(held) == 1 else "alt+" + held[1])] if len(held) <= 2 else []

    def feed(self, data: bytes) -> list[Input]:
        text, self._held = self._held + self._decode(data), ""
        inputs: list[Input] = []
        at = 0
        while at < len(text):
            if self._paste is not None:
                end = text.find(_PASTE_END, at)
                if end < 0:
                    keep = max(len(text) - len(_PASTE_END), at)
                    self._paste.append(text[at:keep])
                    self._held = text[keep:]
                    break
                inputs.append(Paste("".join(self._paste) + text[at:end]))
                self._paste, at = None, end + len(_PASTE_END)
            elif text[at] != "\x1b":
                inputs.append(Key(_character(text[at])))
                at += 1
            elif found := _SEQUENCE.match(text, at):
                inputs += self._sequence(found[0])
                at = found.end()
            elif _UNFINISHED.match(text, at):
                self._held = text[at:]
                break
            elif text[at + 1] == "\x1b":
                inputs.append(Key("escape"))
                at += 1
            else:
                inputs.append(Key("alt+" + _character(text[at + 1])))
                at += 2
        return inputs

    def _sequence(self, sequence: str) -> list[Input]:
        if sequence == _PASTE_START:
            self._paste = []
        elif found := _MOUSE.match(sequence):
            button, column, row = int(found[1]), int(found[2]) - 1, int(found[3]) - 1
            if button & 64:
                return [Mouse(_WHEEL[button & 3], column, row)]
            if not button & 3:
                held = "drag" if button & 32 else "press"
                return [Mouse("release" if found[4] == "m" else held, column, row)]
        elif found := _BACKGROUND.match(sequence):
            return [Background((int(found[1], 16), int(found[2], 16), int(found[3], 16)))]
        elif name := self._name_sequence(sequence).removeprefix("KEY_").lower():
            return [Key("+".join(_RENAMED.get(part, part) for part in name.split("_")))]
        return []


def _character(character: str) -> str:
    if character in _NAMES:
        return _NAMES[character]
    return "ctrl+" + chr(ord(character) + 64).lower() if character < " " else character
