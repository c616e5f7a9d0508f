from typing import Any, get_args

from gitreview.actions import listing
from gitreview.actions.listing import Batch
from gitreview.actions.pull_requests import dispatch, drafts
from gitreview.actions.pull_requests.dispatch import Preview, Receipt
from gitreview.actions.pull_requests.drafts import ListedDraft
from gitreview.cli.catalog import Call, Option, command
from gitreview.cli.commands.pr import NUMBER
from gitreview.cli.options import BODY, ID, SELECTION, selection
from gitreview.errors import MissingOption
from gitreview.review.pulls import Verdict


@command(
    "draft list",
    "List what is waiting to go to the pull request",
    group="pull request",
    example="--review pr:7",
    key="drafts",
    payload=list[ListedDraft],
)
def list_drafts(call: Call) -> list[ListedDraft]:
    return drafts.listed(call.session)


@command(
    "draft add",
    "Draft a comment on lines, on a file, or with no --file for the review's summary",
    *SELECTION,
    BODY,
    group="pull request",
    example='--review pr:7 --file src/api.py --start 40 --end 52 --body "Can this time out?"',
    key="draft",
    payload=ListedDraft,
    safety="write",
    voice="agent",
)
def add(call: Call, body: str, **place: Any) -> ListedDraft:
    selected = selection(**place)
    return drafts.shown(call.session, drafts.add(call.session, body, selected))


@command(
    "draft edit",
    "Reword a draft, or with --file move it",
    ID,
    Option("body", "The new text, or - to read standard input", "body"),
    *SELECTION,
    group="pull request",
    example='--review pr:7 --id 5be1 --body "What happens if this times out?"',
    key="draft",
    payload=ListedDraft,
    safety="write",
    voice="agent",
)
def edit(call: Call, id: str, body: str | None, **place: Any) -> ListedDraft:
    selected = selection(**place)
    if body is None and selected is None:
        raise MissingOption("There is nothing to change.", "Give --body, --file, or both.")
    return drafts.shown(call.session, drafts.edit(call.session, id, body, selected))


@command(
    "draft drop",
    "Discard a draft",
    ID,
    group="pull request",
    example="--review pr:7 --id 5be1",
    key="dropped",
    payload=int,
    safety="write",
)
def drop(call: Call, id: str) -> int:
    drafts.drop(call.session, id)
    return 1


@command(
    "draft restore",
    "Bring back a draft that was dropped",
    ID,
    group="pull request",
    example="--review pr:7 --id 5be1",
    key="draft",
    payload=ListedDraft,
    safety="write",
)
def restore(call: Call, id: str) -> ListedDraft:
    drafts.restore(call.session, id)
    return drafts.shown(call.session, id)


@command(
    "draft reword",
    "Ask my agent to reword a draft",
    ID,
    BODY,
    group="pull request",
    example='--review pr:7 --id 5be1 --body "Gentler, and name the failing case."',
    key="batch",
    payload=Batch,
    safety="write",
)
def reword(call: Call, id: str, body: str) -> Batch:
    return listing.batch(call.session, drafts.ask_to_reword(call.session, id, body))


@command(
    "draft preview",
    "Show which pull request `draft send` would post to, and where each draft would go",
    NUMBER,
    group="pull request",
    example="--review pr:7",
    key="preview",
    payload=Preview,
)
def preview(call: Call, number: int | None) -> Preview:
    return dispatch.preview(call.session, number)


@command(
    "draft send",
    "Post every draft to the pull request as one review, under your name. Never for an agent",
    Option("verdict", "What the review says (default: comment)", choices=get_args(Verdict)),
    Option("body", "Its summary, or - to read standard input", "body"),
    NUMBER,
    group="pull request",
    example='--review pr:7 --verdict request-changes --body "Two things before this merges."',
    key="dispatched",
    payload=Receipt,
    safety="send",
)
def send(call: Call, verdict: Verdict | None, body: str | None, number: int | None) -> Receipt:
    return dispatch.send(call.session, verdict or "comment", body or "", number=number)
