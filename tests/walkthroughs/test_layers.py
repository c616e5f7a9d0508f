"""`layers set` and `layers show`."""

import json

import pytest

from gitreview import limits, schema
from tests.support.repos import Repo, every_byte, numbered

DOCUMENT = {
    "summary": "Two things.\n\nBoth are small: naïve, 日本語.",
    "layers": [
        {"title": "Change", "note": "Why.", "spans": [{"path": "app.py", "start": 9, "end": 11}]},
        {"title": "Addition", "spans": [{"path": "new.py", "start": 1, "end": 3}]},
    ],
}


def show(repo, *arguments):
    return repo.adiff("layers show", *arguments)["layers"]


def coverage(layers):
    runs = [(run["path"], run["start"], run["end"]) for run in layers["uncovered"]]
    return layers["total"], layers["covered"], layers["partial"], runs


def lines(layer):
    return [(span["path"], span["start"], span["end"]) for span in layer["spans"]]


def collect_garbage(repo):
    repo.git("reflog", "expire", "--expire=now", "--all")
    repo.git("gc", "-q", "--prune=now")


def test_show_gives_what_was_set_with_its_coverage(repo):
    assert repo.refused("layers show")["type"] == "NoLayers"
    assert schema.violation("inputs/layers", DOCUMENT) is None
    made = repo.adiff("layers set --json -", stdin=json.dumps(DOCUMENT))["layers"]
    before = every_byte(repo.path)
    assert show(repo) == made
    assert every_byte(repo.path) == before
    assert (made["version"], made["stale"], made["summary"]) == (1, False, DOCUMENT["summary"])
    assert made["rev"] == repo.git("rev-parse", "HEAD")
    assert [(each["title"], each["note"]) for each in made["layers"]] == [
        ("Change", "Why."),
        ("Addition", ""),
    ]
    assert coverage(made) == (2, 1, 1, [("new.py", 4, 5)])
    assert show(repo, "--fields", "covered,total") == {"covered": 1, "total": 2}
    assert repo.threads() == repo.take() == []
    (review,) = repo.adiff("review list")["reviews"]
    assert [(each["id"], each["stops"]) for each in review["walkthroughs"]] == [(made["id"], 2)]


def test_blocks_put_prose_between_code(set_layers):
    blocks = [
        {"kind": "prose", "markdown": "First."},
        {"kind": "code", "path": "app.py", "start": 10, "end": 10},
        {"kind": "prose", "markdown": "Then."},
        {"kind": "code", "path": "new.py", "start": 1, "end": 5},
    ]
    made = set_layers({"title": "Both", "blocks": blocks})
    assert made["layers"][0]["blocks"] == blocks
    assert coverage(made) == (2, 2, 0, [])


def test_no_kind_of_change_can_be_hidden(repo, set_layers):
    repo.git("checkout", "-q", "main")
    repo.commit(
        {"cut.txt": numbered(40), "gone.txt": "a\n", "old.txt": numbered(9, "m"), "run": "x\n"}
    )
    repo.git("checkout", "-q", "-b", "more")
    repo.git("mv", "old.txt", "moved.txt")
    (repo.path / "run").chmod(0o755)
    cut = numbered(39).replace("line 20\n", "").removeprefix("line 1\n")
    repo.write({"cut.txt": cut, "gone.txt": None, "logo.png": b"\0png", "empty": ""})
    whole = [(path, None, None) for path in ("empty", "gone.txt", "logo.png", "moved.txt", "run")]
    removals = [("cut.txt", line, line) for line in (1, 19, 37)]
    assert coverage(set_layers(("Nothing", ("README.md",)))) == (8, 0, 0, removals + whole)
    names = ("empty", "gone.txt", "logo.png", "old.txt", "run")
    beside = [("cut.txt", line, line) for line in (1, 18, 37)]
    made = set_layers(("All", *beside, *((name, 1, 1) for name in names)))
    assert (coverage(made), made["vanished"]) == ((8, 8, 0, []), [])


def test_paths_that_the_diff_lacks_have_vanished(set_layers):
    made = set_layers(("Odd", ("README.md", 1, 1), ("never.py", 1, 4), ("new.py", 2, 999)))
    assert made["vanished"] == ["README.md", "never.py"]
    assert lines(made["layers"][0]) == [("README.md", 1, 1), ("new.py", 2, 5)]
    assert not made["stale"]


def test_an_accent_matches_however_it_is_composed(repo, set_layers):
    repo.write({"caf\u00e9.py": "x\n"})
    assert lines(set_layers(("Café", ("cafe\u0301.py", 1)))["layers"][0]) == [
        ("caf\u00e9.py", 1, 1)
    ]


def test_stale_is_about_the_code_and_spans_follow_it(repo, set_layers):
    repo.write({"draft.py": "a\nb\n"})
    set_layers(("Change", ("app.py", 10, 10)), ("Rest", ("new.py", 1, 5), ("draft.py",)))
    repo.commit(message="The same code, committed")
    assert not show(repo)["stale"]
    repo.write({"app.py": "one\ntwo\n" + repo.read("app.py"), "draft.py": None})
    repo.git("mv", "new.py", "newer.py")
    now = show(repo)
    assert now["stale"]
    assert [lines(layer) for layer in now["layers"]] == [[("app.py", 12, 12)], [("newer.py", 1, 5)]]
    assert [layer["outdated"] for layer in now["layers"]] == [False, True]
    assert (coverage(now), now["vanished"]) == ((3, 2, 0, [("app.py", 1, 2)]), ["draft.py"])


@pytest.mark.parametrize("uncommitted", [False, True])
@pytest.mark.parametrize("rewrite_base", [False, True])
@pytest.mark.parametrize("object_format", ["sha1", "sha256"])
def test_its_own_code_survives_amend_and_gc(
    tmp_path, set_layers, uncommitted, rewrite_base, object_format
):
    repo = Repo.init(tmp_path / "own", f"--object-format={object_format}")
    repo.commit(
        {"app.py": numbered(30), "kept.py": "kept\n", "a": numbered(9, "a"), "was/file": "x\n"}
    )
    repo.git("checkout", "-q", "-b", "feature")
    repo.git("mv", "a", "ü b")
    repo.git("rm", "-q", "was/file")
    repo.write({"app.py": numbered(31), "was": "now a file\n"})
    if not uncommitted:
        repo.commit()
    files = repo.files()
    made = set_layers(("Change", ("app.py", 31, 31), ("kept.py", 1, 1)), to=repo)
    view = ("--review", "walkthrough:" + made["id"][:6])
    assert repo.files(*view) == files
    repo.git("checkout", "-q", "--orphan", "fresh") if rewrite_base else repo.git(
        "reset", "-q", "main"
    )
    repo.commit({"app.py": "rewritten\n", "kept.py": "other\n", "ü b": None, "was": None})
    if rewrite_base:
        repo.git("update-ref", "refs/heads/main", "HEAD")
        repo.git("update-ref", "refs/heads/feature", "HEAD")
        repo.git("checkout", "-q", "feature")
    collect_garbage(repo)
    assert repo.run("git", "cat-file", "-e", files["app.py"]["blob"]).returncode
    before = every_byte(repo.path)
    assert repo.files(*view) == files
    pinned = show(repo, *view)
    assert every_byte(repo.path) == before
    assert pinned["stale"] and coverage(pinned) == coverage(made)
    assert pinned["layers"] == made["layers"]
    repo.comment("About this.", "kept.py", 1, 1, *view)
    (thread,) = repo.threads(*view)
    assert (thread["snippet"].strip(), thread["source"]) == ("kept", "walkthrough-" + made["id"])


def test_a_file_too_large_to_pin_does_not_take_the_rest_with_it(repo, set_layers):
    repo.commit({"huge.bin": bytes(limits.FILE_BYTES + 1)})
    made = set_layers(("Change", ("app.py",)))
    repo.git("reset", "-q", "--hard", "main")
    collect_garbage(repo)
    files = repo.files("--review", "walkthrough:" + made["id"])
    assert files["huge.bin"]["binary"] and "+changed 10" in files["app.py"]["patch"]


def test_a_teammate_gets_the_words_but_no_source(repo, set_layers, tmp_path):
    repo.write({"secret.py": "token = 'hunter2'\n"})
    made = set_layers(("Change", ("app.py", 10, 10), ("secret.py", 1, 1)))
    clone = repo.clone(tmp_path / "clone", person="teammate")
    clone.git("fetch", "-q", "origin", "refs/adiff/*:refs/adiff/*", "main:main")
    assert "hunter2" not in clone.git("cat-file", "--batch-all-objects", "--batch")
    for view in ([], ["--review", "walkthrough:" + made["id"]]):
        assert lines(show(clone, *view)["layers"][0]) == [("app.py", 10, 10)]
    refusal = clone.refused("layers set --json - --id", made["id"], stdin=json.dumps(DOCUMENT))
    assert "Only Reviewer can revise" in refusal["message"]
    assert set_layers(("Mine", ("new.py",)), to=clone)["id"] != made["id"]


def test_setting_again_revises_and_keeps_threads(repo, set_layers):
    first = set_layers(("Change", ("app.py", 10, 10)), ("Addition", ("new.py",)), title="Tour")
    change, addition = (layer["id"] for layer in first["layers"])
    repo.adiff("comment reply --to", change, "--body", "Why this line?")
    renamed = {"id": addition[:5], "title": "New file", "spans": [{"path": "new.py"}]}
    second = set_layers(renamed, ("Change", ("app.py", 9, 11)))
    assert (second["id"], second["version"], second["title"]) == (first["id"], 2, "Tour")
    assert [layer["id"] for layer in second["layers"]] == [addition, change]
    (reply,) = repo.take()
    assert (reply["replyTo"], reply["start"], reply["source"]) == (
        change,
        9,
        "walkthrough-" + first["id"],
    )
    assert reply["thread"] == [{"voice": "agent", "body": "Change"}]
    other = set_layers(("Other", ("new.py",)), arguments=["--new"])
    assert (other["version"], show(repo)["id"]) == (1, other["id"])
    assert show(repo, "--id", first["id"])["version"] == 2
    assert set(repo.refused("layers show --id ffff")["known"]) == {first["id"], other["id"]}


def test_each_view_has_its_own(repo, set_layers):
    branch = set_layers(("Branch", ("app.py",)))
    repo.commit({"later.py": "x\n"})
    commit = set_layers(("Commit", ("later.py",)), arguments=["--review", "commit:HEAD"])
    assert (commit["version"], coverage(commit)) == (1, (1, 1, 0, []))
    assert show(repo)["id"] == branch["id"]
    assert show(repo, "--id", commit["id"]) == commit


def test_before_the_first_commit(tmp_path, set_layers):
    repo = Repo.init(tmp_path / "unborn")
    repo.write({"a.py": "x\n"})
    made = set_layers(("All", ("a.py", 1, 1)), to=repo)
    repo.write({"a.py": None})
    assert made["rev"] is None
    assert list(repo.files("--review", "walkthrough:" + made["id"])) == ["a.py"]


PRETTY = json.dumps(DOCUMENT, indent=2, ensure_ascii=False) + "\n"


@pytest.mark.parametrize(
    "saved",
    [
        PRETTY.encode("utf-8-sig"),
        PRETTY.replace("\n", "\r\n").replace("\\n", "\\r\\n").encode(),
        PRETTY.encode("utf-16"),
        PRETTY.replace('"path": "', '"path": "./').encode(),
        PRETTY.replace(": 9", ': "9"').replace(": 11", ": 11.0").encode(),
    ],
    ids=["bom", "crlf", "utf-16", "dot-slash", "numbers"],
)
def test_a_file_as_editors_save_it_reads_like_a_clean_one(repo, tmp_path, saved):
    clean = repo.adiff("layers set --json -", stdin=PRETTY)["layers"]
    (tmp_path / "layers.json").write_bytes(saved)
    again = repo.adiff("layers set --json", tmp_path / "layers.json")["layers"]
    assert {**again, "version": 1, "at": clean["at"]} == clean


def second(**layer):
    return json.dumps({"layers": [DOCUMENT["layers"][0], {"title": "Bad", **layer}]})


BAD = {
    "": "not JSON",
    '{"layers":[],}': "line 1 column",
    "[" * 100_000: "not JSON",
    "[]": "Expected `object`",
    '{"layers":[]}': "length >= 1",
    '{"layers":[3]}': "Layer 1: Expected `object`",
    '{"layers":[{"spans":[]}]}': "Layer 1: Object missing required field `title`",
    '{"layers":[{"title":"a","title":"b","spans":[]}]}': "'title' twice",
    second(): "Layer 2 ('Bad'): it has no spans",
    second(title=" ", spans=[]): "Layer 2: it needs a title",
    second(span=[]): "Layer 2 ('Bad'): Object contains unknown field `span`",
    second(blocks=[{"kind": "video"}]): "Layer 2 ('Bad'): Invalid value 'video'",
    second(spans=[{"path": "app.py", "start": 0}]): "Layer 2 ('Bad'): Expected `int` >= 1",
    second(spans=[{"path": "app.py", "start": 5, "end": 2}]): "lines 5-2 are not a range",
    second(spans=[{"path": "app.py", "start": 31}]): "whose lines are 1-30",
    second(spans=[{"path": "app.py", "end": 3}]): "an end but no start",
    second(spans=[{"path": "../out.py"}]): "not a path from the repository's root",
    second(spans=[{"path": ".git/config"}]): "not a path from the repository's root",
    second(spans=[{"path": "a\ud800"}]): "surrogates not allowed",
    second(spans=[{"path": "app.py", "symbol": "nope"}]): "no definition of 'nope'",
    second(spans=[], id="abcd"): "this walkthrough is new",
}
HUGE = {
    " " * (limits.LAYERS_BYTES + 1): "bytes",
    second(spans=[], note="x" * (limits.STOP_CHARACTERS + 1)): "Layer 2 ('Bad') has 8,001",
    second(spans=[{"path": "app.py"}] * limits.WALKTHROUGH_SPANS): "2,001 spans",
    json.dumps({"layers": [{"title": "x", "spans": []}] * (limits.STOPS + 1)}): "101 stops",
}


@pytest.mark.parametrize(("kind", "cases"), [("MalformedLayers", BAD), ("TooLarge", HUGE)])
def test_a_bad_document_is_refused_whole(repo, kind, cases):
    before = every_byte(repo.path)
    for document, reason in cases.items():
        error = repo.refused("layers set --json -", stdin=document)
        assert (error["type"], error["exit"]) == (kind, 2), error
        assert reason in error["message"]
    assert every_byte(repo.path) == before


def test_a_missing_file_is_named(repo):
    assert (
        "nowhere.json cannot be read" in repo.refused("layers set --json nowhere.json")["message"]
    )


@pytest.mark.parametrize("lines", [{"start": 5, "end": 2}, {"end": 2}, {"start": 1, "symbol": "a"}])
def test_a_malformed_span_is_refused_even_on_a_file_that_is_gone(repo, lines):
    document = {"layers": [{"title": "One", "spans": [{"path": "gone.py", **lines}]}]}
    error = repo.refused("layers set --json -", stdin=json.dumps(document))
    assert error["type"] == "MalformedLayers" and "Layer 1" in error["message"]
