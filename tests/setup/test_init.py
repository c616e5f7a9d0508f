"""`init` and `skill refresh`."""

import json
import os
import re
import select
import shlex
import tomllib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gitreview.actions.setup import jsonc
from gitreview.cli.catalog import all_commands
from gitreview.resources import bundled
from tests.support.repos import ADIFF, Repo, every_byte

SKILL = (bundled("skills") / "adiff/SKILL.md").read_text()
SERVER = {"type": "stdio", "command": "adiff", "args": ["mcp"]}
CLAUDE_SKILL, SHARED_SKILL = ".claude/skills/adiff/SKILL.md", ".agents/skills/adiff/SKILL.md"
CLAUDE = [CLAUDE_SKILL, "AGENTS.md", ".mcp.json", ".claude/settings.json"]
EVERY = [*CLAUDE, SHARED_SKILL, ".codex/config.toml", "opencode.json"]


def actions(repo, words, root=None, **settings):
    changes = repo.adiff(words, **settings)["changes"]
    return {str(Path(c["path"]).relative_to(root or repo.path)): c["action"] for c in changes}


def keeps_every_byte(before, after):
    rest = iter(after)
    return all(byte in rest for byte in before)


def test_it_shows_then_writes_then_has_nothing_to_do(repo, home):
    before, at_home = every_byte(repo.path), every_byte(home)
    assert actions(repo, "init") == dict.fromkeys(EVERY, "create")
    assert every_byte(repo.path) == before
    (repo.path / "sub").mkdir()
    assert actions(Repo(repo.path / "sub"), "init --write", repo.path) == dict.fromkeys(
        EVERY, "create"
    )
    assert sorted(repo.git("ls-files", "--others").split()) == sorted(EVERY)
    assert repo.read(CLAUDE_SKILL) == repo.read(SHARED_SKILL) == SKILL
    assert json.loads(repo.read(".mcp.json")) == {"mcpServers": {"adiff": SERVER}}
    assert json.loads(repo.read("opencode.json"))["mcp"]["adiff"]["command"] == ["adiff", "mcp"]
    assert tomllib.loads(repo.read(".codex/config.toml"))["mcp_servers"]["adiff"]["args"] == ["mcp"]
    written = every_byte(repo.path)
    assert actions(repo, "init --write") == dict.fromkeys(EVERY, "none")
    assert (every_byte(repo.path), every_byte(home)) == (written, at_home)


def test_parts_and_agents_can_be_chosen(repo):
    assert list(actions(repo, "init --agent claude")) == CLAUDE
    assert list(actions(repo, "init --skill --agent codex")) == [SHARED_SKILL, "AGENTS.md"]
    assert list(actions(repo, "init --mcp --hooks --agent opencode")) == ["opencode.json"]


def test_global_needs_no_repository(home, tmp_path):
    anywhere = Repo(tmp_path, {"CODEX_HOME": str(home / "codex")})
    assert "--global" in anywhere.refused("init")["suggestion"]
    assert set(actions(anywhere, "init --global --write", home)) == {
        *(CLAUDE_SKILL, SHARED_SKILL, ".claude.json", ".claude/settings.json"),
        *("codex/AGENTS.md", "codex/config.toml", ".config/opencode/opencode.json"),
    }
    assert (home / ".claude.json").stat().st_mode & 0o777 == 0o600


SAVED = {
    ".mcp.json": '{\n\t"mcpServers": {\n\t\t"db": {"env": {"KEY": "sécret//}"}}\n\t}\n}\n',
    ".claude/settings.json": '{"model":"x","hooks":{"Stop":[{"hooks":[{"command":"say"}]}]}}',
    "opencode.jsonc": '// mine\n{\n    "$schema": "https://x/y", /* "mcp": {} */\n'
    '    "a": [1,], // last\n}\n',
    ".codex/config.toml": '# mine\nmodel = "x"\n\n[mcp_servers.db]\ncommand = "db" # no line end',
    "AGENTS.md": "# Rules\n\nSay naïve things.  \n",
}


@pytest.mark.parametrize(
    ("start", "newline"), [("", "\n"), ("\ufeff", "\r\n")], ids=["unix", "windows"]
)
def test_the_rest_of_each_file_stays(repo, start, newline):
    saved = {name: (start + text.replace("\n", newline)).encode() for name, text in SAVED.items()}
    saved["AGENTS.md"] += b"Latin-1: \xe9" + newline.encode()
    repo.write(saved)
    (repo.path / ".mcp.json").chmod(0o640)
    assert "cret" not in json.dumps(repo.adiff("init --write"))
    after = {name: (repo.path / name).read_bytes() for name in saved}
    for name, content in after.items():
        assert keeps_every_byte(saved[name], content) and content.startswith(saved[name][:8])
        assert newline == "\n" or content.count(b"\n") == content.count(b"\r\n")
    assert json.loads(after[".mcp.json"])["mcpServers"] == {
        "db": {"env": {"KEY": "sécret//}"}},
        "adiff": SERVER,
    }
    assert b'\t\t"adiff": {' + newline.encode() + b'\t\t\t"type"' in after[".mcp.json"]
    assert len(json.loads(after[".claude/settings.json"])["hooks"]["Stop"]) == 2
    assert f'"a": [1,], // last{newline}    "mcp": {{'.encode() in after["opencode.jsonc"]
    assert list(tomllib.loads(after[".codex/config.toml"].decode("utf-8-sig"))["mcp_servers"]) == [
        "db",
        "adiff",
    ]
    assert (repo.path / ".mcp.json").stat().st_mode & 0o777 == 0o640
    assert set(actions(repo, "init --write").values()) == {"none"}


def test_an_entry_that_was_adjusted_is_left_alone(repo):
    repo.write(
        {
            ".mcp.json": '{"mcpServers": {"adiff": {"command": "/opt/adiff"}}}',
            ".codex/config.toml": 'mcp_servers."adiff".command = "/opt/adiff"\n',
        }
    )
    assert list(actions(repo, "init --mcp").values()) == ["none", "none", "create"]


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        (".mcp.json", '{\n  "a": 1\n  "b": 2\n}', "line 3 column 3"),
        (".mcp.json", "[]", "top level is not an object"),
        (".mcp.json", '{"mcpServers": null}', "mcpServers is not an object"),
        (".mcp.json", "{} /* open", "Extra data"),
        (".mcp.json", "{,}", "Expecting"),
        ("opencode.json", "{}".encode("utf-16"), "UTF-16"),
        (".claude/settings.json", '{"hooks": {"Stop": {}}}', "hooks.Stop is not a list"),
        (".codex/config.toml", "model = \n", "line 1"),
        (".codex/config.toml", "mcp_servers = { db = {} }\n", "inline table"),
        ("AGENTS.md", "<!-- adiff:begin -->\nMy own rules.\n", "once each"),
        ("AGENTS.md/file", "", "not a plain file"),
    ],
)
def test_a_file_that_cannot_be_understood_stops_everything(repo, name, content, reason):
    repo.write({name: content})
    before = every_byte(repo.path)
    error = repo.refused("init --write")
    assert error["type"] == "SetupFailed"
    assert reason in error["message"] and name.removesuffix("/file") in error["message"]
    assert every_byte(repo.path) == before


def test_links_are_followed_unless_a_committed_one_leads_out(repo, tmp_path):
    outside = Repo(tmp_path)
    outside.write({"dotfiles/mcp.json": "{}", "profile": "mine\n"})
    repo.write({"CLAUDE.md": "# Rules\n", ".agents/skills/.keep": "", ".claude/.keep": ""})
    for link, target in {
        "AGENTS.md": "CLAUDE.md",
        ".claude/skills": "../.agents/skills",
        "opencode.json": "../profile",
        ".codex": ".git",
    }.items():
        (repo.path / link).symlink_to(target)
    repo.commit()
    (repo.path / ".mcp.json").symlink_to(tmp_path / "dotfiles/mcp.json")
    done = actions(repo, "init --write")
    assert [name for name in done if done[name] == "skip"] == [
        ".codex/config.toml",
        "opencode.json",
    ]
    assert outside.read("profile") == "mine\n" and "adiff" in outside.read("dotfiles/mcp.json")
    assert repo.read("CLAUDE.md").startswith("# Rules\n\n<!-- adiff:begin")
    assert all((repo.path / name).is_symlink() for name in ("AGENTS.md", ".mcp.json"))
    assert repo.read(CLAUDE_SKILL) == SKILL


def test_refresh_rewrites_only_what_is_installed_and_ours(repo, home):
    assert actions(repo, "skill refresh --write") == {}
    repo.adiff("init --skill --agent claude --write")
    passage = repo.read("AGENTS.md")
    old = SKILL.replace("The loop", "An older heading") + "\nMy own rule.\n"
    repo.write(
        {CLAUDE_SKILL: old, "AGENTS.md": "Above\n" + passage.replace("Code", "Old") + "Below"}
    )
    Repo(home).write({SHARED_SKILL: "Another tool's skill.\n"})
    assert [c["action"] for c in repo.adiff("skill refresh")["changes"]] == ["update"] * 3
    assert repo.read(CLAUDE_SKILL) == old
    repo.adiff("skill refresh --write")
    assert repo.read(CLAUDE_SKILL) == SKILL + "\nMy own rule.\n"
    assert repo.read("AGENTS.md") == f"Above\n{passage}Below"
    assert Repo(home).read(SHARED_SKILL) == SKILL
    assert Repo(home).read(SHARED_SKILL + ".1.bak") == "Another tool's skill.\n"
    assert not (repo.path / ".agents").exists()
    assert actions(Repo(home), "skill refresh --write") == {SHARED_SKILL: "none"}


def test_the_skill_names_only_real_commands_and_options():
    commands = all_commands()
    used = re.findall(r"adiff ((?:comment|layers|draft|diff|review|skill) [^`\n<]*)", SKILL)
    assert len(used) > 8
    for words in map(shlex.split, used):
        options = {f"--{option.name}" for option in commands[" ".join(words[:2])].all_options}
        assert {word for word in words if word.startswith("--")} <= options


def test_the_skills_document_is_accepted(repo):
    client = "class Client:\n    def invite(self):\n        pass\n"
    repo.write({"src/api.py": client, "src/errors.py": "x\n" * 30, "tests/test_api.py": "x\n"})
    made = repo.adiff("layers set --json -", stdin=SKILL.split("JSON'\n")[1].split("\nJSON")[0])
    assert [span["start"] for span in made["layers"]["layers"][0]["spans"]] == [2, 12, None]


TEXT = st.text('a/*"\\,}] \n', max_size=5)
VALUES = st.recursive(
    TEXT | st.integers(0, 9),
    lambda v: st.lists(v, max_size=2) | st.dictionaries(TEXT, v, max_size=2),
    max_leaves=4,
)


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(
    st.dictionaries(TEXT, VALUES, max_size=2),
    st.none() | st.dictionaries(TEXT, VALUES, max_size=2),
    st.sampled_from([None, 0, 2, "\t"]),
    st.sampled_from(["\n", ' // "x", }\n', " /* ] */\n\n", "\r\n"]),
)
def test_any_json_gains_the_entry_and_loses_nothing(top, servers, indent, line_end):
    document = top if servers is None else {"mcp": servers, **top}
    before = json.dumps(document, indent=indent).replace("\n", line_end)
    after = jsonc.add(before, ["mcp", "adiff"], SERVER, "\n")
    assert keeps_every_byte(before, after)
    plain = after.replace(line_end, "\n")
    assert json.loads(plain) == {**document, "mcp": {**(servers or {}), "adiff": SERVER}}


def test_refresh_takes_the_same_parts_and_installs_nothing_new(repo):
    def refreshed():
        changes = repo.adiff("skill refresh --skill --mcp --hooks --write")["changes"]
        return [(change["part"], change["action"]) for change in changes]

    assert refreshed() == []
    repo.adiff("init --mcp --hooks --agent claude --write")
    settings = json.loads(whole := repo.read(".claude/settings.json"))
    del settings["hooks"]["Stop"]
    repo.write({".claude/settings.json": json.dumps(settings)})
    assert repo.adiff("skill refresh")["changes"] == []
    assert refreshed() == [("mcp", "none"), ("hooks", "update")]
    assert json.loads(repo.read(".claude/settings.json")) == json.loads(whole)


def test_a_person_at_a_terminal_also_gets_a_plain_list(repo):
    ours, theirs = os.openpty()
    with open(ours, "rb", buffering=0) as screen, open(theirs, "wb") as terminal:
        done = repo.run(ADIFF, "init", "--hooks", stderr=terminal)
        shown = b""
        while b"for every repository" not in shown and select.select([screen], [], [], 30)[0]:
            shown += screen.read(4096)
    assert json.loads(done.stdout)["written"] is False
    assert shown.decode().splitlines()[:2] == [
        f"create {repo.path}/.claude/settings.json",
        "Nothing was written. Add --write to do it.",
    ]
    assert b"show up in the review" in shown
