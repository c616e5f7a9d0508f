"""Where on the pull request each draft goes, or why it cannot go."""

from collections.abc import Sequence
from functools import cache
from typing import Literal
from urllib.parse import quote

from msgspec import Struct

from gitreview.actions.placing import Placed, place
from gitreview.actions.pull_requests import pulls
from gitreview.actions.session import Session
from gitreview.forge.client import Client
from gitreview.forge.patches import Patch
from gitreview.forge.reading import read_patches
from gitreview.forge.writing import Outgoing
from gitreview.review.anchors import Location
from gitreview.review.drafts import Draft
from gitreview.review.pulls import Snapshot
from gitreview.review.values import Anchor
from gitreview.text import name_bytes, split_lines

Form = Literal["lines", "file", "reply", "summary"]


class Route(Struct, frozen=True):
    form: Form
    outgoing: Outgoing | None = None
    to: Location | None = None  # at the pull request's head
    problem: str | None = None
    moved: bool = False  # the problem is that the pull request has moved on


def route(
    session: Session, client: Client, snapshot: Snapshot, drafts: Sequence[Draft]
) -> dict[str, Route]:
    """By draft id. If any draft is on a file, the snapshot's commits have been fetched."""
    threads = {thread.node for thread in snapshot.threads}
    routes = {}
    for draft in drafts:
        if (thread := draft.event.thread) is None:
            routes[draft.id] = Route("summary", Outgoing(draft.id, draft.body))
        elif thread in threads:
            routes[draft.id] = Route("reply", Outgoing(draft.id, draft.body, thread=thread))
        else:
            routes[draft.id] = Route("reply", problem="its thread was deleted", moved=True)
    if anchored := [(draft, draft.anchor) for draft in drafts if draft.anchor]:
        router = _Router(session, client, snapshot)
        placed = place(router.head, [(anchor, draft.commit) for draft, anchor in anchored])
        for (draft, anchor), found in zip(anchored, placed, strict=True):
            routes[draft.id] = router.route(draft, anchor, found)
    return routes


class _Router:
    def __init__(self, session: Session, client: Client, snapshot: Snapshot) -> None:
        self.snapshot, self.pull = snapshot, snapshot.pull
        self.head = pulls.at_head(session, snapshot)
        self.listed = read_patches(client, self.pull)
        self.patch = cache(Patch)
        self.lines = cache(lambda blob: split_lines(self.head.diff.content(blob) or b""))
        self.moved_since = cache(lambda commit: not pulls.contains_head(session, self.pull, commit))

    def route(self, draft: Draft, anchor: Anchor, found: Placed) -> Route:
        form: Form = "file" if anchor.end is None else "lines"
        moved, now = self.moved_since(draft.commit), found.now

        def stuck(problem: str) -> Route:
            return Route(form, None, now, problem, moved)

        if now is None:
            return stuck("its code is gone" if moved else "its code is only in your checkout")
        # Lines that I edited stand for the ones that they replaced. Lines the author edited do not.
        if found.outdated and moved and form == "lines":
            return stuck("its lines have been changed")
        change = self.head.diff.by_path.get(now.file)
        past_the_list = now.file not in self.listed and len(self.listed) < self.pull.files
        if change is None or not (now.file in self.listed or past_the_list):
            return stuck("the pull request does not change its file")
        patch = self.listed.get(now.file)
        if past_the_list or (now.start and patch is None):
            old = anchor.side == "old"
            link = self._link(change.base_path if old else change.path, now, old=old)
            return Route("summary", Outgoing(draft.id, draft.body, heading=link), now)
        if now.start and patch:
            blob = change.old_blob if anchor.side == "old" else change.blob
            lines = self.lines(blob)[now.start - 1 : now.end]
            if objection := self.patch(patch).objection(anchor.side, now.start, lines):
                return stuck(objection)
        outgoing = Outgoing(draft.id, draft.body, now.file, anchor.side, now.start, now.end)
        return Route(form, outgoing, now)

    def _link(self, path: str, now: Location, *, old: bool) -> str:
        commit = self.snapshot.fork_point if old else self.pull.head
        lines = f"#L{now.start}-L{now.end}" if now.start else ""
        repository = self.pull.url.rpartition("/pull/")[0]
        return f"{repository}/blob/{commit}/{quote(name_bytes(path))}{lines}"
