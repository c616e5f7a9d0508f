from tests.support.repos import Repo


def test_the_scripted_agent_fixes_answers_and_publishes_a_walkthrough(tmp_path, view):
    viewer = view(Repo(tmp_path), "demo", env={"TMPDIR": str(tmp_path)})
    viewer.see("3 agents listening")
    viewer.press("/ a d d - i n v enter : 2 2 enter c")
    viewer.paste("One error would do.")
    viewer.press("ctrl+s")
    viewer.see("answered", "class InviteRejected")
    viewer.press("L")
    viewer.see("published a reading order")
    viewer.press("q q")
    assert viewer.finish() == 0
    assert list(tmp_path.iterdir()) == []
