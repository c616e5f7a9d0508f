"""Each MCP tool that needs no viewer or remote, from the request to the answer, once warm."""

import contextlib
import json
import subprocess
import time
from functools import partial

from benchmarks.harness import ADIFF, timed
from gitreview.actions import comments
from gitreview.actions.anchoring import Selection, make_anchor
from gitreview.actions.session import Address, open_session

TARGET = 0.2  # on the 10-file branch
EVERY_SIZE = ["review_status", "get_diff", "get_comments", "reply_comment", "add_comment"]


class Server:
    def __init__(self, folder):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self.process = subprocess.Popen([ADIFF, "mcp"], cwd=folder, **pipes)
        client = {"name": "benchmarks", "version": "1"}
        hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client}
        self.send(id=1, method="initialize", params=hello)
        self.process.stdout.readline()
        self.send(method="notifications/initialized")

    def send(self, **message):
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.process.stdin.flush()

    def start(self, tool, **arguments):
        self.send(id=1, method="tools/call", params={"name": tool, "arguments": arguments})

    def result(self):
        result = json.loads(self.process.stdout.readline())["result"]
        if result.get("isError"):
            raise SystemExit(result["content"][0]["text"])
        return result["structuredContent"]

    def call(self, tool, **arguments):
        self.start(tool, **arguments)
        return self.result()

    def close(self):
        self.process.communicate()


def calls(server):
    """For each tool, the call that must come first, and its arguments."""
    comment = server.call("get_comments", status="open")["comments"][0]
    id, file = {"id": comment["id"]}, comment["file"]
    stops = {"stops": [{"title": "Start here", "anchor": f"{file}:1-2", "body": "Because."}]}
    plain = ["review_status", "get_diff", "get_comments", "list_reviews", "list_instances"]
    return {
        **dict.fromkeys(plain, (None, {})),
        "report_activity": (None, {"focus": "testing"}),
        "get_walkthrough": (("publish_walkthrough", stops), {}),
        "add_comment": (None, {"file": file, "line": comment["line_end"], "body": "Why?"}),
        "reply_comment": (None, {**id, "body": "Done."}),
        "propose_resolve": (None, id),
        "edit_comment": (None, {**id, "body": "Reworded."}),
        "delete_comment": (None, id),
        "mark_viewed": (None, {"file": file}),
        "publish_walkthrough": (None, stops),
    }


def measure(bench):
    for size in ("small", "usual", "tenfold", "large"):
        if size != "small" and not any(bench.wants(f"`{name}`, {size}") for name in EVERY_SIZE):
            continue
        fixture = bench.fixtures[size]
        with contextlib.closing(Server(fixture.path)) as server:
            target = TARGET if size == "small" else None
            for name, (before, arguments) in calls(server).items():
                if target or name in EVERY_SIZE:
                    sample = call(fixture, server, before, name, arguments)
                    bench.in_floors(f"`{name}`, {size}", sample, target=target)
            edited = partial(after_an_edit, fixture, server)
            bench.in_floors(f"`get_diff`, {size}, after an edit", edited, target=target)
            name = f"wake-up of `wait_for_feedback`, {size}"
            bench.in_floors(name, partial(wake_up, fixture, server), target=target)
    bench.in_floors("starting `adiff mcp`", partial(start, bench.fixtures["small"]))


def call(fixture, server, before, name, arguments):
    def sample():
        if before:
            server.call(before[0], **before[1])
        seconds = timed(lambda: server.call(name, **arguments))
        fixture.reset()
        return seconds

    return sample


def after_an_edit(fixture, server):
    """The other rows find the worktree as the call before left it."""
    path = fixture.path / "edited.py"
    path.write_text(f"EDITED = {time.time()}\n")
    try:
        return timed(lambda: server.call("get_diff"))
    finally:
        path.unlink()


def start(fixture):
    started = time.perf_counter()
    with contextlib.closing(Server(fixture.path)):
        return time.perf_counter() - started


def wake_up(fixture, server):
    """From the moment that the reviewer's comment is stored to the agent's answer."""
    status = server.call("review_status")
    server.start("wait_for_feedback", since_epoch=status["feedback_epoch"])
    with contextlib.closing(open_session(Address(worktree=str(fixture.path)))) as reviewer:
        anchor = make_anchor(reviewer, Selection(status["files_changed"][0]["path"], 1))
        reviewer.reload_review()
        time.sleep(0.1)
        comments.send(reviewer, "Why?", anchor)
        seconds = timed(server.result)
    fixture.reset()
    return seconds
