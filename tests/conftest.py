import os
import shutil
import sys
import tempfile
from pathlib import Path

import pytest

pytest.register_assert_rewrite("tests.support")

from tests.support.repos import Repo, numbered  # noqa: E402

INHERITED = (
    *("GIT_", "GH_", "GITHUB_", "XDG_", "ADIFF_", "TMUX", "ZELLIJ", "WEZTERM", "KITTY", "CLAUDE"),
    *("CODEX_", "NO_COLOR", "VISUAL", "EMAIL", "PYTHONDONTWRITEBYTECODE", "PYTHONUNBUFFERED"),
)
GIT_CONFIG = """\
[user]
\tname = Reviewer
\temail = reviewer@example.com
[protocol "file"]
\tallow = always
[gc]
\tautoDetach = false
[maintenance]
\tautoDetach = false
"""


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Every test has a home and a runtime folder of its own, and none of the user's settings."""
    folder = tmp_path_factory.mktemp("home")
    (folder / ".gitconfig").write_text(GIT_CONFIG)
    for name in list(os.environ):
        if name.startswith(INHERITED):
            monkeypatch.delenv(name)
    runtime = tempfile.mkdtemp(prefix="adiff-", dir="/tmp")  # short, for the sake of sockets
    settings = {
        "HOME": str(folder),
        "ADIFF_RUNTIME_DIR": runtime,
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_CEILING_DIRECTORIES": str(tmp_path_factory.getbasetemp()),
        "GIT_EDITOR": "true",
        "EDITOR": "false",
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    }
    for name, value in settings.items():
        monkeypatch.setenv(name, value)
    yield folder
    shutil.rmtree(runtime, ignore_errors=True)


@pytest.fixture
def repo(tmp_path):
    """On `feature`, one commit past `main`: line 10 of app.py is changed, and new.py is added."""
    made = Repo.init(tmp_path / "project")
    made.commit({"app.py": numbered(30), "README.md": "# Project\n"}, "Start")
    made.git("checkout", "-q", "-b", "feature")
    changed = numbered(30).replace("line 10\n", "changed 10\n")
    made.commit({"app.py": changed, "new.py": numbered(5, "new")}, "Work")
    return made
