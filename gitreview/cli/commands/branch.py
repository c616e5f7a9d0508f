from gitreview.actions import branches
from gitreview.actions.branches import Branch, ChosenBase
from gitreview.cli.catalog import Call, Option, command


@command(
    "branch list",
    "List the branches that have something to review",
    Option("all", "List every branch", "flag", parameter="everything"),
    group="read",
    example="--fields branch,files",
    key="branches",
    payload=list[Branch],
    addresses="repository",
)
def list_branches(call: Call, everything: bool) -> list[Branch]:
    return branches.list_branches(call.store, everything=everything)


@command(
    "base set",
    "Compare the branch with this ref from now on",
    Option("base", "A branch, a tag or a commit", "name", required=True, value="REF"),
    group="read",
    example="--base main",
    key="base",
    payload=ChosenBase,
    safety="write",
)
def set_base(call: Call, base: str) -> ChosenBase:
    return branches.set_base(call.session, base)


@command(
    "base clear",
    "Go back to the stacked parent or the default branch",
    group="read",
    key="base",
    payload=ChosenBase,
    safety="write",
)
def clear_base(call: Call) -> ChosenBase:
    return branches.set_base(call.session, None)
