"""What connecting an agent adds to each kind of file.

Each takes a file's text, empty for a new one, and returns it with the addition, or as it was
where that is already there. Each raises ValueError for a file that it cannot understand.
"""

import json
import re
import tomllib
from collections.abc import Callable
from typing import Any, NamedTuple

from gitreview.actions.setup import jsonc
from gitreview.resources import bundled

SERVER = "adiff"
HOOK = "adiff hook"
SKILL_END = "<!-- adiff:end"
_BEGIN, _END = "<!-- adiff:begin -->", "<!-- adiff:end -->"
_PASSAGE = f"""\
{_BEGIN}
## Code review with adiff

The reviewer comments on your changes with `adiff`. Before you call work finished, and whenever
you are told that there are comments, run `adiff comment take`. Deal with each, then answer it:
`adiff comment answer --id ID --body "what you did"`, with `--question` if you need a decision.
Only the reviewer settles a thread. The `adiff` skill has the rest.
{_END}"""
# Codex hands a server only the variables that it is told to.
_FORWARDED = [
    *("GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN", "GH_HOST"),
    *("GH_REPO", "GITHUB_API_URL", "SSH_AUTH_SOCK", "XDG_CONFIG_HOME", "ADIFF_RUNTIME_DIR"),
    *("XDG_CACHE_HOME", "REQUESTS_CA_BUNDLE", "HTTPS_PROXY", "https_proxy", "NO_PROXY", "no_proxy"),
]
_CODEX_TABLE = f"""\
[mcp_servers.{SERVER}]
command = "adiff"
args = ["mcp"]
env_vars = {json.dumps(_FORWARDED)}"""


class Edit(NamedTuple):
    adds: str  # for a person to read
    apply: Callable[[str], str]


def skill() -> Edit:
    """Whatever follows the skill's last line is the user's own."""
    shipped = (bundled("skills") / "adiff" / "SKILL.md").read_text("utf-8")

    def apply(text: str) -> str:
        end = re.search(re.escape(SKILL_END) + r".*?-->", text)
        if end is None:
            return shipped
        return _replaced(text, 1 if text.startswith("\ufeff") else 0, end.end(), shipped.rstrip())

    return Edit(
        "The adiff skill: how to take comments, answer them and publish a walkthrough.", apply
    )


def passage() -> Edit:
    def apply(text: str) -> str:
        begins, ends = ([*re.finditer(_own_line(mark), text)] for mark in (_BEGIN, _END))
        if not begins and not ends:
            return _appended(text, _PASSAGE)
        if len(begins) != 1 or len(ends) != 1 or ends[0].start() < begins[0].start():
            raise ValueError(f"it should have {_BEGIN} and then {_END}, once each")
        return _replaced(text, begins[0].start(1), ends[0].end(1), _PASSAGE)

    return Edit(_PASSAGE, apply)


def has_passage(text: str) -> bool:
    return bool(re.search(_own_line(_BEGIN), text))


def claude_server() -> Edit:
    return _json_server("mcpServers", {"type": "stdio", "command": "adiff", "args": ["mcp"]})


def opencode_server() -> Edit:
    return _json_server("mcp", {"type": "local", "command": ["adiff", "mcp"], "enabled": True})


def codex_server() -> Edit:
    def servers(text: str) -> Any:
        found = tomllib.loads(text.removeprefix("\ufeff")).get("mcp_servers", {})
        if not isinstance(found, dict):
            raise ValueError("mcp_servers is not a table")
        return found

    def apply(text: str) -> str:
        if SERVER in servers(text):
            return text
        try:
            servers(extended := _appended(text, _CODEX_TABLE))
        except tomllib.TOMLDecodeError:
            raise ValueError(
                "mcp_servers is an inline table, which TOML lets nothing extend"
            ) from None
        return extended

    return Edit(_CODEX_TABLE, apply)


def claude_hooks() -> Edit:
    shipped = json.loads((bundled("hooks") / "claude-code.json").read_bytes())

    def apply(text: str) -> str:
        for event, groups in shipped["hooks"].items():
            if HOOK not in json.dumps(jsonc.get(text, ["hooks", event])):
                text = jsonc.add(text, ["hooks", event], groups, _newline(text))
        return text

    return Edit(json.dumps(shipped), apply)


def _json_server(key: str, entry: dict[str, object]) -> Edit:
    """An entry of our name is left as it is, since its owner may have adjusted it."""

    def apply(text: str) -> str:
        if jsonc.get(text, [key, SERVER]) is not None:
            return text
        return jsonc.add(text, [key, SERVER], entry, _newline(text))

    return Edit(json.dumps({key: {SERVER: entry}}), apply)


def _own_line(mark: str) -> str:
    return rf"(?m)^\ufeff?[ \t]*({re.escape(mark)})[ \t\r]*$"


def _newline(text: str) -> str:
    return "\r\n" if text.count("\r\n") * 2 > text.count("\n") else "\n"


def _appended(text: str, block: str) -> str:
    """After one blank line."""
    content = text.lstrip("\ufeff")
    ends = content[len(content.rstrip()) :].count("\n")
    gap = "\n" * max(2 - ends, 0) if content else ""
    return text + f"{gap}{block}\n".replace("\n", _newline(text))


def _replaced(text: str, start: int, end: int, block: str) -> str:
    """The same words are left as they are, however a formatter has wrapped them."""
    if text[start:end].split() == block.split():
        return text
    return text[:start] + block.replace("\n", _newline(text)) + text[end:]
