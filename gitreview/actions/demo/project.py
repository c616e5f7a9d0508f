"""Building the demo's repository, and the edits that its scripted agent makes."""

from collections.abc import Mapping
from pathlib import Path

from gitreview.actions.demo import story
from gitreview.git.process import Git


def build(folder: Path) -> dict[str, Path]:
    """The worktree of each branch, `main` among them."""
    who = {"NAME": "Scripted agent", "EMAIL": "agent@example.com"}
    identity = {f"GIT_{role}_{k}": v for role in ("AUTHOR", "COMMITTER") for k, v in who.items()}
    # The user's own hooks, templates and signing have no business here.
    git = Git(str(folder)).using(GIT_CONFIG_GLOBAL="/dev/null", GIT_CONFIG_NOSYSTEM="1", **identity)

    def commit(worktree: Path, message: str, files: Mapping[str, str]) -> None:
        _write(worktree, files)
        git.using(str(worktree)).run("add", "--all")
        git.using(str(worktree)).run("commit", "--message", message)

    worktrees = {"main": folder / "crew"}
    git.run("init", "--initial-branch=main", "crew")
    commit(worktrees["main"], "Start with teams and sessions", story.MAIN)
    for branch, (parent, message, committed, uncommitted) in story.BRANCHES.items():
        worktrees[branch] = folder / branch
        git.using(str(worktrees["main"])).run(
            "worktree", "add", "-b", branch, f"../{branch}", parent
        )
        commit(worktrees[branch], message, committed)
        _write(worktrees[branch], uncommitted)
    return worktrees


def act_on(file: Path, line: int, snippet: str, request: str) -> str:
    """Make the prepared fix for these lines, or leave a note above them. Returns what was done."""
    text = file.read_text("utf-8")
    selected = {each.strip() for each in snippet.split("\n")} - {""}
    for code, replacements, said in story.FIXES:
        if replacements[0][0] in text and selected & {each.strip() for each in code.split("\n")}:
            for old, new in replacements:
                text = text.replace(old, new)
            file.write_text(text, "utf-8")
            return said
    lines = text.split("\n")
    indent = lines[line - 1].removesuffix(lines[line - 1].lstrip())
    lines.insert(line - 1, f"{indent}# TODO: {request.splitlines()[0][:70]}")
    file.write_text("\n".join(lines), "utf-8")
    return "My script has no fix for these lines, so I left your words above them as a TODO."


def _write(worktree: Path, files: Mapping[str, str]) -> None:
    for name, text in files.items():
        (worktree / name).parent.mkdir(exist_ok=True)
        (worktree / name).write_text(text, "utf-8")
