"""The actions behind `publish_walkthrough`, `get_walkthrough` and the viewer's layers."""

import pytest

from gitreview import limits
from gitreview.actions import layers, walkthroughs
from gitreview.actions.publishing import NoteRequest, StopRequest, publish
from gitreview.errors import MalformedLayers, NoLayers, ReviewerOnly, TooLarge
from gitreview.review.branch import Theirs
from tests.support.repos import every_byte

CODE = "import os\n" + "".join(
    f"\n\nclass {name}:\n    def save(self):\n        pass\n" for name in ("Store", "Cache")
)


def published(session, *stops, **options):
    return layers.as_published(publish(session, stops, **options).walkthrough)


def test_every_spelling_of_an_anchor(repo, session):
    repo.write(
        {
            "store.py": CODE,
            "odd#1:2": "x\n",
            "c#/a.py": CODE,
            ".gitignore": "built.js\n",
            "built.js": "x\n",
        }
    )
    expected = {
        "app.py": "app.py: the whole file",
        "./app.py:10": "app.py: lines 10-10",
        "app.py:9-12": "app.py: lines 9-12",
        "app.py#L9-L12": "app.py: lines 9-12",
        "store.py#Cache.save": "store.py#Cache.save: lines 10-11",
        "c#/a.py#Store": "c#/a.py#Store: lines 4-6",
        "odd#1:2": "odd#1:2: the whole file",
        "README.md:1": "README.md: lines 1-1, not in the diff",
        "built.js:1": "built.js: lines 1-1, not in the diff",
    }
    made = publish(session(), [StopRequest("Stop", anchor=anchor) for anchor in expected])
    assert made.receipts == list(expected.values())
    shown = layers.as_published(made.walkthrough)
    again = [StopRequest("Stop", anchor=stop.anchor, id=stop.id) for stop in shown.stops]
    assert publish(session(), again, id=shown.id).walkthrough.stops == made.walkthrough.stops
    repo.write({"built.js": None})
    pinned = session("walkthrough:" + shown.id)
    unchanged = layers.lay_out(pinned, made.walkthrough).unchanged
    assert pinned.diff.content(unchanged["built.js"].blob) == b"x\n"


def test_one_refusal_names_every_bad_stop_and_stores_nothing(repo, session):
    repo.write({"store.py": CODE})
    before = every_byte(repo.path)
    with pytest.raises(MalformedLayers) as refusal:
        published(
            session(),
            StopRequest("Fine", anchor="app.py"),
            StopRequest("Typo", anchor="ap.py:3"),
            StopRequest("Twice", anchor="store.py#save"),
            StopRequest("Astray", anchor="app.py", notes=[NoteRequest("Here.", "new.py:1")]),
        )
    for part in (
        "Stop 2 ('Typo'): ap.py is neither in the diff nor a file in the repository",
        "(nearest in the diff: app.py",
        "Stop 3 ('Twice'): store.py defines 'save' 2 times, on lines 5-6, 10-11",
        "Stop 4 ('Astray'): its note 1 is on new.py",
    ):
        assert part in refusal.value.message
    with pytest.raises(MalformedLayers, match="no stops"):
        published(session())
    with pytest.raises(NoLayers):
        published(session(), StopRequest("Fine"), id="abcd")
    assert every_byte(repo.path) == before


def test_the_summary_is_capped_and_counts_toward_the_total(session):
    full = "x" * (limits.STOP_CHARACTERS - 1)
    stops = [StopRequest("T", full)] * (limits.WALKTHROUGH_CHARACTERS // limits.STOP_CHARACTERS)
    assert len(published(session(), *stops).stops) == len(stops)
    with pytest.raises(TooLarge, match="in all"):
        published(session(), *stops, summary="One more.")
    with pytest.raises(TooLarge, match="The summary"):
        published(session(), stops[0], summary=full + "xx")


def test_a_stop_without_an_anchor_hangs_on_a_file_without_claiming_it(session):
    for others, path in (([], "app.py"), ([StopRequest("Code", anchor="new.py:1")], "new.py")):
        made = publish(session(), [StopRequest("Why"), *others])
        thread = made.session.review.threads_and_stops[made.walkthrough.stops[0].id]
        assert (thread.anchor.path, thread.anchor.start) == (path, None)
        assert layers.lay_out(made.session, made.walkthrough).coverage.covered == 0
    with pytest.raises(MalformedLayers, match="the diff has no file"):
        published(session("working"), StopRequest("Why"))


def test_a_revision_keeps_what_passes_its_id_back_and_deletes_the_rest(repo, session):
    notes = [NoteRequest("Kept note.", "app.py:3"), NoteRequest("Dropped note.")]
    stops = [
        StopRequest("Kept", "Why.", "app.py:10", notes=notes),
        StopRequest("Answered"),
        StopRequest("Asked"),
    ]
    first = published(session(), *stops, title="Tour", skipped="The lock file.")
    kept, answered, asked = first.stops
    for id in (kept.notes[0].id, answered.id, asked.id):
        repo.adiff("comment reply --to", id, "--body", "Is this needed?")
    repo.adiff("comment answer --id", repo.take()[1]["id"], "--body", "No; dropping it.")
    head = repo.commit({"later.py": "x\n"})
    note = NoteRequest("Reworded.", "app.py:4", kept.notes[0].id)
    second = published(
        session(), StopRequest("Renamed", "", "app.py", kept.id, [note]), id=first.id[:4]
    )
    assert (second.id, second.version, second.rev) == (first.id, 2, head)
    assert set(session().review.threads_and_stops) == {kept.id, note.id, asked.id}
    assert {each["replyTo"]: each["thread"][0]["body"] for each in repo.take()} == {
        note.id: "Reworded.",
        asked.id: "Asked",
    }
    repo.adiff("comment answer --id", repo.take()[1]["id"], "--body", "It is gone now.")
    assert {each["id"]: each["state"] for each in repo.threads()}[asked.id] == "answered"
    for bad, reason in (([kept.id, kept.id], "given twice"), ([answered.id], "no id of the last")):
        with pytest.raises(MalformedLayers, match=reason):
            published(session(), *(StopRequest("Stop", id=id) for id in bad), id=first.id)
    assert "part of a walkthrough" in repo.refused("comment remove --id", kept.id)["message"]


def test_revising_from_its_own_view_keeps_what_it_described(repo, session):
    repo.write({"draft.py": "a\n"})
    first = published(session("working"), StopRequest("Draft", anchor="draft.py:1"))
    repo.write({"draft.py": "a\nb\n"})
    own = "walkthrough:" + first.id
    second = published(session(own), StopRequest("Draft", anchor="draft.py:2"), id=first.id)
    assert second.describes == "working"
    assert {path: file["added"] for path, file in repo.files("--review", own).items()} == {
        "draft.py": 2
    }


def test_a_stop_stays_seen_until_its_words_or_its_code_change(repo, session):
    def seen():
        now = session(voice="reviewer")
        return [stop.seen for stop in layers.lay_out(now, walkthroughs.newest(now)).stops]

    stops = [
        StopRequest("A", "a", "app.py:10"),
        StopRequest("B", "b", "new.py:1"),
        StopRequest("C", "c"),
    ]
    first = publish(session(), stops).walkthrough
    a, b, c = (stop.id for stop in first.stops)
    assert seen() == [False, False, False]
    with pytest.raises(ReviewerOnly):
        walkthroughs.mark_seen(session(), first, a)
    for id in (a, b, c):
        walkthroughs.mark_seen(session(voice="reviewer"), first, id)
    repo.write({"app.py": "top\n" + repo.read("app.py"), "new.py": "edited " + repo.read("new.py")})
    assert seen() == [True, False, True]
    revised = [
        StopRequest("A", "a", "app.py:11", a),
        StopRequest("B", "b", "new.py:1", b),
        StopRequest("C", "d", id=c),
    ]
    second = publish(session(), revised, id=first.walkthrough).walkthrough
    assert seen() == [True, False, False]
    walkthroughs.mark_seen(session(voice="reviewer"), second, a, on=False)
    assert seen() == [False, False, False]


def test_asking_is_one_comment_until_it_is_answered(repo, session):
    assert [walkthroughs.ask_for_one(session(voice="reviewer")) for _ in range(2)] == [True, False]
    (request,) = repo.take()
    assert "publish a walkthrough" in request["body"]
    made = published(session(), StopRequest("All", anchor="app.py"))
    repo.adiff("comment answer --id", request["id"], "--body", "Published.")
    assert walkthroughs.ask_for_one(session("walkthrough:" + made.id, "reviewer"))
    (request,) = repo.take()
    assert f"revise walkthrough {made.id}" in request["body"]


def test_on_someone_elses_pull_request_all_of_it_stays_private(repo, session):
    session().write(lambda writing: writing.add(Theirs(**writing.stamp(), on=True)))
    shared = repo.git("for-each-ref", "refs/adiff", "refs/notes")
    made = publish(session(), [StopRequest("Their change", anchor="app.py:10")]).walkthrough
    walkthroughs.mark_seen(session(voice="reviewer"), made, made.stops[0].id)
    repo.adiff("comment reply --to", made.stops[0].id, "--body", "Is it safe?")
    (question,) = repo.take()
    repo.adiff("comment answer --id", question["id"], "--body", "Yes.")
    assert question["theirs"] and repo.git("for-each-ref", "refs/adiff", "refs/notes") == shared
