import os
from pathlib import Path

from tests.support.repos import wait_for


def listeners():
    return list(Path(os.environ["ADIFF_RUNTIME_DIR"]).glob("*/agent.*.bell"))


def test_a_wait_blocks_no_other_call_and_ends_with_the_comment(repo, agent):
    earlier = repo.comment("Earlier", "app.py", 9)
    agent.reply_comment(id=earlier, body="Done.")
    waits = [
        agent.start("wait_for_feedback", since_epoch=1, timeout_seconds=600) for _ in range(45)
    ]
    wait_for(lambda: len(listeners()) == len(waits))
    agent.add_comment(file="app.py", line=10, body="My own")
    repo.comment("Held", "app.py", 10, None, "--hold")
    assert agent.review_status()["feedback_epoch"] == 1
    assert not any(wait.done() for wait in waits)

    repo.adiff("comment release")
    for fed in map(agent.result, waits):
        assert (fed["epoch"], fed["timed_out"], fed["unanswered"]) == (2, False, 1)
        assert [each["body"] for each in fed["comments"]] == ["Held", "Earlier", "My own"]


def test_a_cancelled_wait_stops_listening(agent):
    wait = agent.start("wait_for_feedback", timeout_seconds=55)
    wait_for(listeners)
    agent.cancel(wait)
    wait_for(lambda: not listeners())
    assert (
        agent.wait_for_feedback(timeout_seconds=0.05).items()
        >= {"epoch": 0, "timed_out": True, "comments": []}.items()
    )


def test_the_epoch_counts_feedback_and_never_goes_back(repo, agent, connect):
    def after(*command):
        repo.adiff(*command)
        return agent.review_status()["feedback_epoch"]

    id, held = repo.comment("One", "app.py", 10), repo.comment("Two", None, None, None, "--hold")
    assert after("comment edit --body Held --id", held) == 1
    assert after("comment release") == 2
    assert after("comment answer --body Done --id", id) == 2
    assert after("comment reply --body More --to", id) == 3
    assert after("comment edit --body Reworded --id", id) == 4
    assert after("comment resolve --id", id) == 4
    assert after("comment restore --id", id) == 5
    assert after("comment remove --id", id) == 5
    assert after("review archive") == 5
    assert connect(repo).review_status()["feedback_epoch"] == 5


def test_with_no_usable_epoch_what_is_owed_comes_at_once(repo, agent):
    repo.comment("Waiting", "app.py", 10)
    for since in (None, 0, 99):
        assert agent.wait_for_feedback(since_epoch=since)["comments"][0]["body"] == "Waiting"
    current = agent.wait_for_feedback(since_epoch=1, timeout_seconds=0)
    assert (current["timed_out"], current["unanswered"]) == (True, 1)


def test_a_wait_covers_a_project_that_is_opened_meanwhile(agent, library):
    wait = agent.start("wait_for_feedback", since_epoch=0, timeout_seconds=55)
    wait_for(listeners)
    agent.open_project(path="../library")
    library.comment("Here", "lib.py", 6)
    assert [each["project"] for each in agent.result(wait)["comments"]] == ["library"]
