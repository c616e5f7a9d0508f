from typing import Any, get_args

from gitreview import limits
from gitreview.actions import comments, inbox, listing
from gitreview.actions.inbox import Inbox
from gitreview.actions.listing import Batch, Listed, Shown
from gitreview.cli.catalog import Call, Option, command
from gitreview.cli.options import BODY, ID, SELECTION, selection
from gitreview.review.threads import State

_HOLD = Option("hold", "Keep it from the agent until `comment release`", "flag")


@command(
    "comment send",
    "Comment on lines, on a file, or with no --file on the whole review",
    *SELECTION,
    BODY,
    _HOLD,
    group="comment",
    example='--file src/api.py --start 12 --end 13 --body "One error type would do."',
    key="batch",
    payload=Batch,
    safety="write",
)
def send(call: Call, body: str, hold: bool, **place: Any) -> Batch:
    selected = selection(**place)
    return listing.batch(call.session, comments.send(call.session, body, selected, hold=hold))


@command(
    "comment reply",
    "Continue a thread, which reopens it if it was settled",
    Option("to", "The id of the comment to continue", required=True, value="ID"),
    BODY,
    _HOLD,
    group="comment",
    example='--to 1c43 --body "And in the retry path."',
    key="batch",
    payload=Batch,
    safety="write",
)
def reply(call: Call, to: str, body: str, hold: bool) -> Batch:
    return listing.batch(call.session, comments.reply(call.session, to, body, hold=hold))


@command(
    "comment release",
    "Send every held comment at once",
    group="comment",
    key="batch",
    payload=Batch,
    safety="write",
)
def release(call: Call) -> Batch:
    return listing.batch(call.session, comments.release(call.session))


@command(
    "comment take",
    "Collect the comments that are owed an answer",
    Option("wait", "Seconds to wait for one", "number", between=(1, limits.WAIT_SECONDS)),
    Option("from", "Whose comments (default: me)", choices=("me", "all"), parameter="whose"),
    group="answer",
    example="--wait 300",
    key="comments",
    payload=Inbox,
    spread=True,
)
def take(call: Call, wait: int | None, whose: str | None) -> Inbox:
    return inbox.take(call.session, everyone=whose == "all", wait=wait)


@command(
    "comment answer",
    "Say what was done about a comment",
    ID,
    BODY,
    Option("question", "The work cannot go on until the reviewer decides", "flag"),
    group="answer",
    example='--id 1c43 --body "Merged the three into one error."',
    key="answered",
    payload=int,
    safety="write",
    voice="agent",
)
def answer(call: Call, id: str, body: str, question: bool) -> int:
    return len(comments.answer(call.session, id, body, asks=question).turns)


@command(
    "comment list",
    "List the threads, with their answers",
    Option("state", "Only the threads in this state", choices=get_args(State)),
    Option("archived", "List the archived threads instead", "flag"),
    group="read",
    example="--state answered",
    key="comments",
    payload=list[Listed],
)
def list_threads(call: Call, state: str | None, archived: bool) -> list[Listed]:
    review = call.session.review.archive() if archived else call.session.review
    return listing.listed(call.session, [t for t in review.threads if state in (None, t.state)])


@command(
    "comment show",
    "Show one thread, and what has happened to its lines",
    ID,
    group="read",
    example="--id 1c43",
    key="comment",
    payload=Shown,
)
def show(call: Call, id: str) -> Shown:
    return listing.shown(call.session, id)


@command(
    "comment edit",
    "Reword a comment, a reply or an answer",
    ID,
    BODY,
    group="comment",
    example='--id 1c43 --body "Two error types at most."',
    key="comment",
    payload=Shown,
    safety="write",
)
def edit(call: Call, id: str, body: str) -> Shown:
    return listing.shown(call.session, comments.edit(call.session, id, body))


def _verb(name: str, about: str, key: str, act: Any) -> None:
    @command(
        f"comment {name}",
        about,
        ID,
        group="comment",
        example="--id 1c43",
        key=key,
        payload=int,
        safety="write",
    )
    def run(call: Call, id: str) -> int:
        act(call.session, id)
        return 1


_verb("resolve", "Settle a thread", "settled", comments.settle)
_verb("remove", "Withdraw a thread, or one later turn of it", "removed", comments.remove)
_verb(
    "restore",
    "Bring back what was removed, or reopen what was settled",
    "restored",
    comments.restore,
)
_verb("accept", "Hand a teammate's thread to my agent", "accepted", comments.accept)
