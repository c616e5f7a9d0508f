"""Whatever goes wrong, each draft and each verdict is on the pull request once."""

import itertools
import json
import threading

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from gitreview.actions.pull_requests import dispatch, remarks
from gitreview.errors import ForgeUnavailable, NothingDrafted, PartlySent
from tests.fakes.github import WRITES
from tests.fakes.hosted import CHANGED
from tests.github.helpers import PR, held, session_in, texts, verdicts, write_drafts
from tests.support.repos import ADIFF

SEND = ("draft", "send", "--verdict", "request-changes", "--body", "Nearly.", *PR)
ALL = ["File.", "Line.", "Range.", "Reply."]


def draft_one_of_each(clone, pull):
    pull.remark("Is this safe?", "api.py", 40)
    view = f"pr:{pull.number}"
    entries = ("Line.", "api.py", 10), ("Range.", "api.py", 38, 41), ("File.", "api.py")
    ids = write_drafts(clone, *entries, view=view)
    with session_in(clone, view) as session:
        remarks.reply(session, remarks.cached(session)[0].id, "Reply.")
    return ids


@pytest.fixture
def ids(clone, pull):
    return draft_one_of_each(clone, pull)


def send_here(clone, view="pr:1"):
    """In this process, which is quicker. Returns the receipt or the error."""
    with session_in(clone, view) as session:
        try:
            return dispatch.send(session, "request-changes", "Nearly.")
        except (ForgeUnavailable, PartlySent, NothingDrafted) as error:
            return error


def assert_all_went_once(clone, pull):
    assert texts(pull) == ALL
    assert verdicts(pull) == [("CHANGES_REQUESTED", "Nearly.")]
    assert pull.pending() is None and held(clone, f"pr:{pull.number}") == []


def killed_at(github, clone, view, *, after, skip):
    """Whether the send got as far as that request."""
    started = threading.Event()

    def kill():
        started.wait()
        process.kill()
        process.wait()
        return "disconnect"

    github.fail("any", kill, after=after, skip=skip)
    with clone.start(ADIFF, *SEND[:-1], view) as process:
        started.set()
        process.communicate()
    github.recover()
    return process.returncode == -9


@pytest.mark.parametrize("crlf", [False, True])
def test_a_send_run_twice_doubles_nothing(github, clone, pull, ids, crlf):
    github.crlf = crlf
    clone.adiff("", *SEND)
    assert clone.refused("", *SEND)["type"] == "NothingDrafted"
    assert_all_went_once(clone, pull)


@pytest.mark.parametrize("kind", ["create", "add", "submit"])
@pytest.mark.parametrize(
    ("how", "after"), [("502", True), ("502", False), ("disconnect", True), ("html", False)]
)
def test_one_lost_answer_is_ridden_out(github, clone, pull, ids, kind, how, after):
    github.crlf = True
    github.fail(kind, how, after=after)
    assert send_here(clone).sent == 4
    assert_all_went_once(clone, pull)


@pytest.mark.parametrize("kind", ["create", "submit"])
def test_a_time_out_after_the_effect(github, clone, pull, ids, kind):
    github.fail(kind, "timeout", after=True)
    clone.run(ADIFF, *SEND, env={"ADIFF_GITHUB_TIMEOUT": "1"})
    send_here(clone)  # on a busy machine, other requests may have timed out too
    assert_all_went_once(clone, pull)


def test_when_the_network_goes_after_the_submit_the_next_send_finds_out(github, clone, pull, ids):
    def lose_the_network():
        github.fail("any", "disconnect", times=99)
        return "502"

    github.fail("submit", lose_the_network, after=True)
    error = clone.refused("", *SEND)
    assert error["retriable"] and "not known whether" in error["message"]
    github.recover()
    pull.push({"api.py": "rewritten\n"})
    assert clone.adiff("", *SEND)["dispatched"]["sent"] == 4
    assert_all_went_once(clone, pull)


@pytest.mark.parametrize("after", [False, True])
def test_killed_at_each_request_in_turn(github, project, clone, after):
    for skip in itertools.count():
        pull = project.open_pull(f"try-{skip}", {"api.py": CHANGED})
        draft_one_of_each(clone, pull)
        killed = killed_at(github, clone, f"pr:{pull.number}", after=after, skip=skip)
        assert texts(pull) in ([], ALL), "nothing shows until all of it does"
        send_here(clone, f"pr:{pull.number}")
        assert_all_went_once(clone, pull)
        if not killed:
            break
    assert skip >= 8


def test_two_sends_at_once(clone, pull, ids):
    processes = [clone.start(ADIFF, *SEND) for _ in range(3)]
    answers = [json.loads(b"".join(process.communicate())) for process in processes]
    assert sorted(answer.get("error", {}).get("type", "") for answer in answers) == [
        *("", "NothingDrafted", "NothingDrafted")
    ]
    assert_all_went_once(clone, pull)


@pytest.mark.parametrize("kind", ["create", "add", "submit"])
def test_a_copy_of_the_repository_sends_the_same_drafts_meanwhile(github, clone, pull, ids, kind):
    twin = type(clone)(clone.path.with_name("twin"))
    clone.run("cp", "-R", clone.path, twin.path)
    github.fail(kind, lambda: twin.adiff("", *SEND))
    send_here(clone)
    send_here(clone)
    assert_all_went_once(clone, pull)


@pytest.mark.parametrize("kind", ["create", "add", "submit"])
@pytest.mark.parametrize("lands_before", ["read", "submit", "the end"])
def test_a_request_that_lands_late(github, clone, pull, ids, kind, lands_before):
    def land():
        while github.late:
            github.late.pop()()

    def keep_back():
        github.fail(lands_before, land, skip=lands_before == "read")
        return "late"

    github.fail(kind, keep_back)
    assert send_here(clone).sent == 4
    land()
    assert texts(pull) == ALL and verdicts(pull) == [("CHANGES_REQUESTED", "Nearly.")]
    write_drafts(clone, ("Second round.", "api.py", 11))
    clone.adiff("draft send", *PR)
    assert texts(pull) == [*ALL, "Second round."]


@pytest.mark.parametrize("shared", [False, True])
def test_an_addition_that_lands_just_before_the_submit(github, clone, pull, ids, shared):
    if shared:
        pull.begin_review(body="Begun in the browser.")
    published = []
    github.fail("add", "late")
    github.fail("submit", lambda: github.late.pop()())
    github.fail("read", lambda: published.append(len(pull.my_comments)), times=99)
    send_here(clone)
    assert texts(pull) == ALL
    assert max(published) == (8 if shared else 4), "a shared review is repaired, not begun again"


def test_a_review_created_late_is_not_left_pending(github, clone, pull, ids):
    github.fail("create", "late")
    github.fail("submit", lambda: github.late.pop()(), after=True)
    send_here(clone)
    assert_all_went_once(clone, pull)


def test_what_github_drops_in_silence_stays_and_goes_alone_next_time(github, clone, pull, ids):
    github.swallows = lambda body: body.startswith(("Range.", "File."))
    error = clone.refused("", *SEND)
    assert (error["type"], error["exit"], error["retriable"]) == ("PartlySent", 1, True)
    assert (error["sent"], error["held"]) == (2, 2)
    assert (texts(pull), held(clone)) == (["Line.", "Reply."], ["Range.", "File."])

    github.swallows = lambda body: False
    pull.push({"more.py": "more\n"})
    assert clone.adiff("", *SEND)["dispatched"]["sent"] == 2
    assert texts(pull) == ALL
    assert verdicts(pull) == [("CHANGES_REQUESTED", "Nearly."), ("COMMENTED", "")]


def test_if_github_drops_every_comment_no_empty_review_is_left(github, clone, pull):
    write_drafts(clone, ("Line.", "api.py", 10))
    github.swallows = lambda body: True
    assert isinstance(send_here(clone), PartlySent)
    assert pull.reviews == [] and held(clone) == ["Line."]


def test_a_rate_limit_half_way_publishes_nothing_and_is_resumed(github, clone, pull, ids):
    github.fail("add", "secondary-limit")
    error = clone.refused("", *SEND)
    assert (error["reason"], error["retryAfter"], texts(pull)) == ("rate-limit", 30, [])
    send_here(clone)
    assert_all_went_once(clone, pull)


def test_a_long_send_under_a_rate_limit_keeps_its_progress(github, clone, pull):
    write_drafts(clone, *((f"No. {n}", "api.py") for n in range(45)))
    github.fail("add", "secondary-limit", skip=2)
    send_here(clone)
    assert send_here(clone).sent == 45
    assert github.writes == ["create", "add", "add", "add", "add", "submit"]


def test_drafts_edited_or_dropped_after_a_failed_send_go_as_they_now_stand(
    github, clone, pull, ids
):
    github.fail("submit", "rate-limit")
    send_here(clone)
    clone.adiff("draft edit --body Reworded. --id", ids[0], *PR)
    clone.adiff("draft drop --id", ids[1], *PR)
    send_here(clone)
    assert texts(pull) == ["File.", "Reply.", "Reworded."]


def test_a_draft_edited_while_it_was_going_out_replaces_its_comment(github, clone, pull, ids):
    github.fail("submit", lambda: clone.adiff("draft edit --body Reworded. --id", ids[0], *PR))
    assert send_here(clone).held == 1
    assert (texts(pull), held(clone)) == (ALL, ["Reworded."])
    assert send_here(clone).sent == 1
    assert texts(pull) == ["File.", "Range.", "Reply.", "Reworded."]
    assert len(pull.my_reviews) == 1


def test_a_staged_comment_reworded_in_the_browser_is_never_discarded(github, clone, pull, ids):
    github.fail("submit", "rate-limit")
    send_here(clone)
    staged = next(c for c in pull.comments_of(pull.pending()) if c.text == "Line.")
    staged.body = staged.body.replace("Line.", "Better words.")
    clone.adiff("draft drop --id", ids[0], *PR)
    assert send_here(clone).details["reason"] == "conflict"
    clone.adiff("draft restore --id", ids[0], *PR)
    send_here(clone)
    assert texts(pull) == ["Better words.", "File.", "Range.", "Reply."]


def test_a_staged_review_submitted_in_the_browser_is_not_sent_again(github, clone, pull, ids):
    github.fail("submit", "rate-limit")
    send_here(clone)
    pull.submit(pull.pending())
    assert clone.adiff("draft send", *PR)["dispatched"]["sent"] == 4
    assert (texts(pull), len(pull.my_reviews), held(clone)) == (ALL, 1, [])


def test_someone_elses_copy_of_a_marker_confirms_nothing(github, clone, pull, ids):
    github.fail("submit", "rate-limit")
    send_here(clone)
    pull.remark(pull.comments_of(pull.pending())[0].body, "api.py", 10)
    send_here(clone)
    assert_all_went_once(clone, pull)


def test_the_same_verdict_can_be_given_again_once_it_no_longer_stands(clone, pull):
    approve = ("draft send --verdict approve", *PR)
    clone.adiff(*approve)
    assert clone.refused(*approve)["type"] == "NothingDrafted"
    pull.push({"more.py": "more\n"})
    clone.adiff("pr show", *PR)
    clone.adiff(*approve)
    pull.my_reviews[-1].state = "DISMISSED"
    clone.adiff(*approve)
    assert [state for state, _ in verdicts(pull)] == ["APPROVED", "DISMISSED", "APPROVED"]


FAULTS = st.tuples(
    st.sampled_from(["any", "read", "files", *WRITES]),
    st.sampled_from(["502", "disconnect", "late", "rate-limit", "html"]),
    st.booleans(),
    st.integers(1, 3),
    st.integers(0, 4),
)


@settings(
    max_examples=15,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
@given(faults=st.lists(FAULTS, min_size=2, max_size=6))
def test_any_run_of_faults(github, project, clone, faults):
    pull = project.open_pull(f"try-{len(project.pulls)}", {"api.py": CHANGED})
    draft_one_of_each(clone, pull)
    for kind, how, after, times, skip in faults:
        github.fail(kind, how, after=after and how != "late", times=times, skip=skip)
    for last in (False, False, False, True):
        if last:
            github.recover()
        send_here(clone, f"pr:{pull.number}")
        while github.late:
            github.late.pop()()
        assert len(set(texts(pull))) == len(texts(pull))
    assert texts(pull) == ALL and held(clone, f"pr:{pull.number}") == []
    said = [verdict for verdict in verdicts(pull) if verdict != ("COMMENTED", "")]
    assert said == [("CHANGES_REQUESTED", "Nearly.")]
