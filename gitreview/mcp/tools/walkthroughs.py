"""Publishing a reading order, and reading one back."""

from collections.abc import Iterator
from typing import Annotated, Any

import msgspec
from msgspec import UNSET, Meta, Struct, UnsetType
from msgspec.structs import replace

from gitreview import limits
from gitreview.actions import comments, layers, publishing, walkthroughs
from gitreview.actions.agents.projects import Desk, Project
from gitreview.actions.layers import ShownStop, ShownWalkthrough
from gitreview.actions.publishing import StopRequest
from gitreview.errors import BadOption, NoLayers, nearest
from gitreview.mcp import paging
from gitreview.mcp.catalog import Call, Cursor, ProjectName, ViewName, tool
from gitreview.review.coverage import Run
from gitreview.review.walkthroughs import Walkthrough

_MOST_LISTED = 60
KeptId = Annotated[str, Meta(description="Only in a revision: its id, to keep its thread")]


class Note(Struct):
    body: Annotated[str, Meta(description="The remark, in Markdown")]
    anchor: Annotated[str, Meta(description="As a stop's, and in the stop's own file")] | None = (
        None
    )
    id: KeptId | None = None


class Stop(Struct):
    title: Annotated[str, Meta(description="The decision, in a few words")]
    anchor: Annotated[str, Meta(description="path, path:N, path:A-B or path#symbol")] | None = None
    body: Annotated[str, Meta(description="Why the code is as it is, in Markdown")] = ""
    more_anchors: Annotated[
        list[str], Meta(description="Other code that the same decision changed, in any file")
    ] = []
    notes: Annotated[list[Note], Meta(description="Remarks on parts of the stop's code")] = []
    id: KeptId | None = None


class Publishing(Struct, kw_only=True):
    title: Annotated[str, Meta(description="What the change does, in a line")] = ""
    summary: Annotated[str, Meta(description="One short paragraph and one diagram")] = ""
    stops: Annotated[list[Stop], Meta(description="In reading order")]
    skipped: Annotated[str, Meta(description="What you left out, and why, in a sentence")] = ""
    id: Annotated[str, Meta(description="The walkthrough to revise. Omit for a new one")] | None = (
        None
    )
    project: ProjectName | None = None
    review: ViewName | None = None


class StopIds(Struct):
    id: str
    title: str
    notes: list[str]


class Published(Struct):
    id: str
    rev: str | None
    version: int
    project: str
    describes: str
    stops: list[StopIds]
    receipts: list[str]
    total: int
    covered: int
    partial: int
    uncovered: list[Run]
    vanished: list[str]
    left_out: int  # of receipts, uncovered and vanished


class WalkthroughAsked(Struct):
    id: Annotated[str, Meta(description="From review_status. Default: the newest")] | None = None
    cursor: Cursor | None = None


class Fetched(Struct):
    walkthrough: ShownWalkthrough | None
    next_cursor: str | UnsetType = UNSET


@tool(
    "replaces",
    "publishing a walkthrough",
    f"""
    Publish a reading order for the change that get_diff shows: one stop for each real decision, as
    few as it needs. The reviewer reads each stop above its code, and can reply to it.

    An anchor is `path`, `path:N`, `path:A-B` (lines after the change) or `path#symbol` (a function,
    `Class.method`, a heading or a key). It must name a file in the diff or on disk. A stop without
    one hangs on another stop's file. A stop's notes stay in its own file; use `more_anchors` where
    one decision spans files. `summary` is one short paragraph and one fenced diagram of the whole
    change, never a list of the stops: ```mermaid (flowchart or sequenceDiagram) or ```callstack (a
    call a line, indented under its caller). Limits: {limits.STOPS} stops,
    {limits.STOP_CHARACTERS:,} characters a text, {limits.WALKTHROUGH_CHARACTERS:,} in all.

    To revise one, pass its `id` and the whole walkthrough again. A stop or note that passes its own
    id back keeps its thread; one that you leave out is deleted. Each publish keeps the code as it
    is now, uncommitted work included, so make your changes first. If a comment asked for the
    walkthrough, reply to that afterwards.

    Returns the ids, the commit `rev` that is checked out, its `version` (1, then one more for each
    revision), the view it `describes`, and `receipts` of what each anchor was found to be. Of
    `total` hunks, your anchors claim `covered` wholly and `partial` in part. The reviewer is shown
    the `uncovered` lines after the last stop, so what you name in `skipped` may stay there.
    `vanished` are anchored files that the diff does not change. `left_out` counts
    entries cut from these lists. A refusal names every bad stop, and stores nothing.
    """,
)
def publish_walkthrough(call: Call, asked: Publishing) -> Published:
    holder = _held(call.desk, asked.id) if asked.id and not asked.project else None
    project = call.desk.project(holder[0] if holder else asked.project, asked.review)
    done = publishing.publish(
        project.session,
        msgspec.convert(asked.stops, list[StopRequest], from_attributes=True),
        title=asked.title,
        summary=asked.summary,
        skipped=asked.skipped,
        id=asked.id,
    )
    made, layout = done.walkthrough, layers.lay_out(done.session, done.walkthrough)
    counted = layout.coverage
    long_lists = (done.receipts, counted.uncovered, layout.vanished)
    return Published(
        id=made.walkthrough,
        rev=made.commit,
        version=made.version,
        project=project.name,
        describes=made.view,
        stops=[StopIds(s.id, s.title, [note.id for note in s.notes]) for s in made.stops],
        receipts=done.receipts[:_MOST_LISTED],
        total=counted.total,
        covered=counted.covered,
        partial=counted.partial,
        uncovered=counted.uncovered[:_MOST_LISTED],
        vanished=layout.vanished[:_MOST_LISTED],
        left_out=sum(max(0, len(each) - _MOST_LISTED) for each in long_lists),
    )


@tool(
    "reads",
    "reading a walkthrough",
    """
    Read a walkthrough back: the one that `id` names, else the newest, or null if there is none. It
    has its title, author, summary, what was skipped, the commit `rev` that it is pinned to, and its
    stops and notes with the ids that a revision passes back to publish_walkthrough. Replies to its
    stops are in get_comments. If there is a `next_cursor`, call again with it for the rest. A
    `continued` stop has further notes and anchors of the one with the same id on the page before.
    """,
)
def get_walkthrough(call: Call, asked: WalkthroughAsked) -> Fetched:
    found = _held(call.desk, asked.id)
    if found is None:
        return Fetched(None)
    shown = layers.as_published(found[1])
    edition = f"{shown.id} {shown.version}"
    if asked.cursor and paging.start_of(asked.cursor)[0] != edition:
        raise BadOption(
            "That cursor is of another walkthrough, or of an earlier revision of this one.",
            "Call get_walkthrough again without `cursor`.",
        )
    page = replace(shown, summary="", skipped="", stops=[])
    parts = (((edition, number), part) for number, part in enumerate(_parts(shown)))
    taken, cursor = paging.page(parts, asked.cursor, page)
    for part in taken:
        if isinstance(part, dict):
            page = replace(page, **part)
        elif page.stops and page.stops[-1].id == part.id:
            page.stops[-1].more_anchors += part.more_anchors
            page.stops[-1].notes += part.notes
        else:
            page.stops.append(part)
    return Fetched(page, cursor or UNSET)


def _parts(shown: ShownWalkthrough) -> Iterator[dict[str, Any] | ShownStop]:
    """A stop is split only where it is too long to be sure of fitting in a page."""
    yield from ({"summary": shown.summary}, {"skipped": shown.skipped})
    for stop in shown.stops:
        if paging.size(stop) <= 2 * paging.PIECE_BYTES:
            yield stop
            continue
        yield replace(stop, more_anchors=[], notes=[])
        rest = replace(stop, body="", continued=True)
        yield from (replace(rest, more_anchors=[each], notes=[]) for each in stop.more_anchors)
        yield from (replace(rest, more_anchors=[], notes=[each]) for each in stop.notes)


def _held(desk: Desk, id: str | None) -> tuple[Project, Walkthrough] | None:
    """In whichever project has it. With no id, the newest of the first project that has any."""
    known = {
        w.walkthrough: (p, w)
        for p in desk.require_readable()
        for w in walkthroughs.published(p.live)
    }
    if not id:
        return next(iter(known.values()), None)
    if len(matches := comments.ids_starting(id.removeprefix("walkthrough-"), known)) == 1:
        return known[matches[0]]
    raise NoLayers(
        f"{id[:40]} is not the id of one walkthrough.",
        "Give one of `known`, or leave `id` out.",
        known=nearest(id, known),
    )
