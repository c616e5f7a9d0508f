from gitreview.actions.pull_requests import pulls
from gitreview.cli.catalog import Call, Option, command
from gitreview.errors import pasteable
from gitreview.review.pulls import Pull, PullSummary

CACHED = Option("cached", "Give what was last read, without asking GitHub", "flag")
NUMBER = Option(
    "number",
    "The pull request (default: the one in view, or the branch's)",
    "number",
    between=(1, 999_999_999),
)


@command(
    "pr list",
    "List the open pull requests, the last updated first",
    Option("limit", f"At most this many (default: {pulls.LISTED})", "number", between=(1, 10_000)),
    CACHED,
    group="pull request",
    example="--fields number,title,author",
    key="pulls",
    payload=list[PullSummary],
    addresses="repository",
)
def list_pulls(call: Call, limit: int | None, cached: bool) -> list[PullSummary]:
    if not cached:
        return pulls.list_pulls(call.store, limit or pulls.LISTED)
    if (found := pulls.cached_pulls(call.store)) is None:
        raise pulls.never_read(pasteable("adiff", "pr", "list", "--repo", call.store.repo.folder))
    return found[:limit]


@command(
    "pr show",
    "Show a pull request's description, labels, checks and conversation",
    NUMBER,
    CACHED,
    group="pull request",
    example="--number 7",
    key="pull",
    payload=Pull,
)
def show(call: Call, number: int | None, cached: bool) -> Pull:
    if not cached:
        return pulls.show_pull(call.session, number)
    if (found := pulls.cached_pull(call.session, number)) is None:
        numbered = ["--number", str(number)] if number else []
        raise pulls.never_read(call.session.command("pr", "show", *numbered))
    return found
