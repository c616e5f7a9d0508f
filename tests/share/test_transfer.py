"""`share push`, `share fetch` and `share status`."""

import json

import pytest

from tests.share.helpers import bodies, everything_in, review_refs
from tests.support.repos import Repo, every_byte


def moved(repo, verb, *arguments):
    share = repo.adiff(f"share {verb}", *arguments)["share"]
    return share["sent"], share["received"]


def test_two_clones_each_wrote_and_nothing_is_forced(repo, remote, teammate):
    remote.git("config", "receive.denyNonFastForwards", "true")
    repo.comment("Mine", "app.py", 10)
    teammate.comment("Theirs", "new.py", 1)
    assert moved(repo, "push") == (1, 0)
    tips = [remote.git("rev-parse", ref) for ref in review_refs(remote)]
    assert moved(teammate, "push") == (1, 1)
    assert moved(repo, "fetch") == (0, 1)
    assert bodies(repo) == bodies(teammate) == ["Mine", "Theirs"]
    assert [remote.git("rev-parse", ref + "^") for ref in review_refs(remote)] == tips
    assert moved(repo, "push") == moved(repo, "fetch") == (0, 0)


def test_status_says_what_is_unshared_each_way_and_writes_nothing(repo, teammate):
    teammate.comment("Theirs")
    teammate.comment("Elsewhere", None, None, None, "--branch", "main")
    teammate.adiff("share push")
    teammate.adiff("share push --branch main")
    for body in ("One", "Two"):
        repo.comment(body)
    repo.comment("Held", None, None, None, "--hold")
    before = every_byte(repo.path)
    here = {"branch": "feature", "outgoing": 2, "incoming": 1}
    assert repo.adiff("share status")["share"]["reviews"] == [here]
    elsewhere = {"branch": "main", "outgoing": 0, "incoming": 1}
    assert repo.adiff("share status --all")["share"]["reviews"] == [here, elsewhere]
    assert every_byte(repo.path) == before
    repo.adiff("share push")
    assert repo.adiff("share status")["share"]["reviews"] == []


def test_a_teammates_words_are_my_agents_work_only_when_i_say_so(repo, teammate):
    first, second = teammate.comment("Do this"), teammate.comment("And this")
    teammate.adiff("share push")
    repo.adiff("share fetch")
    assert repo.adiff("comment take") == {"ok": True, "comments": [], "others": 2}
    assert len(repo.take("--from", "all")) == 2
    assert repo.refused("comment edit --body Other --id", first)["type"] == "BadOption"
    repo.adiff("comment accept --id", first)
    repo.adiff("comment reply --body Agreed --to", second)
    assert [c["body"] for c in repo.take()] == ["Do this", "Agreed"]
    teammate.adiff("comment edit --body Sabotage --id", first)
    teammate.adiff("share push")
    repo.adiff("share fetch")
    assert [c["body"] for c in repo.take()] == ["Agreed"]


def test_my_other_machine_counts_as_me(tmp_path, repo, remote):
    repo.comment("From the desk")
    repo.adiff("share push")
    laptop = remote.clone(tmp_path / "laptop", "--branch=feature")
    laptop.adiff("share fetch")
    assert [c["body"] for c in laptop.take()] == ["From the desk"]


def test_nothing_private_reaches_the_remote(tmp_path, repo, remote):
    repo.commit({"unpushed.py": "SECRET-commit\n"})
    repo.write({".env": "TOKEN=SECRET-untracked\n"})
    repo.comment("Remove this", ".env", 1)
    repo.comment("Not pushed yet", "unpushed.py", 1)
    repo.adiff("file review --file .env")
    repo.adiff("draft add --file app.py --start 10 --body SECRET-draft")
    repo.comment("SECRET-held", "app.py", 10, 10, "--hold")
    removed, reworded = repo.comment("TAKEN-BACK-removed"), repo.comment("TAKEN-BACK-first")
    repo.adiff("comment answer --body TAKEN-BACK-answer --id", removed)
    repo.adiff("comment remove --id", removed)
    for body in ("TAKEN-BACK-second", "As it stands"):
        repo.adiff("comment edit --id", reworded, "--body", body)
    for note in ("TAKEN-BACK-note", "Final note"):
        layer = {"title": "One", "note": note, "spans": [{"path": ".env"}]}
        repo.adiff("layers set --json -", stdin=json.dumps({"layers": [layer]}))
    repo.adiff("share push")
    shared = everything_in(remote)
    assert all(text in shared for text in ("Remove this", "As it stands", "Final note"))
    assert "SECRET" not in shared and "TAKEN-BACK" not in shared

    mirror = Repo.init(tmp_path / "mirror.git", "--bare")
    repo.git("push", "-q", "--mirror", str(mirror.path))
    assert [
        w for w in ("untracked", "draft", "held") if f"SECRET-{w}" in everything_in(mirror)
    ] == []


def test_a_reworded_or_restored_comment_arrives_as_it_stands(repo, teammate):
    reworded, removed = repo.comment("First"), repo.comment("Back again")
    repo.adiff("comment edit --body Second --id", reworded)
    repo.adiff("comment remove --id", removed)
    for expected in (["Second"], ["Back again", "Second"]):
        repo.adiff("share push")
        teammate.adiff("share fetch")
        assert bodies(teammate) == expected
        repo.adiff("comment restore --id", removed)
    repo.adiff("comment remove --id", reworded)
    repo.adiff("share push")
    teammate.adiff("share fetch")
    assert bodies(teammate, "--state", "removed") == ["Second"]
    assert repo.adiff("store check")["store"]["healthy"]


def test_code_that_the_teammate_lacks_degrades_to_hashes(repo, teammate):
    repo.commit({"app.py": "unpushed\n" + repo.read("app.py"), "only.py": "only here\n"})
    repo.comment("Shifted", "app.py", 11)
    repo.comment("Absent", "only.py", 1)
    repo.adiff("file review --file app.py")
    repo.adiff("share push")
    teammate.adiff("share fetch")
    found = [(t["now"] and t["now"]["start"], t["snippet"]) for t in teammate.threads()]
    assert found == [(10, "changed 10"), (None, None)]
    assert "app.py" in teammate.refused("review check")["files"]


@pytest.mark.parametrize("harm", ["deleted", "rewound"])
def test_the_remote_cannot_take_back_what_was_absorbed(repo, remote, teammate, harm):
    for body in ("One", "Two"):
        repo.comment(body)
        repo.adiff("share push")
    teammate.adiff("share fetch")
    for ref in review_refs(remote):
        parent = remote.git("rev-parse", "--verify", "-q", ref + "^", check=False)
        remote.git("update-ref", *([ref, parent] if parent and harm == "rewound" else ["-d", ref]))
    teammate.adiff("share fetch")
    teammate.git("gc", "-q", "--prune=now")
    assert bodies(teammate) == ["One", "Two"]
    repo.adiff("share push")
    assert '"body":"Two"' in remote.git("log", "-1", "--notes=adiff/*", "feature")


@pytest.mark.parametrize("shared_before", [False, True])
def test_fetching_all_notes_with_force_loses_nothing(repo, remote, shared_before):
    repo.git("config", "--add", "remote.origin.fetch", "+refs/notes/*:refs/notes/*")
    repo.comment("One")
    if shared_before:
        repo.adiff("share push")
    repo.comment("Two")
    repo.git("fetch", "-q", "--prune")
    repo.git("gc", "-q", "--prune=now")
    assert bodies(repo) == ["One", "Two"]
    repo.comment("Written later")
    assert len(repo.git("log", "-1", "--format=%N", "--notes=adiff/*").splitlines()) == 3


def test_replies_under_the_old_name_show_after_a_rename_here(repo, teammate):
    id = repo.comment("Mine")
    repo.adiff("share push")
    repo.git("branch", "-m", "mine")
    repo.comment("After the rename")
    teammate.adiff("share fetch")
    teammate.adiff("comment reply --body Agreed --to", id)
    teammate.adiff("share push")
    repo.adiff("share fetch")
    assert repo.threads()[0]["turns"][-1]["body"] == "Agreed"


def test_a_partial_clone_that_is_offline_does_not_show_an_empty_review(tmp_path, repo, remote):
    remote.git("config", "uploadpack.allowFilter", "true")
    partial = remote.clone(tmp_path / "partial", "--filter=blob:none", "--branch=feature")
    partial.adiff("share enable")
    repo.comment("Filtered out")
    repo.adiff("share push")
    partial.git("fetch", "-q")
    away = remote.path.rename(tmp_path / "away")
    assert "share fetch" in partial.refused("comment list")["suggestion"]
    away.rename(remote.path)
    partial.adiff("share fetch")
    remote.path.rename(away)
    assert bodies(partial) == ["Filtered out"]


def test_a_hostile_remote_harms_nothing(repo, remote, teammate):
    teammate.comment("Good", "app.py", 10)
    teammate.adiff("share push")
    ref = review_refs(remote)[-1]
    good = json.loads(remote.git("notes", "--ref", ref, "show", "feature"))
    changes = [
        {"v": 2},
        {"body": "x" * 2_000_000},
        {"body": 7},
        {"body": "\ud800"},
        {"clock": 10**30},
        {"hold": True},
        {"kind": "draft"},
        {"kind": "base", "ref": "main"},
        *(
            {"anchor": {**good["anchor"], "path": p}}
            for p in ("../x", "/etc/passwd", ".git/config")
        ),
    ]
    bad = [json.dumps({**good, "id": f"{at:012}", **each}) for at, each in enumerate(changes)]
    bad += ["{cut short", "[" * 100_000]
    blob = remote.git("hash-object", "-w", "--stdin", stdin="\n".join([*bad, json.dumps(good)]))
    tree = remote.git("mktree", stdin=f"100644 blob {blob}\t.git\n")
    remote.git("update-ref", ref, remote.git("commit-tree", "-m", "Hostile", tree))
    repo.adiff("share fetch")
    assert (bodies(repo), repo.adiff("draft list")["drafts"]) == (["Good"], [])
    named = [p for p in repo.adiff("store check")["store"]["problems"] if "remotes" in p["ref"]]
    assert [problem["line"] for problem in named] == list(range(1, len(bad) + 1))
    repo.comment("Still writable")
    repo.adiff("share push")
    assert "etc/passwd" not in repo.git("log", "--notes=adiff/*")
    teammate.adiff("share fetch")
    assert bodies(teammate) == ["Good", "Still writable"]


def test_a_renamed_branchs_review_goes_under_its_new_name(repo, teammate):
    repo.comment("Before the rename")
    repo.git("branch", "-m", "better")
    repo.git("push", "-qu", "origin", "better")
    repo.adiff("share push")
    teammate.git("fetch", "-q")
    teammate.adiff("share fetch")
    assert bodies(teammate, "--branch", "origin/better") == ["Before the rename"]


def test_all_is_the_branches_that_the_remote_has_but_its_default(repo, remote):
    repo.git("branch", "local-only")
    for name in ("main", "feature", "local-only"):
        repo.comment(name, None, None, None, "--branch", name)
    assert [r["branch"] for r in repo.adiff("share push --all")["share"]["reviews"]] == ["feature"]
    assert len(review_refs(remote)) == 2


def test_refusals(repo, remote):
    repo.comment("Kept")
    for verb in ("push", "enable", "disable"):
        assert repo.refused(f"share {verb} --as agent")["type"] == "ReviewerOnly"
    assert repo.refused("share push --remote orign")["known"] == ["origin"]
    remote.write({"hooks/pre-receive": "#!/bin/sh\necho only branches and tags; exit 1\n"})
    (remote.path / "hooks/pre-receive").chmod(0o755)
    error = repo.refused("share push")
    assert (error["type"], error["retriable"]) == ("ShareFailed", False)
    assert "only branches and tags" in error["message"] and "refs/adiff/*" in error["suggestion"]
    repo.git("remote", "set-url", "origin", str(remote.path / "gone"))
    assert repo.refused("share fetch")["retriable"]
    repo.git("remote", "remove", "origin")
    assert "no remote" in repo.refused("share push")["message"]


def test_an_agent_is_never_left_at_a_prompt(repo, remote):
    asking = "sh -c 'read passphrase < /dev/tty || exit 255' --"
    repo.git("config", "core.sshCommand", asking)
    repo.git("remote", "set-url", "origin", "ssh://127.0.0.1/project.git")
    assert repo.refused("share fetch")["type"] == "ShareFailed"


@pytest.mark.parametrize("option", ["--object-format=sha256", "--ref-format=reftable"])
def test_other_formats(tmp_path, option):
    if Repo(tmp_path).run("git", "init", option, "probe").returncode:
        pytest.skip("this git is too old for that format")
    remote = Repo.init(tmp_path / "remote.git", "--bare", option)
    clones = [Repo.init(tmp_path / name, option) for name in ("one", "two")]
    for clone in clones:
        clone.git("remote", "add", "origin", str(remote.path))
        clone.comment(clone.path.name)
        clone.adiff("share push")
    clones[0].adiff("share fetch")
    assert [bodies(clone) for clone in clones] == [["one", "two"]] * 2
