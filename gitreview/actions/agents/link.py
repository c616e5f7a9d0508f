"""A viewer's end of its link with MCP servers, and the HTTP server that runs beside it.

The viewer only holds the port. The server is a child process, started by the first connection,
so a viewer that no agent calls over HTTP pays nothing for it.
"""

import contextlib
import os
import selectors
import socket
import subprocess
import sys
import time
from collections.abc import Iterable, Sequence
from functools import partial

import msgspec

from gitreview.actions.agents.viewers import Message, Outcome, Tab, Viewer, Wish, running_viewers
from gitreview.store import viewers as registry

LOOPBACK = "127.0.0.1"
_MOST_STARTS = 5  # a server that keeps dying is given up on
_ENDING_SECONDS = 0.5


class Request:
    """Answer it once, now or later, with `done` or `refuse`. An `Activity` needs no answer."""

    def __init__(self, wish: Wish, connection: socket.socket) -> None:
        self.wish, self._connection = wish, connection

    def done(self) -> None:
        self._answer(None)

    def refuse(self, reason: str) -> None:
        self._answer(reason)

    def _answer(self, refusal: str | None) -> None:
        with contextlib.suppress(OSError), self._connection:
            self._connection.sendall(msgspec.json.encode(Outcome(refusal)) + b"\n")


class Link:
    """select() on it, and call `requests` when it is readable. Nothing here blocks.

    Making one raises OSError where the user has no runtime folder.
    """

    def __init__(self) -> None:
        self._registration = registry.Registration()
        self._selector = selectors.DefaultSelector()
        self._registration.listener.setblocking(False)
        self._selector.register(self._registration.listener, selectors.EVENT_READ, self._accept)
        self._arrived: list[Request] = []
        self._tabs: list[Tab] = []
        self._current = 0
        self._http: socket.socket | None = None
        self._server: subprocess.Popen[bytes] | None = None
        self._starts = 0
        self.port: int | None = None

    def fileno(self) -> int:
        return self._selector.fileno()

    def publish(self, tabs: Sequence[Tab], current: int) -> None:
        """Costs nothing unless it differs from the last, so it can follow every update."""
        if (list(tabs), current) != (self._tabs, self._current):
            before = self._repositories()
            self._tabs, self._current = list(tabs), current
            self._announce(before ^ self._repositories())

    def serve_http(self, port: int) -> None:
        """Listen on `port`, or on any other if it is taken. Raises OSError if there is none."""
        registry.token()
        try:
            self._http = socket.create_server((LOOPBACK, port))
        except OSError:
            self._http = socket.create_server((LOOPBACK, 0))
        self.port = self._http.getsockname()[1]
        self._selector.register(self._http, selectors.EVENT_READ, self._start_server)
        self._announce(self._repositories())

    def requests(self) -> list[Request]:
        while ready := self._selector.select(0):
            for key, _ in ready:
                key.data()
        arrived, self._arrived = self._arrived, []
        return arrived

    def close(self) -> None:
        if self._server:
            self._reap_server()
        for key in list(self._selector.get_map().values()):
            if isinstance(key.fileobj, socket.socket):
                key.fileobj.close()
        self._selector.close()
        self._registration.close()
        if self._http:
            self._http.close()
            _advertise(self._repositories())

    def _repositories(self) -> set[str]:
        return {tab.common_dir for tab in self._tabs}

    def _announce(self, repositories: set[str]) -> None:
        if self._tabs:
            id, now = self._registration.id, time.time()
            viewer = Viewer(id, os.getpid(), self.port, self._tabs, self._current, now)
            with contextlib.suppress(OSError):
                self._registration.publish(msgspec.json.encode(viewer))
        if self._http and repositories:
            _advertise(repositories)

    def _accept(self) -> None:
        with contextlib.suppress(BlockingIOError, ConnectionError):
            connection, _ = self._registration.listener.accept()
            connection.setblocking(False)
            reading = partial(self._read, connection, bytearray())
            self._selector.register(connection, selectors.EVENT_READ, reading)

    def _read(self, connection: socket.socket, received: bytearray) -> None:
        more = b""
        with contextlib.suppress(ConnectionError):
            more = connection.recv(65536)
        received += more
        if more and not more.endswith(b"\n"):
            return
        self._selector.unregister(connection)
        with contextlib.suppress(msgspec.DecodeError):
            message = msgspec.json.decode(received, type=Message)
            if message.expires > time.time():
                self._arrived.append(Request(message.wish, connection))
                return
        connection.close()

    def _start_server(self) -> None:
        assert self._http
        self._selector.unregister(self._http)
        self._starts += 1
        descriptor = self._http.fileno()
        # It ends when its standard input does, which the kernel sees to even if we are killed.
        # -P keeps a package in the reviewed folder from being run in place of ours.
        module = [sys.executable, "-P", "-m", "gitreview.mcp.http"]
        with contextlib.suppress(OSError):
            self._server = subprocess.Popen(
                [*module, self._registration.id, str(descriptor)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                pass_fds=[descriptor],
                start_new_session=True,
            )
            assert self._server.stdout
            self._selector.register(self._server.stdout, selectors.EVENT_READ, self._server_ended)

    def _server_ended(self) -> None:
        assert self._http
        self._reap_server()
        if self._starts < _MOST_STARTS:
            self._selector.register(self._http, selectors.EVENT_READ, self._start_server)
        else:
            self._http.close()
            self.port = None
            self._announce(self._repositories())

    def _reap_server(self) -> None:
        server, self._server = self._server, None
        assert server and server.stdin and server.stdout
        self._selector.unregister(server.stdout)
        server.stdin.close()
        try:
            server.wait(_ENDING_SECONDS)
        except subprocess.TimeoutExpired:
            server.kill()
            server.wait()
        server.stdout.close()


def endpoint_url(port: int) -> str:
    return f"http://{LOOPBACK}:{port}/mcp"


def bearer_token() -> str:
    return registry.token()


def _advertise(repositories: Iterable[str]) -> None:
    """Point each one's `mcp.json` at the last used viewer that has it open, if any does."""
    ports = {
        tab.common_dir: viewer.port
        for viewer in reversed(running_viewers())
        for tab in viewer.tabs
        if viewer.port
    }
    for common_dir in repositories:
        endpoint = None
        if port := ports.get(common_dir):
            fields = {"url": endpoint_url(port), "port": port, "token": bearer_token()}
            endpoint = msgspec.json.encode(fields) + b"\n"
        registry.advertise(common_dir, endpoint)
