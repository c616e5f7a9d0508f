"""Paths as a tree to read down: folders first, and a folder with one child on one row."""

from collections.abc import Collection, Iterable, Iterator

from msgspec import Struct


class Node(Struct, frozen=True):
    path: str
    label: str
    depth: int
    files: tuple[str, ...] = ()  # of a folder: all that are under it


def reading_order(path: str) -> list[tuple[bool, str, str]]:
    parts = path.split("/")
    return [(at == len(parts), part.casefold(), part) for at, part in enumerate(parts, 1)]


def nodes(paths: Iterable[str], closed: Collection[str]) -> list[Node]:
    """The rows for paths that are in reading order. A folder's path ends with a slash."""
    return list(_under("", list(paths), 0, closed))


def _under(prefix: str, paths: list[str], depth: int, closed: Collection[str]) -> Iterator[Node]:
    groups: dict[str, list[str]] = {}
    for path in paths:
        groups.setdefault(path[: path.find("/", len(prefix)) + 1] or path, []).append(path)
    for name, inside in groups.items():
        if not name.endswith("/"):
            yield Node(name, name[len(prefix) :], depth)
            continue
        first, last = inside[0], inside[-1]
        while (end := first.find("/", len(name)) + 1) and last.startswith(first[:end]):
            name = first[:end]
        yield Node(name, name[len(prefix) :], depth, tuple(inside))
        if name not in closed:
            yield from _under(name, inside, depth + 1, closed)
