"""Moving refs to and from a remote, with git's own transport and the user's credentials."""

import contextlib
import os
import re
import selectors
import signal
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence

from msgspec import Struct

from gitreview.errors import ShareFailed, pasteable
from gitreview.git.process import Argument, Git, Result
from gitreview.git.repository import Repository
from gitreview.text import decode, name_bytes, name_text, visible

SILENT_SECONDS = 60.0
_SLOW_SECONDS = 1.0
_NO_PROMPTS = {"SSH_ASKPASS_REQUIRE": "never", "GCM_INTERACTIVE": "never"}
_PROGRESS = re.compile(r"(remote: )?(\w+ (objects|deltas):|Total \d|Delta compression)")
# Each of these could otherwise be turned on by the user's config, and touch more than our refs.
PLAIN_FETCH = (
    *("-c", "fetch.writeCommitGraph=false", "-c", "fetch.bundleURI="),
    *("fetch", "--quiet", "--no-tags", "--no-prune-tags", "--no-write-fetch-head", "--refmap="),
    *("--no-auto-maintenance", "--no-recurse-submodules", "--no-filter"),
)
_FETCH = (*PLAIN_FETCH, "--progress", "--stdin")
_PUSH = (
    *("-c", "push.pushOption=", "-c", "push.negotiate=false", "-c", "push.useForceIfIncludes=no"),
    *("push", "--porcelain", "--progress", "--no-verify", "--no-follow-tags", "--no-signed"),
    "--recurse-submodules=no",
)


class Watch(Struct, frozen=True):
    """Who is there while a transfer runs. By default nobody, so nothing may wait for an answer."""

    progress: Callable[[str], None] | None = None  # gets git's lines once the transfer is slow
    prompts: bool = False  # git and ssh may ask on the terminal, and take as long as they like


class Update(Struct, frozen=True):
    """`new` is `old` or a child of it, so a push never takes anything away."""

    old: str | None
    new: str


class Link:
    """One address of a remote."""

    def __init__(self, repo: Repository, remote: str, watch: Watch, address: str | None = None):
        self.repo, self.remote, self.watch = repo, remote, watch
        self._address = address

    def push_links(self) -> list["Link"]:
        """One for each place that `git push` sends to, which need not be where it fetches from."""
        values = self.repo.config.values
        fetched_from = values.get(f"remote.{self.remote}.url", [])
        addresses = values.get(f"remote.{self.remote}.pushurl") or fetched_from
        if addresses == fetched_from[:1]:
            return [self]
        return [Link(self.repo, self.remote, self.watch, address) for address in addresses]

    def list_refs(self, *patterns: str) -> dict[str, str]:
        listed = self._must(self._run(self.repo.git, ["ls-remote", "--refs"], patterns), "asked")
        rows = (row.partition("\t") for row in name_text(listed).split("\n")[:-1])
        return {ref: tip for tip, _, ref in rows}

    def fetch(self, refspecs: Sequence[str]) -> None:
        """Make the refspecs' destinations what the remote has, deletions included."""
        self._must(self._run(self.repo.git, [*_FETCH, "--prune"], stdin=refspecs), "fetched from")

    def peek(self, refs: Sequence[str]) -> None:
        """Make the refs' objects readable until the repository is closed. Writes nothing in it."""
        git = self.repo.folders.writing_scratch(self.repo.folder)
        self._must(self._run(git, [*_FETCH, "--no-prune"], stdin=refs), "fetched from")

    def push(self, updates: Mapping[str, Update]) -> dict[str, str]:
        """Why each ref that was not taken was not. One moves only from exactly its `old`."""
        leases = [f"--force-with-lease={ref}:{each.old or ''}" for ref, each in updates.items()]
        refspecs = [f"{each.new}:{ref}" for ref, each in updates.items()]
        result = self._run(self.repo.git, [*_PUSH, *leases], refspecs)
        rows = [row.split("\t") for row in decode(result.out).split("\n")]
        outcomes = {row[1].partition(":")[2]: (row[0], row[2]) for row in rows if len(row) == 3}
        if not outcomes.keys() >= updates.keys():
            raise self._failure(result, "pushed to")
        said = "".join(f"; {line}" for line in _lines(result.err) if line.startswith("remote:"))
        return {
            ref: visible(why) + said[-600:] for ref, (flag, why) in outcomes.items() if flag == "!"
        }

    def _must(self, result: Result, verb: str) -> bytes:
        if result.code != 0:
            raise self._failure(result, verb)
        return result.out

    def _failure(self, result: Result, verb: str) -> ShareFailed:
        reason = " ".join(_lines(result.err))[-600:] or f"git exited with {result.code}."
        return self._unreachable(f"{self.remote} could not be {verb}: {reason}")

    def _unreachable(self, message: str) -> ShareFailed:
        probe = pasteable("git", "-C", self.repo.folder, "ls-remote", self.remote, "HEAD")
        return ShareFailed(
            message,
            f"The review is safe in this clone. Check the address and your access with {probe} in "
            "a terminal. Elsewhere nothing prompts, so git needs a credential helper or ssh-agent.",
            retriable=True,
        )

    def _run(
        self, git: Git, command: list[str], names: Sequence[str] = (), stdin: Sequence[str] = ()
    ) -> Result:
        if self.watch.prompts:
            git = git.using(GIT_TERMINAL_PROMPT=os.environ.get("GIT_TERMINAL_PROMPT", "1"))
        else:
            git = git.using(None, **_NO_PROMPTS)
        settings = [f"remote.{self.remote}.{s}" for s in ("mirror=false", "followRemoteHEAD=never")]
        words = [*(w for s in settings for w in ("-c", s)), *command, "--"]
        words += [self._address or self.remote, *names]
        arguments: list[Argument] = [name_bytes(word) for word in words]
        # In a session of its own it has no terminal, so ssh cannot ask for a passphrase there.
        process = git.spawn(*arguments, stdin=subprocess.PIPE, own_session=not self.watch.prompts)
        with process:
            try:
                assert process.stdin
                with contextlib.suppress(BrokenPipeError), process.stdin:
                    process.stdin.write(b"".join(name_bytes(line) + b"\n" for line in stdin))
                return self._follow(process)
            except BaseException:
                # On SIGTERM git removes its lock files.
                with contextlib.suppress(ProcessLookupError, PermissionError):
                    (os.kill if self.watch.prompts else os.killpg)(process.pid, signal.SIGTERM)
                raise

    def _follow(self, process: "subprocess.Popen[bytes]") -> Result:
        """Read until git ends. An ssh master that outlives it may keep the pipes open."""
        assert process.stdout and process.stderr
        out, err, shown = bytearray(), bytearray(), 0
        started = heard = time.monotonic()
        with selectors.DefaultSelector() as pipes:
            pipes.register(process.stdout, selectors.EVENT_READ, out)
            pipes.register(process.stderr, selectors.EVENT_READ, err)
            while pipes.get_map():
                ended = process.poll() is not None
                ready = pipes.select(0 if ended else 0.1)
                if ended and not ready:
                    break
                now = time.monotonic()
                for pipe, _ in ready:
                    heard = now
                    if chunk := os.read(pipe.fd, 65536):
                        pipe.data.extend(chunk)
                    else:
                        pipes.unregister(pipe.fileobj)
                if self.watch.progress and now - started > _SLOW_SECONDS and shown != len(err) + 1:
                    shown = len(err) + 1
                    latest = decode(bytes(err[-500:])).strip().splitlines()[-1:]
                    self.watch.progress(visible(*latest or [f"Waiting for {self.remote}"]).strip())
                if not self.watch.prompts and now - heard > SILENT_SECONDS:
                    raise self._unreachable(
                        f"{self.remote} said nothing for {SILENT_SECONDS:.0f} seconds."
                    )
        return Result(process.wait(), bytes(out), bytes(err))


def _lines(err: bytes) -> list[str]:
    """What git said besides its progress, safe to show."""
    lines = (line.strip() for line in re.split("[\r\n]", decode(err)))
    return [visible(line) for line in lines if line and not _PROGRESS.match(line)]
