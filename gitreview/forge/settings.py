"""Which repository is meant, where its API is, and which token may go there."""

import functools
import re
import subprocess
from collections.abc import Mapping, Sequence
from urllib.parse import urlsplit

from gitreview.errors import BadOption, ForgeUnavailable, NoPullRequest, pasteable
from gitreview.review.pulls import Repository

GITHUB = "github.com"
_CLOUD_TOKENS = ("GH_TOKEN", "GITHUB_TOKEN")
_SERVER_TOKENS = ("GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN")
_HOST = r"[a-z0-9][a-z0-9._-]*"
_PATH = r"(?P<owner>\w[\w.-]*)/(?P<name>(?!\.\.?/*$)[\w.-]+?)(?:\.git)?/*"
_WEB_URL = re.compile(rf"https?://(?:[^/]*@)?(?P<host>{_HOST}(?::\d+)?)/{_PATH}", re.ASCII)
_SSH_URL = re.compile(
    rf"(?:ssh|git|git\+ssh)://(?:[^/]*@)?(?P<host>{_HOST})(?::\d+)?/{_PATH}", re.ASCII
)
_SCP_URL = re.compile(rf"(?:[^/:]*@)?(?P<host>{_HOST}):/?{_PATH}", re.ASCII)
_GH_REPO = re.compile(rf"(?:(?P<host>{_HOST}(?::\d+)?)/)?{_PATH}", re.ASCII)

Remotes = Mapping[str, Sequence[str]]  # name -> its address as written, then as git rewrites it


def repository_at(addresses: Sequence[str]) -> Repository | None:
    """The repository that one remote names, or None for a folder or another kind of address."""
    found = [repository for url in addresses if (repository := _parse_url(url.lower()))]
    # A host without a dot is most likely a shorthand that a later address spells out.
    return min(found, key=lambda repository: "." not in repository.host, default=None)


def choose_repository(remotes: Remotes, env: Mapping[str, str]) -> Repository:
    if named := env.get("GH_REPO", "").strip().lower():
        if found := _GH_REPO.fullmatch(named):
            host = found["host"] or env.get("GH_HOST", "").lower() or GITHUB
            return Repository(_canonical(host), found["owner"], found["name"])
        if repository := _parse_url(named):
            return repository
        raise BadOption(
            "GH_REPO does not name a repository.", "Set it to OWNER/NAME or HOST/OWNER/NAME."
        )
    for name in sorted(remotes, key=lambda name: (name != "upstream", name != "origin", name)):
        if repository := repository_at(remotes[name]):
            return repository
    raise NoPullRequest(
        "No remote of this repository is on GitHub.",
        "Add one with `git remote add`, or set GH_REPO to OWNER/NAME.",
        reason="no-repository",
    )


def api_address(repository: Repository, env: Mapping[str, str]) -> str:
    if address := env.get("GITHUB_API_URL", "").strip():
        if not re.fullmatch(rf"https?://{_HOST}(:\d{{1,5}})?(/[\w./-]*)?", address, re.I | re.A):
            raise BadOption(
                "GITHUB_API_URL is not a web address.",
                "Set it to https://HOST/api/v3, or unset it.",
            )
        if urlsplit(address).hostname == f"api.{GITHUB}" and repository.host != GITHUB:
            raise BadOption(
                f"GITHUB_API_URL names {GITHUB}, but this repository is on {repository.host}.",
                "Unset GITHUB_API_URL, or set GH_REPO to the repository that you mean.",
            )
        return address.rstrip("/")
    host = repository.host
    return f"https://api.{host}" if _is_cloud(host) else f"https://{host}/api/v3"


def find_token(host: str, env: Mapping[str, str]) -> str:
    """A remote can name any host, so a server's variables count only where the user named it."""
    named = (
        env.get("GITHUB_API_URL")
        or env.get("GH_HOST", "").lower() == host
        or host in env.get("GH_REPO", "").lower().split("/")
    )
    variables = _CLOUD_TOKENS if _is_cloud(host) else _SERVER_TOKENS if named else ()
    for variable in variables:
        if token := env.get(variable, "").strip():
            return token
    # gh would hand back those variables for any host: ask it for its stored login alone.
    plain = {key: value for key, value in env.items() if key not in _CLOUD_TOKENS + _SERVER_TOKENS}
    if token := _output(["gh", "auth", "token", "--hostname", host], plain).strip():
        return token
    wanted = "GH_TOKEN" if _is_cloud(host) else f"GH_HOST={host} and GH_ENTERPRISE_TOKEN"
    raise ForgeUnavailable(
        f"There is no token for {host}.",
        f"Run {pasteable('gh', 'auth', 'login', '--hostname', host)}, or set {wanted}.",
        reason="no-token",
    )


def _parse_url(url: str) -> Repository | None:
    if found := _WEB_URL.fullmatch(url):
        host = found["host"]
    elif found := _SSH_URL.fullmatch(url) or _SCP_URL.fullmatch(url):
        host = _behind_ssh_alias(found["host"])
    else:
        return None
    return Repository(_canonical(host), found["owner"], found["name"])


@functools.cache
def _behind_ssh_alias(host: str) -> str:
    """People with two accounts write `github-work:owner/name` and define it in ssh's config."""
    if "." in host and not host.startswith((f"{GITHUB}-", f"{GITHUB}_")):
        return host
    real = re.search(rf"^hostname ({_HOST})$", _output(["ssh", "-G", host], None), re.MULTILINE)
    return real[1] if real else host


def _canonical(host: str) -> str:
    host = host.removesuffix(":443")
    return GITHUB if host in (f"www.{GITHUB}", f"ssh.{GITHUB}") else host


def _is_cloud(host: str) -> bool:
    return host == GITHUB or host.endswith(".ghe.com")


def _output(command: list[str], env: Mapping[str, str] | None) -> str:
    """What an optional program prints; nothing where it is missing or fails."""
    try:
        done = subprocess.run(
            command, env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=20
        )
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return done.stdout if done.returncode == 0 else ""
