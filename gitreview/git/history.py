"""The commits of a branch."""

from collections.abc import Collection

from msgspec import Struct

from gitreview.git.repository import Repository
from gitreview.text import decode, name_bytes


class Commit(Struct, frozen=True):
    id: str
    author: str
    time: int
    subject: str


def commits_between(repo: Repository, base: str, head: str) -> list[Commit]:
    """Those that `head` has and `base` lacks, oldest first."""
    span = [head] if base == repo.empty_tree else [head, "^" + base]
    layout = ("--no-commit-header", "--encoding=UTF-8", "--format=%H%x00%an%x00%at%x00%s")
    git = repo.folders.reading()
    listing = decode(git.run("rev-list", "--reverse", "--topo-order", *layout, *span, "--"))
    rows = (row.split("\0", 3) for row in listing.split("\n")[:-1])
    return [Commit(commit, author, int(time or 0), title) for commit, author, time, title in rows]


def sole_forks(repo: Repository, tip: str, heads: Collection[str]) -> dict[str, str]:
    """The merge base with `tip` of each head whose own commits all grew from one commit of it."""
    asked = ("rev-list", "--parents", "--reverse", "--topo-order", "--stdin")
    listing = repo.git.start(*asked, stdin="\n".join([*heads, "^" + tip, ""]).encode()).result()
    forks: dict[str, str | None] = {}
    for commit, *parents in map(str.split, listing.out.decode().splitlines()):
        found = {forks.get(parent, parent) for parent in parents}
        forks[commit] = found.pop() if len(found) == 1 else None
    return {h: fork for h in heads if listing.code == 0 and (fork := forks.get(h, h))}


def fork_of(repo: Repository, one: str, other: str) -> str | None:
    """Their merge base. None too where this clone lacks either."""
    code, out, _ = repo.folders.reading().start("merge-base", one, other).result()
    return out.decode().strip() if code == 0 else None


def versions(repo: Repository, path: str, since: str, tip: str, most: int) -> list[str | None]:
    """The last few blobs that a file has had, oldest first, and None where it was deleted."""
    asked = ("--literal-pathspecs", "rev-list", "--first-parent", "--reverse", f"-{most}", tip)
    found = repo.folders.reading().start(*asked, "^" + since, "--", name_bytes(path)).result()
    return [repo.objects.blob_at(commit, path) for commit in found.out.decode().split()]
