"""Whether a change that someone read is still the change that a file holds.

The change that was read is replayed onto the file's present base. What differs from that replay
is what this person has not seen.
"""

from collections import Counter
from collections.abc import Callable

from msgspec import Struct

from gitreview.diff.lines import line_edits, whole_lines
from gitreview.diff.merge import Conflict, merge
from gitreview.review.marks import Change
from gitreview.text import is_binary

Load = Callable[[list[str | None]], dict[str, bytes]]  # the content of those blobs that are here


class Replay(Struct, frozen=True):
    """The file as it would be if it held only the change that was read.

    `content` is None where the mark stands, or where no lines can be compared, as in an image.
    A conflict is in it between markers, so that its diff to the file shows the resolution.
    """

    stands: bool
    mode: str | None = None
    content: bytes | None = None
    is_clean: bool = True


def replay(read: Change, now: Change, load: Load) -> Replay | None:
    """None when a blob that it takes to tell is missing."""
    if read == now:
        return Replay(stands=True)
    mode = read.new.mode if read.old.mode == now.old.mode else now.old.mode
    modes_conflict = len({read.old.mode, read.new.mode, now.old.mode}) == 3
    mode_stands = mode == now.new.mode and not modes_conflict
    versions = read.old, read.new, now.old, now.new
    if now.old.blob in (read.old.blob, read.new.blob) or read.old.blob == read.new.blob:
        known = now.old if read.old.blob == read.new.blob else read.new
        if known.blob == now.new.blob and mode_stands:
            return Replay(stands=True)
        versions = known, known, known, now.new
    found = load([version.blob for version in versions])
    old, seen, base, current = (found.get(each.blob) if each.blob else b"" for each in versions)
    if old is None or seen is None or base is None or current is None:
        return None
    if any(map(is_binary, (old, seen, base, current))):
        return Replay(False, mode)
    if old == seen:
        content, clean = base, True
    elif read.new.blob is None:
        # Deleting the file now also deletes what the base has put in it since.
        content, clean = b"" if now.new.blob else _gained(old, base), True
    else:
        content, clean = _merged(merge(old, seen, base), current)
    if clean and content == current and mode_stands:
        return Replay(stands=True)
    # Markers that the file itself holds would cancel ours, and leave nothing to show.
    return Replay(False, mode, content if clean or content != current else base, clean)


def overlaid(base: bytes, read: bytes, old: bytes, new: bytes) -> bytes | None:
    """A file as it was read, with a later reading's change from `old` to `new` laid over it.

    None where that would add a line to the base, or take one from it, that neither had shown.
    """
    pieces = merge(old, new, read)
    both = b"".join(piece.ours if isinstance(piece, Conflict) else piece for piece in pieces)
    counts = [Counter(whole_lines(content)) for content in (base, both, read, old, new)]
    in_base, in_both, in_read, in_old, in_new = counts
    added_is_seen = in_both - in_base <= (in_read - in_base) + (in_new - in_old)
    removed_is_seen = in_base - in_both <= (in_base - in_read) + (in_old - in_new)
    return both if added_is_seen and removed_is_seen else None


def _gained(old: bytes, new: bytes) -> bytes:
    lines = whole_lines(new)
    return b"".join(b"".join(lines[c:d]) for _, _, c, d in line_edits(whole_lines(old), lines))


def _merged(pieces: list[bytes | Conflict], current: bytes) -> tuple[bytes, bool]:
    texts: list[bytes] = []
    clean, at = True, 0
    for index, piece in enumerate(pieces):
        if isinstance(piece, Conflict):
            following = pieces[index + 1]
            assert isinstance(following, bytes)
            kept = _both_kept(piece, texts[-1][-80:], following[:80], current, at)
            clean &= kept is not None
            piece, at = kept or (_marked(piece), at)
        texts.append(piece)
    return b"".join(texts), clean


def _both_kept(
    conflict: Conflict, before: bytes, after: bytes, current: bytes, at: int
) -> tuple[bytes, int] | None:
    """Where both sides only added lines at one spot, the way in which the file keeps them all."""
    if conflict.base:
        return None
    ours, theirs = conflict.ours, conflict.theirs
    ways = [ours + theirs, theirs + ours]
    shorter, longer = sorted((ours, theirs), key=len)
    if b"\n" + shorter in b"\n" + longer:
        ways.append(longer)
    for way in ways:
        if (found := current.find(before + way + after, at)) >= 0:
            return way, found
    return None


def _marked(conflict: Conflict) -> bytes:
    ours, theirs = (
        text if text.endswith(b"\n") or not text else text + b"\n"
        for text in (conflict.ours, conflict.theirs)
    )
    return b"<<<<<<< as you read it\n%s=======\n%s>>>>>>> the new base\n" % (ours, theirs)
