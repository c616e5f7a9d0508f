"""The viewer on a pseudo-terminal of 200 by 50, timed to the end of the frame that it writes."""

import os
import shutil
import statistics
import time
from functools import partial
from pathlib import Path

import psutil

from benchmarks.harness import ADIFF, VIEWER_FLOOR, run
from gitreview.actions import comments
from gitreview.actions.anchoring import Selection
from gitreview.actions.session import Address, open_session
from tests.tui.driver import Terminal, sequence

FRAME_END = b"\x1b[?2026l"
IDLE_SECONDS = 5


def opened(fixture):
    return Terminal([ADIFF], fixture.path, size=(200, 50))


def until_painted(viewer, started, holding=FRAME_END):
    """The seconds from `started` to the end of a frame that has this in it."""
    viewer.output = b""
    while not (holding in viewer.output and viewer.output.endswith(FRAME_END)):
        if not viewer.read(10):
            raise SystemExit(f"The viewer never painted {holding}: {viewer.output[-2000:]}")
    return time.perf_counter() - started


def rest(viewer, seconds):
    while viewer.read(seconds):
        pass


def first_frame(fixture, cached):
    if not cached:
        shutil.rmtree(Path(os.environ["XDG_CACHE_HOME"], "adiff"), ignore_errors=True)
    started = time.perf_counter()
    with opened(fixture) as viewer:
        seconds = until_painted(viewer, started)
        rest(viewer, 0.8)  # as a reader would, which lets it finish counting
        viewer.press("Q")
        viewer.finish()
    return seconds


def key_to_paint(viewer, key, pause):
    rest(viewer, pause)
    started = time.perf_counter()
    viewer.send(sequence(key))
    return until_painted(viewer, started)


def report_ms(bench, name, samples, target):
    median, slow = statistics.median(samples), statistics.quantiles(samples, n=20)[-1]
    figure = f"{slow * 1000:.1f} ms at the 95th percentile, {median * 1000:.1f} ms median"
    bench.report(name, figure, target, slow * 1000)


def keys(bench, viewer):
    # As fast as a held key repeats.
    samples = [key_to_paint(viewer, "]", 0.03) for _ in range(bench.rounds * 10)]
    report_ms(bench, "viewer, next file, large", samples, 20)
    viewer.press("f m o d e l s enter F g")
    rest(viewer, 0.5)
    samples = []
    for key in ["j"] * bench.rounds * 6 + ["ctrl+d", "ctrl+u"] * bench.rounds * 2:
        samples.append(key_to_paint(viewer, key, 0.03))
    report_ms(bench, "viewer, scrolling, large", samples, 8)


def idle(bench, viewer):
    rest(viewer, 1)
    process = psutil.Process(viewer.process.pid)
    megabytes = process.memory_info().rss / 1e6
    bench.report("viewer, memory after those keys, large", f"{megabytes:.0f} MB", 60, megabytes)
    before, viewer.output = sum(process.cpu_times()[:2]), b""
    rest(viewer, IDLE_SECONDS)
    share = 100 * (sum(process.cpu_times()[:2]) - before) / IDLE_SECONDS
    bench.report(
        "viewer, idle, large", f"{len(viewer.output)} bytes written, {share:.1f}% of a core"
    )


def news(bench, size):
    """From the end of the write. The edit is to the file on screen."""
    fixture, edits, answers = bench.fixtures[size], [], []
    path = fixture.path / "0/edited.txt"  # the first in the tree, so the viewer opens on it
    path.parent.mkdir(exist_ok=True)
    path.write_text("start\n")

    session = open_session(Address(worktree=str(fixture.path)))
    try:
        with opened(fixture) as viewer:
            rest(viewer, 1)
            for number in range(bench.rounds):
                path.write_text(f"edit{number}x\n")
                edits.append(until_painted(viewer, time.perf_counter(), b"edit%dx" % number))
                (id,) = comments.send(session.renewed(), "Why?", Selection("0/edited.txt")).turns
                rest(viewer, 1.5)
                comments.answer(session.renewed(voice="agent"), id, f"say{number}x")
                answers.append(until_painted(viewer, time.perf_counter(), b"say%dx" % number))
                comments.remove(session, id)
                rest(viewer, 0.5)
    finally:
        session.close()
        path.unlink()
        path.parent.rmdir()
        fixture.reset()
    for name, samples in (("an edit", edits), ("an answer", answers)):
        middle = statistics.median(samples) * 1000
        bench.report(f"viewer, {name} appears, {size}", f"{middle:.0f} ms", 200, middle)


def measure(bench):
    run(ADIFF, "config", "set", "--name", "mcpPort", "--value", "0")
    for size, target in (("small", 0.9), ("large", 1.5), ("large-committed", 1.5)):
        for cached in (True, False):
            name = f"viewer, first frame, {size}, {'opened again' if cached else 'with no cache'}"
            if bench.wants(name):
                sample = partial(first_frame, bench.fixtures[size], cached)
                bench.in_floors(name, sample, target=target, imports=VIEWER_FLOOR)
    if bench.wants("viewer, next file, scrolling, memory, idle"):
        with opened(bench.fixtures["large"]) as viewer:
            rest(viewer, 1)
            keys(bench, viewer)
            idle(bench, viewer)
    for size in ("usual", "large") if bench.wants("viewer, an edit or an answer appears") else ():
        news(bench, size)
