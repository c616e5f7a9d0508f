import contextlib

import pytest

from tests.fakes.hosted import checkout, clone, github, project, pull  # noqa: F401
from tests.mcp.client import Agent
from tests.support.repos import Repo, numbered
from tests.tui.conftest import any_free_port, view  # noqa: F401


@pytest.fixture
def connect():
    """Starts `adiff mcp` in a folder."""
    with contextlib.ExitStack() as started:
        yield lambda repo: started.enter_context(contextlib.closing(Agent(repo)))


@pytest.fixture
def agent(repo, connect):
    return connect(repo)


@pytest.fixture
def library(tmp_path):
    """A second repository, with lib.py changed on `work`."""
    made = Repo.init(tmp_path / "library")
    made.commit({"lib.py": numbered(5, "lib")})
    made.git("checkout", "-q", "-b", "work")
    made.commit({"lib.py": numbered(6, "lib")})
    return made


@pytest.fixture
def teammate_says(repo, tmp_path):
    """Runs an adiff command in a teammate's clone, and fetches what it wrote."""
    teammate = repo.clone(tmp_path / "teammate", person="teammate")
    repo.git("remote", "add", "origin", str(teammate.path))

    def carry(into, source):
        for ours, home in (("refs/notes/adiff", "notes"), ("refs/adiff", "state")):
            into.git("fetch", "-q", source.path, f"+{ours}/*:refs/adiff-remotes/origin/{home}/*")

    def say(words, *arguments):
        carry(teammate, repo)
        sent = teammate.adiff(words, *arguments)
        carry(repo, teammate)
        return sent["batch"]["comments"][0]["id"]

    return say
