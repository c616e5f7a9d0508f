"""A comparison for a process that is asked about the same diff again and again.

Git is still asked each time what has changed. Only the work that follows from that is spared.
"""

import os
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
        premises = self._tree_premises()
        return self._recall("tree", premises, lambda: super(WarmComparison, self).tree)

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

    def _tree_premises(self) -> object:
        # The snapshot may lean on unreachable objects, which a gc takes away.
        packs = os.stat(os.path.join(self._repo.common_dir, "objects", "pack")).st_mtime_ns
        return (self.state, packs) if self._view.worktree and self.state is not None else None
