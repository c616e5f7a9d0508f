"""How deep each line lies: its indentation, but for lines that stand at the margin anyway."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate, repeat
from operator import sub

_QUOTES = (b'"""', b"'''", b"`")
_COMMENTS = (b"#", b"//", b"* ", b"/*")
_BEFORE_A_STRING = (b"=", b"(", b",", b"[", b"{", b"+", b"return", b'":')
_HERE_DOCUMENT = rb"""<<[-~]? ?["']?([A-Z_]+)\b"""
_DIRECTIVE = rb"\n#(?: *(?:ifn?def|endif|pragma|undef)\b|(?:if|elif|else|define|error)\b)"
_LONGEST_TEXT = 300  # lines; a longer one is likelier to be two stray quotes


def indentation(lines: list[bytes]) -> list[int]:
    return list(map(sub, map(len, lines), map(len, map(bytes.lstrip, lines))))


def line_depths(content: bytes, lines: list[bytes]) -> list[int]:
    """A string's text lies within the line that starts it, and an `#if` with the code after it."""
    depths = indentation(lines)
    last = -1
    for first, end in sorted([*_quoted(content, lines, depths), *_here_documents(content, lines)]):
        if first > last and depths[first] and end - first <= _LONGEST_TEXT:
            inside = depths[first] + 1
            depths[first + 1 : end + 1] = [inside + depth for depth in depths[first + 1 : end + 1]]
            last = end
    for at in reversed([number + 1 for number, _ in _matches(_DIRECTIVE, content)]):
        below = next((n for n in range(at + 1, len(lines))[:9] if lines[n].strip()), at)
        depths[at] = max(depths[at], depths[below] + lines[below].lstrip().startswith(b"}"))
    return depths


def _quoted(content: bytes, lines: list[bytes], depths: list[int]) -> Iterator[tuple[int, int]]:
    """The first and last line of each string that has text at the margin."""
    for quote in _QUOTES:
        quoting = Counter(accumulate(map(bytes.count, content.split(quote)[:-1], repeat(b"\n"))))
        edges = [
            at
            for at, quotes in quoting.items()
            if quotes % 2 and not lines[at].lstrip().startswith(_COMMENTS)
        ]
        for first, end in zip(edges[::2], edges[1::2], strict=False) if len(edges) % 2 == 0 else ():
            inside = range(first, end + 1)
            if _starts_string(lines, first, quote) and any(
                lines[n].strip() for n in inside if not depths[n]
            ):
                yield first, end


def _starts_string(lines: list[bytes], at: int, quote: bytes) -> bool:
    """Not the end of one, whose start a stray quote has hidden, nor a docstring."""
    before = lines[at].partition(quote)[0].rstrip(b"bfru").rstrip()
    return (before or lines[at - 1].rstrip()).endswith(_BEFORE_A_STRING) or (
        quote == b"`" and before[-1:].isalnum()  # a tagged template
    )


def _here_documents(content: bytes, lines: list[bytes]) -> Iterator[tuple[int, int]]:
    for first, found in _matches(_HERE_DOCUMENT, content):
        below = [line.rstrip() for line in lines[first + 1 : first + _LONGEST_TEXT]]
        if found[1] in below:
            yield first, first + 1 + below.index(found[1])


def _matches(pattern: bytes, content: bytes) -> Iterator[tuple[int, re.Match[bytes]]]:
    """Each with the line that it starts in."""
    number = start = 0
    for found in re.finditer(pattern, content):
        number += content.count(b"\n", start, found.start())
        start = found.start()
        yield number, found
