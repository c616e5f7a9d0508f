"""Taking the reviewer's viewer to a place, once it is known that the place exists."""

import shlex

from msgspec.structs import replace

from gitreview.actions import comments, walkthroughs
from gitreview.actions.agents import discussion, viewers
from gitreview.actions.agents.projects import Desk, Project
from gitreview.actions.agents.viewers import Focus
from gitreview.actions.anchoring import repository_path
from gitreview.actions.pane import viewer_arguments
from gitreview.actions.session import Session
from gitreview.actions.views import BRANCH_VIEW
from gitreview.errors import NoViewer, ReviewError, UnselectableRange
from gitreview.review.walkthroughs import VIEW_PREFIX
from gitreview.text import split_lines


def focus_on_id(desk: Desk, id: str) -> Project:
    """A comment, a stop, a draft, a remark or a walkthrough."""
    for project in desk.readable:
        published = [each.walkthrough for each in walkthroughs.published(project.live)]
        if len(named := comments.ids_starting(id.removeprefix("walkthrough-"), published)) == 1:
            session = walkthroughs.in_view(project.live, VIEW_PREFIX + named[0])
            return _go(desk, replace(_at(desk, session), walkthrough=named[0]), session)
    project, kind, id = discussion.find(desk, id)
    if kind != "turn":
        return _go(desk, replace(_at(desk, project.session), thread=id), project.session)
    thread, _ = comments.find(project.live, id)
    view = thread.comment.view
    try:
        session = walkthroughs.in_view(project.session, view)
    except ReviewError:  # its commits are gone, and the thread is reachable in any view
        session = project.session
    walkthrough = view.removeprefix(VIEW_PREFIX) if thread.comment.stop else None
    return _go(
        desk, replace(_at(desk, session), thread=thread.id, walkthrough=walkthrough), session
    )


def focus_on_file(
    desk: Desk, project: Project, file: str | None, line: int | None, line_end: int | None
) -> Project:
    """With no file, the review itself."""
    session = project.session
    wish = _at(desk, session)
    if file is None:
        return _go(desk, wish, session)
    diff, path = session.diff, repository_path(session, file)
    if entry := diff.entries("new", [path]).get(path):
        blob: str | None = entry.blob
    elif path in diff.by_path or any(change.old_path == path for change in diff.files):
        change = diff.file(path)
        path, blob = change.path, change.blob or change.old_blob
        wish = replace(wish, side="new" if change.blob else "old")
    else:
        raise diff.unknown_file(path, "does not exist")
    if line or line_end:
        line, line_end = line or line_end or 0, line_end or line or 0
        count = len(split_lines(diff.content(blob) or b""))
        if not line <= line_end <= count:
            raise UnselectableRange(
                f"Lines {line} to {line_end} are not a range of {path}, which has {count}.",
                "Give lines within the file, or leave `line` out.",
                lines=count,
            )
    return _go(desk, replace(wish, file=path, line=line, line_end=line_end), session)


def _at(desk: Desk, session: Session) -> Focus:
    """In the tab that shows this review, else in any of its repository, else in a new one."""
    address, repo = viewers.address_of(session), session.repo
    if address.view == BRANCH_VIEW:
        address = replace(address, view=None)
    open_tabs = desk.viewer.tabs if desk.viewer else []
    tabs = [tab for tab in open_tabs if tab.common_dir == repo.common_dir]
    tabs.sort(key=lambda tab: (tab.shown.repo if tab.shown else tab.folder) != address.repo)
    return Focus(tabs[0].folder if tabs else repo.folder, address)


def _go(desk: Desk, wish: Focus, session: Session) -> Project:
    if desk.viewer is None:
        command = shlex.join(["adiff", *viewer_arguments(session)])
        raise NoViewer(
            "No viewer has this repository open.",
            f"Say in words what you meant to show, or ask the reviewer to run `{command}`.",
            command=command,
        )
    viewers.ask(desk.viewer, wish)
    return Project(session)
