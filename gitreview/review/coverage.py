"""How much of a diff a reading order claims, so that none can hide a change."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator

from msgspec import Struct

from gitreview.diff.patch import Hunk
from gitreview.review.anchors import Location


class Run(Struct, frozen=True):
    """Lines on the new side. With none, a change that has no such lines, as a deletion."""

    path: str
    start: int | None
    end: int | None


class Coverage(Struct, frozen=True):
    """Counts of hunks. A change without hunks, as a rename or an image, counts as one."""

    total: int
    covered: int  # every changed line is claimed
    partial: int
    uncovered: list[Run]


class _Claimed:
    """The lines of one file that some stop claims."""

    def __init__(self, claims: list[Location]) -> None:
        self.whole = any(claim.start is None for claim in claims)
        self._starts: list[int] = []
        self._reaches = [0]
        for start, end in sorted((claim.start or 0, claim.end or 0) for claim in claims):
            self._starts.append(start)
            self._reaches.append(max(end, self._reaches[-1]))

    def __contains__(self, line: int) -> bool:
        return self.whole or 0 < line <= self._reaches[bisect_right(self._starts, line)]


def measure(
    files: Iterable[tuple[str, list[Hunk]]],
    claims: Iterable[Location],
    definitions: Iterable[Location] = (),
) -> Coverage:
    """`definitions` are claims made by name, which also take the blank lines around them."""
    by_path, named = _by_path(claims), _by_path(definitions)
    total = covered = partial = 0
    uncovered: list[Run] = []
    for path, hunks in files:
        total += len(hunks) or 1
        if not any(hunk.new_count for hunk in hunks):
            if path in by_path:
                covered += len(hunks) or 1
            else:
                uncovered.append(Run(path, None, None))
            continue
        claimed = _Claimed([*by_path.get(path, []), *_padded(named.get(path, []), hunks)])
        for hunk in hunks:
            changes = list(_changes(hunk))
            left = [near[0] for near in changes if not any(line in claimed for line in near)]
            covered += not left
            partial += 0 < len(left) < len(changes)
            uncovered += _runs(path, sorted(set(left)))
    return Coverage(total, covered, partial, uncovered)


def _by_path(claims: Iterable[Location]) -> dict[str, list[Location]]:
    by_path: dict[str, list[Location]] = {}
    for claim in claims:
        by_path.setdefault(claim.file, []).append(claim)
    return by_path


def _padded(claims: list[Location], hunks: list[Hunk]) -> Iterator[Location]:
    if not claims:
        return
    blank = {new for hunk in hunks for _, new, text in hunk.numbered() if not text.strip()}
    for claim in claims:
        start, end = claim.start, claim.end
        while start and start - 1 in blank:
            start -= 1
        while end and end + 1 in blank:
            end += 1
        yield Location(claim.file, start, end)


def _changes(hunk: Hunk) -> Iterator[tuple[int, ...]]:
    """For each changed line, the new lines that claim it.

    Removed lines go with the lines that replace them, or else with either neighbour.
    """
    after_removal = False
    for old, new, _ in hunk.numbered():
        if new is not None and old is None:
            yield (new,)
        elif new is not None and after_removal:
            yield new, new - 1
        after_removal = new is None
    if after_removal:
        yield (hunk.new_start + hunk.new_count - 1,)


def _runs(path: str, lines: list[int]) -> list[Run]:
    present = set(lines)
    starts = [line for line in lines if line - 1 not in present]
    ends = [line for line in lines if line + 1 not in present]
    return [Run(path, start, end) for start, end in zip(starts, ends, strict=True)]
