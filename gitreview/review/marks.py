"""Marks: who has read which change to a file."""

from collections.abc import Callable, Iterator, Sequence

from msgspec import Struct

from gitreview.review.events import Event, Fact, same_person
from gitreview.review.values import Id, Label, Mode, Name, ObjectId, RepoPath


class Version(Struct, frozen=True):
    """A file at one moment. Both are None where it does not exist."""

    blob: str | None
    mode: str | None


class Change(Struct, frozen=True):
    old: Version
    new: Version


class Mark(Fact, frozen=True, tag="mark"):
    """A blob and its mode are None on a side where the file does not exist."""

    path: RepoPath
    view: Name
    commit: ObjectId | None
    base: ObjectId
    old_blob: ObjectId | None
    blob: ObjectId | None
    old_mode: Mode | None
    mode: Mode | None
    old_path: RepoPath | None = None
    foreign: bool = False  # made on a commit that was not the branch's
    latest: bool = False  # its new side was the file as the branch then had it
    copies: Label = ""  # of an added file: see `copies.name_copies`

    @property
    def change(self) -> Change:
        return Change(Version(self.old_blob, self.old_mode), Version(self.blob, self.mode))

    @property
    def base_path(self) -> str:
        return self.old_path or self.path

    @property
    def is_of_nothing(self) -> bool:
        """It says only that the reader saw a change being dropped."""
        return self.old_path is None and self.change.old == self.change.new


class Unmark(Fact, frozen=True, tag="unmark"):
    retires: list[Id]


KINDS = (Mark, Unmark)


def standing_marks(events: Sequence[Event]) -> list[Mark]:
    """In order, less those that their own reader took back."""
    marks = {event.id: event for event in events if isinstance(event, Mark)}
    for event in events:
        if isinstance(event, Unmark):
            for id in event.retires:
                if id in marks and same_reader(marks[id], event):
                    del marks[id]
    return list(marks.values())


def same_reader(one: Event, other: Event) -> bool:
    """A person and their agent read separately."""
    return one.voice == other.voice and same_person(one, other)


def by_reader(marks: Sequence[Mark]) -> list[list[Mark]]:
    readers: list[list[Mark]] = []
    for mark in marks:
        known = next((each for each in readers if same_reader(each[0], mark)), None)
        if known is None:
            readers.append([mark])
        else:
            known.append(mark)
    return readers


class Chain(Struct, frozen=True):
    """Marks that join up, as when commits are read one at a time, and all that they read."""

    first: Mark
    last: Mark
    change: Change

    @property
    def is_of_nothing(self) -> bool:
        return self.first is self.last and self.first.is_of_nothing


# All that a chain and a later mark have read, though the mark does not start where it ends.
Overlap = Callable[[Chain, Mark], Change | None]


def chains(marks: Sequence[Mark], view: str, overlap: Overlap) -> Iterator[list[Chain]]:
    """What one reader's marks on one file can say about it in a view, the likeliest first.

    Each is given as it grew, a mark at a time. The last mark made in the view replaces all before
    it. Marks from other views join on where one starts with what the last ended with.
    """
    last = max((at for at, mark in enumerate(marks) if mark.view == view), default=0)
    latest = {(mark.view, mark.change.old): mark for mark in marks[last:]}.values()
    newest_first = sorted(latest, key=lambda mark: -mark.clock)
    for mark in sorted(newest_first, key=lambda mark: mark.view != view):
        grown = [Chain(mark, mark, mark.change)]
        others = [m for m in newest_first if m.view != view and m is not mark and not m.foreign]
        while longer := _joined(grown[-1], others, overlap):
            grown.append(longer)
            others.remove(longer.last)
        yield grown


def _joined(chain: Chain, steps: list[Mark], overlap: Overlap) -> Chain | None:
    for step in steps:
        if step.change.old == chain.change.new:
            return Chain(chain.first, step, Change(chain.change.old, step.change.new))
    for step in reversed(steps):
        if step.clock > chain.last.clock and (both := overlap(chain, step)):
            return Chain(chain.first, step, both)
    return None
