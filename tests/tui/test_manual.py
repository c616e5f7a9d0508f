"""`python -m tests.tui.test_manual` rewrites the table of keys."""

import re
from pathlib import Path

from gitreview.tui.commands.table import GROUPS

PAGE = Path(__file__).parents[2] / "docs/viewer.md"


def current(page):
    rows = ["| keys | does | command |", "|---|---|---|"]
    for title, commands in GROUPS.items():
        rows.append(f"| **{title}** | | |")
        for command in commands:
            keys = " ".join(f"`{key}`" for key in command.keys.split()).replace("|", "\\|")
            rows.append(f"| {keys} | {command.about} | `{command.name}` |")
    table = "\n".join(["<!-- keys -->", *rows, "<!-- /keys -->"])
    before, _, after = re.split(r"(<!-- keys -->.*<!-- /keys -->)", page, flags=re.S)
    return before + table + after


def test_the_manual_lists_every_key():
    assert PAGE.read_text() == current(PAGE.read_text())


if __name__ == "__main__":
    PAGE.write_text(current(PAGE.read_text()))
