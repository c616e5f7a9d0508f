"""The HTTP server of a viewer that a test has opened."""

import http.client
import json
from contextlib import closing

from tests.mcp.client import HELLO, PATIENCE


def advertised(repo):
    path = repo.path / ".git/adiff/mcp.json"
    try:
        return json.loads(path.read_text())
    except FileNotFoundError:
        return None


def greet(endpoint, **headers):
    """The status of an `initialize`, with the right headers but for those given."""
    usual = {
        "Authorization": f"Bearer {endpoint['token']}",
        "Content-Type": "application/json",
        "Accept": "application/json, text/event-stream",
    }
    sent = {name: value for name, value in {**usual, **headers}.items() if value}
    body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": HELLO})
    with closing(http.client.HTTPConnection("127.0.0.1", endpoint["port"], PATIENCE)) as server:
        server.request("POST", "/mcp", body, sent)
        return server.getresponse().status
