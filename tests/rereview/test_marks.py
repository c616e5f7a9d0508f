"""What is left to read, through the command line and real rebases and merges."""

import pytest

from tests.support.repos import numbered

VERBS = pytest.mark.parametrize("verb", ["rebase", "merge"])


def mark(repo, path, *arguments):
    return repo.adiff("file review --state on --file", path, *arguments)


def progress(repo, *arguments):
    found = repo.adiff("review progress", *arguments)
    return found["reviewed"], found["changed"]


def left(repo, *arguments):
    """The added and removed lines that are still to read, by path."""
    return {
        path: [line for line in file["patch"].split("\n") if line.startswith(("+", "-"))]
        for path, file in repo.files("--since", "reviewed", *arguments).items()
    }


def edited(repo, old, new, path="app.py"):
    assert old in repo.read(path)
    return {path: repo.read(path).replace(old, new, 1)}


def upstream(repo, change):
    repo.git("checkout", "-q", "main")
    repo.commit(change(), "Upstream")
    repo.git("checkout", "-q", "feature")


def resolve(repo, verb, files):
    assert repo.run("git", verb, "main").returncode == 1
    repo.write(files)
    repo.git("add", "-A")
    repo.git(verb, "--continue")


@pytest.fixture
def read(repo):
    mark(repo, "app.py")
    mark(repo, "new.py")
    return repo


ALL_READ = ["app.py", "new.py"], []
APP_CHANGED = ["new.py"], ["app.py"]


def test_an_unread_file_is_left_whole_and_a_mark_toggles(repo):
    assert left(repo)["app.py"] == ["-line 10", "+changed 10"]
    assert repo.adiff("file review --file app.py")["reviewed"] == ["app.py"]
    assert list(left(repo)) == ["new.py"]
    assert repo.adiff("file review --file app.py")["reviewed"] == []


def test_only_a_later_edit_is_left(read):
    read.write(edited(read, "line 20\n", "later\n"))
    assert progress(read) == APP_CHANGED
    assert left(read) == {"app.py": ["-line 20", "+later"]}
    assert read.adiff("branch list")["branches"][0]["left"] == 2
    read.git("checkout", "app.py")
    assert progress(read) == ALL_READ


@VERBS
def test_a_clean_update_leaves_nothing_to_read(read, verb):
    upstream(read, lambda: {"app.py": "top\n" + numbered(30).replace("line 12\n", "near\n")})
    read.git(verb, "-q", "main")
    read.git("reflog", "expire", "--expire=now", "--all")
    read.git("gc", "-q", "--prune=now")
    assert progress(read) == ALL_READ
    assert left(read) == {}


@VERBS
def test_a_line_slipped_in_is_exactly_what_is_left(read, verb):
    upstream(read, lambda: edited(read, "line 25\n", "upstream\n"))
    read.git(verb, "-q", "main")
    read.write(edited(read, "upstream\n", "upstream\nslipped in\n"))
    read.git("commit", "-qa", "--amend", "--no-edit")
    assert progress(read) == APP_CHANGED
    assert left(read) == {"app.py": ["+slipped in"]}


@VERBS
def test_edits_that_only_touch_need_no_second_reading(read, verb):
    both = edited(read, "line 11\n", "upstream\n")
    upstream(read, lambda: edited(read, "line 11\n", "upstream\n"))
    resolve(read, verb, both)
    assert progress(read) == ALL_READ


@pytest.mark.parametrize("kept", ["mine\ntheirs\n", "theirs\nmine\n"])
def test_additions_at_one_spot_may_come_in_either_order(repo, kept):
    before = repo.read("app.py")
    repo.commit({"app.py": before + "mine\n"})
    mark(repo, "app.py")
    upstream(repo, lambda: {"app.py": numbered(30) + "theirs\n"})
    resolve(repo, "merge", {"app.py": before + kept})
    assert progress(repo) == (["app.py"], [])


@VERBS
@pytest.mark.parametrize(
    ("resolution", "expected"),
    [
        ("resolved", ["-changed 10", "-upstream 10", "+resolved"]),
        ("changed 10", ["-upstream 10"]),
        ("upstream 10", ["-changed 10"]),
    ],
    ids=["rewritten", "mine kept", "upstream's kept"],
)
def test_the_resolution_of_a_conflict_is_left(read, verb, resolution, expected):
    far = numbered(30).replace("line 25\n", "far\n")
    upstream(read, lambda: {"app.py": far.replace("line 10\n", "upstream 10\n")})
    resolve(read, verb, {"app.py": far.replace("line 10\n", resolution + "\n")})
    assert progress(read) == APP_CHANGED
    assert [line for line in left(read)["app.py"] if line[1] not in "<=>"] == expected


@VERBS
def test_an_upstream_change_that_was_undone_is_left(read, verb):
    as_read = read.read("app.py")
    upstream(read, lambda: edited(read, "line 25\n", "a fix\n"))
    read.git(verb, "-q", "main")
    read.commit({"app.py": as_read})
    assert left(read) == {"app.py": ["-a fix", "+line 25"]}


def test_a_new_run_bit_is_left_unless_upstream_set_it(read):
    (read.path / "app.py").chmod(0o755)
    assert progress(read) == APP_CHANGED
    file = read.files("--since", "reviewed")["app.py"]
    assert (file["patch"], file["note"]) == ("", "Was a plain file, now an executable file.")
    read.git("checkout", "app.py")
    upstream(read, lambda: (read.path / "app.py").chmod(0o755))
    read.git("rebase", "-q", "main")
    assert progress(read) == ALL_READ


def test_a_dropped_change_is_left_until_it_is_marked_again(read):
    read.commit({"app.py": numbered(30), "new.py": None})
    assert progress(read) == ([], ["app.py", "new.py"])
    assert left(read) == {
        "app.py": ["-changed 10", "+line 10"],
        "new.py": [f"-new {number}" for number in range(1, 6)],
    }
    read.adiff("file review --file app.py")
    mark(read, "new.py")
    assert progress(read) == ([], [])
    read.git("revert", "--no-edit", "HEAD")
    assert progress(read) == ([], [])
    assert list(left(read)) == ["app.py", "new.py"]


def test_a_deletion_or_a_rename_that_is_taken_back(repo):
    repo.git("mv", "README.md", "INTRO.md")
    repo.write({"app.py": None})
    mark(repo, "app.py")
    mark(repo, "INTRO.md")
    repo.git("reset", "-q", "--hard")
    repo.git("checkout", "main", "app.py")
    assert progress(repo) == ([], ["app.py", "INTRO.md"])
    assert len(left(repo)["app.py"]) == 30
    mark(repo, "INTRO.md")
    assert progress(repo) == ([], ["app.py"])


def test_a_change_that_upstream_took_is_not_dropped(read):
    as_read = read.read("app.py")
    upstream(read, lambda: {"app.py": "top\n" + as_read})
    read.git("rebase", "-q", "main")
    assert progress(read) == (["new.py"], [])


def test_a_deletion_covers_only_what_was_there_to_see(repo):
    repo.commit({"README.md": None})
    mark(repo, "README.md")
    upstream(repo, lambda: {"README.md": "# Project\nImportant\n"})
    resolve(repo, "merge", {"README.md": None})
    assert left(repo)["README.md"] == ["-Important"]


def test_a_deletion_stays_read_when_upstream_renames_the_file(repo):
    repo.commit({"app.py": None})
    mark(repo, "app.py")
    upstream(repo, lambda: {"app.py": None, "main.py": numbered(30)})
    resolve(repo, "merge", {"main.py": None})
    assert progress(repo) == (["main.py"], [])


def test_reading_a_copy_is_not_seeing_the_original_deleted(repo):
    repo.commit({"app.py": numbered(30), "copy.py": numbered(31)})
    mark(repo, "copy.py")
    repo.commit({"app.py": None})
    assert progress(repo) == ([], [])
    assert repo.files("--since", "reviewed")["copy.py"]["oldPath"] == "app.py"


@pytest.mark.parametrize("more", [{}, {"line 20\n": "mine\n"}], ids=["all of it", "a part"])
def test_upstream_takes_a_change_and_then_edits_it(repo, more):
    taken = {"app.py": repo.read("app.py")}
    for old, new in more.items():
        repo.commit(edited(repo, old, new))
    mark(repo, "app.py")
    upstream(repo, lambda: taken)
    repo.git("rebase", "-q", "main")
    upstream(repo, lambda: edited(repo, "changed 10\n", "changed again\n"))
    repo.git("rebase", "-q", "main")
    assert progress(repo) == (["app.py"] * len(more), [])


def test_marks_survive_renames(read):
    read.git("mv", "app.py", "main.py")
    read.git("mv", "new.py", "newer.py")
    assert progress(read) == (["main.py", "newer.py"], [])
    read.write({"newer.py": numbered(6, "new")})
    assert left(read) == {"newer.py": ["+new 6"]}
    mark(read, "newer.py")
    assert progress(read) == (["main.py", "newer.py"], [])
    read.adiff("file review --state off --file main.py")
    assert progress(read) == (["newer.py"], [])


def test_a_mark_survives_a_rename_upstream(read):
    upstream(read, lambda: {"app.py": None, "lib/app.py": "top\n" + numbered(30)})
    read.git("rebase", "-q", "main")
    assert progress(read) == (["lib/app.py", "new.py"], [])


def test_a_copy_of_a_file_that_was_read_is_unread(read):
    read.write({"copy.py": read.read("new.py")})
    assert list(left(read)) == ["copy.py"]


def test_an_image_is_read_until_its_bytes_change(repo):
    repo.write({"logo.png": b"\0one"})
    mark(repo, "logo.png")
    assert progress(repo) == (["logo.png"], [])
    repo.write({"logo.png": b"\0two"})
    assert progress(repo) == ([], ["logo.png"])
    assert repo.files("--since", "reviewed")["logo.png"]["binary"]


def test_a_lost_last_line_feed_is_a_change(read):
    read.write({"new.py": numbered(5, "new").rstrip()})
    assert left(read) == {"new.py": ["-new 5", "+new 5"]}


def test_commits_read_one_at_a_time_add_up(repo):
    repo.commit(edited(repo, "changed 10\n", "changed twice\n"))
    mark(repo, "app.py", "--review", "commit:HEAD")
    assert progress(repo) == ([], [])
    mark(repo, "app.py", "--review", "commit:HEAD~")
    assert progress(repo) == (["app.py"], [])


def test_a_later_edit_read_in_the_working_view_counts(read):
    read.write(edited(read, "line 20\n", "later\n"))
    assert progress(read, "--review", "working") == ([], [])
    mark(read, "app.py", "--review", "working")
    assert progress(read) == ALL_READ
    read.commit()
    assert progress(read, "--review", "working") == ([], [])


@pytest.mark.parametrize("view", ["commit:HEAD", "working"])
@pytest.mark.parametrize("path", ["app.py", "README.md"])
def test_a_fix_that_was_read_in_another_view_and_is_dropped(read, view, path):
    before = read.read(path)
    (read.write if view == "working" else read.commit)({path: before + "a fix\n"})
    mark(read, path, "--review", view)
    read.commit({path: before})
    assert progress(read)[1] == [path]
    assert left(read) == {path: ["-a fix"]}
    mark(read, path)
    assert progress(read) == ALL_READ


@pytest.mark.parametrize("view", ["working", "commit:HEAD", "range:HEAD~..HEAD"])
@pytest.mark.parametrize("line", ["line 25", "second"])
def test_a_reading_that_overlaps_an_earlier_one_adds_to_it(repo, view, line):
    keep = repo.write if view == "working" else repo.commit
    keep(edited(repo, "line 20\n", "second\n"))
    mark(repo, "app.py")
    as_first_read = {"app.py": repo.read("app.py")}
    keep(edited(repo, line + "\n", "a fix\n"))
    if view == "commit:HEAD":
        repo.git("reset", "-q", "--soft", "HEAD~2")
        repo.commit()
    mark(repo, "app.py", "--review", view)
    assert progress(repo) == (["app.py"], [])
    repo.write(as_first_read)
    assert left(repo)["app.py"] == ["-a fix", "+" + line]


def test_a_later_reading_does_not_cover_a_commit_that_was_skipped(read):
    read.commit(edited(read, "line 20\n", "skipped\n"))
    read.write(edited(read, "line 25\n", "later\n"))
    mark(read, "app.py", "--review", "working")
    assert left(read) == {"app.py": ["-line 20", "+skipped"]}
    read.write(edited(read, "skipped\n", "reworded\n"))
    mark(read, "app.py", "--review", "working")
    assert "-line 20" in left(read)["app.py"]


def test_every_commit_that_was_read_counts_though_some_between_were_not(repo):
    mark(repo, "app.py", "--review", "commit:HEAD")
    for line in (14, 17, 20, 23):
        repo.commit(edited(repo, f"line {line}\n", f"edit {line}\n"))
        if line in (17, 23):
            mark(repo, "app.py", "--review", "commit:HEAD")
    assert left(repo)["app.py"] == ["-line 14", "+edit 14", "-line 20", "+edit 20"]


def test_looking_back_at_an_old_commit_unreads_nothing(repo):
    repo.commit(edited(repo, "changed 10\n", "changed twice\n"))
    mark(repo, "app.py")
    mark(repo, "app.py", "--review", "commit:HEAD~")
    assert progress(repo) == (["app.py"], [])


def test_seeing_an_edit_discarded_leaves_the_reading_of_the_branch(read):
    read.write(edited(read, "line 20\n", "later\n"))
    mark(read, "app.py", "--review", "working")
    read.git("checkout", "app.py")
    mark(read, "app.py", "--review", "working")
    assert progress(read) == ALL_READ
    read.commit({"app.py": numbered(30)})
    assert progress(read) == APP_CHANGED
    assert read.refused("review check")["files"] == ["app.py"]


def test_unmarking_in_one_view_keeps_what_was_read_in_another(read):
    read.write(edited(read, "line 20\n", "later\n"))
    mark(read, "app.py", "--review", "working")
    read.adiff("file review --file app.py --state off --review working")
    assert left(read) == {"app.py": ["-line 20", "+later"]}


@pytest.mark.parametrize("kept", ["commit", "write"])
def test_a_twin_that_was_there_already_does_not_inherit_a_mark(repo, kept):
    getattr(repo, kept)({"staging": numbered(20, "setting"), "live": numbered(20, "setting")})
    mark(repo, "staging")
    repo.write({"staging": None})
    assert progress(repo) == ([], ["staging"])


def test_readings_add_up_across_a_rename_and_a_rebase(repo):
    repo.commit({"app.py": None, "main.py": repo.read("app.py")})
    mark(repo, "main.py")
    upstream(repo, lambda: edited(repo, "line 28\n", "upstream\n"))
    repo.git("rebase", "-q", "main")
    repo.write(edited(repo, "line 20\n", "later\n", "main.py"))
    mark(repo, "main.py", "--review", "working")
    assert progress(repo) == (["main.py"], [])


def test_readings_add_up_across_rebases(read):
    for round in range(3):
        upstream(read, lambda n=round: edited(read, f"line 2{n}\n", f"upstream {n}\n"))
        read.git("rebase", "-q", "main")
        read.write(edited(read, f"line {round + 2}\n", f"mine {round}\n"))
        assert left(read) == {"app.py": [f"-line {round + 2}", f"+mine {round}"]}
        mark(read, "app.py", "--review", "working")
        read.commit()
        assert progress(read) == ALL_READ


def test_what_was_read_commit_by_commit_is_not_left_after_a_rebase(repo):
    mark(repo, "app.py", "--review", "commit:HEAD")
    repo.commit(edited(repo, "line 3\n", "second\n"))
    mark(repo, "app.py", "--review", "commit:HEAD")
    upstream(repo, lambda: edited(repo, "line 25\n", "upstream\n"))
    repo.git("rebase", "-q", "main")
    repo.commit(edited(repo, "line 15\n", "third\n"))
    assert left(repo)["app.py"] == ["-line 15", "+third"]


@pytest.mark.parametrize("path", ["app.py", "new.py"])
@pytest.mark.parametrize("rename_is_read", [False, True])
def test_what_was_read_in_a_commit_survives_a_rename(repo, path, rename_is_read):
    mark(repo, path, "--review", "commit:HEAD")
    repo.commit({path: None, "moved.py": repo.read(path)})
    if rename_is_read:
        mark(repo, "moved.py", "--review", "commit:HEAD")
    assert progress(repo) == (["moved.py"], [])


def test_a_mark_on_upstreams_commit_is_no_dropped_change(read):
    upstream(read, lambda: {"README.md": "# Renamed\n"})
    mark(read, "README.md", "--review", "commit:main")
    assert progress(read) == ALL_READ


def test_the_agents_mark_counts_for_no_person(repo):
    assert mark(repo, "app.py", "--as", "agent")["reviewed"] == ["app.py"]
    assert progress(repo) == ([], [])


def test_expect_refuses_a_file_that_changed_after_it_was_shown(repo):
    blob = repo.files()["app.py"]["blob"]
    repo.write(edited(repo, "line 20\n", "unseen\n"))
    assert repo.refused("file review --file app.py --expect", blob)["type"] == "FileMoved"
    assert progress(repo) == ([], [])


def test_without_its_blobs_a_mark_leaves_the_file_unread(repo, tmp_path):
    repo.write(edited(repo, "line 20\n", "never committed\n"))
    mark(repo, "app.py")
    mark(repo, "new.py")
    clone = repo.clone(tmp_path / "clone")
    clone.git("fetch", "-q", "origin", "refs/adiff/*:refs/adiff/*")
    assert progress(clone, "--base", "origin/main") == (["new.py"], [])
    clone.git("config", "user.email", "teammate@example.com")
    assert progress(clone, "--base", "origin/main") == ([], [])
