"""Which key a branch's review is under, as git's config remembers it across renames."""

import os

from gitreview.git.checkouts import Target
from gitreview.git.repository import Repository
from gitreview.store import locks
from gitreview.store.layout import KEY, review_key
from gitreview.text import name_bytes

_VARIABLE = "adiffreview"
_ATTEMPTS = 80


def bound_key(repo: Repository, target: Target) -> str | None:
    key = repo.config.get(f"branch.{target.name}.{_VARIABLE}") if target.is_local_branch else None
    return key if key and KEY.fullmatch(key) else None


def former_key(repo: Repository, target: Target) -> str | None:
    """The key from before a rename. `git branch --copy` leaves the review with the original."""
    key = bound_key(repo, target)
    if key is None or key == review_key(target.name):
        return None
    still_owned = any(review_key(name) == key for name in claimants(repo, key))
    return None if still_owned else key


def bindings(repo: Repository) -> dict[str, str]:
    return repo.config.subsections("branch", _VARIABLE)


def claimants(repo: Repository, key: str) -> list[str]:
    """The branches whose config names this key."""
    return [name for name, bound in bindings(repo).items() if bound == key]


def bind(repo: Repository, branch: str, key: str) -> bool:
    """Whether the config now has the key. Without it only following a rename is lost."""
    name, setting = f"branch.{branch}.{_VARIABLE}", name_bytes(f"branch.{branch}.adiffReview")
    lock = os.path.join(repo.common_dir, "config.lock")
    for _ in range(_ATTEMPTS):
        if repo.git.start("config", "--local", "--replace-all", setting, key).result().code == 0:
            repo.config.values[name] = [key]
            return True
        if not os.path.exists(lock):
            break
        locks.wait_or_clear(repo, lock)
    return False
