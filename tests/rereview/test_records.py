"""A line is changed in one record while a sibling gains its text. The comment stays behind."""

import pytest

from gitreview.diff.outline import Outline
from gitreview.review.anchors import HashedFile, fingerprint
from tests.rereview.test_comments import standing

LONG = '@permission_required("billing.change_invoice", raise_exception=True, login_url=LOGIN)\n'


def objects(*records):
    return "[\n" + ",\n".join(" {\n  " + ",\n  ".join(each) + "\n }" for each in records) + "\n]\n"


def views(first="", third=None):
    both = first + "def a(x):\n    return 1\n\n\ndef b(x):\n    return 2\n"
    return both + (f"\n\n{third}def c(x):\n    return 3\n" if third else "")


PACKAGES = '[[package]]\nname = "a"\nversion = "%s"\n\n[[package]]\nname = "b"\nversion = "%s"\n'
SECTIONS = '[staging]\nhost = "s"\ndebug = %s\n\n[production]\nhost = "p"\ndebug = %s\n'
MAPPINGS = "staging:\n  host: s\n  debug: %s\nproduction:\n  host: p\n  debug: %s\n"
STEPS = "steps:\n  - name: build\n    run: make\n%s  - name: test\n    run: pytest\n%s"
LENIENT = "    continue-on-error: true\n"
RETURNS = "def a(x):\n    log(x)\n    return %s\n\ndef b(x):\n    save(x)\n    return %s\n"
BRANCHES = "def f(user):\n    if user.is_admin:\n        %s\n    else:\n        %s\n    done()\n"
OPEN = "func A() error {\n\tx, err := open()\n\tif err != nil {\n\t\t%s\n\t}\n\treturn use(x)\n}\n"
MUST = "\nfunc MustA() {\n\terr := A()\n\tif err != nil {\n\t\tpanic(err)\n\t}\n}\n"
POLL = "def f():\n    a = fetch(url)\n%s    b = parse(a)\n    c = store(b)\n%s    return c\n"
A, B, ADMIN = '"name": "a"', '"name": "b"', '"role": "administrator"'
YES, NO = '"admin": true', '"admin": false'

# Before, the commented line, after, and the line that replaced it.
HOPS = {
    "toml": (PACKAGES % ("1.0.0", "0.9.0"), 3, PACKAGES % ("1.1.0", "1.0.0"), 3),
    "ini": (SECTIONS % ("true", "false"), 3, SECTIONS % ("false", "true"), 3),
    "yaml flipped": (MAPPINGS % ("true", "false"), 3, MAPPINGS % ("false", "true"), 3),
    "yaml step": (STEPS % (LENIENT, ""), 4, STEPS % ("", LENIENT), None),
    "json added": (objects([A, ADMIN]), 4, objects([A, '"role": "viewer"'], [B, ADMIN]), 4),
    "json flipped": (objects([A, YES], [B, NO]), 4, objects([A, NO], [B, YES]), 4),
    "json removed": (objects([A, YES], [B]), 4, objects([A], [B, YES]), None),
    "record deleted": ("[a]\ndebug = 1\n[b]\nx = 2\n", 2, "[b]\nx = 2\n[c]\ndebug = 1\n", None),
    "decorator": (views("@login_required\n"), 1, views(third="@login_required\n"), None),
    "long decorator": (views(LONG), 1, views(third=LONG), None),
    "returns": (RETURNS % ("None", "x"), 3, RETURNS % ("x", "None"), 3),
    "branches": (BRANCHES % ("allow()", "refuse()"), 3, BRANCHES % ("refuse()", "allow()"), 3),
    "new function": (OPEN % "panic(err)", 4, OPEN % "return err" + MUST, 4),
    "new block": (
        POLL % ("    time.sleep(10)\n", ""),
        3,
        POLL % ("", "    while busy():\n        time.sleep(10)\n"),
        None,
    ),
}


@pytest.mark.parametrize("case", HOPS)
def test_the_comment_is_on_what_replaced_its_line_or_nowhere(repo, case):
    before, line, after, replacement = HOPS[case]
    repo.write({"records": before})
    repo.comment("This one.", "records", line)
    repo.write({"records": after})
    assert standing(repo) == (replacement and ("records", replacement, replacement), True, "lines")


@pytest.mark.parametrize("case", HOPS)
def test_the_hashes_alone_do_not_follow_it_either(case):
    before, line, after, replacement = HOPS[case]
    span = HashedFile(Outline(after.encode())).find(fingerprint(before.encode(), line, line), 1)
    assert span is None or (span.start, span.edited) == (replacement, True)


def test_a_long_line_does_not_hop_to_another_file(repo):
    repo.write({"one.py": views(LONG)})
    repo.comment("This one.", "one.py", 1)
    repo.write({"one.py": views(), "two.py": LONG + "def c(x):\n    return 3\n"})
    assert standing(repo) == (None, True, "lines")


@pytest.mark.parametrize(
    ("before", "line", "after", "now"),
    [
        (objects([A, YES], [B, NO]), 4, objects([B, NO], [A, YES]), 8),
        (SECTIONS % (1, 0), 3, SECTIONS.replace("staging", "preview") % (1, 0), 3),
        (views("@cache\n"), 1, views("@cache\n@traced\n").replace("a(x)", "a(x, y)"), 1),
    ],
    ids=["reordered", "renamed", "signature edited"],
)
def test_a_line_goes_with_its_own_record(repo, before, line, after, now):
    repo.write({"records": before})
    repo.comment("This one.", "records", line)
    repo.write({"records": after})
    assert standing(repo) == (("records", now, now), False, "file")
