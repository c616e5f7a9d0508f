"""The object folders that we read beside the repository's own."""

import contextlib
import fcntl
import os
import shutil
import tempfile
import threading
import time
from pathlib import Path

from gitreview.errors import StoreUnwritable
from gitreview.git.process import Git

_SCRATCH = "adiff-scratch-"
# A new folder is not locked at once.
_YOUNGEST_ABANDONED_SECONDS = 60


def quoted_path(path: bytes) -> bytes:
    """A path in the C quoting that git accepts wherever it splits a list."""
    return b'"%s"' % path.replace(b"\\", b"\\\\").replace(b'"', b'\\"').replace(b"\n", b"\\n")


class ObjectFolders:
    """Where else objects are: the private repository, a scratch folder and borrowed folders.

    Uncommitted content is hashed into the scratch folder, so reading it changes nothing in `.git`.
    """

    def __init__(self, git: Git, common_dir: str, private_dir: str) -> None:
        self._git = git
        self._own = os.path.join(common_dir, "objects")
        self._others = {os.path.join(private_dir, "objects"): None}
        self._scratch: _Scratch | None = None
        self._readers: dict[tuple[str, ...], Git] = {}
        self._lock = threading.Lock()

    @property
    def scratch(self) -> str:
        with self._lock:
            if self._scratch is None:
                self._scratch = _Scratch()
            return self._scratch.name

    def reading(self) -> Git:
        """Git that sees them all. Only for reading: a fetch or a gc would come to rely on them."""
        known = [*self._others, self._scratch.name] if self._scratch else [*self._others]
        folders = tuple(filter(os.path.isdir, known))
        if folders not in self._readers:
            alternates = _path_list(*folders)
            self._readers[folders] = self._git.using(GIT_ALTERNATE_OBJECT_DIRECTORIES=alternates)
        return self._readers[folders]

    def borrow(self, folder: str) -> None:
        self._others[folder] = None

    def writing_scratch(self, folder: str) -> Git:
        return self._git.using(
            folder,
            GIT_OBJECT_DIRECTORY=self.scratch,
            GIT_ALTERNATE_OBJECT_DIRECTORIES=_path_list(self._own),
        )

    def close(self) -> None:
        if self._scratch:
            self._scratch.cleanup()
            self._scratch = None


def _path_list(*folders: str) -> str:
    return os.fsdecode(b":".join(quoted_path(os.fsencode(folder)) for folder in folders))


class _Scratch:
    """Locked while its process lives, so that the next one can remove what a killed one left."""

    def __init__(self) -> None:
        try:
            self.name = tempfile.mkdtemp(prefix=_SCRATCH)
        except OSError as error:
            raise StoreUnwritable(
                f"Reading a worktree needs a temporary folder: {error}.",
                "Set TMPDIR to a folder that can be written and has room.",
            ) from error
        self._held = os.open(self.name, os.O_RDONLY)
        fcntl.flock(self._held, fcntl.LOCK_EX)
        for other in Path(self.name).parent.glob(_SCRATCH + "*"):
            with contextlib.suppress(OSError):
                _remove_if_abandoned(other)

    def cleanup(self) -> None:
        shutil.rmtree(self.name, ignore_errors=True)
        os.close(self._held)


def _remove_if_abandoned(folder: Path) -> None:
    found = folder.lstat()
    if found.st_uid == os.getuid() and time.time() - found.st_mtime > _YOUNGEST_ABANDONED_SECONDS:
        descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            shutil.rmtree(folder)
        finally:
            os.close(descriptor)
