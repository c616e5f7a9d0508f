"""The shapes of the values in stored events. A value of another shape fails to parse."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from gitreview import limits

# `$` also matches before a final line feed, hence the lookahead.
_END = r"$(?!\n)"
_NO_ESCAPING_PART = r"(?!(?:[\s\S]*/)?(?:\.|\.\.|\.[gG][iI][tT]|)(?:/|" + _END + "))"

Id = Annotated[str, Meta(pattern="^[0-9a-f]{12}" + _END)]
ObjectId = Annotated[str, Meta(pattern="^(?:[0-9a-f]{40}|[0-9a-f]{64})" + _END)]
Mode = Literal["100644", "100755", "120000", "160000"]
RepoPath = Annotated[
    str,
    Meta(pattern="^" + _NO_ESCAPING_PART + r"[^\x00]+" + _END, max_length=limits.PATH_CHARACTERS),
]
Name = Annotated[str, Meta(pattern=r"^[^\x00-\x20-][^\x00-\x1f]*" + _END, max_length=1024)]
Label = Annotated[str, Meta(max_length=1024)]
Body = Annotated[str, Meta(max_length=limits.BODY_CHARACTERS)]
Line = Annotated[int, Meta(ge=1, le=2**31)]
Side = Literal["old", "new"]
Voice = Literal["reviewer", "agent"]


class Author(Struct, frozen=True):
    name: Label
    email: Label


class Anchor(Struct, frozen=True, omit_defaults=True, rename="camel"):
    """Where something was said. With no lines it is on the file as a whole."""

    path: RepoPath
    side: Side
    blob: ObjectId  # the file on that side, as the reviewer saw it
    start: Line | None = None
    end: Line | None = None
    hashes: Label = ""  # see `anchors.fingerprint`
    new_blob: ObjectId | None = None  # on the old side: what the file had become, if it existed
    old_path: RepoPath | None = None  # its name on the old side, if it was known to be renamed
    mode: Mode | None = None  # on the new side
    copies: Label = ""  # uncommitted files that held the same lines: see `copies.name_copies`

    @property
    def base_path(self) -> str:
        return self.old_path or self.path

    def __post_init__(self) -> None:
        if (self.start is None) != (self.end is None) or (self.start or 0) > (self.end or 0):
            raise ValueError("start and end are not a range of lines")
