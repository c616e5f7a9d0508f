"""Pull requests read from GitHub, a page at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any

import msgspec
from msgspec import Struct

from gitreview import limits
from gitreview.diff.patch import parse_hunks
from gitreview.errors import ForgeUnavailable, NoPullRequest
from gitreview.forge import queries
from gitreview.forge.client import Client, Json, reason
from gitreview.forge.markers import markers_in, unmarked
from gitreview.review.pulls import Check, CheckState, Post, Pull, PullSummary, PullThread
from gitreview.review.values import ObjectId
from gitreview.text import decode

_LIST_PAGE = 50  # with their checks, 100 can take GitHub longer than it allows a query
_VERDICTS: Json = {
    "APPROVED": "approve",
    "CHANGES_REQUESTED": "request-changes",
    "DISMISSED": "dismissed",
}


class OwnComment(Struct, frozen=True):
    """A comment or review summary of the token's user, with its marker still in it."""

    node: str
    body: str
    review: str | None
    url: str
    path: str | None = None  # None for a summary
    start: int | None = None
    end: int | None = None


class PendingReview(Struct, frozen=True):
    node: str
    number: str
    commit: str | None
    body: str
    comments: list[OwnComment]


class OwnReview(Struct, frozen=True):
    summary: OwnComment
    commit: str | None
    dismissed: bool


class Reading(Struct, frozen=True):
    """A pull request with all that a send must know about it."""

    pull: Pull
    threads: list[PullThread]
    pending: PendingReview | None
    reviews: list[OwnReview]  # submitted, oldest first
    published: dict[str, list[OwnComment]]  # by the id in the marker


def list_pulls(client: Client, most: int, branch: str | None = None) -> list[PullSummary]:
    """Open pull requests, the last updated first."""
    asked = {"owner": client.repository.owner, "name": client.repository.name, "branch": branch}
    pulls: dict[int, PullSummary] = {}
    after = None
    with _parsing(client):
        while len(pulls) < most:
            first = min(_LIST_PAGE, most - len(pulls))
            repository = client.graphql(queries.PULLS, {**asked, "first": first, "after": after})
            page = repository["repository"]["pullRequests"]
            for node in page["nodes"]:
                fields = _summary(client, repository["repository"], node)
                pulls[node["number"]] = msgspec.convert(fields, PullSummary)
            if not page["pageInfo"]["hasNextPage"]:
                break
            after = page["pageInfo"]["endCursor"]
    return list(pulls.values())


def read_pull(client: Client, number: int) -> Reading:
    asked = {"owner": client.repository.owner, "name": client.repository.name, "number": number}
    try:
        data = client.graphql(queries.PULL, asked)
    except ForgeUnavailable as error:
        if reason(error) == "not-found" and "PullRequest" in error.message:
            raise NoPullRequest(
                f"{client.repository} has no pull request {number}.",
                "Run `adiff pr list` for the open ones, or set GH_REPO to another repository.",
            ) from None
        raise
    with _parsing(client):
        return _reading(client, data["repository"])


def read_patches(client: Client, pull: PullSummary) -> dict[str, str | None]:
    """GitHub's patch of each file, or None where it shows none. It lists 3,000 files at most."""
    with _parsing(client):
        files = client.pages(f"/repos/{pull.repository}/pulls/{pull.number}/files")
        return {file["filename"]: file.get("patch") for file in files}


@contextmanager
def _parsing(client: Client) -> Iterator[None]:
    try:
        yield
    except (KeyError, TypeError, msgspec.ValidationError) as error:
        raise client.garbled() from error


def _reading(client: Client, repository: Json) -> Reading:
    node = repository["pullRequest"]
    pending = next(
        (_pending(client, found) for found in node["pending"]["nodes"] if found["viewerDidAuthor"]),
        None,
    )
    reviews = [r for r in _all(client, "PullRequest", node, "reviews") if r["state"] != "PENDING"]
    reviews.sort(key=lambda review: review["submittedAt"] or "")
    own_reviews = [
        OwnReview(
            OwnComment(review["id"], review["body"], review["id"], review["url"]),
            (review["commit"] or {}).get("oid"),
            review["state"] == "DISMISSED",
        )
        for review in reviews
        if review["viewerDidAuthor"] and (review["body"] or review["state"] != "COMMENTED")
    ]
    threads, own = [], [review.summary for review in own_reviews]
    for thread in _all(client, "PullRequest", node, "reviewThreads"):
        comments = _all(client, "PullRequestReviewThread", thread, "comments")
        if public := [comment for comment in comments if comment["state"] != "PENDING"]:
            threads.append(_thread(thread, public))
            own += [_own(comment) for comment in public if comment["viewerDidAuthor"]]
    published: dict[str, list[OwnComment]] = {}
    for comment in own:
        for id in markers_in(comment.body):
            published.setdefault(id, []).append(comment)

    posts = [_post(comment) for comment in _all(client, "PullRequest", node, "comments")]
    posts += [post for post in map(_review_post, reviews) if post.body or post.verdict != "comment"]
    rollup = _rollup(node)
    checks = _all(client, "StatusCheckRollup", rollup, "contexts") if rollup else []
    fields = _summary(client, repository, node) | {
        "body": unmarked(node["body"]),
        "checks": [_check(check) for check in checks],
        "conversation": sorted(posts, key=lambda post: post.at),
        "fetchedAt": datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
    }
    return Reading(msgspec.convert(fields, Pull), threads, pending, own_reviews, published)


def _all(client: Client, parent: str, node: Json, field: str) -> list[Json]:
    """Every item of a connection whose first page is in hand."""
    page = node[field]
    items = list(page["nodes"])
    while page["pageInfo"]["hasNextPage"]:
        asked = {"id": node["id"], "after": page["pageInfo"]["endCursor"]}
        page = client.graphql(queries.next_page(parent, field), asked)["node"][field]
        items += page["nodes"]
    return [item for item in items if item]


def _summary(client: Client, repository: Json, node: Json) -> dict[str, Any]:
    rollup = _rollup(node)
    return {
        "host": client.repository.host,
        "repository": repository["nameWithOwner"],
        "number": node["number"],
        "title": node["title"],
        "url": node["url"],
        "state": node["state"].lower(),
        "draft": node["isDraft"],
        "author": _login(node),
        "mine": node["viewerDidAuthor"],
        "reviewRequested": node["viewerLatestReviewRequest"] is not None,
        "decision": (node["reviewDecision"] or "").lower().replace("_", "-") or None,
        "checksState": _check_state(rollup["state"]) if rollup else None,
        "labels": [label["name"] for label in (node["labels"] or {}).get("nodes") or ()],
        "branch": node["headRefName"],
        "head": msgspec.convert(node["headRefOid"], ObjectId),  # these two are handed to git
        "base": msgspec.convert(node["baseRefOid"], ObjectId),
        "headRepository": (node["headRepository"] or {}).get("nameWithOwner"),
        "fork": node["isCrossRepository"],
        "baseBranch": node["baseRefName"],
        "files": node["changedFiles"],
        "added": node["additions"],
        "removed": node["deletions"],
        "updatedAt": node["updatedAt"],
    }


def _rollup(node: Json) -> Json | None:
    commits = node["commits"]["nodes"]
    return commits[-1]["commit"]["statusCheckRollup"] if commits and commits[-1] else None


def _check(node: Json) -> Check:
    if "context" in node:
        return Check(node["context"], _check_state(node["state"]), node["targetUrl"])
    done = node["status"] == "COMPLETED"
    return Check(
        node["name"], _check_state(node["conclusion"]) if done else "running", node["detailsUrl"]
    )


def _check_state(state: str | None) -> CheckState:
    if state in ("PENDING", "EXPECTED"):
        return "running"
    if state in ("SKIPPED", "NEUTRAL", "STALE", None):
        return "skipped"
    return "passed" if state == "SUCCESS" else "failed"


def _login(node: Json) -> str:
    return str((node["author"] or {}).get("login", "ghost"))


def _post(node: Json) -> Post:
    body = unmarked(node["body"])
    return Post(_login(node), body, node["createdAt"], node["url"], node["viewerDidAuthor"])


def _review_post(node: Json) -> Post:
    return msgspec.structs.replace(
        _post(node),
        at=node["submittedAt"] or node["createdAt"],
        kind="review",
        verdict=_VERDICTS.get(node["state"], "comment"),
    )


def _own(node: Json) -> OwnComment:
    review, end = (node["pullRequestReview"] or {}).get("id"), node["originalLine"]
    start = node["originalStartLine"] or end
    return OwnComment(node["id"], node["body"], review, node["url"], node["path"], start, end)


def _pending(client: Client, node: Json) -> PendingReview:
    comments = [_own(comment) for comment in _all(client, "PullRequestReview", node, "comments")]
    commit = (node["commit"] or {}).get("oid")
    return PendingReview(node["id"], str(node["fullDatabaseId"]), commit, node["body"], comments)


def _thread(node: Json, comments: list[Json]) -> PullThread:
    on_lines = node["subjectType"] != "FILE"
    outdated = node["isOutdated"] or (on_lines and node["line"] is None)
    start = end = snippet = None
    if on_lines:
        # A range may begin on removed lines and end on added ones: its last line stands for it.
        one_side = node["startDiffSide"] in (None, node["diffSide"])
        first = (one_side and node["originalStartLine"]) or node["originalLine"]
        hunk = node["opening"]["nodes"][0]["diffHunk"]
        snippet = _snippet(hunk, node["diffSide"] == "LEFT", first, node["originalLine"])
        end = node["originalLine"] if outdated else node["line"]
        start = first if outdated else min((one_side and node["startLine"]) or end, end)
    side: Any = "old" if node["diffSide"] == "LEFT" else "new"
    posts = [_post(comment) for comment in comments]
    return PullThread(
        node["id"], node["path"], side, start, end, outdated, node["isResolved"], snippet, posts
    )


def _snippet(patch: str, old_side: bool, start: int | None, end: int | None) -> str | None:
    lines = [
        decode(text.removesuffix(b"\r"))
        for hunk in parse_hunks(patch.encode())
        for old, new, text in hunk.numbered()
        if (number := old if old_side else new) and (start or 0) <= number <= (end or 0)
    ]
    return "\n".join(lines[: limits.SNIPPET_LINES])[: limits.SNIPPET_CHARACTERS] if lines else None
