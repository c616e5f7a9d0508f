"""Everything that is drawn as a card: threads, drafts, remarks, and text not yet sent."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

from gitreview.review.anchors import Location
from gitreview.review.values import Side

Kind = Literal["thread", "draft", "remark", "unsent"]
YOURS, UNSENT, AGENTS, OTHERS, WALKTHROUGH, SETTLED = GROUPS = (
    "Your turn",
    "Not sent",
    "Agent's turn",
    "From others",
    "Walkthrough",
    "Settled",
)
# Each state in words: its group in the panel, its symbol and its colour.
STATES = {
    "asks you": (YOURS, "?", "warn"),
    "answered": (YOURS, "◆", "accent"),
    "from the agent": (YOURS, "◆", "accent"),
    "half typed": (UNSENT, "…", "warn"),
    "held": (UNSENT, "◌", "warn"),
    "draft": (UNSENT, "◌", "warn"),
    "sent": (AGENTS, "○", "dim"),
    "picked up": (AGENTS, "◐", "agent"),
    "from a teammate": (OTHERS, "◇", "code"),
    "on GitHub": (OTHERS, "◇", "code"),
    "accepted": (OTHERS, "○", "dim"),
    "note": (WALKTHROUGH, "◇", "agent"),
    "settled": (SETTLED, "✓", "added"),
    "resolved": (SETTLED, "✓", "added"),
    "dismissed": (SETTLED, "×", "dim"),
}


class Place(Struct, frozen=True):
    """With no lines it is a file as a whole, and with no path, the review."""

    path: str = ""
    side: Side = "new"
    start: int = 0
    end: int = 0

    def lines(self) -> str:
        return f"{self.start}" if self.start == self.end else f"{self.start}–{self.end}"

    def name(self) -> str:
        return f"{self.path}:{self.lines()}" if self.start else self.path or "the review"


class Said(Struct, frozen=True):
    id: str
    who: str  # "you", "agent", or a name
    body: str
    at: float = 0
    by_agent: bool = False
    mine: bool = False
    held: bool = False


class Talk(Struct, frozen=True):
    id: str
    kind: Kind
    state: str
    place: Place
    said: tuple[Said, ...]
    unread: bool = False
    gone: bool = False  # its lines are nowhere to be found
    outdated: bool = False
    changed: str = ""  # since it was written: "lines", "file" or "none"
    renamed_from: str = ""
    snippet: str = ""  # its lines as they were
    evidence: tuple[bytes, ...] = ()  # what happened to them, as the lines of a patch
    stop: str = ""  # the walkthrough stop that it belongs to

    @property
    def group(self) -> str:
        return STATES[self.state][0]

    @property
    def waits_for_me(self) -> bool:
        return self.group == YOURS or (self.state == "from a teammate" and self.unread)

    @property
    def settled(self) -> bool:
        return self.group == SETTLED

    @property
    def answered(self) -> bool:
        return any(said.by_agent for said in self.said[1:])


def placed(path: str | None, side: Side | None, now: Location | None) -> Place:
    """Where its lines are gone, it is shown at the top of its file."""
    if now is None:
        return Place(path or "")
    return Place(now.file, side or "new", now.start or 0, now.end or 0)


def seconds(at: str) -> float:
    try:
        return datetime.fromisoformat(at).timestamp()
    except ValueError:  # such as a 13th month, in someone else's event
        return 0
