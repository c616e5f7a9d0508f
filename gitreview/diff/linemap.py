"""Which line of a new content is the same line as one of an old content, where that is sure.

A diff pairs any equal lines, such as the `}` of a deleted function with that of a new one. Here a
line is followed only on evidence. Lines found once in each content are landmarks. Any other line
needs to lie in unchanged text between two of them, or to belong to a block that is itself followed.
Indentation is ignored, except to tell which block a line is in.
"""

from bisect import bisect_left, bisect_right
from functools import cached_property

from gitreview.diff.align import Run, certain_pairs, unique_runs
from gitreview.diff.outline import Outline

TELLING = 48  # characters that make one unique line a landmark
_TOGETHER = 24  # and several that stayed together
_DEEPEST = 60
_LONGEST_REWRITE = 1000


class Gap:
    """The old lines between two landmarks, and the new lines that they can have become.

    Where code moved, the landmarks are no longer neighbours: the new lines are then those after
    the first and those before the second.
    """

    def __init__(self, old: Outline, new: Outline, above: Run, below: Run, news: list[int]) -> None:
        self.old, self.new, self.above, self.below, self.news = old, new, above, below, news
        self.olds = range(above[0] + above[2], below[0])
        self.old_lines = old.lines[self.olds.start : self.olds.stop]
        self.new_lines = [new.lines[j] for j in news]

    @cached_property
    def pairs(self) -> dict[int, int]:
        pairs = certain_pairs(self.old_lines, self.new_lines)
        return {self.olds[i]: self.news[j] for i, j in pairs.items()}

    @cached_property
    def old_places(self) -> dict[bytes, list[int]]:
        return _places(self.old_lines, list(self.olds))

    @cached_property
    def new_places(self) -> dict[bytes, list[int]]:
        return _places(self.new_lines, self.news)


class LineMap:
    """Lines count from 0. Work beyond the landmarks is done only for lines that are asked about."""

    def __init__(self, old: Outline, new: Outline, *, same_file: bool = True) -> None:
        self.old, self.new, self._same_file = old, new, same_file
        runs = unique_runs(old.lines, new.lines, old.counts, new.counts)
        self._strays: dict[int, int] = {}
        self.landmarks: list[Run] = []
        for run in runs:
            self._weigh(*run)
        self._marks = [(-1, -1, 1), *self.landmarks, (len(old.lines), len(new.lines), 1)]
        self._starts = [i for i, _, _ in self._marks]
        self._by_new = sorted(self._marks, key=lambda run: run[1])
        self._new_starts = [j for _, j, _ in self._by_new]
        self._gaps: dict[int, Gap] = {}
        self._followed: dict[int, int | None] = {-1: -1 if same_file else None}

    def follow(self, i: int, depth: int = 0) -> int | None:
        """The same line in the new content, or None if it is edited, gone or in doubt."""
        if i in self._followed:
            return self._followed[i]
        start, j, size = self._marks[bisect_right(self._starts, i) - 1]
        if i < start + size:
            return j + i - start
        if depth > _DEEPEST:
            return None
        self._followed[i] = None  # a line cannot vouch for itself
        self._followed[i] = self._follow_in_gap(i, self.gap(i), depth + 1)
        return self._followed[i]

    def gap(self, i: int) -> Gap:
        """For an old line that is not in a landmark."""
        index = bisect_right(self._starts, i) - 1
        if index not in self._gaps:
            above, below = self._marks[index : index + 2]
            next_mark = self._by_new[bisect_right(self._new_starts, above[1])]
            _, j, size = self._by_new[bisect_left(self._new_starts, below[1]) - 1]
            news = list(range(above[1] + above[2], next_mark[1]))
            if next_mark != below:
                news += range(j + size, below[1])
            self._gaps[index] = Gap(self.old, self.new, above, below, news)
        return self._gaps[index]

    def rewritten(self, lost: range) -> tuple[list[int], list[int]]:
        """The stretch of old lines around some that are not followed, and what is there now."""
        gap = self.gap(lost.start)
        if len(gap.olds) > _LONGEST_REWRITE and not gap.pairs:
            return [], []
        first, after = lost.start, lost.stop
        while first > gap.olds.start and not self._holds(first - 1, gap):
            first -= 1
        while after < gap.olds.stop and not self._holds(after, gap):
            after += 1
        top = gap.pairs.get(first - 1, gap.above[1] + gap.above[2] - 1)
        bottom = gap.pairs.get(after, gap.below[1])
        if bottom - top > _LONGEST_REWRITE or (not self._same_file and not _is_whole(gap)):
            return [], []
        news = range(top + 1, bottom)
        if not _is_whole(gap) and not set(news) <= set(gap.news):
            return [], []
        moved_here = self._stray_places
        olds = [i for i in range(first, after) if i in lost or i not in self._strays]
        return olds, [j for j in news if j not in moved_here]

    def _holds(self, i: int, gap: Gap) -> bool:
        return i in gap.pairs and bool(self.old.lines[i]) and self.follow(i) == gap.pairs[i]

    @cached_property
    def _stray_places(self) -> frozenset[int]:
        return frozenset(self._strays.values())

    def _weigh(self, i: int, j: int, size: int) -> None:
        """Keep a run, as far as its last unique line, if it is too much to be a coincidence."""
        lines, olds, news = self.old.lines, self.old.counts, self.new.counts
        while olds[lines[i + size - 1]] > 1 or news[lines[i + size - 1]] > 1:
            size -= 1
        enough = TELLING if size == 1 or not self._same_file else _TOGETHER
        if size > TELLING or sum(map(len, lines[i : i + size])) >= enough:
            self.landmarks.append((i, j, size))
        else:
            unique = (n for n in range(i, i + size) if olds[lines[n]] == news[lines[n]] == 1)
            self._strays.update((n, j + n - i) for n in unique)

    def _follow_in_gap(self, i: int, gap: Gap, depth: int) -> int | None:
        old, new, text = self.old, self.new, self.old.lines[i]
        if gap.old_lines == gap.new_lines and self._same_file and _is_whole(gap):
            return gap.news[i - gap.olds.start]
        if text not in gap.new_places and i not in self._strays:
            return None
        owner = old.owner(i)
        new_owner = self.follow(owner, depth)
        if i in self._strays and new.owner(self._strays[i]) == new_owner:
            return self._strays[i]
        if text and owner >= 0 and new_owner is not None:
            olds = [n for n in gap.old_places[text] if old.owner(n) == owner]
            news = [n for n in gap.new_places.get(text, ()) if new.owner(n) == new_owner]
            if len(olds) == len(news) == 1:
                return news[0]
            if not news and (old.closes(i) or owner > i):
                return None
        j = gap.pairs.get(i)
        if j is None or not self._is_vouched_for(i, j, gap, depth):
            return None
        return j

    def _is_vouched_for(self, i: int, j: int, gap: Gap, depth: int) -> bool:
        """Whether a pair that every shortest diff makes is more than a look-alike."""
        old, new = self.old, self.new
        block, new_block = old.parent(i), new.parent(j)
        (top, new_top, size), (bottom, new_bottom, _) = gap.above, gap.below
        top, new_top = top + size - 1, new_top + size - 1
        joins_above = (
            j - new_top == i - top and old.lines[top + 1 : i] == new.lines[new_top + 1 : j]
        )
        joins_below = new_bottom - j == bottom - i and (
            old.lines[i:bottom] == new.lines[j:new_bottom]
        )
        if not self._same_file:
            joins_above &= top >= 0
            joins_below &= bottom < len(old.lines)
        if old.owner(i) > i:
            return joins_below
        if not old.lines[i]:
            return joins_above or joins_below
        if block < 0 or new_block < 0:
            unique = i in self._strays and self._same_file
            if unique or joins_above or (joins_below and block == new_block):
                return True
        elif self.follow(block, depth) == new_block:
            return True
        if old.closes(i):
            return top >= block >= 0 and new_top >= new_block
        inside = bottom < len(old.lines) and new_bottom < len(new.lines) and block >= 0
        return (top >= block >= 0 and new_top >= new_block) or (
            inside and old.is_within(bottom, block) and new.is_within(new_bottom, new_block)
        )


def _is_whole(gap: Gap) -> bool:
    return gap.below[1] - gap.above[1] - gap.above[2] == len(gap.news)


def _places(lines: list[bytes], numbers: list[int]) -> dict[bytes, list[int]]:
    places: dict[bytes, list[int]] = {}
    for line, number in zip(lines, numbers, strict=True):
        places.setdefault(line, []).append(number)
    return places
