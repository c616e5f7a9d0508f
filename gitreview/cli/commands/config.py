from gitreview.actions import preferences
from gitreview.actions.preferences import Preference
from gitreview.cli.catalog import Call, Option, command
from gitreview.errors import BadOption
from gitreview.tui.commands import keymap

_NAME = Option("name", "As `config list` names it", required=True, value="NAME")


@command(
    "config list",
    "List the preferences",
    group="set up",
    key="preferences",
    payload=list[Preference],
    addresses="nothing",
)
def list_preferences(call: Call) -> list[Preference]:
    return preferences.list_preferences(keymap.DEFAULTS)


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
    return preferences.get_preference(name, keymap.DEFAULTS)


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
    known = preferences.get_preference(name, keymap.DEFAULTS)
    action = known.name.removeprefix("key.")
    if action != known.name and (problem := keymap.problem(action, value)):
        raise BadOption(problem, "Give one or more keys, separated by spaces, or `none`.")
    return preferences.set_preference(name, value, keymap.DEFAULTS)
