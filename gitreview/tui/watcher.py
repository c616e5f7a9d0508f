"""Noticing edits, commits and fetches, in a thread of its own."""

import os
import sys
import threading
from collections.abc import Callable, Iterator

from gitreview.actions import watching
from gitreview.actions.session import Session
from gitreview.errors import ReviewError

# macOS watches a whole tree at no cost. Linux needs a watch for each folder, so there
# those that git ignores are left out.
_WHOLE_TREES = sys.platform == "darwin"
_STEP_MS, _GATHER_MS = 35, 30
_POLL_SECONDS = 2
_GIT_STATE = (
    *("HEAD", "index", "config", "packed-refs", "refs", "reftable", "worktrees", "shallow"),
    "rebase-",
)
_CONVERSATION = ("refs/adiff", "refs/notes")


class Watcher:
    """`changed` is told whether the code may have changed, and which files were edited.

    It is told of none where git was at work too, as in a checkout.
    """

    def __init__(
        self,
        session: Session,
        worktrees: frozenset[str],
        changed: Callable[[bool, list[str]], None],
    ) -> None:
        self.subject = session.repo.common_dir, worktrees
        self._session, self._worktrees, self._changed = session, worktrees, changed
        self._stopped = threading.Event()
        threading.Thread(target=self._run, daemon=True).start()

    def stop(self) -> None:
        self._stopped.set()

    def _run(self) -> None:
        while not self._stopped.is_set():
            try:
                self._watch()
            except (OSError, RuntimeError, UnicodeError, ReviewError):
                # Out of watches, say, or a folder went while it was being listed.
                if not self._stopped.wait(_POLL_SECONDS):
                    self._changed(True, [])

    def _watch(self) -> None:
        """Until the set of folders changes."""
        from watchfiles._rust_notify import RustNotify

        ignored = {
            os.path.join(worktree, folder)
            for worktree in filter(os.path.isdir, self._worktrees)
            for folder in watching.ignored_folders(self._session, worktree)
        }
        roots = [*watching.git_folders(self._session), *((w, True) for w in self._worktrees)]
        folders = {each for root, deep in roots for each in _folders(root, deep, ignored)}
        inside_ignored = tuple(folder + os.sep for folder in ignored)
        with RustNotify(list(folders), False, False, 0, _WHOLE_TREES, True) as notify:
            self._changed(True, [])  # whatever happened before now was not seen
            while isinstance(events := notify.watch(_GATHER_MS, _STEP_MS, 0, self._stopped), set):
                paths = {
                    path for _, path in events if not (path + os.sep).startswith(inside_ignored)
                }
                kinds = {self._is_code(path) for path in paths} - {None}
                if kinds:
                    self._changed(True in kinds, self._edited(paths))
                made = (path for change, path in events if change == 1 and path in paths)
                if not _WHOLE_TREES and any(map(_is_folder, made)):
                    return

    def _edited(self, paths: set[str]) -> list[str]:
        if any(path.startswith(self.subject[0] + os.sep) and self._is_code(path) for path in paths):
            return []
        return [
            path.removeprefix(root)
            for root in (worktree + os.sep for worktree in self._worktrees)
            for path in paths
            if path.startswith(root)
        ]

    def _is_code(self, path: str) -> bool | None:
        """None for what is of no interest, such as git's locks."""
        name = path.removeprefix(self.subject[0] + os.sep)
        if name == path:
            return True
        if name.endswith(".lock") or not name.startswith(_GIT_STATE):
            return None
        return not name.startswith(_CONVERSATION)


def _is_folder(path: str) -> bool:
    return os.path.isdir(path) and not os.path.islink(path)


def _folders(root: str, deep: bool, ignored: set[str]) -> Iterator[str]:
    for folder, inner, _ in os.walk(root):
        yield folder
        wanted = deep and not _WHOLE_TREES
        inner[:] = [
            name
            for name in inner
            if wanted and name != ".git" and name.isprintable()
            if os.path.join(folder, name) not in ignored
        ]
