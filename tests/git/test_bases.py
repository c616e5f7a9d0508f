"""What a branch is compared with, and the other views."""

import re

import pytest

from tests.support.repos import Repo


def compared(repo, *arguments):
    diff = repo.adiff("diff show", *arguments)["diff"]
    return diff["baseName"], diff["basis"], [file["path"] for file in diff["files"]]


def follow(repo, error):
    for command in re.findall("`(git [^`]+)`", error["suggestion"]):
        assert repo.run("sh", "-c", command).returncode == 0


@pytest.mark.parametrize("name", ["trunk", "master", "production"])
def test_the_default_branch_whatever_it_is_called(tmp_path, name):
    repo = Repo.init(tmp_path / "project", branch=name)
    repo.commit({"a": "a\n"})
    clone = repo.clone(tmp_path / "clone")
    for each in (repo, clone):
        each.git("checkout", "-qb", "a-feature")
        each.commit({"b": "b\n"})
        assert compared(each) == (name, "default", ["b"])


@pytest.mark.parametrize("how", ["checkout", "named", "worktree"])
def test_a_stacked_branch_is_compared_with_its_parent(tmp_path, repo, how):
    repo.git("branch", "a-sibling")
    child = repo.worktree(tmp_path / "child", "-b", "child") if how == "worktree" else repo
    if how != "worktree":
        repo.git("checkout", "-qb", "child", *["feature"] * (how == "named"))
    child.commit({"child.py": "c\n"})
    assert compared(child) == ("feature", "stacked", ["child.py"])
    assert compared(child, "--base", "main") == ("main", "set", ["app.py", "child.py", "new.py"])
    assert compared(child, "--branch", "feature") == ("main", "default", ["app.py", "new.py"])


def test_a_parent_that_moved_on_or_was_merged(repo):
    repo.git("checkout", "-qb", "child")
    repo.commit({"child.py": "c\n"})
    repo.git("checkout", "-q", "feature")
    repo.commit({"later.py": "l\n"})
    repo.git("rebase", "-q", "feature", "child")
    assert compared(repo) == ("feature", "stacked", ["child.py"])
    repo.git("branch", "-f", "main", "feature")
    assert compared(repo) == ("main", "default", ["child.py"])


def test_a_branch_cut_from_a_remotes_develop(tmp_path, repo):
    repo.git("branch", "-m", "feature", "develop")
    repo.git("checkout", "-q", "main")
    clone = repo.clone(tmp_path / "clone")
    clone.git("checkout", "-q", "develop")
    clone.git("checkout", "-qb", "work")
    clone.commit({"work.py": "w\n"})
    assert compared(clone) == ("develop", "stacked", ["work.py"])


def test_a_backup_or_a_pushed_copy_is_no_parent(tmp_path, repo):
    repo.git("branch", "backup")
    repo.git("remote", "add", "origin", str(Repo.init(tmp_path / "remote", "--bare").path))
    repo.git("push", "-qu", "origin", "feature:under-another-name")
    repo.commit({"more.py": "m\n"})
    assert compared(repo) == ("main", "default", ["app.py", "more.py", "new.py"])


def test_a_pushed_copy_that_someone_added_to_is_no_parent(tmp_path, repo):
    remote = Repo.init(tmp_path / "remote", "--bare")
    repo.git("remote", "add", "origin", str(remote.path))
    repo.git("push", "-qu", "origin", "feature:me/feature")
    teammate = remote.clone(tmp_path / "teammate", "--branch=me/feature")
    teammate.commit({"suggested.py": "s\n"})
    teammate.git("push", "-q")
    repo.git("pull", "-q")
    assert compared(repo) == ("main", "default", ["app.py", "new.py", "suggested.py"])


def test_the_main_of_a_deployment_or_a_fork_is_not_the_default_branch(tmp_path, repo):
    for name, refspec in (("origin", "main"), ("staging", "feature:main")):
        repo.git("remote", "add", name, str(Repo.init(tmp_path / name, "--bare").path))
        repo.git("push", "-q", name, refspec)
    repo.git("checkout", "-qb", "contributed", "staging/main")
    for branch in ("feature", "contributed"):
        assert compared(repo, "--branch", branch) == ("main", "default", ["app.py", "new.py"])


def test_a_stale_local_main_and_unpushed_commits_on_main(tmp_path, repo):
    repo.git("checkout", "-q", "main")
    clone = repo.clone(tmp_path / "clone")
    repo.commit({"upstream.py": "u\n"})
    clone.git("fetch", "-q")
    clone.git("checkout", "-qb", "work", "origin/main")
    clone.commit({"work.py": "w\n"})
    assert compared(clone) == ("origin/main", "default", ["work.py"])
    clone.git("checkout", "-q", "main")
    clone.commit({"unpushed.py": "u\n"})
    assert compared(clone) == ("origin/main", "default", ["unpushed.py"])


def test_a_base_that_was_set_holds_until_it_is_cleared(repo):
    repo.git("checkout", "-qb", "child")
    repo.commit({"child.py": "c\n"})
    assert repo.adiff("base set --base main")["base"]["basis"] == "set"
    assert compared(repo)[:2] == ("main", "set")
    assert compared(repo, "--base", "auto")[:2] == ("feature", "stacked")
    repo.adiff("base set --base HEAD~1")
    repo.commit({"more.py": "m\n"})
    assert compared(repo)[2] == ["child.py", "more.py"]
    assert repo.adiff("base clear")["base"]["base"] == "feature"


def test_a_list_of_many_branches_has_the_base_that_each_has_alone(repo):
    for name in ("plain", "merged", "orphan", "behind"):
        repo.git("checkout", "-q", "--orphan" if name == "orphan" else "-b", name, "main")
        if name != "behind":
            repo.commit({name: "work\n"}, name)
        repo.git("checkout", "-q", "main")
        repo.commit({f"after-{name}": "upstream\n"})
    repo.git("checkout", "-q", "merged")
    repo.git("merge", "-q", "main~1")
    for branch in repo.adiff("branch list --all")["branches"]:
        name, basis, files = compared(repo, "--branch", branch["branch"])
        assert (branch["base"], branch["basis"], branch["files"]) == (name, basis, len(files))


def test_views(repo):
    first = repo.git("rev-parse", "HEAD")
    repo.commit({"second.py": "2\n"})
    repo.commit({"third.py": "3\n"})
    repo.write({"loose.py": "l\n"})
    for view, files in {
        "working": ["loose.py"],
        "commit:HEAD~1": ["second.py"],
        "commit:main": ["README.md", "app.py"],
        "range:HEAD~1..HEAD": ["second.py", "third.py"],
        f"against:{first}": ["loose.py", "second.py", "third.py"],
    }.items():
        assert compared(repo, "--review", view)[2] == files, view
    assert repo.refused("diff show --review range:HEAD..HEAD~1")["type"] == "BadOption"


@pytest.mark.parametrize("breadth", ["--single-branch", "--no-single-branch"])
def test_a_shallow_clone_names_the_fetch_that_helps(tmp_path, repo, breadth):
    repo.git("checkout", "-q", "main")
    repo.commit({"later.py": "l\n"})
    clone = repo.clone(tmp_path / "clone", "--depth=1", "--branch=feature", breadth)
    error = clone.refused("diff show")
    assert error["type"] == "UnknownBase"
    clone.comment("Works without a base", "app.py", 10)
    assert len(clone.threads()) == 1
    follow(clone, error)
    assert compared(clone) == ("origin/main", "default", ["app.py", "new.py"])


def test_a_commit_at_the_end_of_a_shallow_clone_is_not_all_new(tmp_path, repo):
    clone = repo.clone(tmp_path / "clone", "--depth=1")
    follow(clone, clone.refused("diff show --review commit:HEAD"))
    assert compared(clone, "--review", "commit:HEAD")[2] == ["app.py", "new.py"]


def test_a_partial_clone_works_or_names_the_fetch_that_helps(tmp_path, repo):
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.git("checkout", "-q", "main")
    clone = repo.clone(tmp_path / "clone", "--filter=blob:none", "--branch=feature")
    clone.git("config", "core.repositoryFormatVersion", "1")
    clone.git("config", "extensions.partialClone", "origin")
    away = repo.path.rename(tmp_path / "away")
    error = clone.refused("diff show")
    away.rename(repo.path)
    follow(clone, error)
    assert compared(clone)[2] == ["app.py", "new.py"]
    clone.comment("Old", "app.py", 10, 10, "--side", "old")
    assert clone.take()[0]["snippet"] == "line 10"
