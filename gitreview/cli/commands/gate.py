from gitreview.actions import gate
from gitreview.actions.gate import Check
from gitreview.cli.catalog import Call, command


@command(
    "review check",
    "Pass only when every thread is settled and a person has read every file",
    group="share",
    example="--base main",
    key="check",
    payload=Check,
)
def check(call: Call) -> Check:
    return gate.check(call.session)
