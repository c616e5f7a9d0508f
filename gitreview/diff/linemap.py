"""Which line of a new content is the same line as one of an old content, where that is sure.

A diff pairs any equal lines, such as the `}` of a deleted function with that of a new one. Here a
line is followed only on evidence: it is in a landmark, or in unchanged text between two, or its
block is followed and there is no doubt which line of that block it is. Even then it is not
followed out of its record alone.
"""

from collections import Counter
from collections.abc import Callable
from functools import cached_property

from gitreview.diff.align import Run
from gitreview.diff.conditions import Conditions
from gitreview.diff.hops import Hops
from gitreview.diff.landmarks import TELLING, Gap, Landmarks
from gitreview.diff.names import shape
from gitreview.diff.neighbours import was_rewritten
from gitreview.diff.outline import TOP, Outline
from gitreview.diff.records import is_code

_DEEPEST = 60
_MARGIN = 4  # lines of a landmark on either side, which vouch for a line in whatever record
_SMALL_GAP = 6
_SHORT = 6  # characters below which a line is unique only by chance
_LONGEST_REWRITE = 1000


class LineMap:
    """Lines count from 0. Work beyond the landmarks is done only for lines that are asked about.

    Where `new` is another file, `is_evidence` is as in `Landmarks`, and `held_before` counts the
    lines that it had before anything could have moved there.
    """

    def __init__(
        self,
        old: Outline,
        new: Outline,
        is_evidence: Callable[[bytes], bool] | None = None,
        held_before: Counter[bytes] | None = None,
    ) -> None:
        self.old, self.new, self._same_file = old, new, is_evidence is None
        self.landmarks = Landmarks(old, new, is_evidence)
        self.hops = Hops(old, new)
        self._conditions = Conditions(old, new, self.block, self.hops.place)
        self._held_before = held_before or Counter()
        self._lines: dict[int, int | None] = {}
        self._blocks: dict[int, int | None] = {TOP: TOP if self._same_file else None}
        self._depth = 0

    def follow(self, i: int) -> int | None:
        """The same line in the new content, or None if it is edited, gone or in doubt."""
        if i in self._lines:
            return self._lines[i]
        if self.old.lines[i] not in self.new.counts:
            return None
        j = self.deep_in_landmark(i, 1)
        return self._once(self._lines, self._follow_in_record, i) if j is None else j

    def deep_in_landmark(self, first: int, count: int) -> int | None:
        """Where some old lines start now, if one landmark holds them and enough neighbours."""
        old, place, after = self.old, self.landmarks.place, first + count
        j = place(first, count)
        if j is None or place(max(TOP, first - _MARGIN), count + 2 * _MARGIN) is not None:
            return j
        # Code needs less: three statements of one block that are still together.
        if count < 3 or not is_code(old, old.parent(first)) or old.leads(first):
            return None
        depth = old.depths[first]
        return (
            j if all(old.lines[n] and old.depths[n] >= depth for n in range(first, after)) else None
        )

    def rewritten(self, lost: range) -> tuple[list[int], list[int]]:
        """The stretch of old lines around some that are not followed, and what is there now."""
        gap, strays = self.landmarks.gap(lost.start), self.landmarks.strays
        first, after = lost.start, lost.stop
        if self.landmarks.within(first, after):
            return [], []
        while first - 1 > gap.top and not self._holds(first - 1, gap):
            first -= 1
            if lost.start - first > _LONGEST_REWRITE:
                return [], []
        while after < gap.bottom and not self._holds(after, gap):
            after += 1
            if after - lost.stop > _LONGEST_REWRITE:
                return [], []
        top, bottom = gap.pairs.get(first - 1, gap.new_top), gap.pairs.get(after, gap.new_bottom)
        news = range(top + 1, bottom)
        is_together = any(top + 1 in each and bottom - 1 in each for each in gap.stretches)
        if len(news) > _LONGEST_REWRITE or not is_together:
            return [], []
        olds = [i for i in range(first, after) if i in lost or i not in strays]
        return olds, [j for j in news if j not in self._stray_places]

    def in_same_block(self, i: int, news: list[int]) -> list[int]:
        """Those new lines that are in the innermost block around an old line that remains."""
        if self.old.parent(i) == TOP:
            return news
        blocks = (j for outer in self.old.ancestors(i) if (j := self.block(outer)) is not None)
        block = next(blocks, None)
        return [] if block is None else [j for j in news if block <= j < self.new.end(block)]

    def belongs_elsewhere(self, lost: range, j: int) -> bool:
        """Whether a new line, or a definition around it, was there before, apart from lost ones."""
        old, new = self.old, self.new
        for at in (j, *new.ancestors(j)):
            text = new.lines[at]
            if old.counts.get(text) == 1 == new.counts[text] and (at == j or new.name(at)):
                was = old.last_places[text]
                if was < lost.stop and lost.start < old.end(was):
                    return False
                if self.follow(was) == at:
                    return True
        return False

    def block(self, i: int) -> int | None:
        """The same block in the new content, though its first line may be edited."""
        return self._once(self._blocks, self._follow_block, i)

    def _once(
        self, known: dict[int, int | None], find: Callable[[int], int | None], i: int
    ) -> int | None:
        if i not in known and self._depth < _DEEPEST:
            known[i] = None  # a line cannot vouch for itself
            self._depth += 1
            known[i] = find(i)
            self._depth -= 1
        return known.get(i)

    def _holds(self, i: int, gap: Gap) -> bool:
        return bool(self.old.lines[i]) and i in gap.pairs and self.follow(i) == gap.pairs[i]

    @cached_property
    def _stray_places(self) -> frozenset[int]:
        return frozenset(self.landmarks.strays.values())

    def _follow_in_record(self, i: int) -> int | None:
        if (j := self.landmarks.place(i)) is None:
            j = self._follow_in_gap(i)
        if j is None or self.hops.is_hop(i, j) or self._conditions.is_hop(i, j):
            return None
        return None if was_rewritten(self.old, self.new, self.hops.place, i, j) else j

    def _follow_in_gap(self, i: int) -> int | None:
        old, text = self.old, self.old.lines[i]
        if self.new.counts.get(text, 0) <= self._held_before.get(text, 0):
            return None
        gap = self.landmarks.gap(i)
        if gap.is_unchanged and (self._same_file or gap.top != TOP):
            return gap.new_top + i - gap.top
        if (j := self._beside_landmark(i, gap)) is not None:
            return j
        if (j := self._conditions.check_now(i)) is not None:
            return j
        j = self.landmarks.strays.get(i)
        is_telling = j is not None and (len(old.lines[i]) >= _SHORT or gap.pairs.get(i) == j)
        if j is not None and is_telling and self._shares_scope(i, j):
            return j
        owner = old.owner(i)
        if owner > i and old.parent(owner) == i:  # each would vouch for the other, as in `/**`
            new_owner = self.landmarks.place(owner)
        else:
            new_owner = self.block(owner) if old.lines[i] and owner != TOP else None
        if new_owner is not None:
            olds, news = old.owned(old.lines[i], owner), self.new.owned(old.lines[i], new_owner)
            if len(olds) == len(news) == 1:
                return min(news)
            if not news and (old.closes(i) or owner > i):
                return None
            if news and owner < i:
                j = gap.pairs_within(owner, new_owner).get(i)
                return j if j in news else self._moved_block(i)
        j = gap.pairs.get(i)
        if j is not None and self._is_vouched_for(i, j, gap):
            return j
        return self._moved_block(i)

    def _beside_landmark(self, i: int, gap: Gap) -> int | None:
        """The usual case, which needs no look at the blocks: a small edit just after the line."""
        if (
            not gap.is_whole
            or gap.top == TOP
            or max(len(gap.olds), len(gap.stretches[0])) > _SMALL_GAP
        ):
            return None
        old, j = self.old, gap.new_top + i - gap.top
        if old.raw[gap.top : i + 1] != self.new.raw[gap.new_top : j + 1] or old.leads(i):
            return None
        depth = old.depths[gap.top]
        stays_in = all(old.depths[n] >= depth for n in range(gap.top, i + 1) if old.lines[n])
        return j if stays_in and not old.closes(i) and gap.pairs.get(i) == j else None

    def _moved_block(self, i: int) -> int | None:
        """The first line of a block, known by the landmarks in it."""
        old, text = self.old, self.old.lines[i]
        # Of two nested blocks that start alike, what is in them does not tell which is which.
        if not text or old.places(text, i) or any(old.lines[n] == text for n in old.ancestors(i)):
            return None
        j = _only([j for j in self._holders(i)[0] if self.new.lines[j] == text])
        if j is not None and self._same_file and old.counts[text] > self.new.counts[text]:
            # It may have been emptied into a namesake that was there all along.
            return j if self.block(old.parent(i)) == self.new.parent(j) else None
        return j

    def _is_vouched_for(self, i: int, j: int, gap: Gap) -> bool:
        """Whether a pair that every shortest diff makes is more than a look-alike."""
        old, new = self.old, self.new
        # The ends of a file are landmarks only for that same file.
        joins_above = gap.joins_above(i, j) and (self._same_file or gap.top != TOP)
        joins_below = gap.joins_below(i, j) and (self._same_file or gap.bottom < len(old.lines))
        if old.leads(i):
            return joins_below
        if not old.lines[i]:
            return joins_above or joins_below
        block, new_block = old.parent(i), new.parent(j)
        if block == new_block == TOP:
            return joins_above or joins_below
        if block != TOP and self.block(block) == new_block:
            return True
        if old.closes(i):
            return joins_above and gap.top >= block and self.block(block) is None
        if joins_above and gap.top >= block and gap.new_top >= new_block:
            return True
        if joins_below and gap.bottom < old.end(block) and gap.new_bottom < new.end(new_block):
            return True
        return self._is_alone_in_scope(i, j)

    def _shares_scope(self, i: int, j: int) -> bool:
        """Whether the definition that was around one line is around the other."""
        scope, new_scope = self.old.scope(i), self.new.scope(j)
        if scope == TOP:
            return new_scope == TOP and self._same_file
        return self.block(scope) in list(self.new.ancestors(j))

    def _is_alone_in_scope(self, i: int, j: int) -> bool:
        scope, text = self.old.scope(i), self.old.lines[i]
        new_scope = None if scope == TOP else self.block(scope)
        if new_scope is None:
            return False
        return self.old.places(text, scope) == [i] and self.new.places(text, new_scope) == [j]

    def _follow_block(self, i: int) -> int | None:
        if (j := self.follow(i)) is not None:
            return j
        name, parent = self.old.name(i), self.old.parent(i)
        if name and (new_parent := self.block(parent)) is not None:
            found = self.new.named(name, new_parent)
            if len(found) == 1 and self.old.named(name, parent) == [i]:
                return found[0]
        if (j := self._reformatted(i)) is not None:
            return j
        holders, share = self._holders(i)
        if any(self.new.lines[j] == self.old.lines[i] for j in holders):
            return None
        renamed = [
            j
            for j in (holders if share >= 0.5 else ())
            if self.new.lines[j] not in self.old.counts and self.block(parent) == self.new.parent(j)
        ]
        return _only([j for j in holders if name and self.new.name(j) == name] or renamed)

    def _reformatted(self, i: int) -> int | None:
        """The one line between the same landmarks that differs from this one only in layout."""
        old, new, wanted = self.old, self.new, shape(self.old.lines[i])
        if not wanted or old.lines[i] in new.counts:
            return None
        olds, news = self.landmarks.gap(i).by_shape
        j = _only(news.get(wanted, [])) if olds[wanted] == [i] else None
        return j if j is not None and self.block(old.parent(i)) == new.parent(j) else None

    def _strays_within(self, first: int, after: int) -> list[Run]:
        """In a short block, unique lines that would be a landmark if nothing had come between."""
        strays, lines = self.landmarks.strays, self.old.lines
        found = [i for i in range(first, after)[:_SMALL_GAP] if i in strays]
        is_telling = self._same_file and sum(len(lines[i]) for i in found) >= TELLING
        return [(i, strays[i], 1) for i in found] if is_telling else []

    def _holders(self, i: int) -> tuple[list[int], float]:
        """The new blocks with most of an old block's landmarks, and how much of it those are."""
        end = self.old.end(i)
        inside = self.landmarks.within(i + 1, end) or self._strays_within(i + 1, end)
        votes: Counter[int] = Counter()
        for _, j, size in inside:
            votes.update(dict.fromkeys(self.new.ancestors(j), size))
        kept = sum(size for _, _, size in inside)
        return [j for j, count in votes.items() if 2 * count > kept], kept / max(1, end - i - 1)


def _only(found: list[int]) -> int | None:
    return found[0] if len(found) == 1 else None
