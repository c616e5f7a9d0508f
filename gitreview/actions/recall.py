"""What one reader's marks say about each file of a view."""

from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from typing import TYPE_CHECKING, Literal

from msgspec import Struct

from gitreview.actions.session import Session
from gitreview.actions.views import BRANCH_VIEW
from gitreview.diff.files import FileChange
from gitreview.git import history
from gitreview.git.worktree import store_scratch
from gitreview.review.copies import may_have_moved
from gitreview.review.marks import Chain, Change, Mark, Version, chains
from gitreview.review.replay import Replay, overlaid, replay
from gitreview.text import is_binary

if TYPE_CHECKING:
    from gitreview.actions.renames import Candidates

_MOST_VERSIONS = 50  # of one file in the base's history, through which a change is carried


class FileReading(Struct, frozen=True):
    """Where one reader stands with one file."""

    change: FileChange  # as the diff has it; both sides are the same where it was dropped
    state: Literal["unread", "read", "changed"]
    mark: Mark | None = None
    replay: Replay | None = None
    dropped: bool = False


def as_change(change: FileChange) -> Change:
    return Change(Version(change.old_blob, change.old_mode), Version(change.blob, change.mode))


class Recall:
    def __init__(self, session: Session, marks: Sequence[Mark]) -> None:
        self._session, self._diff, self._view = session, session.diff, session.view.name
        self._is_whole_branch = self._view == BRANCH_VIEW
        self._fork = cache(self._find_fork)
        self._blob_at = cache(session.repo.objects.blob_at)
        self._by_path: dict[str, list[Mark]] = {}
        for mark in marks:
            self._by_path.setdefault(mark.path, []).append(mark)

    def readings(self) -> dict[str, FileReading]:
        files = {change.path: self.reading(change) for change in self._diff.files}
        taken = {path for paths in self._earlier_names.values() for path in paths}
        gone = [chain for path, chain in self._orphans.items() if path not in taken]
        return files | {each.change.path: each for each in self._dropped(gone)}

    def on(self, change: FileChange) -> list[Mark]:
        names = [change.path, *self._earlier_names.get(change.path, ())]
        marks = [mark for name in names for mark in self._by_path.get(name, ())]
        return sorted(marks, key=lambda mark: (mark.clock, mark.id))

    def reading(self, change: FileChange) -> FileReading:
        now, found = as_change(change), FileReading(change, "unread")
        for chain in self._chains(self.on(change)):
            if chain.is_of_nothing or _is_another_move(chain.first, change):
                continue
            replayed = replay(chain.change, now, self._diff.contents)
            may_be_shown = replayed is not None and found.state == "unread"
            is_comparable = may_be_shown and (chain.change.old == now.old or self._is_whole(chain))
            if replayed and is_comparable and not replayed.is_clean:
                carried = self._through_history(chain, change)
                replayed = carried if carried and carried.is_clean else replayed
            if replayed and replayed.stands:
                return FileReading(change, "read", chain.last)
            if is_comparable:
                found = FileReading(change, "changed", chain.last, replayed)
        return found

    def _chains(self, marks: list[Mark]) -> Iterator[Chain]:
        """On the branch, a reading that is cut short would hide that its end was dropped."""
        for grown in chains(marks, self._view, self._overlap):
            yield from grown[-1:] if self._is_whole_branch else reversed(grown)

    def _overlap(self, chain: Chain, step: Mark) -> Change | None:
        """Across a rebase, or where the step's view shows some of the same again."""
        if not (self._is_whole_branch and self._is_whole(chain)):
            return None
        read, (old, new) = chain.change, (step.change.old, step.change.new)
        paths = step.base_path, chain.first.base_path
        blob = self._base_under(step, paths[0]) or self._base_under(step, paths[1])
        base = Version(blob, blob and (read.old.mode or read.new.mode))
        replayed = replay(read, Change(base, old), self._diff.contents)
        if replayed and replayed.stands:
            return Change(base, new)
        if not (step.latest and new.blob and replayed and replayed.is_clean and replayed.content):
            return None
        found = self._diff.contents([base.blob, old.blob, new.blob])
        texts = [found.get(each.blob) if each.blob else b"" for each in (base, old, new)]
        if texts[0] is None or texts[1] is None or texts[2] is None or is_binary(texts[2]):
            return None
        both = overlaid(texts[0], replayed.content, texts[1], texts[2])
        mode = replayed.mode if old.mode == new.mode else new.mode
        return (
            Change(base, Version(store_scratch(self._session.repo, both), mode)) if both else None
        )

    def _is_whole(self, chain: Chain) -> bool:
        """Whether it read the file from this view's base on, as that base then was."""
        first = chain.first
        return first.view == self._view or (
            self._is_whole_branch
            and not first.foreign
            and self._base_under(first, first.base_path) == first.old_blob
        )

    def _base_under(self, mark: Mark, path: str) -> str | None:
        """A file in the branch's base at the time of a mark in another view."""
        return self._blob_at(self._fork(mark.commit), path)

    def _find_fork(self, commit: str | None) -> str | None:
        base = self._diff.base.commit
        return commit and (history.fork_of(self._session.repo, commit, base) or base)

    def _through_history(self, chain: Chain, change: FileChange) -> Replay | None:
        """The base may have taken some of the change in, and gone on from there."""
        repo, read, base = self._session.repo, chain.change, self._diff.base.commit
        if chain.first.base == base:
            return None
        span = chain.first.base, base
        for blob in history.versions(repo, change.base_path, *span, _MOST_VERSIONS):
            version = Version(blob, blob and (read.old.mode or read.new.mode))
            step = replay(read, Change(version, version), self._diff.contents)
            if step and step.stands:
                read = Change(version, version)
            elif step and step.is_clean and step.content and read.new.blob:
                read = Change(version, Version(store_scratch(repo, step.content), step.mode))
        return replay(read, as_change(change), self._diff.contents)

    @cached_property
    def _orphans(self) -> dict[str, Chain]:
        """What was last read of each path that the diff no longer has."""
        found = {}
        for path, marks in self._by_path.items():
            if path not in self._diff.by_path:
                own = marks if self._is_whole_branch else [m for m in marks if m.view == self._view]
                chain = next(filter(self._is_whole, self._chains(own)), None)
                if chain and not chain.is_of_nothing:
                    found[path] = chain
        return found

    @cached_property
    def _earlier_names(self) -> dict[str, list[str]]:
        """For each file that was renamed after it was marked, the paths that it was marked at."""
        names: dict[str, list[str]] = {}
        by_base = {change.base_path: change.path for change in self._diff.files if change.old_blob}
        by_old_name = {old: path for path in self._diff.by_path for old in self._names_read(path)}
        lost = {}
        for path, chain in self._orphans.items():
            based = by_base.get(chain.first.base_path) if chain.change.old.blob else None
            if now := based or by_old_name.get(path):
                names.setdefault(now, []).append(path)
            else:
                lost[path] = chain
        still_there = self._diff.entries("new", lost)
        for path, chain in lost.items():
            if path not in still_there and (now := self._successor(chain)):
                names.setdefault(now, []).append(path)
        return names

    def _names_read(self, path: str) -> list[str]:
        """The paths from which a file was seen being renamed, at any remove."""
        names = [path]
        for name in names:
            marks = self._by_path.get(name, ())
            names += {mark.old_path for mark in marks if mark.old_path} - {*names}
        return names[1:]

    def _successor(self, chain: Chain) -> str | None:
        old, new = chain.change.old.blob, chain.change.new.blob
        blob = new or old
        path = blob and self._successors[bool(old), bool(new)].successor(blob)
        if not path or not may_have_moved(chain.last.copies, path, self._diff.by_path.keys):
            return None
        # A file that was there beside the lost one is no new name for it.
        mark = chain.last
        was_marked = any(each.clock < mark.clock for each in self._by_path.get(path, ()))
        was_there = was_marked or any(self._blob_at(at, path) for at in (mark.commit, mark.base))
        return None if was_there else path

    @cached_property
    def _successors(self) -> dict[tuple[bool, bool], "Candidates"]:
        """By the sides that a file has: whether it is modified, added or deleted."""
        from gitreview.actions.renames import Candidates

        blobs: dict[tuple[bool, bool], dict[str, str]] = {
            sides: {} for sides in ((True, True), (False, True), (True, False))
        }
        for file in self._diff.files:
            if blob := file.blob or file.old_blob:
                blobs[bool(file.old_blob), bool(file.blob)][file.path] = blob
        return {sides: Candidates(self._session, found) for sides, found in blobs.items()}

    def _dropped(self, gone: list[Chain]) -> Iterator[FileReading]:
        paths = [path for chain in gone for path in (chain.last.path, chain.first.base_path)]
        entries = self._diff.entries("old", paths)
        for chain in gone:
            path, base_path = chain.last.path, chain.first.base_path
            moved_back = path not in entries and base_path in entries
            entry = entries.get(base_path if moved_back else path)
            blob, mode = (entry.blob, entry.mode) if entry else (None, None)
            change = FileChange(path, None, "modified", blob, blob, mode, mode, 0, 0, False)
            replayed = replay(chain.change, as_change(change), self._diff.contents)
            if replayed and not (moved_back or replayed.stands):
                replayed = self._through_history(chain, change) or replayed
            # A replay that changes nothing means that the base has taken the change in.
            if replayed and (moved_back or not replayed.stands):
                yield FileReading(change, "changed", chain.last, replayed, dropped=True)


def _is_another_move(mark: Mark, change: FileChange) -> bool:
    """The path that was read is now filled by renaming some other file to it."""
    is_elsewhere = change.old_path not in (None, mark.base_path, mark.path)
    return is_elsewhere and mark.old_blob != change.old_blob
