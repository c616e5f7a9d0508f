"""One changed file of a diff, without its content."""

from typing import Literal

from msgspec import Struct

from gitreview.diff.patch import parse_hunks

Status = Literal["added", "modified", "deleted", "renamed"]
SYMLINK_MODE = "120000"
SUBMODULE_MODE = "160000"
_KINDS = {
    "100644": "a plain file",
    "100755": "an executable file",
    SYMLINK_MODE: "a symbolic link",
    SUBMODULE_MODE: "a submodule",
}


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


def explain(change: FileChange, patch: bytes) -> str | None:
    """In words, whatever about a change its lines do not show."""
    notes = []
    if change.old_path:
        same = change.old_blob == change.blob
        notes.append(f"Renamed from {change.old_path}{', content unchanged' if same else ''}.")
    if note := changed_mode(change.old_mode, change.mode):
        notes.append(note)
    elif (mode := change.mode or change.old_mode) in (SYMLINK_MODE, SUBMODULE_MODE):
        notes.append(f"{_KINDS[mode].capitalize()}.")
    if change.binary and change.old_blob != change.blob:
        notes.append(f"Binary, very large or unreadable file {change.status}.")
    elif not change.added and not change.removed and change.status in ("added", "deleted"):
        notes.append(f"Empty file {change.status}.")
    elif change.added == change.removed and (ends := _changed_line_ends(patch)):
        notes.append(f"Only the line ends changed, {ends}.")
    return " ".join(notes) or None


def changed_mode(old: str | None, new: str | None) -> str:
    """In words, or empty where it is the same or either is not known."""
    return f"Was {_KINDS[old]}, now {_KINDS[new]}." if old and new and old != new else ""


def _changed_line_ends(patch: bytes) -> str | None:
    if b"\r\n" not in patch:
        return None
    lines = [line for hunk in parse_hunks(patch) for line in hunk.numbered()]
    old, new = (b"".join(line[2] + b"\n" for line in lines if line[side]) for side in (0, 1))
    if old.replace(b"\r\n", b"\n") != new.replace(b"\r\n", b"\n"):
        return None
    return "from LF to CRLF" if len(new) > len(old) else "from CRLF to LF"
