"""Telling that another file holds a copy of what is commented on.

A commit tells later what its files held, but nothing tells that of uncommitted ones. An anchor
therefore names those that had a copy, so that deleting the original is not taken for a move.
"""

from collections.abc import Callable, Iterable
from hashlib import sha256

from gitreview.diff.names import is_import
from gitreview.text import name_bytes

SEARCHED_BYTES = 2 * 1024 * 1024  # a larger file is not code that someone moved
NEAR = 12  # lines on either side of a selection that count as its traces
_TRACE_CHARACTERS = 24
_IN_ANY_FILE = {b"", b"{", b"}", b"};", b"},", b"});", b")", b");", b"]", b'"""'}
_PROBES = 8
_MOST_NAMED = 32
_AND_OTHERS = "+"  # no path has this name, so such an anchor never leaves its file


def is_trace_enough(lines: Iterable[bytes]) -> bool:
    return sum(map(len, lines)) >= _TRACE_CHARACTERS


def stripped_lines(content: bytes) -> Iterable[bytes]:
    return map(bytes.strip, content.split(b"\n"))


def telling_lines(content: bytes) -> set[bytes]:
    return set(stripped_lines(content)) - _IN_ANY_FILE


def share(lines: set[bytes], others: set[bytes]) -> float:
    """Of the longer file's lines, the part that both have. Over half makes them the same file."""
    return len(lines & others) / max(len(lines), len(others), 1)


def copy_test(content: bytes, start: int | None, end: int | None) -> Callable[[bytes], bool]:
    """Whether another content has these lines and some around them, or with none, most lines."""
    if start is None or end is None:
        whole = telling_lines(content)
        longer = sorted(whole, key=lambda line: (len(line), line))[len(whole) // 2 :]
        probes = longer[:: 1 + len(longer) // _PROBES]
        return lambda other: (
            any(line in other for line in probes) and share(whole, telling_lines(other)) > 0.5
        )
    lines = list(stripped_lines(content))
    selected = set(lines[start - 1 : end])
    near = {line for line in lines[max(0, start - 1 - NEAR) : end + NEAR] if not is_import(line)}
    longest = max(selected, key=len)

    def is_copy(other: bytes) -> bool:
        found = set(stripped_lines(other)) if longest in other else set()
        return selected <= found and is_trace_enough(near & found)

    return is_copy


def name_copies(paths: Iterable[str]) -> str:
    """For `Anchor.copies`, which is shared, and so has only short hashes of the paths."""
    names = sorted(set(map(_name, paths)))
    return " ".join(names[:_MOST_NAMED] + [_AND_OTHERS] * (len(names) > _MOST_NAMED))


def may_have_moved(copies: str, path: str, present: Callable[[], Iterable[str]]) -> bool:
    """Not to a file that had a copy, nor anywhere once such a file has gone: it may be that one."""
    named = set(copies.split())
    return not named or (_name(path) not in named and named <= set(map(_name, present())))


def _name(path: str) -> str:
    return sha256(name_bytes(path)).hexdigest()[:4]
