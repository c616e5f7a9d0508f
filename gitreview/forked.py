"""Calling a function in a child process, which gets ready on another core while we work."""

import marshal
import os
import signal
from _thread import allocate_lock
from collections.abc import Callable
from typing import IO, Any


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
