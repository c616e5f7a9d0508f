"""The user's preferences."""

from collections.abc import Mapping

from msgspec import Struct

from gitreview.errors import BadOption, UnknownPreference, nearest, pasteable
from gitreview.store import preferences as stored

_SWITCH = ["on", "off"]
_SPELLINGS = {"true": "on", "yes": "on", "1": "on", "false": "off", "no": "off", "0": "off"}
_HIGHEST_PORT = 65535


class Preference(Struct, frozen=True):
    name: str
    value: str
    default: str
    about: str
    choices: list[str] = []


_KNOWN = [
    Preference(name, default, default, about, choices)
    for name, default, about, choices in [
        ("wrap", "on", "Wrap long lines instead of panning", _SWITCH),
        ("sticky", "on", "Pin the enclosing function above the diff", _SWITCH),
        ("panel", "on", "Show the thread panel when there is room", _SWITCH),
        ("split", "off", "Show old and new side by side", _SWITCH),
        ("hideReviewed", "off", "Leave files that are read out of the tree", _SWITCH),
        ("hideSettled", "off", "Leave settled threads out", _SWITCH),
        ("newestFirst", "off", "List the newest threads first", _SWITCH),
        ("hold", "off", "Hold the viewer's comments until they are released", _SWITCH),
        ("remarks", "on", "Show the pull request's own threads", _SWITCH),
        ("mouse", "on", "Use the mouse", _SWITCH),
        ("whitespace", "on", "Show changes that are only white space", _SWITCH),
        ("theme", "auto", "Colours for a dark or a light background", ["auto", "dark", "light"]),
        ("mcpPort", "7457", "The port that the viewer serves MCP on; 0 for any free one", []),
    ]
]


def list_preferences(keys: Mapping[str, str]) -> list[Preference]:
    """`keys` has the default keys of the viewer's actions. A bad stored value is ignored."""
    values = stored.read()
    bindings = [
        Preference(f"key.{name}", key, key, f"Keys for {name}") for name, key in keys.items()
    ]
    return [
        _with(known, _understood(known, values.get(known.name.lower())) or known.default)
        for known in [*_KNOWN, *bindings]
    ]


def get_preference(name: str, keys: Mapping[str, str]) -> Preference:
    every = list_preferences(keys)
    for preference in every:
        if preference.name.lower() == name.lower():
            return preference
    raise UnknownPreference(
        f"There is no preference called {name}.",
        "Run `adiff config list` for their names.",
        known=nearest(name, (preference.name for preference in every)),
    )


def set_preference(name: str, value: str, keys: Mapping[str, str]) -> Preference:
    known = get_preference(name, keys)
    understood = _understood(known, value)
    if understood is None:
        takes = " or ".join(known.choices) or ("a port" if known.name == "mcpPort" else "keys")
        example = pasteable(
            "adiff", "config", "set", "--name", known.name, "--value", known.default
        )
        raise BadOption(f"{known.name} takes {takes}, not {value!r}.", f"For example, {example}.")
    stored.write(known.name, understood)
    return _with(known, understood)


def _understood(known: Preference, value: str | None) -> str | None:
    value = (value or "").strip()
    if known.choices:
        choice = _SPELLINGS.get(value.lower(), value.lower())
        return choice if choice in known.choices else None
    if known.name == "mcpPort":
        is_port = value.isascii() and value.isdigit() and len(value) <= 5
        return value if is_port and int(value) <= _HIGHEST_PORT else None
    return value if value and value.isprintable() else None


def _with(known: Preference, value: str) -> Preference:
    return Preference(known.name, value, known.default, known.about, known.choices)
