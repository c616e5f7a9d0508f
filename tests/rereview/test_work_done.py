"""Placing does no more work than the comments call for."""

import pytest

from gitreview.actions import comments
from gitreview.actions.anchoring import Selection
from gitreview.actions.placing import evidence, place
from gitreview.actions.session import Address, open_session
from gitreview.diff import excerpt, landmarks
from gitreview.review.values import Anchor
from tests.support.repos import numbered


@pytest.fixture
def session(repo):
    opened = open_session(Address(repo=str(repo.path)))
    yield opened
    opened.close()


def test_500_comments_in_30_files_take_30_diffs(repo, session, monkeypatch):
    files = {f"{number}.py": numbered(100, f"file {number} line") for number in range(30)}
    commit = repo.commit(files)
    blobs = repo.git("rev-parse", *(f"HEAD:{path}" for path in files)).split()
    repo.write({path: "top\n" + text for path, text in files.items()})
    anchors = [
        Anchor(f"{n % 30}.py", "new", blobs[n % 30], n % 97 + 1, n % 97 + 2) for n in range(500)
    ]
    diffs, compare = [], landmarks.unique_runs
    monkeypatch.setattr(landmarks, "unique_runs", lambda *a: diffs.append(1) or compare(*a))
    placed = place(session, [(anchor, commit) for anchor in anchors])
    assert [each.now.start for each in placed] == [anchor.start + 1 for anchor in anchors]
    assert len(diffs) == 30
    edits, diff = [], excerpt.line_edits
    monkeypatch.setattr(excerpt, "line_edits", lambda *a: edits.append(1) or diff(*a))
    shown = evidence(session, [(anchor, commit) for anchor in anchors], [p.now for p in placed])
    assert [bool(hunks) for hunks in shown] == [anchor.start <= 4 for anchor in anchors]
    assert (len(diffs), len(edits)) == (30, 30)


def test_work_that_two_processes_share_comes_back_in_order(repo, session):
    files = {f"{n}.py": numbered(3000, f"file {n} line") for n in range(12)}
    repo.commit(files)
    for path in files:
        for line in (100, 2000):
            comments.send(session.renewed(), "Here.", Selection(path, line, line))
    edited = {
        path: "top\n" * n + text.replace(f"file {n} line 2000\n", "")
        for n, (path, text) in enumerate(files.items())
    }
    repo.write(edited)
    expected = [now for n in range(12) for now in ((f"{n}.py", 100 + n), None)]
    assert [t["now"] and (t["now"]["file"], t["now"]["start"]) for t in repo.threads()] == expected


def test_an_edited_line_does_not_make_git_look_at_the_whole_change(repo, tmp_path):
    repo.comment("Here.", "app.py", 10)
    repo.write({"app.py": "top\n" + repo.read("app.py").replace("changed 10", "changed again")})
    trace = tmp_path / "trace"
    (taken,) = repo.adiff("comment take", env={"GIT_TRACE": str(trace)})["comments"]
    assert (taken["now"]["start"], taken["outdated"]) == (11, True)
    assert "cat-file" in trace.read_text()
    assert not {"status", "diff-tree", "diff"} & set(trace.read_text().split())


def test_a_comment_is_on_what_was_painted_though_the_file_has_changed(repo, session):
    painted = session.diff.file("app.py")
    repo.write({"app.py": "a\nb\n" + repo.read("app.py")})
    comments.send(session.renewed(), "Here.", Selection("app.py", 10, 10, seen=painted))
    (thread,) = repo.threads()
    assert (thread["snippet"], thread["now"]["start"]) == ("changed 10", 12)
