"""Asking GitHub, always in the background, and sending a review once it has been shown."""

from functools import partial
from typing import TYPE_CHECKING

from gitreview.actions.session import Session
from gitreview.errors import NoPullRequest, as_review_error
from gitreview.review.pulls import Verdict
from gitreview.tui.commands import composing, moving, talking
from gitreview.tui.dialogs import Choice, Sheet
from gitreview.tui.snapshot import Entry, Target
from gitreview.tui.state import OVERVIEW, Review, State, Tab
from gitreview.tui.talks import Place
from gitreview.tui.text import markdown
from gitreview.tui.text.cells import Line, counted, safe, wrap

if TYPE_CHECKING:
    from gitreview.actions.pull_requests.dispatch import Planned, Preview, Receipt

SUMMARY = Target("summary")
_VERDICTS: dict[Verdict, str] = {
    "comment": "Comment",
    "approve": "Approve",
    "request-changes": "Request changes",
}


def list_on_home(state: State, tab: Tab) -> None:
    """What was last read shows at once, and then what GitHub says now."""
    home, session = tab.home, tab.session
    if home.asked_for_pulls or home.branches is None or not session.repo.config.remotes:
        return
    home.asked_for_pulls = True

    def read(fresh: bool) -> list[Entry]:
        from gitreview.actions.pull_requests import pulls
        from gitreview.tui import github

        found = (pulls.list_pulls if fresh else pulls.cached_pulls)(session.store)
        return github.entries(session, found or [])

    def done(entries: list[Entry], fresh: bool) -> None:
        home.pulls, home.pulls_note = entries, ""
        if not fresh:
            start(fresh=True)

    def failed(error: Exception) -> None:
        failure = as_review_error(error)
        if failure.details.get("reason") == "no-token":
            home.pulls_note = "To list pull requests, set GH_TOKEN or run `gh auth login`."
        elif not isinstance(error, NoPullRequest):  # which here means that no remote is on GitHub
            home.pulls_note = f"Pull requests: {failure.message} {failure.suggestion}"

    def start(*, fresh: bool) -> None:
        state.later(partial(read, fresh), partial(done, fresh=fresh), lane="network", failed=failed)

    start(fresh=False)


def keep_fresh(state: State, review: Review) -> None:
    if review.snapshot.pull and not review.asked_github:
        _ask(state, review, quietly=False)


def show_overview(state: State) -> None:
    review = state.review
    if review.key != OVERVIEW:
        moving.show_overview(state)
    if not review.asked_github and review.session.repo.config.remotes:
        _ask(state, review, quietly=True)


def _ask(state: State, review: Review, *, quietly: bool) -> None:
    review.asked_github, session = True, review.session

    def read() -> None:
        from gitreview.actions.pull_requests import pulls

        pulls.show_pull(session, fetch=True)

    def done(_: None) -> None:
        review.diff_is_stale = True

    def failed(error: Exception) -> None:
        if not (quietly and isinstance(error, NoPullRequest)):
            kept = "Showing it as it was last read. " if review.snapshot.pull else ""
            state.say(kept + as_review_error(error).message, "warn")

    state.later(read, done, lane="network", failed=failed)


def release_or_send(state: State) -> None:
    review = state.review
    held = any(said.held for talk in review.talks for said in talk.said)
    if held or not (review.snapshot.theirs or any(talk.kind == "draft" for talk in review.talks)):
        talking.release(state)
    else:
        _SendDialog(state, review).open()


class _SendDialog:
    """It takes no choice until it shows what would go, so no key typed ahead can send."""

    def __init__(self, state: State, review: Review) -> None:
        self.state, self.review = state, review
        self.sheet = Sheet("Send the review to GitHub", self._draw, width=96)
        self.preview: Preview | None = None
        self.problem = ""
        self.verdict: Verdict = "comment"

    @property
    def summary(self) -> str:
        kept = self.review.unsent.get(SUMMARY.slot)
        return kept.text if kept else ""

    def open(self) -> None:
        def check(session: Session = self.review.session) -> "Preview":
            from gitreview.actions.pull_requests import dispatch

            return dispatch.preview(session)

        def failed(error: Exception) -> None:
            failure = as_review_error(error)
            self.problem = f"{failure.message} {failure.suggestion}"

        self._show()
        self.state.later(check, self._checked, lane="network", failed=failed)

    def _show(self) -> None:
        self.state.dialog = self.sheet

    def _checked(self, preview: "Preview") -> None:
        self.preview = preview
        can_go = not any(planned.problem for planned in preview.drafts)
        self.sheet.choices = [
            *[Choice("y", "send", self._send)] * can_go,
            *[Choice("v", "verdict", self._next_verdict)] * (not preview.mine),
            Choice("e", "summary", self._write_summary),
        ]

    def _next_verdict(self) -> None:
        verdicts = list(_VERDICTS)
        self.verdict = verdicts[(verdicts.index(self.verdict) + 1) % len(verdicts)]
        self._show()

    def _write_summary(self) -> None:
        composing.comment_on_review(self.state, "summary")
        if self.review.composer:
            self.review.composer.then = self._show

    def _send(self) -> None:
        state, review, summary = self.state, self.review, self.summary
        session = review.session

        def send() -> "Receipt":
            from gitreview.actions.pull_requests import dispatch

            own = session.renewed()  # the viewer goes on reading and writing through the other
            return dispatch.send(own, self.verdict, summary, shown=self.preview)

        def done(receipt: "Receipt") -> None:
            if self.summary == summary:
                review.unsent.pop(SUMMARY.slot, None)
            state.busy, review.talk_is_stale = "", True
            where = f"{receipt.repository}#{receipt.number}"
            state.say(f"Sent {counted(receipt.sent, 'draft')} to {where}: {receipt.url}", "added")

        state.busy = "sending the review…"
        state.later(send, done, lane="network")

    def _draw(self, width: int) -> list[Line]:
        preview = self.preview
        if preview is None:
            said = (safe(self.problem), "removed") if self.problem else ("Asking GitHub…", "dim")
            return wrap([said], width)
        unread = sum(planned.draft.unread for planned in preview.drafts)
        verdicts: Line = [
            (f"(•) {label}  ", "accent bold")
            if verdict == self.verdict
            else (f"( ) {label}  ", "dim")
            for verdict, label in _VERDICTS.items()
        ]
        lines: list[Line] = [
            [(safe(f"{preview.host}/{preview.repository}#{preview.number}"), "bold")],
            [(safe(preview.title), ""), (safe(f"  by {preview.author}, {preview.state}"), "dim")],
            *[[("It has commits that you have not seen here.", "warn")]] * preview.moved,
            [],
            verdicts[: 1 if preview.mine else None],
            *(markdown.render(self.summary, width) if self.summary else [[("No summary.", "dim")]]),
            [],
            [(counted(len(preview.drafts), "draft"), "bold")],
        ]
        if unread:
            lines[-1].append((f"  {unread} by the agent, and not read by you", "warn"))
        for planned in preview.drafts:
            lines += _planned(planned, width)
        if preview.pending:
            lines += [[], [("These wait in your pending review, and go too", "warn bold")]]
            lines += [row for body in preview.pending for row in markdown.render(body, width)]
        return [row for line in lines for row in wrap(line, width)]


def _planned(planned: "Planned", width: int) -> list[Line]:
    draft, to = planned.draft, planned.to
    place = Place(to.file, "new", to.start or 0, to.end or 0) if to else Place(draft.file or "")
    head: Line = [("• ", "dim"), ("a reply" if draft.remark else safe(place.name()), "accent")]
    head += [("  unread", "warn bold")] * draft.unread
    problem: list[Line] = [[("  Cannot go: " + safe(planned.problem or ""), "removed")]]
    body: list[Line] = [[("  ", ""), *row] for row in markdown.render(draft.body, width - 2)]
    return [head, *(problem if planned.problem else []), *body]
