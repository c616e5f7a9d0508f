"""The order that a review is read in: its pages, its threads, and the lists beside the diff."""

from gitreview.tui import tree
from gitreview.tui.snapshot import Guide, Unsent
from gitreview.tui.state import OVERVIEW, Branch, PageKey, Review, State
from gitreview.tui.talks import GROUPS, Said, Talk


def guide(review: Review) -> Guide | None:
    return review.snapshot.guide if review.layers else None


def ordered_talks(state: State, review: Review, typed: dict[str, Unsent]) -> list[Talk]:
    talks = [
        talk
        for talk in review.snapshot.talks
        if not (talk.kind == "remark" and not state.on("remarks"))
        if not (talk.settled and state.on("hideSettled"))
        if talk.state != "note" or review.layers
    ]
    known = {talk.id: talk for talk in talks}
    for slot, unsent in typed.items():
        target = unsent.target
        place = known[target.talk].place if target.talk in known else target.place
        said = (Said(slot, "you", unsent.text, mine=True),)
        talks.append(Talk(slot, "unsent", "half typed", place, said, snippet=target.snippet))
    order = {path: at for at, path in enumerate(review.snapshot.files)}
    return sorted(talks, key=lambda t: (order.get(t.place.path, -1), t.place.end, t.place.start))


def page_of(review: Review, talk: Talk) -> PageKey:
    if talk.stop and (shown := guide(review)) and any(s.id == talk.stop for s in shown.stops):
        return PageKey("stop", talk.stop)
    path = talk.place.path
    return PageKey("file", path) if path in review.snapshot.files else OVERVIEW


def has_overview(review: Review) -> bool:
    snapshot = review.snapshot
    if snapshot.pull or guide(review) or not snapshot.files or review.key == OVERVIEW:
        return True
    return any(talk.place.path not in snapshot.files for talk in review.talks)


def listed_files(state: State, review: Review) -> list[str]:
    snapshot = review.snapshot
    hidden = snapshot.read - {review.key.name} if state.on("hideReviewed") else frozenset()
    return [path for path in snapshot.files if path not in hidden]


def pages(review: Review) -> list[PageKey]:
    """In the order that they are stepped through, whichever folders are closed."""
    if (shown := guide(review)) and review.key.kind != "file":
        return [OVERVIEW, *(PageKey("stop", stop.id) for stop in shown.stops)]
    return review.order


def neighbour(review: Review, step: int) -> PageKey | None:
    keys = pages(review)
    at = keys.index(review.key) + step if review.key in keys else 0
    return keys[at] if 0 <= at < len(keys) else None


def file_order(state: State, review: Review) -> list[PageKey]:
    files = (PageKey("file", path) for path in listed_files(state, review))
    return [OVERVIEW, *files] if has_overview(review) else list(files)


def is_read(review: Review, key: PageKey) -> bool:
    if key.kind == "stop":
        shown = review.snapshot.guide
        return bool(shown and any(stop.seen for stop in shown.stops if stop.id == key.name))
    return key.kind != "file" or key.name in review.snapshot.read


def title_of(review: Review, key: PageKey) -> str:
    if key.kind == "stop" and (shown := review.snapshot.guide):
        return next((stop.title for stop in shown.stops if stop.id == key.name), "")
    if key != OVERVIEW:
        return key.name
    return "Summary" if guide(review) else "Pull request" if review.snapshot.pull else "Overview"


def branches(state: State, review: Review) -> list[Branch]:
    rows = [Branch(title_of(review, OVERVIEW), OVERVIEW)] if has_overview(review) else []
    if shown := guide(review):
        return rows + [Branch(stop.title, PageKey("stop", stop.id)) for stop in shown.stops]
    return rows + [
        Branch(node.label, None if node.files else PageKey("file", node.path), node)
        for node in tree.nodes(listed_files(state, review), review.closed)
    ]


def panel_rows(state: State, review: Review) -> list[str | Talk]:
    """Each group's name, then its threads."""
    talks = review.talks
    if state.on("newestFirst"):
        talks = sorted(talks, key=lambda talk: -talk.said[-1].at)
    rows: list[str | Talk] = []
    for group in GROUPS:
        if inside := [talk for talk in talks if talk.group == group]:
            rows += [f"{group}  {len(inside)}", *inside]
    return rows
