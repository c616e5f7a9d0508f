"""Every request that changes something on GitHub. `sending` decides when each is safe."""

from collections.abc import Sequence

from msgspec import Struct

from gitreview.errors import ForgeUnavailable
from gitreview.forge.client import Client, Json, reason
from gitreview.forge.markers import digest, marked
from gitreview.forge.reading import OwnComment, PendingReview
from gitreview.review.pulls import PullSummary, Verdict
from gitreview.review.values import Side

BATCH = 20  # mutations in one request: GitHub stops a request after 10 seconds
_SIDES = {"old": "LEFT", "new": "RIGHT"}
_EVENTS = {"comment": "COMMENT", "approve": "APPROVE", "request-changes": "REQUEST_CHANGES"}


class Outgoing(Struct, frozen=True):
    """A draft at its place on the pull request: on lines, a file, a thread, or in the summary."""

    id: str
    body: str
    path: str | None = None
    side: Side = "new"
    start: int | None = None
    end: int | None = None
    thread: str | None = None
    heading: str = ""  # in the summary: a link to what it is about

    @property
    def in_summary(self) -> bool:
        return self.path is None and self.thread is None

    @property
    def wording(self) -> str:
        return digest(self.body)

    @property
    def posted(self) -> str:
        text = marked(self.id, self.body)
        return f"{self.heading}\n\n{text}" if self.heading else text

    def is_at(self, comment: OwnComment) -> bool:
        if self.thread is not None:
            return True
        same_lines = (comment.start, comment.end) == (self.start, self.end)
        # The reference promises no line numbers on a comment, nor their absence on a file's.
        return comment.path == self.path and (same_lines or None in (self.end, comment.end))


def begin_review(client: Client, pull: PullSummary, comments: Sequence[Outgoing]) -> None:
    """Create a pending review with the comments on lines. It can be given no others."""
    on_lines = [
        {"path": c.path, "body": c.posted, **_lines(c, "start_line", "start_side")}
        for c in comments
        if c.end is not None
    ]
    client.post(_reviews(pull), {"commit_id": pull.head, "comments": on_lines})


def add_comments(client: Client, review: str, comments: Sequence[Outgoing]) -> None:
    """GitHub can report success for a comment that it dropped: only reading back tells."""
    calls: list[tuple[str, Json]] = []
    for comment in comments:
        given: Json = {"pullRequestReviewId": review, "body": comment.posted}
        if comment.thread is not None:
            given["pullRequestReviewThreadId"] = comment.thread
            calls.append(("addPullRequestReviewThreadReply", given))
            continue
        place = (
            _lines(comment, "startLine", "startSide") if comment.end else {"subjectType": "FILE"}
        )
        calls.append(("addPullRequestReviewThread", given | place | {"path": comment.path}))
    _mutate(client, calls)


def submit_review(
    client: Client, pull: PullSummary, pending: PendingReview, verdict: Verdict, body: str
) -> str:
    path = f"{_reviews(pull)}/{pending.number}/events"
    review = client.post(path, {"event": _EVENTS[verdict], "body": body})
    if not isinstance(review, dict) or review.get("state", "PENDING") == "PENDING":
        raise client.garbled()
    return str(review["html_url"])


def reword(client: Client, node: str, comment: Outgoing) -> None:
    given = {"pullRequestReviewCommentId": node, "body": marked(comment.id, comment.body)}
    _mutate(client, [("updatePullRequestReviewComment", given)])


def delete_comments(client: Client, nodes: Sequence[str]) -> None:
    _mutate(client, [("deletePullRequestReviewComment", {"id": node}) for node in nodes])


def delete_review(client: Client, node: str) -> None:
    _mutate(client, [("deletePullRequestReview", {"pullRequestReviewId": node})])


def _reviews(pull: PullSummary) -> str:
    return f"/repos/{pull.repository}/pulls/{pull.number}/reviews"


def _lines(comment: Outgoing, start_line: str, start_side: str) -> Json:
    side = _SIDES[comment.side]
    first = {start_line: comment.start, start_side: side} if comment.start != comment.end else {}
    return {"line": comment.end, "side": side, **first}


def _mutate(client: Client, calls: Sequence[tuple[str, Json]]) -> None:
    refusal = None
    for offset in range(0, len(calls), BATCH):
        batch = {f"m{n}": call for n, call in enumerate(calls[offset : offset + BATCH])}
        declared = ", ".join(
            f"${key}: {name[0].upper()}{name[1:]}Input!" for key, (name, _) in batch.items()
        )
        fields = " ".join(
            f"{key}: {name}(input: ${key}) {{ clientMutationId }}"
            for key, (name, _) in batch.items()
        )
        variables = {key: given for key, (_, given) in batch.items()}
        try:
            client.graphql(f"mutation Write({declared}) {{ {fields} }}", variables)
        except ForgeUnavailable as error:
            if reason(error) not in ("refused", "not-found"):
                raise
            refusal = error  # of one comment: the later ones still get their turn
    if refusal:
        raise refusal
