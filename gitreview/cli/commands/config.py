from gitreview.actions import preferences
from gitreview.actions.preferences import Preference
from gitreview.cli.catalog import Call, Option, command

_NAME = Option("name", "As `config list` names it", required=True, value="NAME")


def default_keys() -> dict[str, str]:
    return {}


@command(
    "config list",
    "List the preferences",
    group="set up",
    key="preferences",
    payload=list[Preference],
    addresses="nothing",
)
def list_preferences(call: Call) -> list[Preference]:
    return preferences.list_preferences(default_keys())


@command(
    "config get",
    "Show one preference",
    _NAME,
    group="set up",
    example="--name wrap",
    key="preference",
    payload=Preference,
    addresses="nothing",
)
def get_preference(call: Call, name: str) -> Preference:
    return preferences.get_preference(name, default_keys())


@command(
    "config set",
    "Change one preference",
    _NAME,
    Option("value", "Its new value", required=True),
    group="set up",
    example="--name split --value on",
    key="preference",
    payload=Preference,
    addresses="nothing",
    safety="write",
)
def set_preference(call: Call, name: str, value: str) -> Preference:
    return preferences.set_preference(name, value, default_keys())
