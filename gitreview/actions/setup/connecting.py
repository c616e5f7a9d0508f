"""The files that connect coding agents to adiff: which they are, and writing them."""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from msgspec import Struct

from gitreview.actions.setup import edits
from gitreview.errors import NotARepository, SetupFailed
from gitreview.git.repository import Repository
from gitreview.text import name_text

Agent = Literal["claude", "codex", "opencode"]
Part = Literal["skill", "instructions", "mcp", "hooks"]
_LARGEST_FILE = 64 * 1024 * 1024


class Change(Struct):
    path: str
    part: Part
    agents: list[Agent]
    action: Literal["create", "update", "none", "skip"]
    adds: str | None  # never what the file already holds, which may be secret
    note: str | None = None


class Changes(Struct):
    changes: list[Change]
    written: bool
    notes: list[str]


class _Place(NamedTuple):
    path: Path
    part: Part
    agents: list[Agent]
    edit: edits.Edit
    project: Repository | None  # None in the user's home


def init(
    repo: Repository | None, parts: Collection[Part], agent: str | None, *, write: bool
) -> Changes:
    """In a repository's worktree, or with none in the user's home."""
    places = [place for place in _places(repo, agent) if place.part in parts]
    done = _carry_out(places, write)
    actions = {change.action for change in done.changes}
    if not places:
        done.notes.append(
            "Only Claude Code takes a hook. Other agents wait as the skill tells them."
        )
    if write and actions & {"create", "update"}:
        done.notes.append("Restart the agent to load these.")
    if repo and actions & {"create", "update"}:
        done.notes.append(
            "Like any change, these files show up in the review, and reach other worktrees once "
            "committed. With --global they go in the home folder instead, for every repository."
        )
    if shutil.which("adiff") is None:
        done.notes.append("Agents run `adiff` by name, and it is not on the PATH. Put it there.")
    return done


def refresh(
    repo: Repository | None, parts: Collection[Part], agent: str | None, *, write: bool
) -> Changes:
    """Bring the parts that are installed, here and at home, up to this version."""
    places = [*(_places(repo, agent) if repo and repo.root else ()), *_places(None, agent)]
    installed = [place for place in places if place.part in parts and _is_installed(place)]
    done = _carry_out(installed, write)
    if not installed:
        asked = " ".join(f"--{part}" for part in parts if part != "instructions")
        missing = "No skill is" if "skill" in parts else "None of that is"
        done.notes.append(
            f"{missing} installed. `adiff init {asked} --global --write` installs it."
        )
    return done


def _places(repo: Repository | None, agent: str | None) -> Iterator[_Place]:
    def setting(name: str, default: Path) -> Path:
        return Path(os.environ.get(name) or default)

    if repo is None:
        root = Path.home()
        claude, codex = (
            setting("CLAUDE_CONFIG_DIR", root / ".claude"),
            setting("CODEX_HOME", root / ".codex"),
        )
        opencode = setting("XDG_CONFIG_HOME", root / ".config") / "opencode"
        claude_servers = setting("CLAUDE_CONFIG_DIR", root) / ".claude.json"
        instructions: dict[Path, list[Agent]] = {codex / "AGENTS.md": ["codex"]}
        if (opencode / "AGENTS.md").exists():  # a new one would hide Claude Code's from opencode
            instructions[opencode / "AGENTS.md"] = ["opencode"]
    elif repo.root:
        root = opencode = Path(repo.root)
        claude, codex, claude_servers = root / ".claude", root / ".codex", root / ".mcp.json"
        instructions = {root / "AGENTS.md": ["claude", "codex", "opencode"]}
    else:
        raise NotARepository(
            f"{repo.folder} has no worktree to put the files in.",
            "Run it in a worktree, or run `adiff init --global` for every repository at once.",
        )
    commented = opencode / "opencode.jsonc"
    opencode_settings = commented if commented.exists() else opencode / "opencode.json"
    skill = edits.skill()
    for place in (
        _Place(claude / "skills/adiff/SKILL.md", "skill", ["claude"], skill, repo),
        _Place(root / ".agents/skills/adiff/SKILL.md", "skill", ["codex", "opencode"], skill, repo),
        *(
            _Place(at, "instructions", who, edits.passage(), repo)
            for at, who in instructions.items()
        ),
        _Place(claude_servers, "mcp", ["claude"], edits.claude_server(), repo),
        _Place(codex / "config.toml", "mcp", ["codex"], edits.codex_server(), repo),
        _Place(opencode_settings, "mcp", ["opencode"], edits.opencode_server(), repo),
        _Place(claude / "settings.json", "hooks", ["claude"], edits.claude_hooks(), repo),
    ):
        if agent is None or agent in place.agents:
            yield place


def _carry_out(places: list[_Place], write: bool) -> Changes:
    """Every file is understood before any is written."""
    pending: dict[Path, str] = {}  # by real path, since two places may link to one file
    changes = [_planned(place, pending) for place in places]
    if not write:
        return Changes(
            changes, False, ["Nothing was written. Add --write to do it."] * bool(pending)
        )
    for real, text in pending.items():
        try:
            _replace(real, text.encode("utf-8", "surrogateescape"))
        except OSError as error:
            raise _unwritable(real, error.strerror) from error
    return Changes(changes, bool(pending), [])


def _planned(place: _Place, pending: dict[Path, str]) -> Change:
    real = Path(os.path.realpath(place.path))
    change = Change(_shown(place.path), place.part, place.agents, "none", None)
    if _committed_link_leads_out(place, real):
        change.action, change.adds = "skip", place.edit.adds
        change.note = (
            f"A committed link leads out of the worktree, to {_shown(real)}. Add it by hand."
        )
        return change
    try:
        before = pending[real] if real in pending else _read(real)
        after = place.edit.apply(before or "")
    except (OSError, ValueError, RecursionError) as error:
        raise SetupFailed(
            f"{change.path} cannot be understood: {getattr(error, 'strerror', None) or error}.",
            "Nothing was written. Repair the file and run this again, or leave it out by choosing "
            "with --agent, --skill, --mcp or --hooks.",
        ) from error
    if after == before:
        return change
    if not os.access(next(path for path in (real, *real.parents) if path.exists()), os.W_OK):
        raise _unwritable(real, "it is read-only")
    change.action, change.adds = "create" if before is None else "update", place.edit.adds
    if place.part == "skill" and before and edits.SKILL_END not in before:
        names = (real.with_name(f"{real.name}.{count}.bak") for count in range(1, 2**31))
        backup = next(name for name in names if not os.path.lexists(name))
        pending[backup] = before
        change.note = f"The skill that was here is kept as {backup.name}."
    pending[real] = after
    return change


def _read(path: Path) -> str | None:
    """Bytes that are not UTF-8 come back out as they went in."""
    try:
        size = path.stat().st_size
    except FileNotFoundError:
        return None
    if not path.is_file() or size > _LARGEST_FILE:
        raise ValueError(f"it is not a plain file of at most {_LARGEST_FILE:,} bytes")
    content = path.read_bytes()
    if b"\0" in content:
        raise ValueError("it is UTF-16 or binary, and agents read UTF-8")
    return content.decode("utf-8", "surrogateescape")


def _is_installed(place: _Place) -> bool:
    if place.part == "skill":
        return place.path.is_file()
    with contextlib.suppress(OSError, ValueError, RecursionError):
        text = _read(place.path) or ""
        if place.part == "instructions":
            return edits.has_passage(text)
        return edits.HOOK in text if place.part == "hooks" else place.edit.apply(text) == text
    return False


def _committed_link_leads_out(place: _Place, real: Path) -> bool:
    """The user's own links are followed. A committed one may be a stranger's."""
    if place.project is None:
        return False
    root = Path(place.project.folder)
    if real.is_relative_to(root) and ".git" not in str(real.relative_to(root)).lower().split("/"):
        return False
    inside = place.path.relative_to(root)
    links = [str(path) for path in (inside, *inside.parents[:-1]) if (root / path).is_symlink()]
    return bool(links and place.project.git.run("ls-files", "--", *links))


def _replace(path: Path, content: bytes) -> None:
    """Whole or not at all, with the permissions that it had."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".adiff-") as holder:
        with open(new := Path(holder, path.name), "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if path.exists():
            shutil.copymode(path, new)
        elif path.name == ".claude.json":
            new.chmod(0o600)  # Claude Code will keep its sign-in here
        new.replace(path)


def _unwritable(path: Path, reason: str | None) -> SetupFailed:
    return SetupFailed(
        f"{_shown(path)} cannot be written: {reason}.",
        "Allow writing there and run this again, or leave it out by choosing with --agent, "
        "--skill, --mcp or --hooks.",
    )


def _shown(path: Path) -> str:
    return name_text(os.fsencode(path))
