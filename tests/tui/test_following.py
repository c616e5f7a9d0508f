"""The agent goes on working while the review is on screen."""

from tests.support.repos import numbered


def edit(repo, old, new):
    repo.write({"app.py": repo.read("app.py").replace(old, new)})


def another_viewer_sees(view, repo, text):
    """By then a viewer that was going to show it has had its chance."""
    view(repo).see(text)


def test_the_cursor_stays_on_its_code_and_its_row_of_the_screen(repo, view):
    viewer = view(repo)
    viewer.press("j j")
    viewer.see_cursor_on("line 11")
    row = viewer.find("line 11")[1]
    edit(repo, "line 9\n", "line 9\nput in\nand more\n")
    viewer.see("+ and more")
    viewer.see_cursor_on("13   line 11")
    assert viewer.find("line 11")[1] == row


def test_new_folders_commits_and_reverts_are_noticed(repo, view):
    viewer = view(repo, size=(150, 30))
    repo.write({"made/later/one.py": "one\n"})
    viewer.see("one.py")
    repo.write({"made/later/two.py": "two\n"})
    viewer.see("two.py")
    repo.commit({"app.py": numbered(30)})
    viewer.see("app.py is no longer in the diff")
    repo.git("branch", "-f", "main", "HEAD")
    viewer.see("Nothing differs here")


def test_the_diff_waits_for_a_rebase_to_end(tmp_path, repo, view):
    repo.commit({"late.py": "from the last commit\n"})
    viewer = view(repo)
    viewer.press("f l a t e enter")
    viewer.see("from the last commit")
    repo.worktree(tmp_path / "main", "main").commit({"app.py": "in conflict\n"})
    repo.git("rebase", "main", check=False)
    viewer.see("rebase in progress", "from the last commit")
    repo.write({"app.py": "resolved\n"})
    repo.git("add", "app.py")
    repo.git("rebase", "--continue")
    viewer.see_no("rebase in progress")
    assert "from the last commit" in viewer.text and "no longer" not in viewer.text
    viewer.press("[")
    viewer.see("+ resolved")


def test_a_big_diff_that_is_new_gets_all_its_counts(repo, view):
    repo.write({f"many/{number:03}": "one\ntwo\n" for number in range(150)})
    viewer = view(repo)
    viewer.press("f 1 4 9 enter")
    viewer.see("many/149  +2")


def test_a_comment_typed_during_an_edit_is_on_the_lines_that_were_selected(repo, view):
    repo.write({"app.py": repo.read("app.py").replace("changed 10", "uncommitted 10")})
    viewer = view(repo)
    viewer.press("j c h i")
    viewer.see("│ hi")
    edit(repo, "line 1\n", "line 1\nA\nB\nC\n")
    another_viewer_sees(view, repo, "+ A")
    viewer.press("!")
    viewer.see("│ hi!")
    assert "+4" not in viewer.text
    viewer.press("ctrl+s")
    viewer.see("sent · line 13")
    (thread,) = repo.threads()
    assert (thread["snippet"], thread["start"], thread["now"]["start"]) == (
        "uncommitted 10",
        10,
        13,
    )


def test_nothing_moves_during_a_selection_or_a_pause(repo, view):
    viewer = view(repo)
    for hold, release, old, new in [
        ("v", "escape", "line 12", "first"),
        ("Z", "Z", "line 13", "second"),
    ]:
        viewer.press(hold)
        viewer.see("cancel" if hold == "v" else "paused")
        edit(repo, old, new)
        another_viewer_sees(view, repo, f"+ {new}")
        viewer.press("g")
        viewer.see_cursor_on("unchanged lines")
        assert new not in viewer.text
        viewer.press(release)
        viewer.see(f"+ {new}")
        viewer.press("}")


def test_a_file_that_was_read_shows_only_what_changed_since(repo, view):
    viewer = view(repo)
    viewer.press("m")
    viewer.see("✓ read", "1/2 read")
    edit(repo, "line 25\n", "second round\n")
    viewer.see("changed since read", "+ second round", "0/2 read")
    viewer.see_no("- line 10")
    viewer.press("/ s e c o n d enter escape c o k ctrl+s t")
    viewer.see("- line 10", "+ second round", "sent · line 25")
    assert [thread["snippet"] for thread in repo.threads()] == ["second round"]


def test_a_mark_is_for_what_was_on_screen(repo, view):
    viewer = view(repo)
    viewer.press("Z")
    viewer.see("paused")
    edit(repo, "line 25\n", "slipped in\n")
    viewer.press("m Z")
    viewer.see("changed since read", "+ slipped in")
    assert repo.adiff("review progress")["changed"] == ["app.py"]


def test_home_lists_branches_by_whose_turn_it_is_and_keeps_up(repo, view, tmp_path):
    repo.git("checkout", "-q", "main")
    agents = {
        name: repo.worktree(tmp_path / name, "-b", name) for name in ("alpha", "beta", "gamma")
    }
    for name, worktree in agents.items():
        worktree.write({f"{name}.py": numbered(3, name)})
    asked = agents["gamma"].comment("Why?", "gamma.py", 1)
    viewer = view(repo)
    viewer.see("To read", "Agent's turn", "1 sent", "1 to read", "→ main")
    assert viewer.find("beta")[1] < viewer.find("gamma")[1]

    agents["gamma"].adiff("comment answer --id", asked, "--body", "Which?", "--question")
    agents["beta"].write({"more.py": "more\n"})
    viewer.see("Your turn", "1 asks you", "2 files")
    assert viewer.find("gamma")[1] < viewer.find("alpha")[1]
    viewer.see_cursor_on("alpha")

    viewer.press("/ b e")
    viewer.see_no("alpha")
    viewer.press("enter")
    viewer.see("+ beta 1")
    viewer.press("M M q escape")
    viewer.see("All read", "alpha")
    viewer.press("q")
    assert viewer.finish() == 0


def test_an_answer_that_arrives_under_the_cursor_is_unread_until_a_key_is_pressed(repo, view):
    id = repo.comment("Why?", "app.py", 10)
    viewer = view(repo)
    viewer.press("n")
    viewer.see_cursor_on("Why?")
    repo.adiff("comment answer --id", id, "--body", "Because.")
    viewer.see("answered · new")
    assert repo.threads()[0]["unread"]
    viewer.press("a")
    viewer.see_no("· new")


def test_another_branch_that_is_checked_out_brings_its_own_review(repo, view):
    viewer = view(repo)
    viewer.press("c h a l f escape")
    viewer.see("half typed")
    repo.git("checkout", "-q", "-b", "other", "main")
    repo.write({"other.py": "elsewhere\n"})
    viewer.see("other → main", "+ elsewhere")
    assert "half" not in viewer.text
    repo.git("checkout", "-q", "feature")
    viewer.see("feature → main")
    viewer.press("n")
    viewer.see_cursor_on("half typed")


def test_a_change_that_was_read_and_then_dropped_is_shown(repo, view):
    repo.adiff("file review --file app.py")
    repo.write({"app.py": numbered(30)})
    viewer = view(repo)
    viewer.see("it has been dropped", "- changed 10", "+ line 10")
    viewer.press("M")
    viewer.see("+ new 1", "0/1 read")


def test_the_walk_through_answers_reaches_a_thread_whose_lines_are_not_shown(repo, view):
    repo.adiff("file review --file app.py")
    ids = [
        repo.comment("On the new side.", "app.py", 3),
        repo.comment("On the old side.", "app.py", 10, 10, "--side", "old"),
        repo.comment("In the other file.", "new.py", 2),
    ]
    repo.write({"app.py": repo.read("app.py").replace("line 3\n", "fixed\nand more\n")})
    for id in ids:
        repo.adiff("comment answer --body Done. --id", id)
    viewer = view(repo, size=(100, 50))
    viewer.see("new part", "3 for you")
    assert "+2 -1" in viewer.lines[viewer.find("new part")[1]].replace("−", "-")
    for _ in range(2):
        for place in ("lines 3–4", "· line 2", "app.py:10"):
            viewer.press("a")
            viewer.see_cursor_on(place)


def test_undoing_a_mark_brings_back_the_earlier_reading(repo, view):
    repo.adiff("file review --file app.py")
    edit(repo, "line 25\n", "second round\n")
    viewer = view(repo)
    viewer.see("changed since read")
    viewer.press("m")
    viewer.see("✓ read")
    viewer.press("u")
    viewer.see("changed since read", "new part")
