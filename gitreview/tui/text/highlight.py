"""Syntax colour. A file is lexed from its first line, and only as far as it is being read."""

from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from itertools import chain, islice
from typing import TYPE_CHECKING

from gitreview.tui.text.cells import Line

if TYPE_CHECKING:
    from pygments.lexer import Lexer

# Lexers' patterns can take quadratic time on one line, and nobody reads minified code by colour.
LONGEST_COLOURED_LINE = 1_000
MOST_COLOURED_LINES = 50_000
_ROLES = {
    "Comment.Preproc": "keyword",
    "Comment": "comment",
    "Keyword.Type": "type",
    "Keyword.Constant": "constant",
    "Keyword": "keyword",
    "Operator.Word": "keyword",
    "Literal.String.Doc": "comment",
    "Literal.String.Escape": "constant",
    "Literal.String.Interpol": "constant",
    "Literal.String": "string",
    "Literal.Number": "constant",
    "Name.Function": "function",
    "Name.Decorator": "function",
    "Name.Attribute": "function",
    "Name.Class": "type",
    "Name.Exception": "type",
    "Name.Builtin.Pseudo": "",
    "Name.Builtin": "type",
    "Name.Constant": "constant",
    "Name.Tag": "function",
    "Generic.Heading": "function bold",
    "Generic.Subheading": "function bold",
    "Generic.Strong": "bold",
    "Generic.Emph": "italic",
    "Generic.Inserted": "added",
    "Generic.Deleted": "removed",
}
Runs = tuple[int | str, ...]  # length, role, length, role: a third of the memory of pairs


class Colours:
    """The colours of one side of a file. One thread advances it while another reads it."""

    def __init__(self, path: str, total: int, lines: Iterable[str]) -> None:
        self._pending = _lex_file(path, islice(lines, MOST_COLOURED_LINES))
        self._total = total
        self._runs: list[Runs] = []

    def reaches(self, number: int) -> bool:
        return len(self._runs) >= min(number, self._total)

    def advance(self, count: int) -> None:
        before = len(self._runs)
        self._runs.extend(islice(self._pending, count))
        if len(self._runs) - before < count:
            self._total = len(self._runs)

    def paint(self, number: int, text: str) -> Line:
        return _painted(text, self._runs[number - 1] if number <= len(self._runs) else ())


def colour_block(language: str, lines: list[str]) -> list[Line]:
    """A short fenced block, coloured at once."""
    lexer = _lexer_named(language) if language else None
    runs = list(_lex(lexer, lines)) if lexer else []
    return [_painted(text, runs[at] if at < len(runs) else ()) for at, text in enumerate(lines)]


def _painted(text: str, runs: Runs) -> Line:
    line: Line = []
    start = 0
    for at in range(0, len(runs), 2):
        end = start + int(runs[at])
        line.append((text[start:end], str(runs[at + 1])))
        start = end
    return [*line, (text[start:], "")] if start < len(text) else line


def _lex_file(path: str, texts: Iterable[str]) -> Iterator[Runs]:
    lines = iter(texts)
    first = next(lines, "")
    if lexer := _lexer_for(path.rpartition("/")[2], first):
        yield from _lex(lexer, chain([first], lines))


def _lex(lexer: "Lexer", lines: Iterable[str]) -> Iterator[Runs]:
    source = "".join((text if len(text) <= LONGEST_COLOURED_LINE else "") + "\n" for text in lines)
    runs: list[int | str] = []
    for _, kind, value in lexer.get_tokens_unprocessed(source):
        role = _role(kind)
        for at, part in enumerate(value.split("\n")):
            if at:
                yield tuple(runs)
                runs = []
            if runs and runs[-1] == role:
                runs[-2] = int(runs[-2]) + len(part)
            elif part:
                runs += (len(part), role)


@cache
def _role(kind: tuple[str, ...]) -> str:
    names = (".".join(kind[:depth]) for depth in range(len(kind), 0, -1))
    return next((_ROLES[name] for name in names if name in _ROLES), "")


def _lexer_for(name: str, first_line: str) -> "Lexer | None":
    if "." not in name and first_line.startswith("#!"):
        program = first_line.replace("/", " ").split()[-1]
        return _lexer_named(program.rstrip("0123456789.").replace("node", "js"))
    return _lexer_named(_language_of(name))


@lru_cache(maxsize=1024)
def _language_of(name: str) -> str:
    """Pygments' own look-up compiles a pattern for every language, and scans for plug-ins."""
    found = _languages()
    choices = found.get(name) or found.get("*." + name.rpartition(".")[2], [])
    if len(choices) < 2:
        return "".join(choices)
    from pygments.lexers import find_lexer_class_by_name

    return max(choices, key=lambda alias: (find_lexer_class_by_name(alias).priority, -len(alias)))


@cache
def _languages() -> dict[str, list[str]]:
    from pygments.lexers import get_all_lexers

    found: dict[str, list[str]] = {}
    for _, aliases, patterns, _ in get_all_lexers(plugins=False):
        for pattern in patterns if aliases else ():
            found.setdefault(pattern, []).append(aliases[0])
    return found


@lru_cache(maxsize=64)
def _lexer_named(language: str) -> "Lexer | None":
    from pygments.lexers import get_lexer_by_name
    from pygments.util import ClassNotFound

    try:
        return get_lexer_by_name(language)
    except ClassNotFound:
        return None
