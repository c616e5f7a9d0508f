"""The part of a diff that concerns some lines."""

from functools import cached_property

from gitreview.diff.lines import Edit, counterpart, diff_hunks, line_edits, whole_lines
from gitreview.diff.patch import Hunk

_BESIDE = 3
_SURPLUS = 40  # lines by which an edit may exceed the selection and still be shown whole


class Excerpts:
    """Of one comparison. Lines count from 0: `then` are old ones, `now` where they are."""

    def __init__(self, old: bytes, new: bytes) -> None:
        self._contents = old, new
        self._olds, self._news = whole_lines(old), whole_lines(new)

    @cached_property
    def whole(self) -> list[Hunk]:
        return diff_hunks(*self._contents)

    def around(self, then: range, now: range | None) -> list[Hunk]:
        """What became of some lines and their neighbours."""
        near = max(0, then.start - _BESIDE), min(len(self._olds), then.stop + _BESIDE)
        a, b, c, d = counterpart(self._edits, *near)
        # An insertion at either end of the file has no neighbour to bring it in.
        c, d = c if a else 0, d if b < len(self._olds) else len(self._news)
        if now and not c <= now.start < d:
            return self.moved(then, now, b"moved")
        if b - a > len(then) + _SURPLUS:
            a, b = then.start, then.stop
            c, d = (now.start, now.stop) if now else (c, c)
        return self.moved(range(a, b), range(c, d), b"")

    def moved(self, then: range, now: range, heading: bytes) -> list[Hunk]:
        """With a heading, the lines are shown even if they are the same."""
        before, after = self._olds[then.start : then.stop], self._news[now.start : now.stop]
        hunks = diff_hunks(b"".join(before), b"".join(after), context=len(before))
        if hunks:
            rows = hunks[0].lines
        elif heading:
            rows = [b" " + line.removesuffix(b"\n") for line in before]
        else:
            return []
        old_start, new_start = then.start + bool(before), now.start + bool(after)
        return [Hunk(old_start, len(before), new_start, len(after), rows, heading)]

    @cached_property
    def _edits(self) -> list[Edit]:
        return line_edits(self._olds, self._news)
