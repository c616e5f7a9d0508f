"""The text that two contents surely share, and the gaps between."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable
from functools import cached_property
from itertools import chain

from gitreview.diff.align import Run, certain_pairs, run_length, unique_runs
from gitreview.diff.names import shape
from gitreview.diff.outline import TOP, Outline, index

TELLING = 48  # characters in which lines must agree for that to be no coincidence
_ANYWHERE = 72  # the same, where they are now in a definition of another name
_RARE = 16
_COPY_LINES = 30
_MANY = 4  # or so many unique lines, however short


class Gap:
    """The old lines between two landmarks, and the new lines that they can have become.

    Where code moved, the landmarks are no longer neighbours: the new lines are then those after
    the first and those before the second.
    """

    def __init__(
        self, old: Outline, new: Outline, above: Run, below: Run, stretches: list[range]
    ) -> None:
        self._old, self._new, self.stretches = old, new, stretches
        self.top, self.new_top = above[0] + above[2] - 1, above[1] + above[2] - 1
        self.bottom, self.new_bottom = below[:2]
        self.olds, self.is_whole = range(self.top + 1, self.bottom), len(stretches) == 1
        self.is_unchanged = self.is_whole and (
            old.lines[self.top + 1 : self.bottom] == new.lines[self.new_top + 1 : self.new_bottom]
        )
        self._within: dict[tuple[int, int], dict[int, int]] = {}

    def joins_above(self, i: int, j: int) -> bool:
        """Whether nothing changed from the landmark above down to this pair of lines."""
        return j - self.new_top == i - self.top <= self._head

    def joins_below(self, i: int, j: int) -> bool:
        return self.new_bottom - j == self.bottom - i <= self._tail

    @cached_property
    def _head(self) -> int:
        first = self.stretches[0]
        most = min(len(self.olds), len(first))
        return run_length(self._old.lines, self.olds.start, self._new.lines, first.start, most)

    @cached_property
    def _tail(self) -> int:
        olds = self._old.lines[self.olds.start : self.olds.stop][::-1]
        news = self._new.lines[self.stretches[-1].start : self.stretches[-1].stop][::-1]
        return run_length(olds, 0, news, 0, min(len(olds), len(news)))

    @cached_property
    def pairs(self) -> dict[int, int]:
        """The lines that every shortest diff of the gap keeps."""
        return self._pair(self.olds, range(len(self._new.lines)))

    @cached_property
    def by_shape(self) -> list[dict[bytes | None, list[int]]]:
        """The old lines and the new."""
        sides = (self._old, self.olds), (self._new, chain(*self.stretches))
        return [index((at, shape(side.lines[at])) for at in lines) for side, lines in sides]

    def pairs_within(self, block: int, new_block: int) -> dict[int, int]:
        """The same for one block, so that the code around it cannot tip the balance."""
        if (block, new_block) not in self._within:
            olds = _overlap(self.olds, range(block + 1, self._old.end(block)))
            news = range(new_block + 1, self._new.end(new_block))
            self._within[block, new_block] = self._pair(olds, news)
        return self._within[block, new_block]

    def _pair(self, olds: range, bounds: range) -> dict[int, int]:
        news = [j for stretch in self.stretches for j in _overlap(stretch, bounds)]
        texts = self._old.lines[olds.start : olds.stop], [self._new.lines[j] for j in news]
        return {olds[i]: news[j] for i, j in certain_pairs(*texts).items()}


class Landmarks:
    """Runs from one line that each content has once to another, too long to be a coincidence.

    Between different files, `is_evidence` says which lines count.
    """

    def __init__(
        self, old: Outline, new: Outline, is_evidence: Callable[[bytes], bool] | None
    ) -> None:
        self._old, self._new, self._is_evidence = old, new, is_evidence
        self.strays: dict[int, int] = {}  # other lines that each content has once
        self.runs: list[Run] = []
        self._multiplied = {
            line
            for line, count in new.counts.items()
            if count > 1 and len(line) >= _RARE and count > old.counts.get(line, count)
        }
        for run in unique_runs(old.lines, new.lines, old.counts, new.counts, new.last_places):
            self._weigh(*run)
        self._by_old = [(TOP, TOP, 1), *self.runs, (len(old.lines), len(new.lines), 1)]
        self._by_new = sorted(self._by_old, key=lambda run: run[1])
        self._starts = [run[0] for run in self._by_old]
        self._new_starts = [run[1] for run in self._by_new]
        self._gaps: dict[int, Gap] = {}

    def place(self, first: int, count: int = 1) -> int | None:
        """Where some old lines start now, if one landmark holds them all."""
        i, j, size = self._by_old[bisect_right(self._starts, first) - 1]
        return j + first - i if first + count <= i + size else None

    def within(self, first: int, after: int) -> list[Run]:
        """The parts of the landmarks that lie in these old lines."""
        low, high = bisect_right(self._starts, first) - 1, bisect_left(self._starts, after)
        return [
            (start, j + start - i, end - start)
            for i, j, size in self._by_old[low:high]
            if (start := max(i, first)) < (end := min(i + size, after))
        ]

    def gap(self, i: int) -> Gap:
        """For an old line that is in no landmark."""
        at = bisect_right(self._starts, i) - 1
        if at not in self._gaps:
            above, below = self._by_old[at : at + 2]
            following = self._by_new[bisect_right(self._new_starts, above[1])]
            _, j, size = self._by_new[bisect_left(self._new_starts, below[1]) - 1]
            news = [range(above[1] + above[2], following[1])]
            if following != below:
                news.append(range(j + size, below[1]))
            self._gaps[at] = Gap(self._old, self._new, above, below, news)
        return self._gaps[at]

    def _weigh(self, i: int, j: int, size: int) -> None:
        """Keep what is sure of a run of equal lines, and note the unique lines in the rest."""
        if size == 1 and len(self._old.lines[i]) < TELLING // 2:
            self.strays[i] = j
            return
        first = self._past_weak_start(self._past_copy(i, j, size), i + size)
        kept = range(first, i + size)
        while kept and not self._is_unique(kept[-1]):
            kept = kept[:-1]
        if kept and self._is_sure(kept, i + size, j - i):
            self.runs.append((first, j + first - i, len(kept)))
        else:
            first = i + size
        self.strays.update((n, j + n - i) for n in range(i, first) if self._is_unique(n))

    def _past_copy(self, i: int, j: int, size: int) -> int:
        """A run may start in a copy of a definition, while the original is there and edited."""
        old, new = self._old, self._new
        if not self._multiplied.isdisjoint(old.lines[i : i + min(size, _COPY_LINES)]):
            scope = old.scope(i)
            remains = scope != TOP and old.lines[scope] in new.counts
            if remains and old.name(scope) != new.name(new.scope(j)):
                return min(old.end(scope), i + size)
        return i

    def _past_weak_start(self, first: int, after: int) -> int:
        """The last few lines of a block are not vouched for by what follows the block."""
        old, weight = self._old, 0
        for at in range(first, after):
            if weight and old.lines[at] and old.depths[at] < old.depths[first]:
                weight = 0
            if not weight:
                if old.closes(at) or not self._is_unique(at):
                    continue
                first = at
            if (weight := weight + len(old.lines[at])) >= TELLING:
                break
        return first if weight else after

    def _is_sure(self, kept: range, after: int, shift: int) -> bool:
        old, new, first = self._old, self._new, kept.start
        lines = old.lines[kept.start : after if self._is_evidence else kept[:50][-1] + 1]
        weight = sum(map(len, filter(self._is_evidence, lines)))
        if weight >= _ANYWHERE or (weight >= TELLING // 2 and self._is_definition(first, after)):
            return True
        if weight >= TELLING and old.name(old.scope(first)) == new.name(new.scope(first + shift)):
            return True
        unique = (old.lines[at] for at in kept if self._is_unique(at))
        return len(list(filter(self._is_evidence, unique))) >= _MANY

    def _is_unique(self, at: int) -> bool:
        line = self._old.lines[at]
        return self._old.counts[line] == 1 == self._new.counts.get(line)

    def _is_definition(self, first: int, after: int) -> bool:
        """A whole function, say, however short."""
        old = self._old
        if old.depths[first] or not old.name(first):
            return False
        return any(old.lines[first + 1 : old.end(first)]) and not any(
            old.lines[after : old.end(first)]
        )


def _overlap(one: range, other: range) -> range:
    return range(max(one.start, other.start), min(one.stop, other.stop))
