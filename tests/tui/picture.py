"""A terminal's screen as an SVG picture."""

from html import escape
from itertools import groupby

from wcwidth import wcswidth

CELL, LINE, SIZE, MARGIN = 9, 20, 15, 12
DARK = {"ground": "16181d", "ink": "d5d9e0"}
LIGHT = {"ground": "ffffff", "ink": "24292f"}
ANSI = {"red": "cd3131", "green": "1a9a4a", "cyan": "1196a8", "magenta": "b04bb0"}
FONTS = "'DejaVu Sans Mono', Menlo, Consolas, monospace"
# Drawn rather than set in type, so that they join up in any font.
STROKES = {
    "─": "M0 10h9",
    "━": "M0 9h9M0 10h9M0 11h9",
    "│": "M4.5 0v20",
    "┃": "M3.5 0v20M4.5 0v20M5.5 0v20",
    "▌": "M.5 0v20M1.5 0v20M2.5 0v20M3.5 0v20",
    "▎": "M.5 0v20M1.5 0v20",
    "┼": "M0 10h9M4.5 0v20",
    "╭": "M9 10q-4.5 0-4.5 5v5",
    "╮": "M0 10q4.5 0 4.5 5v5",
    "╰": "M9 10q-4.5 0-4.5-5v-5",
    "╯": "M0 10q4.5 0 4.5-5v-5",
}


def svg(screen, colours=DARK):
    width, height = screen.columns * CELL + 2 * MARGIN, screen.lines * LINE + 2 * MARGIN
    grounds, marks = [], []
    for row in range(screen.lines):
        cells = [screen.buffer[row][column] for column in range(screen.columns)]
        column, top = 0, MARGIN + row * LINE
        for (_, alone), run in groupby(cells, lambda c: (c[1:], not c.data.isascii() and c.data)):
            run = list(run)
            cell, left = run[0], MARGIN + column * CELL
            column += len(run)
            ink = colours["ink"] if cell.fg == "default" else ANSI.get(cell.fg, cell.fg)
            ground = colours["ground"] if cell.bg == "default" else ANSI.get(cell.bg, cell.bg)
            if cell.reverse:
                ink, ground = ground, ink
            if ground != colours["ground"]:
                size = f'width="{len(run) * CELL}" height="{LINE}"'
                grounds.append(f'<rect x="{left}" y="{top}" {size} fill="#{ground}"/>')
            marks += _marks(run, alone, left, top, ink)
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" '
            f'width="{width}" height="{height}" font-family="{FONTS}" font-size="{SIZE}">',
            f'<rect width="100%" height="100%" rx="8" fill="#{colours["ground"]}"/>',
            '<g shape-rendering="crispEdges">',
            *grounds,
            "</g>",
            *marks,
            "</svg>\n",
        ]
    )


def _marks(run, alone, left, top, ink):
    cell = run[0]
    faint = ' opacity=".6"' if cell.blink else ""
    if alone == "─":
        return [f'<path d="M{left} {top + 10}h{len(run) * CELL}" stroke="#{ink}"{faint}/>']
    if alone in STROKES:
        shape = f'd="{STROKES[alone]}" stroke="#{ink}" fill="none"{faint}'
        places = (left + at * CELL for at in range(len(run)))
        return [f'<path transform="translate({x} {top})" {shape}/>' for x in places]
    text = "".join(each.data for each in run)
    if not text.strip():
        return []
    left += CELL * (len(text) - len(text.lstrip()))
    style = faint + ' font-weight="bold"' * cell.bold + ' font-style="italic"' * cell.italics
    style += ' text-decoration="underline"' * cell.underscore
    length = "" if alone else f' textLength="{wcswidth(text.strip()) * CELL}"'
    shown = escape(text.strip()).replace(" ", "\u00a0")
    return [f'<text x="{left}" y="{top + SIZE}" fill="#{ink}"{style}{length}>{shown}</text>']
