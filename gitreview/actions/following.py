"""Following many selections through the changes to their files, with one comparison a file."""

import contextlib
from collections.abc import Callable, Sequence
from itertools import chain

from msgspec import Struct

from gitreview.actions.session import Session
from gitreview.diff.outline import Outline
from gitreview.errors import TooLarge, UnknownBase
from gitreview.forked import from_both_ends
from gitreview.review.anchors import Span
from gitreview.review.placement import Followed, follow_all
from gitreview.review.values import Anchor

_LINES_A_COMMENT = 40  # following one comment costs as much as comparing this many lines
_LONG = 15_000  # lines' worth of work, past which starting a second process pays
_MANY = 200  # comments, of which one is likely to have left its file

Outlines = Callable[[str | None], Outline]


class Sought(Struct, frozen=True):
    """An anchor with lines. `path` and `blob` are its file as it is now."""

    anchor: Anchor
    commit: str | None
    path: str
    blob: str | None

    @property
    def lines(self) -> tuple[int, int]:
        return self.anchor.start or 0, self.anchor.end or 0


def follow(
    session: Session, sought: Sequence[Sought], outline: Outlines
) -> list[tuple[str, Span | None]]:
    """For each, the file that its lines are in now, and where."""
    at_home = _in_their_files(session, sought, outline)
    left = {
        at: (sought[at], followed.traces)
        for at, followed in at_home.items()
        if followed.traces and sought[at].anchor.side == "new"
    }
    moved = {}
    if left:
        from gitreview.actions.moves import arrivals

        moved = dict(zip(left, arrivals(session, [*left.values()], outline), strict=True))
    return [moved.get(at) or (each.path, at_home[at].span) for at, each in enumerate(sought)]


def _in_their_files(
    session: Session, sought: Sequence[Sought], outline: Outlines
) -> dict[int, Followed]:
    by_pair: dict[tuple[str, str | None], list[int]] = {}
    for at, each in enumerate(sought):
        by_pair.setdefault((each.anchor.blob, each.blob), []).append(at)
    work = {
        pair: len(outline(pair[1]).raw) + _LINES_A_COMMENT * len(indexes)
        for pair, indexes in by_pair.items()
    }
    # Two processes start from either end, and lose least if they meet in the short files.
    longest = sorted(work, key=work.__getitem__, reverse=True)
    pairs = longest[::2] + longest[1::2][::-1]
    jobs = [
        (outline(old), outline(new), [sought[at].lines for at in by_pair[old, new]])
        for old, new in pairs
    ]
    if sum(work.values()) > _LONG:
        found = from_both_ends(follow_all, jobs, list[Followed], lambda: _prepare(session, sought))
    else:
        found = list(map(follow_all, jobs))
    return dict(zip(chain(*map(by_pair.__getitem__, pairs)), chain(*found), strict=True))


def _prepare(session: Session, sought: Sequence[Sought]) -> None:
    """Ask git now for what a search of the other files would have to wait for."""
    if len(sought) >= _MANY:
        session.diff.start()
        with contextlib.suppress(UnknownBase, TooLarge):
            session.diff.committed_since(session.diff.base.commit)
