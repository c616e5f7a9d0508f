"""Comments follow their code, through the command line and real git."""

import pytest

from tests.support.repos import Repo, numbered

TOTAL = """\
def total(order):
    subtotal = sum(item.price * item.count for item in order.items)
    if order.coupon:
        subtotal -= order.coupon.amount
    return max(subtotal, 0)
"""
SHIP = """\
def ship(order, address):
    label = carrier.print_label(address, weight=order.weight)
    order.tracking = label.number
    return label
"""
BRACES = "".join(f"void {name}() {{\n  run({name});\n}}\n\n" for name in ("a", "b", "c", "d"))


def standing(repo, *arguments):
    """Of the only comment: (file, start, end) or None, outdated, changed."""
    (thread,) = repo.threads(*arguments)
    now = thread["now"] and (thread["now"]["file"], thread["now"]["start"], thread["now"]["end"])
    return now, thread["outdated"], thread["changed"]


def patch(repo, id):
    return repo.adiff("comment show --id", id)["comment"]["patch"]


def replace(repo, path, old, new):
    assert old in repo.read(path)
    repo.write({path: repo.read(path).replace(old, new, 1)})


@pytest.fixture
def shop(tmp_path):
    made = Repo.init(tmp_path / "shop")
    made.commit({"shop.py": SHIP, "util.py": "import os\n"})
    made.git("checkout", "-qb", "feature")
    made.commit({"shop.py": SHIP + "\n\n" + TOTAL})  # `total` is on lines 7 to 11
    return made


def test_an_untouched_file_is_said_to_be(repo):
    id = repo.comment("Why?", "app.py", 10)
    repo.commit({"other.py": "other\n"})
    assert standing(repo) == (("app.py", 10, 10), False, "none")
    assert patch(repo, id) == ""


def test_three_lines_inserted_above_line_ten(repo):
    id = repo.comment("Why?", "app.py", 10)
    repo.write({"app.py": "a\nb\nc\n" + repo.read("app.py")})
    assert standing(repo) == (("app.py", 13, 13), False, "file")
    (taken,) = repo.take()
    assert (taken["start"], taken["now"]["start"], taken["snippet"]) == (10, 13, "changed 10")
    assert patch(repo, id) == ""


def test_a_word_appended_leaves_it_there_and_outdated(repo):
    id = repo.comment("Why?", "app.py", 10)
    replace(repo, "app.py", "changed 10\n", "changed 10 again\n")
    replace(repo, "app.py", "line 25\n", "far away\n")
    assert standing(repo) == (("app.py", 10, 10), True, "lines")
    assert repo.threads()[0]["snippet"] == "changed 10"
    assert patch(repo, id) == (
        "@@ -7,7 +7,7 @@\n line 7\n line 8\n line 9\n-changed 10\n+changed 10 again\n"
        " line 11\n line 12\n line 13\n"
    )


def test_a_fix_beside_the_line_is_shown(repo):
    id = repo.comment("Check it first.", "app.py", 10)
    replace(repo, "app.py", "changed 10\n", "check\nchanged 10\n")
    assert standing(repo) == (("app.py", 11, 11), False, "file")
    assert "+check\n changed 10\n" in patch(repo, id)


def test_a_fix_after_the_last_line_is_shown(repo):
    id = repo.comment("Close it.", "new.py", 5)
    repo.write({"new.py": repo.read("new.py") + "close\n"})
    assert patch(repo, id).endswith(" new 5\n+close\n")


def test_a_line_added_within_the_selection_is_an_edit(repo):
    repo.comment("These.", "app.py", 9, 11)
    replace(repo, "app.py", "changed 10\n", "changed 10\nmore\n")
    assert standing(repo) == (("app.py", 9, 12), True, "lines")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("  run(b);\n}\n", "  run(b);\n"),
        ("void b() {\n  run(b);\n}\n\n", ""),
        ("void b() {\n  run(b);\n}\n", "int other(int n) {\n  return n;\n}\n"),
    ],
    ids=["alone", "with its function", "for another function"],
)
def test_a_deleted_brace_is_never_on_a_look_alike(repo, old, new):
    repo.write({"main.c": BRACES})
    repo.comment("This one.", "main.c", 7)
    replace(repo, "main.c", old, new)
    assert standing(repo) == (None, True, "lines")


def test_a_brace_stays_with_its_function_when_another_is_added_after_it(repo):
    repo.write({"main.c": BRACES})
    repo.comment("This one.", "main.c", 7)
    replace(repo, "main.c", "void c()", "void e() {\n  run(e);\n}\n\nvoid c()")
    assert standing(repo) == (("main.c", 7, 7), False, "file")


def test_one_of_several_equal_lines_is_in_doubt_when_one_goes(repo):
    repo.write({"list.txt": "first\nsame\nsame\nsame\nlast\n"})
    repo.comment("This one.", "list.txt", 3)
    replace(repo, "list.txt", "same\n", "")
    assert standing(repo) == (None, True, "lines")


def test_reindented_lines_are_current_and_the_change_is_told(shop):
    id = shop.comment("Here.", "shop.py", 9, 10)
    indented = "".join("    " + line for line in TOTAL.splitlines(keepends=True))
    shop.write({"shop.py": SHIP + "\n\nclass Cart:\n" + indented})
    assert standing(shop) == (("shop.py", 10, 11), False, "lines")
    assert "+        if order.coupon:\n" in patch(shop, id)


def test_other_line_ends_and_a_byte_order_mark_move_nothing(repo):
    repo.comment("Here.", "app.py", 1, 3)
    repo.write({"app.py": b"\xef\xbb\xbf" + repo.read("app.py").replace("\n", "\r\n").encode()})
    assert standing(repo)[:2] == (("app.py", 1, 3), False)


def test_code_moved_within_its_file(shop):
    shop.comment("Here.", "shop.py", 11)
    shop.write({"shop.py": TOTAL + "\n\n" + SHIP})
    assert standing(shop) == (("shop.py", 5, 5), False, "file")


@pytest.mark.parametrize("left_behind", ["", "from util import total\n"])
def test_code_moved_to_another_file(shop, left_behind):
    id = shop.comment("Move this.", "shop.py", 7, 11)
    shop.write({"shop.py": SHIP + "\n\n" + left_behind, "util.py": "import os\n\n" + TOTAL})
    assert standing(shop) == (("util.py", 3, 7), False, "file")
    assert patch(shop, id).startswith("@@ -7,5 +3,5 @@ moved to util.py\n def total(order):\n")


def test_a_short_function_moved_to_a_new_file(repo):
    short = "def double(x):\n    return x * 2\n"
    repo.write({"new.py": numbered(5, "new") + short})
    repo.comment("Move this.", "new.py", 7)
    repo.write({"new.py": numbered(5, "new"), "maths.py": short})
    assert standing(repo) == (("maths.py", 2, 2), False, "file")


def test_code_that_arrives_in_two_files_is_in_neither(shop):
    shop.comment("Move this.", "shop.py", 8)
    shop.write({"shop.py": SHIP, "one.py": TOTAL, "two.py": TOTAL})
    assert standing(shop) == (None, True, "lines")


@pytest.mark.parametrize("kept", ["commit", "write"])
@pytest.mark.parametrize(
    "since",
    [{}, {"copy.py": "import os\n" + TOTAL}, {"copy.py": None, "sums.py": TOTAL}],
    ids=["untouched", "edited", "renamed"],
)
def test_a_copy_that_was_there_all_along_is_not_a_move(shop, kept, since):
    getattr(shop, kept)({"copy.py": TOTAL})
    shop.comment("This is in copy.py too.", "shop.py", 8)
    shop.write({"shop.py": SHIP, **since})
    assert standing(shop) == (None, True, "lines")
    shop.commit()
    assert standing(shop, "--review", "commit:HEAD") == (None, True, "lines")


def test_lines_that_have_a_copy_are_still_followed_to_a_third_file(shop):
    shop.write({"copy.py": TOTAL})
    shop.comment("Move this.", "shop.py", 8)
    shop.write({"shop.py": SHIP, "copy.py": "import os\n" + TOTAL, "util.py": TOTAL})
    assert standing(shop) == (("util.py", 2, 2), False, "file")
    assert "copy.py" not in shop.git("log", "--notes=adiff/*", "--format=%N")


@pytest.mark.parametrize("line", [None, 2])
def test_an_uncommitted_copy_of_a_deleted_file_is_not_its_new_name(repo, line):
    repo.write({"one.py": TOTAL, "two.py": TOTAL})
    repo.comment("The same as two.py.", "one.py", line)
    repo.write({"one.py": None, "two.py": "import os\n" + TOTAL})
    assert standing(repo)[:2] == (None, True)


@pytest.mark.parametrize(("kept", "now"), [(True, None), (False, ("copy.py", 2, 2))])
def test_a_comment_on_an_earlier_commit_tells_a_later_copy_from_a_later_move(shop, kept, now):
    shop.commit({"copy.py": TOTAL, **({} if kept else {"shop.py": SHIP})})
    shop.comment("Here.", "shop.py", 8, 8, "--review", "commit:HEAD~")
    shop.commit({"shop.py": SHIP, "copy.py": TOTAL + "# The end.\n"})
    assert standing(shop)[0] == now


def test_one_empty_file_is_not_another(repo):
    repo.commit({"one/__init__.py": ""})
    repo.comment("Not needed.", "one/__init__.py")
    repo.commit({"one/__init__.py": None, "two/.gitkeep": ""})
    assert standing(repo)[:2] == (None, True)


def test_an_uncommitted_rename_that_is_taken_back(repo):
    repo.git("mv", "app.py", "main.py")
    repo.comment("Keep the name.", "main.py", 10)
    repo.git("mv", "main.py", "app.py")
    assert standing(repo) == (("app.py", 10, 10), False, "none")


def test_a_file_that_is_put_back_takes_a_comment_while_another_is_deleted(repo):
    repo.commit({"README.md": None})
    repo.write({"README.md": "# Project\n", "new.py": None})
    repo.comment("Good.", "README.md", 1)
    assert standing(repo) == (("README.md", 1, 1), False, "none")


def test_without_its_commit_a_comment_does_not_leave_its_file(shop):
    shop.commit({"copy.py": TOTAL})
    shop.comment("This is in copy.py too.", "shop.py", 8)
    shop.write({"shop.py": SHIP, "copy.py": "import os\n" + TOTAL})
    shop.git("commit", "-qa", "--amend", "--no-edit")
    shop.git("reflog", "expire", "--expire=now", "--all")
    shop.git("gc", "-q", "--prune=now")
    assert standing(shop) == (None, True, "lines")


def test_a_new_file_in_a_folder_that_is_renamed(repo):
    repo.commit({"lib/sums.py": TOTAL})
    repo.comment("Here.", "lib/sums.py", 2)
    repo.git("mv", "lib", "src")
    assert standing(repo) == (("src/sums.py", 2, 2), False, "none")


def test_a_new_run_bit_is_a_change_to_the_file(repo):
    id = repo.comment("Make it executable.", "new.py")
    (repo.path / "new.py").chmod(0o755)
    assert standing(repo) == (("new.py", None, None), False, "file")
    assert patch(repo, id) == "@@ -0,0 +0,0 @@ Was a plain file, now an executable file.\n"


def test_a_file_that_git_converts_is_compared_as_git_would_store_it(repo):
    repo.git("config", "core.autocrlf", "input")
    repo.comment("Here.", "app.py", 10)
    repo.write({"app.py": ("top\n" + repo.read("app.py")).replace("\n", "\r\n")})
    assert standing(repo) == (("app.py", 11, 11), False, "file")


@pytest.mark.parametrize(("path", "line"), [("app.py", 10), ("new.py", 3)])
def test_renamed_files_whether_or_not_the_base_has_them(repo, path, line):
    repo.comment("Here.", path, line)
    repo.git("mv", path, "first.py")
    assert standing(repo) == (("first.py", line, line), False, "none")
    repo.commit({"first.py": None, "lib/second.py": "top\n" + repo.read("first.py")})
    assert standing(repo) == (("lib/second.py", line + 1, line + 1), False, "file")


def test_a_copy_that_keeps_the_old_wording_does_not_take_the_comment(shop):
    shop.comment("Here.", "shop.py", 3)
    edited = SHIP.replace("order.weight", "order.gross_weight")
    shop.write({"shop.py": edited + "\n\n" + SHIP.replace("ship", "ship_net") + "\n\n" + TOTAL})
    assert standing(shop) == (("shop.py", 3, 3), False, "file")


def test_a_body_that_moves_into_a_namesake_leaves_its_first_line_behind(shop):
    shop.commit({"util.py": "def total(order):\n    raise NotImplementedError\n"})
    shop.comment("On the signature.", "shop.py", 7)
    shop.comment("On the body.", "shop.py", 8)
    shop.write({"shop.py": SHIP, "util.py": TOTAL.replace("):\n", '):\n    """Adds up."""\n', 1)})
    signature, body = shop.threads()
    assert signature["outdated"]
    assert (body["now"], body["outdated"]) == ({"file": "util.py", "start": 3, "end": 3}, False)


def test_a_deleted_file(repo):
    id = repo.comment("Here.", "new.py", 2)
    repo.write({"new.py": None})
    assert standing(repo) == (None, True, "lines")
    assert "-new 2\n" in patch(repo, id)


def test_a_comment_on_a_file_follows_it_and_shows_all_its_edits(repo):
    id = repo.comment("Rename it.", "new.py")
    repo.write({"new.py": None, "newer.py": numbered(6, "new")})
    assert standing(repo) == (("newer.py", None, None), False, "file")
    assert patch(repo, id).endswith("+new 6\n")
    repo.write({"newer.py": None})
    assert standing(repo) == (None, True, "file")


def test_a_file_that_becomes_binary(repo):
    repo.comment("Here.", "new.py", 2)
    repo.write({"new.py": b"\0new 1\nnew 2\n"})
    assert standing(repo) == (None, True, "lines")


@pytest.mark.parametrize("side", ["new", "old"])
@pytest.mark.parametrize("verb", ["rebase", "merge"])
def test_amends_rebases_and_merges(repo, verb, side):
    repo.comment("Here.", "app.py", 10, 10, "--side", side)
    repo.git("commit", "-q", "--amend", "-m", "Reworded")
    repo.git("checkout", "-q", "main")
    repo.commit({"app.py": "a\nb\n" + numbered(30)})
    repo.git("checkout", "-q", "feature")
    repo.git(verb, "-q", "main")
    repo.git("reflog", "expire", "--expire=now", "--all")
    repo.git("gc", "-q", "--prune=now")
    assert standing(repo) == (("app.py", 12, 12), False, "file")


def test_the_old_side_tells_what_the_agent_did_since(repo):
    replace(repo, "app.py", "line 20\n", "")
    id = repo.comment("Keep this.", "app.py", 20, 20, "--side", "old")
    assert standing(repo) == (("app.py", 20, 20), False, "none")
    replace(repo, "app.py", "line 2\n", "other\n")
    assert standing(repo) == (("app.py", 20, 20), False, "file")
    replace(repo, "app.py", "line 21\n", "line 20\nline 21\n")
    assert standing(repo) == (("app.py", 20, 20), False, "lines")
    assert " line 19\n+line 20\n line 21\n" in patch(repo, id)


def test_the_old_side_through_renames(repo):
    repo.comment("Why not this?", "app.py", 10, 10, "--side", "old")
    repo.git("mv", "app.py", "main.py")
    assert standing(repo) == (("main.py", 10, 10), False, "none")


def test_the_old_side_of_a_rename_that_is_taken_back(repo):
    repo.commit({"app.py": None, "main.py": numbered(30).replace("line 5\n", "")})
    id = repo.comment("Put this back.", "main.py", 5, 5, "--side", "old")
    repo.commit({"app.py": numbered(30), "main.py": None})
    assert standing(repo) == (("app.py", 5, 5), False, "lines")
    assert " line 4\n+line 5\n line 6\n" in patch(repo, id)


def test_the_old_side_of_a_deleted_file_that_comes_back(repo):
    repo.write({"README.md": None})
    repo.comment("Keep this.", "README.md", 1, 1, "--side", "old")
    assert standing(repo) == (("README.md", 1, 1), False, "none")
    repo.git("checkout", "README.md")
    assert standing(repo) == (("README.md", 1, 1), False, "lines")


def test_each_view_places_on_its_own_content(repo):
    repo.write({"app.py": "top\n" + repo.read("app.py")})
    repo.comment("Here.", "app.py", 11)
    assert standing(repo, "--review", "commit:HEAD")[:2] == (("app.py", 10, 10), False)


def test_a_clone_without_the_blob_finds_the_lines_by_their_hashes(repo, tmp_path):
    repo.write({"app.py": "never committed\n" + repo.read("app.py")})
    repo.comment("Here.", "app.py", 11)
    repo.comment("Secret.", "app.py", 1)
    repo.git("checkout", "app.py")
    clone = repo.clone(tmp_path / "clone", person="teammate")
    clone.git("fetch", "-q", "origin", "refs/notes/adiff/*:refs/notes/adiff/*")
    found, secret = clone.threads()
    assert (found["now"]["start"], found["outdated"], found["snippet"]) == (10, False, "changed 10")
    assert (secret["now"], secret["outdated"], secret["snippet"]) == (None, True, None)
