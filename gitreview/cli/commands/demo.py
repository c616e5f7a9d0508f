import sys
import tempfile
from pathlib import Path

import click

from gitreview.actions.demo.project import build
from gitreview.actions.session import Address
from gitreview.cli.catalog import Call, command
from gitreview.cli.scripted_agent import ListeningAgent, Shell, answer

_FIRST_COMMENT = (
    *("comment", "send", "--file", "crew/invitations.py", "--start", "22", "--end", "27"),
    *("--body", "Three error types for one refusal. One would do."),
)


@command(
    "demo",
    "Try adiff on a throwaway repository, with a scripted agent",
    group="set up",
    addresses="nothing",
)
def demo(call: Call) -> None:
    with tempfile.TemporaryDirectory(prefix="adiff-demo-") as folder:
        worktrees = build(Path(folder).resolve())
        if sys.stdin.isatty() and sys.stdout.isatty():
            _in_the_viewer(worktrees)
        else:
            _in_print(worktrees["add-invitations"])


def _in_the_viewer(worktrees: dict[str, Path]) -> None:
    from gitreview.tui.app import run

    main = worktrees.pop("main")
    shell = Shell(worktrees["expire-sessions"])
    where = ("--file", "crew/sessions.py", "--start", "20", "--as", "agent")
    doubt = "I am the demo's scripted agent. Should using a session extend it? Reply with `R`."
    shell.adiff("comment", "send", *where, "--body", doubt, as_agent=True)
    agents = [ListeningAgent(worktree) for worktree in worktrees.values()]
    for agent in agents:
        agent.start()
    try:
        run(Address(repo=str(main)))
    finally:
        for agent in agents:
            agent.stop()


def _in_print(worktree: Path) -> None:
    shell = Shell(worktree, click.echo)
    click.echo("# One round of review in a throwaway repository. The agent here is scripted.\n")
    shell.adiff("branch", "list", "--fields", "branch,base,files")
    click.echo("# The reviewer comments on lines.")
    shell.adiff(*_FIRST_COMMENT, "--fields", "id")
    click.echo("# The agent collects the comment, changes the code and answers.")
    taken = shell.adiff(
        "comment", "take", "--fields", "id,file,now,side,snippet,body", as_agent=True
    )
    (comment,) = taken["comments"]
    answer(shell, comment)
    click.echo("# The reviewer sees what became of those lines, and settles the thread.")
    shell.adiff("comment", "show", "--id", comment["id"], "--fields", "state,changed,now,patch")
    shell.adiff("comment", "resolve", "--id", comment["id"])
    click.echo("# In a terminal, `adiff demo` opens this repository in the viewer.")
