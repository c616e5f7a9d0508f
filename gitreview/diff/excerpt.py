"""The part of a diff that concerns some lines."""

from gitreview.diff.lines import counterpart, diff_hunks, line_edits, whole_lines
from gitreview.diff.patch import Hunk

_BESIDE = 3
_SURPLUS = 40  # lines by which an edit may exceed the selection and still be shown whole


def excerpt(
    old: bytes, new: bytes, then: range, now: range | None, moved: bytes = b""
) -> list[Hunk]:
    """What became of the old lines `then` and their neighbours. Lines count from 0.

    `now` is where they are known to be. `moved` is a heading for when `new` is another file.
    """
    olds, news = whole_lines(old), whole_lines(new)
    if now and moved:
        return _compared(olds, news, then, now, moved)
    around = max(0, then.start - _BESIDE), min(len(olds), then.stop + _BESIDE)
    a, b, c, d = counterpart(line_edits(olds, news), *around)
    if now and not c <= now.start < d:
        return _compared(olds, news, then, now, b"moved")
    if b - a > len(then) + _SURPLUS:
        a, b = then.start, then.stop
        c, d = (now.start, now.stop) if now else (c, c)
    return _compared(olds, news, range(a, b), range(c, d))


def _compared(
    olds: list[bytes],
    news: list[bytes],
    then: range,
    now: range,
    heading: bytes = b"",
) -> list[Hunk]:
    before, after = olds[then.start : then.stop], news[now.start : now.stop]
    hunks = diff_hunks(b"".join(before), b"".join(after), context=len(before))
    if hunks:
        rows = hunks[0].lines
    elif heading:
        rows = [b" " + line.removesuffix(b"\n") for line in before]
    else:
        return []
    old_start, new_start = then.start + bool(before), now.start + bool(after)
    return [Hunk(old_start, len(before), new_start, len(after), rows, heading)]
