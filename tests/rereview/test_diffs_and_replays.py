"""Seeded checks of the line diff against git, and of replays against edits with a known effect."""

import random

import pytest

from gitreview.diff.lines import diff_hunks, line_edits, whole_lines
from gitreview.diff.patch import count_changes, format_hunks
from gitreview.review.marks import Change, Version
from gitreview.review.replay import replay


def some_lines(chance, count, kinds):
    return [b"%d\n" % chance.randrange(kinds) for _ in range(count)]


def test_git_applies_every_diff(repo):
    chance, wanted, patch = random.Random(1), {}, b""
    for number in range(200):
        kinds = chance.choice([2, 5, 500])
        old = some_lines(chance, chance.randint(0, 120), kinds)
        new = list(old)
        for _ in range(chance.randint(1, 8)):
            at = chance.randint(0, len(new))
            new[at : at + chance.randint(0, 4)] = some_lines(chance, chance.randint(0, 4), kinds)
        before, after = (b"".join(side).replace(b"0\n", b"\n") for side in (old, new))
        before, after = (side[:-1] if chance.random() < 0.2 else side for side in (before, after))
        repo.write({str(number): before})
        wanted[str(number)] = after.decode()
        if hunks := diff_hunks(before, after):
            patch += b"--- a/%d\n+++ b/%d\n" % (number, number) + format_hunks(hunks)
    repo.git("apply", "--whitespace=nowarn", stdin=patch)
    assert {name: repo.read(name) for name in wanted} == wanted


@pytest.mark.parametrize("kinds", [1, 2, 50, 10**9])
def test_a_large_repetitive_file_gets_a_small_diff(kinds):
    chance = random.Random(kinds)
    old = some_lines(chance, 30_000, kinds)
    new = list(old)
    for at in range(500, 30_000, 1000):
        new[at : at + 1] = [b"edited\n", b"added\n"]
    assert count_changes(diff_hunks(b"".join(old), b"".join(new))) == (60, 30)


def test_unrelated_large_files_get_a_valid_diff():
    old, new = (some_lines(random.Random(seed), 9000 + seed * 3000, 3) for seed in (0, 1))
    rebuilt = list(old)
    for a, b, c, d in reversed(line_edits(old, new)):
        rebuilt[a:b] = new[c:d]
    assert rebuilt == new


def replayed(old, seen, base, current):
    versions = [Version(content, "100644") for content in (old, seen, base, current)]
    return replay(Change(*versions[:2]), Change(*versions[2:]), lambda blobs: {b: b for b in blobs})


def test_a_mark_stands_for_the_true_merge_and_for_no_other_content():
    for seed in range(300):
        chance = random.Random(seed)
        # Each part is left alone, edited by the branch or edited upstream.
        parts = []
        for number in range(chance.randint(2, 8)):
            lines = some_lines(chance, chance.randint(0, 4), 3)
            after = some_lines(chance, chance.randint(0, 4), 3)
            title = [b"part %d of the file, %s\n" % (number, n) for n in b"a b c d e f".split()]
            parts.append((chance.choice(["branch", "upstream", None]), title, lines, after))

        def version(*by, parts=parts):
            return b"".join(
                b"".join(title + (after if who in by else lines))
                for who, title, lines, after in parts
            )

        old, seen, base = version(), version("branch"), version("upstream")
        merged = version("branch", "upstream")
        assert replayed(old, seen, base, merged).stands, seed
        lines = whole_lines(merged)
        at = chance.randrange(len(lines))
        slipped, cut = [*lines[:at], b"1\n", *lines[at:]], lines[:at] + lines[at + 1 :]
        for other in {b"".join(slipped), b"".join(cut), seen, base, old} - {merged}:
            left = replayed(old, seen, base, other)
            assert (left.stands, left.content) == (False, merged), seed


def test_a_file_that_holds_the_conflict_markers_is_not_read():
    conflicted = replayed(b"a\n", b"mine\n", b"theirs\n", b"other\n").content
    left = replayed(b"a\n", b"mine\n", b"theirs\n", conflicted)
    assert not left.stands
    assert diff_hunks(left.content, conflicted)
