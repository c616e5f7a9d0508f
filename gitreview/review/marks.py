"""Marks: who has read which change to a file."""

from gitreview.review.events import Fact
from gitreview.review.values import Id, Mode, Name, ObjectId, RepoPath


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


class Unmark(Fact, frozen=True, tag="unmark"):
    retires: list[Id]


KINDS = (Mark, Unmark)
