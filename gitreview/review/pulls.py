"""A pull request as GitHub last described it. All of its text is other people's input."""

from typing import Literal

from msgspec import Struct

from gitreview.review.values import ObjectId, Side

Verdict = Literal["comment", "approve", "request-changes"]
CheckState = Literal["passed", "failed", "running", "skipped"]


class Repository(Struct, frozen=True):
    """A repository on a forge, in lower case: GitHub's names ignore case."""

    host: str
    owner: str
    name: str

    @property
    def path(self) -> str:
        return f"{self.owner}/{self.name}"

    def __str__(self) -> str:
        return f"{self.host}/{self.path}"


class PullAddress(Struct, frozen=True):
    repository: Repository
    number: int

    def __str__(self) -> str:
        """Also the name of a fork's review. No branch's name has a colon."""
        return f"pr:{self.repository}/{self.number}"

    @classmethod
    def parse(cls, name: str) -> "PullAddress | None":
        parts = name.removeprefix("pr:").split("/")
        if not name.startswith("pr:") or len(parts) != 4 or not parts[3].isdecimal():
            return None
        return cls(Repository(*parts[:3]), int(parts[3]))


class PullSummary(Struct, frozen=True, rename="camel"):
    host: str
    repository: str  # owner/name of the base repository
    number: int
    title: str
    url: str
    state: Literal["open", "closed", "merged"]
    draft: bool
    author: str
    mine: bool  # the token's user opened it
    review_requested: bool  # of the token's user
    decision: Literal["approved", "changes-requested", "review-required"] | None
    checks_state: CheckState | None
    labels: list[str]
    branch: str
    head: str
    head_repository: str | None  # None where the fork was deleted
    fork: bool
    base_branch: str
    base: str
    files: int
    added: int
    removed: int
    updated_at: str


class Check(Struct, frozen=True):
    name: str
    state: CheckState
    url: str | None


class Post(Struct, frozen=True):
    """Something that somebody said on a pull request."""

    author: str
    body: str
    at: str
    url: str
    mine: bool
    kind: Literal["comment", "review"] = "comment"
    verdict: Verdict | Literal["dismissed"] | None = None


class Pull(PullSummary, frozen=True):
    body: str
    checks: list[Check]
    conversation: list[Post]  # comments and review summaries, oldest first
    fetched_at: str


class PullThread(Struct, frozen=True, rename="camel"):
    """A thread on a file. An outdated one has the lines that it was written on."""

    node: str
    path: str
    side: Side
    start: int | None
    end: int | None
    outdated: bool
    resolved: bool
    snippet: str | None
    posts: list[Post]


class Snapshot(Struct, frozen=True, rename="camel"):
    """What is remembered of a pull request for working offline."""

    address: PullAddress
    pull: Pull
    threads: list[PullThread]
    fork_point: ObjectId | None  # set once its commits have been fetched
