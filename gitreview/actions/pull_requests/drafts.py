"""Writing, rewording and listing drafts. Nothing here touches the network."""

from collections.abc import Iterable, Sequence

from msgspec import Struct

from gitreview.actions import comments
from gitreview.actions.anchoring import Selection, checked_body, make_anchor
from gitreview.actions.listing import clipped
from gitreview.actions.placing import place
from gitreview.actions.pull_requests import pull_names
from gitreview.actions.pull_requests.pull_matching import home_repository
from gitreview.actions.session import Session
from gitreview.errors import BadOption, ReviewError, UnknownDraft, UnselectableRange, nearest
from gitreview.review.anchors import Location
from gitreview.review.branch import Theirs
from gitreview.review.drafts import (
    Draft,
    Drafted,
    DraftsRead,
    Dropped,
    Redrafted,
    Undropped,
    fold_drafts,
    suggestion,
)
from gitreview.review.fold import Review
from gitreview.review.pulls import PullAddress
from gitreview.review.remarks import remark_id
from gitreview.review.values import Anchor, Side
from gitreview.store.store import Writing
from gitreview.text import decode, split_lines


class ListedDraft(Struct, rename="camel"):
    """As it was written, and where its lines are in the view."""

    id: str
    file: str | None
    side: Side | None
    start: int | None
    end: int | None
    body: str
    unread: bool
    by_agent: bool
    at: str
    snippet: str | None
    truncated: bool
    now: Location | None
    outdated: bool
    remark: str | None  # the thread that it replies to
    wording: str  # changes with each edit


def held(session: Session, pull: PullAddress | None = None) -> list[Draft]:
    """Oldest first. Two pull requests from one branch share a review, but not their drafts."""
    drafts = [draft for draft in fold_drafts(session.review.events).values() if draft.is_held]
    if drafts and (pull := pull or pull_names.named_pull(session)):
        return [draft for draft in drafts if draft.event.pull in (None, str(pull))]
    return drafts


def listed(session: Session, drafts: Sequence[Draft] | None = None) -> list[ListedDraft]:
    drafts = held(session) if drafts is None else drafts
    anchored = {draft.id: (draft.anchor, draft.commit) for draft in drafts if draft.anchor}
    placed = dict(zip(anchored, place(session, list(anchored.values())), strict=True))
    items = []
    for draft in drafts:
        anchor, found = draft.anchor, placed.get(draft.id)
        text = found.snippet if found else None
        snippet, truncated = (None, False) if text is None else clipped(text)
        item = ListedDraft(
            id=draft.id,
            file=anchor.path if anchor else None,
            side=anchor.side if anchor else None,
            start=anchor.start if anchor else None,
            end=anchor.end if anchor else None,
            body=draft.body,
            unread=draft.unread,
            by_agent=draft.by_agent,
            at=draft.event.at,
            snippet=snippet,
            truncated=truncated,
            now=found.now if found else None,
            outdated=bool(found and found.outdated),
            remark=draft.event.remark,
            wording=draft.wording,
        )
        items.append(item)
    return items


def shown(session: Session, id: str) -> ListedDraft:
    return listed(session, [find(session, id)])[0]


def find(session: Session, prefix: str, review: Review | None = None) -> Draft:
    """A draft that has not been sent. It may have been dropped."""
    drafts = fold_drafts((review or session.review).events)
    matches = comments.ids_starting(prefix, drafts)
    if len(matches) == 1 and not drafts[matches[0]].sent:
        return drafts[matches[0]]
    if len(matches) == 1:
        problem = f"Draft {matches[0]} is already on the pull request, and is changed there."
    elif matches:
        problem = f"{prefix} begins the ids of {len(matches)} drafts."
    else:
        problem = f"There is no draft {prefix[:40]}."
    raise UnknownDraft(
        problem,
        f"Run {session.command('draft', 'list')} for the ids, "
        f"and give at least {comments.SHORTEST_PREFIX} characters of one.",
        known=nearest(prefix, (draft.id for draft in drafts.values() if draft.is_held)),
    )


def add(
    session: Session,
    body: str,
    on: Selection | None = None,
    *,
    replying: tuple[PullAddress, str] | None = None,
) -> str:
    """Returns its id. With nothing selected it becomes a paragraph of the review's summary.

    In the agent's voice it is unread. `replying` is for `remarks.reply`.
    """
    body = checked_body(body)
    anchor = make_anchor(session, on) if on else None
    pull, thread = replying or (pull_names.named_pull(session), None)
    snapshot = pull_names.cached_snapshot(session)
    theirs = not snapshot.pull.mine if snapshot else _may_have_a_pull(session)

    def plan(writing: Writing) -> str:
        drafted = Drafted(
            **writing.stamp(),
            body=body,
            commit=session.view.head,
            pull=str(pull) if pull else None,
            anchor=anchor,
            remark=remark_id(thread) if thread else None,
            thread=thread,
        )
        writing.add(drafted)
        _pin(writing, anchor)
        note_whose(writing, theirs=theirs)
        return drafted.id

    return session.write(plan)


def edit(session: Session, id: str, body: str | None, on: Selection | None = None) -> str:
    """Reword a draft, move it, or both. Returns its whole id."""
    text = None if body is None else checked_body(body)
    anchor = make_anchor(session, on) if on else None

    def plan(writing: Writing) -> str:
        draft = _standing(session, id, writing.review)
        if anchor and draft.event.thread:
            raise BadOption(
                f"Draft {draft.id} is a reply, which stays with its thread.", "Give only --body."
            )
        if anchor or text not in (None, draft.body):
            commit = session.view.head if anchor else None
            stamp, now = writing.stamp(), text or draft.body
            writing.add(Redrafted(**stamp, draft=draft.id, body=now, anchor=anchor, commit=commit))
            _pin(writing, anchor)
        elif draft.unread and session.voice == "reviewer":
            writing.add(DraftsRead(**writing.stamp(), wordings=[draft.wording]))
        return draft.id

    return session.write(plan)


def drop(session: Session, id: str) -> None:
    def plan(writing: Writing) -> None:
        if not (draft := find(session, id, writing.review)).dropped:
            writing.add(Dropped(**writing.stamp(), draft=draft.id))

    session.write(plan)


def restore(session: Session, id: str) -> None:
    def plan(writing: Writing) -> None:
        if (draft := find(session, id, writing.review)).dropped:
            writing.add(Undropped(**writing.stamp(), draft=draft.id))

    session.write(plan)


def mark_read(session: Session, drafts: Iterable[ListedDraft]) -> None:
    """These drafts have been on screen, in the wording that is given."""
    if wordings := [draft.wording for draft in drafts if draft.unread]:
        session.write(lambda writing: writing.add(DraftsRead(**writing.stamp(), wordings=wordings)))


def ask_to_reword(session: Session, id: str, wish: str) -> comments.Delivery:
    """Hand the agent a private comment on the draft's lines that names the draft."""
    draft = _standing(session, id, session.review)
    return comments.send(session, wish, draft.anchor, draft=draft.id)


def suggested_change(session: Session, on: Selection) -> str:
    """The text to open the editor with: the selected lines in a block that GitHub can apply."""
    anchor = make_anchor(session, on)
    if anchor.side == "old" or anchor.start is None:
        raise UnselectableRange(
            "A suggested change replaces lines of the new version.",
            "Select added or unchanged lines.",
        )
    lines = split_lines(session.diff.content(anchor.blob) or b"")[anchor.start - 1 : anchor.end]
    return suggestion("\n".join(decode(line.removesuffix(b"\r")) for line in lines))


def note_whose(writing: Writing, *, theirs: bool) -> None:
    """Store whose pull request it is, so that asides stay private when the cache is gone."""
    if writing.review.theirs != theirs:
        writing.add(Theirs(**writing.stamp(), on=theirs))


def _may_have_a_pull(session: Session) -> bool:
    try:
        home_repository(session.repo)
    except ReviewError:
        return False
    return True


def _standing(session: Session, id: str, review: Review) -> Draft:
    draft = find(session, id, review)
    if draft.dropped:
        raise UnknownDraft(
            f"Draft {draft.id} was dropped.",
            f"Bring it back with {session.command('draft', 'restore', '--id', draft.id)}.",
            known=[each.id for each in fold_drafts(review.events).values() if each.is_held][:8],
        )
    return draft


def _pin(writing: Writing, anchor: Anchor | None) -> None:
    if anchor:
        writing.pin(anchor.blob, anchor.new_blob)
