"""Reinstalling adiff from where this copy came from, with the installer that put it here.

Never by name: on package indexes, the names of this project belong to others.
"""

import hashlib
import importlib
import json
import os
import shlex
import shutil
import site
import subprocess
import sys
import tomllib
import urllib.parse
from importlib import metadata
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

import gitreview
from gitreview.errors import UpgradeFailed, pasteable
from gitreview.git.process import Git, detached_environment
from gitreview.resources import bundled
from gitreview.text import decode

Installer = Literal["pip", "pipx", "uv tool", "uv pip"]
_DISTRIBUTION = "gitreview"
_BY_HAND = "Install it again from a checkout or a git URL, as in `uv tool install --force PATH`."


class Upgrade(Struct):
    installer: Installer
    source: str
    commands: list[str]
    previous: str  # the version, with its commit where it came from git
    version: str
    available: bool | None  # whether the source differed from this copy; None if that is unknown
    upgraded: bool


class _Vcs(Struct):
    vcs: str
    commit_id: str
    requested_revision: str | None = None


class _Folder(Struct):
    editable: bool = False


class _Archive(Struct):
    hashes: dict[str, str] = {}


class _Origin(Struct):
    """`direct_url.json`, as PEP 610 has installers write it."""

    url: str
    subdirectory: str | None = None
    vcs_info: _Vcs | None = None
    dir_info: _Folder | None = None
    archive_info: _Archive | None = None

    @property
    def path(self) -> Path | None:
        parts = urllib.parse.urlsplit(self.url)
        is_local = parts.scheme == "file" and self.vcs_info is None
        return Path(urllib.parse.unquote(parts.path), self.subdirectory or "") if is_local else None

    @property
    def requirement(self) -> str:
        if self.path:
            return str(self.path)
        vcs, inside = (
            self.vcs_info,
            f"#subdirectory={self.subdirectory}" if self.subdirectory else "",
        )
        revision = f"@{vcs.requested_revision}" if vcs and vcs.requested_revision else ""
        return f"{vcs.vcs + '+' if vcs else ''}{self.url}{revision}{inside}"


def upgrade(*, check: bool = False) -> Upgrade:
    distribution, origin = _installed()
    installer = _installer(distribution)
    commands, settings = _commands(installer, distribution, origin)
    version, available = _version(distribution, origin), _differs(origin)
    shown = [shlex.join(command) for command in commands]
    result = Upgrade(installer, origin.requirement, shown, version, version, available, False)
    # A folder whose code is the same may still ask for other dependencies.
    if check or (available is False and origin.dir_info is None):
        return result
    for command in commands:
        _run(command, settings)
    importlib.invalidate_caches()
    result.version, result.upgraded = _version(*_installed()), True
    return result


def _installed() -> tuple[metadata.Distribution, _Origin]:
    try:
        distribution = metadata.distribution(_DISTRIBUTION)
        origin = msgspec.json.decode(distribution.read_text("direct_url.json") or "", type=_Origin)
        if "://" not in origin.url or not urllib.parse.urlsplit(origin.url).scheme:
            raise ValueError(origin.url)
    except (metadata.PackageNotFoundError, ValueError):
        raise UpgradeFailed(
            "This copy has no record of where it was installed from, and adiff is never looked up "
            "by name, because on package indexes that name is someone else's.",
            _BY_HAND,
        ) from None
    return distribution, origin


def _version(distribution: metadata.Distribution, origin: _Origin) -> str:
    return distribution.version + (f" ({origin.vcs_info.commit_id[:8]})" if origin.vcs_info else "")


def _installer(distribution: metadata.Distribution) -> Installer:
    if Path(sys.prefix, "pipx_metadata.json").exists():
        return "pipx"
    if Path(sys.prefix, "uv-receipt.toml").exists():
        return "uv tool"
    recorded = (distribution.read_text("INSTALLER") or "").strip()
    if recorded not in ("pip", "uv"):
        raise UpgradeFailed(
            f"adiff cannot run this copy's installer ({recorded or 'unknown'}).",
            "Upgrade it with that installer, from its path or URL and never by name.",
        )
    return "uv pip" if recorded == "uv" else "pip"


def _commands(
    installer: Installer, distribution: metadata.Distribution, origin: _Origin
) -> tuple[list[list[str]], dict[str, str]]:
    """With the variables that aim the installer at this copy, wherever its default is by now."""
    source = ["--editable"] if origin.dir_info and origin.dir_info.editable else []
    source.append(origin.requirement)
    prefix = Path(sys.prefix)
    if installer == "pipx":
        suffix = json.loads((prefix / "pipx_metadata.json").read_bytes())["main_package"].get(
            "suffix"
        )
        install = ["pipx", "install", "--force", *([f"--suffix={suffix}"] if suffix else [])]
        return [[*install, *source]], {"PIPX_HOME": str(prefix.parents[1])}
    afresh = ["--reinstall-package", _DISTRIBUTION, *source]
    if installer == "uv tool":
        receipt = tomllib.loads((prefix / "uv-receipt.toml").read_text("utf-8"))["tool"]
        scripts = os.path.dirname(receipt["entrypoints"][0]["install-path"])
        python = ["--python", receipt["python"]] if "python" in receipt else []
        settings = {"UV_TOOL_DIR": str(prefix.parent), "UV_TOOL_BIN_DIR": scripts}
        return [["uv", "tool", "install", *python, *afresh]], settings
    if installer == "uv pip":
        return [["uv", "pip", "install", "--python", sys.executable, *afresh]], {}
    pip = [sys.executable, "-P", "-m", "pip", "install"]
    if str(distribution.locate_file("")) == site.getusersitepackages():
        pip.append("--user")
    # Forcing would also reinstall every dependency, so those are brought up to date on their own.
    return [[*pip, *source], [*pip, "--force-reinstall", "--no-deps", *source]], {}


def _differs(origin: _Origin) -> bool | None:
    if origin.vcs_info:
        return (
            _has_new_commit(origin.url, origin.vcs_info) if origin.vcs_info.vcs == "git" else None
        )
    path = origin.path
    if path is None:
        return None
    if not (path / _DISTRIBUTION if origin.dir_info else path).exists():
        raise UpgradeFailed(f"This copy came from {path}, and adiff is no longer there.", _BY_HAND)
    if origin.dir_info:
        ours = {name: bundled(name) for name in ("schemas", "hooks", "skills")}
        ours[_DISTRIBUTION] = Path(gitreview.__file__).parent
        return any(_sources(folder) != _sources(path / name) for name, folder in ours.items())
    recorded = origin.archive_info.hashes.get("sha256") if origin.archive_info else None
    return hashlib.sha256(path.read_bytes()).hexdigest() != recorded if recorded else None


def _sources(folder: Path) -> dict[Path, bytes]:
    files = {path.relative_to(folder): path for path in folder.rglob("[!.]*") if path.is_file()}
    return {
        name: path.read_bytes()
        for name, path in files.items()
        if not {"__pycache__", "bundled"}.intersection(name.parts)
    }


def _has_new_commit(url: str, vcs: _Vcs) -> bool:
    revision = vcs.requested_revision or "HEAD"
    code, out, err = Git(os.sep).start("ls-remote", "--", url, revision, revision + "^{}").result()
    if code:
        raise UpgradeFailed(
            f"{url} cannot be read: {decode(err).strip()[-500:]}",
            f"Try {pasteable('git', 'ls-remote', url)}, and run this again once that works.",
            retriable=True,
        )
    tips = {ref: tip for tip, ref in map(str.split, decode(out).splitlines())}
    tag = f"refs/tags/{revision}"
    for ref in (f"refs/heads/{revision}", tag + "^{}", tag, revision):
        if ref in tips:
            return tips[ref] != vcs.commit_id
    if vcs.commit_id.startswith(revision):
        return False
    raise UpgradeFailed(f"{url} no longer has {revision}.", _BY_HAND)


def _run(command: list[str], settings: dict[str, str]) -> None:
    again = pasteable(*(f"{name}={value}" for name, value in settings.items()), *command)
    if shutil.which(command[0]) is None:
        raise UpgradeFailed(
            f"This copy was installed by {command[0]}, which is not on the PATH.",
            f"Put it there, and run this again, or {again}.",
        )
    done = subprocess.run(
        command,
        cwd=os.sep,  # so that no project's settings steer the installer
        env={**detached_environment(), **settings},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        check=False,
    )
    if done.returncode:
        raise UpgradeFailed(
            f"The installer failed: {decode(done.stdout).strip()[-1500:]}",
            f"Run {again} to see all that it says.",
        )
