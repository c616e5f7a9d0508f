"""Seeded edits with a known effect on every line. No comment may end up current on another line."""

import random

import pytest

from gitreview.diff.linemap import LineMap
from gitreview.diff.outline import Outline
from gitreview.review.placement import place_lines
from tests.rereview import guards
from tests.rereview.programs import content, edited_program
from tests.rereview.settings import STYLES, edited_records

ROUNDS = 400


def edited_list(chance, _):
    """No indentation, three texts for most lines, and one edit to each stretch of them."""
    before, after = [], []
    for section in range(chance.randint(1, 5)):
        old = [(object(), chance.choice("ab}")) for _ in range(chance.randint(1, 12))]
        new, at = list(old), chance.randrange(len(old))
        if chance.random() < 0.5:
            del new[at : at + chance.randint(0, 3)]
        else:
            new[at:at] = [(object(), chance.choice("ab}")) for _ in range(chance.randint(1, 3))]
        title = (section, f"section {section} of a list in which most lines are alike")
        before, after = [*before, title, *old], [*after, title, *new]
    return before, after


def outcomes(make, style, seeds):
    """For each line with text: its seed, where it truly is, and where it is shown as current."""
    for seed in seeds:
        before, after = make(random.Random(seed), style)
        lines = LineMap(Outline(content(before)), Outline(content(after)))
        truth = {identity: number for number, (identity, _) in enumerate(after, 1)}
        for number, (identity, text) in enumerate(before, 1):
            span = place_lines(lines, number, number)
            if span:
                assert 1 <= span.start <= span.end <= len(after)
            if text:
                shown = span.start if span and not span.edited else None
                yield (seed, number), truth.get(identity), shown


@pytest.mark.parametrize(
    ("make", "style", "least"),
    [
        (edited_program, "braces", 0.9),
        (edited_program, "indents", 0.9),
        (edited_list, None, 0.7),
        *((edited_records, style, 0.7) for style in STYLES),
        *((guards.edited_guards, style, 0.9) for style in guards.STYLES),
    ],
)
def test_no_line_is_placed_on_a_look_alike(make, style, least):
    found = list(outcomes(make, style, range(ROUNDS)))
    assert [case for case in found if case[2] not in (None, case[1])] == []
    surviving = [shown for _, truth, shown in found if truth]
    assert sum(shown is not None for shown in surviving) > least * len(surviving)
