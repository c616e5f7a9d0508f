"""A pull request's commits, fetched into an object folder of their own and given no ref."""

import contextlib
import os
import signal
import subprocess

from gitreview.git.folders import quoted_path
from gitreview.git.process import Git
from gitreview.git.repository import Repository
from gitreview.git.transport import PLAIN_FETCH
from gitreview.text import decode, name_bytes

_FETCH_SECONDS = 600
# A pack appears whole or not at all, so a killed fetch leaves no half of a commit.
_FETCH = ("-c", "fetch.unpackLimit=1", *PLAIN_FETCH, "--no-prune")


def addresses(repo: Repository, remote: str) -> list[str]:
    """A remote's address as it is written, then as `insteadOf` rewrites it."""
    written = next(iter(repo.config.values.get(f"remote.{remote}.url", ())), remote)
    rewrites = [
        (prefix, base)
        for base in repo.config.subsections("url", "insteadof")
        for prefix in repo.config.values[f"url.{base}.insteadof"]
        if written.startswith(prefix)
    ]
    prefix, base = max(rewrites, key=lambda rewrite: len(rewrite[0]), default=("", ""))
    return list(dict.fromkeys([written, base + written.removeprefix(prefix)]))


def has_whole(repo: Repository, *commits: str) -> bool:
    """Whether the commits are here with all that they refer to."""
    # With --missing, newer versions of git pass over a named commit that is itself absent.
    walks = ["--no-walk"], ["--objects", "--missing=allow-promisor"]
    return all(
        _looking(repo).start("rev-list", "--quiet", *how, *commits, "--not", "--all").result().code
        == 0
        for how in walks
    )


def fetch(
    repo: Repository, folder: str, source: str, commits: list[str], earlier: list[str]
) -> str | None:
    """What went wrong, if anything. The user's own credentials and address rewrites apply.

    `earlier` are commits in the folder. They have no refs, so git must be told to build on them.
    """
    tips = [f"--negotiation-tip={tip}" for tip in ("refs/*", *earlier)] if earlier else []
    git = repo.git.using(
        GIT_OBJECT_DIRECTORY=folder,
        GIT_ALTERNATE_OBJECT_DIRECTORIES=_quoted(os.path.join(repo.common_dir, "objects")),
    )
    # Without a terminal of its own, ssh cannot ask for a passphrase in the middle of the viewer.
    process = git.spawn(*_FETCH, *tips, "--", name_bytes(source), *commits, own_session=True)
    try:
        _, said = process.communicate(timeout=_FETCH_SECONDS)
    except subprocess.TimeoutExpired:
        return f"it took more than {_FETCH_SECONDS} seconds"
    finally:
        if process.poll() is None:
            with contextlib.suppress(ProcessLookupError), process:
                os.killpg(process.pid, signal.SIGTERM)
    return None if process.returncode == 0 else decode(said).strip()[-500:]


def fork_point(repo: Repository, base: str, head: str) -> str | None:
    return _looking(repo).run("merge-base", base, head, ok=(0, 1)).decode().strip() or None


def builds_on(repo: Repository, commit: str | None, head: str) -> bool:
    """Whether `commit` is `head` or comes after it. False where either is not here."""
    if commit is None or commit == head:
        return commit == head
    return _looking(repo).start("merge-base", "--is-ancestor", head, commit).result().code == 0


def _looking(repo: Repository) -> Git:
    """A partial clone would otherwise answer "is it here?" by fetching it."""
    return repo.folders.reading().using(GIT_NO_LAZY_FETCH="1")


def _quoted(path: str) -> str:
    return os.fsdecode(quoted_path(os.fsencode(path)))
