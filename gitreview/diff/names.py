"""What a line defines or imports, told from its text in most languages."""

import re
from functools import cache

_MODIFIERS = (
    rb"(?:(?:public|private|protected|internal|export|default|pub(?:\(\w+\))?|static|async|final"
    rb"|abstract|sealed|open|override|virtual|inline|extern|unsafe|const|let|var) +)*+"
)
_STATEMENTS = rb"if|elif|else|for|while|with|try|except|catch|switch|case|return|func"
_DEFINITION = (
    rb"%s(?:(func (?:\(.*?\) )?\w+)|(?!(?:%s)\b)(\w[^(={:]*+))" % (_MODIFIERS, _STATEMENTS)
    + rb"""(\(\s*["'`][^"'`]*|[(={:]|$)"""
)
_KIND = rb"(def|class|module|struct|enum|interface|trait|namespace) +([\w.?!]+)|impl\b"
_IMPORT = rb"(?:from \S+ )?import |.*= require\(|use \S+;|using \S+;|#include"


@cache
def _compiled(pattern: bytes) -> re.Pattern[bytes]:
    """At first use, since every command imports this module."""
    return re.compile(pattern)


def is_import(line: bytes) -> bool:
    return _compiled(_IMPORT).match(line) is not None


def shape(line: bytes) -> bytes:
    """What is left of a block's first line whatever a formatter does to it."""
    return line.translate(None, b" \t'\"").rstrip(b",{")


def definition_name(line: bytes) -> bytes | None:
    """What it keeps when its modifiers, types or parameters change, such as `def parse`."""
    found = _compiled(_DEFINITION).match(line[:300])
    if not found or found[1]:
        return found[1] if found else None
    words, after = found[2].rstrip(), found[3]
    if kind := _compiled(_KIND).match(words):
        return b"%s %s" % kind.groups() if kind[1] else words
    if len(after) > 1:  # a test, say, which is known by its title
        return words + after
    if after == b"(" and b" " in words:
        return b"def " + words.rpartition(b" ")[2].lstrip(b"*&")
    return words if after else None
