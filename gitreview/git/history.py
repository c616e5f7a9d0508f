"""The commits of a branch."""

from msgspec import Struct

from gitreview.git.repository import Repository
from gitreview.text import decode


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
