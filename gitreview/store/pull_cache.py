"""What GitHub last said, in the user's cache folder, so that reading it changes nothing in `.git`.

All of it can be fetched again. Drafts, and the content that they are about, are not here.
"""

import contextlib
import hashlib
import os
import shutil
import time
from pathlib import Path
from typing import TypeVar

import msgspec

from gitreview.git.repository import Repository
from gitreview.resources import cache_folder
from gitreview.review.pulls import PullAddress, PullSummary, Snapshot
from gitreview.review.values import ObjectId

T = TypeVar("T")
_COMMITS_REMEMBERED = 32
_KEPT_SECONDS = 90 * 86_400


class PullCache:
    def __init__(self, repo: Repository) -> None:
        # One for each clone: the fetched objects are only those that the clone lacks.
        self.folder = cache_folder("pulls") / _file_name(repo.common_dir)
        self.objects = str(self.folder / "objects")

    def make_objects_folder(self) -> None:
        self._make(Path(self.objects, "pack"))

    def snapshot(self, address: PullAddress) -> Snapshot | None:
        return self._read(_file_name(str(address)), Snapshot)

    def from_branch(self, branch: str) -> list[Snapshot]:
        """The pull requests whose branch has this name, in whichever fork."""
        try:
            names = os.listdir(self.folder / "branches" / _file_name(branch))
        except OSError:
            return []
        return [snapshot for name in names if (snapshot := self._read(name, Snapshot))]

    def snapshots(self) -> list[Snapshot]:
        names = {entry.name for entry in self.folder.glob("branches/*/*")}
        return [snapshot for name in sorted(names) if (snapshot := self._read(name, Snapshot))]

    def keep(self, snapshot: Snapshot) -> None:
        name = _file_name(str(snapshot.address))
        self._write(name, snapshot)
        self._write(f"branches/{_file_name(snapshot.pull.branch)}/{name}", None)

    def listing(self, repository: str) -> list[PullSummary] | None:
        return self._read(_file_name(repository), list[PullSummary])

    def keep_listing(self, repository: str, pulls: list[PullSummary]) -> None:
        self._write(_file_name(repository), pulls)

    def fetched_commits(self) -> list[str]:
        return self._read("commits", list[ObjectId]) or []

    def keep_fetched_commits(self, commits: list[str]) -> None:
        self._write("commits", list(dict.fromkeys(commits))[-_COMMITS_REMEMBERED:])

    def prune(self) -> None:
        """Forget what has long gone unread, and all of a clone that has.

        Commits build on each other, so they go together, once no pull request is left to use them.
        """
        with contextlib.suppress(OSError):
            for clone in self.folder.parent.iterdir():
                if clone != self.folder and _is_old(clone):
                    shutil.rmtree(clone, ignore_errors=True)
            entries = list(self.folder.glob("branches/*/*"))
            old = {entry.name for entry in entries if _is_old(entry)}
            kept = {entry.name for entry in entries if not _is_old(entry)}
            for entry in filter(_is_old, entries):
                entry.unlink()
                with contextlib.suppress(OSError):
                    entry.parent.rmdir()
            for name in old - kept:
                (self.folder / name).unlink(missing_ok=True)
            snapshots = (self._read(name, Snapshot) for name in kept)
            if _is_old(self.folder / "commits") and not any(s and s.fork_point for s in snapshots):
                shutil.rmtree(self.objects, ignore_errors=True)
                (self.folder / "commits").unlink()

    def _read(self, name: str, kind: type[T]) -> T | None:
        try:
            return msgspec.json.decode((self.folder / name).read_bytes(), type=kind)
        except (OSError, ValueError):
            return None

    def _write(self, name: str, value: object) -> None:
        path = self.folder / name
        partial = self.folder / f"{os.urandom(6).hex()}.new"
        with contextlib.suppress(OSError):
            self._make(path.parent)
            partial.write_bytes(msgspec.json.encode(value))
            partial.replace(path)

    def _make(self, folder: Path) -> None:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # it holds private source
        folder.mkdir(parents=True, exist_ok=True)


def _is_old(path: Path) -> bool:
    """Every write replaces a file, so a folder's time is that of the last write in it."""
    return path.stat().st_mtime < time.time() - _KEPT_SECONDS


def _file_name(name: str) -> str:
    return hashlib.sha256(os.fsencode(name)).hexdigest()[:20]
