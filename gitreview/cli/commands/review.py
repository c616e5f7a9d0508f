from msgspec.structs import replace

from gitreview.actions import changes, reading, reviews
from gitreview.actions.changes import ShownDiff
from gitreview.actions.export import export
from gitreview.actions.pane import Pane, open_pane
from gitreview.actions.reading import Progress
from gitreview.actions.reviews import ReviewSummary
from gitreview.cli.catalog import Call, Option, command
from gitreview.cli.options import EXPECT, FILE


@command(
    "diff show",
    "Show the diff, a patch for each file",
    FILE,
    Option("since", "Only what is left to read", choices=("reviewed",)),
    group="read",
    example="--file src/api.py",
    key="diff",
    payload=ShownDiff,
)
def show_diff(call: Call, file: str | None, since: str | None) -> ShownDiff:
    return changes.show_diff(call.session, file, unread_only=since is not None)


@command(
    "file review",
    "Mark a file as read, or as unread",
    replace(FILE, required=True),
    Option("state", "Read or not (default: the other one)", choices=("on", "off")),
    EXPECT,
    group="read",
    example="--file src/api.py --state on",
    key="reviewed",
    payload=Progress,
    spread=True,
    safety="write",
)
def review_file(call: Call, file: str, state: str | None, expect: str | None) -> Progress:
    reading.mark_file(call.session, file, None if state is None else state == "on", expect=expect)
    return reading.progress(call.session)


@command(
    "review pane",
    "Open the viewer beside this terminal, in tmux, Zellij, WezTerm or kitty",
    group="answer",
    key="opened",
    payload=Pane,
    spread=True,
)
def pane(call: Call) -> Pane:
    return open_pane(call.session)


@command(
    "review progress",
    "List the files that are read, and those that have changed since they were",
    group="read",
    key="reviewed",
    payload=Progress,
    spread=True,
)
def progress(call: Call) -> Progress:
    return reading.progress(call.session)


@command(
    "review list",
    "List the repository's reviews",
    Option("archived", "List what has been archived instead", "flag"),
    group="read",
    key="reviews",
    payload=list[ReviewSummary],
    addresses="repository",
)
def list_reviews(call: Call, archived: bool) -> list[ReviewSummary]:
    return reviews.list_reviews(call.store, archived=archived)


@command(
    "review export",
    "Give the review as Markdown",
    Option("output", "Also write it to this file", "path", value="FILE"),
    group="read",
    example="--output ../review.md",
    key="export",
    payload=str,
)
def export_review(call: Call, output: str | None) -> str:
    return export(call.session, output)


@command(
    "review archive",
    "Put the threads and marks away, and start again",
    Option("undo", "Bring back everything that was archived", "flag"),
    group="comment",
    key="archived",
    payload=bool,
    safety="write",
)
def archive(call: Call, undo: bool) -> bool:
    (reviews.unarchive if undo else reviews.archive)(call.session)
    return not undo
