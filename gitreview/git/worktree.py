"""A worktree's content as git objects, made in the scratch folder so that nothing is touched."""

import contextlib
import os
import shutil
import stat
import tempfile
from collections.abc import Iterable

from gitreview import limits
from gitreview.diff.files import SUBMODULE_MODE, SYMLINK_MODE
from gitreview.errors import GitCommandFailed
from gitreview.git.checkouts import worktree_git_dir
from gitreview.git.diffs import Entry, check_file_count
from gitreview.git.objects import object_id
from gitreview.git.process import Git, Running
from gitreview.git.repository import Repository, quoted_path
from gitreview.text import name_bytes, name_text

QUIET = (
    *("-c", "core.fsmonitor=false", "-c", "core.hooksPath=/dev/null", "-c", "core.safecrlf=false"),
    *("-c", "core.splitIndex=false", "-c", "core.looseCompression=0", "-c", "core.fsync=none"),
    *("-c", "diff.orderFile=/dev/null"),
)
_ATTEMPTS = 3


def start_status(repo: Repository, folder: str) -> Running:
    return repo.git.using(folder).start(
        *(*QUIET, "status", "--porcelain", "-z", "--untracked-files=all"),
        *("--no-renames", "--ignore-submodules=dirty"),
    )


def snapshot(repo: Repository, folder: str, status: Running) -> str | None:
    """The tree that `git add -A` would commit, or None where that is what HEAD has."""
    paths = [entry[3:] for entry in status.output().split(b"\0")[:-1]]
    # Status ends a name with a slash only for a repository that lies inside this one.
    nested = [path for path in paths if path.endswith(b"/")]
    if len(nested) == len(paths):
        return None
    check_file_count(len(paths))
    root = os.fsencode(folder)
    sizes = {path: _lstat(os.path.join(root, path)) for path in paths}
    huge = {path: found for path, found in sizes.items() if found and _is_huge(found)}
    left_out = [b":(exclude,literal)" + path.rstrip(b"/") for path in [*nested, *huge]]
    with tempfile.TemporaryDirectory(dir=repo.folders.scratch) as holder:
        index = os.path.join(holder, "index")
        with contextlib.suppress(FileNotFoundError):
            # Git compares each file's time with the index's own, so the copy keeps it.
            shutil.copy2(os.path.join(worktree_git_dir(repo, folder) or "", "index"), index)
        git = repo.folders.writing_scratch(folder).using(GIT_INDEX_FILE=index)
        _add_all(git, left_out)
        for path, found in huge.items():
            entry = (_file_mode(found), _store(git, _stand_in(found)), path)
            git.run(*QUIET, "update-index", "--add", "--replace", "--cacheinfo", *entry)
        return git.run(*QUIET, "write-tree", "--missing-ok").decode().strip()


def read_files(repo: Repository, folder: str, paths: Iterable[str]) -> dict[str, Entry]:
    """The named files as `snapshot` would have them, leaving out those that are not there."""
    root = os.fsencode(os.path.realpath(folder))
    entries: dict[str, Entry] = {}
    regular: dict[str, tuple[str, bytes]] = {}
    absent: list[str] = []
    git = repo.folders.writing_scratch(folder)
    for path in paths:
        location = os.path.join(root, name_bytes(path))
        parent = os.path.dirname(location)
        found = _lstat(location) if os.path.realpath(parent) == parent else None
        if found is None:
            absent.append(path)
        elif stat.S_ISLNK(found.st_mode):
            entries[path] = Entry(SYMLINK_MODE, _store(git, os.readlink(location)))
        elif _is_huge(found):
            entries[path] = Entry(_file_mode(found), _store(git, _stand_in(found)))
        elif stat.S_ISREG(found.st_mode):
            regular[path] = (_file_mode(found), quoted_path(name_bytes(path)) + b"\n")
        elif os.path.lexists(os.path.join(location, b".git")):
            inner = repo.git.using(os.fsdecode(location)).start("rev-parse", "HEAD").result()
            if inner.code == 0:
                entries[path] = Entry(SUBMODULE_MODE, inner.out.decode().strip())
    while regular:
        listing = b"".join(line for _, line in regular.values())
        hashing = git.start(*QUIET, "hash-object", "-w", "--stdin-paths", stdin=listing)
        for path, blob in zip(list(regular), hashing.result().out.decode().split(), strict=False):
            entries[path] = Entry(regular.pop(path)[0], blob)
        if regular:  # git stopped at the first of these: fine if it has just been deleted
            stopped_at = next(iter(regular))
            if os.path.lexists(os.path.join(root, name_bytes(stopped_at))):
                hashing.output()
            del regular[stopped_at]
    return entries | _left_out_by_sparse_checkout(git, absent)


def store_scratch(repo: Repository, content: bytes) -> str:
    """Make content readable by its blob id for as long as the repository is open."""
    blob = object_id(repo.object_format, "blob", content)
    if repo.objects.describe([blob]) == [None]:
        _store(repo.folders.writing_scratch(repo.folder), content)
    return blob


def _left_out_by_sparse_checkout(git: Git, paths: list[str]) -> dict[str, Entry]:
    if not paths:
        return {}
    asked = ("--literal-pathspecs", "ls-files", "-z", "-t", "--stage", "--")
    rows = git.run(*QUIET, *asked, *map(name_bytes, paths)).split(b"\0")
    skipped = (row[2:].partition(b"\t") for row in rows if row.startswith(b"S "))
    return {name_text(name): Entry(*facts.decode().split()[:2]) for facts, _, name in skipped}


def _add_all(git: Git, left_out: list[bytes]) -> None:
    for attempts_left in reversed(range(_ATTEMPTS)):
        try:
            git.run(*QUIET, "add", "--all", "--sparse", "--", ".", *left_out)
            return
        except GitCommandFailed:
            # An agent at work makes and deletes files faster than git lists and reads them.
            if not attempts_left:
                raise


def _store(git: Git, content: bytes) -> str:
    return git.run(*QUIET, "hash-object", "-w", "--stdin", stdin=content).decode().strip()


def _lstat(location: bytes) -> os.stat_result | None:
    try:
        return os.lstat(location)
    except OSError:
        return None


def _is_huge(found: os.stat_result) -> bool:
    return stat.S_ISREG(found.st_mode) and found.st_size > limits.FILE_BYTES


def _stand_in(found: os.stat_result) -> bytes:
    """Binary content that changes when a file too large to read does."""
    return b"\0%d bytes, changed at %d\n" % (found.st_size, found.st_ctime_ns)


def _file_mode(found: os.stat_result) -> str:
    return "100755" if found.st_mode & stat.S_IXUSR else "100644"
