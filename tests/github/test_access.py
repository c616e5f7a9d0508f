"""Where the token goes, and what the user is told when GitHub cannot be used."""

import os
import socket

import pytest

from gitreview.errors import BadOption, ForgeUnavailable
from gitreview.forge.settings import api_address, choose_repository, find_token
from gitreview.review.pulls import Repository
from tests.fakes.github import TOKEN
from tests.github.helpers import PR, held, write_drafts
from tests.support.repos import ADIFF, every_byte

TOKENS = {"GH_TOKEN": "cloud", "GITHUB_TOKEN": "cloud 2", "GH_ENTERPRISE_TOKEN": "server"}


@pytest.fixture
def program(tmp_path, monkeypatch):
    """Put a script first on the PATH. `gh` starts as one that is not logged in."""
    folder = tmp_path / "bin"
    folder.mkdir()
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")

    def install(name, script):
        (folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / name).chmod(0o755)

    install("gh", 'test -n "$GH_ENTERPRISE_TOKEN" && echo "$GH_ENTERPRISE_TOKEN"')
    return install


@pytest.mark.parametrize(
    ("addresses", "expected"),
    [
        (["https://github.com/Acme/Widgets.git"], "github.com/acme/widgets"),
        (["https://user:secret@github.com/acme/widgets/"], "github.com/acme/widgets"),
        (["git@github.com:acme/widgets.js.git"], "github.com/acme/widgets.js"),
        (["ssh://git@ssh.github.com:443/acme/widgets"], "github.com/acme/widgets"),
        (["https://git.example.com:8443/acme/widgets"], "git.example.com:8443/acme/widgets"),
        (["https://github.com@git.example.com/acme/widgets"], "git.example.com/acme/widgets"),
        (["gh:acme/widgets", "https://github.com/acme/widgets"], "github.com/acme/widgets"),
        (["git@github-work:acme/widgets.git"], "github.com/acme/widgets"),
    ],
)
def test_the_repository_of_a_remote(program, addresses, expected):
    program("ssh", "echo user git; echo hostname github.com")
    assert str(choose_repository({"origin": addresses}, {})) == expected


def test_gh_repo_then_upstream_then_origin():
    remotes = {name: [f"https://github.com/{name}/r"] for name in ("a", "origin", "upstream")}
    assert choose_repository(remotes, {}).owner == "upstream"
    assert choose_repository({**remotes, "upstream": ["/a/folder"]}, {}).owner == "origin"
    assert str(choose_repository(remotes, {"GH_REPO": "o/r"})) == "github.com/o/r"
    assert choose_repository({}, {"GH_REPO": "o/r", "GH_HOST": "h.example"}).host == "h.example"
    assert choose_repository({}, {"GH_REPO": "h.example/o/r"}).host == "h.example"
    for bad in ("widgets", "o/..", "o/r?x=1"):
        with pytest.raises(BadOption):
            choose_repository(remotes, {"GH_REPO": bad})


def test_the_address_of_the_api():
    def address(host, **env):
        return api_address(Repository(host, "o", "r"), env)

    assert address("github.com") == "https://api.github.com"
    assert address("acme.ghe.com") == "https://api.acme.ghe.com"
    assert address("git.example.com") == "https://git.example.com/api/v3"
    for bad in ("https://api.github.com", "git.example.com"):
        with pytest.raises(BadOption):
            address("git.example.com", GITHUB_API_URL=bad)


def test_a_token_is_only_for_its_own_host(program):
    env = {"PATH": os.environ["PATH"], **TOKENS}
    assert find_token("github.com", env) == "cloud"
    assert find_token("github.com", {**env, "GH_TOKEN": ""}) == "cloud 2"
    assert find_token("git.example.com", {**env, "GH_HOST": "git.example.com"}) == "server"
    for host in ("git.example.com", "github.com.example.com", "notghe.com"):
        with pytest.raises(ForgeUnavailable, match="no token"):
            find_token(host, {**env, "GH_HOST": "other.example.com"})


def test_a_host_that_a_remote_names_gets_no_token(program, github, repo, monkeypatch):
    repo.git("remote", "add", "origin", f"{github.env['GITHUB_API_URL']}/acme/widgets")
    monkeypatch.delenv("GITHUB_API_URL")
    assert repo.refused("pr list", env=TOKENS)["reason"] == "no-token"


def test_the_login_that_gh_has_stored(program, clone, pull):
    program("gh", f'test "$*" = "auth token --hostname github.com" && echo {TOKEN}')
    assert len(clone.adiff("pr list", env={"GH_TOKEN": ""})["pulls"]) == 1


def test_each_failure_has_its_own_message_and_keeps_the_drafts(program, github, clone, pull):
    write_drafts(clone, ("Kept.", "api.py", 10))
    errors = []

    def send(**env):
        errors.append(clone.refused("draft send", *PR, env=env))
        github.recover()

    send(GH_TOKEN="")
    send(GH_TOKEN="expired")
    github.read_only = True
    send()
    github.read_only = False
    github.fail("read", "rate-limit")
    send()
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        send(GITHUB_API_URL=f"http://127.0.0.1:{deaf.getsockname()[1]}")
    github.fail("any", "timeout")
    send(ADIFF_GITHUB_TIMEOUT="1")
    github.fail("any", "502", times=99)
    send()
    github.fail("any", "html")
    send()
    github.projects.clear()
    send()

    assert [(error["reason"], error["retriable"]) for error in errors] == [
        ("no-token", False),
        ("bad-token", False),
        ("permission", False),
        ("rate-limit", True),
        ("network", True),
        ("timeout", True),
        ("server", True),
        ("garbled", True),
        ("not-found", False),
    ]
    assert {(error["type"], error["exit"]) for error in errors} == {("ForgeUnavailable", 1)}
    assert len({error["message"] for error in errors}) == len(errors)
    assert 600 < errors[3]["retryAfter"] <= 900
    assert pull.reviews == [] and held(clone) == ["Kept."]


def test_a_422_is_quoted_and_keeps_every_draft(github, clone, pull):
    write_drafts(clone, ("Fine.", "new.py", 1), ("Refused.", "api.py", 10))
    github.fail("files", lambda: pull.too_large.add("api.py"), after=True)
    error = clone.refused("draft send", *PR)
    assert (error["reason"], error["retriable"]) == ("refused", False)
    assert "Line could not be resolved" in error["message"]
    assert pull.reviews == [] and len(held(clone)) == 2


def test_the_token_is_never_printed_or_stored(home, github, clone, pull):
    write_drafts(clone, ("Hello.", "api.py", 10))
    printed = b""
    for fault, token in [("disconnect", TOKEN), (None, f"{TOKEN}\nx"), (None, TOKEN)]:
        github.fail("any", fault)
        env = {"ADIFF_DEBUG": "1", "GH_TOKEN": token}
        done = clone.run(ADIFF, "draft", "send", *PR, env=env)
        printed += done.stdout + done.stderr
    assert done.returncode == 0
    private = clone.git("--git-dir=.git/adiff/private.git", "log", "--all", "-p")
    files = [*every_byte(home).values(), *every_byte(clone.path).values()]
    everything = printed + private.encode() + b"".join(f for f in files if isinstance(f, bytes))
    assert b"Hello." in everything and TOKEN.encode() not in everything
