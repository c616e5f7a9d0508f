"""What an agent does to the viewer through MCP, and its walkthroughs."""

import contextlib
import json

import pytest

from tests.mcp.client import Agent
from tests.support.repos import Repo, numbered

SUMMARY = "Two things.\n\n```mermaid\nflowchart LR\n  Parse --> Store\n```"


@pytest.fixture
def agent(repo):
    with contextlib.closing(Agent(repo)) as connected:
        yield connected


@pytest.fixture
def viewer(repo, view):
    opened = view(repo, size=(150, 36))
    opened.wait((repo.path / ".git/adiff/mcp.json").exists, "the server's address")
    opened.press("j")
    opened.see_cursor_on("changed 10")
    return opened


@pytest.fixture
def library(tmp_path):
    made = Repo.init(tmp_path / "library")
    made.commit({"lib.py": "old\n"})
    made.write({"lib.py": "borrowed\n"})
    return made


def publish(agent, **more):
    note = {"anchor": "app.py:11", "body": "Left alone."}
    stops = [
        {"title": "The edit", "anchor": "app.py:10-11", "body": "Why it changed.", "notes": [note]},
        {"title": "The addition", "anchor": "new.py:1-2", "body": "What is new."},
    ]
    return agent.publish_walkthrough(title="The tour", summary=SUMMARY, stops=stops, **more)


def test_focus_shows_lines_threads_and_unchanged_files_and_q_goes_back(repo, viewer, agent):
    agent.focus(file="app.py", line=27)
    viewer.see("The agent brought you here")
    viewer.see_cursor_on("line 27")
    agent.focus(file="README.md", line=1)
    viewer.see("whole file")
    viewer.see_cursor_on("# Project")
    agent.focus(id=repo.comment("Over here", "new.py", 4))
    viewer.see_cursor_on("Over here")
    for line in ("# Project", "line 27", "changed 10"):
        viewer.press("q")
        viewer.see_cursor_on(line)


@pytest.mark.parametrize(
    ("keys", "shown", "reason"),
    [
        ("c x", "│ x", "typing"),
        ("f", "Go to a file", "dialog"),
        ("c x escape", "half typed", "has not sent"),
    ],
)
def test_focus_never_interrupts(viewer, agent, keys, shown, reason):
    viewer.press(keys)
    viewer.see(shown)
    assert reason in agent.refused("focus", file="new.py")["message"]


def test_activity_shows_as_text_until_its_time_is_up(viewer, agent):
    from gitreview.actions.agents import viewers

    agent.report_activity(focus="Fixing \x1b[2J it", file="app.py")
    viewer.see("Fixing ␛[2J it · app.py")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(viewers, "ACTIVITY_SECONDS", 0.5)
        viewers.tell_activity(viewers.running_viewers()[0], "Nearly done")
    viewer.see("no agent listening")


def test_projects_open_as_tabs(viewer, agent, library):
    agent.open_project(path=str(library.path))
    viewer.see("1 project", "2 library", "changed 10")
    viewer.press(")")
    viewer.see("+ borrowed")
    agent.focus(file="app.py", line=2, project="project")
    viewer.see_cursor_on("line 2")
    viewer.press("q")
    viewer.see("+ borrowed")
    viewer.press("q q")
    viewer.see_no("library")


def test_a_key_opens_another_project(viewer, library):
    viewer.press("T l i b enter")
    viewer.see("2 library", "+ borrowed")
    viewer.press("c o k ctrl+s")
    viewer.see("○ sent")
    assert [thread["body"] for thread in library.threads()] == ["ok"]


def test_layers_are_asked_for_read_marked_and_replied_to(repo, viewer, agent):
    viewer.press("L")
    viewer.see("Asked the agent")
    assert "walkthrough" in repo.take()[0]["body"]
    stop = publish(agent, skipped="The tail is boilerplate.")["stops"][0]
    viewer.see("published a reading order")
    viewer.press("s")
    viewer.see("The tour", "Parse", "Store", "1 The edit", "2 The addition", "Not in any layer")
    assert "flowchart" not in viewer.text

    viewer.press("]")
    viewer.see("Why it changed.", "- line 10", "Left alone.")
    assert viewer.find("Why it")[1] < viewer.find("- line 10")[1] < viewer.find("Left alone.  ")[1]
    viewer.press("R h m ctrl+s")
    viewer.see("○ sent")
    assert [taken["replyTo"] for taken in repo.take() if taken["body"] == "hm"] == [stop["id"]]

    viewer.press("M")
    viewer.see("What is new.", "+ new 1")
    assert [layer["seen"] for layer in repo.adiff("layers show")["layers"]["layers"]] == [
        True,
        False,
    ]
    viewer.press("]")
    viewer.see("No layer claims", "The tail is boilerplate.", "+ new 5")
    viewer.press("s")
    viewer.see("Files", "A new.py")


def test_a_stale_walkthrough_says_so_and_still_shows_its_own_code(repo, viewer):
    layer = {"title": "Edit", "spans": [{"path": "app.py", "start": 10, "end": 10}]}
    repo.adiff("layers set --json -", stdin=json.dumps({"layers": [layer]}))
    viewer.see("published a reading order")
    repo.write({"app.py": numbered(30).replace("line 10", "rewritten 10")})
    viewer.see("+ rewritten 10")
    viewer.press("s")
    viewer.see("Layers  stale", "The code has changed since")
    viewer.press("b w a l k t h enter ]")
    viewer.see("as the walkthrough was published", "+ changed 10")
