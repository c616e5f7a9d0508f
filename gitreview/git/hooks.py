"""Putting our `pre-push` hook where git looks, and understanding the push that runs it."""

import contextlib
import os
import re
from pathlib import Path

from gitreview.git.repository import Repository
from gitreview.resources import bundled

_SIGNATURE = b"Installed by `adiff share enable`"
_DRY_RUN = re.compile(r"--dr[-a-z]*|-[a-mp-z46]*n.*")  # git takes `--dry`, and `-n` among others


class PrePush:
    """Its folder may serve many repositories, so the hook stays until the last lets go of it."""

    def __init__(self, repo: Repository) -> None:
        folder = repo.git.run("rev-parse", "--path-format=absolute", "--git-path", "hooks")
        self.path = Path(os.fsdecode(folder[:-1]), "pre-push")
        self._earlier = self.path.with_suffix(".before-adiff")
        self._users = self.path.with_suffix(".adiff-users")
        self._user = os.fsencode(repo.common_dir)
        self._is_shared = not any(map(self.path.is_relative_to, (repo.common_dir, repo.folder)))

    @property
    def is_installed(self) -> bool:
        return self.path.is_file() and _SIGNATURE in self.path.read_bytes()

    def install(self) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        fresh = self.path.with_suffix(".adiff-new")
        fresh.write_bytes((bundled("hooks") / "pre-push").read_bytes())
        fresh.chmod(0o755)
        if os.path.lexists(self.path) and not self.is_installed:
            if os.path.lexists(self._earlier):  # another tool has written over ours since
                self._earlier.rename(f"{self._earlier}.{self._earlier.lstat().st_mtime_ns}")
            self.path.rename(self._earlier)
        fresh.replace(self.path)
        if self._is_shared:
            self._users.write_bytes(b"\n".join([*self._other_users(), self._user]))

    def remove(self) -> None:
        if others := self._other_users():
            self._users.write_bytes(b"\n".join(others))
            return
        self._users.unlink(missing_ok=True)
        if self.is_installed:
            self.path.unlink()
            with contextlib.suppress(FileNotFoundError):
                self._earlier.rename(self.path)

    def _other_users(self) -> list[bytes]:
        users = self._users.read_bytes().split(b"\n") if self._users.exists() else []
        return [user for user in users if user != self._user and os.path.isdir(user)]


def is_inside_a_real_push() -> bool:
    """Git tells a hook nothing of `--dry-run` or `--mirror`, so its command line is read."""
    import psutil

    with contextlib.suppress(psutil.Error):
        for parent in psutil.Process().parents():
            words = parent.cmdline()
            if parent.name() in ("git", "git-push") and any(w.endswith("push") for w in words):
                return not any(_DRY_RUN.fullmatch(w) or w.startswith("--mi") for w in words)
    return False
