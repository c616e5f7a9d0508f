"""Reading objects, and resolving names, through one long-lived `git cat-file`."""

import contextlib
import hashlib
import subprocess
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from tempfile import gettempdir
from typing import NamedTuple

from gitreview import limits
from gitreview.git.held import HeldBlobs
from gitreview.git.process import Git
from gitreview.text import name_bytes

# Requests are written before their answers are read, so a batch must fit in the pipe.
_BATCH = 64
TREE_MODE = b"40000"


class GitObject(NamedTuple):
    id: str
    kind: str
    size: int
    content: bytes


def object_id(object_format: str, kind: str, content: bytes) -> str:
    digest = hashlib.new(object_format, b"%s %d\0" % (kind.encode(), len(content)))
    digest.update(content)
    return digest.hexdigest()


def tree_entries(tree: GitObject) -> Iterator[tuple[bytes, bytes, str]]:
    """Mode, name and id of each entry."""
    content, width, at = tree.content, len(tree.id) // 2, 0
    while (end := content.find(b"\0", at)) != -1:
        mode, _, name = content[at:end].partition(b" ")
        at = end + 1 + width
        yield mode, name, content[end + 1 : at].hex()


class ObjectReader:
    """Safe to share between threads. `git` is asked again when its object folders may differ."""

    def __init__(self, git: Callable[[], Git], scratch: Callable[[], str] = gettempdir) -> None:
        self._git, self._held = git, HeldBlobs(scratch)
        self._started_by: Git | None = None
        self._process: subprocess.Popen[bytes] | None = None
        self._lock = threading.RLock()
        self._promised: dict[str, Callable[[list[str]], object]] = {}

    def promise(self, blobs: Iterable[str], store: Callable[[list[str]], object]) -> None:
        """These blobs may not be stored yet: `store` is called for those that are asked for."""
        with self._lock:
            self._promised.update(dict.fromkeys(blobs, store))

    def hold(self, blob: str, content: bytes) -> None:
        """Answer for this blob from now on. Other git processes see it only after `hand_to_git`."""
        with self._lock:
            if blob not in self._held.sizes:
                self._held.add(blob, content)

    def only_held(self, blobs: Sequence[str]) -> dict[str, bytes]:
        """Those of the blobs that we can read and git cannot."""
        with self._lock:
            self._keep_promises(blobs)
            held = [blob for blob in blobs if blob in self._held.sizes]
            found = zip(held, self._ask_git(b"info", held), strict=True)
            return {blob: self._held.content(blob) for blob, stored in found if not stored}

    def describe(self, names: Sequence[str]) -> list[GitObject | None]:
        """Id, kind and size of each named object, or None where there is none."""
        return self._ask(b"info", names)

    def read(self, names: Sequence[str]) -> list[GitObject | None]:
        return self._ask(b"contents", names)

    def blobs(
        self, ids: Iterable[str | None], most_bytes: int = limits.FILE_BYTES
    ) -> dict[str, bytes]:
        """The content of those that are here and within the size."""
        found = self.describe(list(dict.fromkeys(filter(None, ids))))
        small = [o.id for o in found if o and o.kind == "blob" and o.size <= most_bytes]
        return {blob.id: blob.content for blob in self.read(small) if blob}

    def blob_at(self, commit: str | None, path: str) -> str | None:
        if commit is None or "\n" in path:
            return None
        (found,) = self.describe([f"{commit}:{path}"])
        return found.id if found else None

    def commit(self, revision: str) -> str | None:
        """The commit that a user's revision names. It never becomes an argument of git."""
        if not revision or "\n" in revision or "\0" in revision:
            return None
        (named,) = self.describe([revision])
        if named and named.kind == "tag":
            (named,) = self.describe([named.id + "^{commit}"])
        return named.id if named and named.kind == "commit" else None

    def close(self) -> None:
        with self._lock:
            self._stop()
            self._held.close()

    def _ask(self, verb: bytes, names: Sequence[str]) -> list[GitObject | None]:
        with self._lock:
            self._keep_promises(names)
            held = self._held
            answers = iter(self._ask_git(verb, [name for name in names if name not in held.sizes]))
            return [
                GitObject(name, "blob", size, held.content(name) if verb == b"contents" else b"")
                if (size := held.sizes.get(name)) is not None
                else next(answers)
                for name in names
            ]

    def _keep_promises(self, names: Sequence[str]) -> None:
        due = {name: self._promised.pop(name) for name in set(names) & self._promised.keys()}
        for store in set(due.values()):
            store([name for name in due if due[name] is store])

    def _ask_git(self, verb: bytes, names: Sequence[str]) -> list[GitObject | None]:
        answers: list[GitObject | None] = []
        while len(answers) < len(names):
            try:
                self._exchange(verb, names[len(answers) : len(answers) + _BATCH], answers)
            except (EOFError, BrokenPipeError):
                # Git exits on some names that it cannot resolve, such as a damaged object's.
                answers.append(None)
                self._stop()
            except BaseException:
                self._stop()
                raise
        return answers

    def _exchange(self, verb: bytes, names: Sequence[str], answers: list[GitObject | None]) -> None:
        process = self._running()
        assert process.stdin and process.stdout
        process.stdin.write(b"".join(b"%s %s\n" % (verb, name_bytes(name)) for name in names))
        process.stdin.flush()
        for _ in names:
            header = process.stdout.readline().split()
            if not header:
                raise EOFError
            if not header[-1].isdigit():
                answers.append(None)
                continue
            size, content = int(header[2]), b""
            if verb == b"contents":
                content = process.stdout.read(size)
                if process.stdout.read(1) != b"\n":
                    raise EOFError
            answers.append(GitObject(header[0].decode(), header[1].decode(), size, content))

    def _running(self) -> "subprocess.Popen[bytes]":
        git = self._git()
        if self._process is None or git is not self._started_by or self._process.poll() is not None:
            self._stop()
            self._started_by = git
            # Its own session keeps a terminal's ctrl+c from making an object look absent.
            self._process = git.spawn(
                *("-c", "core.warnAmbiguousRefs=false", "cat-file", "--batch-command"),
                stdin=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                own_session=True,
            )
        return self._process

    def _stop(self) -> None:
        process, self._process = self._process, None
        if process:
            with contextlib.suppress(BrokenPipeError), process:
                process.kill()
