import contextlib

import pytest

from tests.support.repos import ADIFF
from tests.tui.driver import Terminal


@pytest.fixture(autouse=True)
def any_free_port(home):
    (home / ".config/adiff").mkdir(parents=True)
    (home / ".config/adiff/config").write_text("[adiff]\n\tmcpPort = 0\n")


@pytest.fixture
def view():
    """Opens the installed viewer in a repository, and returns once it has drawn."""
    with contextlib.ExitStack() as opened:

        def start(repo, *arguments, env=None, **settings):
            env = {"ADIFF_DEBUG": "1", **repo.env, **(env or {})}
            terminal = Terminal([ADIFF, *arguments], repo.path, env=env, **settings)
            opened.enter_context(terminal).wait(lambda: terminal.lines[-1], "the first frame")
            return terminal

        yield start
