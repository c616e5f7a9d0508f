"""A comparison for a process that is asked about the same diff again and again.

Git is still asked each time what has changed. Only the work that follows from that is spared.
"""

import os
import stat
import time
from collections.abc import Callable
from functools import cached_property, partial
from typing import Any, TypeVar

from gitreview.actions.comparison import Comparison
from gitreview.actions.session import Session
from gitreview.diff.files import FileChange
from gitreview.diff.patch import Hunk
from gitreview.git.bases import Base

T = TypeVar("T")
Memory = dict[str, tuple[object, Any]]  # for each question, its last premises and answer
# A file that changed more recently could change again within one tick of its file system's clock.
_SETTLED_NANOSECONDS = 2 * 10**9


class WarmComparison(Comparison):
    """`memory` must go with the repository's scratch folder, which has the trees it names."""

    def __init__(self, session: Session, memory: Memory) -> None:
        super().__init__(session)
        self._memory = memory

    @cached_property
    def base(self) -> Base:
        session, repo = self._session, self._repo
        if self._view.base or session.address.base or session.review.base:
            return super().base
        premises = session.target, repo.branches, repo.symbolic_refs, repo.config.values
        return self._recall("base", premises, lambda: super(WarmComparison, self).base)

    @cached_property
    def tree(self) -> str:
        self.start()
        premises = self._worktree_state()
        return self._recall("tree", premises, lambda: super(WarmComparison, self).tree)

    @cached_property
    def files(self) -> list[FileChange]:
        return self._recall("files", self._sides(), lambda: super(WarmComparison, self).files)

    def patches(self, only: FileChange | None = None) -> list[tuple[FileChange, bytes]]:
        return self._recall("patches", (self._sides(), only), partial(super().patches, only))

    def hunks(self, change: FileChange) -> list[Hunk]:
        return self._recall("hunks", change, partial(super().hunks, change))

    def _recall(self, question: str, premises: object, work: Callable[[], T]) -> T:
        last = self._memory.get(question)
        if premises is None or last is None or last[0] != premises:
            last = self._memory[question] = premises, work()
        answer: T = last[1]
        return answer

    def _sides(self) -> tuple[str, str]:
        self.start()
        return self.base.commit, self.tree

    def _worktree_state(self) -> object:
        """All that a snapshot depends on, or None where that cannot be told."""
        view, repo = self._view, self._repo
        if not self._status or view.worktree != repo.root or not repo.root:
            return None
        listing = self._status.output()
        root = os.fsencode(repo.root)
        files = [_lstat(os.path.join(root, row[3:])) for row in listing.split(b"\0")[:-1]]
        if any(found and stat.S_ISDIR(found.st_mode) for found in files):
            return None  # a submodule's commit does not show in its folder's times
        # The snapshot may lean on unreachable objects, which a gc takes away.
        packs = os.path.join(repo.common_dir, "objects", "pack")
        files += map(_lstat, (os.path.join(repo.git_dir, "index"), packs))
        settled = time.time_ns() - _SETTLED_NANOSECONDS
        if any(found and found.st_ctime_ns > settled for found in files):
            return None
        marks = [f and (f.st_ino, f.st_size, f.st_mtime_ns, f.st_ctime_ns) for f in files]
        return view, repo.config.values, listing, marks


def _lstat(path: str | bytes) -> os.stat_result | None:
    try:
        return os.lstat(path)
    except OSError:
        return None
