"""The private folder for what matters only while a process lives."""

import hashlib
import os
import stat
from pathlib import Path

from gitreview.git.repository import Repository


def runtime_folder(*parts: str) -> Path:
    """Raises OSError where there can be none.

    It is not under `$XDG_RUNTIME_DIR` or `$TMPDIR`, since an agent's sandbox changes or hides
    those, and the agent and the viewer must agree on it.
    """
    root = Path(os.environ.get("ADIFF_RUNTIME_DIR") or f"/tmp/adiff-{os.getuid()}")
    root.mkdir(mode=0o700, exist_ok=True)
    found = root.lstat()
    if not stat.S_ISDIR(found.st_mode) or found.st_uid != os.getuid() or found.st_mode & 0o077:
        raise PermissionError(f"{root} is not a folder that only this user can open")
    folder = root.joinpath(*parts)
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def repository_folder(repo: Repository) -> Path:
    return runtime_folder(hashlib.sha256(os.fsencode(repo.common_dir)).hexdigest()[:16])
