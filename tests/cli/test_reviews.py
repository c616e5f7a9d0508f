"""Listing, archiving, exporting and opening reviews, and preferences."""

import os
import shutil
import sys

import pytest

from tests.support.repos import ADIFF, wait_for


def test_branch_list(tmp_path, repo):
    repo.git("branch", "idle", "main")
    repo.git("branch", "unchecked", "feature")
    repo.worktree(tmp_path / "quiet", "-b", "quiet", "main")
    id = repo.comment("Why?", "app.py", 10)
    repo.adiff("comment answer --body Done --id", id)
    repo.adiff("file review --file new.py")
    listed, _ = repo.adiff("branch list")["branches"]
    assert listed == {
        "branch": "feature",
        "path": str(repo.path),
        "head": repo.git("rev-parse", "HEAD"),
        "files": 2,
        "added": 6,
        "removed": 1,
        "base": "main",
        "basis": "default",
        "reviewed": 1,
        "left": 2,
        "threads": {"held": 0, "sent": 0, "answered": 1, "question": 0, "done": 0, "removed": 0},
        "unread": 1,
        "waitsFor": "reviewer",
        "listening": False,
        "problem": None,
    }
    repo.comment("No worktree", "app.py", 1, 1, "--branch", "unchecked")
    paths = {b["branch"]: b["path"] for b in repo.adiff("branch list")["branches"]}
    assert paths == {"feature": str(repo.path), "quiet": str(tmp_path / "quiet"), "unchecked": None}
    every = [b["branch"] for b in repo.adiff("branch list --all")["branches"]]
    assert every == ["feature", "idle", "main", "quiet", "unchecked"]


def test_review_list_has_each_view(repo):
    repo.comment("One", "app.py", 10)
    repo.comment("Two", "app.py", 10, 10, "--review", "commit:HEAD")
    (review,) = repo.adiff("review list")["reviews"]
    assert (review["branch"], review["threads"]["sent"]) == ("feature", 2)
    commit = "commit:" + repo.git("rev-parse", "HEAD")
    assert [view["source"] for view in review["views"]] == ["branch", commit]


def test_archive_and_undo(repo):
    id = repo.comment("Old round", "app.py", 10)
    repo.comment("Held", None, None, None, "--hold")
    assert repo.refused("review archive --as agent")["type"] == "ReviewerOnly"
    assert repo.adiff("review archive") == {"ok": True, "archived": True}
    assert repo.take() == repo.threads() == repo.adiff("review list")["reviews"] == []
    assert [r["branch"] for r in repo.adiff("review list --archived")["reviews"]] == ["feature"]
    assert [t["body"] for t in repo.threads("--archived")] == ["Old round", "Held"]
    new = repo.comment("New round")
    assert repo.adiff("review archive --undo") == {"ok": True, "archived": False}
    assert [c["id"] for c in repo.take()] == [id, new]
    assert repo.adiff("review list --archived")["reviews"] == []


def test_export(tmp_path, repo):
    repo.write({"doc.md": "```\ncode\n```\n"})
    id = repo.comment("Use `x` or <img src=y>\n# Loud\n```\n<b>\n```", "doc.md", 1, 3)
    repo.adiff("comment answer --body ![a](b) --id", id)
    repo.comment("Private", None, None, None, "--hold")
    exported = repo.adiff("review export --output", tmp_path / "out.md")["export"]
    assert exported == (tmp_path / "out.md").read_text()
    assert exported == (
        "# Review of `feature`\n\nThreads: 1. Settled: 0.\n\n"
        "## `doc.md:1-3` (answered, file unchanged since)\n\n"
        "````\n```\ncode\n```\n````\n\n"
        "**Reviewer** `Reviewer <reviewer@example.com>`\n\n"
        "> Use `x` or \\<img src=y>\n> \\# Loud\n> ```\n> <b>\n> ```\n\n"
        "**Agent** `Reviewer <reviewer@example.com>`\n\n> !\\[a](b)\n"
    )
    assert repo.refused("review export --output no/such/file")["type"] == "BadOption"


def test_pane_outside_a_multiplexer_gives_the_command(repo):
    assert repo.adiff("review pane --repo . --branch feature") == {
        "ok": True,
        "opened": False,
        "pane": None,
        "command": f"adiff review open --repo {repo.path} --branch feature",
    }


@pytest.mark.parametrize(
    ("variable", "program", "name", "first"),
    [
        ("ZELLIJ_PANE_ID", "zellij", "zellij", "run"),
        ("WEZTERM_PANE", "wezterm", "wezterm", "cli"),
        ("KITTY_WINDOW_ID", "kitten", "kitty", "@"),
    ],
)
def test_pane_asks_the_terminal_and_reports_its_refusal(
    tmp_path, repo, variable, program, name, first
):
    recorder = tmp_path / program
    recorder.write_text('#!/bin/sh\nprintf "%s\\n" "$@" > "$0.args"\nexit $STATUS\n')
    recorder.chmod(0o755)
    env = {variable: "1", "PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}"}
    assert repo.adiff("review pane", env={**env, "STATUS": "0"})["pane"] == name
    given = (tmp_path / f"{program}.args").read_text().splitlines()
    assert given[0] == first and sys.executable.rstrip("0123456789.") in given[-8]
    assert given[-4:] == ["review", "open", "--repo", str(repo.path)]
    assert repo.adiff("review pane", env={**env, "STATUS": "1"})["opened"] is False


@pytest.mark.skipif(not shutil.which("tmux"), reason="needs tmux")
def test_pane_opens_the_viewer_in_tmux(repo):
    socket = os.path.join(os.environ["ADIFF_RUNTIME_DIR"], "tmux")
    repo.path = repo.path.rename(repo.path.with_name("odd #{name};"))

    def tmux(*words):
        return repo.run("tmux", "-S", socket, "-f", os.devnull, *words).stdout.decode()

    tmux("new-session", "-d", "-x", "240", "-y", "40", "sleep 120")
    try:
        opened = repo.adiff("review pane", env={"TMUX": f"{socket},0,0", "TMUX_PANE": "%0"})
        assert (opened["opened"], opened["pane"]) == (True, "tmux")
        wait_for(lambda: "changed 10" in tmux("capture-pane", "-p", "-t", "%1"))
    finally:
        tmux("kill-server")


def test_preferences(home, repo):
    values = {p["name"]: p["value"] for p in repo.adiff("config list")["preferences"]}
    assert (values["split"], values["theme"], values["key.comment"]) == ("off", "auto", "c")
    assert repo.adiff("config set --name hideSettled --value on")["preference"]["value"] == "on"
    file = home / ".config/adiff/config"
    assert repo.git("config", "--file", file, "adiff.hideSettled") == "on"
    file.write_bytes(b"\xef\xbb\xbf# mine\r\n[adiff]\r\n  Split = true\r\n  theme = mauve\r\n")
    assert repo.adiff("config get --name split")["preference"]["value"] == "on"
    assert repo.adiff("config get --name theme")["preference"]["value"] == "auto"
    for name, value in [("wrap", "maybe"), ("mcpPort", "70000"), ("key.comment", "ctrl+nothing")]:
        assert repo.refused("config set --name", name, "--value", value)["type"] == "BadOption"
    repo.adiff("config set --name key.comment --value a")
    assert b"# mine" in file.read_bytes()
    assert repo.adiff("config get --name key.comment")["preference"]["value"] == "a"


def test_the_demo_without_a_terminal_prints_the_round_trip(repo):
    done = repo.run(ADIFF, "demo")
    printed = done.stdout.decode()
    assert done.returncode == 0, done.stderr
    steps = [
        "scripted",
        "comment send",
        "comment take",
        "comment answer",
        '"changed": "lines"',
        "resolve",
    ]
    assert [printed.index(step) for step in steps] == sorted(printed.index(step) for step in steps)
