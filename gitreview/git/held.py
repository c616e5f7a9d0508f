"""Blobs that git does not have. Making an object of each would cost five times as much."""

import os
import tempfile
from collections.abc import Callable
from typing import IO


class HeldBlobs:
    """In one nameless file, so that they take no memory and leave nothing to remove."""

    def __init__(self, folder: Callable[[], str]) -> None:
        self._folder = folder
        self._file: IO[bytes] | None = None
        self._starts: dict[str, int] = {}
        self.sizes: dict[str, int] = {}

    def add(self, blob: str, content: bytes) -> None:
        if self._file is None:
            self._file = tempfile.TemporaryFile(dir=self._folder())  # noqa: SIM115
        self._starts[blob] = self._file.seek(0, os.SEEK_END)
        self._file.write(content)
        self._file.flush()
        self.sizes[blob] = len(content)

    def content(self, blob: str) -> bytes:
        assert self._file
        return os.pread(self._file.fileno(), self.sizes[blob], self._starts[blob])

    def close(self) -> None:
        if self._file:
            self._file.close()
        self._file, self._starts, self.sizes = None, {}, {}
