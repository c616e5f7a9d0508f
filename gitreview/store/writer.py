"""Building review objects and moving review refs, through dulwich."""

import os
import stat
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence

from dulwich.file import FileLocked
from dulwich.object_format import get_object_format
from dulwich.object_store import DiskObjectStore
from dulwich.objects import Blob, Commit, ObjectID, ShaFile, Tree
from dulwich.refs import DiskRefsContainer, Ref

from gitreview.errors import StoreUnreadable, StoreUnwritable
from gitreview.git.objects import GitObject, ObjectReader, tree_entries
from gitreview.git.repository import Repository
from gitreview.review.events import Home
from gitreview.store import locks
from gitreview.store.layout import KEPT, PINS, Place, commit_message
from gitreview.store.logs import Log, Logs
from gitreview.text import decode

Additions = Mapping[bytes, Sequence[bytes]]  # lines, by the name of the file that they join
_FILE_MODE = stat.S_IFREG | 0o644
_MOST_LOOSE = 24  # each loose object waits for the disk, and a pack waits once
_SIGNATURE = b"adiff <adiff@invalid>"  # each event names its own author


class Writer:
    """Writes to the repository that holds one kind of ref. Use it under the store's lock."""

    def __init__(self, repo: Repository, logs: Logs, home: Home) -> None:
        self._repo, self._logs, self._home = repo, logs, home
        self._git_dir = logs.git_dir(home)
        self._format = get_object_format(repo.object_format)
        if home == "private" and not os.path.isdir(self._git_dir):
            _create_private(repo)
        self._objects = DiskObjectStore(
            os.path.join(self._git_dir, "objects"),
            object_format=self._format,
            fsync_object_files=True,
            loose_compression_level=1,
            pack_compression_level=1,
        )
        self._pending: list[ShaFile] = []
        self._written: list[ShaFile] = []

    def append(self, place: Place, additions: Additions, pins: Mapping[str, bytes]) -> None:
        """Add lines, and pinned content, on top of whatever the ref holds by now."""

        def attempt() -> bool:
            (log,) = self._logs.read([place])
            commit = self.commit(log, additions, pins)
            if commit is not None and not self.swap(place.ref, log.tip, commit):
                return False
            kept = Place(place.key, "notes", KEPT)
            return place.home != "notes" or self.swap(
                kept.ref, self._logs.tip(kept), commit or log.tip
            )

        self.persistently(attempt)

    def commit(self, log: Log, additions: Additions, pins: Mapping[str, bytes]) -> str | None:
        """A commit on the log's tip with these added, or None where it has them all."""
        self._logs.require_whole(log)
        reader = self._logs.reader(self._home)
        present = {line for _, _, line in log.lines()} | {s.line for _, s in log.skipped()}
        blobs: dict[bytes, list[str]] = {}
        for file in log.files:
            blobs.setdefault(file.name, []).append(file.blob)
        entries = {name: ids[0] for name, ids in blobs.items()}
        changed = False
        for name in {*additions, *(name for name, ids in blobs.items() if len(ids) > 1)}:
            new = [line for line in dict.fromkeys(additions.get(name, ())) if line not in present]
            if new or len(blobs.get(name, ())) > 1:
                kept = [
                    _must_read(reader, blob).content.rstrip(b"\n") for blob in blobs.get(name, ())
                ]
                entries[name] = self._add(Blob.from_string(b"\n".join([*kept, *new, b""])))
                changed = changed or bool(new)
        pinned = self._pins_tree(reader, log.pins, pins) if pins else log.pins
        if not changed and pinned == log.pins:
            return None
        return self.commit_files(log.place, entries, pinned, log.tip)

    def commit_files(
        self, place: Place, blobs: Mapping[bytes, str], pins: str | None, parent: str | None
    ) -> str:
        commit = Commit()
        commit.tree = ObjectID(self._tree(blobs, {PINS: pins} if pins else {}).encode())
        commit.parents = [ObjectID(parent.encode())] if parent else []
        commit.author = commit.committer = _SIGNATURE
        commit.author_time = commit.commit_time = int(time.time())
        commit.author_timezone = commit.commit_timezone = 0
        commit.message = commit_message(place)
        made = self._add(commit)
        self._flush()
        return made

    def blob(self, content: bytes) -> str:
        return self._add(Blob.from_string(content))

    def swap(self, ref: str, old: str | None, new: str | None) -> bool:
        """Move, create or delete a ref, unless someone else has moved it from `old`."""
        if new is None or (self._repo.uses_reftable and self._home != "private"):
            return self._swap_through_git(ref, old, new)
        refs, name = DiskRefsContainer(self._git_dir), Ref(ref.encode())
        if old is None:
            moved = refs.add_if_new(name, ObjectID(new.encode()))
        else:
            moved = refs.set_if_equals(name, ObjectID(old.encode()), ObjectID(new.encode()))
        if moved:
            _sync(os.path.dirname(os.path.join(self._git_dir, ref)))
            for written in self._written:  # in case `git prune` took one while nothing named it
                self._objects.add_object(written)
        self._written.clear()
        return moved

    def persistently(self, attempt: Callable[[], bool]) -> None:
        deadline = time.monotonic() + locks.PATIENCE_SECONDS
        obstacle = "its ref keeps moving"
        while time.monotonic() < deadline:
            try:
                if attempt():
                    return
            except FileLocked as locked:
                obstacle = f"a running process holds {os.fsdecode(locked.lockfilename)}"
                locks.wait_or_clear(self._repo, os.fsdecode(locked.lockfilename))
            except FileNotFoundError as vanished:  # `git gc` removes folders that it has emptied
                obstacle = str(vanished)
        raise StoreUnwritable(
            f"The review could not be written: {obstacle}.",
            "Run the command again once the other git process has finished.",
            retriable=True,
        )

    def _swap_through_git(self, ref: str, old: str | None, new: str | None) -> bool:
        change = ["-d", ref, old or ""] if new is None else [ref, new, old or ""]
        quiet = ("-c", "core.hooksPath=/dev/null", "-c", "core.fsync=reference")
        code, _, err = self._logs.git(self._home).start(*quiet, "update-ref", *change).result()
        self._written.clear()
        if code == 0:
            return True
        for name in ("reftable/tables.list", "packed-refs", ref):
            locked = os.path.join(self._git_dir, name)
            if os.path.exists(locked + ".lock"):
                raise FileLocked(locked, locked + ".lock")
        if b"cannot lock" in err or b"data is locked" in err or b"outdated" in err:
            return False
        raise OSError(decode(err).strip())

    def _pins_tree(self, reader: ObjectReader, tree: str | None, pins: Mapping[str, bytes]) -> str:
        """Pins are fanned out as loose objects are, so that adding one rewrites little."""
        folders = _entries(reader, tree)
        groups: dict[bytes, dict[bytes, str]] = {}
        changed: set[bytes] = set()
        for blob, content in pins.items():
            prefix, rest = blob[:2].encode(), blob[2:].encode()
            if prefix not in groups:
                groups[prefix] = _entries(reader, folders.get(prefix))
            if rest not in groups[prefix]:
                groups[prefix][rest] = self.blob(content)
                changed.add(prefix)
        if tree and not changed:
            return tree
        folders.update({prefix: self._tree(groups[prefix], {}) for prefix in changed})
        return self._tree({}, folders)

    def _tree(self, blobs: Mapping[bytes, str], trees: Mapping[bytes, str]) -> str:
        tree = Tree()
        for mode, entries in ((_FILE_MODE, blobs), (stat.S_IFDIR, trees)):
            for name, entry in entries.items():
                tree.add(name, mode, ObjectID(entry.encode()))
        return self._add(tree)

    def _add(self, new: ShaFile) -> str:
        self._pending.append(new)
        return new.get_id(self._format).decode()

    def _flush(self) -> None:
        """Write the objects out. An object's name is only on the disk once its folder is."""
        pending, self._pending = self._pending, []
        if len(pending) > _MOST_LOOSE:
            self._objects.add_objects([(each, None) for each in pending])
            self._objects.close()
            folders = {"pack"}
        else:
            for each in pending:
                try:
                    self._objects.add_object(each)
                except FileNotFoundError:  # `git gc` removed its folder, which was still empty
                    self._objects.add_object(each)
            self._written += pending
            folders = {"", *(each.get_id(self._format)[:2].decode() for each in pending)}
        for folder in folders:
            _sync(os.path.join(self._git_dir, "objects", folder))


def pinned_blobs(reader: ObjectReader, tree: str | None) -> list[str]:
    return [
        blob for sub in _entries(reader, tree).values() for blob in _entries(reader, sub).values()
    ]


def _entries(reader: ObjectReader, tree: str | None) -> dict[bytes, str]:
    if tree is None:
        return {}
    return {name: entry for _, name, entry in tree_entries(_must_read(reader, tree))}


def _must_read(reader: ObjectReader, name: str) -> GitObject:
    (found,) = reader.read([name])
    if found is None:
        raise StoreUnreadable(f"The review's object {name} is missing.", "Run `adiff store check`.")
    return found


def _sync(folder: str) -> None:
    try:
        descriptor = os.open(folder, os.O_RDONLY)
    except FileNotFoundError:
        return  # packed since, and git syncs its packs
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _create_private(repo: Repository) -> None:
    """It appears whole or not at all, readable by this user alone."""
    building = tempfile.mkdtemp(dir=repo.adiff_dir, prefix="private-")
    for folder in ("objects/pack", "objects/info", "refs/heads"):
        os.makedirs(os.path.join(building, folder))
    config = (
        "[core]\n\trepositoryformatversion = 1\n\tbare = true\n"
        "[gc]\n\tpackRefs = false\n"  # a copy that drops empty folders must still have `refs`
        f"[extensions]\n\tobjectformat = {repo.object_format}\n"
    )
    for name, content in (("HEAD", "ref: refs/heads/unused\n"), ("config", config)):
        write_durably(os.path.join(building, name), content.encode())
    os.rename(building, repo.private_dir)
    _sync(repo.adiff_dir)


def write_durably(path: str, content: bytes) -> None:
    with open(path + ".new", "wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    os.replace(path + ".new", path)
