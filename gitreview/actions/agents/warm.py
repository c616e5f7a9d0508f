"""A comparison for a process that is asked about the same diff again and again.

Git is still asked each time what has changed. Only the work that follows from that is spared.
"""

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

    def patches(self, only: FileChange | None = None) -> list[tuple[FileChange, bytes]]:
        premises = self.state and (self.state, self.base.commit, only)
        return self._recall("patches", premises, partial(super().patches, only))

    def hunks(self, change: FileChange) -> list[Hunk]:
        return self._recall("hunks", change, partial(super().hunks, change))

    def _recall(self, question: str, premises: object, work: Callable[[], T]) -> T:
        last = self._memory.get(question)
        if premises is None or last is None or last[0] != premises:
            last = self._memory[question] = premises, work()
        answer: T = last[1]
        return answer
