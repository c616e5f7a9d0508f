"""Paths as a tree to read down: folders first, and a folder with one child on one row."""

from collections.abc import Collection

from msgspec import Struct


class Node(Struct, frozen=True, gc=False):
    path: str
    label: str
    depth: int
    files: tuple[str, ...] = ()  # of a folder: all that are under it


def reading_order(path: str) -> str:
    """Each folder's name sorts before any file's, and before a longer name that it begins."""
    folder, slash, name = path.casefold().rpartition("/")
    return ("\1" + folder.replace("/", "\0\1") + "\0" if slash else "") + "\2" + name


def nodes(paths: list[str], closed: Collection[str]) -> list[Node]:
    """The rows for paths that are in reading order. A folder's path ends with a slash."""
    rows: list[Node] = []
    _add(rows, "", paths, 0, closed)
    return rows


def _add(
    rows: list[Node], prefix: str, paths: list[str], depth: int, closed: Collection[str]
) -> None:
    groups: dict[str, list[str]] = {}
    start = len(prefix)
    for path in paths:
        groups.setdefault(path[: path.find("/", start) + 1] or path, []).append(path)
    for name, inside in groups.items():
        if not name.endswith("/"):
            rows.append(Node(name, name[start:], depth))
            continue
        first, last = min(inside), max(inside)
        while (end := first.find("/", len(name)) + 1) and last.startswith(first[:end]):
            name = first[:end]
        rows.append(Node(name, name[start:], depth, tuple(inside)))
        if name not in closed:
            _add(rows, name, inside, depth + 1, closed)
