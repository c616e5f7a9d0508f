"""A pull request's drafts, remarks and page, from what was last read. For a worker."""

from collections.abc import Callable

from gitreview.actions import comments
from gitreview.actions.anchoring import Selection
from gitreview.actions.pull_requests import drafts, pulls, remarks
from gitreview.actions.pull_requests.drafts import ListedDraft
from gitreview.actions.pull_requests.remarks import Remark
from gitreview.actions.session import Address, Session
from gitreview.review.pulls import Post, PullSummary
from gitreview.tui.snapshot import Entry, PullPage, Target
from gitreview.tui.talks import Said, Talk, placed, seconds
from gitreview.tui.view.home import PULLS

_CHECKS = {"failed": "✗", "running": "…", "passed": "✓", "skipped": "–"}
_VERDICTS = {
    "approve": "approved",
    "request-changes": "asked for changes",
    "dismissed": "dismissed",
}


def talks(session: Session) -> list[Talk]:
    found = {remark.id: _remark(remark) for remark in remarks.cached(session) or []}
    return [*found.values(), *(_draft(draft, found) for draft in drafts.listed(session))]


def _remark(remark: Remark) -> Talk:
    first = Post(remark.author, remark.body, remark.at, remark.url, remark.mine)
    waiting = "resolved" if remark.resolved else "on GitHub"
    return Talk(
        remark.id,
        "remark",
        waiting if remark.state == "waiting" else remark.state,
        placed(remark.file, remark.side, remark.now),
        tuple(
            Said(remark.id, post.author, post.body, seconds(post.at), mine=post.mine)
            for post in (first, *remark.replies)
        ),
        gone=bool(remark.end and not (remark.now and remark.now.end)),
        outdated=remark.outdated,
        snippet=remark.snippet or "",
    )


def _draft(draft: ListedDraft, threads: dict[str, Talk]) -> Talk:
    replied_to = threads.get(draft.remark or "")
    who = "agent, in your name" if draft.by_agent else "you"
    who += f", replying to {replied_to.said[0].who}" if replied_to else ""
    return Talk(
        draft.id,
        "draft",
        "draft",
        replied_to.place if replied_to else placed(draft.file, draft.side, draft.now),
        (Said(draft.wording, who, draft.body, seconds(draft.at), draft.by_agent, mine=True),),
        unread=draft.unread,
        gone=bool(draft.end and not draft.now),
        outdated=draft.outdated,
        snippet=draft.snippet or "",
    )


def mark_read(session: Session, talk: Talk) -> None:
    shown = talk.said[0].id
    drafts.mark_read(session, [draft for draft in drafts.listed(session) if draft.wording == shown])


def deliver(
    session: Session, target: Target, text: str, on: Selection | None
) -> Callable[[Session], object]:
    """Returns what takes it back."""
    if target.purpose == "edit":
        before = drafts.find(session, target.talk).body
        drafts.edit(session, target.talk, text)
        return lambda later: drafts.edit(later, target.talk, before)
    if target.purpose == "ask":
        asked = drafts.ask_to_reword(session, target.talk, text)
        return lambda later: comments.remove(later, asked.turns[0])
    if target.purpose == "accept":
        reworded = None if text == target.snippet else text
        comment = remarks.accept(session, target.talk, reworded).comment or ""
        return lambda later: comments.remove(later, comment)
    draft = (
        remarks.reply(session, target.talk, text)[1]
        if target.talk
        else drafts.add(session, text, on)
    )
    return lambda later: drafts.drop(later, draft)


def page(session: Session) -> PullPage | None:
    pull = pulls.cached_pull(session)
    if pull is None:
        return None
    facts = [
        f"{pull.host}/{pull.repository}#{pull.number}",
        f"{'draft' if pull.draft and pull.state == 'open' else pull.state}",
        f"by {pull.author}",
        f"`{pull.branch}` → `{pull.base_branch}`",
        (pull.decision or "").replace("-", " "),
    ]
    head = " · ".join(filter(None, facts))
    head += "\nLabels: " + " ".join(f"`{label}`" for label in pull.labels) if pull.labels else ""
    sections = [(pull.title, f"{head}\n\n{pull.body}".strip())]
    if checks := sorted(pull.checks, key=lambda check: list(_CHECKS).index(check.state)):
        sections.append(
            ("Checks", "\n".join(f"{_CHECKS[c.state]} {c.name}: {c.state}" for c in checks))
        )
    for post in pull.conversation:
        did = _VERDICTS.get(post.verdict or "", "commented")
        sections.append((f"{post.author} {did} on {post.at[:10]}", post.body))
    return PullPage(pull.number, pull.title, sections)


def entries(session: Session, found: list[PullSummary]) -> list[Entry]:
    """Those that ask for my review come first."""
    return [
        Entry(
            Address(session.repo.folder, view=f"pr:{pull.number}"),
            PULLS,
            f"#{pull.number} {pull.title}",
            pull.base_branch,
            *(pull.files, pull.added, pull.removed),
            note=" · ".join(filter(None, _facts(pull))),
        )
        for pull in sorted(found, key=lambda pull: not pull.review_requested)
    ]


def _facts(pull: PullSummary) -> list[str]:
    return [
        "asks for your review" * pull.review_requested,
        "yours" if pull.mine else pull.author,
        "draft" * pull.draft,
        f"{_CHECKS[pull.checks_state]} checks" if pull.checks_state else "",
    ]
