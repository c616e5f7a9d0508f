"""The viewer's ties to other processes: the doorbells, the watcher, and agents' requests."""

import contextlib
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from gitreview.actions import watching
from gitreview.errors import as_review_error
from gitreview.tui.commands import projects
from gitreview.tui.state import Notice, State, Tab
from gitreview.tui.watcher import Watcher
from gitreview.tui.workers import Workers

if TYPE_CHECKING:
    from gitreview.actions.agents.link import Link, Request

_LISTENING_CHECK_SECONDS = 3  # an agent that is killed rings no bell


class Links:
    def __init__(self, state: State, workers: Workers) -> None:
        self._state, self._workers = state, workers
        self._watcher: Watcher | None = None
        self._link: Link | None = None
        self.bells: dict[watching.Doorbell, Tab] = {}

    def meet_agents(self) -> None:
        """Where that is impossible the viewer still works, and so do the agents' other tools."""
        from gitreview.actions.agents.link import Link

        with contextlib.suppress(OSError):
            self._link = Link()
            self._link.serve_http(int(self._state.preferences["mcpPort"]))

    def sources(self) -> list["watching.Doorbell | Link"]:
        return [*self.bells, *([self._link] if self._link else [])]

    def keep_up(self) -> None:
        """Listen to every tab, and watch the folders of what is on screen."""
        state, tab = self._state, self._state.tab
        for bell in [bell for bell, owner in self.bells.items() if owner not in state.tabs]:
            bell.close()
            self.bells.pop(bell).session.close()
        for each in state.tabs:
            if each not in self.bells.values():
                self.bells[watching.doorbell(each.session)] = each
        self._publish()
        if tab.review:
            worktrees = [tab.review.session.view.worktree]
        else:
            worktrees = [entry.worktree for entry in tab.home.branches or []]
        watched = frozenset(filter(None, worktrees))
        if not self._watcher or self._watcher.subject != (tab.session.repo.common_dir, watched):
            if self._watcher:
                self._watcher.stop()
            self._watcher = Watcher(tab.session, watched, partial(self._changed, tab))

    def _changed(self, tab: Tab, code: bool, edited: list[str]) -> None:
        self._workers.post(partial(tab.go_stale, code=code, edited=edited))

    def patience(self) -> float | None:
        review = self._state.tab.review
        return _LISTENING_CHECK_SECONDS if review and review.snapshot.listening else None

    def answer(self, ready: Sequence[object]) -> bool:
        """Says whether there is news."""
        rung = [tab for bell, tab in self.bells.items() if bell in ready and bell.wait(0)]
        tab = self._state.tab
        if not ready and tab.review and tab.review.snapshot.listening:
            rung += [] if watching.is_listening(tab.review.session) else [tab]
        for request in self._link.requests() if self._link and self._link in ready else ():
            self._serve(request)
        for each in rung:
            each.go_stale(code=False)
        return bool(rung)

    def _publish(self) -> None:
        if self._link:
            from gitreview.actions.agents.viewers import tab_of

            tabs = self._state.tabs
            shown = [
                tab_of(tab.session, tab.review.session if tab.review else None) for tab in tabs
            ]
            self._link.publish(shown, tabs.index(self._state.tab))

    def _serve(self, request: "Request") -> None:
        from gitreview.actions.agents.viewers import Activity, Focus

        def done(*_: object) -> None:
            self._publish()
            request.done()

        def refuse(error: Exception) -> None:
            request.refuse(as_review_error(error).message)

        state, wish = self._state, request.wish
        if isinstance(wish, Activity):
            state.activity = Notice(
                " · ".join(filter(None, (wish.text, wish.file))), "", wish.until
            )
            request.done()
        elif isinstance(wish, Focus):
            projects.focus(state, wish, request, done)
        else:
            projects.open_tab(state, wish.folder, done, refuse)

    def close(self) -> None:
        if self._link:
            self._link.close()
        if self._watcher:
            self._watcher.stop()
        for bell, tab in self.bells.items():
            bell.close()
            tab.session.close()
