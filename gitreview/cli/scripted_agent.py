"""The demo's agent. It follows a script, and reaches the review only as an agent would: by CLI."""

import json
import os
import shlex
import subprocess
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

from gitreview.actions.demo.project import act_on
from gitreview.errors import Unexpected

_AGENT = {"GIT_AUTHOR_NAME": "Scripted agent", "GIT_AUTHOR_EMAIL": "agent@example.com"}
_WAIT_SECONDS = "60"


class Shell:
    """Runs adiff in one worktree."""

    def __init__(self, worktree: Path, echo: Callable[[str], None] | None = None) -> None:
        self.worktree, self._echo = worktree, echo
        self._running: subprocess.Popen[bytes] | None = None

    def adiff(self, *words: str, as_agent: bool = False, stdin: bytes = b"") -> Any:
        with subprocess.Popen(
            [sys.executable, "-P", "-m", "gitreview", *words],
            cwd=self.worktree,
            env={**os.environ, **(_AGENT if as_agent else {"ADIFF_VOICE": "reviewer"})},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        ) as self._running:
            out, err = self._running.communicate(stdin)
        if not out:
            raise Unexpected(
                f"The demo's `adiff {words[0]}` failed: {err.decode()}", "Report this."
            )
        if self._echo:
            self._echo(
                f"$ {shlex.join(['adiff', *words])}\n{json.dumps(json.loads(out), indent=2)}\n"
            )
        return json.loads(out)

    def interrupt(self) -> None:
        if self._running:
            self._running.terminate()


def answer(shell: Shell, comment: dict[str, Any]) -> None:
    now, asks = comment["now"], []
    if "replyTo" in comment:
        said = "Noted. I am only a script, so that is as far as I can take it."
    elif not comment["file"] and "walkthrough" in comment["body"]:
        _publish_a_layer_a_file(shell)
        said = "Published. Being a script, I made one layer of each file."
    elif now and now["start"] and comment["side"] == "new":
        said = act_on(
            shell.worktree / now["file"], now["start"], comment["snippet"], comment["body"]
        )
    else:
        said, asks = "I am a script, and can only change lines. Which do you mean?", ["--question"]
    words = ("comment", "answer", "--id", comment["id"], "--body", said, "--as", "agent", *asks)
    shell.adiff(*words, as_agent=True)


def _publish_a_layer_a_file(shell: Shell) -> None:
    layers = [
        {
            "title": f"{file['status'].capitalize()} {file['path']}",
            "note": "A real agent would say here why this is so, and what to check.",
            "spans": [{"path": file["path"]}],
        }
        for file in shell.adiff("diff", "show")["diff"]["files"]
    ]
    document = json.dumps({"summary": "A scripted reading order.", "layers": layers})
    shell.adiff("layers", "set", "--json", "-", as_agent=True, stdin=document.encode())


class ListeningAgent(threading.Thread):
    def __init__(self, worktree: Path) -> None:
        super().__init__(daemon=True)
        self._shell, self._stopping = Shell(worktree), threading.Event()

    def run(self) -> None:
        while not self._stopping.is_set():
            try:
                taken = self._shell.adiff("comment", "take", "--wait", _WAIT_SECONDS, as_agent=True)
                for comment in taken["comments"]:
                    if not self._stopping.wait(1):  # long enough to see that it was picked up
                        answer(self._shell, comment)
            except (Unexpected, OSError):
                self._stopping.wait(1)

    def stop(self) -> None:
        self._stopping.set()
        while self.is_alive():
            self._shell.interrupt()
            self.join(0.05)
