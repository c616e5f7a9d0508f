"""Which reviews an MCP server's agent works on: its own folder's, and a viewer's tabs."""

import os
import re
import threading
from collections.abc import Iterator
from functools import cached_property

from msgspec.structs import replace

from gitreview.actions import walkthroughs
from gitreview.actions.agents import viewers
from gitreview.actions.agents.viewers import OpenProject, Tab, Viewer, running_viewers
from gitreview.actions.agents.warm import Memory, WarmComparison
from gitreview.actions.session import Address, Session, Store, locate, open_store
from gitreview.actions.views import BRANCH_VIEW
from gitreview.errors import (
    NotARepository,
    NoViewer,
    ReviewError,
    StoreUnreadable,
    UnknownProject,
    ViewerBusy,
)
from gitreview.review.walkthroughs import VIEW_PREFIX
from gitreview.text import name_text

Identity = tuple[str, str]  # a repository's common git folder, and a review's key
_ACTIVITY_CHARACTERS = 200


class Project:
    """One branch's review, in the view that is on screen if any is."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.identity: Identity = (session.repo.common_dir, session.key)
        self.folder = session.target.worktree or session.repo.folder
        self.path = name_text(os.fsencode(self.folder))
        self.name = os.path.basename(self.path)
        if not session.target.worktree:
            self.name += "@" + (session.view.name if self._is_pull else session.target.name)

    @cached_property
    def live(self) -> Session:
        """The code as the agent would edit it, whichever commit the reviewer is looking at."""
        session = self.session
        if session.view.name == BRANCH_VIEW or (self._is_pull and not session.target.worktree):
            return session
        return session.viewing()

    @property
    def _is_pull(self) -> bool:
        return self.session.view.name.startswith("pr:")


class Workspace:
    """What one server remembers between calls, which may run in several threads at once."""

    def __init__(self, folder: str | None = None, viewer_id: str | None = None) -> None:
        self.folder, self.viewer_id = folder, viewer_id
        self.opened: list[Address] = []  # by the agent, besides its own folder
        self.seen: dict[Identity, Address] = {}
        self.feedback: dict[Identity, int] = {}  # the last count of each review
        self.lock = threading.Lock()
        self._stores: dict[str, Store] = {}
        self._memories: dict[object, Memory] = {}

    def store(self, folder: str) -> Store:
        """Read afresh, but with its git processes and parsed events still warm."""
        with self.lock:
            kept = self._stores.get(folder)
            if kept is None or not all(map(os.path.isdir, (kept.repo.git_dir, kept.repo.folder))):
                if kept:
                    self._stores.pop(folder).close()
                kept = open_store(Address(repo=folder))
                self._stores[folder] = kept
                return kept
        return kept.renewed()

    def project(self, store: Store, address: Address) -> Project:
        session = locate(store, address, "agent")
        memory = self._memories.setdefault((store.repo.folders, session.key), {})
        session.diff = WarmComparison(session, memory)
        return Project(session)

    def follow(self, repo: str | None, port: int | None) -> Viewer:
        """From now on, work on what one viewer has open."""
        running = running_viewers()
        matches = [
            (viewer, tabs[0])
            for viewer in running
            if port in (None, viewer.port) and (tabs := _tabs_named(viewer, repo))
        ]
        if len(matches) != 1:
            asked = repo if repo is not None else f"port {port}"
            raise NoViewer(
                f"{len(matches) or 'No'} running viewers match {asked}.",
                "Give the `port` or the whole `repo` path of one that list_instances shows.",
                known=[f"{v.tabs[v.current].folder} (port {v.port})" for v in running],
            )
        # The folder is what remains once that viewer is closed.
        viewer, tab = matches[0]
        self.viewer_id, self.folder, self.opened = viewer.id, tab.folder, []
        return viewer

    def close(self) -> None:
        for store in list(self._stores.values()):
            store.close()


class Desk:
    """The workspace as one call finds it."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.running = running_viewers()
        self._stores: dict[str, Store] = {}
        self._unopened: list[str] = []

    @cached_property
    def viewer(self) -> Viewer | None:
        """The one that is followed, else the last used that has the agent's repository open."""
        if self._followed or self._own is None:
            return self._followed
        repo = self._own.repo
        here = [
            (not tab.shown or tab.shown.repo != repo.folder, tab.folder != repo.folder, rank)
            for rank, viewer in enumerate(self.running)
            for tab in viewer.tabs
            if tab.common_dir == repo.common_dir
        ]
        return self.running[min(here)[2]] if here else None

    @cached_property
    def projects(self) -> list[Project]:
        """The first is the one that a call acts on unless it names another."""
        viewer, workspace = self.viewer, self.workspace
        tabs = [viewer.tabs[viewer.current], *viewer.tabs] if viewer else []
        on_screen = [tab.shown or Address(repo=tab.folder) for tab in tabs]
        own = [Address(repo=self._own.repo.folder)] if self._own and not self._followed else []
        opened = {a: self._try(a) for a in dict.fromkeys([*on_screen, *own, *workspace.opened])}
        mine = [p for address in [*own, *workspace.opened] if (p := opened[address])]
        shown = [p for a in on_screen if (p := opened[a]) and self._is_for_this_agent(p, mine)]
        if mine and not (shown and shown[0] is opened[on_screen[0]]):
            shown.insert(0, next((p for p in shown if p.identity == mine[0].identity), mine[0]))
        unique: dict[Identity, Project] = {}
        for project in [*shown, *mine]:
            unique.setdefault(project.identity, project)
        if not unique:
            raise NotARepository(
                " ".join(self._unopened) or "This server was not started in a git repository.",
                "Call open_project with the path of the repository that you work in, "
                "or list_instances and use_instance to follow the reviewer's viewer.",
            )
        workspace.seen.update({p.identity: _address(p) for p in unique.values()})
        return list(unique.values())

    def project(
        self, name: Project | str | None = None, view: str | None = None, file: str | None = None
    ) -> Project:
        """The one that is named, else that an absolute path is in, else the current one."""
        holders = [p for p in self.projects if file and file.startswith(p.folder + os.sep)]
        project = max(holders, key=lambda each: len(each.folder), default=self.projects[0])
        project = self._named(name) if isinstance(name, str) else name or project
        view = view or _unless_outdated(project.session)
        view = re.sub("^walkthrough-", VIEW_PREFIX, view)  # as a comment's `source` spells it
        if view == project.session.view.name:
            return project
        address = replace(_address(project), view=view)
        other = self.workspace.project(project.session.store, address)
        self._include(other)
        return other

    def include_pull(self, project: Project, number: int) -> None:
        """So that its threads are among the comments. Another worktree's has its own agent."""
        address = replace(_address(project), view=f"pr:{number}")
        pull = self.workspace.project(project.session.store, address)
        if not pull.session.target.worktree:
            self._include(pull)

    @cached_property
    def readable(self) -> list[Project]:
        """The projects whose reviews can be read. `damage` names the others."""
        return [project for project in self.projects if self._loads(project)]

    def require_readable(self) -> list[Project]:
        """A review that cannot be read must not pass for one with nothing in it."""
        if not self.readable:
            raise StoreUnreadable(
                " ".join(self.damage()), "Ask the reviewer to run `adiff store check`."
            )
        return self.readable

    def damage(self) -> list[str]:
        damaged = [
            f"{project.name}: part of {log.place.ref} cannot be read, and was skipped."
            for project in self.readable
            for log in project.session.loaded.logs
            if log.problems or any(not line.from_newer_build for _, line in log.skipped())
        ]
        return [*self._unopened, *damaged]

    def recent(self) -> Iterator[Project]:
        """The readable projects, then those that the reviewer has left since an earlier call."""
        yield from self.require_readable()
        for identity, address in list(self.workspace.seen.items()):
            if all(identity != project.identity for project in self.projects):
                project = self._try(address)
                if project and self._loads(project):
                    yield project

    def open(self, path: str) -> tuple[Project, bool]:
        """Add a repository or a worktree. Also says whether a viewer now has it as a tab."""
        start = self._own.repo.folder if self._own else self.workspace.folder
        start = start or self.projects[0].folder
        found = open_store(Address(repo=os.path.join(start, os.path.expanduser(path))))
        found.close()
        address = Address(repo=found.repo.folder)
        project = self.workspace.project(self._store(found.repo.folder), address)
        if address not in self.workspace.opened:
            self.workspace.opened.append(address)
        if self.viewer is None:
            return project, False
        try:
            viewers.ask(self.viewer, OpenProject(found.repo.folder))
        except (NoViewer, ViewerBusy):
            return project, False
        return project, True

    def tell(self, doing: str, file: str | None = None) -> bool:
        """Show what the agent is doing in the viewer, and say whether there is one."""
        if self.viewer:
            words = " ".join(doing.split())[:_ACTIVITY_CHARACTERS]
            viewers.tell_activity(self.viewer, words, file and file[-_ACTIVITY_CHARACTERS:])
        return self.viewer is not None

    @cached_property
    def _followed(self) -> Viewer | None:
        return next((v for v in self.running if v.id == self.workspace.viewer_id), None)

    @cached_property
    def _own(self) -> Store | None:
        try:
            store = self._store(self.workspace.folder) if self.workspace.folder else None
        except NotARepository:
            return None
        if store:
            self._stores[store.repo.folder] = store
        return store

    def _include(self, project: Project) -> None:
        """A pull request is a review of its own."""
        if all(project.identity != each.identity for each in self.projects):
            self.workspace.opened.append(_address(project))

    def _is_for_this_agent(self, shown: Project, mine: list[Project]) -> bool:
        """One viewer goes from branch to branch, and each worktree may have its own agent."""
        if self._followed or any(shown.identity == each.identity for each in mine):
            return True
        assert self._own and self.viewer
        repo = self._own.repo
        if shown.identity[0] == repo.common_dir and shown.session.target.worktree:
            return False
        return any(tab.folder == repo.folder for tab in self.viewer.tabs)

    def _store(self, folder: str) -> Store:
        if folder not in self._stores:
            self._stores[folder] = self.workspace.store(folder)
        return self._stores[folder]

    def _try(self, address: Address) -> Project | None:
        try:
            return self.workspace.project(self._store(address.repo or ""), address)
        except ReviewError as error:
            if address.view and not address.view.startswith("pr:"):
                return self._try(replace(address, view=None))  # its commits may be gone
            self._unopened.append(error.message)
            return None

    def _loads(self, project: Project) -> bool:
        try:
            project.live.reload_review()
        except StoreUnreadable as error:
            self._unopened.append(f"{project.name}: {error.message}")
            return False
        project.session.loaded = project.live.loaded
        return True

    def _named(self, name: str) -> Project:
        path = os.path.realpath(name) if os.path.isabs(name) else None
        by_name = [project for project in self.projects if project.name == name]
        by_path = [project for project in self.projects if project.folder == path]
        by_path.sort(key=lambda project: project.session.target.worktree is None)
        if len(by_name) == 1 or by_path:
            return (by_path or by_name)[0]
        raise UnknownProject(
            f"{len(by_name)} open projects are called {name}."
            if by_name
            else f"No open project is called {name[:200]}.",
            "Give one of `known` as `project`, or call open_project with its path first.",
            known=[p.path for p in by_name] or [project.name for project in self.projects],
        )


def _address(project: Project) -> Address:
    return viewers.address_of(project.session)


def _unless_outdated(session: Session) -> str:
    """The view's name. A walkthrough whose code has been edited gives way to what it describes."""
    name = session.view.name
    if name.startswith(VIEW_PREFIX):
        walkthrough = walkthroughs.find(session, name)
        live = walkthroughs.described(session, walkthrough)
        if live and not walkthroughs.has_same_changes(live, walkthrough):
            return live.view.name
    return name


def _tabs_named(viewer: Viewer, repo: str | None) -> list[Tab]:
    """By a path, or by the last parts of one."""
    if repo is None:
        return [viewer.tabs[viewer.current]]
    path = os.path.expanduser(repo)
    if os.path.isabs(path):
        return [tab for tab in viewer.tabs if tab.folder == os.path.realpath(path)]
    return [tab for tab in viewer.tabs if tab.folder.endswith("/" + path.strip("/"))]
