"""Which lines of two files are the same lines, at a cost that stays near linear.

Lines that occur once in each file cut the problem into small pieces, and each piece gets an exact
longest common subsequence. A large piece with no such line is cut by groups of lines, and failing
that is solved a window at a time.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from typing import TypeVar

Run = tuple[int, int, int]  # equal lines: index in the old, index in the new, how many
Lines = Sequence[bytes]
Key = TypeVar("Key", bound=Hashable)

_SMALL = 64 * 64
_WINDOW = 2048
_ROUNDS = 6


def equal_runs(old: Lines, new: Lines, rounds: int = _ROUNDS) -> list[Run]:
    """The lines that a diff keeps, in order."""
    most = min(len(old), len(new))
    head = run_length(old, 0, new, 0, most)
    tail = run_length(old[::-1], 0, new[::-1], 0, most - head)
    runs = [(0, 0, head)]
    if head + tail < most:
        inner = _inner_runs(old[head : len(old) - tail], new[head : len(new) - tail], rounds)
        runs += [(i + head, j + head, size) for i, j, size in inner]
    runs.append((len(old) - tail, len(new) - tail, tail))
    return [run for run in runs if run[2]]


def certain_pairs(old: Lines, new: Lines) -> dict[int, int]:
    """The kept lines that every shortest diff pairs in the same way."""
    shared = set(old).intersection(new)
    olds = [i for i, line in enumerate(old) if line in shared]
    news = [j for j, line in enumerate(new) if line in shared]
    if [old[i] for i in olds] == [new[j] for j in news]:  # so no other pairing is as long
        return dict(zip(olds, news, strict=True))
    if len(old) * len(new) <= _WINDOW**2:
        # The two extreme alignments enclose all the others.
        one = _common_subsequence(old, new)
        other = [(i, j) for j, i in _common_subsequence(new, old)]
    else:
        one = _pairs(equal_runs(old, new))
        backwards = _pairs(equal_runs(old[::-1], new[::-1]))
        other = [(len(old) - 1 - i, len(new) - 1 - j) for i, j in backwards]
    return dict(set(one).intersection(other))


def run_length(old: Sequence[object], i: int, new: Sequence[object], j: int, most: int) -> int:
    """How many items are equal from these two places on. Slices compare far faster than a loop."""
    size, step = 0, 4
    while step := min(step, most - size):
        if old[i + size : i + size + step] == new[j + size : j + size + step]:
            size += step
            step *= 2
        else:
            most = size + step - 1
            step //= 2
    return size


def unique_runs(
    old: Sequence[Key],
    new: Sequence[Key],
    old_counts: Counter[Key],
    new_counts: Counter[Key],
    places: Mapping[Key, int],
) -> list[Run]:
    """Runs that begin with a line found once in each file, in old order. They may cross."""
    runs, i, end = [], 0, len(old)
    while i < end:
        line, size = old[i], 1
        if new_counts.get(line) == 1 and old_counts[line] == 1:
            j = places[line]
            size = run_length(old, i, new, j, min(end - i, len(new) - j))
            runs.append((i, j, size))
        i += size
    return runs


def longest_chain(runs: Sequence[Run]) -> list[Run]:
    """Of runs in old order, those that keep the most lines without crossing."""
    ends: list[int] = [-1]
    best: list[tuple[int, int]] = [(0, -1)]  # lines kept by, and last run of, the chain to each end
    before = []
    for index, (_, j, size) in enumerate(runs):
        at = beaten = bisect_left(ends, j)
        kept, previous = best[at - 1]
        before.append(previous)
        while beaten < len(best) and best[beaten][0] <= kept + size:
            beaten += 1
        ends[at:beaten] = [j]
        best[at:beaten] = [(kept + size, index)]
    chain, index = [], best[-1][1]
    while index >= 0:
        chain.append(runs[index])
        index = before[index]
    return chain[::-1]


def _inner_runs(old: Lines, new: Lines, rounds: int) -> list[Run]:
    if set(old).isdisjoint(new):
        return []
    cuts = _cuts(old, new) if rounds and len(old) * len(new) > _SMALL else []
    if not cuts:
        return _windowed_runs(old, new)
    runs: list[Run] = []
    i = j = 0
    for cut in [*cuts, (len(old), len(new), 0)]:
        if i < cut[0] and j < cut[1]:
            between = equal_runs(old[i : cut[0]], new[j : cut[1]], rounds - 1)
            runs += [(i + x, j + y, size) for x, y, size in between]
        runs.append(cut)
        i, j = cut[0] + cut[2], cut[1] + cut[2]
    return runs


def _cuts(old: Lines, new: Lines) -> list[Run]:
    """Runs around unique lines, or in a large piece without any, around unique groups of lines."""
    olds: Sequence[Hashable] = old
    news: Sequence[Hashable] = new
    for width in (1, 4, 16, 64):
        places = dict(zip(news, range(len(news)), strict=True))
        runs = longest_chain(unique_runs(olds, news, Counter(olds), Counter(news), places))
        if runs or max(len(old), len(new)) <= _WINDOW or width == 64:
            break
        olds, news = _grouped(olds, width), _grouped(news, width)
    return [(i, j, size) for i, j, size in runs if old[i : i + size] == new[j : j + size]]


def _grouped(keys: Sequence[Hashable], width: int) -> list[int]:
    return list(map(hash, zip(*(keys[width * n :] for n in range(4)), strict=False)))


def _windowed_runs(old: Lines, new: Lines) -> list[Run]:
    runs: list[Run] = []
    i = j = 0
    while i < len(old) and j < len(new):
        pairs = _common_subsequence(old[i : i + _WINDOW], new[j : j + _WINDOW], early=True)
        if len(old) - i <= _WINDOW and len(new) - j <= _WINDOW:
            return runs + [(i + x, j + y, 1) for x, y in pairs]
        # The far half of a window is distorted by where it was cut.
        pairs = [pair for pair in pairs if max(pair) < _WINDOW // 2] or pairs[:1]
        runs += [(i + x, j + y, 1) for x, y in pairs]
        x, y = pairs[-1] if len(pairs) > _WINDOW // 16 else _past(pairs, len(old) - i, len(new) - j)
        i, j = i + x + 1, j + y + 1
        size = run_length(old, i, new, j, max(0, min(len(old) - i, len(new) - j)))
        runs.append((i, j, size))
        i, j = i + size, j + size
    return runs


def _past(pairs: list[tuple[int, int]], old_left: int, new_left: int) -> tuple[int, int]:
    """Where to go on after a window with little in common: further along the longer file."""
    x, y = pairs[-1] if pairs else (-1, -1)
    return (max(x, _WINDOW // 2), y) if old_left > new_left else (x, max(y, _WINDOW // 2))


def _common_subsequence(old: Lines, new: Lines, early: bool = False) -> list[tuple[int, int]]:
    """A longest one, with the rows of the usual table held as the bits of integers.

    Of several, it is the one that takes new lines soonest and old lines latest; `early` takes
    both as soon as it can.
    """
    last = len(new) - 1
    masks: dict[bytes, int] = {}
    for j, line in enumerate(new):
        masks[line] = masks.get(line, 0) | 1 << last - j
    row = everything = (1 << len(new)) - 1
    rows = []  # a set bit: that new line can be skipped at no loss
    for line in reversed(old):
        if hits := row & masks.get(line, 0):
            row = (row + hits | row - hits) & everything
        rows.append(row)
    pairs, j = [], 0
    for i, row in enumerate(reversed(rows)):
        while j <= last and row >> last - j & 1 and not (early and old[i] == new[j]):
            j += 1
        if j <= last and old[i] == new[j]:
            pairs.append((i, j))
            j += 1
    return pairs


def _pairs(runs: list[Run]) -> list[tuple[int, int]]:
    return [(i + n, j + n) for i, j, size in runs for n in range(size)]
