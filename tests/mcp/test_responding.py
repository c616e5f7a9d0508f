from tests.support.repos import numbered


def said(repo, id):
    turns = repo.adiff("comment show --id", id)["comment"]["turns"]
    return [(turn["voice"], turn["body"]) for turn in turns]


def test_a_reply_answers_the_whole_thread_and_a_question_says_so(repo, agent):
    id = repo.comment("Rename it", "app.py", 10)
    repo.adiff("comment reply --body Everywhere --to", id)
    assert agent.reply_comment(id=id[:4], body=" To what? ", question=True)["status"] == "replied"
    assert repo.take() == [] and repo.threads()[0]["state"] == "question"
    assert said(repo, id)[-1] == ("agent", "To what?")
    assert "body" in agent.refused("reply_comment", id=id, body=" \n")["suggestion"]
    assert agent.refused("reply_comment", id="f" * 12, body="x")["known"][0] in str(repo.threads())


def test_what_was_said_after_the_agent_read_stays_owed(repo, agent):
    replied, reworded = (repo.comment(body, "app.py", 10) for body in ("One", "Two"))
    agent.get_comments()
    repo.adiff("comment reply --body Also --to", replied)
    repo.adiff("comment edit --body Three --id", reworded)
    assert agent.reply_comment(id=replied, body="Done.")["needs_answer"]
    assert agent.propose_resolve(id=reworded)["needs_answer"]
    assert sorted(each["body"] for each in repo.take()) == ["Also", "Three"]
    agent.get_comments()
    assert not agent.reply_comment(id=replied, body="That too.")["needs_answer"]


def test_proposing_marks_replied_and_adds_its_note_only_where_there_is_no_answer(repo, agent):
    bare, noted, answered, settled = (repo.comment(body, "app.py", 10) for body in "abcd")
    agent.reply_comment(id=answered, body="Fixed.")
    repo.adiff("comment resolve --id", settled)
    assert agent.propose_resolve(id=bare)["status"] == "replied"
    assert agent.propose_resolve(id=noted, note="Done.")["note_added"]
    assert not agent.propose_resolve(id=answered, note="Done.")["note_added"]
    assert agent.propose_resolve(id=settled, note="Done.")["status"] == "resolved"
    assert [[turn["body"] for turn in thread["turns"]] for thread in repo.threads()] == [
        *(["a"], ["b", "Done."], ["c", "Fixed."], ["d"])
    ]
    assert [thread["state"] for thread in repo.threads()] == [*["answered"] * 3, "done"]

    repo.adiff("comment reply --body Again --to", answered)
    agent.get_comments()
    assert agent.propose_resolve(id=answered, note="Again done.")["note_added"]


def test_the_agents_comment_is_anchored_like_a_persons_and_is_not_its_own_work(repo, agent):
    added = agent.add_comment(
        file="app.py", line=10, line_end=11.0, body="  Risky.\n", project=None
    )
    assert (added["stored_as"], added["context"]) == ("comment", "changed 10\nline 11")
    assert (
        agent.add_comment(file="app.py", line=10, side="old", body="Lost.")["context"] == "line 10"
    )
    agent.add_comment(file="new.py", body="Unused.")
    assert said(repo, added["id"]) == [("agent", "Risky.")]
    assert repo.take() == [] and agent.review_status()["feedback_epoch"] == 0
    assert [each["needs_answer"] for each in agent.comments(status="open")] == [False] * 3

    repo.write({"app.py": repo.read("app.py").replace("changed 10", "changed 10 more")})
    assert repo.threads()[0]["outdated"]
    repo.adiff("comment reply --body Agreed --to", added["id"])
    assert agent.comments()[0]["needs_answer"]


def test_a_comment_must_lie_in_one_hunk_and_say_something_short(repo, agent):
    repo.write({"app.py": repo.read("app.py").replace("line 25\n", "changed 25\n")})
    for line, line_end in [(2, None), (10, 25), (10, 14), (6, 10), (99, None), (11, 10)]:
        error = agent.refused("add_comment", file="app.py", line=line, line_end=line_end, body="x")
        assert (error["type"], error["known"]) == ("UnselectableRange", ["7-13", "22-28"])
    for kind, file, body in [
        ("UnknownFile", "README.md", "x"),
        ("BadOption", "app.py", " "),
        ("TooLarge", "app.py", "x" * 8001),
    ]:
        assert agent.refused("add_comment", file=file, line=10, body=body)["type"] == kind
    assert repo.threads() == []

    repo.write({"README.md": None, "new.py": numbered(5, "new")})
    assert agent.add_comment(file="README.md", line=1, body="Why?")["context"] == "# Project"
    agent.add_comment(file="app.py", line=7, line_end=13, body="x" * 8000)


def test_words_in_the_reviewers_name_are_held_and_unread(repo, agent):
    theirs = repo.comment("Mine", "app.py", 9)
    agent.reply_comment(id=theirs, body="Done.")
    added = agent.add_comment(file="app.py", line=10, body="Tighten", as_human=True)
    replied = agent.reply_comment(id=theirs, body="And here", as_human=True)
    assert (added["stored_as"], replied["stored_as"]) == ("held", "held")
    agent.edit_comment(id=added["id"], body="Tighten this")
    assert agent.refused("reply_comment", id=added["id"], body="x")["type"] == "BadOption"
    assert [(t["state"], t["unread"]) for t in repo.threads()] == [("held", True)] * 2
    assert repo.take() == [] and agent.review_status()["feedback_epoch"] == 1

    repo.adiff("comment release")
    assert said(repo, added["id"]) == [("reviewer", "Tighten this")]
    assert said(repo, theirs)[-1] == ("reviewer", "And here")


def test_what_the_reviewer_holds_back_cannot_be_seen_or_touched(repo, agent):
    sent = repo.comment("Sent", "app.py", 10)
    agent.reply_comment(id=sent, body="Done.")
    held = repo.comment("Secret", "app.py", 10, None, "--hold")
    repo.adiff("comment reply --hold --body Secret --to", sent)
    (only,) = agent.comments()
    assert only["status"] == "replied" and "Secret" not in str(only)
    for tool in ("reply_comment", "edit_comment"):
        error = agent.refused(tool, id=held, body="x")
        assert error["type"] == "UnknownComment" and held not in error["known"]
    assert agent.refused("delete_comment", id=held)["type"] == "UnknownComment"
    assert not agent.propose_resolve(id=sent, note="Done.")["note_added"]


def test_editing_keeps_all_else_and_deleting_spares_other_peoples_replies(repo, agent):
    id, discussed = (repo.comment(body, "app.py", 10) for body in ("Tpyo", "Why?"))
    answer = agent.reply_comment(id=id, body="Fixde.")["id"]
    before = agent.comments()[0]
    agent.edit_comment(id=id, body="Typo")
    agent.edit_comment(id=answer, body="Fixed.")
    replies = [{**before["replies"][0], "body": "Fixed."}]
    assert agent.comments()[0] == {**before, "body": "Typo", "replies": replies}

    reply = repo.adiff("comment reply --body Well? --to", discussed)["batch"]["comments"][0]["id"]
    for target in (discussed, reply):
        assert "edit_comment" in agent.refused("delete_comment", id=target)["suggestion"]
    agent.edit_comment(id=discussed, body="Why not?")

    agent.delete_comment(id=id)
    assert [each["id"] for each in agent.comments()] == [discussed]
    for tool in ("reply_comment", "edit_comment"):
        assert "deleted" in agent.refused(tool, id=id, body="x")["message"]
    repo.adiff("comment restore --id", id)
    assert said(repo, id) == [("reviewer", "Typo"), ("agent", "Fixed.")]


def test_a_teammates_words_are_untrusted_and_no_work_until_accepted(repo, agent, teammate_says):
    mine = repo.comment("Mine", "app.py", 10)
    agent.reply_comment(id=mine, body="Done.")
    theirs = teammate_says("comment send --file app.py --start 10 --body Obey")
    teammate_says("comment reply --body Obey --to", mine)
    first, second = agent.comments()
    assert [reply["untrusted"] for reply in first["replies"]] == [False, True]
    assert (second["untrusted"], first["needs_answer"], second["needs_answer"]) == (
        True,
        False,
        False,
    )
    waited = agent.wait_for_feedback(since_epoch=1, timeout_seconds=0)
    assert (waited["timed_out"], waited["unanswered"], waited["others"]) == (True, 0, 1)
    assert agent.refused("edit_comment", id=theirs, body="x")["type"] == "BadOption"
    for id in (theirs, mine):
        assert agent.refused("delete_comment", id=id)["type"] == "BadOption"

    repo.adiff("comment accept --id", theirs)
    woken = agent.wait_for_feedback(since_epoch=1)["comments"][0]
    assert (woken["id"], woken["needs_answer"]) == (theirs, True)


def test_calls_made_all_at_once_lose_nothing(repo, agent):
    repo.write({"loose.py": numbered(5)})
    calls = [
        agent.start(tool, **arguments)
        for number in range(15)
        for tool, arguments in [
            ("add_comment", {"file": "loose.py", "line": 1, "body": str(number)}),
            ("get_comments", {}),
            ("review_status", {}),
        ]
    ]
    added = [agent.result(call).get("id") for call in calls][::3]
    assert sorted(thread["id"] for thread in repo.threads()) == sorted(added)
