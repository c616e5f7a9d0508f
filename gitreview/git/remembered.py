"""The last list of changes against each base, kept so that asking again is quick."""

import contextlib
import hashlib
import os
import tempfile
from collections.abc import Collection
from typing import Protocol

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from gitreview.diff.files import FileChange
from gitreview.resources import cache_folder

FEW_FILES = 100  # counting this many again costs about as much as one more git process
_MOST_KEPT = 500


class Changes(Protocol):
    """Lists one diff's files, or some of them."""

    def __call__(
        self, *, counted: bool = True, paths: Collection[str] = ()
    ) -> list[FileChange]: ...


class _Kept(Struct):
    state: str | None
    files: list[FileChange]


class Remembered:
    """`subject` is a worktree's folder or a commit."""

    def __init__(self, base: str, subject: str) -> None:
        name = hashlib.sha256(os.fsencode(f"{base} {subject}")).hexdigest()[:32]
        self._path = cache_folder("changes") / name
        try:
            self._kept = msgspec.json.decode(self._path.read_bytes(), type=_Kept)
        except (OSError, ValueError):
            self._kept = _Kept(None, [])

    def recall(self, state: str | None) -> list[FileChange] | None:
        """`state` stands for all that the new side depends on, or is None if that is unknown."""
        return self._kept.files if state is not None and state == self._kept.state else None

    @property
    def knows_many(self) -> bool:
        return len(self._kept.files) > FEW_FILES

    def compare(self, changes: Changes, state: str | None) -> list[FileChange]:
        files = with_counts(changes, self._kept.files) if self.knows_many else changes()
        if state is not None or len(files) > FEW_FILES:
            with contextlib.suppress(OSError):
                self._keep(_Kept(state, files))
        return files

    def _keep(self, kept: _Kept) -> None:
        folder = self._path.parent
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=folder, delete=False) as fresh:
            fresh.write(msgspec.json.encode(kept))
        os.replace(fresh.name, self._path)
        if len(os.listdir(folder)) > _MOST_KEPT:
            for stale in sorted(folder.iterdir(), key=os.path.getmtime)[: _MOST_KEPT // 2]:
                stale.unlink()


def with_counts(changes: Changes, earlier: list[FileChange]) -> list[FileChange]:
    """Reads only the files that are not as they were earlier, if those are few."""
    known, files = by_uncounted(earlier), changes(counted=False)
    new = [file for file in files if file not in known]
    if 0 < len(new) <= FEW_FILES:
        known |= by_uncounted(changes(paths=both_paths(new)))
    return [known[file] for file in files] if all(file in known for file in new) else changes()


def both_paths(files: list[FileChange]) -> set[str]:
    return {path for file in files for path in (file.path, file.base_path)}


def by_uncounted(files: list[FileChange]) -> dict[FileChange, FileChange]:
    return {replace(file, added=0, removed=0, binary=False): file for file in files}
