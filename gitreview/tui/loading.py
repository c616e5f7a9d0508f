"""Asking the actions for what the screen needs. All of it runs in a worker."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar, cast

from gitreview.actions import reading, watching
from gitreview.actions.pull_requests import pull_names
from gitreview.actions.recall import FileReading
from gitreview.actions.session import Session
from gitreview.diff.files import FileChange
from gitreview.diff.patch import parse_hunks
from gitreview.review.drafts import Drafted
from gitreview.review.marks import Mark, Unmark
from gitreview.review.values import Side
from gitreview.review.walkthroughs import Walkthrough
from gitreview.tui.diffs.content import Content, shown_text
from gitreview.tui.snapshot import ContentKey, Snapshot
from gitreview.tui.tree import reading_order

T = TypeVar("T")
Searchable = tuple[str, Side, int, str, str]  # path, side, line number, text and sign

FOLDED_LINES = 5_000
FOLDED_BYTES = 1_000_000
_LOCK_FILES = (
    *(".lock", ".lockb", ".lockfile", "-lock.json", "-lock.yaml", ".lock.json", ".lock.hcl"),
    *("/go.sum", "/npm-shrinkwrap.json", "/Package.resolved", "/pylock.toml"),
)


def snapshot(session: Session, guide_id: str | None) -> Snapshot:
    session.diff.start()
    return _snapshot(session, guide_id, {"half-way": watching.is_rebasing(session)})


def with_new_talk(before: Snapshot, guide_id: str | None) -> Snapshot:
    """The same diff, with whatever has been written to the review since."""
    before.session.reload_review()
    return _snapshot(before.session, guide_id, before.memo)


def renewed(before: Snapshot, guide_id: str | None) -> Snapshot:
    """Everything read again. Half-way through a rebase the branch lacks commits, so that waits."""
    session = before.session
    if before.memo["half-way"]:  # it was opened like that
        return snapshot(session.renewed(), guide_id)
    if not watching.is_rebasing(session):
        after = snapshot(session.renewed(), guide_id)
        if not (after.memo["half-way"] or after.rebasing):
            return after
    return with_new_talk(before, guide_id)


def with_edit(before: Snapshot, guide_id: str | None, path: str) -> Snapshot:
    """One file as it now is. Of the rest, all that was worked out is kept."""
    from gitreview.actions.touched import reread

    session = None if watching.is_rebasing(before.session) else reread(before.session, path)
    if session is None:
        return with_new_talk(before, guide_id)
    memo = {
        key: kept for key, kept in before.memo.copy().items() if key not in ("readings", "files")
    }
    memo["threads"] = {
        key: known
        for key, known in memo.get("threads", {}).copy().items()
        if path not in known.paths
    }
    return _snapshot(session, guide_id, memo)


def _snapshot(session: Session, guide_id: str | None, memo: dict[Any, Any]) -> Snapshot:
    fold = session.review

    def once(key: Hashable, work: Callable[[], T]) -> T:
        if key not in memo:
            memo[key] = work()
        return cast(T, memo[key])

    marks = fold.of(Mark, Unmark)
    if memo.get("marks") != marks:
        memo.pop("readings", None)
    memo["marks"] = marks
    readings, readers = once("readings", lambda: _readings(session, bool(marks)))
    if memo.get("files", {}).keys() != readings.keys():
        memo.pop("files", None)
    files = once(
        "files", lambda: {p: readings[p].change for p in sorted(readings, key=reading_order)}
    )
    facts: dict[str, Any] = {"talks": []}
    if fold.last(Walkthrough):
        from gitreview.tui import guides

        facts |= guides.facts(session, guide_id, memo)
    if fold.threads_and_stops:
        from gitreview.tui import threads

        facts["talks"] += threads.talks(session, facts.get("guide"), memo.setdefault("threads", {}))
    if pull_names.cached_snapshot(session) or fold.last(Drafted):
        from gitreview.tui import github

        facts["talks"] += github.talks(session)
        facts["pull"] = github.page(session)
    if fold.events and session.repo.config.remotes:
        from gitreview.actions import sharing

        facts["unshared"] = sharing.unshared(session) or 0
    return Snapshot(
        session,
        fold,
        memo,
        session.target.name,
        fold.base,
        _view_in_words(session),
        files,
        once("folded", lambda: _folded(session)),
        read=frozenset(path for path, each in readings.items() if each.state == "read"),
        changed={path: each for path, each in readings.items() if each.state == "changed"},
        readers=readers,
        rebasing=watching.is_rebasing(session),
        listening=watching.is_listening(session),
        theirs=pull_names.is_theirs(session),
        **facts,
    )


def _readings(
    session: Session, marked: bool
) -> tuple[dict[str, FileReading], dict[str, list[str]]]:
    if not marked:
        return {c.path: FileReading(c, "unread") for c in session.diff.files}, {}
    others = {
        path: [_reader_name(each) for each in found if not (each.mine and each.voice == "reviewer")]
        for path, found in reading.readers(session).items()
    }
    return reading.readings(session), others


def _reader_name(reader: reading.Reader) -> str:
    if reader.voice == "reviewer":
        return reader.author.name
    return "the agent" if reader.mine else f"{reader.author.name}'s agent"


def _view_in_words(session: Session) -> str:
    kind, _, argument = session.view.name.partition(":")
    base = session.diff.base.name
    return {
        "working": "· not committed yet",
        "commit": f"· commit {argument[:7]}",
        "range": f"· commits {argument[:7]}..{argument.rpartition('.')[2][:7]}",
        "pr": f"→ {base} · #{argument}",
        "walkthrough": "· as the walkthrough was published",
    }.get(kind, f"→ {base}")


def _folded(session: Session) -> dict[str, str]:
    files = [change for change in session.diff.files if change.old_blob != change.blob]
    generated = session.diff.generated([change.path for change in files]) if files else set()
    reasons = {}
    for change in files:
        if ("/" + change.path).endswith(_LOCK_FILES):
            reasons[change.path] = "a lock file"
        elif change.path in generated:
            reasons[change.path] = "a generated file"
        elif (count := change.added + change.removed) > FOLDED_LINES:
            reasons[change.path] = f"{count:,} changed lines"
    return reasons


def content(session: Session, key: ContentKey) -> Content:
    diff, change = session.diff, key.change
    shown = reading.unseen_change(session, key.since) if key.since else change
    sizes = diff.sizes([shown.old_blob, shown.blob])
    largest = max(sizes.values(), default=0)
    if largest > FOLDED_BYTES and not key.unfolded and not change.binary:
        return Content(change, folded=f"it is {_size(largest)}")
    sides = diff.sides(shown)
    if sides is None:
        blobs = dict.fromkeys(filter(None, (shown.old_blob, shown.blob)))
        known = " → ".join(_size(sizes[blob]) for blob in blobs if blob in sizes)
        why = (
            f"No lines to show. Size: {known}."
            if known
            else "Its content is not in this clone, or is no longer on disk."
        )
        return Content(change, since=bool(key.since), unshown=why)
    loaded = Content(change, *sides, diff.hunks(shown), since=bool(key.since))
    loaded.unseen = shown if key.since else None
    loaded.pair_large_edits()
    return loaded


def _size(count: int) -> str:
    if count < 1000:
        return f"{count} bytes"
    return f"{count / 1e3:.1f} kB" if count < 1e6 else f"{count / 1e6:.1f} MB"


def unchanged_files(session: Session, paths: list[str]) -> dict[str, FileChange]:
    return {
        path: FileChange(path, None, "modified", blob, blob, mode, mode, 0, 0, False)
        for path, (mode, blob) in session.diff.entries("new", paths).items()
    }


def searchable(session: Session) -> dict[str, list[Searchable]]:
    return {
        change.path: [
            (change.path, "new", new, shown_text(text), " " if old else "+")
            if new
            else (change.path, "old", old or 0, shown_text(text), "-")
            for hunk in parse_hunks(patch)
            for old, new, text in hunk.numbered()
        ]
        for change, patch in session.diff.patches()
    }
