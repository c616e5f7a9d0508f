"""Making the rows of the page on screen, and keeping the reader's place when they change."""

from collections.abc import Iterable

from gitreview.diff.files import explain
from gitreview.diff.lines import Edit, line_edits
from gitreview.review.values import Side
from gitreview.tui import outline
from gitreview.tui.diffs.content import Content, follow
from gitreview.tui.diffs.pane import Pane
from gitreview.tui.diffs.rows import (
    Box,
    Card,
    Code,
    End,
    Fold,
    Gap,
    Heading,
    Note,
    Prose,
    Row,
    Window,
    code_rows,
)
from gitreview.tui.snapshot import ContentKey, Stop
from gitreview.tui.state import CONTEXT_STEPS, OVERVIEW, Page, PageKey, Review, State
from gitreview.tui.talks import Place, Talk

_AROUND_A_THREAD = 2
_NARROWEST_SPLIT = 70
_MOST_FILES_A_PAGE = 25  # the rest are only named


def content_keys(review: Review, key: PageKey) -> dict[str, ContentKey]:
    """The files that a page shows."""
    snapshot = review.snapshot
    if key.kind == "plain":
        return {key.name: ContentKey(review.plain_files[key.name], unfolded=True)}
    if stop := _stop(review, key):
        spans = (block for block in stop.blocks if isinstance(block, Place))
        paths = list(dict.fromkeys(span.path for span in spans))[:_MOST_FILES_A_PAGE]
    else:
        paths = [key.name] if key.kind == "file" else []
    found = {}
    for path in paths:
        change = snapshot.files.get(path) or snapshot.unchanged.get(path)
        if change and (path not in snapshot.folded or path in review.unfolded):
            since = key.kind == "file" and path not in review.in_full
            earlier = snapshot.changed.get(path) if since else None
            found[path] = ContentKey(change, earlier, path in review.unfolded)
    return found


def is_split(state: State, content: Content) -> bool:
    both_sides = content.old.lines and content.new.lines and content.edits
    return state.on("split") and bool(both_sides) and state.size[0] >= _NARROWEST_SPLIT


def rebuild(state: State, review: Review) -> None:
    """Does nothing if nothing that the rows are made from has changed."""
    page, keys = review.page, content_keys(review, review.key)
    contents = {path: review.contents[key] for path, key in keys.items() if key in review.contents}
    page.ready = len(contents) == len(keys)
    if not page.ready:
        return
    shape = (
        (page.context, page.whole, page.openings, state.on("whitespace"), state.on("split")),
        (state.size[0] >= _NARROWEST_SPLIT, review.key.name in review.in_full),
    )
    sources = (
        (review.talks_from, review.snapshot.guide, review.snapshot.pull, review.layers),
        (review.snapshot.files.get(review.key.name), list(contents.values())),
        shape,
        review.composer and review.composer.target,
    )
    if sources == page.built_from:
        return
    pane, is_new = page.pane, page.built_from is None
    lines, rows = dict(pane.on_screen()), pane.rows
    moves = _follow_edits(page, contents)
    page.contents = contents
    pane.rows = [*_Builder(state, review).rows(), End()]
    page.built_from = sources
    if is_new:
        page.shape = shape
        _start_at_first_change(pane)
        if (left := review.left_at.pop(review.key, None)) and left.start:
            pane.jump(pane.find_line(left.path, left.side, left.start) or 0)
        return
    was, pane.cursor = _find_again(pane, rows, pane.cursor, moves)
    if pane.anchor is not None:
        pane.anchor = _find_again(pane, rows, pane.anchor, moves)[1]
    # The cursor's line moves only for what the reader did, or so that a short page stays in sight.
    is_short = (
        not moves
        and len(pane.rows) <= pane.height
        and sum(map(pane.measure, pane.rows)) <= pane.height
    )
    pane.put_cursor_at(lines.get(was, 0), fill=page.shape != shape or is_short)
    page.shape = shape


def _start_at_first_change(pane: Pane) -> None:
    for index, line in pane.on_screen():
        row = pane.rows[index]
        if isinstance(row, Prose | Fold) or line > pane.height // 2:
            return
        if isinstance(row, Code) and row.edit:
            pane.cursor = index
            return


def _stop(review: Review, key: PageKey) -> Stop | None:
    stops = review.snapshot.guide.stops if review.snapshot.guide and key.kind == "stop" else []
    return next((stop for stop in stops if stop.id == key.name), None)


def _follow_edits(page: Page, contents: dict[str, Content]) -> dict[tuple[str, Side], list[Edit]]:
    """How each side's lines moved since the page was made. Opened context moves with them."""
    moves: dict[tuple[str, Side], list[Edit]] = {}
    for path, before in page.contents.items():
        after = contents.get(path, before)
        if after is before:
            continue
        edits = moves[path, "new"] = line_edits(before.new.lines, after.new.lines)
        moves[path, "old"] = line_edits(before.old.lines, after.old.lines)
        windows = list(page.opened.get(path, []))
        row = page.pane.row
        if isinstance(row, Code) and row.content is before and row.new and edits:
            windows.append((row.new - 1, row.new))  # even if it is no longer near a change
        page.opened[path] = [(follow(edits, a + 1) - 1, follow(edits, b)) for a, b in set(windows)]
    return moves


def _find_again(
    pane: Pane, rows: list[Row], index: int, moves: dict[tuple[str, Side], list[Edit]]
) -> tuple[int, int]:
    """The old and new index of a row; if it is gone, of the nearest one above it."""
    was_new_comment = isinstance(first := rows[index], Box) and not first.continues
    for was in range(index, max(index - 50, -1), -1):
        row = rows[was]
        found: int | None
        if isinstance(row, Code | Gap):
            path = row.content.path
            side: Side = "old" if isinstance(row, Code) and not row.new else "new"
            number = row.number(side) if isinstance(row, Code) else row.start + 1
            found = pane.find_line(path, side, follow(moves.get((path, side), []), number))
        elif isinstance(row, Card):
            found = None if was_new_comment else pane.find_card(row.talk.id)
        else:
            found = pane.rows.index(row) if row in pane.rows[:-1] else None
        if found is not None:
            return was, found
    return 0, 0


class _Builder:
    def __init__(self, state: State, review: Review) -> None:
        self.state, self.review, self.page = state, review, review.page
        self.target = review.composer.target if review.composer else None
        self.talks = review.talks
        self.box_is_due = self.target is not None

    def rows(self) -> list[Row]:
        key = self.review.key
        if stop := _stop(self.review, key):
            rows = self._stop(stop)
        elif key.kind in ("file", "plain"):
            rows = self._file(key.name, None)
        else:
            rows = self._overview()
        if self.box_is_due:
            rows.insert(1 if stop else 0, Box())
        return rows

    def _overview(self) -> list[Row]:
        snapshot, rows = self.review.snapshot, list[Row]()
        if guide := outline.guide(self.review):
            rows.append(Prose(guide.summary, guide.walkthrough.title))
        elif snapshot.pull:
            rows += [Prose(text, title) for title, text in snapshot.pull.sections]
        if not snapshot.files:
            rows.append(Note("Nothing differs here. {view} chooses something else to look at."))
        rows += self._cards(t for t in self.talks if outline.page_of(self.review, t) == OVERVIEW)
        if self.box_is_due:
            self.box_is_due = False
            return [*rows, Box()]
        return rows or [Note("Nothing is said on the review as a whole. {comment-review} does.")]

    def _stop(self, stop: Stop) -> list[Row]:
        rows: list[Row] = [Prose("", stop.title)]
        blocks = list(stop.blocks)
        if blocks and isinstance(first := blocks[0], str):
            rows, blocks = [Prose(first)], blocks[1:]
        while blocks:
            block = blocks.pop(0)
            if isinstance(block, str):
                rows.append(Prose(block))
                continue
            spans = [block]
            while blocks and isinstance(blocks[0], Place) and blocks[0].path == block.path:
                spans += [blocks[0]]
                del blocks[0]
            rows += [Heading(block.path), *self._file(block.path, spans)]
        shown = {row.talk.id for row in rows if isinstance(row, Card)}
        return rows + self._cards(t for t in self.talks if t.stop == stop.id and t.id not in shown)

    def _file(self, path: str, spans: list[Place] | None) -> list[Row]:
        """The whole change to a file, or on a stop's page only some spans of it."""
        snapshot, content = self.review.snapshot, self.page.contents.get(path)
        talks = [talk for talk in self.talks if talk.place.path == path]
        if spans is not None:
            talks = [t for t in talks if t.place.start and t.stop in ("", self.review.key.name)]
        if content is None or content.folded:
            reason = content.folded if content else snapshot.folded.get(path)
            fold = Fold(path, reason) if reason else Note("{open} on its name shows this file.")
            return [fold, *self._cards(talks if spans is None else [])]
        edits = content.shown_edits(self.state.on("whitespace"))
        notes = _notes(content, edits)
        if content.unshown or (not edits and spans is None and not self._shows_all(talks)):
            return [*notes, *self._cards(talks)]
        placed = [
            t for t in talks if t.place.start and not (content.since and t.place.side == "old")
        ]
        windows = self._windows(content, edits, spans, placed)
        code = code_rows(content, edits, windows, is_split(self.state, content))
        code = self._attach(code, content, placed)
        shown = {row.talk.id for row in code if isinstance(row, Card)}
        unplaced = [talk for talk in talks if talk.id not in shown and spans is None]
        return [*notes, *self._cards(unplaced), *code]

    def _shows_all(self, talks: list[Talk]) -> bool:
        wanted = self.page.whole or self.page.opened or self.review.key.kind == "plain"
        return bool(wanted or any(talk.place.start for talk in talks))

    def _windows(
        self, content: Content, edits: list[Edit], spans: list[Place] | None, talks: list[Talk]
    ) -> list[Window]:
        page, around = self.page, CONTEXT_STEPS[self.page.context]
        if page.whole or self.review.key.kind == "plain":
            return [(0, len(content.new.lines))]
        windows = list(page.opened.get(content.path, []))
        if spans is not None and all(span.start for span in spans):
            return windows + [(span.start - 1 - around, span.end + around) for span in spans]
        windows += [(c - around, d + around) for _, _, c, d in edits]
        for place in (talk.place for talk in talks):
            moved = edits if place.side == "old" else []
            start, end = follow(moved, place.start), follow(moved, place.end)
            windows.append((start - 1 - _AROUND_A_THREAD, end + _AROUND_A_THREAD))
        return windows

    def _attach(self, code: list[Row], content: Content, talks: list[Talk]) -> list[Row]:
        """Each card under the last of its lines."""
        below: dict[tuple[Side, int], list[Talk]] = {}
        for talk in talks:
            below.setdefault((talk.place.side, talk.place.end), []).append(talk)
        place = self.target.place if self.target and not self.target.talk else Place()
        typing = (place.side, place.end) if place.path == content.path and place.end else None
        if not below and not typing:
            return code
        rows: list[Row] = []
        for row in code:
            rows.append(row)
            if isinstance(row, Code):
                for spot in (("old", row.old), ("new", row.new)):
                    if spot in below:
                        rows += self._cards(below[spot], content)
                    if spot == typing and self.box_is_due:
                        self.box_is_due = False
                        rows.append(Box(content))
        return rows

    def _cards(self, talks: Iterable[Talk], under: Content | None = None) -> list[Row]:
        rows: list[Row] = []
        for talk in talks:
            rows.append(Card(talk, under))
            if self.box_is_due and self.target and self.target.talk == talk.id:
                self.box_is_due = False
                rows.append(Box(under, continues=True))
        return rows


def _notes(content: Content, edits: list[Edit]) -> list[Row]:
    """What the lines themselves cannot tell."""
    change, notes = content.change, list[Row]()
    if content.since and change.old_blob == change.blob and change.old_mode == change.mode:
        notes.append(Note("You read a change to this file, and it has been dropped.", "warn"))
    elif content.since:
        notes.append(Note("Only what changed since you read it. {since} shows it all.", "warn"))
    said = [explain(change, b"")]
    if direction := content.line_ends_alone():
        said.append(f"Only the line ends changed: {direction}.")
    notes += [Note("", detail=text) for text in (*said, content.unshown) if text]
    if content.edits and not edits:
        notes.append(Note("Only whitespace changed, and that is hidden. {whitespace} shows it."))
    return notes
