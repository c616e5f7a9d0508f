"""Diffs from a tree to another or to an index, with every setting that could change them pinned."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from gitreview import limits
from gitreview.diff.files import FileChange, Status
from gitreview.errors import TooLarge
from gitreview.git.process import Git
from gitreview.text import name_bytes, name_text

_SETTINGS = (
    *("-c", "core.quotePath=false", "-c", "diff.suppressBlankEmpty=false"),
    *("-c", f"core.bigFileThreshold={limits.FILE_BYTES}", "-c", "core.fsmonitor=false"),
    "--literal-pathspecs",
)
_STYLE = (
    *("--no-color", "--no-ext-diff", "--no-textconv", "--no-relative", "-O/dev/null"),
    *("--src-prefix=a/", "--dst-prefix=b/", "--inter-hunk-context=0", "--full-index"),
    *("--diff-algorithm=myers", "--indent-heuristic", "--submodule=short"),
    "--ignore-submodules=none",
)
_LISTING = (*_STYLE, "-r", "-z", "-M", "-l1000", "--raw", "--no-abbrev")
_STATUSES: dict[bytes, Status] = {b"A": "added", b"D": "deleted", b"R": "renamed"}
_PATCH_START = re.compile(rb"\ndiff --git [^\n]*")
_MOST_PATHSPECS = 200


class Entry(NamedTuple):
    mode: str
    blob: str


def check_file_count(count: int) -> None:
    if count > limits.DIFF_FILES:
        raise TooLarge(
            f"The diff has {count:,} files, and the limit is {limits.DIFF_FILES:,}.",
            "Add what is generated to .gitignore, or choose a nearer base with --base.",
        )


def pathspecs(paths: Collection[str]) -> list[bytes]:
    """Past a few hundred paths, listing everything is faster than matching each."""
    return list(map(name_bytes, paths)) if len(paths) <= _MOST_PATHSPECS else []


def changed_files(
    git: Git, old: str, new: str | None, *, counted: bool = True, paths: Collection[str] = ()
) -> list[FileChange]:
    """With no `new`, up to git's index.

    Uncounted, no content is read, `added` and `removed` are 0 and `binary` is false.
    """
    counts = ["--numstat"] if counted else []
    return [] if old == new else parse_changes(_compare(git, old, new, paths, *counts))


def changed_paths(git: Git, old: str, new: str) -> list[FileChange]:
    """Uncounted, and with a rename as its two halves, so that no content is read."""
    return [] if old == new else parse_changes(_compare(git, old, new, (), "--no-renames"))


def patches(
    git: Git, old: str, new: str | None, paths: Collection[str] = ()
) -> list[tuple[FileChange, bytes]]:
    """Each changed file with its patch, header included."""
    out = _compare(git, old, new, paths, "--numstat", "-p", "-U3")
    summary, _, text = out.partition(b"\0\0")
    if not summary:
        return []
    starts: dict[bytes, int] = {}
    for found in _PATCH_START.finditer(b"\n" + text):
        # A file that became a symlink has two patches under the same header.
        starts.setdefault(found[0], found.start())
    edges = [*starts.values(), len(text)]
    files = parse_changes(summary + b"\0")
    return [(file, text[edges[at] : edges[at + 1]]) for at, file in enumerate(files)]


def _compare(git: Git, old: str, new: str | None, paths: Collection[str], *more: str) -> bytes:
    command, sides = ("diff-index", ["--cached", old]) if new is None else ("diff-tree", [old, new])
    return git.run(*_SETTINGS, command, *_LISTING, *more, *sides, "--", *pathspecs(paths))


def blob_patch(git: Git, old: str, new: str) -> bytes:
    return git.run(*_SETTINGS, "diff", *_STYLE, "-U3", "--text", old, new)


def tree_files(git: Git, tree: str, paths: Collection[str] | None = None) -> dict[str, Entry]:
    """The named files of a commit or tree, or all of them."""
    if paths is not None and not paths:
        return {}
    named = pathspecs(paths or ())
    listing = git.run(
        "--literal-pathspecs", "ls-tree", "-r", "-z", "--full-tree", tree, "--", *named
    )
    entries = {}
    for row in listing.split(b"\0")[:-1]:
        facts, _, name = row.partition(b"\t")
        mode, _, blob = facts.decode().split()
        entries[name_text(name)] = Entry(mode, blob)
    return entries if paths is None else {p: entries[p] for p in paths if p in entries}


def attributes(git: Git, paths: Sequence[str], *names: str) -> dict[str, dict[str, str]]:
    """For each path that has any, its attributes as `set`, `unset` or a value."""
    listing = b"".join(name_bytes(path) + b"\0" for path in paths)
    fields = git.run("check-attr", "-z", "--stdin", *names, stdin=listing).split(b"\0")
    found: dict[str, dict[str, str]] = {}
    for path, name, value in zip(fields[0::3], fields[1::3], fields[2::3], strict=False):
        if value != b"unspecified":
            found.setdefault(name_text(path), {})[name.decode()] = name_text(value)
    return found


def parse_changes(out: bytes) -> list[FileChange]:
    """Read `--raw -z`, and the `--numstat` that may follow it."""
    fields = iter(out.split(b"\0")[:-1])
    raw: list[tuple[list[str], Status, bytes | None, bytes]] = []
    counts: list[list[bytes]] = []
    for field in fields:
        if field.startswith(b":"):
            status = _STATUSES.get(field[field.rindex(b" ") + 1 :][:1], "modified")
            old_path = next(fields) if status == "renamed" else None
            raw.append((field[1:].decode().split(), status, old_path, next(fields)))
        else:
            counts.append(field.split(b"\t", 2))
            if not counts[-1][2]:  # a rename's two names follow
                next(fields), next(fields)
    check_file_count(len(raw))
    files = []
    for at, ((old_mode, mode, old_blob, blob, _), status, old_path, path) in enumerate(raw):
        added, removed = counts[at][:2] if counts else (b"0", b"0")
        binary, was, remains = added == b"-", status != "added", status != "deleted"
        files.append(
            FileChange(
                name_text(path),
                name_text(old_path) if old_path else None,
                status,
                old_blob if was else None,
                blob if remains else None,
                old_mode if was else None,
                mode if remains else None,
                0 if binary else int(added),
                0 if binary else int(removed),
                binary,
            )
        )
    return files
