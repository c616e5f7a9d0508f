import os
import re

from tests.support.repos import Repo, numbered

CODE = '''\
class Ledger:
    def total(self):
        """Sum the entries.

{}        for entry in self: return nothing, as this is prose
{}        """
        return {}
'''


def branch(tmp_path, before, after):
    repo = Repo.init(tmp_path / "project")
    repo.commit(before)
    repo.git("checkout", "-q", "-b", "feature")
    repo.commit(after)
    return repo


def test_it_opens_on_the_first_change_of_the_current_branch(repo, view):
    viewer = view(repo)
    viewer.see("feature → main", "app.py", "- line 10", "+ changed 10", "0/2 read")
    viewer.see_cursor_on("- line 10")
    assert "line 6" not in viewer.text


def test_files_and_changes_are_stepped_through(repo, view):
    repo.write({"app.py": repo.read("app.py").replace("line 25\n", "changed 25\n")})
    viewer = view(repo)
    for keys, line in [("}", "- line 25"), ("}", "+ new 1"), ("{", "- line 25"), ("] G", "new 5")]:
        viewer.press(keys)
        viewer.see_cursor_on(line)
    viewer.press("[")
    viewer.see_cursor_on("- line 25")


def test_context_opens_by_steps_at_a_gap_and_to_the_whole_file(tmp_path, view):
    lines = numbered(200)
    repo = branch(tmp_path, {"a.txt": lines}, {"a.txt": lines.replace("line 100\n", "edit\n")})
    viewer = view(repo, size=(100, 60))
    viewer.see("96 unchanged lines", "97 unchanged lines")
    viewer.press("+")
    viewer.see("89 unchanged lines", "line 110")
    viewer.press("- g enter")
    viewer.see("76 unchanged lines", "line 77", "97 unchanged lines")
    viewer.press("F G")
    viewer.see_cursor_on("line 200")
    viewer.press("F")
    viewer.see("97 unchanged lines")


def test_side_by_side_puts_an_edited_line_beside_what_it_was(tmp_path, view):
    after = "start\nsomething else entirely\ntotal = price * count + tax\nend\n"
    repo = branch(tmp_path, {"a.txt": "start\ntotal = price * count\nend\n"}, {"a.txt": after})
    viewer = view(repo, size=(120, 20))
    viewer.press("|")
    viewer.wait(lambda: any(line.count("total = price") == 2 for line in viewer.lines))
    viewer.wait(lambda: repo.adiff("config get --name split")["preference"]["value"] == "on")


def test_only_the_changed_words_are_marked(tmp_path, view):
    repo = branch(tmp_path, {"a.txt": "keep this old word\n"}, {"a.txt": "keep this fresh word\n"})
    viewer = view(repo)
    viewer.press("G")
    viewer.see_cursor_on("fresh")
    assert viewer.cell("fresh").bg != viewer.cell("this fresh").bg
    assert viewer.cell("old").bg != viewer.cell("this old").bg
    column, row = viewer.find("fresh")
    assert viewer.screen.buffer[row][column + 6].bg == viewer.cell("this fresh").bg


def test_colour_is_right_inside_a_long_string_and_its_function_is_pinned(tmp_path, view):
    prose = "".join(f"        words {number}\n" for number in range(30))
    before = CODE.format(prose, "        old words\n", 0)
    repo = branch(
        tmp_path, {"a.py": before}, {"a.py": CODE.format(prose, "        new words\n", 0)}
    )
    viewer = view(repo)
    viewer.wait(lambda: viewer.cell("return 0").fg != "default", "colour")
    assert viewer.cell("return nothing").fg == viewer.cell("as this").fg != "default"
    assert viewer.cell("return nothing").fg != viewer.cell("return 0").fg
    viewer.resize(100, 12)
    viewer.press("F")
    viewer.wait(lambda: "class Ledger › def total(self)" in viewer.lines[2], "the definition")
    assert "unchanged lines" not in viewer.text


def test_long_lines_wrap_or_pan(tmp_path, view):
    repo = branch(tmp_path, {}, {"a.txt": "start " + "middle " * 14 + "finish\n"})
    viewer = view(repo, size=(80, 24))
    viewer.see("start", "finish")
    viewer.press("w")
    viewer.see_no("finish")
    viewer.press("l l l")
    viewer.see("finish")
    assert "start" not in viewer.text


def test_changes_of_whitespace_alone_can_be_hidden(tmp_path, view):
    before, after = "first\nsecond\nthird\n", "    first\n    second\n    other\n"
    viewer = view(branch(tmp_path, {"a.txt": before}, {"a.txt": after}))
    viewer.see("- first")
    viewer.press("W")
    viewer.see_no("- first")
    viewer.see("whitespace hidden", "- third", "+     other", "second")


def test_locks_generated_and_huge_files_start_folded(tmp_path, view):
    files = {"a.lock.txt": "plain\n", "b.gen": "made\n", "c.raw": "raw\n", "uv.lock": "pinned\n"}
    files |= {"d.txt": numbered(30_000), "e.js": "x" * 5_000_000 + "\n"}
    repo = branch(tmp_path, {".gitattributes": "*.gen linguist-generated\n*.raw -diff\n"}, files)
    viewer = view(repo)
    viewer.see("+ plain")
    for reason, content in [
        ("generated", "+ made"),
        ("generated", "+ raw"),
        ("30,000 changed lines", "+ line 1"),
        ("5.0 MB", "xxxx"),
        ("a lock file", "+ pinned"),
    ]:
        viewer.press("]")
        viewer.see("Folded", reason)
        viewer.press("enter")
        viewer.see(content)


def test_changes_without_lines_are_explained_and_take_a_comment_and_a_mark(tmp_path, view):
    before = {
        "a-moved": numbered(9),
        "b.png": b"\x89PNG\0a",
        "d.sh": "run\n",
        "e.txt": "x\r\ny\r\n",
    }
    repo = branch(tmp_path, before, {"b.png": b"\x89PNG\0bb", "c-empty": "", "e.txt": "x\ny\n"})
    repo.git("mv", "a-moved", "a-renamed")
    (repo.path / "d.sh").chmod(0o755)
    os.symlink("/etc", repo.path / "f-link")
    viewer = view(repo)
    for said in ("a-moved", "inary", "mpty", "executable", "CRLF", "+ /etc"):
        viewer.see(said)
        viewer.press("i k ctrl+s M")
    viewer.see("6/6 read")
    assert [(t["body"], t["start"]) for t in repo.threads()] == [("k", None)] * 6


def test_odd_bytes_are_drawn_as_symbols_and_keep_their_line_numbers(tmp_path, view):
    content = b"a\x0cb\r\nc\rd\xe2\x80\xa8e\r\n\xe9 \x1b[31mred \xe2\x80\xaeright\r\n-- last\r\n"
    repo = branch(tmp_path, {}, {"日本語/ü\x1b[2J.txt": content})
    repo.comment("note \x1b]0;title\x07 \u202e", "日本語/ü\x1b[2J.txt", 4)
    viewer = view(repo)
    viewer.see("日本語/ü␛[2J.txt", "1 + a␌b", "2 + c␍d<U+2028>e", "4 + -- last")
    viewer.see("3 + \\xe9 ␛[31mred <U+202E>right", "note ␛]0;title␇ <U+202E>")
    assert viewer.text.count("␍") == 1
    assert b"\x1b[2J" not in viewer.output and "\u202e".encode() not in viewer.output


def test_search_finds_text_in_other_files_and_n_goes_on(repo, view):
    repo.write({"zebra.py": "needle here\n", "new.py": numbered(5, "new") + "a Needle too\n"})
    viewer = view(repo)
    viewer.press("/ n e e d l e")
    viewer.see("new.py:6", "zebra.py:1")
    viewer.press("enter")
    viewer.see("Match 1 of 2")
    viewer.see_cursor_on("+ a Needle too")
    assert viewer.cell("Needle").bg != viewer.cell(" too").bg
    viewer.press("n")
    viewer.see_cursor_on("+ needle here")


def test_the_finder_and_the_tree_reach_any_file(repo, view):
    repo.write({"src/deep/er/handler.py": "handle\n", "src/deep/er/other.py": "other\n"})
    viewer = view(repo, size=(150, 30))
    viewer.see("▾ src/deep/er/", "A handler.py")
    viewer.press("f o t p y enter")
    viewer.see_cursor_on("+ other")
    viewer.press("tab h h")
    viewer.see("▸ src/deep/er/")
    viewer.see_no("A handler.py")
    viewer.press("j j enter : 3 enter")
    viewer.see_cursor_on("+ new 3")


def test_the_code_has_a_hundred_columns_before_a_side_pane_has_any(tmp_path, view):
    line = "<" + "x" * 98 + ">"
    repo = branch(tmp_path, {"a.txt": "old\n"}, {"a.txt": line + "\n"})
    repo.comment("Wide", "a.txt", 1)
    viewer = view(repo, size=(113, 30))
    for width, has_tree, has_panel in [(120, False, False), (140, True, True), (200, True, True)]:
        viewer.resize(width, 30)
        viewer.wait(lambda width=width: len(viewer.lines[2]) == width, "the new size")
        assert line in viewer.text
        assert ("Files" in viewer.text, "Threads" in viewer.text) == (has_tree, has_panel)
    viewer.press("z")
    viewer.see_no("Files")


def test_commits_are_stepped_through_and_the_base_can_be_chosen(repo, view):
    repo.git("branch", "stage")
    repo.commit({"later.py": "later\n"}, "Add more")
    viewer = view(repo)
    viewer.press(">")
    viewer.see("Commit 1 of 2: Work", "0/2 read")
    viewer.press(">")
    viewer.see("Commit 2 of 2: Add more", "+ later", "0/1 read")
    viewer.press("q")
    viewer.see("0/3 read")
    viewer.press("b W o r k enter")
    viewer.see("0/2 read")
    viewer.press("q B s t a g e enter")
    viewer.see("feature → stage", "0/1 read")
    assert list(repo.files()) == ["later.py"]


def test_the_editor_opens_at_the_line_and_lines_are_copied(repo, view, tmp_path):
    editor = tmp_path / "my editor"
    editor.write_text(f'#!/bin/sh\necho "$@" > "{tmp_path}/called"\necho appended >> "$2"\n')
    editor.chmod(0o755)
    viewer = view(repo, env={"EDITOR": f"'{editor}'"})
    viewer.press("j v j y")
    viewer.wait(lambda: viewer.clipboard == "changed 10\nline 11", "the copy")
    viewer.press("e")
    viewer.see("+ appended")
    assert (tmp_path / "called").read_text() == f"+11 {repo.path.resolve()}/app.py\n"


def test_the_mouse_chooses_selects_and_scrolls(repo, view):
    repo.write({"new.py": numbered(100, "new")})
    viewer = view(repo, size=(150, 30))
    viewer.click(*viewer.find("A new.py"))
    viewer.see("+ new 4")
    column, row = viewer.find("new 2")
    viewer.mouse(0, column, row)
    viewer.mouse(32, column, row + 2)
    viewer.mouse(0, column, row + 2, "m")
    viewer.press("y")
    viewer.wait(lambda: viewer.clipboard == "new 2\nnew 3\nnew 4", "the copy")
    for _ in range(10):
        viewer.mouse(65, column, row)
    viewer.wait(lambda: viewer.lines[3].endswith("+ new 31"), "the scroll")


def test_keys_are_remapped_and_taught(repo, view):
    repo.adiff("config set --name key.next-file --value", "J")
    repo.adiff("config set --name key.previous-file --value", "j")
    viewer = view(repo)
    viewer.see("J next file")
    viewer.press("J")
    viewer.see("+ new 1")
    viewer.press("j")
    viewer.see("+ changed 10")
    viewer.press("?")
    viewer.wait(lambda: re.search(r"J +Next file", viewer.text), "the help")
    viewer.press("escape ctrl+p n e x t space f i l e enter")
    viewer.see("+ new 1")
    assert repo.refused("config set --name key.send --value", "x")["type"] == "BadOption"
    assert repo.refused("config set --name key.down --value", "control-j")["type"] == "BadOption"


def test_preferences_take_effect_at_once_and_last(repo, view):
    repo.adiff("comment resolve --id", repo.comment("Old news", "new.py", 1))
    repo.adiff("file review --file app.py")
    viewer = view(repo, size=(150, 30))
    viewer.see("M app.py", "Old news")
    dark = viewer.cell("+ new 1").bg
    viewer.press(",")
    for name in ("hideReviewed", "hideSettled", "mouse", "theme"):
        viewer.send(f"\x15{name}\r")
    viewer.press("enter escape")
    viewer.wait(lambda: "Preferences" not in viewer.text and "Old news" not in viewer.text)
    assert "app.py" not in viewer.text and viewer.cell("+ new 1").bg > "c" > dark
    assert viewer.output.rfind(b"\x1b[?1002l") > viewer.output.rfind(b"\x1b[?1002h")
    viewer.press("Q")
    viewer.finish()
    assert "Old news" not in view(repo, size=(150, 30)).text
