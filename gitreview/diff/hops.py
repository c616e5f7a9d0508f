"""Telling a line that moved from one that was changed here while its text was written there.

Equal text in a sibling record is another line, even where each content has that text only once.
"""

from functools import cache

from gitreview.diff.names import is_import, shape
from gitreview.diff.outline import TOP, Outline
from gitreview.diff.records import CONTROL, NEAR, REACH, Record, Records, is_code, key, setting


class Hops:
    """Lines count from 0: `i` in the old content, `j` in the new."""

    def __init__(self, old: Outline, new: Outline) -> None:
        self._old, self._new = old, new
        self._olds, self._news = Records(old, self._repeats), Records(new, self._repeats)
        self.place = cache(self._find_place)

    def is_hop(self, i: int, j: int) -> bool:
        """Whether old line `i` would have left its record, and its neighbours, to be `j`."""
        old, new = self._old, self._new
        if not old.lines[i]:
            return False
        if old.closes(i) and old.parent(i) != TOP and new.parent(j) != TOP:
            i, j = old.parent(i), new.parent(j)
            if not self._olds.is_nameless(i):
                return False
        if not (old.decorates(i) or self._olds.is_nameless(i)) and self._stays_in_code(i, j):
            return self._was_replaced(i, j)
        for record in self._olds.outward(i):
            if not any(self._is_same(record, other) for other in self._news.outward(j)):
                return not self._may_leave(i, j, record)
            if record.title == i and record.kind == "unnamed":
                return False
            is_sure = record.kind != "unnamed" and self.place(record.title) is not None
            if is_sure or record.kind == "decorated":
                break
        return self._was_replaced(i, j) or self._changed_paragraphs(i, j)

    def successor(self, i: int) -> int | None:
        """The line that now sets the same key, to something else, in the same record."""
        old, new = self._old, self._new
        if not (own := key(old.lines[i])) or is_code(old, old.parent(i)):
            return None
        olds = self._olds.around(i)
        for record in olds:
            if (title := self.place(record.title)) is not None:
                near = range(max(0, title - REACH), min(title + REACH, len(new.lines)))
                found = [j for j in setting(new, own, near) if self._has(j, olds)]
                if len(found) != 1 or new.lines[found[0]] == old.lines[i]:
                    return None
                return found[0] if len(setting(old, own, olds[0].lines[:REACH])) == 1 else None
        return None

    def in_same_record(self, i: int, news: list[int]) -> list[int]:
        """Of the lines that may have replaced a setting or decorator, those in its record."""
        if not news or (is_code(self._old, self._old.parent(i)) and not self._old.decorates(i)):
            return news
        olds = self._olds.around(i)[:1]
        if not olds or olds[0].kind in ("block", "unnamed") or self.place(olds[0].title) is None:
            return news
        return [j for j in news if any(self._is_same(olds[0], r) for r in self._news.around(j))]

    def between_neighbours(self, i: int) -> int | None:
        """The one other line that now stands between the two that were around this one."""
        j = self._slot(i, 1)
        return j if j is not None and self._new.lines[j] not in (b"", self._old.lines[i]) else None

    def _slot(self, i: int, size: int) -> int | None:
        """Where a line's neighbours now stand, with `size` lines between them."""
        old, new = self._old.lines, self._new.lines
        for away in (-1, 1, -2, 2, -3, 3):
            if 0 <= i + away < len(old) and (place := self.place(i + away)) is not None:
                j = place - away + (1 - size) * (away > 0)
                above, below = min(i, max(1, -away)), max(1, away)
                is_held = old[i - above : i] == new[max(0, j - above) : j] and (
                    old[i + 1 : i + 1 + below] == new[j + size : j + size + below]
                )
                if is_held and 0 <= j <= len(new) - size and (i or not j):
                    return j
        return None

    def _stays_in_code(self, i: int, j: int) -> bool:
        """The usual case, which needs no look at the records: it is under the same definition."""
        old, new = self._old, self._new
        is_in_code = False
        while True:
            i, j = old.parent(i), new.parent(j)
            if TOP in (i, j):
                return is_in_code and i == j
            head = old.lines[i]
            if head == new.lines[j] and not self._repeats(head):
                return is_in_code or is_code(old, i)
            if not (CONTROL.match(head) and CONTROL.match(new.lines[j])):
                name = old.name(i) or b""
                if not name.startswith((b"def ", b"class ")) or name != new.name(j):
                    return False
                is_in_code = True

    def _may_leave(self, i: int, j: int, record: Record) -> bool:
        """Whether a line can be in no record of this title now, and still be the same line."""
        old, new, title = self._old, self._new, self._old.lines[record.title]
        olds, news = self._olds.around(i), self._news.around(j)
        company = self._company(i, j, record, news)
        entered = [new.lines[n.title] for n in news if not any(self._is_same(r, n) for r in olds)]
        members = (old.lines[n] for n in record.lines[:REACH])
        if _count(new, title) or any(_count(old, each) for each in set(entered) - set(members)):
            # Code is moved from one definition to another. Settings are given again.
            can_move = record.kind == "block" and (b"(" in title or not key(title))
            return can_move and company >= (1 if old.has_body(i) else 2)
        if record.kind == "unnamed" and is_code(old, record.lines.start):
            return True  # an argument was edited
        return company > (record.kind == "named") or self._is_renamed(i, j, record)

    def _has(self, j: int, olds: list[Record]) -> bool:
        news = self._news.around(j)
        return len(news) == len(olds) and all(map(self._is_same, olds, news))

    def _was_replaced(self, i: int, j: int) -> bool:
        """Its neighbours stayed, with another line between them or with the text in a new block."""
        old, new = self._old, self._new
        if i and j and old.lines[i - 1 : i + 2] == new.lines[j - 1 : j + 2]:
            return False
        if (i and self.place(i - 1) == j - 1) or old.has_body(i):
            return False
        if i + 1 < len(old.lines) and self.place(i + 1) == j + 1:
            return False
        if (other := self.between_neighbours(i)) is not None:
            return abs(other - j) > 1 and not self._is_in_another_block(i, j, other)
        block, slot = new.parent(j), self._slot(i, 0)
        if slot is None or block == TOP or block < slot <= new.end(block):
            return False
        return old.parent(i) == TOP or old.lines[old.parent(i)] != new.lines[block]

    def _is_in_another_block(self, i: int, j: int, other: int) -> bool:
        """Whether it is the neighbours that left the line's block, while the line stayed."""
        block = self._old.parent(i)
        stayed = block != TOP and self.place(block) == self._new.parent(j)
        return stayed and self._new.parent(other) != self._new.parent(j)

    def _changed_paragraphs(self, i: int, j: int) -> bool:
        """Where nothing is indented, as in SQL: it left its paragraph for another old one."""
        old, new = self._old, self._new
        if old.depths[i] or new.depths[j] or old.has_body(i) or is_import(old.lines[i]):
            return False
        first, new_first = _paragraph_start(old, i), _paragraph_start(new, j)
        if first == i or new_first == j or (stayed := self.place(first)) is None:
            return False
        if new_first <= stayed < j or new.counts[head := new.lines[new_first]] > 1:
            return False
        return old.counts[head] == 1 and not first <= old.last_places[head] < i

    def _is_same(self, record: Record, other: Record) -> bool:
        old, new = self._old, self._new
        if shape(old.lines[record.title]) == shape(new.lines[other.title]):
            return True
        if "unnamed" in (record.kind, other.kind):
            place = self.place(record.title)
            return other.kind != "block" and place is not None and place in other.lines
        name = old.name(record.title) if record.kind != "named" else None
        is_gone = self.place(record.title) is None
        return name is not None and is_gone and name == new.name(other.title)

    def _company(self, i: int, j: int, record: Record, news: list[Record]) -> int:
        """How many unique lines of its record, or of its own block, came along with a line."""
        reach = range(i - NEAR, max(i + NEAR, min(self._old.end(i), i + REACH)))
        near = range(j - 2 * NEAR, max(j + 2 * NEAR, self._new.end(j)))
        places = (self.place(n) for n in reach if n != i and n in record.lines)
        there = news[0].lines if news else near
        return sum(place in near and place in there for place in places if place is not None)

    def _is_renamed(self, i: int, j: int, record: Record) -> bool:
        """Whether a record whose title is gone is where it was, under another."""
        old, new, shift = self._old.lines, self._new.lines, j - i
        first, after = record.lines.start, record.lines.stop
        if record.kind != "block":
            rest = (n for n in record.lines[:REACH] if n != record.title and old[n])
            if any(new[n + shift : n + shift + 1] != [old[n]] for n in rest):
                return False
        near = range(max(0, first - NEAR), min(after + NEAR, first + REACH, len(old)))
        return all((n < i) == (at < j) for n in near if (at := self.place(n)) is not None)

    def _find_place(self, i: int) -> int | None:
        """Of a line that each content has once."""
        line = self._old.lines[i]
        if not line or not _count(self._new, line) == 1 == _count(self._old, line):
            return None
        line, places = line.rstrip(b","), self._new.last_places
        return places[line if line in places else line + b","]

    def _repeats(self, line: bytes) -> bool:
        return self._old.counts.get(line, 0) > 1 or self._new.counts.get(line, 0) > 1


def _paragraph_start(outline: Outline, at: int) -> int:
    """The line itself, where the start is too far off to name it."""
    above = outline.lines[max(0, at - REACH) : at][::-1]
    return at - above.index(b"") if b"" in above else 0 if at <= REACH else at


def _count(outline: Outline, line: bytes) -> int:
    """With or without the comma that a member gains when another is put after it."""
    line = line.rstrip(b",")
    return outline.counts.get(line, 0) + outline.counts.get(line + b",", 0)
