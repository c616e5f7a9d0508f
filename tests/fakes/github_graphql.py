"""The stand-in's GraphQL API: queries are validated and run against `github.graphql`."""

import functools
from pathlib import Path

from graphql import GraphQLError, build_schema, execute_sync, parse, validate

from tests.fakes.github_state import ME, Refused


@functools.cache
def schema():
    return build_schema(Path(__file__).with_name("github.graphql").read_text())


@functools.cache
def _checked(query):
    document = parse(query)
    return document, validate(schema(), document)


def run(github, query, variables):
    document, errors = _checked(query)
    if errors:
        return {"errors": [error.formatted for error in errors]}
    result = execute_sync(schema(), document, Root(github), variable_values=variables)
    answer = {"data": result.data}
    for error in result.errors or ():
        cause = error.original_error
        if cause and not isinstance(cause, Refused | GraphQLError):
            raise cause
        kind = (error.extensions or {}).get("type", "UNPROCESSABLE")
        answer.setdefault("errors", []).append({"type": kind, **error.formatted})
    return answer


def failure(kind, message):
    return GraphQLError(message, extensions={"type": kind})


def connection(items, shape):
    def page(_, first=None, last=None, after=None, **__):
        if not 1 <= (first or last or 0) <= 100:
            raise failure("EXCESSIVE_PAGINATION", "`first` or `last` must be from 1 to 100")
        start = max(len(items) - last, 0) if last else int(after or 0)
        end = start + (first or last)
        more = {"hasNextPage": end < len(items), "endCursor": str(end)}
        return {"pageInfo": more, "nodes": [shape(item) for item in items[start:end]]}

    return page


def visible(review):
    return review.state != "PENDING" or review.author == ME


def said(pull, item):
    return {
        "id": item.id,
        "author": item.author and {"__typename": "User", "login": item.author},
        "viewerDidAuthor": item.author == ME,
        "body": item.body,
        "createdAt": item.at,
        "url": f"{pull.url}#{item.id}",
    }


def review_node(pull, review):
    shape = functools.partial(comment_node, pull)
    return said(pull, review) | {
        "__typename": "PullRequestReview",
        "fullDatabaseId": str(review.serial),
        "state": review.state,
        "submittedAt": review.submitted_at,
        "commit": {"oid": review.commit},
        "comments": lambda info, **paging: connection(pull.comments_of(review), shape)(
            info, **paging
        ),
    }


def comment_node(pull, comment):
    return said(pull, comment) | {
        "state": "PENDING" if comment.review.state == "PENDING" else "SUBMITTED",
        "path": comment.thread.path,
        "diffHunk": comment.thread.hunk,
        "originalLine": comment.thread.line,
        "originalStartLine": comment.thread.start,
        "pullRequestReview": review_node(pull, comment.review),
    }


def thread_node(pull, thread):
    lines = pull.lines_now(thread)
    comments = [comment for comment in thread.comments if visible(comment.review)]
    return {
        "__typename": "PullRequestReviewThread",
        "id": thread.id,
        "path": thread.path,
        "subjectType": "LINE" if thread.line else "FILE",
        "diffSide": thread.side,
        "startDiffSide": thread.side if thread.start else None,
        "startLine": lines and lines[0],
        "line": lines and lines[1],
        "originalStartLine": thread.start,
        "originalLine": thread.line,
        "isOutdated": lines is None,
        "isResolved": thread.resolved,
        "comments": connection(comments, functools.partial(comment_node, pull)),
    }


def check_node(check):
    name, state = check
    url = f"https://ci.example.com/{name}"
    if "/" in name:  # as the older commit statuses are usually named
        return {"__typename": "StatusContext", "context": name, "state": state, "targetUrl": url}
    done = state != "PENDING"
    status = {
        "status": "COMPLETED" if done else "IN_PROGRESS",
        "conclusion": state if done else None,
    }
    return {"__typename": "CheckRun", "name": name, "detailsUrl": url, **status}


def rollup_node(pull):
    if pull.project.github.checks_hidden:
        raise failure("FORBIDDEN", "Resource not accessible by personal access token")
    if not pull.checks:
        return None
    return {
        "__typename": "StatusCheckRollup",
        "id": f"Rollup_{pull.serial}",
        "state": next((s for s in ("FAILURE", "PENDING") if s in pull.checks.values()), "SUCCESS"),
        "contexts": connection(list(pull.checks.items()), check_node),
    }


def pull_node(pull):
    def reviews(info, states=None, **paging):
        found = [r for r in pull.reviews if visible(r) and (not states or r.state in states)]
        return connection(found, functools.partial(review_node, pull))(info, **paging)

    def count(sign):
        return lambda _: sum((patch or "").count("\n" + sign) for patch in pull.patches().values())

    verdicts = [r.state for r in pull.reviews if r.state in ("APPROVED", "CHANGES_REQUESTED")]
    threads = [thread for thread in pull.threads if visible(thread.comments[0].review)]
    commit = {"oid": pull.head, "statusCheckRollup": lambda _: rollup_node(pull)}
    return said(pull, pull) | {
        "__typename": "PullRequest",
        "url": pull.url,
        "number": pull.number,
        "title": pull.title,
        "state": pull.state,
        "isDraft": pull.draft,
        "viewerLatestReviewRequest": {"id": "Request_1"} if pull.review_requested else None,
        "reviewDecision": verdicts[-1] if verdicts else None,
        "updatedAt": pull.at,
        "headRefName": pull.branch,
        "headRefOid": pull.head,
        "headRepository": {"nameWithOwner": pull.source.path},
        "isCrossRepository": pull.source is not pull.project,
        "baseRefName": pull.base_branch,
        "baseRefOid": pull.base,
        "changedFiles": lambda _: len(pull.patches()),
        "additions": count("+"),
        "deletions": count("-"),
        "labels": connection(pull.labels, lambda name: {"name": name}),
        "commits": connection([commit], lambda found: {"commit": found}),
        "comments": connection(pull.conversation, functools.partial(said, pull)),
        "reviews": reviews,
        "reviewThreads": connection(threads, functools.partial(thread_node, pull)),
    }


class Root:
    """The fields of Query and Mutation."""

    def __init__(self, github):
        self.github = github

    def repository(self, _, owner, name):
        project = self.github.find(f"{owner}/{name}")
        if project is None:
            message = f"Could not resolve to a Repository with the name '{owner}/{name}'."
            raise failure("NOT_FOUND", message)

        def one(_, number):
            if number not in project.pulls:
                message = f"Could not resolve to a PullRequest with the number of {number}."
                raise failure("NOT_FOUND", message)
            return pull_node(project.pulls[number])

        def many(info, states, headRefName=None, **paging):
            found = [p for p in project.pulls.values() if headRefName in (None, p.branch)]
            found = sorted((p for p in found if p.state in states), key=lambda p: p.at)
            return connection(found[::-1], pull_node)(info, **paging)

        return {"nameWithOwner": project.path, "pullRequest": one, "pullRequests": many}

    def _find(self, id):
        for project in self.github.projects.values():
            for pull in project.pulls.values():
                comments = [comment for thread in pull.threads for comment in thread.comments]
                for item in (pull, *pull.reviews, *pull.threads, *comments):
                    if item.id == id.replace("Rollup", "Pull"):
                        return pull, item
        raise failure("NOT_FOUND", f"Could not resolve to a node with the global id of '{id}'")

    def _mine(self, id):
        pull, item = self._find(id)
        if self.github.read_only or item.author != ME:
            raise failure("FORBIDDEN", "Resource not accessible by personal access token")
        return pull, item

    def node(self, _, id):
        pull, item = self._find(id)
        if item is pull:
            return rollup_node(pull) if id.startswith("Rollup") else pull_node(pull)
        return (review_node if id.startswith("Review") else thread_node)(pull, item)

    def addPullRequestReviewThread(self, _, input):
        pull, review = self._mine(input["pullRequestReviewId"])
        line, start, side = input.get("line"), input.get("startLine"), input["side"]
        if (input["subjectType"] == "LINE") != (line is not None):
            raise Refused("A thread on lines needs a line, and one on a file takes none")
        try:
            pull.hunk_for(review.commit, input["path"], side, start, line)
        except Refused:
            return {}  # success, yet the comment is gone
        if not self.github.swallows(input["body"]) and (not start or input["startSide"] == side):
            pull.add_thread(review, input["body"], input["path"], line, start, side)
        return {}

    def addPullRequestReviewThreadReply(self, _, input):
        pull, review = self._mine(input["pullRequestReviewId"])
        pull.add_reply(review, self._find(input["pullRequestReviewThreadId"])[1], input["body"])
        return {}

    def updatePullRequestReviewComment(self, _, input):
        pull, comment = self._mine(input["pullRequestReviewCommentId"])
        comment.body = pull.stored(input["body"])
        return {}

    def deletePullRequestReviewComment(self, _, input):
        pull, comment = self._mine(input["id"])
        pull.delete([comment])
        return {}

    def deletePullRequestReview(self, _, input):
        pull, review = self._mine(input["pullRequestReviewId"])
        if review.state != "PENDING":
            raise Refused("Can not delete a non-pending pull request review")
        pull.delete(pull.comments_of(review))
        pull.reviews.remove(review)
        return {}
