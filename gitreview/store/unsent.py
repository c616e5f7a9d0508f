"""Half-typed text, kept beside the private repository so that it outlives a crash."""

import os
from pathlib import Path

import msgspec

from gitreview.git.repository import Repository


def read(repo: Repository, key: str) -> dict[str, str]:
    try:
        return msgspec.json.decode(_path(repo, key).read_bytes(), type=dict[str, str])
    except (OSError, msgspec.DecodeError):
        return {}


def write(repo: Repository, key: str, slot: str, text: str) -> None:
    texts = {name: kept for name, kept in {**read(repo, key), slot: text}.items() if kept}
    path = _path(repo, key)
    if not texts:
        path.unlink(missing_ok=True)
        return
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    fresh = path.with_suffix(f".{os.getpid()}")
    fresh.write_bytes(msgspec.json.encode(texts))
    fresh.replace(path)


def move(repo: Repository, old_key: str, key: str) -> None:
    for slot, text in (read(repo, old_key) | read(repo, key)).items():
        write(repo, key, slot, text)
    _path(repo, old_key).unlink(missing_ok=True)


def _path(repo: Repository, key: str) -> Path:
    return Path(repo.adiff_dir, "unsent", f"{key}.json")
