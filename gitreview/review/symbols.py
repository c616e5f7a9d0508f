"""The lines of a definition, found by its name.

Pygments tells code from strings and comments. Patterns then find the line that defines the name,
and brackets and indentation say where it ends, which holds for formatted code in most languages.
"""

import functools
import itertools
import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

Lines = tuple[int, int]  # from 1, inclusive

_KEYWORDS = (
    "def|defp|defmacro|defmodule|defn|class|fn|func|fun|function|sub|proc|struct|enum|union|trait"
    "|interface|module|mod|namespace|object|type|typealias|record|protocol|actor|message|service"
    "|rpc|macro_rules!|define"
)
_STATEMENTS = (
    "if|else|elif|for|foreach|while|switch|case|catch|try|do|return|with|match|await|raise|throw"
    "|assert|yield|new|delete|import|from|use|using|go|defer|not|and|or|in"
)
_NOT_A_STATEMENT = rf"\s*+(?!(?:{_STATEMENTS})\b)"
_DEFINES = (
    # def name, pub fn name, func (r *T) name, fun <T> T.name, def self.name
    rf"{_NOT_A_STATEMENT}(?:[#@]?[\w\"]+(?:\([\w ]*\))? +)*[#(]?(?:{_KEYWORDS})(?:\s*\*)?\s+"
    r"(?:\([^)]*\)\s*|<[^>]*>\s*)?(?:\w+(?:\.|::?))*NAME"
    r"(?!\s*\**\s*[a-z_]\w*\s*[;=,)\[(]|\s*\*|\s*;|\.\w)",
    r"(?i:\s*create\s+(?:\w+\s+){1,6}(?:\w+\.)?)NAME",
    # const name = (a) => ..., name: function ..., exports.name = function ...
    r"\s*(?:\w+ +)*(?:\w+\.)*NAME\s*(?::[^=]*)?[:=]\s*(?:async\s*)?"
    r"(?:function\b|(?:<.*>)?\(.*=>|\w+\s*=>|\($)",
)
# Methods and C-like functions, which have no keyword. `_opens_a_body` tells them from calls.
_SIGNATURE = _NOT_A_STATEMENT + r"(?:[\w@<>\[\],.?*&:~ ]*[\s*&:~])?NAME\s*(?:<[^()]*>)?\("
_BINDS = (
    r"\s*(?:\w+(?:\(\w+\))? +)*(?:const|let|var|val|static|final|readonly|local) +"
    r"(?:[\w<>\[\],.?*&: ]*[ *&])?NAME\s*[=:;\[]",
    r"\s*(?:export +)?(?:var +)?NAME\s*(?:[\w.\[\]*]+\s*|:[^=]*)?[:?]?=(?!=)",
    r"\s*NAME +(?:struct|interface) *\{",
)
_EXTENDS = r"\s*(?:\w+ +)*(?:impl|extension)\b(?:.*\bfor\b)?(?:<.*>)?\s+(?:\w+::)*NAME"
_KEY = r"\s*(?:- +)?[\"']?NAME[\"']?\s*[:=]"
_LEADS_IN = re.compile(r"\s*(?:@\w|#\[|\[[A-Z].*\]\s*$|template\s*<)")
_CONTINUES = re.compile(r"[{>]|where\b|rescue\b|ensure\b|else\b|(?:public|private|protected)\s*:")
_PROSE = (".md", ".markdown", ".mdx")
_DATA = (".json", ".jsonc", ".yaml", ".yml", ".toml", ".ini", ".cfg")
_LONGEST_LEAD = 100  # lines of decorators and comments
_LONGEST_LINE = 500  # of a definition; longer ones are generated, and slow to match


class _Line(NamedTuple):
    text: str
    code: str  # with comments blanked, and quotes in place of strings
    in_string: bool  # it begins inside one


def find(path: str, source: str, symbol: str) -> list[Lines]:
    """Each definition of `name` or `Outer.name`. Only the outermost count, where depths differ."""
    if path.lower().endswith(_PROSE):
        return _sections(source.split("\n"), symbol)
    lines = _lexed(posixpath.basename(path), source)
    *outers, name = re.split(r"::|[.#]", symbol.strip().removesuffix("()"))
    is_data = path.lower().endswith(_DATA)
    if is_data and (tables := _tables(source.split("\n"), symbol)):
        return tables
    scopes = [range(len(lines))]
    for outer in outers:
        extended = [at for s in scopes for at in _matching(lines, s, outer, _EXTENDS)]
        starts = [*_definitions(lines, scopes, outer, is_data), *extended]
        scopes = [range(at + 1, last + 1) for at, last in _extents(lines, starts)]
    starts = _definitions(lines, scopes, name, is_data)
    if outers and not starts:  # func (o *Outer) name, Outer::name, Outer.prototype.name
        qualified = re.compile(rf"\b{re.escape(outers[-1])}\b.*\b{re.escape(name)}\b")
        anywhere = _definitions(lines, [range(len(lines))], name, is_data)
        starts = [at for at in anywhere if qualified.search(lines[at].code)]
    depth = min((_indent(lines[at].text) for at in starts), default=0)
    found: list[Lines] = []
    for at, last in _extents(lines, [at for at in starts if _indent(lines[at].text) == depth]):
        first = _first_line(lines, at)
        if found and not any(line.code.strip() for line in lines[found[-1][1] : first]):
            first = found.pop()[0] - 1  # overloads and clauses that follow each other are one
        found.append((first + 1, last + 1))
    return found


@functools.lru_cache(maxsize=4)
def _lexed(name: str, source: str) -> list[_Line]:
    from pygments.lexers import TextLexer, find_lexer_class_for_filename
    from pygments.token import Comment, String

    source = source.removeprefix("\ufeff").replace("\r", " ")
    lexer = (find_lexer_class_for_filename(name, source[:2000]) or TextLexer)()
    masked: list[str] = []
    for _, kind, text in lexer.get_tokens_unprocessed(source + "\n"):
        is_doc_comment = kind in String.Doc and text.startswith("/")
        if is_doc_comment or (kind in Comment and kind not in Comment.Preproc):
            text = re.sub(r"[^\n]", " ", text)
        elif kind in String and kind not in String.Symbol:
            text = re.sub(r"[^\n]", '"', text).replace("\n", "\n\0")
        masked.append(text)
    rows = itertools.zip_longest(source.split("\n"), "".join(masked).split("\n"), fillvalue="")
    return [_Line(text, code.lstrip("\0").rstrip(), code[:2] == '\0"') for text, code in rows]


def _definitions(lines: list[_Line], scopes: list[range], name: str, is_data: bool) -> list[int]:
    def matching(*patterns: str) -> list[int]:
        return [
            at for scope in scopes for at in _matching(lines, scope, name, *patterns, raw=is_data)
        ]

    if is_data:
        return matching(_KEY)
    bodies = [at for at in matching(_SIGNATURE) if _opens_a_body(lines, at)]
    defined = {*matching(*_DEFINES), *bodies}
    depth = min((_indent(lines[at].text) for at in defined), default=_LONGEST_LINE)
    return [at for at in matching(*_BINDS) if _indent(lines[at].text) < depth] or sorted(defined)


def _matching(
    lines: list[_Line], scope: range, name: str, *patterns: str, raw: bool = False
) -> Iterator[int]:
    whole = rf"(?<![\w$]){re.escape(name)}(?![\w$])"
    pattern = re.compile("|".join(f"(?:{each})" for each in patterns).replace("NAME", whole))
    for at in scope if name else ():
        text = lines[at].text if raw else lines[at].code
        if name in text and len(text) <= _LONGEST_LINE and pattern.match(text):
            yield at


def _opens_a_body(lines: list[_Line], at: int) -> bool:
    """A brace or an arrow follows its parameters, with no end of a statement in between."""
    text = "\n".join(line.code for line in lines[at : at + 40])
    text = re.sub(r"@[\w.]+\([^()]*\)", "", text)
    depth = 0
    for bracket in re.finditer(r"[()]", text):
        depth += 1 if bracket[0] == "(" else -1
        if not depth:
            goes_on = r"(?:\n\s*(?::|throws\b|where\b|const\b|->)[^;{\n]*)*"
            return bool(
                re.match(rf"(?![.)])[^;{{\n]*{goes_on}(?:\s*\{{|=>)", text[bracket.end() :])
            )
    return False


def _extents(lines: list[_Line], starts: list[int]) -> Iterator[tuple[int, int]]:
    """Each start with its last line, less those that lie inside another."""
    last = -1
    for at in sorted(starts):
        if at > last:
            yield at, (last := _last_line(lines, at))


def _first_line(lines: list[_Line], at: int) -> int:
    """With the decorators and comments that stand directly above it."""
    depth, first, open_brackets = _indent(lines[at].text), at, 0
    for above in reversed(range(max(at - _LONGEST_LEAD, 0), at)):
        text, code, in_string = lines[above]
        if not text.strip() or in_string or (not open_brackets and code.endswith(("}", ";"))):
            break
        open_brackets += _balance(code)
        if open_brackets < 0:
            continue  # perhaps the arguments of a decorator
        if _indent(text) < depth or (code and (open_brackets or not _LEADS_IN.match(text))):
            break
        first = above
    return first


def _last_line(lines: list[_Line], at: int) -> int:
    depth, last, open_brackets = _indent(lines[at].text), at, _balance(lines[at].code)
    for below in range(at + 1, len(lines)):
        text, code, in_string = lines[below]
        if not code or code.startswith("#"):
            continue
        level = _indent(text) == depth
        inside = open_brackets > 0 or in_string or _indent(text) > depth
        lists = level and text.lstrip().startswith("- ") and lines[at].code.endswith(":")
        if not (inside or lists or (level and _CONTINUES.match(code.lstrip()))):
            return below if level and re.match(r"\s*end\b(?!\s*[=:(.])", code) else last
        last, open_brackets = below, open_brackets + _balance(code)
    return last


def _tables(lines: list[str], name: str) -> list[Lines]:
    """The sections of a TOML or INI file."""
    heads = [at for at, line in enumerate(lines) if line.removeprefix("\ufeff").startswith("[")]
    return [
        _trimmed(lines, at, after)
        for at, after in itertools.pairwise([*heads, len(lines)])
        if lines[at].partition("]")[0].strip("\ufeff[ ") == name
    ]


def _sections(lines: list[str], heading: str) -> list[Lines]:
    """Of Markdown, by their words or their link."""
    sections: list[Lines] = []
    opened: tuple[int, int] | None = None  # its line and its level
    fenced, wanted = False, _words(heading)
    for at, line in enumerate(lines):
        fenced ^= line.lstrip().startswith(("```", "~~~"))
        if not fenced and (found := re.match(r"\ufeff?(#{1,6}) (.*)", line)):
            if opened and len(found[1]) <= opened[1]:
                sections.append(_trimmed(lines, opened[0], at))
                opened = None
            if not opened and _words(found[2]) == wanted:
                opened = at, len(found[1])
    return [*sections, _trimmed(lines, opened[0], len(lines))] if opened else sections


def _trimmed(lines: list[str], first: int, after: int) -> Lines:
    return first + 1, next(at + 1 for at in reversed(range(first, after)) if lines[at].strip())


def _words(heading: str) -> str:
    return re.sub(r"\W", "", heading).casefold()


def _balance(code: str) -> int:
    return sum(map(code.count, "([{")) - sum(map(code.count, ")]}"))


def _indent(text: str) -> int:
    return len(text) - len(text.lstrip())
