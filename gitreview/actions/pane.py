"""Opening the viewer in a pane beside the agent."""

import os
import shlex
import subprocess
import sys

from msgspec import Struct

from gitreview.actions.session import Session

_SECONDS = 10


class Pane(Struct):
    opened: bool
    pane: str | None
    command: str


def viewer_arguments(session: Session) -> list[str]:
    """What follows `adiff` to open this session's view."""
    address, target = session.address, session.target
    words = ["review", "open", "--repo", target.worktree or session.repo.folder]
    if address.branch is not None:
        words += ["--branch", target.name]
    if address.base is not None:
        words += ["--base", address.base]
    return words if address.view is None else [*words, "--review", address.view]


def open_pane(session: Session) -> Pane:
    arguments = viewer_arguments(session)
    command = shlex.join(["adiff", *arguments])
    # -P keeps a package in the reviewed folder from being run in place of ours.
    viewer = [sys.executable, "-P", "-m", "gitreview", *arguments]
    name, launch = _launcher(session.target.worktree or session.repo.folder, viewer)
    if launch:
        try:
            quiet = subprocess.DEVNULL
            subprocess.run(
                launch, stdin=quiet, stdout=quiet, stderr=quiet, timeout=_SECONDS, check=True
            )
        except (OSError, subprocess.SubprocessError):
            return Pane(False, None, command)
    return Pane(bool(launch), name, command)


def _launcher(folder: str, viewer: list[str]) -> tuple[str | None, list[str]]:
    """Multiplexers come first, because they inherit the variables of the terminal around them."""
    if os.environ.get("TMUX"):
        beside = ["-t", pane] if (pane := os.environ.get("TMUX_PANE")) else []
        # tmux expands `#` in a folder, and ends a command at an argument's last `;`.
        words = ["-c", folder.replace("#", "##"), "--", *viewer]
        escaped = [word[:-1] + r"\;" if word.endswith(";") else word for word in words]
        return "tmux", ["tmux", "split-window", "-h", "-d", *beside, *escaped]
    inside = ["--cwd", folder, "--", *viewer]
    if os.environ.get("ZELLIJ_PANE_ID"):
        return "zellij", ["zellij", "run", "--direction", "right", "--close-on-exit", *inside]
    if os.environ.get("WEZTERM_PANE"):
        return "wezterm", ["wezterm", "cli", "split-pane", "--right", *inside]
    if os.environ.get("KITTY_WINDOW_ID"):
        return "kitty", ["kitten", "@", "launch", "--type=window", "--keep-focus", *inside]
    return None, []
