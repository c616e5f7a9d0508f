"""Running viewers as an MCP server meets them: what they show, and what can be asked of them."""

import contextlib
import time

import msgspec
from msgspec import Struct

from gitreview.actions.session import Address, Session
from gitreview.errors import NoViewer, ViewerBusy
from gitreview.review.values import Side
from gitreview.store import viewers as registry

ACTIVITY_SECONDS = 45
_ANSWER_SECONDS = 10


class Tab(Struct, frozen=True):
    folder: str  # that the tab was opened on
    common_dir: str
    shown: Address | None  # None on the home screen


class Viewer(Struct, frozen=True):
    id: str
    pid: int
    port: int | None
    tabs: list[Tab]
    current: int  # the tab in front
    at: float  # when it last went to another tab or review


class Focus(Struct, frozen=True, tag="focus"):
    """Show this review, and in it a thread, a walkthrough or a file that is known to exist."""

    folder: str  # of the tab, which is opened if there is none
    address: Address
    thread: str | None = None  # may be a stop's or a note's, and then `walkthrough` is its own
    walkthrough: str | None = None
    file: str | None = None  # changed or not
    side: Side = "new"
    line: int | None = None
    line_end: int | None = None


class OpenProject(Struct, frozen=True, tag="open"):
    """Open a tab behind the one in front, unless there is one on this folder."""

    folder: str


class Activity(Struct, frozen=True, tag="activity"):
    text: str
    file: str | None
    until: float  # by time.time()


Wish = Focus | OpenProject | Activity


class Message(Struct, frozen=True):
    wish: Wish
    expires: float  # a viewer that was suspended must not act on it later


class Outcome(Struct, frozen=True):
    refusal: str | None


def tab_of(opened: Session, shown: Session | None) -> Tab:
    """`shown` is named in full, so that it means the same in any process."""
    repo = opened.repo
    return Tab(repo.folder, repo.common_dir, address_of(shown) if shown else None)


def address_of(session: Session) -> Address:
    address, worktree = session.address, session.target.worktree
    view = session.view.name if address.view else None
    if worktree and address.branch is None:
        return Address(repo=worktree, base=address.base, view=view)
    branch = session.target.name if address.branch else None
    return Address(repo=session.repo.folder, branch=branch, base=address.base, view=view)


def running_viewers() -> list[Viewer]:
    """The one that was last used comes first."""
    found = []
    for screen in registry.screens():
        with contextlib.suppress(msgspec.DecodeError):  # another version's
            found.append(msgspec.json.decode(screen, type=Viewer))
    return sorted(found, key=lambda viewer: -viewer.at)


def ask(viewer: Viewer, wish: Focus | OpenProject) -> None:
    """Returns once the viewer has done it."""
    try:
        with registry.connect(viewer.id, _ANSWER_SECONDS) as connection:
            connection.sendall(_line(wish, time.time() + _ANSWER_SECONDS))
            with connection.makefile("rb") as answer:
                refusal = msgspec.json.decode(answer.readline(), type=Outcome).refusal
    except TimeoutError:
        refusal = "The viewer did not answer. It may be suspended, or have an editor open."
    except (OSError, msgspec.DecodeError) as error:
        raise NoViewer(
            f"The viewer could not be reached: {error}.",
            "Say in words what you meant to show. The other tools work without a viewer.",
        ) from error
    if refusal:
        raise ViewerBusy(
            refusal, "Say in words what you meant to show, or try again later.", retriable=True
        )


def tell_activity(viewer: Viewer, text: str, file: str | None = None) -> None:
    """Never waits, and never fails."""
    until = time.time() + ACTIVITY_SECONDS
    with contextlib.suppress(OSError), registry.connect(viewer.id, 0) as connection:
        connection.sendall(_line(Activity(text, file, until), until))


def _line(wish: Wish, expires: float) -> bytes:
    return msgspec.json.encode(Message(wish, expires)) + b"\n"
