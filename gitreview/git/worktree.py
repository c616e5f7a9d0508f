"""A worktree's content as git objects, made in the scratch folder so that nothing is touched."""

import contextlib
import functools
import hashlib
import os
import shutil
import stat
import tempfile
import time
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path

from gitreview import limits
from gitreview.diff.files import SUBMODULE_MODE
from gitreview.errors import GitCommandFailed
from gitreview.git.checkouts import worktree_git_dir
from gitreview.git.diffs import Entry, check_file_count, pathspecs
from gitreview.git.objects import object_id
from gitreview.git.process import Git, Running
from gitreview.git.repository import Repository
from gitreview.text import name_bytes, name_text

QUIET = (
    *("-c", "core.fsmonitor=false", "-c", "core.hooksPath=/dev/null", "-c", "core.safecrlf=false"),
    *("-c", "core.splitIndex=false", "-c", "core.looseCompression=0", "-c", "core.fsync=none"),
    *("-c", "diff.orderFile=/dev/null", "-c", "index.skipHash=true"),
)
_UPDATE = ("update-index", "--add", "--remove", "--replace", "-z")
_ATTEMPTS = 3
# A file that changed more recently could change again within one tick of its file system's clock.
_SETTLED_NANOSECONDS = 2 * 10**9


def start_status(repo: Repository, folder: str) -> Running:
    return repo.git.using(folder).start(
        *(*QUIET, "status", "--porcelain", "-z", "--untracked-files=all"),
        *("--no-renames", "--ignore-submodules=dirty"),
    )


def snapshot(repo: Repository, folder: str, status: Running) -> bytes | None:
    """The index that `git add -A` would leave, or None where that is what HEAD has."""
    if not (rows := _rows(status)):
        return None
    check_file_count(len(rows))
    with _index_with(repo, folder, [row[3:] for row in rows if row[1:2] != b" "]) as git:
        return Path(git.env["GIT_INDEX_FILE"]).read_bytes()


@contextlib.contextmanager
def reading(repo: Repository, folder: str, index: bytes) -> Iterator[Git]:
    """Git with a snapshot as its index."""
    with tempfile.NamedTemporaryFile(dir=repo.folders.scratch) as file:
        file.write(index)
        file.flush()
        yield repo.folders.reading().using(folder, GIT_INDEX_FILE=file.name)


def state(repo: Repository, folder: str, status: Running) -> str | None:
    """A digest of all that `snapshot` depends on but HEAD, or None where that cannot be told.

    As git's own index does, it goes by the files' times and sizes.
    """
    if not (rows := _rows(status)):
        return ""
    check_file_count(len(rows))
    root, index = os.fsencode(folder), os.path.join(worktree_git_dir(repo, folder) or "", "index")
    files = [_lstat(os.fsencode(index)), *(_lstat(os.path.join(root, row[3:])) for row in rows)]
    settled = time.time_ns() - _SETTLED_NANOSECONDS
    # A submodule's commit does not show in its folder's times.
    if any(f and (f.st_ctime_ns > settled or stat.S_ISDIR(f.st_mode)) for f in files):
        return None
    marks = [f and (f.st_ino, f.st_size, f.st_mtime_ns, f.st_ctime_ns) for f in files]
    settings = [pair for pair in repo.config.values.items() if not pair[0].startswith("branch.")]
    return hashlib.sha256(repr((rows, marks, settings)).encode()).hexdigest()


def uncommitted(status: Running) -> set[str]:
    return {name_text(row[3:]) for row in _rows(status)}


def read_files(repo: Repository, folder: str, paths: Collection[str]) -> dict[str, Entry]:
    """The named files as `snapshot` would have them, leaving out those that are not there."""
    found = _entries(repo, folder, paths, "--info-only")
    files = [(path, entry.blob) for path, entry in found.items() if entry.mode != SUBMODULE_MODE]
    stored = repo.objects.describe([blob for _, blob in files])
    unread = {path: blob for (path, blob), known in zip(files, stored, strict=True) if not known}
    for path, content in on_disk(folder, [*unread], limits.FILE_BYTES):
        if object_id(repo.object_format, "blob", content) == unread[path]:
            repo.objects.hold(unread.pop(path), content)
    # The rest are links, or git converts them, or they have changed again.
    found = {path: entry for path, entry in found.items() if path not in unread}
    return found | _entries(repo, folder, unread)


def on_disk(folder: str, paths: Iterable[str], most_bytes: int) -> Iterator[tuple[str, bytes]]:
    """The bytes of those that are plain files, within the size, and behind no link."""
    root = os.fsencode(os.path.realpath(folder))
    is_inside = functools.cache(_is_real)
    for path in paths:
        location = os.path.join(root, name_bytes(path))
        found = _lstat(location) if is_inside(os.path.dirname(location)) else None
        if found and stat.S_ISREG(found.st_mode) and found.st_size <= most_bytes:
            with contextlib.suppress(OSError), open(location, "rb", buffering=0) as file:
                yield path, file.read()


def store_scratch(repo: Repository, content: bytes) -> str:
    """Make content readable by its blob id for as long as the repository is open."""
    blob = object_id(repo.object_format, "blob", content)
    repo.objects.hold(blob, content)
    return blob


def hand_to_git(repo: Repository, blobs: Sequence[str]) -> None:
    """Make objects of those that only we can read, for a git process that will need them."""
    for content in repo.objects.only_held(blobs).values():
        _store(repo.folders.writing_scratch(repo.folder), content)


def _entries(repo: Repository, folder: str, paths: Collection[str], *how: str) -> dict[str, Entry]:
    if not paths:
        return {}
    # A folder counts only where the index has a submodule, which need not be checked out.
    hollow = {
        p for p in paths if _is_plain_folder(os.path.join(os.fsencode(folder), name_bytes(p)))
    }
    with _index_with(repo, folder, [name_bytes(p) for p in paths if p not in hollow], *how) as git:
        asked = (*QUIET, "--literal-pathspecs", "ls-files", "-z", "--stage", "--")
        rows = (
            row.partition(b"\t") for row in git.run(*asked, *pathspecs(paths)).split(b"\0")[:-1]
        )
        listed = {name_text(name): facts for facts, _, name in rows}
    found = {path: Entry(*listed[path].decode().split()[:2]) for path in paths if path in listed}
    return {
        p: entry for p, entry in found.items() if p not in hollow or entry.mode == SUBMODULE_MODE
    }


def _rows(status: Running) -> list[bytes]:
    # Status ends a name with a slash only for a repository that lies inside this one.
    return [row for row in status.output().split(b"\0")[:-1] if not row.endswith(b"/")]


@contextlib.contextmanager
def _index_with(repo: Repository, folder: str, paths: list[bytes], *how: str) -> Iterator[Git]:
    """Git on a copy of the index in which these paths are as they are on the disk.

    Only through the index do line ends, modes and sparse checkouts come out as a commit has them.
    """
    with tempfile.TemporaryDirectory(dir=repo.folders.scratch) as holder:
        index = os.path.join(holder, "index")
        with contextlib.suppress(FileNotFoundError):
            # Git compares each file's time with the index's own, so the copy keeps it.
            shutil.copy2(os.path.join(worktree_git_dir(repo, folder) or "", "index"), index)
        git = repo.folders.writing_scratch(folder).using(GIT_INDEX_FILE=index)
        for attempts_left in reversed(range(_ATTEMPTS)):
            try:
                _update(git, paths, b"0 " + b"0" * len(repo.empty_tree), *how)
                break
            except GitCommandFailed:
                # An agent at work makes and deletes files faster than git can read them.
                if not attempts_left:
                    raise
        yield git


def _update(git: Git, paths: list[bytes], removal: bytes, *how: str) -> None:
    root = os.fsencode(os.path.realpath(git.folder))
    is_inside = functools.cache(_is_real)
    for_git, dictated = [], []
    for path in dict.fromkeys(paths):
        location = os.path.join(root, path)
        found = _lstat(location)
        if not is_inside(os.path.dirname(location)) or (found and not _is_file(location, found)):
            dictated.append(b"%s\t%s\0" % (removal, path))
        elif found and stat.S_ISREG(found.st_mode) and not _can_be_read(location, found):
            # Binary content that changes when the file does, without reading it.
            blob = _store(git, b"\0%d bytes, changed at %d\n" % (found.st_size, found.st_ctime_ns))
            mode = b"100755" if found.st_mode & stat.S_IXUSR else b"100644"
            dictated.append(b"%s %s\t%s\0" % (mode, blob.encode(), path))
        else:
            for_git.append(path + b"\0")
    if dictated:
        git.run(*QUIET, *_UPDATE, "--index-info", stdin=b"".join(dictated))
    if for_git:
        keep_sparse = "--ignore-skip-worktree-entries"
        git.run(*QUIET, *_UPDATE, *how, keep_sparse, "--stdin", stdin=b"".join(for_git))


def _is_real(folder: bytes) -> bool:
    return os.path.realpath(folder) == folder


def _is_plain_folder(location: bytes) -> bool:
    is_folder = os.path.isdir(location) and not os.path.islink(location)
    return is_folder and not os.path.lexists(os.path.join(location, b".git"))


def _is_file(location: bytes, found: os.stat_result) -> bool:
    """To git a link is one, and so is a submodule."""
    if stat.S_ISDIR(found.st_mode):
        return not _is_plain_folder(location)
    return stat.S_ISREG(found.st_mode) or stat.S_ISLNK(found.st_mode)


def _can_be_read(location: bytes, found: os.stat_result) -> bool:
    return found.st_size <= limits.FILE_BYTES and os.access(location, os.R_OK)


def _store(git: Git, content: bytes) -> str:
    return git.run(*QUIET, "hash-object", "-w", "--stdin", stdin=content).decode().strip()


def _lstat(location: bytes) -> os.stat_result | None:
    try:
        return os.lstat(location)
    except OSError:
        return None
