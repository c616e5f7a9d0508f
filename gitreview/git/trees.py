"""Trees put together in the scratch folder, from content that is known by id."""

import os
import tempfile
from collections.abc import Mapping

from gitreview.git.diffs import Entry
from gitreview.git.repository import Repository
from gitreview.git.worktree import QUIET
from gitreview.text import name_bytes


def amended_tree(repo: Repository, start: str, entries: Mapping[str, Entry | None]) -> str:
    """A commit's or tree's files with these in their place. None removes a file."""
    if not entries:
        return start
    gone = Entry("0", "0" * len(repo.empty_tree))
    listing = b"".join(
        " ".join(entry or gone).encode() + b"\t" + name_bytes(path) + b"\0"
        for path, entry in sorted(entries.items(), key=lambda pair: pair[1] is not None)
    )
    whole = (*QUIET, "-c", "core.sparseCheckout=false", "-c", "index.sparse=false")
    with tempfile.TemporaryDirectory(dir=repo.folders.scratch) as holder:
        index = os.path.join(holder, "index")
        git = repo.folders.writing_scratch(repo.folder).using(GIT_INDEX_FILE=index)
        git.run(*whole, "read-tree", "--no-recurse-submodules", start)
        git.run(*whole, "update-index", "--add", "--replace", "-z", "--index-info", stdin=listing)
        return git.run(*whole, "write-tree", "--missing-ok").decode().strip()
