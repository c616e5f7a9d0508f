"""Timing things beside a floor, in turns, so that a busy machine slows both alike."""

import statistics
import subprocess
import sys
import time
from pathlib import Path

ADIFF = str(Path(sys.executable).with_name("adiff"))
FLOOR = "import click, dulwich.repo, jsonschema"
VIEWER_FLOOR = FLOOR + ", blessed"


def timed(action):
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def run(*command, cwd=None, ok=(0,), stdin=b""):
    done = subprocess.run(list(map(str, command)), cwd=cwd, input=stdin, capture_output=True)
    if done.returncode not in ok:
        raise SystemExit(f"{command} failed: {done.stderr.decode()}")
    return done.stdout


class Bench:
    """Prints a row of a Markdown table for each figure. `only` keeps the names that hold it."""

    def __init__(self, fixtures, rounds=15, only=""):
        self.fixtures, self.rounds, self.only = fixtures, rounds, only

    def wants(self, name):
        return self.only in name

    def floor(self, imports=FLOOR):
        return timed(lambda: run(sys.executable, "-c", imports))

    def in_floors(self, name, sample, *, target=None, imports=FLOOR):
        """`sample` does the work and returns the seconds that count. The first is a warm-up."""
        if not self.wants(name):
            return
        sample()
        pairs = [(self.floor(imports), sample()) for _ in range(self.rounds)]
        ratio = statistics.median(seconds / floor for floor, seconds in pairs)
        seconds = statistics.median(seconds for _, seconds in pairs)
        self.report(name, f"{ratio:.2f} floors ({seconds * 1000:.0f} ms)", target, ratio)

    def report(self, name, figure, target=None, value=None):
        """`target` is the most that `value` should be."""
        verdict = "" if target is None else f"{target}{', missed' if value > target else ''}"
        print(f"| {name} | {figure} | {verdict} |", flush=True)
