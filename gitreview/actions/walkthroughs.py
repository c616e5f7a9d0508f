"""Finding a walkthrough, seeing the code that it was pinned to, and asking for one."""

import contextlib
import re
from collections.abc import Iterable

import msgspec
from msgspec.structs import replace

from gitreview.actions import comments
from gitreview.actions.session import Address, Session, Store
from gitreview.actions.views import BRANCH_VIEW, View
from gitreview.diff.files import SUBMODULE_MODE, FileChange
from gitreview.errors import NoLayers, ReviewError, nearest
from gitreview.git.bases import Base
from gitreview.git.checkouts import opened_checkout
from gitreview.git.diffs import Entry, tree_files
from gitreview.git.objects import object_id
from gitreview.git.trees import amended_tree
from gitreview.git.worktree import hand_to_git, store_scratch
from gitreview.review.fold import Review
from gitreview.review.values import Voice
from gitreview.review.walkthroughs import VIEW_PREFIX, Seen, Walkthrough, current, seen_stops
from gitreview.store.store import Writing

_Pinned = list[tuple[str, Entry | None, str, Entry | None]]  # each side's path and entry


def published(session: Session) -> list[Walkthrough]:
    """Each as it now stands, the last published first."""
    return current(session.review.events)


def newest(session: Session) -> Walkthrough | None:
    """The one that goes with this view: its own, or the last that describes it."""
    name = session.view.name
    return next((w for w in published(session) if name in (w.view, view_name(w))), None)


def find(session: Session, id: str | None = None, review: Review | None = None) -> Walkthrough:
    """By its id or a prefix of it. With none, the last published."""
    known = {each.walkthrough: each for each in current((review or session.review).events)}
    typed = (id or "").removeprefix(VIEW_PREFIX).removeprefix("walkthrough-")
    matches = list(known)[:1] if id is None else comments.ids_starting(typed, known)
    if len(matches) == 1:
        return known[matches[0]]
    if not known:
        raise NoLayers(
            f"No walkthrough has been published for {session.target.name}.",
            f"Publish one, without an id: {session.command('layers', 'set', '--json', '-')}.",
            known=[],
        )
    raise NoLayers(
        f"{typed[:40]} is not the id of one walkthrough of {session.target.name}.",
        f"Give one of: {', '.join(nearest(typed, known))}.",
        known=nearest(typed, known),
    )


def view_name(walkthrough: Walkthrough) -> str:
    return VIEW_PREFIX + walkthrough.walkthrough


def in_view(session: Session, name: str) -> Session:
    """The same review at the same moment, in another view."""
    if name == session.view.name:
        return session
    if re.fullmatch("pr:[0-9]{1,9}", name):
        from gitreview.actions.pull_requests import pulls

        snapshot = pulls.cached_snapshot(session, int(name.removeprefix("pr:")))
        if snapshot and pulls.has_commits(session.repo, snapshot):
            return pulls.at_head(session, snapshot)
    return session.viewing(name)


def described(session: Session, walkthrough: Walkthrough) -> Session | None:
    """What it describes, as that is today. None where this clone cannot tell."""
    try:
        live = in_view(session, walkthrough.view)
        _ = live.diff.base
    except ReviewError:
        return None
    return live


def list_changes(files: Iterable[FileChange]) -> bytes:
    """The blob that `Walkthrough.changes` names."""

    def entry(mode: str | None, blob: str | None) -> Entry | None:
        return Entry(mode, blob) if mode and blob else None

    return msgspec.json.encode(
        [(f.base_path, entry(f.old_mode, f.old_blob), f.path, entry(f.mode, f.blob)) for f in files]
    )


def has_same_changes(session: Session, walkthrough: Walkthrough) -> bool:
    listed = list_changes(session.diff.files)
    return object_id(session.repo.object_format, "blob", listed) == walkthrough.changes


def open_view(store: Store, address: Address, voice: Voice) -> Session:
    """`walkthrough:ID` with no branch named: the checkout's, or else an opened pull request's."""
    try:
        return Session(store, opened_checkout(store.repo), address, voice)
    except NoLayers:
        from gitreview.actions.pull_requests.pulls import cached_targets

        for target in cached_targets(store.repo):
            with contextlib.suppress(NoLayers):
                return Session(store, target, address, voice)
        raise


def walkthrough_view(session: Session, id: str) -> View:
    """The diff as it was published. `session` is still being made, and has no view yet."""
    target, repo = session.target, session.repo
    branch = View(BRANCH_VIEW, target.head, target.worktree)
    walkthrough = find(
        Session(session.store, target, session.address, view=branch), id, session.review
    )
    name, commit, base = view_name(walkthrough), walkthrough.commit, walkthrough.base
    has_commit, has_base = repo.objects.describe([commit or repo.empty_tree, base])
    as_published = View(name, commit, base=Base(base[:8], "set", base))
    if has_commit and has_base and not walkthrough.uncommitted:
        return as_published
    listed = repo.objects.blobs([walkthrough.changes]).get(walkthrough.changes)
    if listed is None:  # published in another clone, which alone has the pinned content
        return as_published if has_commit and has_base else replace(branch, name=name)
    changes = _readable(session, msgspec.json.decode(listed, type=_Pinned))
    old, new = _rebuilt_sides(session, walkthrough, base if has_base else repo.empty_tree, changes)
    return View(name, commit, base=Base(base[:8], "set", old), tree=new)


def seen(session: Session, walkthrough: Walkthrough) -> set[str]:
    """The ids of the stops that I have seen as they now stand."""
    return seen_stops(session.review.events, walkthrough, session.review.me)


def mark_seen(session: Session, walkthrough: Walkthrough, stop: str, on: bool = True) -> None:
    """`walkthrough` is the revision that was on screen, so a newer wording stays unseen."""
    session.require_reviewer("mark a stop as seen")

    def plan(writing: Writing) -> None:
        mark = Seen(**writing.stamp(), stop=stop, revision=walkthrough.id, on=on)
        writing.add(mark, private=walkthrough.id in writing.review.private)

    session.write(plan)


def ask_for_one(session: Session) -> bool:
    """Ask the agent for a walkthrough of this view, or a revision. False if it is already owed."""
    existing = newest(session)
    view = existing.view if existing else session.view.name
    subject = "this branch's change" if view == BRANCH_VIEW else f"`--review {view}`"
    wish = f"revise walkthrough {existing.walkthrough}" if existing else "publish a walkthrough"
    body = (
        f"Please {wish} of {subject}: a reading order that covers it, with one stop for each real "
        "decision. Use `adiff layers set` or `publish_walkthrough`, then answer this comment."
    )
    if any(
        turn.body == body for thread in session.review.threads for turn in thread.for_my_agent()
    ):
        return False
    comments.send(
        in_view(session, BRANCH_VIEW) if session.view.name.startswith(VIEW_PREFIX) else session,
        body,
    )
    return True


def _readable(session: Session, changes: _Pinned) -> _Pinned:
    """A file too large to pin may be gone, and binary content then stands in for it."""
    here = {found.id for found in session.repo.objects.describe(_blobs(changes)) if found}

    def readable(entry: Entry | None) -> Entry | None:
        if entry is None or entry.blob in here or entry.mode == SUBMODULE_MODE:
            return entry
        return Entry(entry.mode, store_scratch(session.repo, b"\0" + entry.blob.encode()))

    found = [(was, readable(old), path, readable(new)) for was, old, path, new in changes]
    hand_to_git(session.repo, _blobs(found))
    return found


def _blobs(changes: _Pinned) -> list[str]:
    return [entry.blob for _, old, _, new in changes for entry in (old, new) if entry]


def _rebuilt_sides(
    session: Session, walkthrough: Walkthrough, base: str, changes: _Pinned
) -> tuple[str, str]:
    repo = session.repo
    changed = {path for old_path, _, new_path, _ in changes for path in (old_path, new_path)}
    spans = [span for stop in walkthrough.stops for span in stop.all_spans]
    needed = {span.path: Entry("100644", span.blob) for span in spans if span.path not in changed}
    needed.update({path: entry for path, entry, _, _ in changes if entry})
    present = tree_files(repo.git, base, needed)
    lacking = {p: e for p, e in needed.items() if p not in present or present[p].blob != e.blob}
    old = amended_tree(repo, base, lacking)
    removed = {path: None for path, entry, _, _ in changes if entry}
    added = {path: entry for _, _, path, entry in changes if entry}
    return old, amended_tree(repo, old, {**removed, **added})
