"""The user's running viewers: a folder for each, locked for exactly as long as it lives."""

import contextlib
import fcntl
import os
import shutil
import socket
import tempfile
from collections.abc import Iterator
from pathlib import Path

from gitreview.store.runtime import runtime_folder

_SCREEN, _SOCKET = "screen.json", "socket"


class Registration:
    """Raises OSError where there can be none."""

    def __init__(self) -> None:
        self.id = os.urandom(4).hex()
        # Under a hidden name until it is locked, or a reader would take it for a dead viewer's.
        self._folder = runtime_folder("viewers", "." + self.id)
        self._lock = os.open(self._folder, os.O_RDONLY)
        try:
            fcntl.flock(self._lock, fcntl.LOCK_EX)
            self._folder = self._folder.rename(self._folder.with_name(self.id))
            self.listener = socket.create_server(str(self._folder / _SOCKET), family=socket.AF_UNIX)
        except OSError:
            self._leave()
            raise

    def publish(self, screen: bytes) -> None:
        _replace(self._folder / _SCREEN, screen)

    def close(self) -> None:
        self.listener.close()
        self._leave()

    def _leave(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)
        os.close(self._lock)


def screens() -> Iterator[bytes]:
    """What each running viewer last published. Clears away what killed ones left."""
    try:
        folders = [each for each in runtime_folder("viewers").iterdir() if each.name[0] != "."]
    except OSError:
        return
    for folder in folders:
        with contextlib.suppress(OSError):
            if _is_locked(folder):
                yield (folder / _SCREEN).read_bytes()
            else:
                shutil.rmtree(folder)


def connect(id: str, seconds: float) -> socket.socket:
    connection = socket.socket(socket.AF_UNIX)
    try:
        connection.settimeout(seconds)
        connection.connect(str(runtime_folder("viewers") / id / _SOCKET))
    except OSError:
        connection.close()
        raise
    return connection


def token() -> str:
    """One for all of the user's viewers, kept so that a client's settings go on working."""
    state = os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state")
    path = Path(state, "adiff", "mcp-token")
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile("w", dir=path.parent) as fresh:
            print(os.urandom(32).hex(), file=fresh, flush=True)
            os.fsync(fresh.fileno())
            with contextlib.suppress(FileExistsError):  # another viewer was first
                os.link(fresh.name, path)
    if found := path.read_text("ascii", "ignore").strip():
        return found
    raise OSError(f"{path} is empty. Delete it, and a new token is made")


def advertise(common_dir: str, endpoint: bytes | None) -> None:
    """Write or remove a repository's `mcp.json`. A read-only repository goes without."""
    path = Path(common_dir, "adiff", "mcp.json")
    with contextlib.suppress(OSError):
        if endpoint is None:
            path.unlink()
        else:
            path.parent.mkdir(exist_ok=True)
            _replace(path, endpoint)


def _is_locked(folder: Path) -> bool:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    finally:
        os.close(descriptor)
    return False


def _replace(path: Path, content: bytes) -> None:
    """The new file can be read by this user alone."""
    with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as fresh:
        fresh.write(content)
    os.replace(fresh.name, path)
