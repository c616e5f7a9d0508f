import pytest

from tests.support.repos import Repo


@pytest.fixture
def teammate(repo, tmp_path):
    """On `main`, with `feature` only on the remote."""
    remote = Repo.init(tmp_path / "remote.git", "--bare")
    repo.git("remote", "add", "origin", str(remote.path))
    repo.git("push", "-q", "origin", "main", "feature")
    return remote.clone(tmp_path / "teammate", person="teammate")


def test_two_people_share_a_review_by_keys(repo, teammate, view):
    theirs = view(teammate)
    theirs.see("Nothing to review")
    theirs.press("a / f e a t enter")
    theirs.see("+ changed 10")
    theirs.press("j c w h y ctrl+s m P")
    theirs.see("Share the review of feature through origin?")
    assert "adiff" not in teammate.git("ls-remote", "origin")
    theirs.press("y")
    theirs.see("Shared")

    mine = view(repo)
    mine.press("p")
    mine.see("from a teammate", "Teammate", "why", "read by Teammate", "0/2 read")
    assert repo.take() == []
    mine.see("1 for you")
    mine.press("a A")
    mine.see("○ sent")
    (taken,) = repo.take()
    repo.adiff("comment answer --id", taken["id"], "--body", "Because.")
    mine.see("Because.", "to share")
    mine.press("P y")
    mine.see("Shared")

    theirs.press("p")
    theirs.see("Reviewer's agent", "Because.")
    assert teammate.git("branch", "--list", "feature") == ""


def test_a_remote_that_cannot_be_reached_is_reported(repo, view, tmp_path):
    repo.git("remote", "add", "origin", str(tmp_path / "nowhere"))
    viewer = view(repo)
    viewer.press("p")
    viewer.see("nowhere")
    viewer.press("]")
    viewer.see("+ new 1")
    assert "fetching" not in viewer.text
