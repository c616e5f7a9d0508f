"""The line counts of a big diff, kept by blob id so that asking again reads only what is new."""

import contextlib
import os
import tempfile

import msgspec
from msgspec.structs import replace

from gitreview.diff.files import FileChange
from gitreview.git.diffs import changed_files
from gitreview.git.process import Git
from gitreview.resources import cache_folder

_Counts = dict[str, tuple[int, int, bool]]
_FEWEST_FILES_KEPT = 100
_MOST_FILES_RECOUNTED = 100
_MOST_BASES_KEPT = 32


def counted_changes(git: Git, base: str, tree: str) -> list[FileChange]:
    if known := _load(base):
        files = changed_files(git, base, tree, counted=False)
        new = [file for file in files if _key(file) not in known]
        if len(new) <= _MOST_FILES_RECOUNTED:
            paths = {path for file in new for path in (file.path, file.base_path)}
            counts = known | _counts(changed_files(git, base, tree, paths=paths) if new else [])
            if all(_key(file) in counts for file in new):
                return [_counted(file, *counts[_key(file)]) for file in files]
    files = changed_files(git, base, tree)
    if len(files) >= _FEWEST_FILES_KEPT:
        _keep(base, _counts(files))
    return files


def _key(file: FileChange) -> str:
    return f"{file.old_blob} {file.blob} {file.path}"


def _counts(files: list[FileChange]) -> _Counts:
    return {_key(file): (file.added, file.removed, file.binary) for file in files}


def _counted(file: FileChange, added: int, removed: int, binary: bool) -> FileChange:
    return replace(file, added=added, removed=removed, binary=binary)


def _load(base: str) -> _Counts:
    try:
        return msgspec.json.decode((cache_folder("counts") / base).read_bytes(), type=_Counts)
    except (OSError, msgspec.DecodeError):
        return {}


def _keep(base: str, counts: _Counts) -> None:
    folder = cache_folder("counts")
    with contextlib.suppress(OSError):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=folder, delete=False) as fresh:
            fresh.write(msgspec.json.encode(counts))
        os.replace(fresh.name, folder / base)
        for stale in sorted(folder.iterdir(), key=os.path.getmtime)[:-_MOST_BASES_KEPT]:
            stale.unlink()
