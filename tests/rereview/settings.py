"""Random lists of records, in several formats, whose attributes hop between siblings."""

import itertools

STYLES = [
    "toml",
    "ini",
    "stanzas",
    "json",
    "json by host",
    "unparted",
    "calls",
    "xml",
    "yaml",
    "nested yaml",
    "decorators",
]
VALUES = {
    "debug": ["true", "false"],
    "version": ['"1.0.0"', '"1.1.0"', '"0.9.0"', '"2.0.0"'],
    "role": ['"administrator"', '"viewer"', '"editor"'],
    "source": [f'"registry+https://{host}.example.com/{"index/" * 8}"' for host in "abc"],
    "retries": ["1", "3", "10"],
}


def edited_records(chance, style):
    """The lines before and after, each as (what identifies it, its text)."""
    names = (f"service_{number}" for number in itertools.count())

    def attributes():
        keys = chance.sample(list(VALUES), chance.randint(1, 4))
        return {key: chance.choice(VALUES[key]) for key in keys}

    records = [(next(names), attributes()) for _ in range(chance.randint(2, 5))]
    before = _lines(records, style)
    (_, giver), (_, taker) = chance.sample(records, 2)
    if chance.random() < 0.4:
        taker = attributes()
        records.insert(chance.randint(0, len(records)), (next(names), taker))
    for key in chance.sample(list(giver), min(len(giver), chance.randint(1, 2))):
        taker[key] = giver[key]
        if chance.random() < 0.5:
            del giver[key]
        else:
            giver[key] = chance.choice([value for value in VALUES[key] if value != giver[key]])
    return before, _lines(records, style)


def _lines(records, style):
    head, setting, tail = {
        "toml": (["[[package]]", 'name = "NAME"'], "KEY = VALUE", [""]),
        "ini": (["[NAME]"], "KEY = VALUE", [""]),
        "stanzas": (["Package: NAME"], "KEY: VALUE", [""]),
        "json": (["  {"], '    "KEY": VALUE,', ['    "name": "NAME"', "  },"]),
        "json by host": (["  {", '    "host": "NAME",'], '    "KEY": VALUE,', ["  },"]),
        "unparted": (["name = NAME"], "KEY = VALUE", []),
        "calls": (["    Service(", '        "NAME",'], "        KEY=VALUE,", ["    ),"]),
        "xml": (["<service>", "  <id>NAME</id>"], "  <KEY>VALUE</KEY>", ["</service>"]),
        "yaml": (["  - name: NAME"], "    KEY: VALUE", []),
        "nested yaml": (["NAME:", "  options:"], "    KEY: VALUE", []),
        "decorators": ([], "@KEY(VALUE)", ["def NAME(request):", "    return serve(NAME)", ""]),
    }[style]
    lines = [("top", text) for text in {"json": ["["], "yaml": ["steps:"]}.get(style[:4], [])]
    for name, attributes in records:
        settings = [setting.replace("KEY", k).replace("VALUE", v) for k, v in attributes.items()]
        lines += [((name, text), text.replace("NAME", name)) for text in head + settings + tail]
    return lines + [("end", "]")] * style.startswith("json")
