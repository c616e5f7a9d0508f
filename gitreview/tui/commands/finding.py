"""Finding a file, a line or some text."""

from functools import partial

from gitreview.tui import loading, outline
from gitreview.tui.commands import moving, selecting
from gitreview.tui.dialogs import Item, Match, Picker
from gitreview.tui.diffs.rows import Code
from gitreview.tui.loading import Searchable
from gitreview.tui.state import PageKey, Review, Search, State
from gitreview.tui.text.cells import Line, safe, tail
from gitreview.tui.text.fuzzy import literal, occurrences
from gitreview.tui.view.diff import STATUS, sizes

_MOST_LISTED = 500
_PLACE_CELLS = 28


def find_file(state: State) -> None:
    review = state.review

    def show(path: str) -> None:
        review.focus = "diff"
        if path in review.snapshot.files:
            moving.show_page(review, PageKey("file", path))

    items = []
    for path, change in review.snapshot.files.items():
        letter, colour = STATUS[change.status]
        tick = " ✓" if outline.is_read(review, PageKey("file", path)) else "  "
        detail = [*sizes(change.added, change.removed), (tick, "added")]
        items.append(Item(path, partial(show, path), detail, [(letter + " ", colour)]))
    state.dialog = Picker("Go to a file", items)


def go_to_line(state: State) -> None:
    review, path = state.review, selecting.current_path(state.review)
    content = review.page.contents.get(path)
    if not content or not content.new.lines:
        state.say("There are no lines here to go to.", "dim")
        return
    key = review.key if review.key.name == path else PageKey("file", path)

    def find(query: str) -> list[Match]:
        number = int(query) if query.strip().isdecimal() and len(query) < 10 else 0
        if not 0 < number <= len(content.new.lines) or key.name not in (
            *review.snapshot.files,
            review.key.name,
        ):
            return []
        go = partial(moving.show_line, review, key, "new", number)
        return [(Item(content.new.text(number).strip(), go, lead=[(f"{number}  ", "dim")]), [])]

    empty = f"Type a number from 1 to {len(content.new.lines):,}."
    state.dialog = Picker("Go to a line", [], find=find, empty=empty)


def search(state: State) -> None:
    """Every line of the diff, and of this page whatever context is open."""
    review, lines = state.review, list[Searchable]()
    on_page = _on_page(review)

    def go(query: str, hits: list[Searchable], at: int) -> None:
        review.search = Search(query, [hit[:3] for hit in hits], at)
        moving.show_hit(state)

    def find(query: str) -> list[Match]:
        matches = literal(query).search
        hits = [line for line in lines if matches(line[3])] if query else []
        picker.count = len(hits)
        picker.empty = "Nothing matches." if query else "Type to search every file of the diff."
        listed = enumerate(hits[:_MOST_LISTED])
        return [_listed(hit, query, Item("", partial(go, query, hits, at))) for at, hit in listed]

    def loaded(by_path: dict[str, list[Searchable]]) -> None:
        paths = list(review.snapshot.files)
        here = paths.index(review.key.name) if review.key.name in paths else 0
        lines.extend(on_page)
        for path in paths[here:] + paths[:here]:
            if not on_page or path != review.key.name:
                lines.extend(by_path.get(path, []))
        picker.fill([])

    picker = Picker("Search", None)
    picker.find, picker.is_large = find, True
    state.dialog = picker
    state.later(partial(loading.searchable, review.session), loaded, lane="files", holds_keys=True)


def _on_page(review: Review) -> list[Searchable]:
    lines: list[Searchable] = []
    for row in review.pane.rows if review.key.kind in ("file", "plain") else ():
        if isinstance(row, Code):
            content = row.content
            if row.old and row.edit and not content.since:
                lines.append((content.path, "old", row.old, content.old.text(row.old), "-"))
            if row.new:
                sign = "+" if row.edit else " "
                lines.append((content.path, "new", row.new, content.new.text(row.new), sign))
    return lines


def _listed(hit: Searchable, query: str, item: Item) -> Match:
    path, _, number, text, sign = hit
    text = text.strip()
    first = next(iter(occurrences(query, text)), (0, 0))[0]
    item.label = text[:200] if first < 40 else "…" + text[first - 20 : first + 180]
    place = tail(f"{safe(path)}:{number}", _PLACE_CELLS)
    lead: Line = [(place.ljust(_PLACE_CELLS), "dim")]
    item.lead = [*lead, (f" {sign} ", "added" if sign == "+" else "removed")]
    return item, occurrences(query, item.label)
