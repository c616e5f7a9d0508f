"""The last list of changes against each base, kept so that asking again is quick."""

import contextlib
import hashlib
import os
import tempfile

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from gitreview.diff.files import FileChange
from gitreview.git.diffs import changed_files
from gitreview.git.process import Git
from gitreview.resources import cache_folder

_FEW_FILES = 100  # counting this many again costs about as much as one more git process
_MOST_KEPT = 500


class _Kept(Struct):
    state: str | None
    files: list[FileChange]


class Remembered:
    """`subject` is a worktree's folder or a commit."""

    def __init__(self, base: str, subject: str) -> None:
        self._base = base
        name = hashlib.sha256(os.fsencode(f"{base} {subject}")).hexdigest()[:32]
        self._path = cache_folder("changes") / name
        try:
            self._kept = msgspec.json.decode(self._path.read_bytes(), type=_Kept)
        except (OSError, ValueError):
            self._kept = _Kept(None, [])

    def recall(self, state: str | None) -> list[FileChange] | None:
        """`state` stands for all that the new side depends on, or is None if that is unknown."""
        return self._kept.files if state is not None and state == self._kept.state else None

    def compare(self, git: Git, tree: str, state: str | None) -> list[FileChange]:
        files = self._recounted(git, tree) or changed_files(git, self._base, tree)
        if state is not None or len(files) > _FEW_FILES:
            with contextlib.suppress(OSError):
                self._keep(_Kept(state, files))
        return files

    def _recounted(self, git: Git, tree: str) -> list[FileChange] | None:
        """Reads only the files that differ from last time, if those are few among many."""
        if len(self._kept.files) <= _FEW_FILES:
            return None
        known = _by_uncounted(self._kept.files)
        files = changed_files(git, self._base, tree, counted=False)
        new = [file for file in files if file not in known]
        if 0 < len(new) <= _FEW_FILES:
            paths = {path for file in new for path in (file.path, file.base_path)}
            known |= _by_uncounted(changed_files(git, self._base, tree, paths=paths))
        return [known[file] for file in files] if all(file in known for file in new) else None

    def _keep(self, kept: _Kept) -> None:
        folder = self._path.parent
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=folder, delete=False) as fresh:
            fresh.write(msgspec.json.encode(kept))
        os.replace(fresh.name, self._path)
        if len(os.listdir(folder)) > _MOST_KEPT:
            for stale in sorted(folder.iterdir(), key=os.path.getmtime)[: _MOST_KEPT // 2]:
                stale.unlink()


def _by_uncounted(files: list[FileChange]) -> dict[FileChange, FileChange]:
    return {replace(file, added=0, removed=0, binary=False): file for file in files}
