"""Who is waiting on a review, how to wake them, and what an agent has picked up.

All of it is a courtesy: where there is no runtime folder, waiters poll and nothing is lost.
"""

import contextlib
import errno
import os
import select
from collections.abc import Iterable, Iterator
from pathlib import Path

from gitreview.git.repository import Repository
from gitreview.store.runtime import repository_folder

VIEWER = "viewer"
_AGENT = "agent."


class Doorbell:
    """A named pipe that writers ring. It has a reader for exactly as long as its owner lives.

    With a review's key it is an agent's, and counts as listening to that review.
    """

    def __init__(self, repo: Repository, key: str | None = None) -> None:
        self._repo, self._is_agent = repo, key is not None
        self._path: Path | None = None
        try:
            folder = repository_folder(repo)
            unique = os.urandom(6).hex()
            os.mkfifo(folder / unique, 0o600)
            self._reading = self._writing = os.open(folder / unique, os.O_RDWR | os.O_NONBLOCK)
            role = _AGENT + key if key else VIEWER
            self._path = (folder / unique).rename(folder / f"{role}.{unique}.bell")
        except OSError:
            self._reading, self._writing = os.pipe()
            os.set_blocking(self._reading, False)
        self._tell_viewers()

    def fileno(self) -> int:
        return self._reading

    def ring(self) -> None:
        """Wake this bell's own waiter, from another thread."""
        with contextlib.suppress(BlockingIOError):
            os.write(self._writing, b".")

    def wait(self, seconds: float) -> bool:
        """Whether it rang. With no time to wait, this only clears it."""
        if rang := bool(select.select([self._reading], [], [], seconds)[0]):
            with contextlib.suppress(BlockingIOError):
                os.read(self._reading, 65536)
        return rang

    def close(self) -> None:
        if self._path:
            self._path.unlink(missing_ok=True)
        for descriptor in {self._reading, self._writing}:
            os.close(descriptor)
        self._tell_viewers()

    def _tell_viewers(self) -> None:
        if self._is_agent:
            ring(self._repo, VIEWER)


def ring(repo: Repository, role: str = "") -> None:
    for _, descriptor in _open_bells(repo, role):
        with contextlib.suppress(OSError):
            os.write(descriptor, b".")


def listened_to(repo: Repository) -> set[str]:
    """The keys of the reviews that an agent is waiting on."""
    return {name.split(".")[1] for name, _ in _open_bells(repo, _AGENT)}


def record_pickup(repo: Repository, key: str, wordings: Iterable[str]) -> None:
    if new := set(wordings) - picked_up(repo, key):
        with contextlib.suppress(OSError), open(_receipts(repo, key), "a") as receipts:
            receipts.write("".join(wording + "\n" for wording in new))
        ring(repo, VIEWER)


def picked_up(repo: Repository, key: str) -> set[str]:
    """The wordings that an agent has been handed."""
    try:
        return set(_receipts(repo, key).read_text().split())
    except OSError:
        return set()


def _receipts(repo: Repository, key: str) -> Path:
    return repository_folder(repo) / f"{key}.taken"


def _open_bells(repo: Repository, role: str) -> Iterator[tuple[str, int]]:
    try:
        folder = repository_folder(repo)
        names = [n for n in os.listdir(folder) if n.startswith(role) and n.endswith(".bell")]
    except OSError:
        return
    for name in names:
        try:
            descriptor = os.open(folder / name, os.O_WRONLY | os.O_NONBLOCK)
        except OSError as error:
            if error.errno == errno.ENXIO:  # its owner was killed
                (folder / name).unlink(missing_ok=True)
            continue
        try:
            yield name, descriptor
        finally:
            os.close(descriptor)
