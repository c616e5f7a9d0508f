"""The store as git sees it, and as git or an accident may leave it."""

import json


def notes(repo, *words, **settings):
    ref = repo.git("for-each-ref", "--format=%(refname)", "refs/notes/adiff")
    return repo.git("notes", "--ref", ref, *words, **settings)


def rewrite_note(repo, change):
    blob = repo.git("hash-object", "-w", "--stdin", stdin=change(notes(repo, "show")))
    notes(repo, "add", "-f", "-C", blob)


def bodies(repo):
    return [thread["body"] for thread in repo.threads()]


def test_git_log_shows_the_conversation(repo):
    repo.comment("Readable in the log", "app.py", 10)
    assert '"body":"Readable in the log"' in repo.git("log", "-1", "--notes=adiff/*")


def test_shared_refs_hold_no_source_and_reach_none(repo):
    repo.write({".env": "TOKEN=hunter2hunter2\n"})
    repo.comment("Remove this", ".env", 1)
    repo.adiff("file review --file .env")
    assert "hunter2" not in repo.git("cat-file", "--batch-all-objects", "--batch")
    reached = repo.git(
        "rev-list", "--objects", "--no-object-names", "--glob=refs/notes", "--glob=refs/adiff"
    )
    source = repo.git("rev-list", "--objects", "--no-object-names", "HEAD")
    assert reached and not set(reached.split()) & set(source.split())


def test_notes_merged_by_git_are_a_valid_store(repo):
    repo.comment("Shared")
    ref = repo.git("for-each-ref", "--format=%(refname)", "refs/notes/adiff")
    fork = repo.git("rev-parse", ref)
    repo.comment("Theirs")
    repo.git("update-ref", "refs/notes/other", ref)
    repo.git("update-ref", ref, fork)
    repo.comment("Ours")
    notes(repo, "merge", "-s", "cat_sort_uniq", "refs/notes/other")
    assert sorted(bodies(repo)) == ["Ours", "Shared", "Theirs"]
    assert repo.adiff("store check")["store"]["healthy"]


def test_a_fanned_out_tree_is_read_and_written(repo):
    repo.comment("Before")
    ref = repo.git("for-each-ref", "--format=%(refname)", "refs/notes/adiff")
    blob, head = notes(repo, "list").split()
    inner = repo.git("mktree", stdin=f"100644 blob {blob}\t{head[2:]}\n")
    outer = repo.git("mktree", stdin=f"040000 tree {inner}\t{head[:2]}\n")
    repo.git("update-ref", ref, repo.git("commit-tree", "-m", "Fan out", outer))
    repo.comment("After")
    assert bodies(repo) == ["Before", "After"] and len(notes(repo, "show").splitlines()) == 2


def test_notes_copied_by_an_amend_do_not_double(repo):
    repo.comment("Once")
    repo.git("-c", "notes.rewriteRef=refs/notes/*", "commit", "-q", "--amend", "-m", "Again")
    assert len(notes(repo, "list").splitlines()) == 2
    repo.comment("Twice")
    assert bodies(repo) == ["Once", "Twice"]


def test_a_damaged_line_is_skipped_kept_reported_and_repaired(repo):
    for body in ("One", "Two"):
        repo.comment(body)
    rewrite_note(repo, lambda note: note[:-30])
    repo.comment("Three")
    assert bodies(repo) == ["One", "Three"] and '"body":"Two"' in notes(repo, "show")
    health = repo.adiff("store check")["store"]
    assert not health["healthy"] and [problem["line"] for problem in health["problems"]] == [2]
    assert repo.adiff("store check --repair")["store"]["problems"][0]["repaired"]
    assert repo.adiff("store check")["store"]["problems"] == []
    assert bodies(repo) == ["One", "Three"] and '"body":"Two"' in repo.read(".git/adiff/damaged")


def test_what_a_newer_build_wrote_is_kept_and_ignored(repo):
    repo.comment("Known")
    event = json.loads(notes(repo, "show"))
    newer = [
        {**event, "id": "a" * 12, "body": "New field", "mood": "glad"},
        {**event, "id": "b" * 12, "kind": "reaction"},
        {**event, "id": "c" * 12, "v": 2},
    ]
    rewrite_note(repo, lambda note: "\n".join([note, *map(json.dumps, newer)]))
    repo.comment("Later")
    repo.adiff("store check --repair")
    assert sorted(bodies(repo)) == ["Known", "Later", "New field"]
    assert all(json.dumps(each) in notes(repo, "show") for each in newer)


def test_a_lost_object_is_reported_and_history_repairs_the_rest(repo):
    repo.comment("One")
    repo.comment("Two")
    blob = notes(repo, "list").split()[0]
    (repo.path / ".git/objects" / blob[:2] / blob[2:]).unlink()
    assert repo.refused("comment take")["type"] == "StoreUnreadable"
    assert repo.refused("comment send --body Three")["type"] == "StoreUnreadable"
    repo.adiff("store check --repair")
    repo.comment("Three")
    assert bodies(repo) == ["One", "Three"]


def test_a_destroyed_ref_is_reported_and_rebuilt(repo):
    repo.comment("One")
    repo.comment("Two")
    repo.write({".git/" + repo.git("for-each-ref", "--format=%(refname)", "refs/notes"): ""})
    assert repo.refused("comment take")["type"] == "StoreUnreadable"
    assert not repo.adiff("store check")["store"]["healthy"]
    assert repo.adiff("store check --repair")["store"]["healthy"]
    assert bodies(repo) == ["One", "Two"]


def test_a_copy_without_empty_folders_has_the_private_part_too(repo):
    repo.comment("Held", None, None, None, "--hold")
    repo.git("--git-dir", ".git/adiff/private.git", "gc", "-q")
    repo.run("find", ".git", "-type", "d", "-empty", "-delete")
    repo.comment("Later", "app.py", 1, 1, "--hold")
    assert bodies(repo) == ["Held", "Later"]


def test_prune_takes_only_finished_reviews_of_branches_that_are_gone(repo):
    for name in ("finished", "open", "living"):
        repo.git("branch", name)
        id = repo.comment(name, "app.py", 1, 1, "--branch", name)
        if name != "open":
            repo.adiff("comment resolve --branch", name, "--id", id)
    repo.git("branch", "-D", "finished", "open")
    for words in ("store prune", "store prune --write"):
        assert [each["branch"] for each in repo.adiff(words)["store"]["pruned"]] == ["finished"]
    assert sorted(r["branch"] for r in repo.adiff("review list")["reviews"]) == ["living", "open"]
    assert "finished" not in repo.git("--git-dir", ".git/adiff/private.git", "for-each-ref")
