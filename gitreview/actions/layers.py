"""A walkthrough laid over a diff: where its stops are now, and what they leave out."""

from typing import Any, Literal

from msgspec import UNSET, Struct, UnsetType
from msgspec.structs import asdict

from gitreview.actions import walkthroughs
from gitreview.actions.claims import files_beside, spelt
from gitreview.actions.listing import signature
from gitreview.actions.placing import place
from gitreview.actions.session import Session
from gitreview.diff.files import FileChange
from gitreview.diff.patch import parse_hunks
from gitreview.review import coverage
from gitreview.review.anchors import Location
from gitreview.review.coverage import Coverage, Run
from gitreview.review.walkthroughs import VIEW_PREFIX, Span, Stop, Walkthrough


class LaidSpan(Struct, frozen=True):
    """Where the lines are now, on the new side. With none, the file's whole change."""

    path: str
    start: int | None
    end: int | None
    outdated: bool  # they have been edited, or are gone


class LaidStop(Struct, frozen=True):
    id: str
    title: str
    blocks: list[str | LaidSpan]  # code that is gone is left out
    notes: list[str]  # the ids of their threads
    seen: bool
    outdated: bool


class Layout(Struct, frozen=True):
    walkthrough: Walkthrough
    stale: bool  # the change is no longer the one that it was written about
    stops: list[LaidStop]
    coverage: Coverage
    vanished: list[str]  # claimed paths that the diff lacks
    unchanged: dict[str, FileChange]  # those of them that can still be shown


class ShownNote(Struct):
    id: str
    anchor: str | None
    body: str


class ShownStop(Struct):
    """As it was published, in the shape that a revision passes back."""

    id: str
    title: str
    anchor: str | None
    more_anchors: list[str]
    body: str
    notes: list[ShownNote]
    continued: bool | UnsetType = UNSET  # from the page before


class _Heading(Struct):
    id: str
    version: int
    title: str
    summary: str
    skipped: str
    author: str
    at: str
    rev: str | None
    describes: str


class ShownWalkthrough(_Heading):
    stops: list[ShownStop]


class ShownBlock(Struct):
    kind: Literal["prose", "code"]
    markdown: str | UnsetType = UNSET
    path: str | UnsetType = UNSET
    start: int | UnsetType | None = UNSET
    end: int | UnsetType | None = UNSET


class ShownLayer(Struct):
    id: str
    title: str
    note: str
    spans: list[LaidSpan]
    notes: list[ShownNote]
    seen: bool
    outdated: bool
    blocks: list[ShownBlock] | UnsetType = UNSET  # only where prose follows code


class Layers(_Heading):
    stale: bool
    layers: list[ShownLayer]
    total: int
    covered: int
    partial: int
    uncovered: list[Run]
    vanished: list[str]


def lay_out(session: Session, walkthrough: Walkthrough) -> Layout:
    """Over the session's own diff, whichever view that is."""
    diff = session.diff
    spans = list(dict.fromkeys(span for stop in walkthrough.stops for span in stop.spans))
    laid, beside = _follow(session, walkthrough, spans)
    claims = {span: Location(now.path, now.start, now.end) for span, now in laid.items()}
    definitions = [claim for span, claim in claims.items() if span.symbol]
    claimed = [laid[span].path if span in laid else span.path for span in spans]
    claimed += [path for stop in walkthrough.stops for path in stop.missing]
    seen = walkthroughs.seen(session, walkthrough)
    stops = [_laid_stop(stop, laid, stop.id in seen) for stop in walkthrough.stops]
    changes = [(change.path, parse_hunks(patch)) for change, patch in diff.patches()]
    return Layout(
        walkthrough,
        _has_moved_on(session, walkthrough) or any(stop.outdated for stop in stops),
        stops,
        coverage.measure(changes, claims.values(), definitions),
        [path for path in dict.fromkeys(claimed) if path not in diff.by_path],
        {
            path: FileChange(path, None, "modified", blob, blob, "100644", "100644", 0, 0, False)
            for path, blob in beside.items()
        },
    )


def as_published(walkthrough: Walkthrough) -> ShownWalkthrough:
    """It reads no diff."""
    stops = []
    for stop in walkthrough.stops:
        first, *more = [*map(spelt, stop.spans)] or [""]
        stops.append(ShownStop(stop.id, stop.title, first or None, more, stop.prose, _notes(stop)))
    return ShownWalkthrough(**_heading(walkthrough), stops=stops)


def show(session: Session, id: str | None = None) -> Layers:
    """Over what it describes as that is today, or in its own view as it was published."""
    walkthrough = (id is None and walkthroughs.newest(session)) or walkthroughs.find(session, id)
    own = walkthroughs.view_name(walkthrough)
    if session.view.name != own:
        session = walkthroughs.described(session, walkthrough) or walkthroughs.in_view(session, own)
    return as_layers(lay_out(session, walkthrough))


def as_layers(layout: Layout) -> Layers:
    walkthrough = layout.walkthrough
    return Layers(
        **_heading(walkthrough),
        **asdict(layout.coverage),
        stale=layout.stale,
        layers=[_layer(*pair) for pair in zip(walkthrough.stops, layout.stops, strict=True)],
        vanished=layout.vanished,
    )


def _heading(walkthrough: Walkthrough) -> dict[str, Any]:
    return asdict(
        _Heading(
            id=walkthrough.walkthrough,
            version=walkthrough.version,
            title=walkthrough.title,
            summary=walkthrough.summary,
            skipped=walkthrough.skipped,
            author=signature(walkthrough.author),
            at=walkthrough.at,
            rev=walkthrough.commit,
            describes=walkthrough.view,
        )
    )


def _follow(
    session: Session, walkthrough: Walkthrough, spans: list[Span]
) -> tuple[dict[Span, LaidSpan], dict[str, str]]:
    """The spans that still have a place, and the blob of each unchanged file among those places."""
    changes = session.diff.by_path
    beside = files_beside(session, {span.path for span in spans} - changes.keys())
    laid: dict[Span, LaidSpan] = {}
    for span in spans:
        change = changes.get(span.path)
        now = change.blob if change else beside.get(span.path)
        is_same = now == (span.blob if span.side == "new" else None) and bool(now or change)
        if is_same or (span.start is None and (now or change)):
            laid[span] = LaidSpan(span.path, span.start, span.end, not is_same)
    moved = [span for span in spans if span not in laid]
    placed = place(session, [(span, walkthrough.commit) for span in moved]) if moved else []
    for span, found in zip(moved, placed, strict=True):
        if found.now:
            laid[span] = LaidSpan(found.now.file, found.now.start, found.now.end, found.outdated)
    return laid, beside


def _has_moved_on(session: Session, walkthrough: Walkthrough) -> bool:
    live = None
    if session.view.name.startswith(VIEW_PREFIX):
        live = walkthroughs.described(session, walkthrough)
        if live is None:
            return session.target.head != walkthrough.commit
    return not walkthroughs.has_same_changes(live or session, walkthrough)


def _laid_stop(stop: Stop, laid: dict[Span, LaidSpan], seen: bool) -> LaidStop:
    blocks = [b if isinstance(b, str) else laid.get(b) for b in stop.blocks]
    outdated = any(span not in laid or laid[span].outdated for span in stop.spans)
    notes = [note.id for note in stop.notes]
    return LaidStop(
        stop.id, stop.title, [*filter(None, blocks)], notes, seen and not outdated, outdated
    )


def _layer(stop: Stop, laid: LaidStop) -> ShownLayer:
    spans = [block for block in laid.blocks if isinstance(block, LaidSpan)]
    layer = ShownLayer(
        stop.id, stop.title, stop.prose, spans, _notes(stop), laid.seen, laid.outdated
    )
    if any(isinstance(block, str) for block in stop.blocks[1:]):
        layer.blocks = [
            ShownBlock("prose", block)
            if isinstance(block, str)
            else ShownBlock("code", path=block.path, start=block.start, end=block.end)
            for block in laid.blocks
        ]
    return layer


def _notes(stop: Stop) -> list[ShownNote]:
    return [ShownNote(n.id, spelt(n.span) if n.span else None, n.body) for n in stop.notes]
