import contextlib
import select
import sys
from typing import get_args

import click

from gitreview.actions.setup import connecting, hook
from gitreview.actions.setup.connecting import Agent, Changes, Part
from gitreview.cli.catalog import Call, Option, command
from gitreview.errors import NotARepository
from gitreview.text import visible

# hooks/claude-code.json makes this the 2 that wakes the agent. A usage error also exits with 2.
_WAKE = 75
_WRITE = Option("write", "Make the changes; without this they are only shown", "flag")
_AGENT = Option("agent", "Only for this agent (default: all)", choices=get_args(Agent))


@command(
    "init",
    "Connect coding agents: the skill, the MCP server and a hook that hands over comments",
    _WRITE,
    Option("skill", "The skill, and a passage in AGENTS.md (default: every part)", "flag"),
    Option("mcp", "The MCP server's entry", "flag"),
    Option("hooks", "The Claude Code hook", "flag"),
    _AGENT,
    Option("global", "In the home folder, for every repository", "flag", parameter="at_home"),
    group="set up",
    example="--global --agent claude --write",
    key="changes",
    payload=Changes,
    spread=True,
    addresses="repository",
    safety="write",
)
def init(
    call: Call, write: bool, skill: bool, mcp: bool, hooks: bool, agent: str | None, at_home: bool
) -> Changes:
    parts = _parts(skill, mcp, hooks) or get_args(Part)
    try:
        repo = None if at_home else call.store.repo
    except NotARepository as error:
        error.suggestion = "Run it inside a repository, or run `adiff init --global` for them all."
        raise
    return _told(connecting.init(repo, parts, agent, write=write))


@command(
    "skill refresh",
    "Bring the installed copies of the skill up to this version",
    _WRITE,
    Option("skill", "The skill, and the passage in AGENTS.md (the default)", "flag"),
    Option("mcp", "List the MCP server's entries, which are left as they are", "flag"),
    Option("hooks", "Complete the Claude Code hook where some of it is installed", "flag"),
    _AGENT,
    Option("global", "Only those in the home folder", "flag", parameter="at_home"),
    group="set up",
    example="--write",
    key="changes",
    payload=Changes,
    spread=True,
    addresses="repository",
    safety="write",
)
def refresh(
    call: Call, write: bool, skill: bool, mcp: bool, hooks: bool, agent: str | None, at_home: bool
) -> Changes:
    repo = None
    is_named = call.address.repo or call.address.worktree
    with contextlib.suppress(*(() if is_named else (NotARepository,))):
        repo = None if at_home else call.store.repo
    parts = _parts(skill or not (mcp or hooks), mcp, hooks)
    return _told(connecting.refresh(repo, parts, agent, write=write))


def _told(done: Changes) -> Changes:
    """These are run by people too, for whom one line of JSON is hard to read."""
    if sys.stderr.isatty():
        lines = [f"{c.action:<6} {c.path}  {c.note or ''}".rstrip() for c in done.changes]
        click.echo(visible("\n".join([*lines, *done.notes, ""])), err=True)
    return done


def _parts(skill: bool, mcp: bool, hooks: bool) -> list[Part]:
    asked: dict[Part, bool] = {"skill": skill, "instructions": skill, "mcp": mcp, "hooks": hooks}
    return [part for part in asked if asked[part]]


@command(
    "hook deliver",
    "For Claude Code's hooks: print the comments that it has not been told of",
    group="set up",
    addresses="nothing",
)
def deliver(call: Call) -> None:
    if text := hook.deliver(hook.read_occasion(sys.stdin.buffer.read())):
        click.echo(text.encode())


@command(
    "hook wait",
    f"For Claude Code's hooks: wait for a new comment, print it to stderr and exit with {_WAKE}",
    group="set up",
    addresses="nothing",
)
def wait(call: Call) -> None:
    reader = select.poll()
    reader.register(sys.stderr, select.POLLHUP)  # the agent holds the other end while it lives
    occasion = hook.read_occasion(sys.stdin.buffer.read())
    if text := hook.wait(occasion, lambda: bool(reader.poll(0))):
        click.echo(text.encode(), err=True)
        raise click.exceptions.Exit(_WAKE)
