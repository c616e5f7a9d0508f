"""Which removed line became which added line, and the words that changed between the two."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

Ranges = list[tuple[int, int]]

_TOKEN = re.compile(r"[^\W\u2e80-\ud7ff]+[\u0300-\u036f\w]*|\s+|.[\u0300-\u036f\ufe0f]*")
_ALIKE = 0.45  # below this share of common text, marking words is only noise
_LOOK_AHEAD = 40  # lines; keeps a huge rewrite linear
_MOST_TOKENS = 400  # between the first and last difference; past it, all of that is marked
_LONGEST_COMPARED = 2_000


def pair_lines(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int]]:
    """Indexes of the lines that are edits of each other, in order on both sides."""
    old_words, new_words = [_words(text) for text in old], [_words(text) for text in new]
    pairs: list[tuple[int, int]] = []
    i = j = 0
    while i < len(old) and j < len(new):
        found = _align(old_words[i : i + _LOOK_AHEAD], new_words[j : j + _LOOK_AHEAD])
        pairs += [(i + a, j + b) for a, b in found]
        if i + _LOOK_AHEAD >= len(old) and j + _LOOK_AHEAD >= len(new):
            break
        if found and max(found[-1]) >= _LOOK_AHEAD // 2:
            i, j = pairs[-1][0] + 1, pairs[-1][1] + 1
            continue
        # Little was found, so move on along whichever side has more left.
        last_old, last_new = (found[-1][0] + 1, found[-1][1] + 1) if found else (0, 0)
        if len(old) - i > len(new) - j:
            i, j = i + _LOOK_AHEAD, j + last_new
        else:
            i, j = i + last_old, j + _LOOK_AHEAD
    return pairs


def changed_words(old: str, new: str) -> tuple[Ranges, Ranges]:
    """The ranges of each line that the other lacks. Indentation counts only on its own."""
    before, after = _TOKEN.findall(old.lstrip()), _TOKEN.findall(new.lstrip())
    old_indent, new_indent = len(old) - len(old.lstrip()), len(new) - len(new.lstrip())
    if before == after:
        shared = min(old_indent, new_indent)
        return [(shared, old_indent)] * (old_indent > shared), [(shared, new_indent)] * (
            new_indent > shared
        )
    head = _common(before, after)
    foot = _common(before[head:][::-1], after[head:][::-1])
    start = sum(map(len, before[:head]))
    before, after = before[head : len(before) - foot], after[head : len(after) - foot]
    kept: list[tuple[int, int, int]] = []
    if max(len(before), len(after)) <= _MOST_TOKENS:
        blocks = SequenceMatcher(None, before, after, autojunk=False).get_matching_blocks()
        # A lone space or comma between two changes reads better as part of one change.
        kept = [(a, b, n) for a, b, n in blocks if _worth_keeping("".join(before[a : a + n]))]
    return (
        _between(before, [(a, n) for a, _, n in kept], old_indent + start),
        _between(after, [(b, n) for _, b, n in kept], new_indent + start),
    )


def _worth_keeping(text: str) -> bool:
    return len(text.strip()) > 1 or text.strip().isalnum()


def _common(before: list[str], after: list[str]) -> int:
    differing = (at for at, (a, b) in enumerate(zip(before, after, strict=False)) if a != b)
    return next(differing, min(len(before), len(after)))


def _between(tokens: list[str], kept: list[tuple[int, int]], offset: int) -> Ranges:
    ranges: Ranges = []
    done = 0
    for first, count in [*kept, (len(tokens), 0)]:
        size = sum(map(len, tokens[done:first]))
        if size:
            ranges.append((offset, offset + size))
        done = first + count
        offset += size + sum(map(len, tokens[first:done]))
    return ranges


def _words(text: str) -> tuple[frozenset[str], int]:
    words = frozenset(word for word in _TOKEN.findall(text[:_LONGEST_COMPARED]) if word.strip())
    return words, _weight(words)


def _weight(words: frozenset[str]) -> int:
    """One long name does not make two lines alike."""
    return sum(min(len(word), 5) for word in words)


def _align(
    old: list[tuple[frozenset[str], int]], new: list[tuple[frozenset[str], int]]
) -> list[tuple[int, int]]:
    """The pairing with the most likeness in all."""
    alone = len(old) == len(new) == 1
    best = [[0.0] * (len(new) + 1) for _ in range(len(old) + 1)]
    for i, (words, size) in enumerate(old):
        above, row = best[i], best[i + 1]
        for j, (others, other_size) in enumerate(new):
            both = size + other_size
            likeness = 2 * _weight(words & others) / both if both else _ALIKE
            paired = above[j] + likeness if likeness >= (_ALIKE / 2 if alone else _ALIKE) else 0
            row[j + 1] = max(paired, above[j + 1], row[j])
    pairs: list[tuple[int, int]] = []
    i, j = len(old), len(new)
    while i and j:
        if best[i][j] == best[i][j - 1]:
            j -= 1
        elif best[i][j] == best[i - 1][j]:
            i -= 1
        else:
            i, j = i - 1, j - 1
            pairs.append((i, j))
    return pairs[::-1]
