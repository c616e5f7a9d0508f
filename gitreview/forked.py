"""Putting a second core to work, through a child process."""

import contextlib
import marshal
import os
import signal
from _thread import allocate_lock
from collections.abc import Callable, Iterator, Sequence
from typing import IO, Any, TypeVar

T = TypeVar("T")
R = TypeVar("R")


class Forked:
    """Make it before any thread starts. The child ends when this process does."""

    def __init__(self, prepare: Callable[[], object], function: Callable[..., Any]) -> None:
        self._function = function
        self._lock = allocate_lock()
        (asked, asking), (answered, answering) = os.pipe(), os.pipe()
        if os.fork() == 0:
            try:
                signal.signal(signal.SIGINT, signal.SIG_DFL)
                # Whoever reads our output waits until every copy of it is closed.
                for descriptor in {0, 1, 2, asking, answered} - {asked, answering}:
                    os.closerange(descriptor, descriptor + 1)
                prepare()
                with open(asked, "rb") as questions, open(answering, "wb") as answers:
                    while True:
                        _send(answers, function(*_receive(questions)))
            finally:
                os._exit(0)
        os.close(asked)
        os.close(answering)
        self._questions, self._answers = open(asking, "wb"), open(answered, "rb")  # noqa: SIM115

    def __call__(self, *arguments: object) -> Any:
        with self._lock:
            try:
                _send(self._questions, arguments)
                return _receive(self._answers)
            except (EOFError, OSError, ValueError):
                # The child is gone. If the function itself failed, it now fails where it shows.
                return self._function(*arguments)


def _send(pipe: IO[bytes], value: Any) -> None:
    pipe.write(marshal.dumps(marshal.dumps(value)))  # twice, so that it is read in one piece
    pipe.flush()


def _receive(pipe: IO[bytes]) -> Any:
    return marshal.loads(marshal.load(pipe))


_is_one_command = False


def allow_sharing_work() -> None:
    """For a process that runs one command and ends, and so need not wait for its children."""
    global _is_one_command
    _is_one_command = (os.cpu_count() or 1) > 1


def from_both_ends(
    function: Callable[[T], R], jobs: Sequence[T], result: type[R], first: Callable[[], object]
) -> list[R]:
    """`map`, while a child works back from the last job. The function must only compute.

    Nothing waits for the child: whatever it has not done when we get there, we do. `first` is a
    chore that would otherwise leave a core idle later.
    """
    import threading

    import msgspec

    if not _is_one_command or len(jobs) < 2 or threading.active_count() > 1:
        return list(map(function, jobs))

    def work_backwards(pipe: IO[bytes]) -> None:
        for job in reversed(jobs):
            pipe.write(msgspec.json.encode(function(job)) + b"\n")
            pipe.flush()

    ours: list[R] = []
    theirs, done = bytearray(), 0
    with _child(work_backwards) as pipe:
        first()
        while len(ours) + done < len(jobs):
            ours.append(function(jobs[len(ours)]))
            theirs += (received := pipe.read() or b"")
            done += received.count(b"\n")
    lines = theirs.split(b"\n")[: len(jobs) - len(ours)]
    return ours + list(map(msgspec.json.Decoder(result).decode, reversed(lines)))


@contextlib.contextmanager
def _child(work: Callable[[IO[bytes]], None]) -> Iterator[IO[bytes]]:
    """What it has written so far. Where no process can be started, that stays empty."""
    reading, writing = os.pipe()
    child = None
    with contextlib.suppress(OSError):
        child = os.fork()
    if child == 0:
        try:
            os.close(reading)
            with open(writing, "wb") as pipe:
                work(pipe)
        finally:
            os._exit(0)
    os.close(writing)
    os.set_blocking(reading, False)
    try:
        with open(reading, "rb", buffering=0) as pipe:
            yield pipe
    finally:
        if child:
            with contextlib.suppress(ProcessLookupError):
                os.kill(child, signal.SIGKILL)
