"""The Markdown that people and agents write in comments. Line breaks stay, as on GitHub."""

import re
from functools import lru_cache

from gitreview.tui.text.cells import Line, cells, fit, safe, styled, width_of, wrap
from gitreview.tui.text.highlight import colour_block

_FENCE = re.compile(r" {0,8}(`{3,}|~{3,})\s*([\w+#.-]*)[^`]*$")
_HEADING = re.compile(r"#{1,6} +(.*)")
_ITEM = re.compile(r"( {0,12})([-*+]|\d{1,4}[.)]) +(\[[ xX]\] )?(.*)")
_RULE = re.compile(r" {0,3}(?:-{3,}|\*{3,}|_{3,}) *$")
_TABLE_RULE = re.compile(r"[ :|-]+$")
# Each part is bounded, so that text full of unclosed marks costs no more than its length.
_INLINE = re.compile(
    r"\\(?P<escaped>[\\`*_\[\]#>~|])"
    r"|(?P<ticks>`{1,2})(?P<code>[^`].{0,300}?)(?P=ticks)"
    r"|\*\*(?P<bold>[^\s*].{0,300}?)\*\*"
    r"|~~(?P<struck>[^\s~].{0,300}?)~~"
    r"|(?<![\w*])(?P<mark>[*_])(?P<italic>[^\s*_][^*_]{0,300})(?<!\s)(?P=mark)(?![\w*])"
    r"|\[(?P<label>[^\[\]]{1,200})\]\((?P<address>[^\s()]{1,500})\)"
)
_DIAGRAMS = ("mermaid", "callstack")
_MOST_COLOURED_LINES = 200


@lru_cache(maxsize=256)
def render(source: str, width: int) -> list[Line]:
    rows: list[Line] = []
    lines = [safe(text) for text in source.replace("\r\n", "\n").strip("\n").split("\n")]
    at = 0
    while at < len(lines):
        end = at + 1
        if fence := _FENCE.match(lines[at]):
            while end < len(lines) and not lines[end].strip().startswith(fence[1]):
                end += 1
            rows += _fenced(fence[2].lower(), lines[at + 1 : end], width)
            end += 1
        elif lines[at].startswith("|"):
            while end < len(lines) and lines[end].startswith("|"):
                end += 1
            rows += _table(lines[at:end], width)
        else:
            rows += _paragraph(lines[at], width)
        at = end
    return rows


def inline(text: str) -> Line:
    line: Line = []
    done = 0
    for found in _INLINE.finditer(text):
        line.append((text[done : found.start()], ""))
        done = found.end()
        if found["escaped"]:
            line.append((found["escaped"], ""))
        elif found["code"]:
            line.append((found["code"], "code"))
        elif found["label"]:
            # The address is always shown: a label can claim to be anywhere.
            line += [(found["label"], "underline"), (f" ({found['address']})", "dim")]
        else:
            role = next(name for name in ("bold", "struck", "italic") if found[name])
            line += styled(inline(found[role]), role)
    return [*line, (text[done:], "")]


def _paragraph(text: str, width: int) -> list[Line]:
    if heading := _HEADING.match(text):
        return wrap(styled(inline(heading[1]), "bold"), width)
    if _RULE.match(text):
        return [[("─" * width, "faint")]]
    if text.startswith(">"):
        quoted = styled(inline(text[1:].lstrip()), "dim")
        return [[("▎ ", "faint"), *row] for row in wrap(quoted, width - 2)]
    if item := _ITEM.match(text):
        indent, mark, box, rest = item.groups()
        lead = indent + (box or ("• " if mark in "-*+" else mark + " "))
        first, *others = wrap(inline(rest), width - cells(lead))
        return [[(lead, "dim"), *first], *([(" " * cells(lead), ""), *row] for row in others)]
    return wrap(inline(text), width)


def _fenced(language: str, lines: list[str], width: int) -> list[Line]:
    if language in _DIAGRAMS:
        from gitreview.tui.diagrams import draw

        return [[(safe(text), "")] for text in draw(language, "\n".join(lines), width)]
    if language == "suggestion":
        title: Line = [("Suggested change" if lines else "Suggested: remove these lines", "dim")]
        return [title, *_block([[(text, "")] for text in lines], width, "on-added")]
    coloured = colour_block(language if len(lines) <= _MOST_COLOURED_LINES else "", lines)
    return _block(coloured, width, "on-code")


def _block(lines: list[Line], width: int, ground: str) -> list[Line]:
    rows = (row for line in lines for row in wrap(line, width - 2, at_words=False))
    return [fit([(" ", ""), *row], width, ground) for row in rows]


def _table(lines: list[str], width: int) -> list[Line]:
    body = [text for text in lines if not _TABLE_RULE.match(text)]
    table = [[inline(cell.strip()) for cell in text.strip("| ").split("|")] for text in body]
    if len({len(row) for row in table}) == 1:
        sizes = [max(map(width_of, column)) + 2 for column in zip(*table, strict=True)]
        if sum(sizes) <= width:
            rows = [
                [span for cell, size in zip(row, sizes, strict=True) for span in fit(cell, size)]
                for row in table
            ]
            return [styled(rows[0], "bold"), [("─" * (sum(sizes) - 2), "faint")], *rows[1:]]
    return [row for text in lines for row in wrap(inline(text), width)]
