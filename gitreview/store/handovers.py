"""What a hook has told each of an agent's conversations, and which hook is the one that waits.

Both are in the runtime folder, so each function raises OSError where there is none.
"""

import contextlib
import fcntl
import hashlib
import os
from collections.abc import Iterator
from pathlib import Path

from gitreview.git.repository import Repository
from gitreview.store.runtime import repository_folder


@contextlib.contextmanager
def told(repo: Repository, conversation: str) -> Iterator[set[str]]:
    """The wordings that it has been told, to add to. One hook at a time holds them."""
    with open(_file(repo, conversation, "told"), "a+") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        file.seek(0)
        before = set(file.read().split())
        yield (after := set(before))
        file.write("".join(wording + "\n" for wording in after - before))


class Watch:
    """The right to wait in one worktree. The newest claim holds it, so waiters never pile up."""

    def __init__(self, repo: Repository) -> None:
        self._file, self._token = _file(repo, repo.folder, "watch"), os.urandom(8).hex()
        claim = self._file.with_suffix("." + self._token)
        claim.write_text(self._token)
        claim.replace(self._file)

    def is_held(self) -> bool:
        with contextlib.suppress(OSError):
            return self._file.read_text() == self._token
        return False


def _file(repo: Repository, name: str, kind: str) -> Path:
    return repository_folder(repo) / f"{hashlib.sha256(os.fsencode(name)).hexdigest()[:16]}.{kind}"
