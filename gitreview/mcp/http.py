"""Streamable HTTP, in the process that a viewer starts with its id and its listening socket."""

import hmac
import socket
import sys

import anyio
import uvicorn
from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from gitreview.actions.agents.link import LOOPBACK, bearer_token
from gitreview.actions.agents.projects import Workspace
from gitreview.mcp import server


def behind_token(app: ASGIApp, token: str) -> ASGIApp:
    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "lifespan":
            kind, _, given = Headers(scope=scope).get("authorization", "").partition(" ")
            if kind.lower() != "bearer" or not hmac.compare_digest(given.encode(), token.encode()):
                remedy = (
                    "Send `Authorization: Bearer TOKEN`, with the token in .git/adiff/mcp.json."
                )
                refusal = JSONResponse({"error": remedy}, 401, {"WWW-Authenticate": "Bearer"})
                return await refusal(scope, receive, send)
        return await app(scope, receive, send)

    return guarded


async def serve(viewer_id: str, listener: socket.socket) -> None:
    workspace = Workspace(viewer_id=viewer_id)
    # For a loopback host the SDK refuses any other Host or Origin.
    app = server.build(workspace, stdio=False).streamable_http_app(
        host=LOOPBACK, session_idle_timeout=None
    )
    settings = uvicorn.Config(
        behind_token(app, bearer_token()), ws="none", log_config=None, access_log=False
    )
    # asyncio sets this only on sockets that it made. Without it each answer waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    async with anyio.create_task_group() as group:
        group.start_soon(uvicorn.Server(settings).serve, [listener])
        await anyio.wait_readable(sys.stdin)  # the viewer never writes: this is its end
        server.end(workspace)


if __name__ == "__main__":
    anyio.run(serve, sys.argv[1], socket.socket(fileno=int(sys.argv[2])))
