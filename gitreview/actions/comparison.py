"""The two sides of a session's view. Only `files` and `patches` look at the whole change."""

import contextlib
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from gitreview import limits
from gitreview.diff.files import SUBMODULE_MODE, FileChange
from gitreview.diff.lines import diff_hunks
from gitreview.diff.patch import Hunk, count_changes, format_hunks, parse_hunks
from gitreview.errors import UnknownFile, nearest
from gitreview.git import diffs, worktree
from gitreview.git.bases import Base
from gitreview.git.diffs import Entry
from gitreview.git.process import Git, Running
from gitreview.git.remembered import FEW_FILES, Remembered, both_paths, by_uncounted
from gitreview.review.values import Side
from gitreview.text import is_binary

if TYPE_CHECKING:
    from gitreview.actions.session import Session


class Comparison:
    def __init__(self, session: "Session") -> None:
        self._session = session
        self._repo, self._view = session.repo, session.view
        self._status: Running | None = None
        self._since: dict[str, list[FileChange]] = {}
        self._looked_up: dict[Side, dict[str, Entry | None]] = {"old": {}, "new": {}}

    def start(self) -> None:
        """Let git begin on the worktree, for a caller that will want `files` soon."""
        if self._view.worktree and self._status is None:
            self._status = worktree.start_status(self._repo, self._view.worktree)

    @cached_property
    def base(self) -> Base:
        session = self._session
        if self._view.base:
            return self._view.base
        chosen = session.address.base if session.address.base is not None else session.review.base
        if chosen is None or chosen == "auto":
            return session.bases.automatic(session.target)
        return session.bases.named(session.target, chosen)

    @cached_property
    def files(self) -> list[FileChange]:
        if (files := self._recalled) is not None:
            return files
        return self._remembered.compare(self._changes, self.state)

    def files_uncounted(self) -> list[FileChange]:
        """For a caller that needs no line counts, and so need not wait for them."""
        if "files" in self.__dict__ or self._recalled is not None:
            return self.files
        return self._changes(counted=False)

    def count_only_first(self, order: Callable[[str], Any]) -> None:
        """In a big diff that is new to us, leave `files` without the counts of the later ones."""
        if self._recalled is not None or self._remembered.knows_many:
            return
        files = self._changes(counted=False)
        if len(files) > FEW_FILES:
            first = sorted(files, key=lambda change: order(change.path))[: FEW_FILES // 2]
            counted = by_uncounted(self._changes(paths=both_paths(first)))
            self.files = [counted.get(change, change) for change in files]

    def continue_from(self, earlier: "Comparison", change: FileChange) -> None:
        """Take its base and files for our own, but for this one that has been read again."""
        self.base = earlier.base
        self.files = [change if each.path == change.path else each for each in earlier.files]

    def hold_still(self) -> None:
        """Read the uncommitted files now, for a caller that will want them after they change."""
        _ = self._snapshot

    def has_uncommitted(self) -> bool:
        return bool(self.uncommitted if self._view.worktree else self._view.tree)

    @cached_property
    def uncommitted(self) -> set[str]:
        """The paths at which the worktree differs from its commit, if the view has a worktree."""
        self.start()
        return worktree.uncommitted(self._status) if self._status else set()

    def texts(self, paths: Collection[str], most_bytes: int) -> Iterable[tuple[str, bytes]]:
        """Of the new side, only for searching: a worktree's are not as git would store them."""
        if self._view.worktree:
            return worktree.on_disk(self._view.worktree, paths, most_bytes)
        blobs = {path: entry.blob for path, entry in self.entries("new", paths).items()}
        found = self.contents(blobs.values(), most_bytes)
        return ((path, found[blob]) for path, blob in blobs.items() if blob in found)

    def committed_since(self, commit: str) -> list[FileChange]:
        """Less whatever a worktree has that is not committed."""
        if commit not in self._since:
            self._since[commit] = diffs.changed_paths(
                self._repo.folders.reading(), commit, self._tree
            )
        return self._since[commit]

    @cached_property
    def state(self) -> str | None:
        """Stands for the new side's content without reading it. None where nothing can."""
        self.start()
        if not (self._view.worktree and self._status):
            return self._tree
        changes = worktree.state(self._repo, self._view.worktree, self._status)
        return None if changes is None else f"{self._committed} {changes}"

    @cached_property
    def by_path(self) -> dict[str, FileChange]:
        return {change.path: change for change in self.files}

    def file(self, path: str) -> FileChange:
        """The change to a file, which may be named as it was before a rename."""
        change = self.by_path.get(path) or next((f for f in self.files if f.old_path == path), None)
        if change is None:
            raise self.unknown_file(path, "is not in this diff")
        return change

    def unknown_file(self, path: str, problem: str) -> UnknownFile:
        listing = self._session.command("diff", "show")
        return UnknownFile(
            f"{path} {problem}.",
            f"Give --file from the repository's root. {listing} lists the changed files.",
            known=nearest(path, self.by_path),
        )

    def entries(self, side: Side, paths: Collection[str]) -> dict[str, Entry]:
        """Mode and blob of those of the named files that exist on one side, changed or not."""
        known = self._looked_up[side]
        if wanted := [path for path in dict.fromkeys(paths) if path not in known]:
            found = (
                self._new_entries(wanted) if side == "new" else self._in(self.base.commit, wanted)
            )
            known.update({path: found.get(path) for path in wanted})
        return {path: entry for path in paths if (entry := known[path])}

    def contents(
        self, blobs: Iterable[str | None], most_bytes: int = limits.FILE_BYTES
    ) -> dict[str, bytes]:
        """Those that this clone has, pinned ones too, and that are within the size."""
        return self._repo.objects.blobs(blobs, most_bytes)

    def content(self, blob: str | None) -> bytes | None:
        return self.contents([blob]).get(blob or "")

    def sizes(self, blobs: Iterable[str | None]) -> dict[str, int]:
        found = self._repo.objects.describe(list(filter(None, blobs)))
        return {blob.id: blob.size for blob in found if blob}

    def sides(self, change: FileChange) -> tuple[bytes, bytes] | None:
        """Old and new text, empty where the file does not exist; None if binary or too large."""
        found = self.contents([change.old_blob, change.blob])

        def text(blob: str | None, mode: str | None) -> bytes | None:
            if blob and mode == SUBMODULE_MODE:
                return b"Subproject commit %s\n" % blob.encode()
            return found.get(blob) if blob else b""

        old, new = text(change.old_blob, change.old_mode), text(change.blob, change.mode)
        if old is None or new is None or is_binary(old) or is_binary(new):
            return None
        return old, new

    def hunks(self, change: FileChange) -> list[Hunk]:
        """With three lines of context. Text has hunks even where an attribute calls it binary."""
        sides = None if change.old_blob == change.blob else self.sides(change)
        if sides is None:
            return []
        if change.old_blob and change.blob and SUBMODULE_MODE not in (change.old_mode, change.mode):
            worktree.hand_to_git(self._repo, [change.old_blob, change.blob])
            reading = self._repo.folders.reading()
            return parse_hunks(diffs.blob_patch(reading, change.old_blob, change.blob))
        return diff_hunks(*sides)

    def patches(self, only: FileChange | None = None) -> list[tuple[FileChange, bytes]]:
        """Every file with git's patch for it, from one process."""
        self.start()
        base = self.base.commit
        with self._new_side() as (git, new):
            found = diffs.patches(git, base, new, both_paths([only] if only else []))
        found = [(file, patch) for file, patch in found if only is None or file.path == only.path]
        masked = self._masked([file for file, _ in found])
        return [masked.get(file, (file, patch)) for file, patch in found]

    def generated(self, paths: list[str]) -> set[str]:
        """Those that the repository's attributes call `linguist-generated` or `-diff`."""
        git = self._repo.git.using(self._view.worktree)
        return {
            path
            for path, found in diffs.attributes(git, paths, "linguist-generated", "diff").items()
            if found.get("linguist-generated") in ("set", "true") or found.get("diff") == "unset"
        }

    @cached_property
    def _snapshot(self) -> bytes | None:
        _ = self.state  # taken first, so that an edit made meanwhile is not remembered as seen
        if self._view.worktree and self._status:
            return worktree.snapshot(self._repo, self._view.worktree, self._status)
        return None

    @contextlib.contextmanager
    def _new_side(self) -> Iterator[tuple[Git, str | None]]:
        """Git, and the tree for it to compare with, or None for its index."""
        if self._view.worktree and self._snapshot:
            with worktree.reading(self._repo, self._view.worktree, self._snapshot) as git:
                yield git, None
        else:
            yield self._repo.folders.reading().using(self._view.worktree), self._tree

    def _changes(self, *, counted: bool = True, paths: Collection[str] = ()) -> list[FileChange]:
        base = self.base.commit
        with self._new_side() as (git, new):
            files = diffs.changed_files(git, base, new, counted=counted, paths=paths)
        masked = self._masked(files)
        return [masked[file][0] if file in masked else file for file in files] if masked else files

    def _masked(self, files: list[FileChange]) -> dict[FileChange, tuple[FileChange, bytes]]:
        """Text that an attribute has git call binary, as it is. A branch brings its attributes."""
        binary = [file for file in files if file.binary]
        git, paths = self._repo.git.using(self._view.worktree), list(both_paths(binary))
        attributed = diffs.attributes(git, paths, "diff") if binary else {}
        found = {}
        for file in binary:
            is_suspect = file.path in attributed or file.base_path in attributed
            if is_suspect and (sides := self.sides(file)):
                hunks = diff_hunks(*sides)
                added, removed = count_changes(hunks)
                text = replace(file, added=added, removed=removed, binary=False)
                found[file] = text, format_hunks(hunks)
        return found

    @cached_property
    def _remembered(self) -> Remembered:
        self.start()
        return Remembered(self.base.commit, self._view.worktree or self._tree)

    @cached_property
    def _recalled(self) -> list[FileChange] | None:
        files = self._remembered.recall(self.state)
        if files and self._view.worktree:
            self._promise(self._view.worktree, files)
        return files

    def _new_entries(self, paths: list[str]) -> dict[str, Entry]:
        """From the diff where that has been read, so that the two agree."""
        if "files" in self.__dict__:
            gone = {change.base_path for change in self.files}
            found = self._in(self.base.commit, {*paths} - gone - self.by_path.keys())
            changed = filter(None, map(self.by_path.get, paths))
            return found | {c.path: Entry(c.mode, c.blob) for c in changed if c.mode and c.blob}
        if self._view.worktree:
            return worktree.read_files(self._repo, self._view.worktree, paths)
        return self._in(self._tree, paths)

    def _in(self, tree: str, paths: Collection[str]) -> dict[str, Entry]:
        return diffs.tree_files(self._repo.folders.reading(), tree, paths)

    def _promise(self, folder: str, files: list[FileChange]) -> None:
        repo, uncommitted = self._repo, self.uncommitted
        paths = {file.blob: file.path for file in files if file.blob and file.path in uncommitted}
        repo.objects.promise(
            paths, lambda blobs: worktree.read_files(repo, folder, [paths[blob] for blob in blobs])
        )

    @property
    def _tree(self) -> str:
        """The new side, less whatever a worktree has that is not committed."""
        return self._view.tree or self._committed

    @property
    def _committed(self) -> str:
        return self._view.head or self._repo.empty_tree
