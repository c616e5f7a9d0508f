"""Which key runs which command, and the three places that teach them."""

import os
import re
from functools import partial
from itertools import zip_longest

from gitreview.tui import outline
from gitreview.tui.commands import selecting
from gitreview.tui.commands.table import COMMANDS, GROUPS, Command
from gitreview.tui.dialogs import Item, Picker, Sheet
from gitreview.tui.diffs.rows import Card, Fold, Gap
from gitreview.tui.state import Review, State
from gitreview.tui.text.cells import Line, fit, safe
from gitreview.tui.view import hints

DEFAULTS = {name: command.keys for name, command in COMMANDS.items()}
_KEY = re.compile(
    r"(?:ctrl\+)?(?:alt\+)?(?:shift\+)?(?:\S|f\d\d?|space|enter|tab|escape|backspace|delete|insert"
    r"|up|down|left|right|home|end|pageup|pagedown)"
)
_HELP_COLUMN = 57
_TYPING_KEYS = {
    "ctrl+a ctrl+e": "Start and end of the line",
    "alt+b alt+f": "A word back and forward",
    "ctrl+w ctrl+u": "Cut a word, or the line so far",
    "ctrl+k ctrl+y": "Cut the rest of the line; put back",
    "ctrl+_": "Undo",
}


def problem(name: str, keys: str) -> str | None:
    """Why these cannot be the keys of that command."""
    for key in [] if keys == "none" else keys.split():
        if not _KEY.fullmatch(key):
            return f"{key} is no key. Keys are written as j, G, space, ctrl+d, alt+enter or f2."
        if "typing" in COMMANDS[name].where and (len(key) == 1 or key == "space"):
            return f"{name} works while text is typed, so its key cannot be {key}."
    return None


def bind(state: State) -> None:
    """A key that the user gave to one command is taken from any that had it in the same place."""
    chosen: dict[str, list[str]] = {}
    for name, usual_keys in DEFAULTS.items():
        keys = state.preferences[f"key.{name}"]
        if reason := keys != usual_keys and problem(name, keys):
            state.say(f"key.{name} is ignored: {reason}", "warn")
        elif keys != usual_keys:
            chosen[name] = [] if keys == "none" else keys.split()
    taken = {
        (place, key) for name in chosen for key in chosen[name] for place in COMMANDS[name].where
    }
    for name, command in COMMANDS.items():
        usual = [k for k in command.keys.split() if not any((p, k) in taken for p in command.where)]
        state.keys[name] = chosen.get(name, usual)
    if "ZELLIJ" in os.environ and "send" not in chosen:  # it takes ctrl+s for itself
        state.keys["send"] = [*state.keys["send"][1:], *state.keys["send"][:1]]


def command_for(state: State, key: str) -> Command | None:
    context = state.context
    bound = (COMMANDS[name] for name, keys in state.keys.items() if key in keys)
    return next((command for command in bound if context in command.where), None)


def footer(state: State) -> list[tuple[str, str]]:
    """The keys that apply here, the most useful first."""
    review = state.tab.review
    if review is None:
        named = {"open": "open", "search": "filter", "all-branches": "all branches"}
        named |= {"fetch": "fetch reviews", "project": "other project", "back": "quit"}
    elif composer := review.composer:
        drafting = review.snapshot.theirs and composer.target.purpose in ("comment", "reply")
        holdable = composer.target.purpose in ("comment", "reply") and not drafting
        saving = drafting or composer.target.purpose in ("edit", "summary")
        named = {"send": "save" if saving else "hold" if state.on("hold") and holdable else "send"}
        named |= {"send-later": "hold"} if holdable and not state.on("hold") else {}
        pairs = _pairs(state, named | {"edit-text": "$EDITOR", "put-aside": "keep for later"})
        return [(" or ".join(state.keys["send"][:2]), named["send"]), *pairs[1:]]
    else:
        talk = selecting.current_talk(review) if review.pane.anchor is None else None
        shown = talk and not isinstance(review.pane.row, Card) and review.focus == "diff"
        first = hints.for_talk(state, talk.kind, talk.state)[:2] if talk and shown else []
        return [*first, *_pairs(state, _in_review(review) | {"keys": "keys"})]
    return _pairs(state, named | {"keys": "keys"})


def _in_review(review: Review) -> dict[str, str]:
    snapshot, row = review.snapshot, review.pane.row
    comment = {"comment": "draft" if snapshot.theirs else "comment"}
    if review.pane.anchor is not None:
        aside = {"ask": "ask my agent"} if snapshot.theirs else {}
        return comment | {"suggest": "suggest", **aside, "copy": "copy", "cancel": "cancel"}
    if review.search:
        return {"next-thread": "next match", "previous-thread": "previous", "cancel": "end search"}
    if review.focus == "files":
        return {"open": "open", "mark": "mark read", "find-file": "find", "next-pane": "next pane"}
    if review.focus == "threads":
        return {"open": "go there", "settle": "settle", "reply": "reply", "next-pane": "next pane"}
    if not snapshot.files:
        return {"view": "commits", "base": "base", "comment": "comment", "back": "all branches"}
    named = {"open": "show"} if isinstance(row, Gap | Fold) else {}
    if any(talk.waits_for_me for talk in review.talks):
        named["next-answer"] = "next answer"
    if snapshot.theirs or any(talk.state in ("held", "draft") for talk in review.talks):
        named["release"] = "send review" if snapshot.theirs else "send held"
    named |= comment | {"select": "select"}
    if not outline.is_read(review, review.key):
        named["mark-and-go"] = "read, next"
    noun = "layer" if review.layers else "file"
    named |= {"next-file": f"next {noun}", "next-pane": f"{noun}s"}
    if snapshot.guide:
        named["layers"] = "by file" if review.layers else "by layer"
    named |= {"next-change": "next change", "search": "search", "find-file": "find file"}
    return named | {"split": "split", "view": "commits", "back": "back"}


def _pairs(state: State, named: dict[str, str]) -> list[tuple[str, str]]:
    return [(state.key_of(name), label) for name, label in named.items() if state.keys[name]]


def show_help(state: State) -> None:
    here = {"diff", "typing"} if state.tab.review else {"home"}
    groups: list[list[Line]] = []
    for title, commands in GROUPS.items():
        rows = [(" ".join(state.keys[c.name][:2]), c.about) for c in commands if here & {*c.where}]
        rows += _TYPING_KEYS.items() if title == "Typing" and rows else ()
        listed = [[*fit([(safe(keys), "accent")], 18), (about, "")] for keys, about in rows]
        groups += [[[(title, "bold")], *listed, []]] if rows else []

    def draw(width: int) -> list[Line]:
        count, total, above = max(width // _HELP_COLUMN, 1), sum(map(len, groups)), 0
        columns: list[list[Line]] = [[] for _ in range(count)]
        for group in groups:
            columns[(above + len(group) // 2) * count // total] += group
            above += len(group)
        return [
            [span for line in across for span in fit(line or [], width // count)]
            for across in zip_longest(*columns)
        ][:-1]

    state.dialog = Sheet("Keys", draw, width=_HELP_COLUMN * (3 if state.tab.review else 1) + 4)


def show_palette(state: State) -> None:
    items = [
        Item(
            command.about,
            partial(command.run, state),
            [(safe(" ".join(state.keys[name][:2])), "accent")],
        )
        for group in reversed(GROUPS.values())
        for command in group
        if state.context in command.where and (name := command.name) != "palette"
    ]
    state.dialog = Picker("Run a command", items)
