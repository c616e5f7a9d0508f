"""What a send posts, and where."""

import pytest

from gitreview.actions.pull_requests import dispatch, drafts
from gitreview.errors import PullMoved
from tests.fakes.hosted import API, CHANGED
from tests.github.helpers import PR, held, posted, session_in, texts, verdicts, write_drafts
from tests.support.repos import numbered


def test_every_kind_of_draft_goes_as_one_review(clone, pull):
    thread = pull.remark("Is this safe?", "api.py", 40)
    write_drafts(
        clone,
        ("One line.", "api.py", 10),
        ("A range.", "api.py", 9, 12),
        ("The old line.", "api.py", 40, 40, "old"),
        ("The file.", "new.py"),
        ("In general.",),
    )
    (remark,) = clone.adiff("remark list --cached", *PR)["remarks"]
    clone.adiff("remark reply --body Yes. --id", remark["id"], *PR)

    sent = clone.adiff("draft send --verdict request-changes --body", "Nearly.", *PR)["dispatched"]

    assert posted(pull) == [
        ("A range.", "api.py", "RIGHT", 9, 12),
        ("One line.", "api.py", "RIGHT", 10, 10),
        ("The file.", "new.py", "RIGHT", None, None),
        ("The old line.", "api.py", "LEFT", 40, 40),
        ("Yes.", "api.py", "RIGHT", 40, 40),
    ]
    assert [comment.text for comment in thread.comments] == ["Is this safe?", "Yes."]
    assert verdicts(pull) == [("CHANGES_REQUESTED", "Nearly.\n\nIn general.")]
    assert sent == {
        "sent": 6,
        "held": 0,
        "joined": 0,
        "url": f"{pull.url}#{pull.my_reviews[0].id}",
        "host": "github.com",
        "repository": "acme/widgets",
        "number": 1,
    }
    assert clone.adiff("draft list", *PR)["drafts"] == []


def test_the_agent_drafts_but_cannot_send(github, checkout, pull):
    checkout.adiff("draft add --file api.py --start 10 --body Why?")
    for how in ({"env": {"ADIFF_VOICE": "agent"}}, {}):
        error = checkout.refused("draft send", *([] if how else ["--as", "agent"]), **how)
        assert (error["type"], error["exit"]) == ("ReviewerOnly", 2)
    assert github.requests == []
    assert checkout.adiff("draft send")["dispatched"]["sent"] == 1


def test_with_nothing_to_say_github_is_not_asked(github, checkout):
    error = checkout.refused("draft send")
    assert (error["type"], error["exit"]) == ("NothingDrafted", 3)
    assert checkout.refused("draft send --verdict request-changes")["type"] == "MissingOption"
    assert github.requests == []


def test_local_edits_and_commits_do_not_shift_a_comment(checkout, pull):
    checkout.commit({"api.py": "mine 1\nmine 2\n" + CHANGED})
    edited = "mine 0\nmine 1\nmine 2\n" + CHANGED.replace("changed 40", "changed 40, my way")
    checkout.write({"api.py": edited})
    write_drafts(checkout, ("Shifted.", "api.py", 13), ("Edited.", "api.py", 43), view=None)
    checkout.write({"api.py": "gone\n"})
    checkout.adiff("draft send")
    assert posted(pull) == [
        ("Edited.", "api.py", "RIGHT", 40, 40),
        ("Shifted.", "api.py", "RIGHT", 10, 10),
    ]


def test_a_draft_on_code_that_only_i_have_is_named(github, checkout):
    checkout.write({"api.py": CHANGED.replace("line 11\n", "line 11\nprint(secret)\n")})
    write_drafts(checkout, ("Mine.", "api.py", 12), view=None)
    error = checkout.refused("draft send")
    assert error["type"] == "UnselectableRange" and "only in your checkout" in error["message"]
    assert github.writes == []


def test_drafts_outside_or_across_hunks_are_named_and_all_are_kept(github, clone, pull):
    good, outside, across, untouched = write_drafts(
        clone,
        ("Good.", "api.py", 10),
        ("Outside.", "api.py", 25),
        ("Across.", "api.py", 12, 38),
        ("Untouched.", "old.py"),
    )
    error = clone.refused("draft send", *PR)
    assert (error["type"], error["exit"]) == ("UnselectableRange", 2)
    assert {each["id"]: each["problem"] for each in error["drafts"]} == {
        outside: "its lines are outside the pull request's hunks",
        across: "its lines span more than one hunk of the pull request",
        untouched: "the pull request does not change its file",
    }
    assert good not in error["message"] and "api.py:12-38" in error["message"]
    assert github.writes == [] and len(held(clone)) == 4

    clone.adiff("draft edit --file api.py --id", outside, *PR)
    clone.adiff("draft edit --file api.py --start 37 --end 38 --id", across, *PR)
    clone.adiff("draft drop --id", untouched, *PR)
    clone.adiff("draft send", *PR)
    assert [place[3:] for place in posted(pull)] == [(37, 38), (10, 10), (None, None)]


def test_githubs_own_patch_has_the_last_word(github, clone, pull):
    write_drafts(clone, ("Here.", "api.py", 10))
    patches = pull._patches.setdefault(pull.head, pull.patches())
    patches["api.py"] = patches["api.py"].replace("+changed 10", "+something else")
    assert "other text" in clone.refused("draft send", *PR)["message"]
    assert github.writes == []


def test_drafts_follow_their_code_to_a_new_head(project, clone, pull):
    write_drafts(
        clone,
        ("New side.", "api.py", 10),
        ("Old side.", "api.py", 40, 40, "old"),
        ("Renamed.", "new.py", 2, 3),
        ("File.", "new.py"),
    )
    upstream = project.push({"api.py": "import os\n" + API})
    rebased = {"api.py": "import os\nimport re\n" + CHANGED, "moved.py": numbered(5, "new")}
    pull.push(rebased, onto=upstream)
    clone.adiff("draft send", *PR)
    assert posted(pull) == [
        ("File.", "moved.py", "RIGHT", None, None),
        ("New side.", "api.py", "RIGHT", 12, 12),
        ("Old side.", "api.py", "LEFT", 41, 41),
        ("Renamed.", "moved.py", "RIGHT", 2, 3),
    ]
    assert pull.my_reviews[0].commit == pull.head


@pytest.mark.parametrize("view", ["pr:1", None])
def test_only_drafts_that_cannot_follow_are_pull_moved(github, checkout, pull, view):
    entries = ("Stays.", "api.py", 10), ("Edited.", "api.py", 40), ("Gone.", "new.py", 1)
    _, edited, gone = write_drafts(checkout, *entries, view=view)
    pull.push({"api.py": CHANGED.replace("changed 40", "changed 40 again"), "new.py": None})
    error = checkout.refused("draft send", *(PR if view else ()))
    assert (error["type"], error["exit"], error["retriable"]) == ("PullMoved", 1, False)
    assert [each["id"] for each in error["drafts"]] == [edited, gone]
    assert github.writes == [] and len(held(checkout)) == 3


def test_a_push_during_the_send_stops_it_and_the_next_follows(github, clone, pull):
    write_drafts(clone, ("Here.", "api.py", 10), ("File.", "new.py"))
    github.fail("create", lambda: pull.push({"api.py": "top\n" + CHANGED}))
    error = clone.refused("draft send", *PR)
    assert (error["type"], error["retriable"], texts(pull)) == ("PullMoved", True, [])
    clone.adiff("draft send", *PR)
    assert [place[3] for place in posted(pull)] == [None, 11]


def test_commits_that_were_never_in_view_are_not_approved(clone, pull):
    clone.adiff("diff show", *PR)
    pull.push({"new.py": "surprise\n"})
    assert clone.refused("draft send --verdict approve", *PR)["type"] == "PullMoved"
    assert pull.reviews == []
    assert "surprise" in clone.files(*PR)["new.py"]["patch"]
    clone.adiff("draft send --verdict approve", *PR)
    assert verdicts(pull) == [("APPROVED", "")]


def test_my_own_pull_request_takes_no_verdict(github, clone, pull):
    pull.author = "reviewer"
    assert clone.refused("draft send --verdict approve", *PR)["type"] == "BadOption"
    assert github.writes == []


def test_without_a_patch_a_draft_goes_in_the_summary_with_a_link(github, clone, pull):
    pull.push({"logo.png": b"\x89PNG\0", "z z.py": "last\n"})
    pull.too_large, github.most_files = {"api.py"}, 3
    write_drafts(
        clone, ("Big.", "api.py", 9, 10), ("Binary.", "logo.png"), ("Unlisted.", "z z.py", 1)
    )
    assert clone.adiff("draft send", *PR)["dispatched"]["sent"] == 3
    blob = f"https://github.com/acme/widgets/blob/{pull.head}"
    assert pull.my_reviews[0].text.split() == [
        *(f"{blob}/api.py#L9-L10", "Big.", f"{blob}/z%20z.py#L1-L1", "Unlisted."),
    ]
    assert posted(pull) == [("Binary.", "logo.png", "RIGHT", None, None)]


def test_what_does_not_fit_in_one_summary_goes_with_the_next_send(clone, pull):
    write_drafts(clone, ("a" * 40_000,), ("b" * 40_000,))
    error = clone.refused("draft send", *PR)
    assert (error["type"], error["sent"], error["held"]) == ("PartlySent", 1, 1)
    clone.adiff("draft send", *PR)
    assert [review.text for review in pull.my_reviews] == ["a" * 40_000, "b" * 40_000]


def test_awkward_files_and_text_arrive_as_they_are(clone, pull):
    pull.push({"日本語/ü.txt": b"caf\xe9\r\n-- two\r\nform\x0cfeed\r\n"})
    body = 'Ünïcode 日本語 "quoted" \\ $(x)\n\n```suggestion\n  never closed'
    write_drafts(clone, (body, "日本語/ü.txt", 1, 3))
    clone.adiff("draft send", *PR)
    assert posted(pull) == [(body, "日本語/ü.txt", "RIGHT", 1, 3)]
    assert pull.my_comments[0].body.endswith("never closed"), "the marker is not in the code"


def test_a_review_pending_in_the_browser_is_added_to(clone, pull):
    pending = pull.begin_review(body="Half a thought.")
    pull.add_thread(pending, "From the browser.", "api.py", 40)
    write_drafts(clone, ("From here.", "api.py", 9, 10, "old"))
    preview = clone.adiff("draft preview", *PR)["preview"]
    assert preview["pending"] == ["Half a thought.", "From the browser."]
    assert clone.adiff("draft send --body Done.", *PR)["dispatched"]["joined"] == 1
    assert pull.my_reviews == [pending] and pending.text == "Half a thought.\n\nDone."
    assert posted(pull) == [
        ("From here.", "api.py", "LEFT", 9, 10),
        ("From the browser.", "api.py", "RIGHT", 40, 40),
    ]


def test_a_pending_review_of_an_older_commit_is_named_and_left_alone(github, clone, pull):
    pull.add_thread(pull.begin_review(), "From the browser.", "api.py", 40)
    pull.push({"api.py": "top\n" + CHANGED})
    write_drafts(clone, ("From here.", "api.py", 11))
    error = clone.refused("draft send", *PR)
    assert error["type"] == "PullMoved" and "pending" in error["message"]
    assert github.writes == [] and held(clone) == ["From here."]


def test_the_preview_says_where_things_would_go_and_posts_nothing(github, clone, pull):
    clone.adiff("draft add --file api.py --start 10 --body Why?", *PR)
    write_drafts(clone, ("Outside.", "api.py", 25))
    pull.push({"api.py": "top\n" + CHANGED})
    preview = clone.adiff("draft preview", *PR)["preview"]
    named = [preview[key] for key in ("host", "repository", "number", "moved")]
    assert named == ["github.com", "acme/widgets", 1, True]
    assert [
        (p["draft"]["unread"], p["to"]["start"], bool(p["problem"])) for p in preview["drafts"]
    ] == [
        (True, 11, False),
        (False, 26, True),
    ]
    assert github.writes == []


def test_after_a_preview_only_what_it_showed_goes(clone, pull):
    _, reworded = write_drafts(clone, ("Seen.", "api.py", 10), ("Also seen.", "api.py", 11))
    with session_in(clone) as mine, session_in(clone, voice="agent") as agent:
        shown = dispatch.preview(mine)
        drafts.add(agent, "Slipped in.")
        drafts.edit(agent, reworded, "Changed behind my back.")
        receipt = dispatch.send(mine, shown=shown)
    assert (receipt.sent, receipt.held, texts(pull)) == (1, 2, ["Seen."])
    assert verdicts(pull) == [("COMMENTED", "")]


@pytest.mark.parametrize("change", ["push", "browser"])
def test_a_preview_that_is_out_of_date_sends_nothing(github, clone, pull, change):
    write_drafts(clone, ("Seen.", "api.py", 10))
    with session_in(clone) as session:
        shown = dispatch.preview(session)
        if change == "push":
            pull.push({"more.py": "more\n"})
        else:
            pull.add_thread(pull.begin_review(), "Not ready.", "api.py", 40)
        with pytest.raises(PullMoved):
            dispatch.send(session, "approve", shown=shown)
    assert github.writes == []


def test_drafts_for_one_pull_request_do_not_go_to_another_from_the_same_branch(
    project, clone, pull
):
    project.commit("refs/heads/release", {"v": "1\n"}, project.tip())
    backport = project.open_pull("invitations", {"api.py": CHANGED}, base="release")
    write_drafts(clone, ("For the first.", "api.py", 10))
    assert clone.refused("draft send --review pr:2")["type"] == "NothingDrafted"
    clone.adiff("draft send --review pr:2 --body Fine.")
    assert (texts(backport), held(clone)) == ([], ["For the first."])
