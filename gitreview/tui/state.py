"""All that the viewer remembers. Commands change it, and ask for outside work through it."""

import os
import time
from collections.abc import Callable, Iterable
from typing import Literal, NamedTuple, TypeVar

from msgspec import Struct

from gitreview.actions.preferences import Preference
from gitreview.actions.session import Address, Session
from gitreview.diff.files import FileChange
from gitreview.errors import ReviewError, as_review_error
from gitreview.review.values import Side
from gitreview.tui.dialogs import Dialog, Listing
from gitreview.tui.diffs.content import Content
from gitreview.tui.diffs.pane import Pane
from gitreview.tui.diffs.rows import Code, Window
from gitreview.tui.snapshot import ContentKey, Entry, Snapshot, Target, Unsent
from gitreview.tui.talks import Place, Talk
from gitreview.tui.terminal.device import Device
from gitreview.tui.text.editor import Editor
from gitreview.tui.tree import Node
from gitreview.tui.workers import Job, Lane

T = TypeVar("T")
Focus = Literal["diff", "files", "threads"]
CONTEXT_STEPS = (1, 3, 10, 25, 60, 150)
_NOTICE_SECONDS = 6


class PageKey(NamedTuple):
    # plain is a whole file, whether or not it changed; stop is one of a walkthrough's.
    kind: Literal["overview", "file", "plain", "stop"]
    name: str = ""


OVERVIEW = PageKey("overview")


class Branch(Struct, frozen=True):
    """A row of the list of pages. A folder has no page."""

    label: str
    key: PageKey | None
    node: Node | None = None


class Page:
    """What the diff pane shows for one entry of the list beside it, and how far it is opened."""

    def __init__(self) -> None:
        self.pane = Pane()
        self.context = CONTEXT_STEPS.index(3)
        self.whole = False
        self.opened: dict[str, list[Window]] = {}
        self.contents: dict[str, Content] = {}
        self.openings = 0
        self.built_from: object = None
        self.shape: object = None  # the part of that which the reader chose
        self.ready = False

    def place(self) -> Place:
        """The cursor's line: all that is kept of a page that was left long ago."""
        above = (row for row in self.pane.rows[self.pane.cursor :: -1] if isinstance(row, Code))
        row = next(above, None)
        if row is None:
            return Place()
        return Place(row.content.path, "new" if row.new else "old", row.new or row.old)

    def open(self, path: str, window: Window) -> None:
        self.opened.setdefault(path, []).append(window)
        self.openings += 1

    def close_all(self) -> None:
        self.opened = {}
        self.openings += 1


class Composer(Struct):
    target: Target
    editor: Editor
    offered: str  # what it began with, which is not worth keeping
    sending: bool = False
    then: Callable[[], None] | None = None  # for a text that is part of something larger


class Search(Struct):
    query: str
    hits: list[tuple[str, Side, int]]  # path, side and line
    at: int


class Undo(Struct):
    said: str
    work: Callable[[Session], object] | None
    text: Unsent | None = None


class Rest(Struct):
    """Paces reloads that find nothing new, as when a build keeps writing files."""

    until: float = 0
    in_vain: int = 0

    def note(self, began: float, *, changed: bool) -> None:
        now = time.time()
        self.in_vain = 0 if changed or began > self.until + 1 else self.in_vain + 1
        self.until = now + (min(4 * (now - began), 2) if self.in_vain > 2 else 0)


class Review:
    """One review on screen."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.talks: list[Talk] = []  # in reading order, with what is half typed
        self.talks_from: object = None
        self.unsent: dict[str, Unsent] = {}
        self.key = OVERVIEW
        self.pages: dict[PageKey, Page] = {}
        self.contents: dict[ContentKey, Content] = {}  # the most recently used last
        self.left_at: dict[PageKey, Place] = {}
        self.plain_files: dict[str, FileChange] = {}
        self.asked: set[object] = set()  # for what a worker is still fetching
        self.goal: Callable[[Pane], int | None] | None = None  # where to go once the page is ready
        self.focus: Focus = "diff"
        self.tree, self.panel = Listing(), Listing()
        self.tree_from: object = None
        self.order: list[PageKey] = []
        self.branches: list[Branch] = []
        self.branch_of: dict[PageKey | None, int] = {}
        self.panel_rows: list[str | Talk] = []
        self.closed: set[str] = set()  # folders
        self.unfolded: set[str] = set()  # files that start folded, and settled threads
        self.in_full: set[str] = set()  # files shown whole, though they were read before
        self.layers = False
        self.guide_id: str | None = None  # the walkthrough to show, if not the newest
        self.zoomed = False
        self.paused = False
        self.composer: Composer | None = None
        self.search: Search | None = None
        self.undo: list[Undo] = []
        self.diff_is_stale = self.talk_is_stale = self.reloading = False
        self.edited: set[str] = set()  # since the last reload began
        self.was_partial = False
        self.last_whole = snapshot.files
        self.rest = Rest()
        self.attended = False  # a key has been pressed since the threads last changed
        self.writes = 0
        self.asked_github = False
        self.kept: dict[str, Unsent] = {}  # as it is on disk

    @property
    def page(self) -> Page:
        if self.key not in self.pages:
            self.pages[self.key] = Page()
        return self.pages[self.key]

    @property
    def pane(self) -> Pane:
        return self.page.pane

    @property
    def session(self) -> Session:
        return self.snapshot.session

    @property
    def must_hold_still(self) -> bool:
        return self.composer is not None or self.pane.anchor is not None

    def talk(self, talk_id: str) -> Talk | None:
        return next((talk for talk in self.talks if talk.id == talk_id), None)


class Home:
    def __init__(self) -> None:
        self.branches: list[Entry] | None = None
        self.pulls: list[Entry] = []
        self.pulls_note = ""
        self.listing = Listing()
        self.chosen: Address | None = None  # the cursor stays on it as the order changes
        self.rest = Rest()
        self.filter = Editor()
        self.filtering = False
        self.everything = False  # also branches with no worktree and no review
        self.is_stale, self.reloading, self.asked_for_pulls = True, False, False


class Trail(NamedTuple):
    """A place to go back to."""

    review: Review | None
    key: PageKey
    cursor: int
    tab: "Tab"  # that was in front


class Tab:
    """One project."""

    def __init__(self, session: Session) -> None:
        folder = session.repo.common_dir.removesuffix("/.git").removesuffix("/.bare")
        self.name = os.path.basename(folder).removesuffix(".git")
        self.session = session  # any of the repository's: others are made from it
        self.home = Home()
        self.review: Review | None = None
        self.reviews: dict[object, Review] = {}  # left, and kept for coming back to
        self.trail: list[Trail] = []

    def go_stale(self, *, code: bool, edited: Iterable[str] = ()) -> None:
        """The review has changed, and with `code` the diff may have too."""
        self.home.is_stale = True
        if self.review:
            self.review.talk_is_stale = True
            self.review.diff_is_stale |= code
            self.review.edited.update(edited)


class Notice(Struct):
    text: str
    style: str
    until: float


class State:
    def __init__(
        self,
        tab: Tab,
        preferences: list[Preference],
        size: tuple[int, int],
        post: Callable[[Callable[[], None]], None],
    ) -> None:
        self.tabs = [tab]
        self.tab = tab
        self.preferences = {each.name: each.value for each in preferences}
        self.switches = {each.name: each.about for each in preferences if each.choices}
        self.keys: dict[str, list[str]] = {}  # of each command
        self.size = size
        self.now = time.time()
        self.dialog: Dialog | None = None
        self.notice: Notice | None = None
        self.activity: Notice | None = None
        self.busy = ""  # slow work that the reader is waiting for
        self.by_mouse = False
        self.wake_at: float | None = None  # when a reload that is being put off is due
        self.jobs: list[Job] = []
        self.effects: list[Callable[[Device], object]] = []
        self.done = False
        self.post = post  # from a worker: has the main thread run something

    @property
    def review(self) -> Review:
        assert self.tab.review
        return self.tab.review

    @property
    def context(self) -> str:
        """Which commands apply."""
        if self.tab.review is None:
            return "home"
        return "typing" if self.review.composer else self.review.focus

    def leave_trail(self, tab: Tab | None = None) -> None:
        """Before going somewhere in that tab, so that `back` returns here."""
        tab = tab or self.tab
        key, cursor = (tab.review.key, tab.review.pane.cursor) if tab.review else (OVERVIEW, 0)
        tab.trail.append(Trail(tab.review, key, cursor, self.tab))

    def on(self, preference: str) -> bool:
        return self.preferences.get(preference) == "on"

    def key_of(self, command: str) -> str:
        return next(iter(self.keys[command]), f"({command})")

    def say(self, text: str, style: str = "") -> None:
        seconds = _NOTICE_SECONDS * (5 if style == "removed" else 1)
        self.notice = Notice(text, style, time.time() + seconds)

    def complain(self, error: Exception) -> None:
        if os.environ.get("ADIFF_DEBUG") and not isinstance(error, ReviewError):
            raise error  # for its traceback
        failure = as_review_error(error)
        self.busy = ""
        self.say(f"{failure.message} {failure.suggestion}", "removed")

    def later(
        self,
        work: Callable[[], T],
        then: Callable[[T], None] = lambda _: None,
        *,
        lane: Lane,
        failed: Callable[[Exception], None] | None = None,
        holds_keys: bool = False,
    ) -> None:
        self.jobs.append(Job(work, then, failed or self.complain, lane, holds_keys))
