"""The diff pane: its title, the pinned definition, and each kind of row."""

from msgspec.structs import replace

from gitreview.diff.files import FileChange
from gitreview.review.values import Side
from gitreview.tui import outline, pages
from gitreview.tui.diffs.content import Content
from gitreview.tui.diffs.rows import Box, Card, Code, Fold, Gap, Heading, Note, Prose, Row
from gitreview.tui.diffs.scope import enclosing
from gitreview.tui.snapshot import Target
from gitreview.tui.state import OVERVIEW, Review, State
from gitreview.tui.talks import Place
from gitreview.tui.text import markdown
from gitreview.tui.text.cells import (
    Line,
    counted,
    fit,
    joined,
    safe,
    spread,
    tail,
    width_of,
    wrap,
)
from gitreview.tui.view import cards, code, hints

_TWO_BOXES_FROM = 130  # columns
STATUS = {
    "added": ("A", "added"),
    "modified": ("M", "warn"),
    "deleted": ("D", "removed"),
    "renamed": ("R", "code"),
}


def sizes(added: int, removed: int) -> Line:
    parts = [
        [(f"+{added:,}", "added")] * bool(added),
        [(f"−{removed:,}", "removed")] * bool(removed),
    ]
    return joined(parts, (" ", ""))


class DiffView:
    def __init__(self, state: State, review: Review, width: int) -> None:
        self.state, self.review, self.pane, self.width = state, review, review.pane, width
        self.caret: tuple[int, int] | None = None
        self._looks: dict[Content, code.Look] = {}

    def measure(self, row: Row) -> int:
        if isinstance(row, Gap) or (
            isinstance(row, Code) and code.fits(row, self._look(row.content))
        ):
            return 1
        return len(self._row(row, "", False))

    def box_width(self, row: Card | Box) -> int:
        return min(self.width - 2 - self._box_indent(row), cards.WIDEST)

    def _box_indent(self, row: Card | Box) -> int:
        """Side by side, it is under its own side if there is room."""
        composer = self.review.composer
        place = row.talk.place if isinstance(row, Card) else composer and composer.target.place
        beside = row.under and self._look(row.under).split and self.width >= _TWO_BOXES_FROM
        return self._indent(row.under) + (
            self.width // 2 if beside and place and place.side == "new" else 0
        )

    def lines(self) -> list[Line]:
        pane, composer = self.pane, self.review.composer
        selected = pane.selected() if pane.anchor is not None else range(0)
        typed_on = composer.target.place if composer else None
        talked_on = [
            talk.place
            for talk in self.review.talks
            if talk.place.path in self.review.page.contents and not talk.settled
        ]
        lines: list[Line] = []
        for index, start in pane.on_screen():
            row, is_cursor = pane.rows[index], index == pane.cursor
            chosen = index in selected or bool(typed_on and _covers(typed_on, row))
            ground = "on-selected" if chosen else "on-cursor" if is_cursor else ""
            if is_cursor and not isinstance(row, Box):
                edge = "▌", "accent" if self.review.focus == "diff" else "faint"
            elif chosen:
                edge = "┃", "accent"
            else:
                edge = ("▎", "warn") if any(_covers(p, row) for p in talked_on) else (" ", "")
            drawn = self._row(row, ground, is_cursor)
            if isinstance(row, Box) and self.caret:
                self.caret = self.caret[0] + start + 2, self.caret[1] + 1 + self._box_indent(row)
            shown = drawn[max(-start, 0) : pane.height - start]
            exact = isinstance(row, Code) and self.width > 30
            lines += [[edge, *line] if exact else fit([edge, *line], self.width) for line in shown]
        if not self.review.page.ready and not lines:
            lines = [fit([("  Loading…", "faint")], self.width)]
        blank = fit([], self.width)
        return [self._title(), self._rule(), *lines, *[blank] * (pane.height - len(lines))]

    def _look(self, content: Content) -> code.Look:
        if content not in self._looks:
            query = self.review.search.query if self.review.search else ""
            split, wraps = pages.is_split(self.state, content), self.state.on("wrap")
            self._looks[content] = code.Look(self.width, split, wraps, self.pane.pan, query)
        return self._looks[content]

    def _indent(self, under: Content | None) -> int:
        return code.gutter_width(under, self._look(under)) - 3 if under else 1

    def _row(self, row: Row, ground: str, is_cursor: bool) -> list[Line]:
        width = self.width - 1
        if isinstance(row, Code):
            side = self.pane.side if row.old and row.new else None
            return code.draw(row, self._look(row.content), ground, side)
        if isinstance(row, Gap):
            return [fit(self._gap(row), width, f"on-gap {ground}")]
        if isinstance(row, Card | Box):
            lines = self._card(row, is_cursor) if isinstance(row, Card) else self._box(row)
            return [[(" " * self._box_indent(row), ""), *line] for line in lines]
        if isinstance(row, Heading):
            change = self.review.snapshot.files.get(row.path)
            return [fit([(" ", ""), *_file_title(row.path, change, width - 2)], width, "on-bar")]
        room = min(width - 3, cards.WIDEST)
        if isinstance(row, Prose):
            title = wrap([(safe(row.title), "accent bold")], room) if row.title else []
            lines = [*title, *(markdown.render(row.markdown, room) if row.markdown else []), []]
        elif isinstance(row, Note):
            detail = (" " if row.text else "") + safe(row.detail)
            lines = wrap([*hints.with_keys(self.state, row.text, row.style), (detail, "")], room)
        elif isinstance(row, Fold):
            lines = wrap(
                hints.with_keys(self.state, f"Folded: {row.reason}. {{open}} shows it."), room
            )
        else:
            lines = [[], self._what_next(room)] if self.review.page.ready else []
        return [[(" ", ""), *line] for line in lines] or [[]]

    def _gap(self, gap: Gap) -> Line:
        noun = "line" if self.review.key.kind == "stop" else "unchanged line"
        line: Line = [("⋯ ".rjust(self._indent(gap.content)) + "  ", "dim")]
        line.append((counted(gap.end - gap.start, noun), "dim"))
        if gap.end < len(gap.content.new.lines) and (
            scope := _scope(gap.content, "new", gap.end + 1)
        ):
            line += [("   ", ""), (" › ".join(scope), "dim italic")]
        return line

    def _card(self, row: Card, is_cursor: bool) -> list[Line]:
        talk, review, width = row.talk, self.review, self.box_width(row)
        if talk.settled and talk.id not in review.unfolded:
            return cards.collapsed(talk, width)
        keys = hints.for_talk(self.state, talk.kind, talk.state)
        return cards.card(
            talk,
            width,
            self.state.now,
            detached=row.under is None,
            hints=hints.taught(keys, width - 6) if is_cursor else None,
        )

    def _box(self, row: Box) -> list[Line]:
        composer, width = self.review.composer, self.box_width(row)
        if composer is None:
            return [[]]
        title = "Sending…" if composer.sending else _purpose(composer.target, self.review)
        lines, self.caret = cards.typing_box(composer, title, width, self.pane.height * 2 // 3, [])
        return lines

    def _what_next(self, room: int) -> Line:
        review, state = self.review, self.state
        following = outline.neighbour(review, 1) if review.key.kind != "plain" else None
        pairs = []
        if not outline.is_read(review, review.key):
            pairs.append((state.key_of("mark-and-go"), "mark as read and go on"))
        if following:
            name = tail(safe(outline.title_of(review, following)), max(room - 40, 12))
            pairs.append((state.key_of("next-file"), f"next: {name}"))
        return hints.taught(pairs, room)

    def _title(self) -> Line:
        review, key, snapshot = self.review, self.review.key, self.review.snapshot
        keys = outline.pages(review)
        facts: list[Line] = []
        if key.kind == "plain":
            facts.append(hints.with_keys(self.state, "whole file, {back} goes back"))
        elif key.kind != "overview" and outline.is_read(review, key):
            facts.append([("✓ read", "added")])
        elif key.name in snapshot.changed:
            showing = "whole diff" if key.name in review.in_full else "new part"
            facts += [[("changed since read", "warn")], [(showing, "dim")]]
        if readers := snapshot.readers.get(key.name):
            facts.append([(safe("read by " + ", ".join(readers))[:40], "dim")])
        if not self.state.on("whitespace"):
            facts.append([("whitespace hidden", "warn")])
        if key in keys and key.kind != "overview":
            before = keys[0] == OVERVIEW
            facts.append([(f"{keys.index(key) + 1 - before}/{len(keys) - before}", "dim")])
        right = [("  ", ""), *joined(facts), (" ", "")]
        right = right if width_of(right) < self.width * 2 // 3 else []
        change = snapshot.files.get(key.name) if key.kind == "file" else None
        if change and (shown := review.page.contents.get(key.name)):
            unseen = shown.unseen or change
            change = replace(change, added=unseen.added, removed=unseen.removed)
        room = self.width - width_of(right) - 1
        if key.kind in ("file", "plain"):
            left = _file_title(key.name, change, room)
        else:
            left = [(safe(outline.title_of(review, key)), "bold")]
        return spread([(" ", ""), *left], right, self.width)

    def _rule(self) -> Line:
        """The line under the title names the definition that the top of the pane is inside."""
        pane, label = self.pane, ""
        top = next((pane.rows[at] for at, _ in pane.on_screen() if _is_code(pane.rows[at])), None)
        if isinstance(top, Code) and self.state.on("sticky"):
            side: Side = "new" if top.new else "old"
            file = [safe(top.content.path)] if self.review.key.kind == "stop" and pane.top else []
            label = " › ".join([*file, *_scope(top.content, side, top.number(side))])
        shown = f" {tail(label, self.width - 14)} " if label and self.width > 30 else ""
        more = pane.top or pane.skip or len(pane.rows) > pane.height
        share = f" {100 * pane.cursor // max(pane.last, 1)}% " if more else ""
        line: Line = [("──", "faint"), (shown, "dim italic")]
        line.append(("─" * (self.width - width_of(line) - len(share) - 1), "faint"))
        return fit([*line, (share, "faint"), ("─", "faint")], self.width)


def _is_code(row: Row) -> bool:
    return isinstance(row, Code | Gap)


def _scope(content: Content, side: Side, number: int) -> list[str]:
    source = content.side(side)
    found = [
        source.text(at).strip().rstrip("{:( ") for at in enclosing(content.path, source, number)
    ]
    return [text.partition("(")[0] for text in found[:-1]] + found[-1:]


def _covers(place: Place, row: Row) -> bool:
    if not isinstance(row, Code) or (place.side == "old" and row.content.since):
        return False
    return 0 < place.start <= row.number(place.side) <= place.end and row.content.path == place.path


def _file_title(path: str, change: FileChange | None, room: int) -> Line:
    lead: Line = []
    trail: Line = []
    if change:
        letter, colour = STATUS[change.status]
        lead, trail = [(letter + " ", f"{colour} bold")], sizes(change.added, change.removed)
    shown = tail(safe(path), max(room - width_of(lead + trail) - 2, 8))
    folder, slash, name = shown.rpartition("/")
    return [*lead, (folder + slash, "dim"), (name, "bold"), ("  ", ""), *trail]


def _purpose(target: Target, review: Review) -> str:
    where = cards.where(target.place)
    comment = "Draft for GitHub" if review.snapshot.theirs else "Comment"
    return {
        "comment": f"{comment} · {where}",
        "reply": "Draft a reply for GitHub" if target.kind == "remark" else "Reply",
        "edit": "Edit",
        "ask": "Ask my agent to reword it" if target.talk else f"Ask my agent · {where}",
        "accept": "Hand to my agent, in these words",
        "summary": "Summary of the review",
    }[target.purpose]
