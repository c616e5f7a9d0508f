"""`review check`, and the examples that use it."""

import re

from tests.support.generated import ROOT
from tests.support.repos import Repo


def read_everything(repo, *arguments):
    for path in repo.files():
        repo.adiff("file review --state on --file", path, *arguments)


def left(repo, *arguments):
    error = repo.refused("review check", *arguments)
    assert (error["type"], error["exit"]) == ("NotReady", 4)
    return [thread["id"] for thread in error["threads"]], error["files"]


def test_it_passes_once_all_is_settled_and_read_by_a_person(repo):
    id = repo.comment("Why?", "app.py", 10)
    read_everything(repo, "--as", "agent")
    repo.adiff("comment answer --body Done --id", id)
    assert left(repo) == ([id], ["app.py", "new.py"])
    read_everything(repo)
    repo.adiff("comment resolve --id", id)
    assert repo.adiff("review check")["check"]["ready"]
    repo.commit({"new.py": "slipped in\n"})
    assert left(repo) == ([], ["new.py"])


def test_it_refuses_when_there_is_no_base(tmp_path, repo):
    repo.git("branch", "-D", "main")
    assert (
        repo.refused("review check")["type"] == repo.refused("diff show")["type"] == "UnknownBase"
    )
    alone = Repo.init(tmp_path / "alone")
    alone.commit({"a": "a\n"})
    assert alone.refused("review check")["type"] == "UnknownBase"


def test_a_commit_that_is_undone_only_on_disk_does_not_pass(repo):
    read_everything(repo)
    repo.commit({"README.md": "slipped in\n"})
    repo.write({"README.md": "# Project\n"})
    assert left(repo) == ([], ["README.md"])


def test_a_base_that_an_agent_set_hides_nothing_from_it(repo):
    repo.adiff("base set --base HEAD --as agent")
    assert left(repo) == ([], ["app.py", "new.py"])


def test_it_refuses_a_review_whose_branch_is_not_here(repo):
    read_everything(repo)
    repo.git("checkout", "-q", "main")
    repo.git("branch", "-D", "feature")
    assert repo.refused("review check --branch feature")["type"] == "UnknownBranch"


def test_a_clone_that_takes_the_branch_for_the_default_does_not_pass(tmp_path, repo):
    clone = repo.clone(tmp_path / "clone", "--single-branch")
    assert clone.refused("review check")["type"] == "UnknownBase"


def test_the_steps_of_the_example_job_gate_a_detached_checkout(tmp_path, repo, remote):
    job = (ROOT / "examples/review-gate.yml").read_text()
    script = "set -e\n" + re.search(r"name: Check the review.*run: \|\n(.*)", job, re.DOTALL)[1]
    runner = remote.clone(tmp_path / "runner")
    runner.git("checkout", "-q", "--detach", "origin/feature")
    runner.env = {"BRANCH": "feature", "BASE": "main"}
    assert runner.run("sh", "-c", script).returncode == 4
    read_everything(repo)
    repo.adiff("share push")
    assert runner.run("sh", "-c", script).returncode == 0


def test_the_two_person_example(tmp_path):
    done = Repo(tmp_path).run(ROOT / "examples/two-people")
    assert done.returncode == 0, done.stderr.decode()
    assert done.stdout.index(b"Not ready") < done.stdout.index(b'"ready":true')
