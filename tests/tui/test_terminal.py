import os
import signal
import sys
import termios

import pytest

from gitreview.tui.terminal.theme import contrast
from tests.support.repos import ADIFF, every_byte, numbered
from tests.tui.driver import Terminal

WHITE, BLACK = (255, 255, 255), (0, 0, 0)


def assert_restored(viewer):
    assert termios.tcgetattr(viewer.slave) == viewer.modes_before
    for mode in (b"1049", b"2004", b"1002", b"1006"):
        assert (
            viewer.output.rfind(b"\x1b[?%sl" % mode) > viewer.output.rfind(b"\x1b[?%sh" % mode) > 0
        )
    for mode in (b"25", b"7"):
        assert (
            viewer.output.rfind(b"\x1b[?%sh" % mode) > viewer.output.rfind(b"\x1b[?%sl" % mode) > 0
        )


@pytest.fixture
def commented_code(repo):
    repo.git("checkout", "-q", "main")
    repo.commit({"a.py": "def f():\n    return 1  # the usual case\nplain = 'text'\n"})
    repo.write({"a.py": "def f():\n    return 1  # the special case\nplain = 'text'\n"})
    return repo


@pytest.mark.parametrize("ending", ["keys", signal.SIGTERM, signal.SIGHUP, signal.SIGINT])
def test_the_terminal_is_restored_and_the_text_kept_however_it_ends(repo, view, ending):
    viewer = view(repo)
    viewer.press("c k e p t")
    viewer.see("│ kept")
    if ending == "keys":
        viewer.press("ctrl+c ctrl+c")
    else:
        viewer.process.send_signal(ending)
    assert viewer.finish() == 0
    assert_restored(viewer)
    view(repo).see("half typed", "kept")


def test_the_terminal_is_restored_after_an_exception(repo):
    broken = (
        "from gitreview.tui.commands import selecting; selecting.selected_lines = None;"
        "from gitreview.__main__ import main; main()"
    )
    with Terminal([sys.executable, "-c", broken], repo.path) as viewer:
        viewer.see("+ changed 10")
        viewer.press("c")
        assert viewer.finish() == 1
        assert_restored(viewer)
        assert b'"Unexpected"' in viewer.output.rpartition(b"\x1b[?1049l")[2]


def test_ctrl_z_gives_the_terminal_to_the_shell_and_fg_takes_it_back(repo):
    script = f"set -m; '{ADIFF}'; echo stopped; read line; fg"
    with Terminal(["bash", "-c", script], repo.path) as viewer:
        viewer.see("+ changed 10")
        viewer.press("] ctrl+z")
        viewer.wait(lambda: b"stopped" in viewer.output, "the shell")
        assert_restored(viewer)
        viewer.screen.reset()
        viewer.press("enter")
        viewer.see("+ new 1")
        viewer.press("Q")
        assert viewer.finish() == 0
        assert_restored(viewer)


def test_without_a_terminal_it_refuses(repo):
    error = repo.refused("review open")
    assert "needs a terminal" in error["message"] and "review pane" in error["suggestion"]


def test_a_terminal_that_answers_late_or_never_is_not_waited_for(repo, view):
    viewer = view(repo)
    assert viewer.output.count(b"\x1b]11;?") == 1
    assert not any(query in viewer.output for query in (b"\x1b[c", b"\x1b[6n", b"\x1bP", b"$p"))
    dark = viewer.cell("+ changed").bg
    viewer.send("\x1b]11;rgb:ffff/ffff/ffff\x07")
    viewer.wait(lambda: viewer.cell("+ changed").bg > "c" > dark, "the light theme")
    viewer.see_cursor_on("- line 10")


def test_a_resize_on_one_screen_holds_on_the_other_and_keeps_the_place(repo, view):
    repo.write({"new.py": numbered(200, "new")})
    viewer = view(repo, size=(100, 30))
    viewer.press("] : 1 5 0 enter q")
    viewer.see("To read")
    viewer.resize(60, 12)
    viewer.press("enter")
    viewer.see_cursor_on("new 150")
    viewer.wait(lambda: len(viewer.lines[2]) == 60 and "? keys" in viewer.lines[11], "the new size")
    viewer.resize(10, 3)
    viewer.see("Too small")
    viewer.resize(160, 40)
    viewer.see("Files")
    viewer.see_cursor_on("new 150")


@pytest.mark.parametrize("ground", [WHITE, BLACK, (253, 246, 227), (40, 42, 54)])
@pytest.mark.parametrize("colours", ["truecolor", ""])
def test_code_is_legible_on_any_background(commented_code, view, ground, colours):
    viewer = view(commented_code, background=ground, env={"COLORTERM": colours})
    viewer.wait(lambda: "default" not in (viewer.cell("def").fg, viewer.cell("usual").fg))
    assert viewer.cell("special").bg != viewer.cell("the special").bg != "default"
    for text in ("special", "the special", "usual", "the usual", "return", "'text'", "def"):
        cell = viewer.cell(text)
        behind = ground if cell.bg == "default" else tuple(bytes.fromhex(cell.bg))
        assert contrast(tuple(bytes.fromhex(cell.fg)), behind) >= 4.5, text
    assert (b"38;2;" in viewer.output) == bool(colours)


def test_with_sixteen_colours_changed_words_stand_out_even_in_a_comment(commented_code, view):
    viewer = view(commented_code, env={"TERM": "xterm", "COLORTERM": ""})
    viewer.wait(lambda: viewer.cell("'text'").fg != "default", "colour")
    word, rest = viewer.cell("special"), viewer.cell("the special")
    assert (word.fg, word.reverse, word.blink, rest.fg, rest.reverse) == (
        "green",
        True,
        False,
        "green",
        False,
    )
    assert b"8;5;" not in viewer.output and b"8;2;" not in viewer.output


def test_with_no_colour_everything_still_shows(commented_code, view):
    viewer = view(commented_code, env={"NO_COLOR": "1"})
    viewer.press("j")
    viewer.see_cursor_on("+     return 1")
    cells = [cell for row in viewer.screen.buffer.values() for cell in row.values()]
    assert {(cell.fg, cell.bg) for cell in cells} == {("default", "default")}
    word = viewer.cell("special")
    assert word.underscore and word.bold and not word.blink
    assert not viewer.cell("the special").underscore


def test_reading_writes_nothing_in_the_repository(repo, view):
    repo.write({"untracked.py": "text\n"})
    before = every_byte(repo.path)
    viewer = view(repo)
    viewer.press("] ] F / t e x t enter Q")
    assert viewer.finish() == 0
    # That folder held the MCP server's address.
    assert every_byte(repo.path) == {**before, repo.path / ".git/adiff": False}
    assert not [
        name
        for _, _, names in os.walk(os.environ["ADIFF_RUNTIME_DIR"])
        for name in names
        if "bell" in name
    ]
