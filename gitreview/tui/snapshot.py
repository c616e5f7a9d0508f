"""What the viewer knows of one review at one moment. `loading` makes these, off the input path."""

from typing import Any, NamedTuple

from msgspec import Struct, field

from gitreview.actions.recall import FileReading
from gitreview.actions.session import Address, Session
from gitreview.diff.files import FileChange
from gitreview.review.fold import Review
from gitreview.review.walkthroughs import Walkthrough
from gitreview.tui.talks import Place, Talk

REST = "rest"  # the id of the stop that holds what no layer does


class ContentKey(NamedTuple):
    change: FileChange
    since: FileReading | None = None  # to show only what an earlier reading leaves
    unfolded: bool = False  # however large it is


class Target(Struct, frozen=True):
    """What a text that is being typed will become."""

    purpose: str  # comment, reply, edit, ask (the agent, aside), accept or summary
    place: Place = Place()
    talk: str = ""  # the thread, draft or remark that it continues
    kind: str = ""  # which of those it is
    turn: str = ""  # what it rewords
    seen: FileChange | None = None  # the file as it was painted
    snippet: str = ""

    @property
    def slot(self) -> str:
        place = f"{self.place.side} {self.place.name()}"
        return f"{self.purpose} {self.turn or self.talk or place}"


class Unsent(Struct, frozen=True):
    target: Target
    text: str


class Stop(Struct, frozen=True):
    id: str
    title: str
    blocks: list[str | Place]  # prose, and the code that it is about
    notes: list[str]  # the ids of their threads
    seen: bool


class Guide(Struct, frozen=True):
    """A walkthrough. Its last stop is whatever the others leave out."""

    walkthrough: Walkthrough
    summary: str
    stale: bool
    stops: list[Stop]


class PullPage(Struct, frozen=True):
    number: int
    title: str
    sections: list[tuple[str, str]]  # a title and its Markdown


class Snapshot(Struct, frozen=True):
    session: Session
    fold: Review  # as it was when the rest was made
    memo: dict[Any, Any]  # what need not be worked out again for this session
    branch: str
    base: str | None  # that was set for the review
    view: str  # in words
    files: dict[str, FileChange]  # in reading order
    folded: dict[str, str]  # why each of these starts folded
    read: frozenset[str] = frozenset()
    changed: dict[str, FileReading] = field(default_factory=dict)  # since they were read
    readers: dict[str, list[str]] = field(default_factory=dict)  # who else has read each file
    talks: list[Talk] = field(default_factory=list)
    listening: bool = False
    rebasing: bool = False
    unshared: int = 0  # what a push would send
    theirs: bool = False  # someone else's pull request, so comments are drafts
    guide: Guide | None = None
    unchanged: dict[str, FileChange] = field(default_factory=dict)  # that the guide shows
    pull: PullPage | None = None


class Entry(Struct, frozen=True):
    """A row of the home screen."""

    address: Address
    group: str
    name: str
    base: str
    files: int
    added: int
    removed: int
    left: int | None = None  # files that are still to read
    waiting: tuple[tuple[int, str], ...] = ()  # how many threads are in each state
    note: str = ""
    worktree: str | None = None
    listening: bool = False
