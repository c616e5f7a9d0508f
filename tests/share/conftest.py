import pytest

from tests.support.repos import Repo


@pytest.fixture
def remote(tmp_path, repo):
    """The `origin` of `repo`, with both of its branches."""
    made = Repo.init(tmp_path / "remote.git", "--bare")
    repo.git("remote", "add", "origin", str(made.path))
    repo.git("push", "-qu", "origin", "main", "feature")
    return made


@pytest.fixture
def teammate(tmp_path, remote):
    return remote.clone(tmp_path / "teammate", "--branch=feature", person="teammate")
