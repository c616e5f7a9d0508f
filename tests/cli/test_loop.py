"""The loop between a reviewer and an agent."""

import json
import time

import pytest

from tests.support.repos import ADIFF, numbered, wait_for


def states(repo):
    return [thread["state"] for thread in repo.threads()]


def answer(repo, id, body="Done.", *arguments):
    return repo.adiff("comment answer", "--id", id, "--body", body, *arguments)


def reply(repo, id, body, *arguments):
    sent = repo.adiff("comment reply", "--to", id, "--body", body, *arguments)
    return sent["batch"]["comments"][0]["id"]


def test_comment_take_answer_settle(repo):
    id, head = repo.comment("Why?", "app.py", 9, 10), repo.git("rev-parse", "HEAD")
    taken = repo.adiff("comment take")
    assert taken["comments"][0].pop("at").endswith("Z")
    assert taken == {
        "ok": True,
        "others": 0,
        "comments": [
            {
                "id": id,
                "file": "app.py",
                "side": "new",
                "start": 9,
                "end": 10,
                "head": head,
                "snippet": "line 9\nchanged 10",
                "body": "Why?",
                "author": "Reviewer <reviewer@example.com>",
                "source": "branch",
                "now": {"file": "app.py", "start": 9, "end": 10},
                "outdated": False,
                "changed": "none",
                "truncated": False,
            }
        ],
    }
    assert answer(repo, id, "Because.") == {"ok": True, "answered": 1}
    assert repo.take() == []
    (thread,) = repo.threads()
    assert (thread["state"], thread["unread"], thread["settled"]) == ("answered", True, False)
    assert [(a["body"], a["asks"]) for a in thread["answers"]] == [("Because.", False)]
    assert [turn["voice"] for turn in thread["turns"]] == ["reviewer", "agent"]
    assert repo.adiff("comment resolve", "--id", id) == {"ok": True, "settled": 1}
    (thread,) = repo.threads()
    assert (thread["state"], thread["unread"], thread["settled"]) == ("done", False, True)


@pytest.mark.parametrize("verb", ["answer --body Done", "resolve", "remove"])
def test_a_comment_comes_back_until_it_is_retired(repo, verb):
    id = repo.comment("Why?", "app.py", 10)
    assert [c["id"] for c in repo.take()] == [c["id"] for c in repo.take()] == [id]
    repo.adiff(f"comment {verb}", "--id", id)
    assert repo.take() == []


def test_a_reply_arrives_with_its_own_id_and_the_thread(repo):
    id = repo.comment("Why?", "app.py", 10)
    answer(repo, id, "Which part?", "--question")
    assert states(repo) == ["question"]
    assert repo.threads()[0]["answers"][0]["asks"] is True
    second = reply(repo, id, "The name.")
    (taken,) = repo.take()
    assert (taken["id"], taken["replyTo"], taken["snippet"]) == (second, id, "changed 10")
    assert taken["thread"] == [
        {"voice": "reviewer", "body": "Why?"},
        {"voice": "agent", "body": "Which part?"},
    ]
    answer(repo, second)
    assert states(repo) == ["answered"]


def test_answering_by_the_threads_id_retires_a_reply_only_once_it_was_taken(repo):
    id = repo.comment("Why?", "app.py", 10)
    answer(repo, id)
    second = reply(repo, id, "Not quite.")
    answer(repo, id, "One more thing.")
    assert [c["id"] for c in repo.take()] == [second]
    answer(repo, id, "Now it is.")
    assert repo.take() == []


def test_settling_by_the_first_id_retires_the_reply_too(repo):
    id = repo.comment("Why?", "app.py", 10)
    reply(repo, id, "And how?")
    assert len(repo.take()) == 2
    repo.adiff("comment resolve", "--id", id)
    assert repo.take() == []


def test_a_reply_reopens_a_settled_thread(repo):
    id = repo.comment("Why?", "app.py", 10)
    repo.adiff("comment resolve", "--id", id)
    second = reply(repo, id, "On second thoughts.")
    assert states(repo) == ["sent"]
    assert [c["id"] for c in repo.take()] == [second]


def test_an_edit_made_while_the_agent_works_is_not_swallowed(repo):
    id = repo.comment("Rename it.", "app.py", 10)
    repo.take()
    edited = repo.adiff("comment edit", "--id", id, "--body", "Delete it.")["comment"]
    assert (edited["id"], edited["body"]) == (id, "Delete it.")
    answer(repo, id, "Renamed.")
    assert [(c["id"], c["body"]) for c in repo.take()] == [(id, "Delete it.")]
    answer(repo, id, "Deleted.")
    assert repo.take() == []


def test_editing_a_settled_thread_leaves_it_settled(repo):
    id = repo.comment("Teh name.", "app.py", 10)
    repo.adiff("comment resolve", "--id", id)
    assert repo.adiff("comment edit", "--id", id, "--body", "The name.")["comment"]["settled"]


def test_remove_and_restore(repo):
    id = repo.comment("Why?", "app.py", 10)
    assert repo.adiff("comment remove", "--id", id) == {"ok": True, "removed": 1}
    assert states(repo) == ["removed"]
    assert repo.refused("comment answer --body Done --id", id)["type"] == "UnknownComment"
    assert repo.adiff("comment restore", "--id", id) == {"ok": True, "restored": 1}
    assert [c["id"] for c in repo.take()] == [id]
    repo.adiff("comment resolve", "--id", id)
    repo.adiff("comment restore", "--id", id)
    assert states(repo) == ["sent"]


def test_held_comments_stay_private_and_go_out_together_as_they_stand(repo):
    first = repo.comment("Rude wording", "app.py", 10, None, "--hold")
    second = repo.comment("Second", None, None, None, "--hold")
    dropped = repo.comment("Never mind", "new.py", 1, None, "--hold")
    repo.adiff("comment edit", "--id", first, "--body", "Kind wording")
    repo.adiff("comment remove", "--id", dropped)
    assert (repo.take(), states(repo)) == ([], ["held", "held", "removed"])
    assert repo.git("for-each-ref", "refs/notes") == ""
    batch = repo.adiff("comment release")["batch"]
    assert [c["id"] for c in batch["comments"]] == [first, second]
    assert [c["body"] for c in repo.take()] == ["Kind wording", "Second"]
    everything = repo.git("cat-file", "--batch-all-objects", "--batch")
    assert "Rude" not in everything and "Never mind" not in everything
    assert repo.adiff("comment release")["batch"]["comments"] == []


def test_a_held_reply_waits_for_the_release(repo):
    id = repo.comment("Why?", "app.py", 10)
    answer(repo, id)
    second = reply(repo, id, "Later.", "--hold")
    assert (repo.take(), states(repo)) == ([], ["held"])
    repo.adiff("comment release")
    assert [c["id"] for c in repo.take()] == [second]


def test_comments_on_the_old_side_a_file_and_the_review(repo):
    repo.comment("Old", "app.py", 10, 10, "--side", "old")
    repo.comment("File", "./new.py")
    repo.comment("All")
    assert [
        (c["file"], c["side"], c["start"], c["snippet"], c["outdated"]) for c in repo.take()
    ] == [
        ("app.py", "old", 10, "line 10", False),
        ("new.py", "new", None, None, False),
        (None, None, None, None, False),
    ]


def test_stale_and_outside(repo):
    repo.comment("In", "app.py", 10)
    repo.comment("Out", "README.md", 1)
    assert [(t["stale"], t["outside"]) for t in repo.threads()] == [(False, False), (False, True)]
    repo.commit({"app.py": numbered(30)})
    assert [(t["stale"], t["outside"]) for t in repo.threads()] == [(True, True), (True, True)]


def test_list_by_state_and_ids_by_prefix(repo):
    first, second = repo.comment("One"), repo.comment("Two")
    answer(repo, first[:6].upper())
    assert [t["id"] for t in repo.threads("--state", "sent")] == [second]
    assert repo.adiff("comment show --id", first[:6])["comment"]["body"] == "One"
    error = repo.refused("comment show --id", first[:3])
    assert (error["type"], error["exit"], error["known"][0]) == ("UnknownComment", 3, first)


def test_the_agent_cannot_settle_and_is_not_handed_its_own_words(repo):
    id = repo.comment("I doubt this.", "app.py", 10, None, "--as", "agent")
    assert repo.take() == repo.take("--from", "all") == []
    for how in ({"env": {"ADIFF_VOICE": "agent"}}, {}):
        error = repo.refused("comment resolve --id", id, *([] if how else ["--as", "agent"]), **how)
        assert (error["type"], error["exit"]) == ("ReviewerOnly", 2)
    second = reply(repo, id, "Then fix it.")
    assert [c["id"] for c in repo.take()] == [second]


def test_an_agent_under_another_identity_gets_this_clones_comments(repo):
    id = repo.comment("Why?")
    repo.env = {"GIT_AUTHOR_NAME": "Agent", "GIT_AUTHOR_EMAIL": "agent@example.com"}
    assert [c["id"] for c in repo.take()] == [id]
    answer(repo, id)
    assert repo.threads()[0]["turns"][1]["author"] == "Agent <agent@example.com>"


def test_a_body_from_standard_input_reads_as_a_clean_one(repo):
    repo.adiff("comment send --body -", stdin="\ufeffFirst\r\n\r\n$(second) `x`\r\n")
    assert repo.take()[0]["body"] == "First\n\n$(second) `x`"


def test_a_long_snippet_is_cut_and_says_so(repo):
    repo.write({"long.txt": numbered(1000)})
    repo.comment("All of it", "long.txt", 1, 1000)
    (taken,) = repo.take()
    assert taken["truncated"] and taken["snippet"] == numbered(200).rstrip("\n")


@pytest.mark.parametrize("runtime_folder", [True, False])
def test_two_waits_both_wake_with_the_comment(repo, runtime_folder):
    env = {} if runtime_folder else {"ADIFF_RUNTIME_DIR": "/nonexistent/adiff"}
    waits = [repo.start(ADIFF, "comment", "take", "--wait", "100", env=env) for _ in range(2)]
    if runtime_folder:
        wait_for(lambda: repo.adiff("branch list")["branches"][0]["listening"])
    id = repo.comment("Wake up", "app.py", 10)
    for wait in waits:
        assert [c["id"] for c in json.loads(wait.communicate(timeout=60)[0])["comments"]] == [id]
    assert not repo.adiff("branch list")["branches"][0]["listening"]


def test_a_killed_agent_is_not_listening(repo):
    with repo.start(ADIFF, "comment", "take", "--wait", "100") as wait:
        wait_for(lambda: repo.adiff("branch list")["branches"][0]["listening"])
        wait.kill()
    assert not repo.adiff("branch list")["branches"][0]["listening"]


def test_a_wait_that_runs_out_is_an_empty_answer(repo):
    started = time.monotonic()
    assert repo.take("--wait", "1") == []
    assert time.monotonic() - started >= 1


@pytest.mark.parametrize("seconds", ["0", "-1", "86401", "1.5", "soon", ""])
def test_a_wait_must_be_a_whole_number_in_range(repo, seconds):
    error = repo.refused("comment take --wait", seconds)
    assert (error["type"], error["exit"]) == ("BadOption", 2)
