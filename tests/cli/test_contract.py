"""Envelopes, errors, the catalog and the schemas."""

import copy
import json
import re
import shlex
import signal
import subprocess
import sys

import jsonschema
import pytest

from gitreview import __version__, limits
from gitreview.schema import violation
from tests.support.generated import ROOT, generated_files
from tests.support.repos import ADIFF, Repo, every_byte, wait_for

SEND = "comment send --body Text"


@pytest.mark.parametrize(
    ("words", "kind", "code"),
    [
        ("coment take", "UnknownCommand", 2),
        ("comment tak", "UnknownCommand", 2),
        ("comment", "UnknownCommand", 2),
        ("comment take --wiat 3", "UnknownOption", 2),
        ("comment take now", "UnknownOption", 2),
        ("--nonsense", "UnknownOption", 2),
        ("comment send", "MissingOption", 2),
        (f"{SEND} --start 3", "MissingOption", 2),
        ("comment send --body", "BadOption", 2),
        ("comment send --body -", "BadOption", 2),
        (f"{SEND} --side left", "BadOption", 2),
        (f"{SEND} --as robot", "BadOption", 2),
        (f"{SEND} --worktree . --branch feature", "BadOption", 2),
        (f"{SEND} --review sideways", "BadOption", 2),
        (f"{SEND} --fields nope", "UnknownField", 2),
        (f"{SEND} --file app.py --start 0", "UnselectableRange", 2),
        (f"{SEND} --file app.py --start 5 --end 4", "UnselectableRange", 2),
        (f"{SEND} --file app.py --start 30 --end 31", "UnselectableRange", 2),
        (f"{SEND} --file new.py --start 1 --side old", "UnselectableRange", 2),
        (f"{SEND} --repo /", "NotARepository", 3),
        (f"{SEND} --worktree ../gone", "UnknownWorktree", 3),
        (f"{SEND} --branch featur", "UnknownBranch", 3),
        ("diff show --base mian", "UnknownBase", 3),
        ("diff show --base=--output=x", "UnknownBase", 3),
        ("diff show --review commit:nope", "UnknownBase", 3),
        ("base set --base feature", "UnknownBase", 3),
        (f"{SEND} --file ap.py", "UnknownFile", 3),
        (f"{SEND} --file ../outside", "UnknownFile", 3),
        (f"{SEND} --file /etc/passwd", "UnknownFile", 3),
        (f"{SEND} --file .git/config", "UnknownFile", 3),
        ("diff show --file README.md", "UnknownFile", 3),
        ("comment resolve --id abcdef", "UnknownComment", 3),
        ("config get --name warp", "UnknownPreference", 3),
        (f"{SEND} --file app.py --expect 0123456789", "FileMoved", 1),
    ],
)
def test_bad_input_is_named_and_writes_nothing(repo, words, kind, code):
    before = every_byte(repo.path)
    error = repo.refused(words)
    assert (error["type"], error["exit"], error["retriable"]) == (kind, code, False)
    assert error["message"] and error["suggestion"]
    assert every_byte(repo.path) == before


@pytest.mark.parametrize(
    ("words", "closest"),
    [
        ("diff show --branch featur", "feature"),
        ("diff show --base mian", "main"),
        ("diff show --file ap.py", "app.py"),
        ("comment take --wiat 3", "--wait"),
        ("config get --name warp", "wrap"),
    ],
)
def test_an_unknown_name_comes_with_the_nearest_and_a_command_that_works(
    tmp_path, repo, words, closest
):
    moved = Repo(repo.path.rename(tmp_path / "a $folder's name"))
    error = moved.refused(words)
    assert error["known"][0] == closest
    suggested = re.findall("`((?:adiff|git) [^`]+)`", error["suggestion"])[0]
    assert Repo(tmp_path).run("sh", "-c", suggested).returncode == 0


def test_a_misspelt_command_gets_the_nearest_and_a_bare_noun_its_verbs(repo):
    assert repo.refused("coment take")["didYouMean"] == "comment take"
    assert repo.refused("comment resolv")["didYouMean"] == "comment resolve"
    assert (
        repo.refused("base")["verbs"] == repo.refused("base --repo .")["verbs"] == ["set", "clear"]
    )


def test_a_body_past_the_limit_is_refused_without_reading_it_all(repo):
    with subprocess.Popen(["yes"], stdout=subprocess.PIPE) as endless:
        with repo.start(ADIFF, "comment", "send", "--body", "-", stdin=endless.stdout) as sending:
            assert json.loads(sending.stderr.read())["error"]["type"] == "TooLarge"
        endless.kill()
    repo.adiff("comment send --body -", stdin="語" * limits.BODY_CHARACTERS)


def test_expect_passes_while_the_file_is_what_was_shown(repo):
    blob = repo.files()["app.py"]["blob"]
    repo.comment("Fine", "app.py", 10, 10, "--expect", blob)
    repo.write({"app.py": "other\n"})
    assert repo.refused(f"{SEND} --file app.py --expect", blob)["type"] == "FileMoved"


def test_fields(repo):
    assert repo.adiff("branch list --fields branch,files") == {
        "ok": True,
        "branches": [{"branch": "feature", "files": 2}],
    }
    assert repo.adiff("diff show --fields baseName")["diff"] == {"baseName": "main"}
    assert repo.adiff("review progress --fields total") == {"ok": True, "total": 2}
    assert repo.adiff("comment take --fields id") == {"ok": True, "comments": [], "others": 0}
    error = repo.refused("comment list --fields id,colour")
    assert {"id", "state", "body"} < set(error["known"]) and "state" in error["suggestion"]


def test_either_address_names_the_same_review(tmp_path, repo):
    id, elsewhere = repo.comment("Here"), Repo(tmp_path)
    for address in (["--worktree", repo.path], ["--repo", repo.path, "--branch", "feature"]):
        assert [c["id"] for c in elsewhere.take(*address)] == [id]


def test_describe_and_help_come_from_one_catalog(repo):
    commands = repo.adiff("describe")["commands"]
    (send,) = repo.adiff("describe --command", "comment send")["commands"]
    assert send in commands
    assert (send["addresses"], send["safety"], send["dataKey"]) == ("review", "write", "batch")
    options = {o["name"]: (o["required"], o["takesValue"]) for o in send["options"]}
    assert (options["body"], options["hold"]) == ((True, True), (False, False))
    shown = repo.run(ADIFF, "comment", "send", "--help").stdout.decode()
    assert send["example"] in shown and all(f"--{name}" in shown for name in options)
    assert repo.refused("describe --command", "coment send")["didYouMean"] == "comment send"
    for command in commands:
        flags = {word[2:] for word in shlex.split(command["example"]) if word.startswith("--")}
        assert flags <= {option["name"] for option in command["options"]}, command["name"]
        assert command["schema"] is None or (ROOT / "schemas" / command["schema"]).is_file()


def test_version_help_and_the_git_subcommand(repo):
    assert repo.git("adiff", "--version") == f"adiff {__version__}"
    assert b"comment" in repo.run(ADIFF, "--help").stdout
    assert json.loads(repo.git("adiff", "comment", "take"))["comments"] == []


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("comm", "comment"), ("comment ta", "take"), ("diff show --branch fe", "feature")],
)
def test_shell_completion(repo, typed, offered):
    position = str(len(typed.split()))
    env = {
        "_ADIFF_COMPLETE": "bash_complete",
        "COMP_WORDS": f"adiff {typed}",
        "COMP_CWORD": position,
    }
    assert repo.run(ADIFF, env=env).stdout.decode().split() == [f"plain,{offered}"]


def test_generated_files_are_current():
    """After a change, run `python -m tests.support.generated`."""
    expected = generated_files()
    assert [name for name, text in expected.items() if (ROOT / name).read_text() != text] == []
    assert {str(p.relative_to(ROOT)) for p in ROOT.glob("schemas/**/*.json")} <= set(expected)


def test_a_schema_refuses_any_missing_or_mistyped_field(repo):
    repo.comment("Why?", "app.py", 10)
    envelope = repo.adiff("comment list")
    schema = json.loads((ROOT / "schemas/envelopes/comment-list.json").read_text())
    validator = jsonschema.Draft202012Validator(schema)
    validator.check_schema(schema)
    assert validator.is_valid(envelope)
    for name in envelope["comments"][0]:
        missing, mistyped = copy.deepcopy(envelope), copy.deepcopy(envelope)
        del missing["comments"][0][name]
        mistyped["comments"][0][name] = 0.5
        assert not validator.is_valid(missing) and not validator.is_valid(mistyped), name
        for value in (None, True, 1, "text", "sent", [], {}):
            mistyped["comments"][0][name] = value
            ours = violation("envelopes/comment-list", mistyped)
            assert (ours is None) == validator.is_valid(mistyped), (name, value)


def test_an_answer_that_breaks_its_schema_is_not_printed(repo):
    broken = (
        "from gitreview import __main__\nfrom gitreview.actions import inbox\n"
        "inbox.take = lambda *_, **__: inbox.Inbox([], 'many')\n__main__.main()"
    )
    done = repo.run(sys.executable, "-c", broken, "comment", "take")
    assert done.stdout == b"" and "$.others" in json.loads(done.stderr)["error"]["message"]


def test_a_closed_stdout_loses_nothing_and_says_nothing(repo):
    with repo.start(ADIFF, "comment", "send", "--body", "Kept") as sending:
        sending.stdout.close()
        assert (sending.stderr.read(), sending.wait()) == (b"", 0)
    assert repo.run("sh", "-c", "adiff comment send --body Too >&-").stderr == b""
    assert [c["body"] for c in repo.take()] == ["Kept", "Too"]


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_wait_ends_quietly(repo, how):
    with repo.start(ADIFF, "comment", "take", "--wait", "100") as wait:
        wait_for(lambda: repo.adiff("branch list")["branches"][0]["listening"])
        wait.send_signal(how)
        out, err = wait.communicate(timeout=30)
    assert (wait.returncode, out, err.strip()) == (128 + how, b"", b"")


def test_a_deleted_current_folder_is_named(repo):
    done = repo.run("sh", "-c", "mkdir gone; cd gone; rmdir ../gone; adiff comment take")
    assert json.loads(done.stderr)["error"]["type"] == "NotARepository"


def test_without_git_the_error_says_so(repo):
    error = repo.refused("comment take", env={"PATH": "/nonexistent"})
    assert error["type"] == "GitCommandFailed" and "PATH" in error["suggestion"]
