from typing import get_args

from msgspec import Struct

from gitreview.actions.pull_requests import drafts, pulls, remarks
from gitreview.actions.pull_requests.drafts import ListedDraft
from gitreview.actions.pull_requests.remarks import Remark, RemarkState
from gitreview.cli.catalog import Call, Option, command
from gitreview.cli.commands.pr import CACHED
from gitreview.cli.options import BODY, ID


class Replied(Struct):
    remark: Remark
    draft: ListedDraft


@command(
    "remark list",
    "List the pull request's own threads",
    Option("state", "Only the remarks in this state", choices=get_args(RemarkState)),
    CACHED,
    group="pull request",
    example="--review pr:7",
    key="remarks",
    payload=list[Remark],
)
def list_remarks(call: Call, state: str | None, cached: bool) -> list[Remark]:
    found = remarks.cached(call.session) if cached else remarks.fetch(call.session)
    if found is None:
        raise pulls.never_read(call.session.command("remark", "list"))
    return [remark for remark in found if state in (None, remark.state)]


@command(
    "remark accept",
    "Hand a remark to my agent",
    ID,
    Option("body", "My own words for it, or - to read standard input", "body"),
    group="pull request",
    example="--id 9d2f",
    key="remark",
    payload=Remark,
    safety="write",
)
def accept(call: Call, id: str, body: str | None) -> Remark:
    return remarks.accept(call.session, id, body)


@command(
    "remark dismiss",
    "Put a remark out of my way, changing nothing on GitHub",
    ID,
    group="pull request",
    example="--id 9d2f",
    key="remark",
    payload=Remark,
    safety="write",
)
def dismiss(call: Call, id: str) -> Remark:
    return remarks.dismiss(call.session, id)


@command(
    "remark restore",
    "Bring back a remark that was dismissed",
    ID,
    group="pull request",
    example="--id 9d2f",
    key="remark",
    payload=Remark,
    safety="write",
)
def restore(call: Call, id: str) -> Remark:
    return remarks.restore(call.session, id)


@command(
    "remark reply",
    "Draft a reply to a remark, for `draft send` to post",
    ID,
    BODY,
    group="pull request",
    example='--id 9d2f --body "Done in the last commit."',
    key="remark",
    payload=Replied,
    spread=True,
    safety="write",
)
def reply(call: Call, id: str, body: str) -> Replied:
    remark, draft = remarks.reply(call.session, id, body)
    return Replied(remark, drafts.shown(call.session, draft))
