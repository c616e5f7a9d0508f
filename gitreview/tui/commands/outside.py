"""Handing over to other programs: an editor, the clipboard, the shell."""

import os
import shlex
import signal
import subprocess
import tempfile
from pathlib import Path

from gitreview.errors import BadOption
from gitreview.text import decode, name_bytes
from gitreview.tui.commands import selecting
from gitreview.tui.diffs.content import follow
from gitreview.tui.diffs.rows import Card, Gap
from gitreview.tui.state import State
from gitreview.tui.terminal.device import Device
from gitreview.tui.text.cells import counted

_WITH_GOTO = ("code", "code-insiders", "codium", "cursor", "windsurf")
_WITH_COLON = ("subl", "zed", "hx", "helix")


def copy(state: State, text: str, what: str) -> None:
    state.effects.append(lambda device: device.copy(text))
    state.say(f"Copied {what}.", "dim")


def copy_here(state: State) -> None:
    review = state.review
    row, path = review.pane.row, selecting.current_path(review)
    if review.focus != "files" and (found := selecting.selected_lines(review)):
        content, place = found
        text = content.side(place.side).quote(place.start, place.end)
        copy(state, text, counted(place.end - place.start + 1, "line"))
    elif review.focus != "files" and isinstance(row, Card):
        copy(state, "\n\n".join(f"{said.who}: {said.body}" for said in row.talk.said), "the thread")
    elif path:
        copy(state, path, "the path")
    review.pane.anchor = None


def edit_file(state: State) -> None:
    review = state.review
    worktree, path, row = (
        review.session.target.worktree,
        selecting.current_path(review),
        review.pane.row,
    )
    if not worktree or not path:
        state.say("No file is here." if worktree else "This branch is not checked out.", "warn")
        return
    location = os.path.join(os.path.realpath(worktree), os.fsdecode(name_bytes(path)))
    if os.path.realpath(location) != location or not os.path.isfile(location):
        state.say(f"{path} is not a plain file in the worktree.", "warn")
        return
    line = row.start + 1 if isinstance(row, Gap) else 1
    if found := selecting.selected_lines(review):
        content, place = found
        line = follow(content.edits if place.side == "old" else [], place.start)
    elif isinstance(row, Card):
        line = row.talk.place.start or 1
    review.pane.anchor = None
    state.effects.append(lambda device: _run_editor(device, location, line, worktree))


def edit_text(state: State) -> None:
    composer = state.review.composer
    assert composer

    def run(device: Device) -> None:
        with tempfile.TemporaryDirectory(prefix="adiff-") as folder:
            file = Path(folder, "comment.md")
            file.write_text(composer.editor.text, "utf-8", "replace")
            if _run_editor(device, str(file), 0, None):
                text = decode(file.read_bytes()).removeprefix("\ufeff").replace("\r\n", "\n")
                composer.editor.replace_all(text.removesuffix("\n"))
            else:
                state.say("The editor failed, so the text is as it was.", "warn")

    state.effects.append(run)


def _run_editor(device: Device, path: str, line: int, folder: str | None) -> bool:
    setting = os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi"
    try:
        program, *options = shlex.split(setting)
        if not line:
            options.append(path)
        elif os.path.basename(program) in _WITH_GOTO:
            options += ["--goto", f"{path}:{line}"]
        elif os.path.basename(program) in _WITH_COLON:
            options.append(f"{path}:{line}")
        else:
            options += [f"+{line}", path]
        with device.lent():
            return subprocess.run([program, *options], cwd=folder).returncode == 0
    except (OSError, ValueError) as error:
        raise BadOption(
            f"The editor, {setting}, could not be started: {error}.", "Set $EDITOR to one that can."
        ) from error


def suspend(state: State) -> None:
    def stop(device: Device) -> None:
        handler = signal.signal(signal.SIGTSTP, signal.SIG_DFL)
        with device.lent():
            os.killpg(0, signal.SIGTSTP)
        signal.signal(signal.SIGTSTP, handler)

    state.effects.append(stop)


def quit_viewer(state: State) -> None:
    state.done = True
