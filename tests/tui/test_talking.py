import signal

from tests.support.repos import numbered


def answer(repo, id, body, *options):
    repo.adiff("comment answer --id", id, "--body", body, *options)


def bodies(repo, *options):
    return [thread["body"] for thread in repo.threads(*options)]


def test_the_loop_from_comment_to_settled(repo, view):
    viewer = view(repo)
    viewer.press("j v j c")
    viewer.send("Why `this`?\rAnd **that**.")
    viewer.press("ctrl+s")
    viewer.see("sent · lines 10–11", "Why this?", "And that.")
    assert viewer.cell("that.").bold

    (taken,) = repo.take()
    assert (taken["snippet"], taken["body"]) == (
        "changed 10\nline 11",
        "Why `this`?\nAnd **that**.",
    )
    viewer.see("picked up")
    repo.write({"app.py": repo.read("app.py").replace("changed 10", "mended 10")})
    answer(repo, taken["id"], "Mended it.")
    viewer.see("answered · new", "Mended it.", "1 for you", "What happened", "- changed 10")

    viewer.press("a")
    viewer.see_no("· new")
    viewer.press("d")
    viewer.see("✓ settled")
    assert [(t["state"], t["unread"]) for t in repo.threads()] == [("done", False)]
    viewer.press("u")
    viewer.see("Mended it.")
    assert repo.threads()[0]["state"] == "answered"


def test_an_answer_beside_an_unchanged_file_says_so(repo, view):
    answer(repo, repo.comment("Fix it", "app.py", 10), "Fixed.")
    view(repo).see("Fixed.", "The file has not changed since this was written.")


def test_an_answer_beside_a_file_that_was_only_renamed_says_so(repo, view):
    answer(repo, repo.comment("Rename it", "app.py", 10), "Renamed.")
    repo.git("mv", "app.py", "main.py")
    view(repo).see("Renamed.", "The file was renamed from app.py. Its text is the same.")


def test_one_key_walks_the_answers_and_only_those_read_are_settled_together(repo, view):
    repo.write({"README.md": "# Project\n\nMore\n"})
    for file in ("README.md", "app.py", "new.py"):
        answer(repo, repo.comment(f"About {file}", file, 3), "Done.")
    viewer = view(repo)
    viewer.press("a a D")
    viewer.see("Settled 2")
    states = {thread["file"]: thread["state"] for thread in repo.threads()}
    assert states == {"app.py": "done", "new.py": "done", "README.md": "answered"}


def test_a_question_is_replied_to_and_the_reply_edited_and_removed(repo, view):
    answer(repo, repo.comment("Rename", "app.py", 10), "To what?", "--question")
    viewer = view(repo)
    viewer.see("asks you")
    viewer.press("n R x alt+enter")
    viewer.see("○ sent")
    viewer.press("E y ctrl+s")
    viewer.see("│ xy")
    viewer.wait(lambda: [taken["body"] for taken in repo.take()] == ["xy"], "the edit")
    viewer.press("X")
    viewer.see("asks you")
    viewer.press("X")
    viewer.see_no("Rename")
    viewer.press("u")
    viewer.see("Rename", "To what?")


def test_held_comments_go_together(repo, view):
    viewer = view(repo)
    viewer.press("c a ctrl+l H ] c b ctrl+s")
    viewer.see("2 held")
    assert repo.take() == []
    viewer.press("C")
    viewer.see_no("2 held")
    assert [(t["body"], t["side"], t["start"]) for t in repo.take()] == [
        ("a", "old", 10),
        ("b", "new", 1),
    ]


def test_what_the_viewer_and_the_command_line_add_both_show(repo, view):
    viewer = view(repo)
    viewer.press("c")
    viewer.send("from the viewer")
    repo.comment("from the shell", "app.py", 12)
    viewer.press("ctrl+s")
    viewer.see("from the shell", "from the viewer", "sent · old line 10")
    assert sorted(bodies(repo)) == ["from the shell", "from the viewer"]
    viewer.press("Y")
    viewer.wait(lambda: "> from the shell" in (viewer.clipboard or ""), "the copy")


def test_threads_are_reachable_in_folded_context_with_their_lines_gone_and_off_the_diff(repo, view):
    repo.comment("far from any change", "app.py", 28)
    repo.comment("on what went", "new.py", 3)
    repo.comment("on an untouched file", "README.md", 1)
    repo.comment("on everything")
    repo.write({"new.py": numbered(5, "new").replace("new 3\n", "")})
    viewer = view(repo)
    for body in ("far from any change", "on what went", "on everything", "on an untouched file"):
        viewer.press("n")
        viewer.see_cursor_on(body)
        if body == "on what went":
            viewer.see("its lines are gone", "▎ new 3")


def test_the_panel_groups_threads_by_whose_turn_it_is(repo, view):
    repo.comment("waiting", "app.py", 9)
    answer(repo, repo.comment("replied", "new.py", 1), "Yes.")
    repo.comment("kept back", "app.py", 11, 11, "--hold")
    viewer = view(repo, size=(80, 24))
    viewer.press("shift+tab")
    viewer.see("Your turn", "Yes.")
    order = [
        viewer.find(text)[1] for text in ("Your turn", "◆ replied", "Not sent", "◌ kept", "Agent's")
    ]
    assert order == sorted(order)
    viewer.press("G X")
    viewer.see_no("Agent's")
    assert bodies(repo, "--state", "removed") == ["waiting"]


def test_readline_keys(repo, view):
    viewer = view(repo)
    viewer.press("c")
    viewer.send("one two three")
    viewer.press("ctrl+w ctrl+a ctrl+y space ctrl+e backspace enter x y ctrl+t up alt+f alt+d")
    viewer.press("ctrl+_ ctrl+a ctrl+d T ctrl+s")
    viewer.see("○ sent")
    assert bodies(repo) == ["Three one two\nyx"]


def test_a_paste_is_one_block_of_text_however_it_arrives(repo, view):
    viewer = view(repo)
    viewer.paste("Qq")
    viewer.see("the paste was ignored")
    viewer.press("c")
    viewer.send("\x1b[200~first\rsecond\x13\x1b[20")
    viewer.see("Comment · old line 10")
    viewer.send("1~")
    viewer.see("│ first", "│ second␓")
    assert repo.threads() == []
    viewer.press("backspace ctrl+s")
    viewer.see("○ sent")
    assert bodies(repo) == ["first\nsecond"]


def test_wide_characters_wrap_by_cells_and_the_caret_follows(repo, view):
    viewer = view(repo, size=(80, 24))
    viewer.press("c")
    viewer.send("漢" * 60 + "e\u0301🙂!")
    viewer.see("🙂!")
    column, row = viewer.find("!")
    assert viewer.text.count("漢") == 60
    assert (viewer.screen.cursor.x, viewer.screen.cursor.y) == (column + 1, row)
    edge = viewer.find("╮")[0]
    assert [viewer.screen.buffer[at][edge].data for at in (row - 1, row)] == ["│", "│"]
    viewer.press("left left backspace ctrl+s")
    viewer.see("○ sent")
    assert bodies(repo) == ["漢" * 60 + "🙂!"]
    assert viewer.text.count("漢") == 60


def test_half_typed_text_survives_escape_a_quit_and_a_kill(repo, view):
    viewer = view(repo)
    viewer.press("j c o n e")
    viewer.send("\x1b")
    viewer.see("half typed")
    viewer.press("c space t w o escape Q")
    assert viewer.finish() == 0

    viewer = view(repo)
    viewer.press("n enter space t h r e e")
    viewer.see("one two three")
    kept = repo.path / ".git/adiff/unsent"
    viewer.wait(
        lambda: any("three" in file.read_text() for file in kept.glob("*.json")), "the save"
    )
    viewer.process.send_signal(signal.SIGKILL)

    repo.write({"app.py": "above\n" + repo.read("app.py")})
    viewer = view(repo)
    viewer.press("n enter ctrl+s")
    viewer.see("○ sent")
    assert [(t["body"], t["start"], t["snippet"]) for t in repo.threads()] == [
        ("one two three", 11, "changed 10")
    ]
    viewer.press("Q")
    viewer.finish()
    assert "half typed" not in view(repo).text


def test_text_that_is_refused_stays_in_the_box(repo, view):
    viewer = view(repo)
    viewer.press("c")
    viewer.paste("word " * 13_000 + "last")
    viewer.press("ctrl+s")
    viewer.see("more than 60,000 characters", "last")
    viewer.press("ctrl+u o k ctrl+s")
    viewer.see("○ sent")
    assert bodies(repo) == ["ok"]


def test_a_comment_is_finished_in_the_editor(repo, view):
    viewer = view(repo, env={"EDITOR": 'sh -c \'echo " and more" >> "$0"\''})
    viewer.press("c h i ctrl+x")
    viewer.see("hi and more")
    viewer.press("ctrl+s")
    viewer.see("○ sent")
    assert bodies(repo) == ["hi and more"]


def test_it_shows_whether_an_agent_is_listening(repo, view):
    viewer = view(repo)
    viewer.see("○ no agent")
    with repo.start("adiff", "comment", "take", "--wait", "600") as agent:
        try:
            viewer.see("● agent listening")
        finally:
            agent.kill()
    viewer.see("○ no agent")


def test_a_thread_that_is_taller_than_the_screen_is_read_through(repo, view):
    answer(repo, repo.comment("Explain", "new.py", 5), numbered(60, "point"))
    viewer = view(repo, size=(80, 24))
    viewer.press("a")
    viewer.see("Explain", "point 1 ")
    viewer.press("j " * 20)
    viewer.see("point 30")
    viewer.see_no("Explain")
    viewer.press("G")
    viewer.see("point 60", "d settle")


def test_half_typed_text_keeps_its_lines_through_other_views_and_home(repo, view):
    repo.commit({"later.py": "later\n"})
    viewer = view(repo)
    viewer.press("j c o n e escape < q q enter n enter space t w o escape <")
    viewer.see("Commit 2 of 2")
    viewer.press("Q")
    viewer.finish()
    viewer = view(repo)
    viewer.see("half typed · line 10", "one two")
