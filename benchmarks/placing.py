"""What placing 500 comments in 30 changed files adds to `comment list`."""

import random
import tempfile
from pathlib import Path

from benchmarks.fixtures import PIP, release
from benchmarks.harness import run, timed
from gitreview.actions.placing import place
from gitreview.actions.session import Address, open_session
from gitreview.review.values import Anchor

FILES, COMMENTS = 30, 500


def measure(bench):
    cases = {"after a round of fixes": _fixed, "after two years of changes": _released}
    for name, edit in cases.items():
        name = f"placing {COMMENTS} comments, {name}"
        if bench.wants(name):
            with tempfile.TemporaryDirectory() as folder:
                anchors = prepare(bench.fixtures.folder, Path(folder), edit)
                bench.in_floors(name, lambda f=folder, a=anchors: placing_time(f, a), target=0.5)


def prepare(downloads, folder, edit):
    """Comment on files of a release, and leave each edited in the worktree."""
    old, new = (release(downloads, requirement) for requirement in PIP[0])
    rng = random.Random(1)
    changed = [
        n for n in old if n.endswith(".py") and old[n].strip() and new.get(n, old[n]) != old[n]
    ]
    names = rng.sample(sorted(changed), FILES)
    identity = ("-c", "user.name=Author", "-c", "user.email=author@example.com")
    run("git", "init", "-q", "-b", "main", folder)
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(old[name])
    run("git", "add", "-A", cwd=folder)
    run("git", *identity, "commit", "-qm", "Start", cwd=folder)
    run("git", "checkout", "-qb", "work", cwd=folder)
    commit, *blobs = (
        run("git", "rev-parse", "HEAD", *(f"HEAD:{n}" for n in names), cwd=folder).decode().split()
    )
    anchors = []
    for at, (name, blob) in enumerate(zip(names, blobs, strict=True)):
        lines = old[name].split(b"\n")
        with_text = [number for number, line in enumerate(lines, 1) if line.strip()]
        ends = rng.choices(with_text, k=len(range(at, COMMENTS, FILES)))
        anchors += [(Anchor(name, "new", blob, max(1, end - 2), end), commit) for end in ends]
        (folder / name).write_bytes(edit(lines, ends, new[name]))
    return anchors


def placing_time(folder, anchors):
    session = open_session(Address(repo=str(folder)))
    try:
        # `comment list` looks the files up anyway, to tell which are outside the diff.
        session.diff.entries("new", {anchor.path for anchor, _ in anchors})
        return timed(lambda: place(session, anchors))
    finally:
        session.close()


def _fixed(lines, commented, _):
    """A third of the commented lines are edited, and a third get a line before them."""
    lines = list(lines)
    for number in commented[0::3]:
        lines[number - 1] += b"  # checked"
    for number in commented[1::3]:
        line = lines[number - 1]
        lines[number - 1] = line[: -len(line.lstrip())] + b"check(%d)\n" % number + line
    return b"\n".join(lines)


def _released(lines, commented, later):
    return later
