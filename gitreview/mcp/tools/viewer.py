"""The tools that reach the reviewer's viewer."""

from typing import Annotated

from msgspec import Meta, Struct

from gitreview.actions.agents import focusing
from gitreview.actions.agents.projects import Desk
from gitreview.actions.agents.viewers import Viewer
from gitreview.errors import BadOption
from gitreview.mcp.catalog import (
    A_PATH,
    Call,
    File,
    LastLine,
    Line,
    NoArguments,
    ProjectName,
    ViewName,
    tool,
)


class Place(Struct):
    id: Annotated[str, Meta(description="Of a comment, a stop or a walkthrough")] | None = None
    file: File | None = None
    line: Line | None = None
    line_end: LastLine | None = None
    review: ViewName | None = None
    project: ProjectName | None = None


class Focused(Struct):
    project: str
    review: str


class Folder(Struct):
    path: Annotated[
        str, Meta(pattern=A_PATH, description="Any folder of it, best as an absolute path")
    ]


class Opened(Struct):
    project: str
    path: str
    branch: str
    shown: bool


class Doing(Struct):
    focus: Annotated[str, Meta(min_length=1, description="What you are doing, in a few words")]
    file: File | None = None


class Reported(Struct):
    shown: bool


class Instance(Struct):
    repo: str
    projects: list[str]
    port: int | None
    pid: int
    in_use: bool


class Instances(Struct):
    instances: list[Instance]


class Choice(Struct):
    repo: (
        Annotated[str, Meta(pattern=A_PATH, description="A repository's path, or its last folders")]
        | None
    ) = None
    port: Annotated[int, Meta(description="The `port` that list_instances gives")] | None = None


@tool(
    "reads",
    "showing you something",
    """
    Move the reviewer's viewer to a place, when they ask where something is. Give either `id`, or
    `file` with optional `line`, `line_end` and `review`. A file that has not changed opens whole.
    `review` alone opens that view, and for pr:NUMBER the pull request's page.

    It needs a running viewer (`viewer` in review_status), and is refused while the reviewer is
    writing or answering a dialog: then say it in words instead.
    """,
)
def focus(call: Call, asked: Place) -> Focused:
    desk, has_lines = call.desk, bool(asked.line or asked.line_end)
    if bool(asked.id) == bool(asked.file or asked.review) or (has_lines and not asked.file):
        raise BadOption(
            "That does not name one place.",
            "Give either `id` alone, or `file` with any of `line`, `line_end` and `review`, "
            "or `review` alone.",
        )
    if asked.id:
        project = focusing.focus_on_id(desk, asked.id)
    else:
        project = desk.project(asked.project, asked.review, asked.file)
        focusing.focus_on_file(desk, project, asked.file, asked.line, asked.line_end)
    return Focused(project.name, project.session.view.name)


@tool(
    "reads",
    "opening a project",
    """
    Add another git repository or worktree to the review. Call it for each one that you changed
    besides the one you started in. From then on its comments come with the others, and other tools
    take its name as `project`. If a viewer is running it opens there as a tab, behind the one that
    the reviewer is reading, and `shown` is true.
    """,
)
def open_project(call: Call, asked: Folder) -> Opened:
    project, shown = call.desk.open(asked.path)
    return Opened(project.name, project.path, project.session.target.name, shown)


@tool(
    "reads",
    None,
    """
    Tell the reviewer what you are doing, in their viewer's status bar, for 45 seconds. Other tool
    calls show there by themselves, so use this before a longer stretch of editing or testing. With
    no viewer it does nothing, and `shown` is false.
    """,
)
def report_activity(call: Call, asked: Doing) -> Reported:
    return Reported(call.desk.tell(asked.focus, asked.file))


@tool(
    "reads",
    None,
    """
    List the reviewer's running viewers, in any repository. A viewer on your own repository is used
    by itself, so you need this only when the reviewer is looking at another.
    """,
    stdio_only=True,
)
def list_instances(call: Call, asked: NoArguments) -> Instances:
    return Instances([_instance(call.desk, viewer) for viewer in call.desk.running])


@tool(
    "reads",
    None,
    """
    Follow one of the viewers that list_instances gives, by `repo` or `port`, for the rest of this
    session. Every tool then acts on what that viewer has open, in place of your own repository.
    """,
    stdio_only=True,
)
def use_instance(call: Call, asked: Choice) -> Instance:
    if asked.repo is None and asked.port is None:
        raise BadOption("No viewer is named.", "Give `repo` or `port`, from list_instances.")
    viewer = call.desk.workspace.follow(asked.repo, asked.port)
    return _instance(Desk(call.desk.workspace), viewer)


def _instance(desk: Desk, viewer: Viewer) -> Instance:
    folders = [tab.folder for tab in viewer.tabs]
    in_use = desk.viewer is not None and desk.viewer.id == viewer.id
    return Instance(folders[viewer.current], folders, viewer.port, viewer.pid, in_use)
