"""One changed file of a diff, without its content."""

from typing import Literal

from msgspec import Struct

Status = Literal["added", "modified", "deleted", "renamed"]
SYMLINK_MODE = "120000"
SUBMODULE_MODE = "160000"


class FileChange(Struct, frozen=True, rename="camel"):
    """A blob and mode are None on a side where the file does not exist."""

    path: str
    old_path: str | None  # only for a rename
    status: Status
    old_blob: str | None
    blob: str | None
    old_mode: str | None
    mode: str | None
    added: int
    removed: int
    binary: bool

    @property
    def base_path(self) -> str:
        return self.old_path or self.path
