"""Reading pull requests, and knowing which one is meant."""

import random
import shutil

import pytest

from tests.fakes.github import FakeGitHub
from tests.fakes.github_state import git
from tests.fakes.hosted import API, CHANGED
from tests.github.helpers import PR, held, texts, write_drafts
from tests.support.repos import Repo, every_byte, numbered


def test_list_and_show(project, clone, pull):
    pull.labels, pull.review_requested = ["api"], True
    pull.checks = {"tests": "FAILURE", "lint": "SUCCESS", "ci/deploy": "PENDING", "docs": "SKIPPED"}
    pull.say("First.\r\nSecond line.")
    pull.submit(pull.begin_review("teammate"), "APPROVE", "Fine.")
    pull.say("From a deleted account.", author=None)
    pull.remark("On a line.", "api.py", 10)
    project.open_pull("later", {"a": "1\n"}, draft=True, author="reviewer")
    project.open_pull("done", {"b": "1\n"}, state="MERGED")

    assert clone.adiff("pr list --fields number,draft,mine,reviewRequested,checksState")[
        "pulls"
    ] == [
        {"number": 2, "draft": True, "mine": True, "reviewRequested": False, "checksState": None},
        {
            "number": 1,
            "draft": False,
            "mine": False,
            "reviewRequested": True,
            "checksState": "failed",
        },
    ]
    shown = clone.adiff("pr show --number 1")["pull"]
    keys = ("title", "body", "state", "labels", "decision", "head", "files", "added", "removed")
    assert [shown[key] for key in keys] == [
        *(pull.title, pull.body, "open", ["api"], "approved", pull.head, 2, 7, 2)
    ]
    assert [check["state"] for check in shown["checks"]] == [
        "failed",
        "passed",
        "running",
        "skipped",
    ]
    assert [(post["author"], post["body"], post["verdict"]) for post in shown["conversation"]] == [
        ("teammate", "First.\nSecond line.", None),
        ("teammate", "Fine.", "approve"),
        ("ghost", "From a deleted account.", None),
    ]
    assert clone.adiff("pr show --number 3")["pull"]["state"] == "merged"


def test_what_is_not_there(repo, clone, pull):
    for place, words in [
        (clone, "pr show --number 9"),
        (clone, "diff show --review pr:9"),
        (clone, "pr show"),
        (clone, "pr list --cached"),
        (repo, "pr list"),
    ]:
        error = place.refused(words)
        assert (error["type"], error["exit"]) == ("NoPullRequest", 3), words


def test_a_token_that_may_not_read_checks_still_reads_the_rest(github, clone, pull):
    github.checks_hidden = True
    assert clone.adiff("pr show --number 1")["pull"]["checks"] == []


def test_a_forks_pull_request_is_read_with_no_checkout_and_no_write_to_the_clone(project, clone):
    pull = project.open_pull("main", {"api.py": CHANGED}, fork=project.fork("author/widgets"))
    project.push({"later.py": "on main since\n"})
    pull.push({"old.py": None})
    pull.remark("Why?", "api.py", 10)
    before = every_byte(clone.path)
    assert {path: f["status"] for path, f in clone.files(*PR).items()} == {
        "api.py": "modified",
        "old.py": "deleted",
    }
    for words in ("pr list", "pr show", "remark list", "draft list", "draft preview"):
        clone.adiff(words, *(() if words == "pr list" else PR))
    assert every_byte(clone.path) == before


def test_the_view_moves_on_when_the_pull_request_is_read_again(clone, pull):
    clone.files(*PR)
    pull.push({"more.py": "more\n"})
    assert "more.py" not in clone.files(*PR)
    clone.adiff("pr show --number 1")
    assert "more.py" in clone.files(*PR)


@pytest.mark.parametrize("option", ["--depth=1", "--filter=blob:none", "--bare"])
def test_other_kinds_of_clone(github, project, tmp_path, option):
    git(project.folder, "config", "uploadpack.allowFilter", "true")
    project.push({"second.py": "2\n"})
    cloned = Repo(project.clone(tmp_path / "other", option))
    pull = project.open_pull("invitations", {"api.py": CHANGED})
    before = every_byte(cloned.path)
    assert list(cloned.files(*PR)) == ["api.py"]
    assert every_byte(cloned.path) == before
    write_drafts(cloned, ("Here.", "api.py", 10))
    cloned.adiff("draft send", *PR)
    assert texts(pull) == ["Here."]


def test_a_failed_fetch_names_one_that_works(github, clone, pull):
    hidden = github.folder.rename(github.folder.with_name("hidden"))
    pull.project.folder = hidden / "acme/widgets.git"
    error = clone.refused("diff show", *PR)
    assert (error["type"], error["reason"]) == ("ForgeUnavailable", "fetch")
    shutil.copytree(hidden, github.folder)
    assert clone.run("sh", "-c", error["suggestion"].split("`")[1]).returncode == 0
    shutil.rmtree(github.folder)
    assert "api.py" in clone.files(*PR)


def test_a_fork_and_its_parent_both_have_number_one(project, pull, tmp_path):
    fork = project.fork("reviewer/widgets")
    in_fork = fork.open_pull("tidy", {"api.py": API + "tidy\n"})
    mine = Repo(fork.clone(tmp_path / "mine"))
    mine.git("remote", "add", "upstream", project.url)
    write_drafts(mine, ("For the parent.", "api.py", 10))
    at_fork = {"env": {"GH_REPO": "reviewer/widgets"}}

    assert mine.adiff("draft preview", *PR)["preview"]["repository"] == "acme/widgets"
    preview = mine.adiff("draft preview", *PR, **at_fork)["preview"]
    assert (preview["repository"], preview["drafts"]) == ("reviewer/widgets", [])
    mine.adiff("draft send", *PR)
    assert (texts(pull), in_fork.reviews) == (["For the parent."], [])


CHECKOUTS = {
    "gh, read only": lambda fork: [
        "fetch origin refs/pull/2/head:theirs",
        "config branch.theirs.remote origin",
        "config branch.theirs.merge refs/pull/2/head",
    ],
    "gh, may push": lambda fork: [
        f"fetch {fork.url} main:theirs",
        f"config branch.theirs.remote {fork.url}",
        "config branch.theirs.merge refs/heads/main",
    ],
    "by hand": lambda fork: ["fetch origin pull/2/head:theirs"],
    "a remote": lambda fork: [f"remote add -f second {fork.url}", "branch theirs second/main"],
}


@pytest.mark.parametrize("how", CHECKOUTS)
def test_two_forks_call_their_branch_main(home, project, clone, how):
    first = project.open_pull("main", {"api.py": CHANGED}, fork=project.fork("first/widgets"))
    fork = project.fork("second/widgets")
    second = project.open_pull("main", {"api.py": CHANGED, "b.py": "b\n"}, fork=fork)
    write_drafts(clone, ("For the first.", "api.py", 10))
    write_drafts(clone, ("Before the checkout.", "api.py", 10), view="pr:2")
    assert held(clone, None) == []
    error = clone.refused("draft send --body Hello.")
    assert (error["type"], error["known"]) == ("NoPullRequest", []), "my main is neither of them"

    for step in [*CHECKOUTS[how](fork), "checkout theirs"]:
        clone.git(*step.split())
    write_drafts(clone, ("In the checkout.", "api.py", 40), view=None)
    both = ["Before the checkout.", "In the checkout."]
    assert held(clone, "pr:2") == both
    shutil.rmtree(home / ".cache")
    assert held(clone, None) == both
    assert clone.adiff("draft preview")["preview"]["number"] == 2
    clone.git("checkout", "main")
    clone.git("branch", "-D", "theirs")
    clone.adiff("draft send --review pr:2")
    assert (texts(second), first.reviews) == (both, [])


def test_drafts_written_before_the_checkout_was_recognised_are_kept(project, clone):
    fork = project.fork("author/widgets")
    pull = project.open_pull("fix", {"api.py": CHANGED}, fork=fork)
    clone.git("remote", "add", "-f", "author", fork.url)
    clone.git("checkout", "fix")
    write_drafts(clone, ("Offline.", "api.py", 10), view=None)
    assert held(clone) == held(clone, None) == ["Offline."]
    clone.adiff("draft send")
    assert texts(pull) == ["Offline."] and held(clone) == []


def test_my_branchs_review_is_also_that_of_its_pull_request_from_my_fork(project, tmp_path):
    fork = project.fork("reviewer/widgets")
    project.open_pull("fix", {"api.py": CHANGED}, fork=fork, author="reviewer")
    mine = Repo(fork.clone(tmp_path / "mine"))
    mine.git("remote", "add", "upstream", project.url)
    mine.git("checkout", "fix")
    id = mine.comment("Rename this.", "api.py", 10)
    assert [thread["id"] for thread in mine.threads(*PR)] == [id]
    assert mine.adiff("pr show")["pull"]["mine"]


def test_a_branch_does_not_send_to_a_pull_request_that_has_closed(checkout, pull):
    checkout.adiff("pr show")
    write_drafts(checkout, ("Late.", "api.py", 10), view=None)
    pull.state = "MERGED"
    error = checkout.refused("draft send")
    assert (error["type"], error["known"], pull.reviews) == ("NoPullRequest", ["1"], [])
    checkout.adiff("draft send", *PR)
    assert texts(pull) == ["Late."]


def test_a_checkout_under_another_name_finds_its_pull_request(project, clone, pull):
    project.commit("refs/heads/release", {"v": "1\n"}, project.tip())
    project.open_pull("main", {"later.py": "1\n"}, base="release")
    clone.git("fetch", "-q")
    clone.git("checkout", "-b", "my-own-work", "origin/main")
    assert clone.refused("draft send --body Hello.")["type"] == "NoPullRequest"

    clone.git("checkout", "-b", "looking", "origin/invitations")
    assert clone.adiff("pr show")["pull"]["number"] == 1
    clone.comment("This could be work of mine on top of theirs.")
    assert "theirs" not in clone.take()[0]
    write_drafts(clone, ("From a branch.", "api.py", 10), view=None)
    clone.adiff("draft send")

    clone.git("checkout", "--detach")
    write_drafts(clone, ("Detached.", "api.py", 10), view=None)
    assert "--number" in clone.refused("draft send")["suggestion"]
    clone.adiff("draft send --number 1")
    assert texts(pull) == ["Detached.", "From a branch."]


def test_a_second_fetch_brings_only_what_is_new(home, clone, pull):
    def cached_bytes():
        return sum(pack.stat().st_size for pack in home.glob(".cache/**/*.pack"))

    pull.push({"noise.bin": random.Random(0).randbytes(200_000)})
    clone.files(*PR)
    first = cached_bytes()
    pull.push({"more.py": "more\n"})
    clone.adiff("pr show", *PR)
    assert 200_000 < first < cached_bytes() < first + 5_000


def test_github_enterprise(tmp_path):
    with FakeGitHub(tmp_path / "server", "git.example.com") as server:
        project = server.project("Acme/Widgets", {"api.py": API})
        pull = project.open_pull("invitations", {"api.py": CHANGED})
        env = {**server.env, "GH_TOKEN": "for-another-host", "GIT_ALLOW_PROTOCOL": "file"}
        clone = Repo(project.clone(tmp_path / "clone"), env)
        clone.adiff("draft add --file api.py --start 10 --body Why?", *PR)
        sent = clone.adiff("draft send", *PR)["dispatched"]
    assert (sent["host"], sent["repository"], texts(pull)) == (
        server.host,
        "Acme/Widgets",
        ["Why?"],
    )
    assert {request.path[:8] for request in server.requests} == {"/api/v3/", "/api/gra"}


@pytest.fixture
def large(project, clone):
    return project.open_pull("large", {f"src/{n}.py": numbered(3, f"f{n}") for n in range(300)})


def test_reading_takes_a_request_a_page(github, clone, large):
    review = large.begin_review("teammate")
    threads = [large.add_thread(review, f"No. {n}", f"src/{n}.py", 2) for n in range(300)]
    for n in range(120):
        large.add_reply(review, threads[0], f"Reply {n}")
        large.say(f"Post {n}")
    large.submit(review)
    large.checks = {f"check {n}": "SUCCESS" for n in range(101)}

    assert len(clone.files(*PR)) == 300
    found = clone.adiff("remark list --cached", *PR)["remarks"]
    shown = clone.adiff("pr show --cached", *PR)["pull"]
    assert [remark["body"] for remark in found] == [f"No. {n}" for n in range(300)]
    assert (len(found[0]["replies"]), len(shown["conversation"]), len(shown["checks"])) == (
        120,
        120,
        101,
    )
    assert len(github.requests) == 1 + 2 + 1 + 1 + 1  # then threads, replies, posts and checks


@pytest.mark.parametrize(("line", "writes"), [(2, ["create"]), (None, ["create", *["add"] * 5])])
def test_sending_a_hundred_drafts_takes_a_request_a_page(github, clone, large, line, writes):
    write_drafts(clone, *((f"No. {n}", f"src/{3 * n}.py", line) for n in range(100)))
    github.requests.clear()
    assert clone.adiff("draft send", *PR)["dispatched"]["sent"] == 100
    assert len(set(texts(large))) == 100 and len(large.my_reviews) == 1
    assert github.writes == [*writes, "submit"]
    assert len(github.requests) - len(github.writes) <= 7


def test_a_long_list_is_paged(github, project, clone, pull):
    project.pulls.update(
        {n: type(pull)(project, n, f"b{n}", project, "main") for n in range(2, 131)}
    )
    for each in project.pulls.values():
        each.head, each.base, each._patches = pull.head, pull.base, pull._patches
    assert len(clone.adiff("pr list")["pulls"]) == 100
    assert len(clone.adiff("pr list --limit 500")["pulls"]) == 130
    assert len(github.requests) == 2 + 3
