"""Threads as cards, and the box that a comment is typed in."""

from functools import lru_cache
from itertools import groupby

from gitreview.diff.words import changed_words, pair_lines
from gitreview.tui.diffs.content import shown_text
from gitreview.tui.state import Composer
from gitreview.tui.talks import STATES, Place, Said, Talk
from gitreview.tui.text import markdown
from gitreview.tui.text.cells import Line, counted, fit, joined, marked, plain, safe, width_of, wrap

WIDEST = 100
_MOST_QUOTED = 8
_MOST_EVIDENCE = 24
_UNCHANGED = {
    "none": "The file has not changed since this was written.",
    "file": "These lines have not changed. Other lines of the file have.",
}
_SPANS = ((86400 * 365, "y"), (86400 * 7, "w"), (86400, "d"), (3600, "h"), (60, "m"))


def ago(then: float, now: float) -> str:
    seconds = now - then
    return next((f"{seconds // n:.0f}{unit} ago" for n, unit in _SPANS if seconds >= n), "just now")


def state_of(talk: Talk) -> Line:
    _, symbol, colour = STATES[talk.state]
    return [(f"{symbol} {talk.state}", f"{colour} bold")]


def gist(talk: Talk) -> str:
    return _first_line(talk.said[0].body)


@lru_cache(maxsize=256)
def _first_line(body: str) -> str:
    lines = (line for line in body[:600].split("\n") if line.strip() and line[:1] != ">")
    first = next(lines, body[:100])
    return (
        "Suggested change"
        if first.endswith("`suggestion")
        else plain(markdown.inline(safe(first[:200])))
    )


def collapsed(talk: Talk, width: int) -> list[Line]:
    more = [(counted(len(talk.said), "message"), "faint")] if len(talk.said) > 1 else []
    return [fit([("  ", ""), *joined([state_of(talk), [(gist(talk), "dim")], more])], width)]


def card(
    talk: Talk,
    width: int,
    now: float,
    *,
    detached: bool,
    hints: Line | None,
) -> list[Line]:
    """`detached` from its lines, it quotes them. With `hints`, it is under the cursor."""
    times = tuple(ago(said.at, now) if said.at else "" for said in talk.said)
    inside = _inside(talk, max(width - 4, 4), times, detached)
    place = talk.place.name() if detached and talk.place.start else where(talk.place)
    flag = "its lines are gone" if talk.gone else "outdated" if talk.outdated else ""
    flag = "" if talk.evidence and not talk.gone else flag  # the evidence says it better
    title = joined(
        [
            state_of(talk),
            [("new", "accent bold")] if talk.unread else [],
            [(safe(place), "dim")],
            [(flag, "warn")] if flag else [],
        ]
    )
    return boxed(title, inside, hints or [], width, "faint" if hints is None else "accent")


def boxed(title: Line, inside: list[Line], foot: Line, width: int, edge: str) -> list[Line]:
    def rim(left: str, label: Line, right: str) -> Line:
        if label:
            label = [(" ", ""), *fit(label, min(width_of(label), width - 6)), (" ", "")]
        rest = "─" * (width - 3 - width_of(label))
        return [(left + "─", edge), *label, (rest + right, edge)]

    rows: list[Line] = [[("│ ", edge), *fit(line, width - 4), (" │", edge)] for line in inside]
    return [rim("╭", title, "╮"), *rows, rim("╰", foot, "╯")]


def typing_box(
    composer: Composer, title: str, width: int, most_lines: int, hints: Line
) -> tuple[list[Line], tuple[int, int]]:
    """Its lines, and where among them the caret is."""
    rows, (row, column) = composer.editor.rows(), composer.editor.caret_cell()
    room = max(most_lines - 2, 1)
    top = max(row + 1 - room, 0)
    inside: list[Line] = [[(text, "")] for text in [*rows, "", ""][: max(len(rows), 3)]]
    heading: Line = [(safe(title), "accent bold")]
    if len(rows) > room:
        heading.append((f"  line {row + 1} of {len(rows)}", "dim"))
    lines = boxed(heading, inside[top : top + room], hints, width, "accent")
    return lines, (row - top + 1, column + 2)


def where(place: Place) -> str:
    if not place.start:
        return f"on {place.path.rpartition('/')[2]}" if place.path else "on the review"
    side = "old " if place.side == "old" else ""
    return f"{side}line{'s' if place.end > place.start else ''} {place.lines()}"


@lru_cache(maxsize=128)
def _inside(talk: Talk, width: int, times: tuple[str, ...], detached: bool) -> list[Line]:
    lines: list[Line] = []
    evidence = talk.evidence
    if talk.snippet and not evidence and (detached or talk.outdated):
        quoted = talk.snippet.split("\n")
        rows = [fit([("▎ ", "faint"), (safe(text[:400]), "dim")], width) for text in quoted]
        lines += _at_most(rows, _MOST_QUOTED)
    for at, (said, time) in enumerate(zip(talk.said, times, strict=True)):
        if at:
            lines.append([])
        if talk.kind != "unsent":
            lines.append(_byline(said, time))
        lines += markdown.render(said.body, width)
    if evidence:
        lines += [[], [("What happened to these lines", "dim italic")], *_patch(evidence, width)]
    elif talk.state == "answered" and talk.changed in _UNCHANGED and talk.place.path:
        plainly = _UNCHANGED[talk.changed] if talk.place.start or talk.changed == "none" else ""
        if talk.renamed_from and talk.changed == "none":
            plainly = f"The file was renamed from {safe(talk.renamed_from)}. Its text is the same."
        lines += [[], *wrap([(plainly, "warn italic")], width)] if plainly else []
    return lines


def _byline(said: Said, time: str) -> Line:
    colour = "agent" if said.by_agent else "accent" if said.mine else "code"
    line: Line = [(safe(said.who), f"{colour} bold"), (f"  {time}", "faint")]
    return [*line, ("  held", "warn")] if said.held else line


def _patch(patch: tuple[bytes, ...], width: int) -> list[Line]:
    shown = [(line[:1], shown_text(line[1:400])) for line in patch[: _MOST_EVIDENCE * 2]]
    indent = min((len(t) - len(t.lstrip()) for _, t in shown if t.strip()), default=0)
    shown = [(sign, text[indent:]) for sign, text in shown]
    words = {}
    for _, run in groupby(enumerate(shown), key=lambda line: line[1][0] == b" "):
        signs = {at: sign for at, (sign, _) in run}
        olds, news = ([at for at in signs if signs[at] == wanted] for wanted in (b"-", b"+"))
        for i, j in pair_lines([shown[at][1] for at in olds], [shown[at][1] for at in news]):
            words[olds[i]], words[news[j]] = changed_words(shown[olds[i]][1], shown[news[j]][1])
    lines = []
    for at, (sign, text) in enumerate(shown):
        role = {b"-": "removed", b"+": "added"}.get(sign, "")
        code = marked([(text, "" if role else "dim")], words.get(at, []), f"on-{role}-word")
        for part in wrap(code, width - 2):
            lines.append(fit([(sign.decode() + " ", role), *part], width, role and f"on-{role}"))
            sign = b" "
    return _at_most(lines, _MOST_EVIDENCE, len(patch) - len(shown))


def _at_most(lines: list[Line], most: int, left_out: int = 0) -> list[Line]:
    if len(lines) <= most + 1:
        return lines
    return [*lines[:most], [(f"… {len(lines) - most + left_out} more lines", "faint")]]
