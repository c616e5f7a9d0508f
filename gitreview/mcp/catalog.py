"""The tools that the server runs on, and that the schemas and the reference come from."""

import importlib
import inspect
import threading
import traceback
from collections.abc import Callable
from typing import Annotated, Any, Literal, TypeVar, get_type_hints

import msgspec
from msgspec import Meta, Struct

from gitreview import schema
from gitreview.actions.agents.projects import Desk, Workspace
from gitreview.errors import BadOption, ReviewError, Unexpected, as_review_error
from gitreview.mcp import remedies

Handler = TypeVar("Handler", bound=Callable[..., Struct])
Effect = Literal["reads", "adds", "replaces"]

A_PATH = r"^[^\x00]+$"
Cursor = Annotated[str, Meta(description="The `next_cursor` of the page before")]
File = Annotated[str, Meta(description="A path from the repository's root")]
Line = Annotated[
    int, Meta(ge=1, description="A line of the file as it is after the change, from 1")
]
LastLine = Annotated[int, Meta(ge=1, description="The last line of a range, inclusive")]
ProjectName = Annotated[
    str,
    Meta(
        pattern=A_PATH,
        description="A name or path from review_status's `projects`. Default: the current one",
    ),
]
ViewName = Annotated[
    str,
    Meta(
        description="branch (all of the branch's work, uncommitted too), working (uncommitted "
        "only), commit:REV, range:OLDEST..NEWEST, against:REV, pr:NUMBER or walkthrough:ID. "
        "Default: what the reviewer has open, else branch"
    ),
]

_SUBJECTS = ("reading", "comments", "walkthroughs", "viewer")


class Call(Struct):
    desk: Desk
    cancelled: threading.Event


class Tool(Struct, frozen=True):
    name: str
    description: str
    run: Callable[[Call, Any], Struct]
    arguments: type[Struct]
    result: type[Struct]
    effect: Effect
    doing: str | None  # what the viewer's status bar says
    stdio_only: bool
    online: bool

    def schema_name(self, direction: Literal["input", "output"]) -> str:
        return f"mcp/{self.name}.{direction}"


class NoArguments(Struct):
    pass


_declared: dict[str, Tool] = {}


def tool(
    effect: Effect,
    doing: str | None,
    description: str,
    *,
    stdio_only: bool = False,
    online: bool = False,
) -> Callable[[Handler], Handler]:
    """Declare a tool, named as its handler is, which takes a `Call` and a Struct of arguments."""

    def declare(run: Handler) -> Handler:
        _, arguments, result = get_type_hints(run).values()
        paragraphs = inspect.cleandoc(description).split("\n\n")
        text = "\n\n".join(" ".join(paragraph.split()) for paragraph in paragraphs)
        name = run.__name__
        _declared[name] = Tool(
            name, text, run, arguments, result, effect, doing, stdio_only, online
        )
        return run

    return declare


def all_tools() -> dict[str, Tool]:
    for subject in _SUBJECTS:
        importlib.import_module(f"gitreview.mcp.tools.{subject}")
    return _declared


def perform(
    tool: Tool, given: dict[str, Any], workspace: Workspace, cancelled: threading.Event
) -> dict[str, Any]:
    """Check the arguments, run the tool, and check its result."""
    arguments = _understood(tool, _without_nulls(given))
    desk = Desk(workspace)
    if tool.doing:
        desk.tell(tool.doing, getattr(arguments, "file", None))
    result: dict[str, Any] = msgspec.to_builtins(tool.run(Call(desk, cancelled), arguments))
    if problem := schema.violation(tool.schema_name("output"), result):
        raise Unexpected(f"The answer does not fit its schema: {problem}", "Report this.")
    return result


def refusal(raised: Exception) -> dict[str, Any]:
    error: ReviewError = as_review_error(raised)
    if isinstance(error, Unexpected):
        traceback.print_exception(raised)
        error.suggestion = "Report this, with the traceback in the server's standard error."
    return {"ok": False, "error": {**error.to_json(), "suggestion": remedies.for_tools(error)}}


def _understood(tool: Tool, given: dict[str, Any]) -> Struct:
    fields = msgspec.structs.fields(tool.arguments)
    optional = {field.name for field in fields if not field.required}
    given = {name: each for name, each in given.items() if each != "" or name not in optional}
    problem = schema.violation(tool.schema_name("input"), given)
    if problem is None:
        return msgspec.convert(given, tool.arguments, strict=False)  # JSON calls 3.0 an integer
    takes = ", ".join(field.name + " (required)" * field.required for field in fields)
    raise BadOption(
        f"The arguments do not fit: {problem.removeprefix('$: ').removeprefix('$.')}.",
        f"{tool.name} takes {takes or 'no arguments'}.",
    )


def _without_nulls(value: Any) -> Any:
    """Some clients send null for what they mean to leave out."""
    if isinstance(value, dict):
        return {name: _without_nulls(each) for name, each in value.items() if each is not None}
    return list(map(_without_nulls, value)) if isinstance(value, list) else value
