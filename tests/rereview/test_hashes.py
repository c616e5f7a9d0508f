"""The stored hashes: their exact form, and what they find without the blob."""

import random

import pytest

from gitreview.diff.outline import Outline
from gitreview.review.anchors import HashedFile, Span, fingerprint
from tests.rereview import guards
from tests.rereview.programs import content, edited_program
from tests.rereview.settings import STYLES, edited_records
from tests.support.repos import numbered

FILE = numbered(30).encode()


def found(old, start, end, new):
    return HashedFile(Outline(new)).find(fingerprint(old, start, end), end - start + 1)


def test_the_format_is_as_documented():
    prices = b"".join(b"total += price(%d)\n" % number for number in range(1, 31))
    assert fingerprint(prices, 10, 11) == "1.s._Qcpto.zihE..b6MDkN.AA"


def test_the_definitions_in_the_hashes_go_by_indentation_alone():
    source = b'def usage():\n    text = """\nOptions\n"""\n    return text\n'
    assert fingerprint(source, 5, 5).endswith(".AA")  # as for a line in no definition


def test_indentation_line_ends_and_a_byte_order_mark_do_not_count():
    saved = b"\xef\xbb\xbf" + FILE.replace(b"\n", b"\r\n").replace(b"line", b"\tline")
    assert fingerprint(saved, 1, 2) == fingerprint(FILE, 1, 2)


def test_a_short_secret_has_many_equally_good_guesses():
    def hashes(pin):
        return fingerprint(b"a\nb\nc\npin = %06d\nd\ne\nf\n" % pin, 4, 4)

    secret = hashes(123456)
    assert sum(hashes(pin) == secret for pin in range(100_000, 140_000)) > 5


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (b"line 1\n", b"a\nb\nline 1\n", Span(12, 12, edited=False)),
        (b"line 9\n", b"nine\n", Span(10, 10, edited=False)),
        (b"line 10\n", b"ten\nand more\n", Span(10, 11, edited=True)),
        (b"line 10\n", b"", None),
        (b"line 30\n", b"line 30\n" + FILE, None),
    ],
    ids=["shifted", "neighbour edited", "edited", "deleted", "doubled"],
)
def test_line_ten(old, new, expected):
    assert found(FILE, 10, 10, FILE.replace(old, new, 1)) == expected


def test_lines_that_had_a_twin_are_never_found():
    twice = numbered(100).encode() * 2
    assert found(twice, 50, 50, twice[len(twice) // 2 :]) is None


def test_a_long_selection_fits_and_is_checked_to_its_end():
    long = numbered(3000).encode()
    assert len(fingerprint(long, 100, 2900)) <= 1024
    assert found(long, 100, 2900, b"top\n" + long) == Span(101, 2901, edited=False)
    assert found(long, 100, 2900, long.replace(b"line 2000\n", b"x\n")) == Span(100, 2900, True)


@pytest.mark.parametrize(
    "hashes", ["", "2.s.....", "1.s.....", "1.s.A....", "1.s..é1...", "1.s..AA.AA.."]
)
def test_hashes_of_another_form_find_nothing(hashes):
    assert HashedFile(Outline(FILE)).find(hashes, 1) is None


def test_a_line_that_is_filled_in_is_not_found_under_a_new_twin_of_its_neighbour():
    entry, last = b'msgid "%s"\nmsgstr "%s"\n\n', b'msgid "Save the document"\nmsgstr "Oui"\n'
    new = entry % (b"Cancel the order", b"Annuler") + entry % (b"Delete it", b"") + last
    assert found(entry % (b"Cancel the order", b"") + last, 2, 2, new) is None


def test_a_neighbour_from_below_does_not_name_the_block_above():
    rules = b".header {\n  color: %s\n}\n\n.footer {\n  color: %s\n}\n"
    red = b"red;\n  z-index: 9999;"
    assert found(rules % (red, b"blue;"), 2, 2, rules % (b"blue;", red)) is None


@pytest.mark.parametrize(
    ("make", "style", "least"),
    [
        (edited_program, "braces", 2000),
        *((edited_records, style, 300) for style in STYLES),
        *((guards.edited_guards, style, 200) for style in guards.STYLES),
    ],
)
def test_seeded_edits_leave_no_line_on_a_look_alike(make, style, least):
    placed, wrong = 0, []
    for seed in range(150):
        before, after = make(random.Random(seed), style)
        old, new = content(before), HashedFile(Outline(content(after)))
        for number, (identity, text) in enumerate(before, 1):
            span = new.find(fingerprint(old, number, number), 1)
            if text and span and not span.edited:
                placed += 1
                if after[span.start - 1][0] != identity:
                    wrong.append((seed, number))
    assert wrong == []
    assert placed > least
