"""The pull request's own threads."""

from tests.fakes.hosted import CHANGED
from tests.github.helpers import PR, texts, write_drafts
from tests.support.repos import ADIFF


def remarks(repo, *arguments):
    return repo.adiff("remark list", *arguments)["remarks"]


def test_threads_are_listed_with_their_state_and_their_place_in_my_view(checkout, pull):
    pull.remark("A range.", "api.py", 10, start=9, replies=[("author", "Agreed.")]).resolved = True
    pull.remark("Removed line.", "api.py", 40, side="LEFT")
    pull.remark("Whole file.", "new.py")
    pull.remark("Soon outdated.", "api.py", 40)
    pull.add_thread(pull.begin_review("teammate"), "Their secret.", "api.py", 10)
    pull.add_thread(pull.begin_review(), "Not submitted.", "api.py", 10)
    pull.push({"api.py": CHANGED.replace("changed 40", "rewritten")})
    checkout.git("pull", "-q")
    checkout.write({"api.py": "mine\n" + checkout.read("api.py")})

    found = remarks(checkout)

    keys = ("body", "side", "start", "end", "snippet", "resolved", "outdated")
    assert [[remark[key] for key in keys] for remark in found] == [
        ["A range.", "new", 9, 10, "line 9\nchanged 10", True, False],
        ["Removed line.", "old", 40, 40, "line 40", False, False],
        ["Whole file.", "new", None, None, None, False, False],
        ["Soon outdated.", "new", 40, 40, "changed 40", False, True],
    ]
    assert [remark["now"] for remark in found] == [
        {"file": "api.py", "start": 10, "end": 11},
        {"file": "api.py", "start": 40, "end": 40},
        {"file": "new.py", "start": None, "end": None},
        None,
    ]
    assert [(post["author"], post["body"]) for post in found[0]["replies"]] == [
        ("author", "Agreed.")
    ]


def test_a_remark_reaches_my_agent_only_when_i_accept_it_and_only_once(github, checkout, pull):
    github.crlf, pull.author = True, "reviewer"
    pull.remark("Handle the error.\nAnd log it.", "api.py", 10)
    (remark,) = remarks(checkout)
    assert remarks(checkout) == [remark] and checkout.take("--from", "all") == []
    assert checkout.refused("remark accept --as agent --id", remark["id"])["type"] == "ReviewerOnly"

    accepting = [checkout.start(ADIFF, "remark", "accept", "--id", remark["id"]) for _ in range(3)]
    assert [process.communicate()[1] for process in accepting] == [b""] * 3
    (handed,) = checkout.take()
    assert (handed["body"], handed["snippet"]) == ("Handle the error.\nAnd log it.", "changed 10")
    assert (handed["remark"], "theirs" in handed) == (remark["id"], False)

    accepted = checkout.adiff("remark accept --id", remark["id"], "--body", "Only log it.")[
        "remark"
    ]
    assert (accepted["state"], accepted["comment"]) == ("accepted", handed["id"])
    assert [each["body"] for each in checkout.take()] == ["Only log it."]
    checkout.adiff("comment answer --body Logged. --id", handed["id"])
    assert github.writes == [] and checkout.refused("draft send")["type"] == "NothingDrafted"


def test_an_outdated_remark_is_handed_over_on_its_file_with_its_replies(clone, pull):
    pull.remark("Wrong.", "api.py", 10, replies=[("author", "Is it?")])
    pull.push({"api.py": CHANGED.replace("changed 10", "other")})
    clone.adiff("remark accept --id", remarks(clone, *PR)[0]["id"], *PR)
    (handed,) = clone.take(*PR)
    assert (handed["file"], handed["start"], handed["theirs"]) == ("api.py", None, True)
    assert handed["body"].startswith("Wrong.\n\nauthor replied: Is it?\n\n(On lines 10-10 of")


def test_dismiss_and_restore(github, clone, pull):
    pull.remark("A nit.", "api.py", 10)
    id = remarks(clone, *PR)[0]["id"]
    assert clone.adiff("remark dismiss --id", id, *PR)["remark"]["state"] == "dismissed"
    assert remarks(clone, "--state", "waiting", *PR) == []
    assert clone.adiff("remark restore --id", id[:4], *PR)["remark"]["state"] == "waiting"
    error = clone.refused("remark dismiss --id zzzz", *PR)
    assert (error["type"], error["exit"], error["known"]) == ("UnknownRemark", 3, [id])
    assert github.writes == []


def test_a_reply_is_a_draft_and_once_sent_shows_without_its_marker(github, clone, pull):
    pull.remark("Why?", "api.py", 10)
    id = remarks(clone, *PR)[0]["id"]
    draft = clone.adiff("remark reply --as agent --body Because. --id", id, *PR)["draft"]
    assert (draft["remark"], draft["unread"], github.writes) == (id, True, [])
    clone.adiff("draft send", *PR)
    (remark,) = remarks(clone, "--cached", *PR)
    assert [(post["body"], post["mine"]) for post in remark["replies"]] == [("Because.", True)]
    assert clone.adiff("pr show", *PR)["pull"]["conversation"] == []


def test_a_reply_to_a_deleted_thread_is_named(clone, pull):
    thread = pull.remark("Why?", "api.py", 10)
    clone.adiff("remark reply --body Because. --id", remarks(clone, *PR)[0]["id"], *PR)
    write_drafts(clone, ("Other.", "api.py", 10))
    pull.delete(list(thread.comments))
    assert "thread was deleted" in clone.refused("draft send", *PR)["message"]
    assert texts(pull) == []
