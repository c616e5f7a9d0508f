"""A walkthrough as pages to read. For a worker."""

from typing import Any

from gitreview.actions import layers, walkthroughs
from gitreview.actions.layers import LaidSpan, LaidStop, Layout
from gitreview.actions.session import Session
from gitreview.review.coverage import Run
from gitreview.tui.snapshot import REST, Guide, Stop
from gitreview.tui.talks import Place
from gitreview.tui.text.cells import counted


def facts(session: Session, wanted: str | None, memo: dict[Any, Any]) -> dict[str, Any]:
    """The fields of a snapshot, for the wanted walkthrough or else this view's newest."""
    named = (each for each in walkthroughs.published(session) if each.walkthrough == wanted)
    walkthrough = next(named, None) or walkthroughs.newest(session)
    if walkthrough is None:
        return {}
    if walkthrough.id not in memo:
        memo[walkthrough.id] = layers.lay_out(session, walkthrough)
    layout: Layout = memo[walkthrough.id]
    seen, coverage = walkthroughs.seen(session, walkthrough), layout.coverage
    stops = [_stop(stop, stop.id in seen) for stop in layout.stops]
    paragraphs = [
        "**The code has changed since this was written.**" * layout.stale,
        walkthrough.summary,
        f"{counted(len(stops), 'layer')}, covering {coverage.covered} "
        f"of {counted(coverage.total, 'change')} in full.",
    ]
    summary = "\n\n".join(filter(None, paragraphs))
    guide = Guide(walkthrough, summary, layout.stale, [*stops, _rest(layout)])
    return {"guide": guide, "unchanged": layout.unchanged}


def _stop(stop: LaidStop, seen: bool) -> Stop:
    blocks = [block if isinstance(block, str) else _place(block) for block in stop.blocks]
    if stop.outdated:
        blocks.insert(0, "*Its code has been edited or removed since this was written.*")
    return Stop(stop.id, stop.title, blocks, stop.notes, seen)


def _rest(layout: Layout) -> Stop:
    runs, skipped = layout.coverage.uncovered, layout.walkthrough.skipped
    paragraphs = [
        "No layer claims these changes." if runs else "Every change is in a layer.",
        skipped and f"Left out on purpose: {skipped}",
        ", ".join(f"`{path}`" for path in layout.vanished).join(
            ("Claimed, but not in the diff: ", ".")
        )
        * bool(layout.vanished),
    ]
    blocks: list[str | Place] = ["\n\n".join(filter(None, paragraphs)), *map(_place, runs)]
    return Stop(REST, "Not in any layer", blocks, [], seen=not runs)


def _place(span: LaidSpan | Run) -> Place:
    return Place(span.path, "new", span.start or 0, span.end or 0)
