"""Five clones work and push at once, and end with one review."""

import json
import random
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.repos import Repo

# The command line, many times over in one process whose clock is wrong.
CLONE = """
import json, sys, time
from gitreview.cli.main import run
true_time, skew = time.time_ns, int(sys.argv[1])
time.time_ns = lambda: true_time() + skew * 10**9
for line in sys.stdin:
    if run(json.loads(line)):
        print("null", flush=True)
"""


@pytest.fixture(params=["path", "server"])
def address(request, remote):
    if request.param == "path":
        yield str(remote.path)
        return
    with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor() as pool:

        def serve(connection):
            with connection:
                daemon = ("git", "daemon", "--inetd", "--export-all", "--enable=receive-pack")
                where = (f"--base-path={remote.path.parent}", "--log-destination=none")
                subprocess.run([*daemon, *where], stdin=connection, stdout=connection)

        def accept():
            while (connection := listener.accept()[0]).recv(1, socket.MSG_PEEK):
                pool.submit(serve, connection)
            connection.close()

        pool.submit(accept)
        try:
            yield f"git://127.0.0.1:{listener.getsockname()[1]}/{remote.path.name}"
        finally:
            socket.create_connection(listener.getsockname()).close()


def work(clone, seed):
    """Returns what each thread that it began should say, and every reply that it wrote."""
    rng, said, replies = random.Random(seed), {}, []
    skew = rng.randint(-(10**8), 10**8)
    with clone.start(sys.executable, "-c", CLONE, skew) as process:

        def adiff(words, *more):
            process.stdin.write(json.dumps([*words.split(), *more]).encode() + b"\n")
            process.stdin.flush()
            return json.loads(process.stdout.readline()) or pytest.fail(process.stderr.readline())

        for step in range(24):
            text, threads = f"{seed}-{step}", [t["id"] for t in adiff("comment list")["comments"]]
            verb = rng.choice(["send", "edit", "reply", "resolve", "push", "push", "fetch"])
            if verb == "send" or not said:
                sent = adiff("comment send --file app.py --start 10 --body", text)
                said[sent["batch"]["comments"][0]["id"]] = text
            elif verb == "edit":
                id = rng.choice(list(said))
                said[id] = adiff("comment edit --id", id, "--body", text)["comment"]["body"]
            elif verb == "reply":
                adiff("comment reply --to", rng.choice(threads), "--body", text)
                replies.append(text)
            elif verb == "resolve":
                adiff("comment resolve --id", rng.choice(threads))
            else:
                adiff(f"share {verb}")
        adiff("share push")
    return said, replies


def event_ids(clone):
    notes = clone.git("log", "-1", "--format=%N", "--notes=adiff/*").split("\n")
    return {json.loads(line)["id"] for line in notes if line}


def test_five_clones_converge(tmp_path, address):
    clones = [Repo(tmp_path / f"clone-{number}") for number in range(5)]
    for clone in clones:
        Repo(tmp_path).git("clone", "-q", "--branch=feature", address, str(clone.path))
        clone.git("config", "user.email", f"{clone.path.name}@example.com")
    with ThreadPoolExecutor(5) as pool:
        written = list(pool.map(work, clones, range(5)))
    own_events = [event_ids(clone) for clone in clones]
    for clone in clones:
        clone.adiff("share fetch")
    assert [event_ids(clone) for clone in clones] == [set().union(*own_events)] * 5
    reviews = [[{**thread, "unread": None} for thread in clone.threads()] for clone in clones]
    assert reviews == [reviews[0]] * 5
    assert {t["id"]: t["body"] for t in reviews[0]} == {
        i: b for s, _ in written for i, b in s.items()
    }
    replies = [turn["body"] for thread in reviews[0] for turn in thread["turns"][1:]]
    assert sorted(replies) == sorted(text for _, texts in written for text in texts)
