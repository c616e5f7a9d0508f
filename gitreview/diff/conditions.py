"""Telling a statement from the same text under another `if`, `except` or loop.

`return True` means what its condition makes it mean. When it is put right under one condition
while its text is written under another, a diff sees one line that moved.
"""

import re

from gitreview.diff.align import run_length
from gitreview.diff.landmarks import TELLING
from gitreview.diff.neighbours import Find
from gitreview.diff.outline import TOP, Outline
from gitreview.diff.records import NEAR
from gitreview.diff.resemblance import resembles

_CONDITION = re.compile(
    rb"}? ?(?:if|elif|elsif|else|unless|for|foreach|while|until|except|catch|rescue)\b(?![\"'=.-])"
)
_ASSIGNMENT = re.compile(rb"([\w, ]{1,80}?) :?= ")
_WORD = re.compile(rb"\w+")
_PLAIN = 24  # characters below which a statement could stand under any condition


class Conditions:
    """`block` follows an old block, and `place` an old line that each content has once."""

    def __init__(self, old: Outline, new: Outline, block: Find, place: Find) -> None:
        self._old, self._new, self._block, self._place = old, new, block, place

    def is_hop(self, i: int, j: int) -> bool:
        """Whether old line `i` would be under another condition, or be another one, as `j`."""
        old = self._old
        if not old.lines[i]:
            return False
        is_head = _is_condition(old, i) and not old.closes(i)
        if is_head and (self._checks_another(i, j) or self._is_another_check(i, j)):
            return True
        head = old.parent(i)
        if head == TOP or not _is_condition(old, head):
            return False
        if self._checks_another(head, self._new.parent(j)):
            return True
        if old.closes(i) or self._has_company(i, j, head):
            return False
        if (now := self._block(head)) is not None:
            return now not in self._new.ancestors(j)
        return len(old.lines[i]) < _PLAIN and not self._is_where_it_was(head, j)

    def check_now(self, head: int) -> int | None:
        """A check such as `if err != nil` is known by the statement before it."""
        is_check = head and _is_condition(self._old, head) and self._assigned(head)
        return self._after_the_same_line(head) if is_check else None

    def _after_the_same_line(self, head: int) -> int | None:
        """Where its text still follows the unique line that it followed."""
        before = self._place(head - 1)
        if before is None or self._new.lines[before + 1 : before + 2] != [self._old.lines[head]]:
            return None
        return before + 1

    def _checks_another(self, head: int, twin: int) -> bool:
        """Whether a common condition, of the same text in both, is now after another statement."""
        old, new, text = self._old, self._new, self._old.lines[head]
        if not head or twin <= 0 or new.lines[twin] != text:
            return False
        was, now = old.lines[head - 1], new.lines[twin - 1]
        is_common = new.counts[text] > 1 or old.counts[text] > 1 or b"err " in text
        if was == now or not is_common:
            return False
        if self._place(head - 1) is not None:
            return self._after_the_same_line(head) is not None
        names = self._assigned(head)
        if not names or was in new.counts or resembles(was, now):
            return False
        assigned = _ASSIGNMENT.match(now)
        return assigned is not None and (assigned[1] != names or b"," not in names)

    def _assigned(self, head: int) -> bytes | None:
        """What the line before a condition assigns to, if the condition tests it."""
        lines = self._old.lines
        found = _ASSIGNMENT.match(lines[head - 1])
        tested = set(_WORD.findall(lines[head][:200])) if found else set()
        return found[1] if found and not tested.isdisjoint(_WORD.findall(found[1])) else None

    def _has_company(self, i: int, j: int, head: int) -> bool:
        """Whether a line next to it in its block has come along."""
        old, new = self._old, self._new
        return any(
            head < i + step < len(old.lines)
            and 0 <= j + step < len(new.lines)
            and old.lines[i + step] == new.lines[j + step] != b""
            and old.depths[i + step] > old.depths[head]
            for step in (-1, 1)
        )

    def _is_where_it_was(self, head: int, j: int) -> bool:
        """For a condition that is gone: it was reworded, or it was taken from around the line."""
        old, new = self._old, self._new
        for now in (new.parent(j), *new.ancestors(j)):
            if now == TOP or not _is_condition(new, now):
                return now == new.parent(j)
            if head and now and old.lines[head - 1] == new.lines[now - 1] != b"":
                return True
            was, text = old.lines[head], new.lines[now]
            if was != text and resembles(was, text):
                return True
            if now == new.parent(j) and any(self._block(n) == now for n in old.ancestors(head)):
                return True
        return False

    def _is_another_check(self, i: int, j: int) -> bool:
        """A short block that is now on the other side of a unique line checks something else."""
        old, new = self._old.lines, self._new.lines
        if i and j and old[i - 1] == new[j - 1] != b"":
            return False
        size = run_length(old, i, new, j, min(len(old) - i, len(new) - j, NEAR))
        if sum(map(len, old[i : i + size])) >= TELLING:
            return False
        near = range(max(0, i - NEAR // 2), min(len(old), i + size + NEAR // 2))
        places = ((n, self._place(n)) for n in near if len(old[n]) >= _PLAIN)
        return any(
            (n < i) != (at < j) and abs(at - j) <= 2 * NEAR for n, at in places if at is not None
        )


def _is_condition(outline: Outline, at: int) -> bool:
    return _CONDITION.match(outline.lines[at]) is not None
