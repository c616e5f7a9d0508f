"""Taking turns between writers, and clearing what a killed one left behind."""

import contextlib
import fcntl
import os
import time
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from gitreview.errors import StoreUnwritable
from gitreview.git.checkouts import checkouts
from gitreview.git.repository import Repository

if TYPE_CHECKING:
    import psutil

PATIENCE_SECONDS = 20.0
# Git itself gives up on a ref's lock after a tenth of this.
_YOUNGEST_STALE_SECONDS = 1.0
_NEVER_LOCKS = frozenset(
    ["cat-file", "log", "show", "diff", "blame", "status", "fsmonitor--daemon"]
)


@contextlib.contextmanager
def exclusive(repo: Repository, name: str, seconds: float = PATIENCE_SECONDS) -> Iterator[bool]:
    """Hold a lock that the kernel frees if we die. Yields whether its last holder was cut short."""
    os.makedirs(repo.adiff_dir, exist_ok=True)
    descriptor = os.open(os.path.join(repo.adiff_dir, name), os.O_RDWR | os.O_CREAT, 0o666)
    try:
        deadline = time.monotonic() + seconds
        while not _try_lock(descriptor):
            if time.monotonic() > deadline:
                raise StoreUnwritable(
                    f"Another adiff has held {repo.adiff_dir}/{name} for {seconds:.0f} s.",
                    "Run the command again once that one has finished.",
                    retriable=True,
                )
            time.sleep(0.002)
        cut_short = os.fstat(descriptor).st_size > 0
        os.ftruncate(descriptor, 1)
        yield cut_short
        os.ftruncate(descriptor, 0)  # not after a failure, which may leave as much as a kill does
    finally:
        os.close(descriptor)


def _try_lock(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def clear_half_written_objects(repo: Repository) -> None:
    """Only dulwich names such files `.lock`, and our writers take turns."""
    for git_dir in (repo.common_dir, repo.private_dir):
        for leftover in found_under(git_dir, "objects/??/*.lock"):
            Path(leftover).unlink(missing_ok=True)


def found_under(folder: str | Path, pattern: str) -> list[str]:
    """Unlike `Path.glob`, it does not fail when `git gc` removes a folder meanwhile."""
    import glob

    return [os.path.join(folder, name) for name in glob.glob(pattern, root_dir=folder)]


def wait_or_clear(repo: Repository, lock: str) -> None:
    """Pause for a lock file in git's style, and remove it if no running process can own it."""
    time.sleep(0.02)
    with contextlib.suppress(FileNotFoundError):
        found = os.stat(lock)
        if abs(time.time() - found.st_mtime) < _YOUNGEST_STALE_SECONDS:
            return
        if _may_be_held(repo, os.path.realpath(lock), found.st_ctime):
            time.sleep(0.2)
        elif os.stat(lock).st_ctime_ns == found.st_ctime_ns:
            os.unlink(lock)


def _may_be_held(repo: Repository, lock: str, made: float) -> bool:
    """Git closes a lock that it still holds, so any older git at work here may be the owner."""
    import psutil

    folders = [repo.common_dir, *(t.worktree for t in checkouts(repo) if t.worktree)]
    for process in psutil.process_iter():
        try:
            # Start times are counted from a boot time that is only good to a second.
            if process.create_time() > made + 1 or process.status() == psutil.STATUS_ZOMBIE:
                continue
            if process.name() == "git" or process.name().startswith("git-"):
                if _NEVER_LOCKS.isdisjoint(process.cmdline()) and _works_in(process, folders):
                    return True
            elif any(file.path == lock for file in process.open_files()):
                return True
        except psutil.Error:
            continue
    return False


def _works_in(process: "psutil.Process", folders: list[str]) -> bool:
    import psutil

    try:
        places = [process.cwd(), process.environ().get("GIT_DIR", ""), *process.cmdline()]
    except psutil.AccessDenied:
        return False
    return any(folder + "/" in place + "/" for folder in folders for place in places)
