"""Plain `git push` and `git fetch`, once sharing is enabled."""

import pytest

from tests.share.helpers import bodies, review_refs
from tests.support.repos import every_byte


@pytest.fixture
def sharing(repo, remote):
    repo.adiff("share enable")
    repo.comment("Shared")
    return repo


def install(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)
    path.chmod(0o755)


@pytest.mark.parametrize("with_commits", [True, False])
def test_push_and_fetch_carry_the_review(sharing, remote, teammate, with_commits):
    teammate.adiff("share enable")
    head = sharing.commit({"more.py": "m\n"}) if with_commits else sharing.git("rev-parse", "HEAD")
    pushed = sharing.run("git", "push", "--porcelain", env={"ADIFF_VOICE": "agent"})
    assert b"shared the review of feature" in pushed.stderr and b"adiff" not in pushed.stdout
    assert remote.git("rev-parse", "feature") == head
    teammate.git("pull", "-q")
    assert bodies(teammate) == ["Shared"]


def test_a_new_branch_takes_its_review_along_and_no_other(sharing, remote):
    sharing.git("branch", "second")
    sharing.comment("Second", None, None, None, "--branch", "second")
    sharing.git("push", "-q", "origin", "second")
    assert [ref.rpartition("/")[2][:7] for ref in review_refs(remote)] == ["second-"] * 2


@pytest.mark.parametrize(
    "words",
    [
        *("push --dry-run", "push -vn", "push --dry origin feature", "rehearse"),
        *("push origin feature:elsewhere", "push origin :feature", "push origin v1"),
    ],
)
def test_these_pushes_share_nothing(sharing, remote, words):
    sharing.commit({"more.py": "m\n"})
    sharing.git("tag", "v1")
    sharing.git("-c", "alias.rehearse=push -n", *words.split())
    assert review_refs(remote) == []


def test_a_branch_pushed_under_another_name_is_told_how_to_share(sharing, teammate):
    said = sharing.run("git", "push", "-u", "origin", "feature:public").stderr.decode()
    assert sharing.run("sh", "-c", said.split("`")[1] + " && git push").returncode == 0
    teammate.git("fetch", "-q")
    teammate.adiff("share fetch")
    assert bodies(teammate, "--branch", "public") == ["Shared"]


def test_neither_a_branch_that_the_remote_lacks_nor_the_default_is_shared(sharing, remote):
    sharing.git("checkout", "-qb", "local-only")
    sharing.comment("Local")
    sharing.git("push", "-q", "origin", "main")
    sharing.git("checkout", "-q", "main")
    sharing.comment("On main")
    sharing.commit({"more.py": "m\n"})
    sharing.git("push", "-q")
    assert review_refs(remote) == []
    sharing.adiff("share push")
    assert len(review_refs(remote)) == 2


def test_a_mirror_push_still_works(sharing, remote):
    sharing.git("push", "-q", "--mirror", "origin")
    sharing.comment("Later")
    assert sharing.adiff("share push")["share"]["sent"] == 1


def test_a_failure_to_share_never_fails_the_push(sharing, remote):
    install(remote.path / "hooks/update", "#!/bin/sh\ncase $1 in *adiff*) exit 1;; esac\n")
    head = sharing.commit({"more.py": "m\n"})
    pushed = sharing.run("git", "push")
    assert pushed.returncode == 0 and b"the review was not shared" in pushed.stderr
    assert remote.git("rev-parse", "feature") == head


@pytest.mark.parametrize("shell", ["/bin/sh", "/usr/bin/env bash"])
@pytest.mark.parametrize("elsewhere", [False, True])
def test_their_hook_still_runs_and_disable_puts_it_back(tmp_path, repo, remote, shell, elsewhere):
    folder = tmp_path / "hooks" if elsewhere else repo.path / ".git/hooks"
    if elsewhere:
        repo.git("config", "core.hooksPath", str(folder))
    log = tmp_path / "log"
    install(folder / "pre-push", f'#!{shell}\n(echo "${{0##*/}} $1"; cat) > {log}\nexit $REFUSE\n')
    repo.comment("Shared")
    before = every_byte(folder), repo.read(".git/config")
    repo.adiff("share enable")
    repo.adiff("share enable")
    head = repo.commit({"more.py": "m\n"})
    assert repo.run("git", "push", env={"REFUSE": "1"}).returncode != 0
    assert review_refs(remote) == []
    name, to, ref, commit, *_ = log.read_text().split()
    assert (to, ref, commit) == ("origin", "refs/heads/feature", head)
    assert name == "pre-push" and list(folder.parent.glob("hooks.*")) == []
    repo.git("push", "-q", env={"REFUSE": "0"})
    assert len(review_refs(remote)) == 2
    repo.adiff("share disable")
    assert (every_byte(folder), repo.read(".git/config")) == before


def test_a_folder_of_hooks_that_several_repositories_use(tmp_path, repo, remote, teammate):
    repo.git("config", "--global", "core.hooksPath", str(tmp_path / "hooks"))
    repo.adiff("share enable")
    teammate.comment("Not enabled here")
    teammate.git("push", "-q")
    assert review_refs(remote) == []
    teammate.adiff("share enable")
    repo.adiff("share disable")
    teammate.git("push", "-q")
    assert len(review_refs(remote)) == 2
    teammate.adiff("share disable")
    assert list((tmp_path / "hooks").iterdir()) == []


def test_sharing_goes_on_after_the_remote_is_renamed(sharing, teammate):
    sharing.git("remote", "rename", "origin", "central")
    sharing.git("push", "-q")
    teammate.comment("Theirs")
    teammate.adiff("share push")
    sharing.git("fetch", "-q")
    assert bodies(sharing) == bodies(teammate) == ["Shared", "Theirs"]
    sharing.adiff("share disable")
    assert "adiff-remotes" not in sharing.read(".git/config")


def test_it_can_be_disabled_after_the_remote_is_removed(sharing):
    sharing.git("remote", "remove", "origin")
    sharing.adiff("share disable")
    assert not (sharing.path / ".git/hooks/pre-push").exists()
