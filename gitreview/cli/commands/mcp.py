import os

from gitreview.cli.catalog import Call, Option, command


@command(
    "mcp",
    "Serve the review to an agent over MCP, on standard input and output",
    Option("repo", "Any folder of the agent's worktree (default: this one)", "path"),
    group="answer",
    addresses="nothing",
    safety="write",
)
def serve(call: Call, repo: str | None) -> None:
    from gitreview.mcp.server import serve_stdio

    serve_stdio(repo or os.curdir)
