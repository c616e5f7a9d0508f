"""Awkward files, and git settings that must make no difference."""

import os
import sys
import time

import pytest

from tests.support.repos import ADIFF, Repo, numbered

NAMES = [
    "日本語/ü.txt",
    'a"quote',
    "a\ttab",
    "star*",
    "-dash",
    ":colon",
    "new\nline",
    "back\\slash",
    "sp ace",
]


def test_commits_staged_unstaged_and_untracked_are_one_diff(repo):
    repo.write({"staged.txt": "s\n", ".gitignore": "*.log\n"})
    repo.git("add", "staged.txt")
    repo.write({"README.md": None, "deep/untracked.txt": "u\n", "ignored.log": "x\n"})
    assert {path: file["status"] for path, file in repo.files().items()} == {
        ".gitignore": "added",
        "README.md": "deleted",
        "app.py": "modified",
        "deep/untracked.txt": "added",
        "new.py": "added",
        "staged.txt": "added",
    }


def test_the_patches_apply_to_the_base(tmp_path, repo):
    repo.write({"README.md": "no newline", "more.txt": "diff --git a/x b/x\n"})
    patch = "".join(file["patch"] for file in repo.files().values())
    base = repo.worktree(tmp_path / "base", "main")
    base.git("apply", stdin=patch)
    for name in ("app.py", "README.md", "more.txt", "new.py"):
        assert base.read(name) == repo.read(name)


def test_a_file_moved_without_git_is_a_rename(repo):
    (repo.path / "app.py").rename(repo.path / "moved.py")
    moved = repo.files()["moved.py"]
    assert (moved["status"], moved["oldPath"], moved["added"]) == ("renamed", "app.py", 1)
    assert repo.files("--file", "app.py") == repo.files("--file", "moved.py") == {"moved.py": moved}
    repo.comment("Was", "moved.py", 10, 10, "--side", "old")
    (taken,) = repo.take()
    assert (taken["snippet"], taken["outdated"]) == ("line 10", False)


def test_odd_names_are_shown_as_they_are_and_work_as_file(repo):
    repo.write({name: f"{at}\n" for at, name in enumerate([*NAMES, "starry"])})
    for committed in (False, True):
        if committed:
            repo.commit()
        assert set(NAMES) < set(repo.files())
    for name in NAMES:
        assert list(repo.files(f"--file={name}")) == [name]
        repo.adiff("comment send --body Here --start 1", f"--file={name}")
    found = [(t["file"], t["snippet"], t["outdated"], t["outside"]) for t in repo.threads()]
    assert found == [(name, str(at), False, False) for at, name in enumerate(NAMES)]


@pytest.mark.skipif(sys.platform == "darwin", reason="its file names are always Unicode")
def test_bytes_that_are_not_utf8_get_a_stand_in_that_works_as_file(repo):
    repo.write({os.fsdecode(b"caf\xe9"): b"caf\xe9\n", "caf\\xe9": "look-alike\n"})
    assert "+caf\\xe9" in repo.files()["caf\\xe9"]["patch"]
    for spelling in ("caf\\xe9", b"caf\xe9", "caf\\x5cxe9"):
        repo.comment(b"na\xefve", spelling, 1)
    assert [c["snippet"] for c in repo.take()] == ["caf\\xe9", "caf\\xe9", "look-alike"]
    assert repo.take()[0]["body"] == "na\\xefve"


def test_only_a_line_feed_ends_a_line(repo):
    repo.write({"odd.txt": "a\x0cb\nc\u2028d\ne\rf\nlast\n"})
    assert repo.files()["odd.txt"]["added"] == 4
    repo.comment("Fourth", "odd.txt", 4)
    assert repo.take()[0]["snippet"] == "last"


def test_control_characters_never_reach_the_terminal_raw(repo):
    nasty = "\x1b[2J\x9b\u202e\x7f"
    repo.write({f"a{nasty}": nasty + "\n"})
    repo.comment(nasty, f"a{nasty}", 1)
    for words in (["diff", "show"], ["comment", "list"]):
        assert not set(repo.run(ADIFF, *words).stdout.decode()) & set("\x1b\x9b\u202e\x7f")
    assert repo.take()[0]["body"] == nasty
    assert "␛[2J<U+009B><U+202E>␡" in repo.adiff("review export")["export"]


def test_a_removed_sql_comment_counts(repo):
    repo.commit({"q.sql": "-- note\nselect 1;\n"})
    repo.write({"q.sql": "++ odd\nselect 1;\n"})
    file = repo.files("--review", "working")["q.sql"]
    assert (file["added"], file["removed"]) == (1, 1) and "\n--- note\n+++ odd\n" in file["patch"]


def test_changes_without_lines_are_explained_and_take_a_comment_and_a_mark(repo):
    repo.commit(
        {"logo.png": b"\x89PNG\0one", "run.sh": "true\n", "dos.txt": "a\nb\n", "link": "x\n"}
    )
    repo.write({"logo.png": b"\x89PNG\0two", "empty": "", "dos.txt": "a\r\nb\r\n", "link": None})
    (repo.path / "run.sh").chmod(0o755)
    (repo.path / "link").symlink_to("app.py")
    repo.git("mv", "new.py", "renamed.py")
    working = ("--review", "working")
    assert {path: file["note"] for path, file in repo.files(*working).items()} == {
        "dos.txt": "Only the line ends changed, from LF to CRLF.",
        "empty": "Empty file added.",
        "link": "Was a plain file, now a symbolic link.",
        "logo.png": "Binary, very large or unreadable file modified.",
        "renamed.py": "Renamed from new.py, content unchanged.",
        "run.sh": "Was a plain file, now an executable file.",
    }
    for path in repo.files(*working):
        repo.comment("About this file", path, None, None, *working)
        assert path in repo.adiff("file review --file", path, *working)["reviewed"]
    assert (
        repo.refused("comment send --body X --file logo.png --start 1")["type"]
        == "UnselectableRange"
    )


def test_a_symlink_is_its_target_text_and_is_never_followed(tmp_path, repo):
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside/secret").write_text("hidden\n")
    (repo.path / "folder").symlink_to(tmp_path / "outside")
    (repo.path / "file").symlink_to("../outside/secret")
    files = repo.files()
    assert "+../outside/secret" in files["file"]["patch"] and "folder/secret" not in files
    repo.comment("Why?", "file", 1)
    assert repo.take()[0]["snippet"] == "../outside/secret"
    assert repo.refused("comment send --body X --file folder/secret")["type"] == "UnknownFile"


def test_huge_files_are_folded_until_they_are_named(repo):
    repo.write({"wide.js": "x" * 5_000_000 + "\n", "tall.txt": numbered(700_000)})
    with open(repo.path / "dump.bin", "wb") as sparse:
        sparse.truncate(8 * 1024**3)
    files = repo.files()
    assert [(files[n]["folded"], files[n]["patch"]) for n in ("wide.js", "tall.txt")] == [
        (True, None)
    ] * 2
    assert files["tall.txt"]["added"] == 700_000 and files["dump.bin"]["binary"]
    assert len(repo.files("--file", "wide.js")["wide.js"]["patch"]) > 5_000_000
    repo.comment("Minified?", "wide.js", 1)
    repo.comment("Delete this", "dump.bin")
    assert [(c["truncated"], c["changed"]) for c in repo.take()] == [
        (True, "none"),
        (False, "none"),
    ]


def test_too_many_files_are_refused(repo):
    (repo.path / "out").mkdir()
    for number in range(20_001):
        (repo.path / "out" / str(number)).touch()
    assert repo.refused("diff show")["type"] == "TooLarge"
    assert "20,000" in repo.adiff("branch list")["branches"][0]["problem"]
    repo.comment("Still works", "app.py", 10)


def test_a_repository_inside_is_left_out_and_a_submodule_is_one_line(tmp_path, repo):
    Repo.init(repo.path / "scratch").write({"a": "a\n"})
    library = Repo.init(tmp_path / "library")
    library.commit({"a": "a\n"})
    repo.git("submodule", "add", "-q", str(library.path), "vendor")
    files = repo.files()
    assert set(files) == {".gitmodules", "app.py", "new.py", "vendor"}
    assert "+Subproject commit" in files["vendor"]["patch"]
    repo.comment("Why this?", "vendor")
    inner = Repo(repo.path / "vendor")
    inner.write({"a": "b\n"})
    assert [b["path"] for b in inner.adiff("branch list")["branches"]] == [str(inner.path)]


def test_attributes_cannot_hide_text(repo):
    repo.commit({".gitattributes": "* binary\n", "logo.png": b"\0"})
    files = repo.files()
    assert [path for path, file in files.items() if file["binary"]] == ["logo.png"]
    assert "-line 10\n+changed 10\n" in files["app.py"]["patch"]
    assert repo.adiff("review progress")["left"] == 8


def test_filters_apply_as_they_would_on_commit(repo):
    repo.commit({".gitattributes": "*.py text\n"})
    repo.write({"app.py": repo.read("app.py").replace("\n", "\r\n")})
    assert repo.files()["app.py"]["added"] == 1
    repo.comment("Here", "app.py", 10, 10, "--expect", repo.files()["app.py"]["blob"])


def test_a_sparse_checkout_deletes_nothing(repo):
    repo.commit({"docs/a.md": "a\n", "src/b.py": "b\n"})
    repo.comment("Outside the cone", "docs/a.md", 1)
    repo.git("sparse-checkout", "set", "src")
    repo.write({"src/b.py": "c\n"})
    assert list(repo.files("--review", "working")) == ["src/b.py"]
    assert repo.take()[0]["outdated"] is False


def test_git_settings_change_nothing(repo):
    repo.write({".gitattributes": "*.py diff=shout\n", "sub/ü.py": "a\n\nb\n"})
    repo.git("mv", "README.md", "READ.md")
    inside = Repo(repo.path / "sub")
    plain = inside.adiff("diff show"), inside.adiff("branch list")
    settings = {
        "diff.noprefix": "true",
        "diff.mnemonicPrefix": "true",
        "diff.relative": "true",
        "diff.context": "0",
        "diff.renames": "false",
        "diff.external": "false",
        "diff.suppressBlankEmpty": "true",
        "diff.orderFile": "/nonexistent",
        "diff.shout.textconv": "rev",
        "color.ui": "always",
        "status.showUntrackedFiles": "no",
        "status.branch": "true",
        "core.splitIndex": "true",
        "core.abbrev": "5",
        "commit.gpgSign": "true",
        "log.showSignature": "true",
        "gpg.program": "false",
    }
    for name, value in settings.items():
        repo.git("config", name, value)
    inside.env = {
        "GIT_EXTERNAL_DIFF": "false",
        "GIT_DIFF_OPTS": "-u0",
        "GIT_LITERAL_PATHSPECS": "1",
    }
    assert (inside.adiff("diff show"), inside.adiff("branch list")) == plain
    inside.comment("Unsigned", "app.py", 10)


def test_the_address_decides_even_inside_a_git_hook(tmp_path, repo):
    other = Repo.init(tmp_path / "other")
    other.commit({"x": "x\n"})
    other.env = {
        "GIT_DIR": str(other.path / ".git"),
        "GIT_INDEX_FILE": str(other.path / ".git/index"),
    }
    assert other.files("--worktree", repo.path) == repo.files()
    id = other.comment("Here", "app.py", 10, 10, "--repo", repo.path, "--branch", "feature")
    assert [c["id"] for c in repo.take()] == [id]
    assert other.git("for-each-ref", "refs/notes") == ""


def test_line_ends_that_were_committed_as_crlf_stay_so(repo):
    repo.commit({"dos.txt": "a\r\nb\r\n"})
    repo.git("config", "core.autocrlf", "input")
    repo.write({"dos.txt": "a\r\nc\r\n"})
    file = repo.files("--review", "working")["dos.txt"]
    assert file["added"] == 1
    repo.comment("Here", "dos.txt", 2, 2, "--expect", file["blob"])


def test_a_file_and_a_folder_can_take_each_others_place(repo):
    repo.commit({"was-folder/a": "a\n", "linked/b": "b\n", "emptied": "e\n"})
    for name in ("new.py", "was-folder/a", "linked/b", "emptied"):
        repo.comment("Here", name, 1)
        repo.write({name: None})
    for name in ("was-folder", "linked"):
        (repo.path / name).rmdir()
    repo.write({"new.py/inner": "i\n", "was-folder": "f\n"})
    (repo.path / "linked").symlink_to("new.py")
    (repo.path / "emptied").mkdir()
    assert {p: f["status"] for p, f in repo.files("--review", "working").items()} == {
        **dict.fromkeys(["new.py", "was-folder/a", "linked/b", "emptied"], "deleted"),
        **dict.fromkeys(["new.py/inner", "was-folder", "linked"], "added"),
    }
    assert [comment["now"] for comment in repo.take()] == [None] * 4
    (repo.path / "hollow").mkdir()
    assert repo.refused("comment send --body X --file hollow")["type"] == "UnknownFile"


def test_a_file_that_is_being_untracked_shows_as_deleted(repo):
    repo.git("rm", "-q", "--cached", "new.py")
    repo.write({".gitignore": "new.py\n"})
    assert repo.files("--review", "working")["new.py"]["status"] == "deleted"


def test_a_big_diff_is_counted_right_when_it_is_asked_for_again(home, repo):
    def figures():
        (branch,) = repo.adiff("branch list")["branches"]
        return branch["files"], branch["added"]

    repo.write({f"many/{number}": f"{number}\n" for number in range(150)})
    assert figures() == figures() == (152, 156)
    repo.write({"many/7": "a\nb\nc\n", "many/8": None, "README.md": None, "READ": "# Project\n"})
    assert figures() == (152, 157)
    for kept in (home / ".cache/adiff/changes").iterdir():
        kept.write_text("damaged")
    assert figures() == (152, 157)


def test_a_remembered_diff_has_its_content_and_never_hides_an_edit(repo):
    repo.write({"loose.txt": "one\n"})
    time.sleep(2.1)  # only files that have been at rest this long are remembered
    assert repo.adiff("review progress")["reviewed"] == []
    assert repo.adiff("file review --file loose.txt")["reviewed"] == ["loose.txt"]
    before = (repo.path / "loose.txt").stat()
    repo.write({"loose.txt": "two\n"})
    os.utime(repo.path / "loose.txt", ns=(before.st_atime_ns, before.st_mtime_ns))
    for pause in (0, 2.1, 0):
        time.sleep(pause)
        assert repo.adiff("review progress")["changed"] == ["loose.txt"]
    assert "-one\n+two\n" in repo.files("--since", "reviewed")["loose.txt"]["patch"]
