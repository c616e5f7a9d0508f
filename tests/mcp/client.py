"""An MCP client on stdio that shares nothing with the SDK."""

import itertools
import json
import subprocess
import threading
from concurrent.futures import Future

from tests.support.repos import ADIFF

PATIENCE = 60
HELLO = {
    "protocolVersion": "2025-11-25",
    "capabilities": {},
    "clientInfo": {"name": "tests", "version": "1"},
}


class Agent:
    """`agent.get_diff(file="app.py")` calls a tool that must succeed."""

    def __init__(self, repo):
        self.process = repo.start(ADIFF, "mcp", stderr=None)
        self._ids, self._pending = itertools.count(1), {}
        threading.Thread(target=self._read, daemon=True).start()
        self.greeting = self.ask("initialize", **HELLO)
        self._send(method="notifications/initialized")

    def __getattr__(self, tool):
        return lambda **arguments: self.result(self.start(tool, **arguments))

    def close(self):
        self.process.stdin.close()
        try:
            return self.process.wait(PATIENCE)
        except subprocess.TimeoutExpired:
            self.process.kill()
            raise

    def request(self, method, **params):
        answer = Future()
        answer.id = next(self._ids)
        self._pending[answer.id] = answer
        self._send(id=answer.id, method=method, params=params)
        return answer

    def ask(self, method, **params):
        return self.request(method, **params).result(PATIENCE)["result"]

    def start(self, tool, **arguments):
        return self.request("tools/call", name=tool, arguments=arguments)

    def cancel(self, call):
        self._send(method="notifications/cancelled", params={"requestId": call.id})

    def result(self, call):
        result = call.result(PATIENCE)["result"]
        text = result["content"][0]["text"]
        assert not result.get("isError"), text
        assert json.loads(text) == result["structuredContent"]
        assert len(text.encode()) < 32_000
        return result["structuredContent"]

    def refused(self, tool, **arguments):
        result = self.start(tool, **arguments).result(PATIENCE)["result"]
        assert result.get("isError"), result
        error = json.loads(result["content"][0]["text"])["error"]
        assert error["type"] != "Unexpected", error
        return error

    def pages(self, tool, **arguments):
        page = {"next_cursor": None}
        while "next_cursor" in page:
            yield (page := self.result(self.start(tool, **arguments, cursor=page["next_cursor"])))

    def comments(self, **arguments):
        return [
            each for page in self.pages("get_comments", **arguments) for each in page["comments"]
        ]

    def _send(self, **message):
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.process.stdin.flush()

    def _read(self):
        with self.process.stdout as lines:
            for message in map(json.loads, lines):
                self._pending.pop(message["id"]).set_result(message)
        for answer in self._pending.values():
            answer.set_exception(EOFError("the server has ended"))
