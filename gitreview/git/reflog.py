"""Reflogs, which are the evidence of where a branch was cut from."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from gitreview.git.repository import Repository
from gitreview.text import name_bytes, name_text

CREATED = "branch: Created from "
_STORED = re.compile(rb"^\w+ (\w+) [^\t\n]* (\d+) [-+]\d+\t?(.*)$", re.MULTILINE)
_PRINTED = re.compile(rb"^(\w+) \S*@\{(\d+)\} (.*)$", re.MULTILINE)


class Move(NamedTuple):
    commit: str
    time: int
    message: str


def reflog(repo: Repository, ref: str) -> list[Move]:
    """Oldest first. The files are read directly because a branch list needs dozens of them."""
    if repo.uses_reftable:
        show = ("log", "-g", "--no-show-signature", "--date=unix", "--format=%H %gd %gs")
        moves = _PRINTED.findall(repo.git.run(*show, name_bytes(ref), "--", ok=(0, 128)))[::-1]
    else:
        try:
            log = Path(repo.common_dir, "logs", os.fsdecode(name_bytes(ref))).read_bytes()
        except OSError:
            return []
        moves = _STORED.findall(log)
    return [Move(commit.decode(), int(time), name_text(text)) for commit, time, text in moves]
