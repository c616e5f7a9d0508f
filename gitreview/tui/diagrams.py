"""Mermaid diagrams and call stacks as lines of text that fit a width.

A diagram is drawn in boxes where those fit, else listed arrow by arrow, else shown as its source.
"""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from gitreview.tui.text.cells import breaks, cells

# From roomy to tight: gap, padding, and the width at which labels wrap.
_SPACINGS = ((4, 2, 32), (2, 2, 20), (1, 0, 12))
# Routing time grows much faster than the arrows, and nobody can follow more than this in boxes.
_MOST_BOXED_ARROWS = 25
_MOST_BOXED_CHARACTERS = 4_000
_MOST_PARSED_CHARACTERS = 16_000
_SIDEWAYS = re.compile(r"^(\s*(?:graph|flowchart|direction)\s+)(?:LR|RL)\b", re.MULTILINE)
_HEADER = re.compile(r"^\s*(graph|flowchart|stateDiagram|sequenceDiagram)", re.MULTILINE)
_CALL = re.compile(r"((?:[\s│├└─]|\|(?=[\s-])|[`+]?--+(?=\s)|(?:->|→|[*•])(?=\s))*)(.*)")

Row = tuple[str, str, str]  # what goes before its first line, what before the others, its text


def draw(language: str, source: str, width: int) -> list[str]:
    source = source.expandtabs(4)
    if language == "callstack":
        return _wrapped(_call_tree(source, width), width)
    try:
        drawn = _mermaid(source, width) if len(source) <= _MOST_PARSED_CHARACTERS else []
    except Exception:  # anyone's text goes into termaid, and its failure must not end the viewer
        drawn = []
    return drawn or _as_written(source, width)


def _mermaid(source: str, width: int) -> list[str]:
    arrows, rows, left_out = _outline(source)
    small = arrows <= _MOST_BOXED_ARROWS and len(source) <= _MOST_BOXED_CHARACTERS
    lines = (_boxes(source, width) if small else []) or _wrapped(rows, width)
    if lines and left_out:
        notice = _wrapped([("", "", "Part of this diagram could not be drawn. Its source:")], width)
        return [*lines, "", *notice, *_as_written(source, width)]
    return lines


def _boxes(source: str, width: int) -> list[str]:
    import termaid

    for turned in dict.fromkeys([source, _SIDEWAYS.sub(r"\1TD", source)]):
        for gap, padding, label in _SPACINGS:
            drawn = termaid.render(turned, gap=gap, padding_x=padding, max_label_width=label)
            lines = [line.rstrip() for line in drawn.strip("\n").splitlines()]
            widest = max(map(cells, lines), default=0)
            if widest <= width:
                return lines
            if widest > 3 * width:
                break
    return []


def _outline(source: str) -> tuple[int, list[Row], bool]:
    """How many arrows there are, a row for each, and whether the parser left anything out."""
    import termaid
    from termaid.parser.sequence import parse_sequence_diagram

    header = _HEADER.search(source)
    if header is None:
        return source.count("\n"), [], False
    if header[1] == "sequenceDiagram":
        diagram = parse_sequence_diagram(source[header.start(1) :])
        names = {each.id: each.label for each in diagram.participants}
        steps = list(_steps(diagram.events, names, ""))
        return len(steps), steps, bool(diagram.warnings)
    graph = termaid.parse(source)
    names = {group.id: group.label for group in graph.subgraphs}
    names |= {id: node.label for id, node in graph.nodes.items()}
    leaving: dict[str, list[str]] = {id: [] for id in graph.nodes}
    for edge in graph.edges:
        arrow = f"{'◄' * edge.has_arrow_start}─{'►' if edge.has_arrow_end else '─'}"
        label = f"  ({edge.label})" if edge.label else ""
        leaving.setdefault(edge.source, []).append(
            f"{arrow} {names.get(edge.target, edge.target)}{label}"
        )
    reached = {edge.target for edge in graph.edges}
    rows: list[Row] = []
    for id, arrows in leaving.items():
        if arrows or id not in reached:
            rows.append(("", "  ", names.get(id, id)))
            rows += [(" ├", " │   ", arrow) for arrow in arrows[:-1]]
            rows += [(" └", "     ", arrow) for arrow in arrows[-1:]]
    return max(len(graph.edges), len(graph.nodes)), rows, bool(graph.warnings)


def _steps(events: Iterable[Any], names: dict[str, str], margin: str) -> Iterator[Row]:
    from termaid.model.sequence import Block, Message, Note

    for event in events:
        if isinstance(event, Message):
            arrow = "┄►" if event.line_type == "dotted" else "─►"
            said = f": {event.label}" if event.label else ""
            yield (
                margin,
                margin + "    ",
                f"{names[event.source]} {arrow} {names[event.target]}{said}",
            )
        elif isinstance(event, Note):
            yield margin, margin + " ", f"({event.text})"
        elif isinstance(event, Block):
            yield margin + "┌ ", margin + "│ ", f"{event.kind} {event.label}"
            yield from _steps(event.events, names, margin + "│ ")
            for section in event.sections:
                word = {"par": "and", "critical": "option"}.get(event.kind, "else")
                yield margin + "├ ", margin + "│ ", f"{word} {section.label}"
                yield from _steps(section.events, names, margin + "│ ")
            yield margin + "└", "", ""


def _call_tree(source: str, width: int) -> list[Row]:
    """Each call is indented under its caller. A tree that is already drawn is drawn again."""
    calls: list[tuple[int, str]] = []
    indents: list[int] = []
    for found in map(_CALL.match, source.split("\n")):
        if found and found[2].strip():
            while indents and indents[-1] >= len(found[1]):
                indents.pop()
            calls.append((len(indents), found[2].rstrip()))
            indents.append(len(found[1]))
    deepest = max((depth for depth, _ in calls), default=0)
    step = 3 if deepest * 3 <= width // 2 else 1
    rows: list[Row] = []
    continuing: set[int] = set()  # the depths at which a later call has the same caller
    for depth, call in reversed(calls):
        guides = [("│" if at in continuing else "").ljust(step) for at in range(1, depth + 1)]
        corner = ("├─ " if depth in continuing else "└─ ")[:step] if depth else ""
        rows.append(("".join(guides[:-1]) + corner, "".join(guides) + "  ", call))
        continuing = {at for at in continuing if at < depth} | {depth}
    return rows[::-1]


def _as_written(source: str, width: int) -> list[str]:
    return _wrapped((("", "  ", line) for line in source.strip("\n").split("\n")), width)


def _wrapped(rows: Iterable[Row], width: int) -> list[str]:
    lines: list[str] = []
    for first, later, text in rows:
        first, later, text = first[: width // 2], later[: width // 2], text.replace("\n", " ")
        starts = breaks(text, width - max(len(first), len(later)), at_words=True)
        for start, end in zip(starts, [*starts[1:], None], strict=True):
            lines.append(((later if start else first) + text[start:end]).rstrip())
    return lines
