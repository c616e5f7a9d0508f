"""A review stays with its branch, in every kind of repository."""

import contextlib
import os
import shutil

import pytest

from gitreview.actions import comments
from gitreview.actions.session import Address, open_session
from tests.support.repos import ADIFF, Repo, every_byte, wait_for


def bodies(repo, *arguments):
    return [thread["body"] for thread in repo.threads(*arguments)]


def test_before_the_first_commit(tmp_path):
    repo = Repo.init(tmp_path / "project")
    repo.write({"a.txt": "a\n"})
    assert repo.files()["a.txt"]["status"] == "added"
    assert repo.adiff("branch list")["branches"][0]["files"] == 1
    repo.comment("Early", "a.txt", 1)
    repo.commit()
    assert [(c["body"], c["head"], c["outdated"]) for c in repo.take()] == [("Early", None, False)]


def test_a_bare_clone_with_worktrees_one_of_them_deleted(tmp_path, repo):
    repo.git("checkout", "-q", "main")
    bare = repo.clone(tmp_path / "bare.git", "--bare")
    work = bare.worktree(tmp_path / "work", "feature")
    shutil.rmtree(bare.worktree(tmp_path / "lost", "-b", "lost", "feature").path)
    work.write({"loose.py": "l\n"})
    for each in (bare, work):
        listed = each.adiff("branch list")["branches"]
        assert [(b["branch"], b["files"]) for b in listed] == [("feature", 3)]
    bare.comment("From the bare one", "loose.py", 1, 1, "--branch", "feature")
    assert bodies(work) == ["From the bare one"]


def test_a_subfolder_is_the_same_review(repo):
    repo.write({"api/app.py": "inner\n"})
    inside = Repo(repo.path / "api")
    inside.comment("From inside", "app.py", 10)
    assert inside.files() == repo.files()
    assert repo.take()[0]["snippet"] == "changed 10"


def test_names_that_look_alike_are_separate_reviews(repo):
    names = ["a", "fix/a", "fix-a", "日本語", "中文名", "x" * 200]
    if not (repo.path / "APP.PY").exists():
        names.append("A")
    for name in names:
        repo.git("branch", name)
        repo.comment(name, None, None, None, "--branch", name)
    assert [bodies(repo, "--branch", name) for name in names] == [[name] for name in names]
    repo.git("branch", "-D", "a")
    repo.git("branch", "a/x")
    repo.comment("Nested", None, None, None, "--branch", "a/x")
    assert bodies(repo, "--branch", "a/x") == ["Nested"]
    assert bodies(repo, "--branch", "a") == ["a"]


def test_a_branch_and_its_remote_copy_are_one_review(tmp_path, repo):
    repo.git("checkout", "-q", "main")
    clone = repo.clone(tmp_path / "clone")
    clone.comment("Not checked out", "app.py", 10, 10, "--branch", "origin/feature")
    clone.git("checkout", "-q", "feature")
    assert bodies(clone) == bodies(clone, "--branch", "origin/feature") == ["Not checked out"]


def test_a_renamed_branch_keeps_its_review_and_its_pinned_lines(repo):
    repo.write({"loose.txt": "uncommitted\n"})
    repo.comment("Before", "loose.txt", 1)
    repo.comment("Held", None, None, None, "--hold")
    repo.write({"loose.txt": None})
    repo.git("branch", "-m", "better")
    assert bodies(repo) == ["Before", "Held"]
    assert [r["branch"] for r in repo.adiff("review list")["reviews"]] == ["better"]
    repo.comment("After")
    assert "feature" not in repo.git("for-each-ref")
    repo.git("--git-dir", ".git/adiff/private.git", "gc", "-q", "--prune=now")
    assert bodies(repo) == ["Before", "Held", "After"]
    assert repo.threads()[0]["snippet"] == "uncommitted"


def test_the_old_name_of_a_renamed_branch_starts_empty(repo):
    repo.comment("First")
    repo.git("branch", "-m", "renamed")
    repo.git("checkout", "-qb", "feature", "main")
    assert bodies(repo) == []
    repo.comment("Second")
    assert (bodies(repo), bodies(repo, "--branch", "renamed")) == (["Second"], ["First"])


def test_a_copied_branch_leaves_the_review_with_the_original(repo):
    repo.comment("Original")
    repo.git("branch", "--copy", "copy")
    repo.comment("Copy", None, None, None, "--branch", "copy")
    assert (bodies(repo), bodies(repo, "--branch", "copy")) == (["Original"], ["Copy"])


@pytest.mark.parametrize("merged", [False, True])
def test_a_name_used_again_for_other_work_starts_empty(tmp_path, repo, merged):
    repo.comment("Earlier", "app.py", 10)
    repo.git("checkout", "-q", "main")
    if merged:
        repo.git("merge", "-q", "feature")
    repo.git("branch", "-D", "feature")
    repo.git("checkout", "-qb", "feature")
    repo.commit({"other.py": "o\n"})
    repo.git("remote", "add", "origin", str(Repo.init(tmp_path / "remote", "--bare").path))
    repo.git("push", "-qu", "origin", "feature")
    assert (bodies(repo), bodies(repo, "--archived")) == ([], ["Earlier"])
    repo.comment("Later")
    assert (bodies(repo), bodies(repo, "--archived")) == (["Later"], ["Earlier"])


@pytest.mark.parametrize("amended", [False, True])
def test_a_branch_deleted_and_made_again_from_the_same_work_keeps_its_review(repo, amended):
    repo.comment("Still mine", "app.py", 10)
    repo.git("checkout", "-q", "--detach")
    repo.git("branch", "-D", "feature")
    if amended:
        repo.git("commit", "-q", "--amend", "-m", "Reworded")
    repo.git("checkout", "-qb", "feature")
    assert bodies(repo) == ["Still mine"]
    if not amended:
        repo.write({"app.py": "rewritten\n"})
        repo.git("commit", "-qa", "--amend", "-m", "Rewritten")
        assert bodies(repo) == ["Still mine"]


def test_a_removed_worktree_and_a_moved_repository(tmp_path, repo):
    work = repo.worktree(tmp_path / "work", "-b", "agent")
    work.write({"loose.txt": "uncommitted\n"})
    work.comment("Kept", "loose.txt", 1)
    repo.git("worktree", "remove", "--force", str(work.path))
    moved = Repo(repo.path.rename(tmp_path / 'else:"where'))
    moved.git("gc", "-q", "--prune=now")
    (taken,) = moved.take("--branch", "agent")
    assert (taken["snippet"], taken["now"], taken["outdated"]) == ("uncommitted", None, True)


def test_the_snippet_outlives_an_amend_and_a_collection(repo):
    repo.comment("Committed", "new.py", 2)
    repo.write({"new.py": None})
    repo.git("commit", "-qa", "--amend", "-m", "Without it")
    repo.git("reflog", "expire", "--expire=now", "--all")
    repo.git("gc", "-q", "--prune=now")
    assert repo.take()[0]["snippet"] == "new 2"


def test_a_detached_head_keeps_its_review_across_commits(tmp_path, repo):
    one, two = (repo.worktree(tmp_path / name, "--detach") for name in ("one", "two"))
    one.comment("Detached", "app.py", 10)
    one.commit({"more.py": "m\n"})
    assert (bodies(one), bodies(two), bodies(repo)) == (["Detached"], [], [])
    assert bodies(repo, "--branch", "detached:one") == ["Detached"]


def test_a_branch_made_for_detached_work_takes_its_review(tmp_path, repo):
    work = repo.worktree(tmp_path / "work", "--detach", "main")
    work.write({"loose.py": "l\n"})
    work.comment("While detached", "loose.py", 1)
    work.git("switch", "-qc", "named")
    assert bodies(work) == ["While detached"]
    work.comment("Afterwards")
    assert bodies(repo, "--branch", "named") == ["While detached", "Afterwards"]
    work.git("switch", "-q", "--detach")
    assert bodies(work) == []


def test_a_wait_in_a_worktree_that_is_removed_says_so(tmp_path, repo):
    work = repo.worktree(tmp_path / "work", "-b", "work", "main")
    work.commit({"work.py": "w\n"})
    with work.start(ADIFF, "comment", "take", "--wait", "100") as wait:
        wait_for(lambda: repo.adiff("branch list")["branches"][1]["listening"])
        repo.git("worktree", "remove", str(work.path))
        repo.comment("Wakes it", None, None, None, "--branch", "work")
        assert b'"UnknownWorktree"' in wait.communicate(timeout=60)[1]


def test_in_the_middle_of_a_rebase(repo):
    repo.comment("Before the rebase", "new.py", 1)
    repo.git("checkout", "-q", "main")
    repo.commit({"app.py": "conflict\n"})
    repo.git("rebase", "main", "feature", check=False)
    assert bodies(repo) == ["Before the rebase"]
    assert "+<<<<<<<" in repo.files()["app.py"]["patch"]
    assert repo.adiff("branch list")["branches"][0]["branch"] == "feature"


def test_reading_changes_no_byte(repo):
    id = repo.comment("Why?", "app.py", 10)
    repo.adiff("file review --file app.py")
    repo.git("branch", "-m", "renamed")
    repo.write({"app.py": "edited\n" + repo.read("app.py"), "loose.txt": "x\n", "empty": ""})
    (repo.path / "new.py").touch()
    before = every_byte(repo.path)
    for words in [
        *("branch list --all", "diff show", "diff show --since reviewed", "comment take"),
        *("comment take --wait 1", "comment list", f"comment show --id {id}", "review progress"),
        *("review list", "review export", "review pane", "store check", "store prune"),
    ]:
        repo.adiff(words)
        assert every_byte(repo.path) == before, words


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ("-m one t; -m two one; -m t two", {"one": ["two"], "two": ["one"]}),
        ("-m one old; -m two one", {"one": ["two"], "old": ["one"]}),
        ("-m one new; -c new backup", {"backup": ["one"], "new": ["one"], "two": ["two"]}),
    ],
)
def test_reviews_follow_any_run_of_renames(repo, steps, expected):
    for name in ("one", "two"):
        repo.git("branch", name)
        repo.comment(name, None, None, None, "--branch", name)
    for step in steps.split(";"):
        repo.git("branch", *step.split())
    for written_to in [None, *expected]:
        if written_to:
            repo.comment("More", None, None, None, "--branch", written_to)
            expected = {**expected, written_to: [*expected[written_to], "More"]}
        assert {name: bodies(repo, "--branch", name) for name in expected} == expected
    assert len(repo.git("for-each-ref", "refs/notes").splitlines()) == len(expected)


def test_a_writer_that_started_before_the_first_write_archives_nothing(repo):
    repo.git("checkout", "-qb", "fresh", "main")
    with contextlib.closing(open_session(Address(repo=str(repo.path)))) as early:
        repo.comment("First")
        comments.send(early, "Second")
    assert bodies(repo) == ["First", "Second"]


def test_a_rebase_that_ends_while_head_is_being_read_is_no_detached_head(tmp_path, repo):
    repo.comment("On the branch")
    repo.git("checkout", "-q", "--detach")
    ending = tmp_path / "bin/git"  # what the end of a rebase does, just after HEAD was first read
    ending.parent.mkdir()
    ending.write_text(
        f'#!/bin/sh\ncase "$*" in *cat-file*) {shutil.which("git")} checkout -q feature;; esac\n'
        f'exec {shutil.which("git")} "$@"\n'
    )
    ending.chmod(0o755)
    taken = repo.adiff("comment take", env={"PATH": f"{ending.parent}:{os.environ['PATH']}"})
    assert [comment["body"] for comment in taken["comments"]] == ["On the branch"]
