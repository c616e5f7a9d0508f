"""Properties of the parts that need no terminal."""

from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from gitreview.diff.files import FileChange
from gitreview.diff.lines import diff_hunks
from gitreview.diff.words import changed_words, pair_lines
from gitreview.text import visible
from gitreview.tui import tree
from gitreview.tui.diffs.content import Content
from gitreview.tui.diffs.rows import Code, Gap, code_rows
from gitreview.tui.terminal.keys import Decoder, Key, Mouse, Paste
from gitreview.tui.text import markdown
from gitreview.tui.text.cells import cut, plain, width_of, wrap
from gitreview.tui.text.editor import Editor

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)
PIECES = [*"ab 漢🙂*_`|>-[]()#\n\t\x1b", "e\u0301", "```", "```py\n", "**", "1. ", "\u202e"]
texts = st.lists(st.sampled_from(PIECES), max_size=60).map("".join)
files = st.lists(st.sampled_from([b"a\n", b"b b\n", b" b b\n", b"c\n", b"}\n", b"\n"]), max_size=30)


def marks(old, new):
    ranges = changed_words(old, new)
    return [[text[a:b] for a, b in found] for text, found in zip((old, new), ranges, strict=True)]


def test_changed_words():
    assert marks("x = total(a, b)", "x = sum(a, c)") == [["total", "b"], ["sum", "c"]]
    assert marks("say one two now", "say three four now") == [["one two"], ["three four"]]
    assert marks("日本語です", "日本人です") == [["語"], ["人"]]
    assert marks("  go()", "      go()") == [[], ["    "]]
    assert marks("  go(1)", "      go(2)") == [["1"], ["2"]]


def test_lines_are_paired_with_what_they_became_however_far_down():
    old = [f"value_{n} = compute_{n}(left_{n}, 1)" for n in range(300)]
    new = ["# unrelated words here"] * 60 + [line.replace(", 1)", ", 2)") for line in old]
    assert pair_lines(old, new) == [(n, n + 60) for n in range(300)]
    assert pair_lines(["import os", "x"], ["return total + tax", "y"]) == []


@seeded
@given(files, files, st.integers(1, 4), st.booleans(), st.booleans())
def test_rows_show_every_change_once_and_account_for_every_line(old, new, around, split, spaces):
    change = FileChange("f", None, "modified", "1", "2", "100644", "100644", 0, 0, False)
    sides = b"".join(old), b"".join(new)
    content = Content(change, *sides, diff_hunks(*sides))
    edits = content.shown_edits(spaces)
    rows = code_rows(content, edits, [(c - around, d + around) for *_, c, d in edits], split)
    olds, news = [], []
    for row in rows:
        if isinstance(row, Gap):
            olds += range(len(olds) + 1, len(olds) + 1 + row.end - row.start)
            news += range(row.start + 1, row.end + 1)
        else:
            olds += [row.old] * bool(row.old)
            news += [row.new] * bool(row.new)
    assert (olds, news) == ([*range(1, len(old) + 1)], [*range(1, len(new) + 1)])
    for row in rows:
        if isinstance(row, Code) and not row.edit:
            before, after = old[row.old - 1], new[row.new - 1]
            assert before == after if spaces else before.split() == after.split()


@seeded
@given(texts, st.integers(2, 30), st.integers(0, 20))
def test_wrapping_drops_nothing_and_nothing_is_too_wide(text, width, start):
    line = [(part, "") for part in visible(text).replace("\t", "").split("\n")]
    rows = wrap(line, width)
    assert "".join(map(plain, rows)) == plain(line)
    assert max(map(width_of, rows)) <= width
    assert width_of(cut(line, start, width)) == max(min(width_of(line) - start, width), 0)


@seeded
@given(texts, st.integers(20, 60))
def test_markdown_fits_and_holds_no_control_character(text, width):
    for row in markdown.render(text, width):
        assert width_of(row) <= width and plain(row).isprintable()


def test_markdown_leaves_identifiers_alone_and_shows_where_a_link_goes():
    (row,) = markdown.render("snake_case_name, 2*3*4, *this* and [here](https://a.example)", 80)
    assert plain(row) == "snake_case_name, 2*3*4, this and here (https://a.example)"


@seeded
@given(texts, st.lists(st.sampled_from(["left", "up", "down", "ctrl+k", "ctrl+t", "alt+b", "x"])))
def test_the_caret_stays_in_the_box_and_undo_restores_the_text(text, keys):
    editor = Editor(text, multiline=True)
    editor.width = 9
    for key in keys:
        editor.press(key)
        row, column = editor.caret_cell()
        assert 0 <= row < len(editor.rows()) and 0 <= column < editor.width
    for _ in keys:
        editor.press("ctrl+_")
    assert editor.text == text


@seeded
@given(st.sets(st.integers(1, 50)))
def test_input_means_the_same_wherever_it_is_cut(cuts):
    data = "é\x1b[200~a\r\x1b[Aq漢\x1b[201~\x1b[<0;3;4M\x1b[A\x1bb\x13".encode()
    decoder, edges = Decoder({"\x1b[A": "KEY_UP"}.get), [0, *sorted(cuts), None]
    pieces = (data[start:end] for start, end in pairwise(edges))
    assert [event for piece in pieces for event in decoder.feed(piece)] == [
        *(Key("é"), Paste("a\r\x1b[Aq漢"), Mouse("press", 2, 3)),
        *(Key("up"), Key("alt+b"), Key("ctrl+s")),
    ]


@seeded
@given(st.sets(st.lists(st.sampled_from(["a", "A", "a-b", "b"]), max_size=3).map(tuple)))
def test_the_tree_lists_every_file_under_its_own_folders(folders):
    paths = sorted(("/".join([*folder, "f.py"]) for folder in folders), key=tree.reading_order)
    above, found = [], []
    for node in tree.nodes(paths, ()):
        above[node.depth :] = [node.label]
        found += [] if node.files else ["".join(above)]
    assert sorted(found) == sorted(paths)
