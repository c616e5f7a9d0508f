"""Fixtures for a pull request on the stand-in. Import them into a folder's conftest."""

import pytest

from tests.fakes.github import FakeGitHub
from tests.support.repos import Repo, numbered

API = numbered(60)
CHANGED = API.replace("line 10\n", "changed 10\n").replace("line 40\n", "changed 40\n")


@pytest.fixture
def github(tmp_path, monkeypatch):
    with FakeGitHub(tmp_path / "github") as stand_in:
        for name, value in {**stand_in.env, "GIT_ALLOW_PROTOCOL": "file"}.items():
            monkeypatch.setenv(name, value)
        yield stand_in


@pytest.fixture
def project(github):
    return github.project("acme/widgets", {"api.py": API, "old.py": numbered(8, "old")})


@pytest.fixture
def clone(project, tmp_path):
    """On `main`, and made before the pull request was, so it has none of its commits."""
    return Repo(project.clone(tmp_path / "clone"))


@pytest.fixture
def pull(project, clone):
    """Number 1, by `author`: hunks on lines 7-13 and 37-43 of api.py, and a new file."""
    return project.open_pull("invitations", {"api.py": CHANGED, "new.py": numbered(5, "new")})


@pytest.fixture
def checkout(clone, pull):
    """The clone, on the pull request's branch."""
    clone.git("fetch", "-q")
    clone.git("checkout", "-q", pull.branch)
    return clone
