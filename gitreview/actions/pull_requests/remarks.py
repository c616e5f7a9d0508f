"""Remarks: the pull request's own threads. They are other people's words until I accept one."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from gitreview import limits
from gitreview.actions import comments
from gitreview.actions.anchoring import checked_body
from gitreview.actions.placing import place
from gitreview.actions.pull_requests import drafts, pull_names, pulls
from gitreview.actions.session import Session
from gitreview.errors import UnknownRemark, nearest
from gitreview.review.anchors import Location, fingerprint
from gitreview.review.pulls import Post, PullThread, Snapshot
from gitreview.review.remarks import Dismissed, Undismissed, fold_dismissed, remark_id
from gitreview.review.values import Anchor, Side
from gitreview.store.store import Writing
from gitreview.text import split_lines

RemarkState = Literal["waiting", "accepted", "dismissed"]


class Remark(Struct, rename="camel"):
    """`file`, `start` and `end` are as GitHub has them; `now` is its place in the view."""

    id: str
    number: int  # of the pull request
    file: str
    side: Side
    start: int | None
    end: int | None
    snippet: str | None
    body: str
    author: str
    mine: bool
    at: str
    url: str
    replies: list[Post]
    resolved: bool
    outdated: bool
    now: Location | None
    state: RemarkState
    comment: str | None  # the one that handed it to my agent


def fetch(session: Session) -> list[Remark]:
    """Read them afresh from GitHub, with the commits that they are on."""
    snapshot = pulls.refresh(session, fetch=True)
    return _listed(session, snapshot, snapshot.threads)


def cached(session: Session) -> list[Remark] | None:
    """As they were last read, without the network. None if they never were."""
    snapshot = pull_names.cached_snapshot(session)
    return _listed(session, snapshot, snapshot.threads) if snapshot else None


def accept(session: Session, id: str, body: str | None = None) -> Remark:
    """Hand it to my agent as a comment of mine, in its own words or in `body`."""
    session.require_reviewer("hand a remark to the agent")
    reworded = None if body is None else checked_body(body)
    snapshot, thread = _find(session, id, with_commits=True)
    id = remark_id(thread.node)

    def plan(writing: Writing) -> None:
        drafts.note_whose(writing, theirs=not snapshot.pull.mine)
        if id in fold_dismissed(writing.review.events):
            writing.add(Undismissed(**writing.stamp(), remark=id))

    with pulls.in_turn(session, "accepting"):
        session.write(plan)
        if (comment := _accepted(session).get(id)) is None:
            (anchor,) = _anchors(session, snapshot, [thread])
            comments.send(session, reworded or _quoted(thread), anchor, remark=id)
        elif reworded:
            comments.edit(session, comment, reworded)
    return _listed(session, snapshot, [thread])[0]


def dismiss(session: Session, id: str) -> Remark:
    """Put it out of my way. Nothing changes on GitHub."""
    return _set_dismissed(session, id, dismissed=True)


def restore(session: Session, id: str) -> Remark:
    return _set_dismissed(session, id, dismissed=False)


def reply(session: Session, id: str, body: str) -> tuple[Remark, str]:
    """Draft a reply, which goes out with the next send. Returns the remark and the draft's id."""
    body = checked_body(body)
    snapshot, thread = _find(session, id)
    draft = drafts.add(session, body, replying=(snapshot.address, thread.node))
    return _listed(session, snapshot, [thread])[0], draft


def _set_dismissed(session: Session, id: str, *, dismissed: bool) -> Remark:
    session.require_reviewer("dismiss or restore a remark")
    snapshot, thread = _find(session, id)
    id, kind = remark_id(thread.node), Dismissed if dismissed else Undismissed

    def plan(writing: Writing) -> None:
        if (id in fold_dismissed(writing.review.events)) != dismissed:
            writing.add(kind(**writing.stamp(), remark=id))

    session.write(plan)
    return _listed(session, snapshot, [thread])[0]


def _by_id(snapshot: Snapshot) -> dict[str, PullThread]:
    return {remark_id(thread.node): thread for thread in snapshot.threads}


def _find(
    session: Session, prefix: str, *, with_commits: bool = False
) -> tuple[Snapshot, PullThread]:
    snapshot = pull_names.cached_snapshot(session)
    if snapshot is None or (with_commits and not pulls.has_commits(session.repo, snapshot)):
        snapshot = pulls.refresh(session, fetch=True)
    threads = _by_id(snapshot)
    matches = comments.ids_starting(prefix, threads)
    if len(matches) != 1:
        raise UnknownRemark(
            f"{prefix} begins the ids of {len(matches)} remarks."
            if matches
            else f"Pull request {snapshot.pull.number} has no remark {prefix[:40]}.",
            f"Run {session.command('remark', 'list')} for the ids.",
            known=matches or nearest(prefix, threads),
        )
    return snapshot, threads[matches[0]]


def _accepted(session: Session) -> dict[str, str]:
    """The comment of each remark that I have accepted."""
    return {
        thread.comment.remark: thread.id
        for thread in session.review.threads
        if thread.comment.remark and thread.state != "removed" and thread.turns[0].mine
    }


def _quoted(thread: PullThread) -> str:
    first, *replies = thread.posts
    parts = [first.body, *(f"{post.author} replied: {post.body}" for post in replies)]
    if thread.outdated and thread.end:
        parts.append(f"(On lines {thread.start}-{thread.end} of an earlier {thread.path}.)")
    text, cut = "\n\n".join(parts).strip() or first.url, f"\n\n(The rest is at {first.url})"
    fits = len(text) <= limits.BODY_CHARACTERS
    return text if fits else text[: limits.BODY_CHARACTERS - len(cut)] + cut


def _anchors(
    session: Session, snapshot: Snapshot, threads: Sequence[PullThread]
) -> list[Anchor | None]:
    """At the pull request's head: on its lines, or on its file where those are gone."""
    if not threads or not pulls.has_commits(session.repo, snapshot):
        return [None] * len(threads)
    diff = pulls.at_head(session, snapshot).diff
    paths = {thread.path for thread in threads}
    new = {path: entry.blob for path, entry in diff.entries("new", paths).items()}
    old: dict[str, str | None] = {}
    if any(thread.side == "old" or thread.path not in new for thread in threads):
        old = {path: change.old_blob for path, change in diff.by_path.items() if path in paths}
    contents = diff.contents([*new.values(), *old.values()])
    counts = {blob: len(split_lines(content)) for blob, content in contents.items()}

    def anchor(thread: PullThread) -> Anchor | None:
        path, start, end = thread.path, thread.start, thread.end
        blob = (new if thread.side == "new" else old).get(path)
        if blob and start and end and not thread.outdated and end <= counts.get(blob, 0):
            hashes = fingerprint(contents[blob], start, end)
            counterpart = new.get(path) if thread.side == "old" else None
            return Anchor(path, thread.side, blob, start, end, hashes, counterpart)
        blob = new.get(path) or old.get(path)
        return Anchor(path, "new" if path in new else "old", blob) if blob else None

    return list(map(anchor, threads))


def _listed(session: Session, snapshot: Snapshot, threads: Sequence[PullThread]) -> list[Remark]:
    anchors = {
        thread.node: (anchor, snapshot.pull.head)
        for thread, anchor in zip(threads, _anchors(session, snapshot, threads), strict=True)
        if anchor and (anchor.end is None) == (thread.end is None)
    }
    placed = dict(zip(anchors, place(session, list(anchors.values())), strict=True))
    dismissed, accepted = fold_dismissed(session.review.events), _accepted(session)
    remarks = []
    for thread in threads:
        id, (first, *replies), found = remark_id(thread.node), thread.posts, placed.get(thread.node)
        remark = Remark(
            id=id,
            number=snapshot.pull.number,
            file=thread.path,
            side=thread.side,
            start=thread.start,
            end=thread.end,
            snippet=thread.snippet,
            body=first.body,
            author=first.author,
            mine=first.mine,
            at=first.at,
            url=first.url,
            replies=replies,
            resolved=thread.resolved,
            outdated=thread.outdated or bool(found and found.outdated),
            now=found.now if found else None,
            state="dismissed" if id in dismissed else "accepted" if id in accepted else "waiting",
            comment=accepted.get(id),
        )
        remarks.append(remark)
    return remarks
