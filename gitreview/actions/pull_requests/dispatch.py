"""Sending the drafts to the pull request as one review, and showing first what would go."""

from collections.abc import Sequence

from msgspec import Struct

from gitreview.actions.anchoring import checked_body
from gitreview.actions.pull_requests import drafts, pulls
from gitreview.actions.pull_requests.drafts import ListedDraft
from gitreview.actions.pull_requests.routing import Form, Route, route
from gitreview.actions.session import Session
from gitreview.errors import (
    BadOption,
    MissingOption,
    NothingDrafted,
    PartlySent,
    PullMoved,
    ReviewError,
    UnselectableRange,
)
from gitreview.forge import sending
from gitreview.forge.client import Client
from gitreview.forge.markers import digest, unmarked
from gitreview.forge.reading import read_pull
from gitreview.forge.writing import Outgoing
from gitreview.review.anchors import Location
from gitreview.review.drafts import Dispatched, Draft, fold_drafts
from gitreview.review.pulls import PullAddress, Verdict
from gitreview.store.store import Writing


class Planned(Struct, rename="camel"):
    draft: ListedDraft
    form: Form | None  # None where an interrupted send has already put it there
    to: Location | None  # at the pull request's head
    problem: str | None  # while any draft has one, nothing is sent


class Preview(Struct, rename="camel"):
    host: str
    repository: str
    number: int
    title: str
    author: str
    url: str
    state: str
    head: str
    mine: bool  # GitHub takes no verdict but `comment` on my own
    moved: bool  # it has commits that the view lacks
    drafts: list[Planned]
    pending: list[str]  # what I have waiting in the browser, which goes out with the drafts


class Receipt(Struct):
    sent: int
    held: int
    url: str
    host: str
    repository: str
    number: int
    joined: int  # comments that were waiting in the browser


def preview(session: Session, number: int | None = None) -> Preview:
    """Read the pull request and check every draft against it. Nothing is posted or stored."""
    with pulls.reaching(session, number) as (client, address):
        plan = _Plan(session, client, address, None)
    pull, planned = plan.pull, []
    for item in drafts.listed(session, plan.drafts):
        way = plan.routes.get(item.id)
        planned.append(
            Planned(item, way.form, way.to, way.problem) if way else Planned(item, None, None, None)
        )
    return Preview(
        *(pull.host, pull.repository, pull.number, pull.title, pull.author, pull.url, pull.state),
        *(pull.head, pull.mine, plan.has_unseen_commits(), planned, plan.waiting_in_browser()),
    )


def send(
    session: Session,
    verdict: Verdict = "comment",
    body: str = "",
    *,
    number: int | None = None,
    shown: Preview | None = None,
) -> Receipt:
    """With `shown`, only what that preview listed goes, and only to where it said.

    `number` is for a checkout that cannot be told from its name to be a pull request's.
    """
    session.require_reviewer("send a review")
    summary = checked_body(body, may_be_empty=True)
    _check_worth_sending(session, verdict, summary)
    with pulls.in_turn(session, "sending"):
        session.reload_review()
        _check_worth_sending(session, verdict, summary)
        with pulls.reaching(session, number) as (client, address):
            plan = _Plan(session, client, address, shown)
            submission = plan.submission(verdict, summary)
            if not plan.drafts and not submission.speaks:
                raise _nothing_drafted(session)
            if not sending.already_said(plan.reading, submission):
                plan.check_verdict(verdict)
            elif not plan.drafts:
                plan.record([], plan.pull.url, whole=True)
                raise NothingDrafted(
                    "That verdict and summary are already on the pull request, "
                    "and there are no drafts.",
                    f"See the review at {plan.reading.reviews[-1].summary.url}.",
                )
            plan.check_routes()
            return plan.conclude(sending.send_review(client, plan.reading, submission))


def _check_worth_sending(session: Session, verdict: Verdict, summary: str) -> None:
    if summary or verdict == "approve" or drafts.held(session):
        return
    if verdict == "comment":
        raise _nothing_drafted(session)
    raise MissingOption(
        "A request for changes must say what to change, and there are no drafts.",
        "Add a summary with --body.",
    )


def _nothing_drafted(session: Session) -> NothingDrafted:
    return NothingDrafted(
        "There are no drafts to send to this pull request.",
        f"Write one with {session.command('draft', 'add', '--body', '-')}, "
        "or give a summary with --body.",
    )


class _Plan:
    """The drafts, set against the pull request as it is now."""

    def __init__(
        self, session: Session, client: Client, address: PullAddress, shown: Preview | None
    ) -> None:
        self.session, self.address, self.shown = session, address, shown
        self.reading = read_pull(client, self.address.number)
        self.pull = self.reading.pull
        self.known = fold_drafts(session.review.events)
        self.drafts = drafts.held(session, self.address)
        if shown:
            listed = {planned.draft.wording for planned in shown.drafts}
            self.drafts = [draft for draft in self.drafts if draft.wording in listed]

        there = sending.confirmed_wordings(self.reading)
        to_do = [draft for draft in self.drafts if there.get(draft.id) != digest(draft.body)]
        self.reworded = [d for d in to_do if sending.published_comment(self.reading, d.id)]
        new = [d for d in to_do if not sending.published_comment(self.reading, d.id)]
        fetch = any(draft.anchor for draft in new)
        snapshot = pulls.keep(session.repo, self.address, self.reading, fetch=fetch)
        if shown:
            self._check_as_shown(shown)
        self.routes = route(session, client, snapshot, new)

    def has_unseen_commits(self) -> bool:
        return not pulls.contains_head(self.session, self.pull, self.session.view.head)

    def waiting_in_browser(self) -> list[str]:
        pending = self.reading.pending
        bodies = [comment.body for comment in sending.browser_comments(self.reading, self.known)]
        return list(filter(None, map(unmarked, [pending.body if pending else "", *bodies])))

    def submission(self, verdict: Verdict, summary: str) -> sending.Submission:
        review = self.session.review
        finished = [
            event.id for event in review.stored if isinstance(event, Dispatched) and event.whole
        ]
        return sending.Submission(
            [way.outgoing for way in self.routes.values() if way.outgoing],
            [Outgoing(draft.id, draft.body) for draft in self.reworded],
            verdict,
            summary,
            digest(" ".join([self.session.repo.common_dir, *finished[-1:]])),
            self.known,
        )

    def check_verdict(self, verdict: Verdict) -> None:
        if verdict != "comment" and self.pull.mine:
            raise BadOption(
                "GitHub does not let you approve, or ask for changes to, your own pull request.",
                "Send it with `--verdict comment`.",
            )
        if verdict == "approve" and not self.shown and self.has_unseen_commits():
            view = f"--review pr:{self.pull.number}"
            raise PullMoved(
                f"Pull request {self.pull.number} has commits that you have not seen here, "
                "so it was not approved and nothing was sent.",
                f"Read them with `adiff diff show {view}`, or pull them, then send again.",
                head=self.pull.head,
            )

    def check_routes(self) -> None:
        stuck = [(d, way) for d in self.drafts if (way := self.routes.get(d.id)) and way.problem]
        if not stuck:
            return
        named = "; ".join(f"{_described(draft)}: {way.problem}" for draft, way in stuck[:5])
        more = f"; and {len(stuck) - 5} more" if len(stuck) > 5 else ""
        first = ("--id", stuck[0][0].id)
        move = self.session.command("draft", "edit", *first)
        kind = PullMoved if any(way.moved for _, way in stuck) else UnselectableRange
        raise kind(
            f"Nothing was sent, and every draft is kept. Draft {named}{more}.",
            f"Move each by adding --file, and perhaps --start, to {move}, "
            f"or drop it with {self.session.command('draft', 'drop', *first)}.",
            drafts=[_problem(draft, way) for draft, way in stuck],
            head=self.pull.head,
        )

    def conclude(self, outcome: sending.Outcome) -> Receipt:
        pull, failure = self.pull, outcome.failure
        sent = [d for d in self.drafts if outcome.confirmed.get(d.id) == digest(d.body)]
        left = [d.id for d in self.drafts if outcome.confirmed.get(d.id) != digest(d.body)]
        reviews = outcome.reading.reviews
        url = outcome.url or (reviews[-1].summary.url if reviews else pull.url)
        if sent or outcome.url:
            self.record(sent, url, whole=not (left or failure))
        pulls.keep_threads(self.session.repo, self.address, outcome.reading)
        if failure and not sent and not outcome.url:
            raise failure
        if left or failure:
            raise _partly_sent(len(sent), left, url, failure)
        held = len(drafts.held(self.session, self.address))
        return Receipt(
            len(sent), held, url, pull.host, pull.repository, pull.number, outcome.joined
        )

    def record(self, sent: Sequence[Draft], url: str, *, whole: bool) -> None:
        def plan(writing: Writing) -> None:
            wordings, pull = [draft.wording for draft in sent], str(self.address)
            writing.add(
                Dispatched(**writing.stamp(), wordings=wordings, pull=pull, url=url, whole=whole)
            )
            drafts.note_whose(writing, theirs=not self.pull.mine)

        self.session.write(plan)

    def _check_as_shown(self, shown: Preview) -> None:
        same = (shown.url, shown.head) == (self.pull.url, self.pull.head)
        if not same or not set(self.waiting_in_browser()) <= set(shown.pending):
            raise PullMoved(
                "The pull request, or your pending review of it, changed after the preview. "
                "Nothing was sent.",
                "Look at the preview again, then send.",
                retriable=True,
                head=self.pull.head,
            )


def _described(draft: Draft) -> str:
    if (anchor := draft.anchor) is None:
        return draft.id
    lines = f":{anchor.start}-{anchor.end}" if anchor.start else ""
    return f"{draft.id} ({anchor.path}{lines})"


def _problem(draft: Draft, way: Route) -> dict[str, object]:
    return {"id": draft.id, "file": draft.anchor and draft.anchor.path, "problem": way.problem}


def _partly_sent(sent: int, left: list[str], url: str, failure: ReviewError | None) -> PartlySent:
    because = f" {failure.message}" if failure else ""
    return PartlySent(
        f"GitHub confirmed {sent} of {sent + len(left)} drafts. The rest are held.{because}",
        "Run the same command again: it sends only what is not there yet.",
        retriable=failure is None or failure.retriable or bool(left),
        sent=sent,
        held=len(left),
        drafts=[{"id": id} for id in left],
        url=url,
    )
