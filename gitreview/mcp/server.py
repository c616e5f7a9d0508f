"""The server, on the SDK's low-level interface, and its stdio transport."""

import contextlib
import gc
import math
import os
import signal
import threading
from typing import Any

import anyio
import msgspec
from mcp import MCPError, types
from mcp.server import Server
from mcp.server.stdio import stdio_server

from gitreview import __version__, schema
from gitreview.actions.agents.projects import Workspace
from gitreview.errors import nearest
from gitreview.mcp import catalog, prompts
from gitreview.mcp.catalog import Tool


def build(workspace: Workspace, *, stdio: bool) -> Server[Any]:
    tools = {name: t for name, t in catalog.all_tools().items() if stdio or not t.stdio_only}
    # A thread for every call, so that no number of waits can hold up another.
    threads = anyio.CapacityLimiter(math.inf)

    async def list_tools(_: object, __: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_described(tool) for tool in tools.values()])

    async def call_tool(_: object, asked: types.CallToolRequestParams) -> types.CallToolResult:
        tool, cancelled = _known(tools, asked.name, "tool"), threading.Event()
        work = (tool, asked.arguments or {}, workspace, cancelled)
        try:
            result = await anyio.to_thread.run_sync(
                catalog.perform, *work, abandon_on_cancel=True, limiter=threads
            )
        except Exception as error:
            # As text alone: clients hold any structured content to the tool's output schema.
            return types.CallToolResult(content=[_json(catalog.refusal(error))], is_error=True)
        finally:
            cancelled.set()
        return types.CallToolResult(content=[_json(result)], structured_content=result)

    async def list_prompts(_: object, __: object) -> types.ListPromptsResult:
        listed = [
            types.Prompt(name=name, description=prompt.about)
            for name, prompt in prompts.PROMPTS.items()
        ]
        return types.ListPromptsResult(prompts=listed)

    async def get_prompt(_: object, asked: types.GetPromptRequestParams) -> types.GetPromptResult:
        prompt = _known(prompts.PROMPTS, asked.name, "prompt")
        message = types.PromptMessage(role="user", content=types.TextContent(text=prompt.text))
        return types.GetPromptResult(description=prompt.about, messages=[message])

    gc.freeze()  # or each full collection walks the whole SDK in the middle of a call
    return Server(
        "adiff",
        version=__version__,
        instructions=prompts.INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        on_list_prompts=list_prompts,
        on_get_prompt=get_prompt,
    )


def serve_stdio(folder: str) -> None:
    workspace = Workspace(os.path.abspath(folder))

    async def serve() -> None:
        server = build(workspace, stdio=True)
        async with stdio_server() as (reading, writing), anyio.create_task_group() as group:
            group.start_soon(end_on_signal, workspace)
            await server.run(reading, writing, server.create_initialization_options())
            group.cancel_scope.cancel()

    with contextlib.closing(workspace):
        anyio.run(serve)


async def end_on_signal(workspace: Workspace) -> None:
    with anyio.open_signal_receiver(signal.SIGTERM, signal.SIGINT, signal.SIGHUP) as signals:
        await anext(signals)
        end(workspace)


def end(workspace: Workspace) -> None:
    """At once: threads may be blocked on input, and the store is safe to leave at any point."""
    try:
        workspace.close()
    finally:
        os._exit(0)


def _described(tool: Tool) -> types.Tool:
    def bare(name: str) -> schema.Schema:
        # Clients whose validators know only draft 7 refuse a schema that names a later one.
        return {k: v for k, v in schema.load(name).items() if k not in ("$schema", "title")}

    return types.Tool(
        name=tool.name,
        description=tool.description,
        input_schema=bare(tool.schema_name("input")),
        output_schema=bare(tool.schema_name("output")),
        annotations=types.ToolAnnotations(
            read_only_hint=tool.effect == "reads",
            destructive_hint=tool.effect == "replaces",
            open_world_hint=tool.online,
        ),
    )


def _known(choices: dict[str, Any], name: str, noun: str) -> Any:
    if name not in choices:
        closest = ", ".join(nearest(name, choices, 3))
        raise MCPError(types.INVALID_PARAMS, f"There is no {noun} {name[:80]}. Nearest: {closest}.")
    return choices[name]


def _json(value: object) -> types.TextContent:
    return types.TextContent(text=msgspec.json.encode(value).decode())
