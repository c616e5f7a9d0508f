"""Marks: who has read which change to a file."""

from collections.abc import Sequence

from msgspec import Struct

from gitreview.review.events import Event, Fact, same_person
from gitreview.review.values import Id, Mode, Name, ObjectId, RepoPath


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


def changes_read(marks: Sequence[Mark], view: str) -> list[tuple[Mark, Change]]:
    """What one reader's marks on one file can say about it in a view, the likeliest first.

    The last mark made in the view replaces all before it. Marks from other views join up where
    one starts with what another ends with, as when commits are read one at a time.
    """
    last = max((at for at, mark in enumerate(marks) if mark.view == view), default=0)
    latest = list({mark.view: mark for mark in marks[last:]}.values())
    onward = {mark.change.old: mark for mark in marks[last:] if mark.view != view}
    found: list[tuple[Mark, Change]] = []
    for mark in sorted(latest, key=lambda mark: (mark.view != view, -mark.clock)):
        chain, left = [(mark, mark.change)], dict(onward)
        while (step := left.pop(chain[-1][1].new, None)) and step is not mark:
            chain.append((step, Change(mark.change.old, step.change.new)))
        found += reversed(chain)
    return found
