import json
import signal

from tests.support.repos import Repo, every_byte

TOOLS = """review_status get_diff get_comments list_reviews get_pr get_walkthrough add_comment
reply_comment edit_comment delete_comment propose_resolve mark_viewed open_project focus
report_activity wait_for_feedback publish_walkthrough list_instances use_instance""".split()  # noqa: SIM905


def test_the_tools_and_prompts_are_listed_within_what_clients_take(agent):
    tools = agent.ask("tools/list")["tools"]
    assert sorted(tool["name"] for tool in tools) == sorted(TOOLS)
    assert len(agent.greeting["instructions"].encode()) < 2000
    for tool in tools:
        assert len(tool["description"].encode()) < 2000, tool["name"]
        assert tool["inputSchema"]["type"] == tool["outputSchema"]["type"] == "object"
        assert not any(
            word in json.dumps(tool["inputSchema"]) for word in ('Of"', "$ref", '"null"')
        )

    names = [prompt["name"] for prompt in agent.ask("prompts/list")["prompts"]]
    assert names == ["review", "walkthrough", "critique"]
    for name, tool in zip(
        names, ["reply_comment", "publish_walkthrough", "add_comment"], strict=True
    ):
        assert tool in agent.ask("prompts/get", name=name)["messages"][0]["content"]["text"]
    assert "get_diff" in agent.start("get_dif").result(60)["error"]["message"]
    assert "review" in agent.request("prompts/get", name="reviw").result(60)["error"]["message"]


def test_bad_arguments_are_named_and_nothing_is_written(repo, agent):
    before = every_byte(repo.path)
    for tool, arguments, named in [
        ("add_comment", {"file": "app.py", "line": 10}, "body"),
        ("add_comment", {"file": "app.py", "body": "x", "lines": 10}, "lines"),
        ("add_comment", {"file": "app.py", "body": "x", "line": 0}, "line"),
        ("add_comment", {"file": "app.py", "body": "x", "line": "ten"}, "line"),
        ("get_comments", {"status": "sent"}, "replied"),
        ("get_comments", {"cursor": "é"}, "cursor"),
        ("get_diff", {"review": "yesterday"}, "yesterday"),
        ("publish_walkthrough", {"stops": [{"anchor": "app.py"}]}, "stops[0]"),
        ("open_project", {"path": "a\0b"}, "path"),
        ("report_activity", {"focus": ""}, "focus"),
    ]:
        error = agent.refused(tool, **arguments)
        assert error["type"] == "BadOption" and named in error["message"], error
        assert "--" not in error["suggestion"]
    assert agent.get_diff(file="", project="", review=None) == agent.get_diff()
    assert every_byte(repo.path) == before


def test_reading_changes_no_byte(repo, agent):
    repo.comment("Why?", "app.py", 10)
    agent.publish_walkthrough(stops=[{"title": "One"}])
    repo.write({"app.py": "rewritten\n", "untracked.py": "new\n"})
    before = every_byte(repo.path)
    for tool in ("review_status", "get_diff", "get_comments", "list_reviews", "get_walkthrough"):
        getattr(agent, tool)()
    assert agent.wait_for_feedback()["comments"]
    assert every_byte(repo.path) == before


def test_outside_a_repository_it_says_how_to_reach_one(repo, connect, home):
    agent = connect(Repo(home, {"GIT_CEILING_DIRECTORIES": str(home.parent)}))
    assert "open_project" in agent.refused("get_comments")["suggestion"]
    assert agent.open_project(path=str(repo.path))["project"] == "project"
    assert agent.review_status()["branch"] == "feature"


def test_it_ends_with_its_input_or_a_signal_even_while_waiting(repo, connect, tmp_path):
    repo.write({"untracked.py": "new\n"})
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    for ending in (None, signal.SIGTERM):
        agent = connect(Repo(repo.path, {"TMPDIR": str(scratch)}))
        agent.start("wait_for_feedback", timeout_seconds=55)
        agent.get_diff()
        assert list(scratch.iterdir())
        if ending:
            agent.process.send_signal(ending)
        else:
            agent.process.stdin.close()
        assert agent.process.wait(30) == 0
        assert not list(scratch.iterdir())


def test_suggestions_speak_of_tools_and_keep_the_git_commands(repo, agent, connect, tmp_path):
    unknown = agent.refused("get_diff", review="against:nowhere")["suggestion"]
    assert "branch --all`" in unknown and "--base" not in unknown
    assert "`review` takes branch, working" in agent.refused("get_diff", review="x")["suggestion"]
    repo.git("checkout", "-q", "main")
    cut_off = repo.clone(tmp_path / "cut-off", "--depth", "1", "--no-single-branch")
    cut_off.git("checkout", "-q", "feature")
    fetch = connect(cut_off).refused("get_diff")["suggestion"]
    assert "fetch --unshallow" in fetch and "against:REV" in fetch and "--base" not in fetch
