"""Sending a review exactly once.

Comments are first staged in a pending review, which nobody else sees, and read back. Only then
is that review submitted. GitHub allows a user one pending review and submits it once, so neither
a repeated request nor a late one can publish anything twice. Every step starts from what GitHub
says is there, never from what an earlier request was expected to do.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import suppress

from msgspec import Struct

from gitreview.errors import ForgeUnavailable, PullMoved, ReviewError
from gitreview.forge import writing
from gitreview.forge.client import Client, reason
from gitreview.forge.markers import digest, marker, markers_in, unmarked
from gitreview.forge.reading import OwnComment, PendingReview, Reading, read_pull
from gitreview.forge.writing import Outgoing
from gitreview.review.pulls import Verdict

BODY_CHARACTERS = 65_536
_TRIES = 2
_ROUNDS = 12
# After these, a write may or may not have happened, and a second look tells which.
_UNANSWERED = ("timeout", "network", "server", "garbled")
_WORTH_A_LOOK = (*_UNANSWERED, "refused", "not-found")


class Submission(Struct, frozen=True):
    comments: Sequence[Outgoing]
    rewordings: Sequence[Outgoing]  # edited after they went out, but before we knew that they had
    verdict: Verdict
    summary: str
    attempt: str  # the same until a send from this clone has left nothing behind
    known: Collection[str]  # every draft this clone ever had: no other comment is ours to remove

    @property
    def wording(self) -> str:
        return digest(f"{self.verdict}\n{self.summary}")

    @property
    def speaks(self) -> bool:
        """Whether it would be worth sending with no comments."""
        return bool(self.summary) or self.verdict != "comment"


class Outcome(Struct, frozen=True):
    reading: Reading  # the latest
    confirmed: dict[str, str]  # draft id -> digest of the wording that is on the pull request
    url: str | None  # of the review that this call submitted
    joined: int  # comments written in the browser that went out with it
    failure: ReviewError | None


def confirmed_wordings(reading: Reading) -> dict[str, str]:
    return {id: markers_in(found[-1].body)[id] for id, found in reading.published.items()}


def published_comment(reading: Reading, id: str) -> OwnComment | None:
    """The draft as a comment of its own, which unlike a part of a summary can be reworded."""
    return next((comment for comment in reading.published.get(id, ()) if comment.path), None)


def already_said(reading: Reading, submission: Submission) -> bool:
    """Whether this verdict and summary are the user's last word on the pull request."""
    if not reading.reviews or reading.reviews[-1].dismissed:
        return False
    last = reading.reviews[-1]
    found = markers_in(last.summary.body)
    if last.commit == reading.pull.head:
        return submission.wording in found.values()
    return found.get(submission.attempt) == submission.wording


def browser_comments(reading: Reading, known: Collection[str]) -> list[OwnComment]:
    """What the pending review holds that this clone did not put there."""
    comments = reading.pending.comments if reading.pending else []
    return [comment for comment in comments if _draft_of(comment, known) is None]


def send_review(client: Client, reading: Reading, submission: Submission) -> Outcome:
    return _Send(client, reading, submission).run()


def _draft_of(comment: OwnComment, known: Collection[str]) -> str | None:
    return next((id for id in markers_in(comment.body) if id in known), None)


def _untouched(comment: OwnComment) -> bool:
    """False once the user has reworded it in the browser."""
    return digest(comment.body) in markers_in(comment.body).values()


class _Send:
    def __init__(self, client: Client, reading: Reading, submission: Submission) -> None:
        self.client = client
        self.reading = reading
        self.submission = submission
        self.pull = reading.pull
        self.tries: Counter[str] = Counter()
        self.failure: ReviewError | None = None
        self.confirmed: dict[str, str] = {}
        self.url: str | None = None
        self.joined = 0
        self.began = False
        # The pending review to which a request that got no answer may still add comments.
        self.in_doubt = reading.pending.node if reading.pending else None

    def run(self) -> Outcome:
        try:
            self._reword_published()
            if self._stage():
                self._submit()
        except (ForgeUnavailable, PullMoved) as error:
            self.failure = error
        confirmed = confirmed_wordings(self.reading) | self.confirmed
        return Outcome(self.reading, confirmed, self.url, self.joined, self.failure)

    def _look(self) -> None:
        self.reading = read_pull(self.client, self.pull.number)

    def _note(self, error: ForgeUnavailable) -> None:
        if reason(error) not in _WORTH_A_LOOK:
            raise error
        self.failure = error

    def _unpublished(self) -> dict[str, Outgoing]:
        wordings = confirmed_wordings(self.reading)
        return {
            comment.id: comment
            for comment in self.submission.comments
            if wordings.get(comment.id) != comment.wording
            if published_comment(self.reading, comment.id) is None
        }

    def _reword_published(self) -> None:
        for comment in self.submission.rewordings:
            there = published_comment(self.reading, comment.id)
            if there is None or not _untouched(there):
                raise self._edited_twice(comment.id)
            writing.reword(self.client, there.node, comment)
            self.confirmed[comment.id] = comment.wording

    def _stage(self) -> bool:
        """Bring the pending review in line with the drafts. True if it is then worth submitting."""
        for _ in range(_ROUNDS):
            self._check_head()
            wanted, pending = self._unpublished(), self.reading.pending
            staged, unwanted = self._sort_pending(wanted)
            missing = [
                comment
                for comment in wanted.values()
                if not comment.in_summary and comment.id not in staged
                if self.tries[comment.id] < _TRIES
            ]
            worth_it = bool(
                staged
                or any(comment.in_summary for comment in wanted.values())
                or (not wanted and self.submission.speaks and not self._said())
            )
            try:
                if pending and self._outlived(pending, needed=bool(missing or worth_it)):
                    writing.delete_review(self.client, pending.node)
                elif pending and missing and self._better_begun_again(pending, wanted, staged):
                    self.tries["review"] = 0
                    writing.delete_review(self.client, pending.node)
                elif unwanted:
                    writing.delete_comments(self.client, [comment.node for comment in unwanted])
                elif pending and missing:
                    self.tries.update(comment.id for comment in missing)
                    self._add(pending, missing)
                elif not pending and (missing or worth_it) and self.tries["review"] < _TRIES:
                    self.tries["review"] += 1
                    self.began = True
                    # A review too large for GitHub to create in time is filled in batches instead.
                    at_once = missing if self.tries["review"] == 1 or self._refused() else []
                    writing.begin_review(self.client, self.pull, at_once)
                else:
                    return pending is not None and worth_it
            except ForgeUnavailable as error:
                self._note(error)
            self._look()
        return False

    def _add(self, pending: PendingReview, comments: list[Outgoing]) -> None:
        try:
            writing.add_comments(self.client, pending.node, comments)
        except ForgeUnavailable as error:
            if reason(error) in _UNANSWERED:
                self.in_doubt = pending.node
            raise

    def _better_begun_again(
        self, pending: PendingReview, wanted: dict[str, Outgoing], staged: dict[str, str]
    ) -> bool:
        """A late request cannot add a second copy to a review that no longer exists.

        Much progress is kept, though: under a rate limit, redoing it might never end.
        """
        ours = self._only_ours(pending) and bool(pending.comments or self.began)
        to_redo = sum(wanted[id].end is None for id in staged)
        return pending.node == self.in_doubt and ours and to_redo <= writing.BATCH

    def _check_head(self) -> None:
        if self.reading.pull.head != self.pull.head:
            raise PullMoved(
                "The pull request got new commits during the send. The review was not submitted.",
                "Run the same command again: the drafts will follow their code.",
                retriable=True,
            )

    def _sort_pending(self, wanted: dict[str, Outgoing]) -> tuple[dict[str, str], list[OwnComment]]:
        """Our comments in the pending review: the wording of each right one, and all the others."""
        staged: dict[str, str] = {}
        unwanted = []
        comments = self.reading.pending.comments if self.reading.pending else []
        for comment in sorted(comments, key=_untouched):
            if (id := _draft_of(comment, self.submission.known)) is None:
                continue
            draft, wording = wanted.get(id), markers_in(comment.body)[id]
            if draft and id not in staged and wording == draft.wording and draft.is_at(comment):
                staged[id] = wording
            elif _untouched(comment):
                unwanted.append(comment)
            else:
                raise self._edited_twice(id)
        return staged, unwanted

    def _outlived(self, pending: PendingReview, *, needed: bool) -> bool:
        """Whether to delete the pending review, which we do only if it holds nothing but ours."""
        only_ours = self._only_ours(pending)
        if not needed:
            return only_ours and bool(pending.comments or self.began)
        if pending.commit == self.pull.head:
            return False
        # Lines added to it would be read against its commit, and a verdict would be given on that.
        if not only_ours:
            raise PullMoved(
                "You have a review pending on GitHub that was begun before the latest commits. "
                "It was left as it is, and nothing was sent.",
                f"Submit or discard it at {self.pull.url}/files, then send again.",
            )
        return True

    def _only_ours(self, pending: PendingReview) -> bool:
        return not pending.body.strip() and all(
            _draft_of(comment, self.submission.known) and _untouched(comment)
            for comment in pending.comments
        )

    def _refused(self) -> bool:
        return isinstance(self.failure, ForgeUnavailable) and reason(self.failure) == "refused"

    def _said(self) -> bool:
        return already_said(self.reading, self.submission)

    def _submit(self) -> None:
        pending, wanted = self.reading.pending, self._unpublished()
        assert pending is not None
        going, _ = self._sort_pending(wanted)
        said = self._said()
        closing = marker(self.submission.attempt, self.submission.wording)
        parts = [closing, unmarked(pending.body), "" if said else unmarked(self.submission.summary)]
        room = BODY_CHARACTERS - sum(len(part) + 2 for part in parts)
        for comment in wanted.values():
            if comment.in_summary and len(text := comment.posted) + 2 <= room:
                parts.append(text)
                room -= len(text) + 2
                going[comment.id] = comment.wording
        body = "\n\n".join(filter(None, parts))
        joined = len(browser_comments(self.reading, self.submission.known))
        verdict: Verdict = "comment" if said else self.submission.verdict

        for _ in range(_TRIES):
            try:
                self.url = writing.submit_review(self.client, self.pull, pending, verdict, body)
            except ForgeUnavailable as error:
                self._note(error)
                self._look_after_silence()
                if (done := self._submitted(pending)) and closing in done.body:
                    self.url, self.joined = done.url, joined
                    break
                if self.reading.pending != pending or reason(error) == "refused":
                    return
            else:
                self.joined = joined
                with suppress(ForgeUnavailable):
                    self._look()
                if self._submitted(pending) is None:
                    self.confirmed |= going  # they were read back from the review just submitted
                break
        else:
            return
        self.failure = None
        with suppress(ForgeUnavailable):
            self._remove_late_copies(pending.node)

    def _submitted(self, pending: PendingReview) -> OwnComment | None:
        summaries = (review.summary for review in self.reading.reviews)
        return next((summary for summary in summaries if summary.node == pending.node), None)

    def _look_after_silence(self) -> None:
        try:
            self._look()
        except ForgeUnavailable as error:
            raise ForgeUnavailable(
                f"{error.message} It is not known whether the review went out.",
                "Run the same command again: it looks first, and sends nothing twice.",
                retriable=error.retriable,
                **error.details,
            ) from None

    def _remove_late_copies(self, review: str) -> None:
        """A request that seemed lost can still land, just before the submission or after it."""
        copies = [
            comment.node
            for id, found in self.reading.published.items()
            if id in self.submission.known
            for comment in [c for c in found if c.path and c.review == review][1:]
        ]
        if copies:
            writing.delete_comments(self.client, copies)
            self._look()
        late = self.reading.pending
        if late and late.node != review and late.comments and self._only_ours(late):
            writing.delete_review(self.client, late.node)

    def _edited_twice(self, id: str) -> ForgeUnavailable:
        return ForgeUnavailable(
            f"Draft {id} was changed both here and on GitHub, so nothing was sent.",
            f"Delete the copy at {self.pull.url}/files and send again, or finish it there.",
            reason="conflict",
        )
