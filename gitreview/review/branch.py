"""Events about the review as a whole."""

from gitreview.review.events import Event, Fact
from gitreview.review.values import Id, Name


class Named(Fact, frozen=True, tag="name"):
    """What the review is of. A ref's name holds only a slug and a hash of this."""

    name: Name


class SetBase(Fact, frozen=True, tag="base"):
    ref: Name | None


class Archive(Fact, frozen=True, tag="archive"):
    """Puts the named events away, so that the review starts empty."""

    retires: list[Id]


class Unarchive(Fact, frozen=True, tag="unarchive"):
    retires: list[Id]  # archives


class Bound(Event, frozen=True, tag="bound"):
    """This clone put the review's key in the branch's config, which git drops with the branch."""


class Theirs(Event, frozen=True, tag="theirs"):
    """Whether this is someone else's pull request, which makes comments to my agent asides."""

    on: bool


KINDS = (Named, SetBase, Archive, Unarchive, Bound, Theirs)
