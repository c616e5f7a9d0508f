"""Running git, with nothing inherited that could point it elsewhere or change its output."""

import os
import subprocess
from collections.abc import Collection, Mapping
from typing import NamedTuple

from gitreview.errors import GitCommandFailed, pasteable
from gitreview.text import decode

Argument = str | bytes

# Git sets most of these for hooks, where they would overrule the folder that we were given.
_UNINHERITED = frozenset(
    [
        "GIT_ALTERNATE_OBJECT_DIRECTORIES",
        "GIT_COMMON_DIR",
        "GIT_DIFF_OPTS",
        "GIT_DIR",
        "GIT_EXTERNAL_DIFF",
        "GIT_GLOB_PATHSPECS",
        "GIT_ICASE_PATHSPECS",
        "GIT_IMPLICIT_WORK_TREE",
        "GIT_INDEX_FILE",
        "GIT_LITERAL_PATHSPECS",
        "GIT_NAMESPACE",
        "GIT_NOGLOB_PATHSPECS",
        "GIT_OBJECT_DIRECTORY",
        "GIT_PREFIX",
        "GIT_QUARANTINE_PATH",
        "GIT_WORK_TREE",
    ]
)
_PINNED = {"GIT_OPTIONAL_LOCKS": "0", "GIT_TERMINAL_PROMPT": "0", "LANGUAGE": "C"}


def detached_environment() -> dict[str, str]:
    """Our environment, less what ties a git process to one repository."""
    return {name: value for name, value in os.environ.items() if name not in _UNINHERITED}


class Result(NamedTuple):
    code: int
    out: bytes
    err: bytes


class Running:
    """A git process that works while we do something else."""

    def __init__(self, process: "subprocess.Popen[bytes]", folder: str, stdin: bytes | None):
        self._process = process
        self._folder = folder
        self._stdin = stdin
        self._result: Result | None = None

    def result(self) -> Result:
        if self._result is None:
            out, err = self._process.communicate(self._stdin)
            self._result = Result(self._process.returncode, out, err)
        return self._result

    def output(self, ok: Collection[int] = (0,)) -> bytes:
        code, out, err = self.result()
        if code not in ok:
            raise self._failure(decode(err).strip()[-1000:] or f"exit status {code}")
        return out

    def _failure(self, reason: str) -> GitCommandFailed:
        if "promisor" in reason:
            fetch = pasteable("git", "-C", self._folder, "fetch", "--refetch", "--no-filter")
            remedy = f"This partial clone lacks content that the diff needs. Run {fetch}."
        else:
            remedy = f"Check the repository with {pasteable('git', '-C', self._folder, 'status')}."
        return GitCommandFailed(f"git failed: {reason}", remedy)


class Git:
    """Git in one folder."""

    def __init__(self, folder: str, env: Mapping[str, str] | None = None) -> None:
        self.folder = folder
        self.env = {**detached_environment(), **_PINNED} if env is None else env

    def using(self, folder: str | None = None, **variables: str) -> "Git":
        return Git(folder or self.folder, {**self.env, **variables})

    def spawn(
        self,
        *args: Argument,
        stdin: int = subprocess.DEVNULL,
        stdout: int = subprocess.PIPE,
        stderr: int = subprocess.PIPE,
        own_session: bool = False,
    ) -> "subprocess.Popen[bytes]":
        try:
            return subprocess.Popen(
                ["git", "-C", self.folder, *args],
                stdin=stdin,
                stdout=stdout,
                stderr=stderr,
                env=self.env,
                start_new_session=own_session,
            )
        except OSError as error:
            raise GitCommandFailed(
                f"git could not be started: {error}", "Put git 2.39 or newer on the PATH."
            ) from error

    def start(self, *args: Argument, stdin: bytes | None = None) -> Running:
        source = subprocess.DEVNULL if stdin is None else subprocess.PIPE
        return Running(self.spawn(*args, stdin=source), self.folder, stdin)

    def run(self, *args: Argument, stdin: bytes | None = None, ok: Collection[int] = (0,)) -> bytes:
        return self.start(*args, stdin=stdin).output(ok)
