"""Keys, as the footer and the edges of boxes teach them."""

import re
from collections.abc import Iterable

from gitreview.tui.state import State
from gitreview.tui.text.cells import Line, safe, width_of

_COMMAND = re.compile(r"\{([a-z-]+)\}")


def taught(pairs: Iterable[tuple[str, str]], width: int) -> Line:
    """As many whole pairs of key and label as fit."""
    line: Line = []
    for key, label in pairs:
        longer = [
            *line,
            ("  " if line else "", ""),
            (safe(key), "accent bold"),
            (" " + label, "dim"),
        ]
        if width_of(longer) > width:
            break
        line = longer
    return line


def with_keys(state: State, text: str, style: str = "dim") -> Line:
    """The viewer's own text, with each `{command}` as its key."""
    return [
        (safe(state.key_of(part)), "accent bold") if at % 2 else (part, style)
        for at, part in enumerate(_COMMAND.split(text))
    ]


def for_talk(state: State, kind: str, talk_state: str) -> list[tuple[str, str]]:
    """What can be done with a card."""
    if kind == "unsent":
        named = {"open": "go on typing", "remove": "discard"}
    elif kind == "draft":
        named = {"edit": "edit", "ask": "have the agent reword", "remove": "drop"}
    elif talk_state in ("settled", "dismissed"):
        named = {"settle": "reopen", "reply": "reply"}
    elif kind == "remark":
        named = {"reply": "reply", "accept": "hand to my agent", "settle": "dismiss"}
    elif talk_state == "from a teammate":
        named = {"reply": "reply", "accept": "hand to my agent", "settle": "settle"}
    elif talk_state == "held":
        named = {"release": "send all held", "edit": "edit", "remove": "remove"}
    elif talk_state in ("sent", "picked up"):
        named = {"reply": "reply", "edit": "edit", "settle": "settle", "remove": "remove"}
    elif talk_state == "note":
        named = {"reply": "reply"}
    else:
        named = {"settle": "settle", "reply": "reply", "next-answer": "next answer"}
    return [(state.key_of(name), label) for name, label in named.items()]
