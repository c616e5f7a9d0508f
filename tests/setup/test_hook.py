"""The Claude Code hook, run from the installed settings through a shell."""

import contextlib
import json
import os
import signal

import pytest

from gitreview.actions.session import Address, open_session
from gitreview.actions.watching import is_listening
from tests.support.repos import Repo, every_byte, wait_for


class Claude:
    def __init__(self, repo, home):
        repo.adiff("init --global --hooks --write")
        self.hooks = json.loads((home / ".claude/settings.json").read_text())["hooks"]
        self.repo, self.elsewhere, self.waiters = repo, Repo(home), []

    def given(self, event, **fields):
        return json.dumps(
            {"hook_event_name": event, "session_id": "one", "cwd": str(self.repo.path), **fields}
        )

    def hears(self, event, env=None, **fields):
        command = self.hooks[event][0]["hooks"][0]["command"]
        done = self.elsewhere.run(
            "/bin/sh", "-c", command, stdin=self.given(event, **fields), env=env
        )
        assert done.returncode == 0
        return done.stdout.decode()

    def waits(self, env=None, **fields):
        command = self.hooks["Stop"][0]["hooks"][1]["command"]
        waiter = self.elsewhere.start("/bin/sh", "-c", command, env=env, start_new_session=True)
        self.waiters.append(waiter)
        with contextlib.suppress(BrokenPipeError), waiter.stdin:
            waiter.stdin.write(self.given("Stop", **fields).encode())
        return waiter

    def is_listening(self):
        with contextlib.closing(open_session(Address(str(self.repo.path)))) as session:
            return is_listening(session)


@pytest.fixture
def claude(repo, home):
    yield (made := Claude(repo, home))
    for waiter in made.waiters:
        with waiter:
            if waiter.poll() is None:
                os.killpg(waiter.pid, signal.SIGKILL)


def test_each_comment_is_handed_over_once(repo, claude):
    assert [claude.hears(event) for event in claude.hooks] == ["", "", ""]
    first = repo.comment("Rename this.", "app.py", 10)
    repo.comment("Held back.", "app.py", 11, None, "--hold")
    before = every_byte(repo.path)
    blocked = json.loads(claude.hears("Stop"))
    assert every_byte(repo.path) == before
    assert blocked["decision"] == "block"
    assert [json.loads(blocked["reason"].split("\n")[1])] == repo.take()
    assert claude.hears("Stop", stop_hook_active=True) == claude.hears("UserPromptSubmit") == ""
    assert first in claude.hears("SessionStart")
    repo.adiff("comment edit --id", first, "--body", "Delete this.")
    assert "Delete this." in claude.hears("UserPromptSubmit")
    repo.adiff("comment answer --id", first, "--body", "Done.")
    assert claude.hears("SessionStart") == ""


def test_long_comments_do_not_flood(repo, claude):
    for word in ("first", "second", "third"):
        repo.comment(word + "." * 3_500)
    heard = claude.hears("UserPromptSubmit")
    assert len(heard) < 10_000
    assert "second" in heard and "1 did not fit here: `adiff comment take" in heard


def test_a_waiting_hook_wakes_the_agent(repo, claude):
    old = repo.comment("Already heard.")
    assert old in claude.hears("Stop")
    waiter = claude.waits()
    wait_for(claude.is_listening)
    repo.comment("Something new.", "new.py", 1)
    assert waiter.wait(30) == 2
    assert "Something new." in waiter.stderr.read().decode()
    assert claude.hears("Stop") == ""


def test_a_waiter_ends_when_it_is_replaced_or_the_agent_is_gone(claude):
    first = claude.waits()
    wait_for(claude.is_listening)
    second = claude.waits()
    assert first.wait(30) == 0
    wait_for(claude.is_listening)
    second.stderr.close()
    assert second.wait(30) == 0


def test_it_never_gets_in_the_way(repo, claude, home, tmp_path):
    repo.comment("Waiting.")
    Repo(tmp_path).write({"refusing/adiff": "#!/bin/sh\nexit 2\n"})
    (tmp_path / "refusing/adiff").chmod(0o755)
    for trouble in (
        {"cwd": str(home)},
        {"cwd": 3},
        {"env": {"PATH": "/nowhere"}},
        {"env": {"PATH": str(tmp_path / "refusing")}},
    ):
        assert claude.hears("UserPromptSubmit", **trouble) == ""
        assert claude.waits(**trouble).wait(30) == 0
    no_runtime = {"ADIFF_RUNTIME_DIR": str(tmp_path / "refusing/adiff")}
    assert "Waiting." in claude.hears("Stop", no_runtime)
    assert claude.hears("Stop", no_runtime, stop_hook_active=True) == ""
    assert claude.waits(no_runtime).wait(30) == 0
