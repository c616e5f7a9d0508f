"""Handing waiting comments to Claude Code from its hooks, so that nobody has to mention them."""

import contextlib
import os
import threading
import time
from collections.abc import Callable, Iterator

import msgspec
from msgspec import Struct

from gitreview.actions import inbox, listing
from gitreview.actions.session import Address, Session, open_session
from gitreview.actions.watching import picked_up
from gitreview.errors import BadOption, NotARepository
from gitreview.review.threads import Thread, Turn
from gitreview.store import handovers

WAIT_SECONDS = 8 * 3600  # hooks/claude-code.json allows a minute more
_MOST_CHARACTERS = 8_500  # of comments; Claude Code cuts a hook's words at 10,000
_MOST_COMMENTS = 30
_HEAD_START_SECONDS = 2.0


class Occasion(Struct):
    """What Claude Code gives a hook on its standard input."""

    hook_event_name: str
    session_id: str = ""
    cwd: str = os.curdir
    stop_hook_active: bool = False


class _Until(threading.Event):
    def __init__(self, is_over: Callable[[], bool]) -> None:
        super().__init__()
        self._is_over = is_over

    def is_set(self) -> bool:
        return self._is_over()


def read_occasion(given: bytes) -> Occasion:
    try:
        return msgspec.json.decode(given, type=Occasion)
    except ValueError as error:
        raise BadOption(
            f"Standard input is not what Claude Code gives a hook: {error}.",
            "This is for `adiff init --hooks` to install. By hand, run `adiff comment take`.",
        ) from None


def deliver(occasion: Occasion) -> str:
    """What the hook prints; nothing where no comment is new to this conversation."""
    with _opened(occasion) as session:
        if session is None or not inbox.owed(session):
            return ""
        # A conversation that starts, resumes or was compacted may have forgotten them.
        forgets = occasion.hook_event_name == "SessionStart"
        try:
            text = _claim(session, occasion, again=forgets)
        except OSError:  # with no record of what it was told, it is held back once at most
            text = "" if occasion.stop_hook_active else _message(session, inbox.owed(session))
    if text and occasion.hook_event_name == "Stop":
        return msgspec.json.encode({"decision": "block", "reason": text}).decode()
    return text


def wait(occasion: Occasion, agent_is_gone: Callable[[], bool]) -> str:
    """Block until there is a comment that no agent has picked up, and say it."""

    def has_news(session: Session) -> bool:
        unclaimed = {turn.wording for _, turn in inbox.owed(session)} - picked_up(session)
        with handovers.told(session.repo, occasion.session_id) as told:
            return bool(unclaimed - told)

    if os.environ.get("CLAUDE_CODE_ENTRYPOINT") == "sdk-cli":
        return ""  # `claude -p` ends with its answer, and has nobody to wake
    with _opened(occasion) as session, contextlib.suppress(OSError):
        if session is None:
            return ""
        watch, deadline = handovers.Watch(session.repo), time.monotonic() + WAIT_SECONDS
        over = _Until(lambda: agent_is_gone() or not watch.is_held())
        if has_news(session):
            time.sleep(_HEAD_START_SECONDS)  # `deliver` runs beside this, and is surer to be heard
        while (left := deadline - time.monotonic()) > 0:
            session = inbox.wait_until(session, has_news, left, over)
            if over.is_set():
                break
            if has_news(session) and (text := _claim(session, occasion)):
                return text
    return ""


@contextlib.contextmanager
def _opened(occasion: Occasion) -> Iterator[Session | None]:
    try:
        session = open_session(Address(repo=occasion.cwd), "agent")
    except NotARepository:
        yield None
        return
    with contextlib.closing(session):
        yield session


def _claim(session: Session, occasion: Occasion, *, again: bool = False) -> str:
    with handovers.told(session.repo, occasion.session_id) as told:
        turns = inbox.owed(session)
        if not turns or (not again and all(turn.wording in told for _, turn in turns)):
            return ""
        turns.sort(key=lambda pair: pair[1].wording in told)
        told.update(turn.wording for _, turn in turns)
        return _message(session, turns)


def _message(session: Session, turns: list[tuple[Thread, Turn]]) -> str:
    lines: list[str] = []
    room = _MOST_CHARACTERS
    for comment in listing.handed(session, turns[:_MOST_COMMENTS]):
        line = msgspec.json.encode(comment).decode()
        if (room := room - len(line) - 1) < 0:
            break
        lines.append(line)
    inbox.note_pickup(session, (turn for _, turn in turns[: len(lines)]))
    if more := len(turns) - len(lines):
        lines.append(
            f"{more} did not fit here: {session.command('comment', 'take')} gives them all."
        )
    answer = session.command("comment", "answer", "--id", "ID", "--body", "what you did")
    return "\n".join(
        [
            f"The reviewer is waiting in adiff for your answer to {len(turns)} "
            f"comment{'s' * (len(turns) > 1)} on {session.target.name}:",
            *lines,
            f"`now` is where the lines are today. Deal with each, then run {answer}, with "
            "--question if you need a decision. The adiff skill has the rest. New comments reach "
            "you this way, so there is no need to wait for them.",
        ]
    )
