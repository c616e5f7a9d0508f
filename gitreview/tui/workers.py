"""Work that must not delay a key: each lane is a thread that takes its jobs in order."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from queue import SimpleQueue
from typing import Any, Literal

from msgspec import Struct

# review: writes, and the reloads that must see them. files: content for the screen.
Lane = Literal["review", "files", "colour", "slow", "network"]


class Job(Struct):
    work: Callable[[], Any]
    then: Callable[[Any], None]
    failed: Callable[[Exception], None]
    lane: Lane
    # Keys typed ahead wait for it, so that they act on what they would have seen.
    holds_keys: bool = False


class Workers:
    """select() on it: it is readable when there is something to run on the main thread."""

    def __init__(self) -> None:
        self._read, self.wake_fd = os.pipe()
        os.set_blocking(self._read, False)
        os.set_blocking(self.wake_fd, False)
        self._lanes: dict[Lane, SimpleQueue[Job]] = {}
        self._finished: deque[Callable[[], None]] = deque()
        self.running: list[Job] = []

    def fileno(self) -> int:
        return self._read

    def start(self, job: Job) -> None:
        if job.lane not in self._lanes:
            queue = self._lanes[job.lane] = SimpleQueue()
            threading.Thread(target=self._serve, args=(queue,), daemon=True).start()
        self.running.append(job)
        self._lanes[job.lane].put(job)

    def post(self, message: Callable[[], None]) -> None:
        """From any thread: have the main thread run this."""
        self._finished.append(message)
        with suppress(BlockingIOError):  # a full pipe wakes it already
            os.write(self.wake_fd, b"\0")

    def messages(self) -> Iterator[Callable[[], None]]:
        with suppress(BlockingIOError):
            os.read(self._read, 65536)
        while self._finished:
            yield self._finished.popleft()

    def _serve(self, queue: SimpleQueue[Job]) -> None:
        while True:
            self._run(queue.get())

    def _run(self, job: Job) -> None:
        try:
            outcome = partial(job.then, job.work())
        except Exception as error:
            outcome = partial(job.failed, error)
        self.post(partial(self._finish, job, outcome))

    def _finish(self, job: Job, outcome: Callable[[], None]) -> None:
        self.running = [other for other in self.running if other is not job]
        outcome()
