"""The stdio server beside real viewers."""

import os
import signal

from tests.support.repos import Repo, wait_for


def viewers(agent, count=1):
    def registered():
        found = agent.list_instances()["instances"]
        return len(found) == count and all(each["port"] for each in found) and found

    return wait_for(registered)


def test_with_no_viewer_focus_gives_the_command_and_the_rest_works(repo, agent, library):
    error = agent.refused("focus", file="app.py", line=10)
    assert (error["type"], error["command"]) == (
        "NoViewer",
        f"adiff review open --repo {repo.path}",
    )
    assert agent.report_activity(focus="testing") == {"shown": False}
    assert agent.list_instances() == {"instances": []}
    assert agent.refused("use_instance", repo="project")["type"] == "NoViewer"
    assert agent.refused("use_instance")["type"] == "BadOption"
    assert agent.refused("open_project", path="../nowhere")["type"] == "NotARepository"
    assert agent.refused("get_diff", project="library")["known"] == ["project"]
    assert not agent.open_project(path=str(library.path))["shown"]
    assert "+lib 6" in agent.get_diff(project="library")["diff"]


def test_each_project_is_named_and_each_write_goes_to_its_own(repo, agent, library, tmp_path):
    twin = repo.worktree(tmp_path / "trees/library", "-b", "twin")
    ids = [repo.comment("A", "app.py", 10), library.comment("B", "lib.py", 6)]
    agent.open_project(path=str(library.path))
    assert [each["project"] for each in agent.comments()] == ["project", "library"]
    assert {each["project"] for each in agent.list_reviews()["reviews"]} == {"project", "library"}
    agent.reply_comment(id=ids[1], body="Done.")
    agent.edit_comment(id=ids[1], body="C")
    agent.mark_viewed(file="lib.py", project="library")
    made = agent.publish_walkthrough(stops=[{"title": "One"}], project="library")
    again = agent.publish_walkthrough(id=made["id"], stops=[{"title": "Two"}])
    assert again["project"] == "library"
    assert [(t["body"], t["state"]) for t in library.threads()] == [("C", "answered")]

    agent.open_project(path=str(twin.path))
    assert set(agent.refused("get_diff", project="library")["known"]) == {
        *map(str, (library.path, twin.path))
    }
    agent.add_comment(file="lib.py", line=6, body="By path", project=str(library.path))
    assert (len(repo.threads()), len(library.threads()), len(twin.threads())) == (1, 2, 0)


def test_focus_goes_to_a_place_and_q_comes_back(repo, agent, view):
    id = repo.comment("Look here", "new.py", 3)
    made = agent.publish_walkthrough(stops=[{"title": "First stop", "anchor": "app.py:10"}])
    viewer = view(repo)
    viewers(agent)
    agent.focus(file="app.py", line=12)
    viewer.see_cursor_on("line 12")
    agent.focus(file="README.md", line=1)
    viewer.see_cursor_on("# Project")
    viewer.press("q")
    viewer.see_cursor_on("line 12")
    agent.focus(id=id)
    viewer.see("new 3", "Look here")
    for id in (made["id"], made["stops"][0]["id"]):
        assert agent.focus(id=id)["review"] == f"walkthrough:{made['id']}"
        viewer.see("First stop")
    assert agent.get_diff()["review"] == f"walkthrough:{made['id']}"
    repo.write({"new.py": "edited since\n"})
    assert "+edited since" in agent.get_diff()["diff"]

    assert agent.refused("focus", file="README.md", line=2)["lines"] == 1
    assert agent.refused("focus", file="nowhere.py")["type"] == "UnknownFile"
    assert agent.refused("focus", id="ffff")["type"] == "UnknownComment"
    assert agent.refused("focus", review="commit:nothing")["type"] == "UnknownBase"
    for arguments in ({}, {"line": 3}, {"id": id, "file": "app.py"}):
        assert agent.refused("focus", **arguments)["type"] == "BadOption"


def test_focus_is_refused_while_the_reviewer_is_busy(repo, agent, view):
    viewer = view(repo)
    viewers(agent)
    viewer.press("ctrl+p")
    viewer.send("wra")
    viewer.see("wra")
    assert "dialog" in agent.refused("focus", file="new.py")["message"]
    viewer.press("escape")
    viewer.see_no("wra")
    viewer.press("j c")
    viewer.send("Half a thought")
    viewer.see("Half a thought")
    error = agent.refused("focus", file="new.py")
    assert (error["type"], error["retriable"]) == ("ViewerBusy", True)
    viewer.press("escape")
    wait_for(lambda: "has not sent" in agent.refused("focus", file="new.py")["message"])


def test_calls_act_on_the_view_and_the_tab_on_screen(repo, agent, view, library):
    head = repo.commit({"later.py": "later\n"})
    viewer = view(repo, "review", "open", "--review", "commit:HEAD")
    viewers(agent)
    assert [f["path"] for f in agent.review_status()["files_changed"]] == ["later.py"]
    viewer.see("reading the review")
    assert agent.report_activity(focus="running the tests", file="later.py")["shown"]
    viewer.see("running the tests")
    agent.add_comment(file="later.py", line=1, body="On the commit")
    assert repo.threads()[0]["source"] == f"commit:{head}"
    assert agent.publish_walkthrough(stops=[{"title": "One"}])["describes"] == f"commit:{head}"

    assert agent.open_project(path=str(library.path))["shown"]
    viewer.see("library")
    assert agent.get_diff()["project"] == "project"
    agent.focus(file=str(library.path / "lib.py"), line=6)
    viewer.see_cursor_on("lib 6")
    assert agent.get_diff()["project"] == "library"


def test_an_agent_is_not_handed_another_worktrees_review(repo, agent, view, tmp_path):
    other = repo.worktree(tmp_path / "other", "-b", "other")
    other.write({"other.py": "other\n"})
    other.comment("For the other agent", "other.py", 1)
    viewer = view(other)
    viewers(agent)
    status = agent.review_status()
    assert (status["branch"], status["viewer"], status["feedback_epoch"]) == ("feature", True, 0)
    assert agent.comments() == []
    agent.focus(file="app.py", line=10)
    viewer.see_cursor_on("changed 10")


def test_a_branch_with_no_worktree_goes_to_the_agent_beside_the_viewer(
    repo, agent, view, connect, tmp_path
):
    elsewhere = connect(repo.worktree(tmp_path / "other", "-b", "other"))
    repo.git("branch", "parked")
    repo.comment("Parked", "app.py", 10, None, "--branch", "parked")
    view(repo, "review", "open", "--branch", "parked")
    viewers(agent)
    assert [each["name"] for each in agent.review_status()["projects"]] == [
        "project@parked",
        "project",
    ]
    assert [each["body"] for each in agent.comments()] == ["Parked"]
    assert elsewhere.review_status()["branch"] == "other" and elsewhere.comments() == []


def test_a_viewer_elsewhere_is_followed_by_name_or_port(repo, library, view, connect, home):
    agent = connect(Repo(home))
    view(repo)
    elsewhere = view(library)
    ports = {each["repo"]: each["port"] for each in viewers(agent, 2)}
    assert agent.use_instance(port=ports[str(repo.path)])["in_use"]
    assert agent.review_status()["branch"] == "feature"
    assert agent.refused("use_instance", repo="brary")["type"] == "NoViewer"
    for name in (str(library.path), "library"):
        assert agent.use_instance(repo=name)["repo"] == str(library.path)
    assert agent.review_status()["branch"] == "work"

    library.comment("Still here", "lib.py", 6)
    elsewhere.process.send_signal(signal.SIGKILL)
    viewers(agent, 1)
    assert [each["body"] for each in agent.comments()] == ["Still here"]
    assert agent.refused("focus", file="lib.py")["type"] == "NoViewer"


def test_focus_opens_a_pull_request_which_calls_then_act_on(clone, pull, view, connect):
    pull.say("Please look at the retries.")
    agent, viewer = connect(clone), view(clone)
    viewers(agent)
    assert agent.focus(review="pr:1")["review"] == "pr:1"
    viewer.see("Please look at the retries.")
    assert agent.get_pr()["number"] == 1
    draft = agent.add_comment(file="api.py", line=40, body="Unbounded", as_human=True)
    assert draft["stored_as"] == "draft"
    agent.focus(id=draft["id"])
    viewer.see("changed 40", "Unbounded")


def test_a_suspended_viewer_is_busy_and_does_not_act_once_it_resumes(repo, agent, view):
    viewer = view(repo)
    (instance,) = viewers(agent)
    agent.focus(file="app.py", line=12)
    viewer.see_cursor_on("line 12")
    os.kill(instance["pid"], signal.SIGSTOP)
    try:
        assert "+changed 10" in agent.get_diff()["diff"]
        error = agent.refused("focus", file="README.md", line=1)
    finally:
        os.kill(instance["pid"], signal.SIGCONT)
    assert (error["type"], error["retriable"]) == ("ViewerBusy", True)
    assert "suspended" in error["message"]
    agent.report_activity(focus="back again")
    viewer.see("back again")
    viewer.see_cursor_on("line 12")
