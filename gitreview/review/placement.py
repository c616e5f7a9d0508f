"""Where the lines that something was said about are now."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable

from msgspec import Struct

from gitreview.diff.landmarks import TELLING
from gitreview.diff.linemap import LineMap
from gitreview.diff.names import is_import
from gitreview.diff.outline import TOP, Outline
from gitreview.diff.resemblance import matcher, resembles
from gitreview.review.anchors import Span
from gitreview.review.copies import NEAR, is_trace_enough

_COMPARISONS = 2500
_TWIN_LINE = 20  # characters from which two functions do not share a line by chance
_MOST_SETTINGS = 12  # lost lines for each of which a line with the same key is looked for


class Followed(Struct, frozen=True):
    span: Span | None
    traces: list[bytes]  # lines around a selection that left the file; its new home has some


def follow_all(job: tuple[Outline, Outline, list[tuple[int, int]]]) -> list[Followed]:
    """From an old content to a new one, each selection's first and last line, in one comparison."""
    old, new, selections = job
    lines, found = LineMap(old, new), []
    for start, end in selections:
        span = place_lines(lines, start, end)
        found.append(Followed(span, [] if span and span.related else _traces(lines, start, end)))
    return found


def place_lines(lines: LineMap, start: int, end: int) -> Span | None:
    """None where the lines are gone, or it is in doubt which they are."""
    old, new = lines.old.lines, lines.new.lines
    selected = range(start - 1, end)
    if end > len(old):
        return None
    if (j := lines.deep_in_landmark(start - 1, len(selected))) is not None:
        return Span(j + 1, j + len(selected), edited=False)
    followed = {i: j for i in selected if (j := lines.follow(i)) is not None}
    shifts = {j - i for i, j in followed.items() if old[i]} or {j - i for i, j in followed.items()}
    if len(shifts) == 1:
        shift = shifts.pop()
        if start + shift > 0 and new[start - 1 + shift : end + shift] == old[start - 1 : end]:
            return Span(start + shift, end + shift, edited=False)
    places = [j for i, j in followed.items() if old[i]]
    related = bool(places)
    for lost in _stretches(i for i in selected if i not in followed):
        replacement, alike = _replacement(lines, lost)
        places += replacement
        related |= alike
    if not places:
        return None
    first, last = _main_cluster(sorted(places), len(selected))
    return Span(first + 1, last + 1, edited=True, related=related)


def map_across(old: Outline, home: Outline, other: Outline, held_before: Counter[bytes]) -> LineMap:
    """From the old content to another file. Only lines that left `home` for the other count."""
    stayed = home.counts
    return LineMap(
        old,
        other,
        lambda line: not (line in stayed or line in held_before or is_import(line)),
        held_before,
    )


def place_elsewhere(lines: LineMap, home: Outline, start: int, end: int) -> Span | None:
    """In another file, where a position alone says nothing."""
    if not lines.landmarks.runs:
        return None
    span = place_lines(lines, start, end)
    is_found = span and span.related and not _is_twin(lines, home, start - 1, span.start - 1)
    return span if is_found else None


def _is_twin(lines: LineMap, home: Outline, i: int, j: int) -> bool:
    """Whether the old definition is still at home, and the other was made by copying it.

    A helper that was taken out of it has none of the lines that stayed behind.
    """
    old, new = lines.old, lines.new
    scope, other = old.scope(i), new.scope(j)
    name = old.name(scope)
    if other == TOP or name in (None, new.name(other)) or old.lines[scope] not in home.counts:
        return False
    stayed = home.last_places[old.lines[scope]]
    shared = set(old.lines[scope + 1 : old.end(scope)]).intersection(
        home.lines[stayed + 1 : home.end(stayed)], new.lines[other + 1 : new.end(other)]
    )
    return any(len(line) >= _TWIN_LINE for line in shared)


def _traces(lines: LineMap, start: int, end: int) -> list[bytes]:
    old, counts = lines.old.lines, lines.new.counts
    selected = [line for line in old[start - 1 : end] if line]
    has_left = any(counts[line] < lines.old.counts[line] for line in selected)
    if not has_left or all(map(is_import, selected)):
        return []
    lost = next((i for i in range(start - 1, min(end, len(old))) if lines.follow(i) is None), None)
    if lost is None:
        return []
    gap = lines.landmarks.gap(lost)
    near = old[max(gap.top + 1, lost - NEAR) : min(gap.bottom, lost + NEAR + 1)]
    gone = [line for line in set(near) if not (line in counts or is_import(line))]
    return gone if is_trace_enough(gone) else []


def _stretches(numbers: Iterable[int]) -> list[range]:
    stretches: list[range] = []
    for number in numbers:
        joins = stretches and stretches[-1].stop == number
        stretches.append(range(stretches.pop().start if joins else number, number + 1))
    return stretches


def _main_cluster(places: list[int], selected: int) -> tuple[int, int]:
    """Where a selection was torn apart, the part that kept most of it."""
    clusters = [[places[0]]]
    for place in places[1:]:
        if place - clusters[-1][-1] > 3 * selected + 20:
            clusters.append([])
        clusters[-1].append(place)
    main = max(clusters, key=len)
    return main[0], main[-1]


def _replacement(lines: LineMap, lost: range) -> tuple[list[int], bool]:
    """The new lines that stand where some lost ones stood, and whether they resemble them."""
    old = lines.old.lines
    wanted = [i for i in lost if old[i]]
    if len(wanted) <= _MOST_SETTINGS:
        successors = [j for i in wanted if (j := lines.hops.successor(i)) is not None]
        if successors and len(successors) == len(wanted):
            return successors, True
    found, is_alike = _rewrite(lines, lost, wanted)
    if not found and len(lost) == 1 and (j := lines.hops.between_neighbours(lost[0])) is not None:
        found = lines.in_same_block(lost[0], [j]) if wanted else []
    if len(wanted) == 1:
        found = lines.hops.in_same_record(wanted[0], found)
    found = [j for j in found if not lines.belongs_elsewhere(lost, j)]
    return found, is_alike and bool(found)


def _rewrite(lines: LineMap, lost: range, wanted: list[int]) -> tuple[list[int], bool]:
    old, new = lines.old.lines, lines.new.lines
    olds, news = lines.rewritten(lost)
    olds, news = [i for i in olds if old[i]], [j for j in news if new[j]]
    if not wanted or not news:
        return [], False
    texts = {old[i] for i in wanted}
    if len(olds) == len(news) == 1 and new[news[0]] not in texts:
        one, other = old[olds[0]], new[news[0]]
        return news, one in other or len(one) < TELLING // 2 or resembles(one, other)
    if len(olds) * len(news) <= _COMPARISONS:
        match = matcher(tuple(old[i] for i in olds), tuple(new[j] for j in news))
        first, after = bisect_left(olds, lost.start), bisect_left(olds, lost.stop)
        matches = (news[at] for at in map(match, range(first, after)) if at is not None)
        # An equal line that was not followed is a look-alike, and nothing to point at.
        if found := [j for j in matches if new[j] not in texts]:
            return found, True
        above, new_above = _first_match(match, range(first - 1, -1, -1)) or (-1, -1)
        below, new_below = _first_match(match, range(after, len(olds))) or (len(olds), len(news))
        olds, news = olds[above + 1 : below], news[new_above + 1 : new_below]
    news = lines.in_same_block(wanted[0], news)
    if any(new[j] in texts for j in news):
        return [], False
    if len(olds) == len(news) <= 3 * len(wanted):
        return [j for i, j in zip(olds, news, strict=True) if i in lost], False
    in_proportion = len(olds) <= 2 * len(wanted) + 1 and len(news) <= 3 * len(olds) + 20
    return news if in_proportion else [], False


def _first_match(match: Callable[[int], int | None], olds: range) -> tuple[int, int] | None:
    return next(((i, j) for i in olds if (j := match(i)) is not None), None)
