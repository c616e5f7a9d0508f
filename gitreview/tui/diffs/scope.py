"""The definitions that a line is inside, told by indentation so that it works in any language."""

import re
from functools import lru_cache

from gitreview.tui.diffs.content import Source

_MODIFIERS = r"(?:(?:export|default|pub(?:\([\w ]+\))?|async|public|private|protected|internal"
_MODIFIERS += r"|static|final|abstract|override|unsafe|open|sealed|data|inline|local|extern) )*"
_KEYWORD = re.compile(
    _MODIFIERS + r"(?:def|defp|defmodule|class|fn|func|fun|function|sub|struct|enum|union|trait"
    r"|impl|interface|module|mod|namespace|object|type|record|extension|protocol)[ *<]"
)
# A name with parameters that opens a block, or an arrow function, or a test's description.
_SIGNATURE = re.compile(
    r"[\w:<>\[\]*&~, ]{1,200}\(.*\{$|.*=> *\{$|\w[\w:<>*& ]{0,200} \**[\w:]+\([^;]*$"
)
_STATEMENT = re.compile(
    r"(?:if|else|elif|for|foreach|while|switch|catch|try|do|return|with|match|case|await|raise"
    r"|throw|assert|yield|new|except|from|import|print)\b"
)
_HEADING = re.compile(r"#{1,6} ")
_PROSE = (".md", ".markdown", ".mdx")
_FARTHEST = 3_000  # lines looked back over


def enclosing(path: str, source: Source, number: int) -> list[int]:
    """The numbers of the lines that open them, outermost first."""
    number = min(number, len(source.lines))
    above = range(number - 1, max(number - _FARTHEST, 0), -1)
    if path.endswith(_PROSE):
        return next(([at] for at in above if _HEADING.match(source.text(at))), [])
    found: list[int] = []
    depth = next(filter(None, map(_depth, source.lines[max(number - 1, 0) : number + 20])), 0)
    for at in above:
        if depth <= 1:
            break
        if 0 < (own := _depth(source.lines[at - 1])) < depth:
            depth = own
            if _defines(source.text(at).strip()):
                found.insert(0, at)
    return found


def _depth(line: bytes) -> int:
    """One more than the indentation; 0 for a line that says nothing about nesting."""
    code = line.lstrip()
    silent = not code or code[:1] in b")]#{" or code.startswith((b"//", b"where"))
    return 0 if silent else len(line) - len(code) + 1


@lru_cache(maxsize=256)
def _defines(code: str) -> bool:
    return bool(
        _KEYWORD.match(code) or (not _STATEMENT.match(code) and _SIGNATURE.match(code[:300]))
    )
