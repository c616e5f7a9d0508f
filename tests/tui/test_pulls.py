"""Someone else's pull request, against the stand-in for GitHub."""

import pytest

from tests.fakes.hosted import checkout, clone, github, project, pull  # noqa: F401

# ruff: noqa: F811


@pytest.fixture
def viewer(clone, pull, view):
    def start():
        opened = view(clone, "review", "open", "--review", "pr:1", size=(150, 40))
        opened.see("acme/widgets#1")
        return opened

    return start


def drafts(clone):
    return clone.adiff("draft list --review pr:1")["drafts"]


def test_home_lists_pull_requests_and_one_opens_on_its_page(clone, pull, view):
    pull.labels, pull.checks = ["security"], {"tests": "FAILURE"}
    pull.say("Ready for **a look** \x1b[2J")
    viewer = view(clone)
    viewer.see("Pull requests", f"#1 {pull.title}", "author")
    viewer.press("enter")
    viewer.see("github.com/acme/widgets#1", "security", "✗ tests", "Ready for a look ␛[2J")
    viewer.press("]")
    viewer.see("+ changed 10")
    assert clone.git("branch", "--show-current") == "main"


def test_drafts_go_as_one_review_only_after_they_are_shown(clone, pull, github, viewer):
    viewer = viewer()
    viewer.press("] j S ! ctrl+s")
    viewer.see("◌ draft", "Suggested change", "changed 10!", "1 draft")
    where = ("--file", "new.py", "--start", "2", "--review", "pr:1")
    clone.adiff("draft add --body", "The agent's point", *where)
    viewer.see("2 drafts")
    viewer.press("C y")
    viewer.see("github.com/acme/widgets#1", "api.py:10", "new.py:2  unread", "y send")
    assert github.writes == []

    viewer.press("v e L G T M ctrl+s")
    viewer.see("(•) Approve", "LGTM", "y send")
    viewer.press("y")
    viewer.see("Sent 2 drafts to acme/widgets#1")
    assert [(review.state, review.text) for review in pull.my_reviews] == [("APPROVED", "LGTM")]
    sent = sorted(comment.text for comment in pull.my_comments)
    assert sent == ["The agent's point", "```suggestion\nchanged 10!\n```"]
    viewer.see_no("2 drafts ")
    assert drafts(clone) == [] and "half typed" not in viewer.text


def test_a_draft_that_cannot_go_is_named_and_nothing_is_sent(clone, github, viewer):
    viewer = viewer()
    viewer.press("] : 2 5 enter c x ctrl+s C")
    viewer.see("Cannot go", "e summary")
    viewer.press("y escape")
    viewer.see_no("Cannot go")
    assert github.writes == [] and len(drafts(clone)) == 1


def test_a_draft_is_read_edited_given_to_the_agent_and_dropped(clone, viewer):
    where = ("--file", "api.py", "--start", "10", "--review", "pr:1")
    id = clone.adiff("draft add --body", "Blunt", *where)["draft"]["id"]
    viewer = viewer()
    viewer.press("n")
    viewer.see("agent, in your name")
    viewer.wait(lambda: not drafts(clone)[0]["unread"], "the draft to be read")
    viewer.press("E e r ctrl+s @ s o f t e n ctrl+s")
    viewer.see("Blunter", "○ sent")
    (taken,) = clone.take("--review", "pr:1")
    assert (taken["body"], taken["draft"], taken["theirs"]) == ("soften", id, True)
    viewer.press("X")
    viewer.see("Dropped")
    assert drafts(clone) == []


def test_remarks_are_inline_and_are_accepted_answered_or_dismissed(clone, pull, github, viewer):
    pull.remark("Off by one?", "api.py", 10)
    viewer = viewer()
    viewer.press("n")
    viewer.see("on GitHub · line 10", "teammate", "Off by one?")
    assert clone.take("--review", "pr:1") == []
    viewer.press("R n o ctrl+s")
    viewer.see("replying to teammate")
    viewer.press("A ! ctrl+s")
    viewer.see("accepted")
    assert [taken["body"] for taken in clone.take("--review", "pr:1")] == ["Off by one?!"]
    viewer.press("d")
    viewer.see("× dismissed")
    assert github.writes == [] and [draft["body"] for draft in drafts(clone)] == ["no"]


def test_a_network_that_hangs_holds_up_no_key(clone, pull, github, viewer):
    clone.adiff("diff show --review pr:1")
    github.fail("any", "timeout", times=99)
    viewer = viewer()
    viewer.press("] c x ctrl+s C")
    viewer.see("Asking GitHub…")
    viewer.press("escape ]")
    viewer.see("+ new 1", "1 draft")
    viewer.press("Q")
    assert viewer.finish() == 0
