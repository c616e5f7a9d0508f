"""Each command of the CLI that needs no remote, from the start of its process to the end."""

import json
import subprocess
import time

from benchmarks.harness import ADIFF, run, timed

TARGETS = {
    ("comment take", "usual"): 1.0,
    ("comment send", "usual"): 1.25,
    ("comment list", "large"): 1.3,
    ("comment list", "crowded"): 2.0,
    ("branch list", "large"): 1.3,
    ("branch list", "twenty"): 1.75,
}
EVERY_SIZE = ["comment take", "comment send", "comment list", "branch list", "diff show"]
EVERY_SIZE += ["review progress", "file review"]


def adiff(fixture, *words, **settings):
    return run(ADIFF, *words, cwd=fixture.path, **settings)


def invocations(fixture):
    """For each command, what must be done first, and its options."""
    comment = json.loads(adiff(fixture, "comment", "take"))["comments"][0]
    id, file, body = ["--id", comment["id"]], ["--file", comment["file"]], ["--body", "Why?"]
    span = {"path": comment["file"], "start": 1, "end": 2}
    layers = fixture.path.parent / "layers.json"
    layers.write_text(json.dumps({"layers": [{"title": "Start here", "spans": [span]}]}))
    publish = ["layers", "set", "--json", layers]
    plain = ["comment take", "comment list", "branch list", "diff show", "review progress"]
    plain += ["review list", "review export", "review check", "review archive", "store check"]
    plain += ["store prune", "config list", "describe", "draft list", "init"]
    return {
        **dict.fromkeys(plain, (None, [])),
        "comment send": (None, [*file, "--start", "1", *body]),
        "comment reply": (None, ["--to", comment["id"], *body]),
        "comment answer": (None, [*id, *body]),
        "comment edit": (None, [*id, *body]),
        "comment show": (None, id),
        "comment resolve": (None, id),
        "comment remove": (None, id),
        "comment restore": (["comment", "remove", *id], id),
        "comment release": (["comment", "send", *body, "--hold"], []),
        "file review": (None, file),
        "base set": (None, ["--base", "main"]),
        "layers set": (None, publish[2:]),
        "layers show": (publish, []),
    }


def measure(bench):
    for size in ("usual", "tenfold", "large", "twenty", "crowded"):
        names = {"usual": None, "twenty": ["branch list"], "crowded": ["comment list"]}
        names = names.get(size, EVERY_SIZE)
        if names and not any(bench.wants(f"`{name}`, {size}") for name in names):
            continue
        fixture = bench.fixtures[size]
        for name, (before, options) in invocations(fixture).items():
            if names is None or name in names:
                sample = command(fixture, before, [*name.split(), *options])
                bench.in_floors(f"`{name}`, {size}", sample, target=TARGETS.get((name, size)))
    fixture = bench.fixtures["usual"]
    bench.in_floors("wake-up of a waiting `take`, usual", lambda: wake_up(fixture), target=0.2)


def command(fixture, before, words):
    def sample():
        if before:
            adiff(fixture, *before)
        seconds = timed(lambda: adiff(fixture, *words, ok=(0, 4)))
        fixture.reset()
        return seconds

    return sample


def wake_up(fixture):
    """From the moment that the comment is stored, by its ref's time, to the agent having it."""
    file = json.loads(adiff(fixture, "comment", "take"))["comments"][0]["file"]
    adiff(fixture, "review", "archive")
    waiting = [ADIFF, "comment", "take", "--wait", "60"]
    with subprocess.Popen(waiting, cwd=fixture.path, stdout=subprocess.PIPE) as agent:
        time.sleep(0.6)
        sending = [ADIFF, "comment", "send", "--file", file, "--start", "1", "--body", "Why?"]
        with subprocess.Popen(sending, cwd=fixture.path, stdout=subprocess.DEVNULL):
            line = agent.stdout.readline()
            woken = time.time()
    assert json.loads(line)["comments"]
    (ref,) = (fixture.path.parent / "main/.git/refs/notes/adiff").iterdir()
    stored = ref.stat().st_mtime
    fixture.reset()
    return woken - stored
