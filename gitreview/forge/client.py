"""Requests to GitHub through PyGithub, and what each way of failing means to the user."""

import time
from collections.abc import Iterator, Mapping
from typing import Any, Self

from gitreview import __version__
from gitreview.errors import BadOption, ForgeUnavailable, pasteable
from gitreview.forge.settings import api_address, find_token
from gitreview.review.pulls import Repository

Json = dict[str, Any]
PAGE = 100
_TIMEOUT_SECONDS = 20  # GitHub gives up on a request after 10


def reason(error: ForgeUnavailable) -> object:
    return error.details.get("reason")


class Client:
    """One connection, for one thread. It repeats no request: a write may have landed."""

    def __init__(self, repository: Repository, env: Mapping[str, str]) -> None:
        self.repository = repository
        address = api_address(repository, env)
        self._token = find_token(repository.host, env)
        if not (self._token.isascii() and self._token.isprintable()):
            raise self._bad_token()
        timeout = env.get("ADIFF_GITHUB_TIMEOUT") or str(_TIMEOUT_SECONDS)
        if not (timeout.isdecimal() and 1 <= int(timeout) <= 3600):
            raise BadOption(
                "ADIFF_GITHUB_TIMEOUT is not a number of seconds from 1 to 3600.",
                "Run `unset ADIFF_GITHUB_TIMEOUT`.",
            )

        from github import Auth, Github

        # PyGithub would repeat a POST after a 502, and pause a second before each GraphQL read.
        self._requester = Github(
            auth=Auth.Token(self._token),
            base_url=address,
            timeout=int(timeout),
            user_agent=f"adiff/{__version__}",
            retry=None,
            seconds_between_requests=None,
            seconds_between_writes=None,
        ).requester

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._requester.close()

    def post(self, path: str, body: Json) -> Json:
        answer: Json = self._request("POST", path, body=body)[1]
        return answer

    def pages(self, path: str) -> Iterator[Json]:
        page, more = 1, True
        while more:
            headers, items = self._request("GET", path, query={"per_page": PAGE, "page": page})
            if not isinstance(items, list):
                raise self.garbled()
            yield from items
            page, more = page + 1, 'rel="next"' in headers.get("link", "")

    def graphql(self, document: str, variables: Json) -> Json:
        body = {"query": document, "variables": variables}
        headers, answer = self._request("POST", self._requester.graphql_url, body=body)
        if not isinstance(answer, dict):
            raise self.garbled()
        # A token without access to checks or teams still gets the rest of a query's answer.
        errors = [
            error
            for error in answer.get("errors") or ()
            if not {"statusCheckRollup", "viewerLatestReviewRequest"} & set(error.get("path") or ())
        ]
        if errors:
            raise self._graphql_failure(errors[0], headers)
        if not isinstance(data := answer.get("data"), dict):
            raise self.garbled()
        return data

    def garbled(self) -> ForgeUnavailable:
        return ForgeUnavailable(
            f"The answer from {self._requester.hostname} is not what GitHub's API gives.",
            "Check GITHUB_API_URL, and any proxy or sign-in page between you and GitHub.",
            retriable=True,
            reason="garbled",
        )

    def _request(
        self, verb: str, path: str, *, query: Json | None = None, body: Json | None = None
    ) -> tuple[Json, Any]:
        import requests
        from github import GithubException

        host = self._requester.hostname
        try:
            return self._requester.requestJsonAndCheck(verb, path, query, input=body)
        except GithubException as error:
            failure = self._failure(error.status, _said(error.data), error.headers or {})
        except requests.exceptions.SSLError:
            failure = ForgeUnavailable(
                f"The certificate of {host} could not be verified.",
                "Set REQUESTS_CA_BUNDLE to the file with your organisation's certificates.",
                reason="certificate",
            )
        except requests.Timeout:
            failure = _passing(f"{host} did not answer in time.", "timeout")
        except requests.RequestException:
            failure = ForgeUnavailable(
                f"{host} cannot be reached.",
                "Check the network, then run the command again.",
                retriable=True,
                reason="network",
            )
        except (ValueError, RuntimeError):  # cut-off JSON; a redirect to another host
            failure = self.garbled()
        # Raised out here so that no traceback carries the request, and with it the token.
        raise failure

    def _graphql_failure(self, error: Json, headers: Json) -> ForgeUnavailable:
        said, kind = str(error.get("message", "")), str(error.get("type", ""))
        if "too quickly" in said or kind.startswith("RATE_LIMIT"):
            return _rate_limited(headers)
        statuses = {"NOT_FOUND": 404, "FORBIDDEN": 403, "INSUFFICIENT_SCOPES": 403}
        passing = said.startswith("Something went wrong") or kind == "SERVICE_UNAVAILABLE"
        return self._failure(statuses.get(kind, 500 if passing else 422), said, headers)

    def _failure(self, status: int, said: str, headers: Json) -> ForgeUnavailable:
        said = said.replace(self._token, "[token]")[:500]
        limited = "rate limit" in said.lower() or "too quickly" in said or "retry-after" in headers
        if status == 401:
            return self._bad_token()
        if status == 429 or (status in (403, 422) and limited):
            return _rate_limited(headers)
        if status == 403:
            return ForgeUnavailable(
                f"The token has no permission for this on {self.repository}: {said}",
                "Use a token with the `repo` scope, or with read and write access to pull "
                "requests, and authorise it for the organisation if that uses single sign-on.",
                reason="permission",
            )
        if status == 404:
            return ForgeUnavailable(
                f"GitHub found nothing there, or hides it from this token: {said}",
                f"Check that the token can see {self.repository}, or set GH_REPO to another.",
                reason="not-found",
            )
        if status >= 500:
            return _passing(f"GitHub failed with status {status}.", "server")
        return ForgeUnavailable(
            f"GitHub refused the request: {said}",
            "Run `adiff pr show` to see the pull request as it is now.",
            reason="refused",
        )

    def _bad_token(self) -> ForgeUnavailable:
        host = self.repository.host
        return ForgeUnavailable(
            f"The token for {host} is not valid. It may have expired or been revoked.",
            f"Replace the variable that holds it, or unset that and run "
            f"{pasteable('gh', 'auth', 'login', '--hostname', host)}.",
            reason="bad-token",
        )


def _passing(message: str, why: str) -> ForgeUnavailable:
    return ForgeUnavailable(message, "Run the command again.", retriable=True, reason=why)


def _rate_limited(headers: Json) -> ForgeUnavailable:
    seconds = 60
    if (after := headers.get("retry-after", "")).isdecimal():
        seconds = int(after)
    elif headers.get("x-ratelimit-remaining") == "0":
        seconds = max(1, round(float(headers.get("x-ratelimit-reset", 0)) - time.time()))
    return ForgeUnavailable(
        "GitHub's rate limit for this token is used up.",
        f"Run the command again in {seconds} seconds.",
        retriable=True,
        reason="rate-limit",
        retryAfter=seconds,
    )


def _said(answer: object) -> str:
    """The words of an error's body. Its `errors` are strings or objects, by endpoint."""
    if not isinstance(answer, dict):
        return ""
    details = [
        detail.get("message") or detail.get("code") if isinstance(detail, dict) else detail
        for detail in answer.get("errors") or ()
    ]
    return "; ".join(str(part) for part in (answer.get("message"), *details) if part)
