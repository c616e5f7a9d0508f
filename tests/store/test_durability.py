"""Nothing that was acknowledged is lost."""

import contextlib
import json
import os
import random
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.repos import ADIFF, Repo, numbered

# Many comments from one process, so that the time goes on writing and not on starting Python.
WRITER = """
import sys
from gitreview.cli.main import run
for number in range(int(sys.argv[2])):
    name = f"{sys.argv[1]}-{number}"
    open(name, "w").write(name)
    assert run(["comment", "send", "--file", name, "--start", "1", "--body", name]) == 0
"""
FORMATS = {"files": [], "sha256": ["--object-format=sha256"], "reftable": ["--ref-format=reftable"]}


@pytest.fixture(params=FORMATS)
def any_repo(request, tmp_path):
    options = FORMATS[request.param]
    if Repo(tmp_path).run("git", "init", *options, "probe").returncode:
        pytest.skip("this git is too old for that format")
    repo = Repo.init(tmp_path / "project", *options)
    repo.commit({"app.py": numbered(30)})
    repo.git("checkout", "-qb", "feature")
    repo.commit({"new.py": "new\n"})
    return repo


def assert_sound(repo):
    for git_dir in (".git", ".git/adiff/private.git"):
        checked = repo.run("git", "--git-dir", git_dir, "fsck", "--strict", "--no-dangling")
        complaints = [row for row in checked.stderr.splitlines() if not row.startswith(b"notice")]
        assert (checked.returncode, checked.stdout, complaints) == (0, b"", [])
    assert repo.adiff("store check")["store"]["problems"] == []


def notes_ref(repo):
    return repo.git("for-each-ref", "--format=%(refname)", "refs/notes/adiff")


def test_the_loop_in_every_format_and_worktree(tmp_path, any_repo):
    child = any_repo.worktree(tmp_path / "child", "-b", "child")
    child.write({"loose.txt": "loose\n"})
    assert child.adiff("diff show")["diff"]["baseName"] == "feature"
    id = child.comment("Why?", "loose.txt", 1)
    any_repo.adiff("comment answer --branch child --body Done --id", id)
    child.git("branch", "-m", "renamed")
    child.adiff("comment resolve --id", id)
    assert [(t["state"], t["snippet"]) for t in child.threads()] == [("done", "loose")]
    assert_sound(any_repo)


def test_eight_writers_during_gc_keep_everything(any_repo):
    writers = [
        any_repo.start(sys.executable, "-c", WRITER, f"w{n}", 25, stdout=subprocess.DEVNULL)
        for n in range(8)
    ]
    while any(writer.poll() is None for writer in writers):
        any_repo.git("gc", "-q", check=False)
    assert [(writer.communicate()[1], writer.returncode) for writer in writers] == [(b"", 0)] * 8
    kept = sorted((thread["body"], thread["snippet"]) for thread in any_repo.threads())
    assert kept == sorted((f"w{n}-{i}",) * 2 for n in range(8) for i in range(25))
    assert_sound(any_repo)


def test_killed_writers_lose_and_double_nothing(any_repo):
    def write_until_killed(name):
        pause = random.Random(name).uniform(0, 0.15)
        with any_repo.start(
            sys.executable, "-c", WRITER, name, 999, start_new_session=True
        ) as writer:
            first = writer.stdout.readline()
            time.sleep(pause)
            os.killpg(writer.pid, signal.SIGKILL)
            assert writer.stderr.read() == b""
            lines = (first + writer.stdout.read()).splitlines()
        return [json.loads(line)["batch"]["comments"][0]["body"] for line in lines]

    with ThreadPoolExecutor(2) as pool:
        rounds = pool.map(write_until_killed, [f"k{number}" for number in range(16)])
        acknowledged = {body for bodies in rounds for body in bodies}
    any_repo.comment("Afterwards")
    threads = any_repo.threads()
    kept = [thread["body"] for thread in threads]
    assert acknowledged <= set(kept) and len(kept) == len(set(kept))
    assert all(thread["snippet"] == thread["body"] for thread in threads[:-1])
    assert_sound(any_repo)


def test_a_lock_left_by_a_killed_process_is_recovered(any_repo):
    any_repo.comment("Before")
    is_reftable = (any_repo.path / ".git/reftable").exists()
    lock = (
        any_repo.path
        / ".git"
        / f"{'reftable/tables.list' if is_reftable else notes_ref(any_repo)}.lock"
    )
    lock.touch()
    assert len(any_repo.take()) == 1 and lock.exists()
    any_repo.comment("After")
    assert len(any_repo.take()) == 2 and not lock.exists()


def test_a_live_lock_is_never_taken(repo):
    repo.comment("Before")
    ref = notes_ref(repo)
    with repo.start("git", "update-ref", "--stdin") as holder:
        holder.stdin.write(f"start\nupdate {ref} {repo.git('rev-parse', ref)}\nprepare\n".encode())
        holder.stdin.flush()
        assert [holder.stdout.readline() for _ in range(2)] == [b"start: ok\n", b"prepare: ok\n"]
        sending = repo.start(ADIFF, "comment", "send", "--body", "After")
        with pytest.raises(subprocess.TimeoutExpired):
            sending.wait(3)
        assert holder.communicate(b"commit\n")[0] == b"commit: ok\n"
    assert sending.communicate()[1] == b""
    assert len(repo.take()) == 2


def test_disk_use_follows_the_text(repo):
    def size_after(name):
        assert repo.run(sys.executable, "-c", WRITER, name, 128).returncode == 0
        files = (repo.path / ".git").rglob("*")
        return sum(file.stat().st_size for file in files if file.is_file())

    first = size_after("a")
    assert size_after("b") < 2.3 * first


@contextlib.contextmanager
def read_only(folder):
    """Yields what to put before a command so that it cannot write there, even as root."""
    subprocess.run(["chmod", "-R", "a-w", folder], check=True)
    try:
        if os.geteuid() == 0 and not shutil.which("setpriv"):
            pytest.skip("root can write anywhere")
        yield (
            ["setpriv", "--bounding-set=-dac_override,-dac_read_search"]
            if os.geteuid() == 0
            else []
        )
    finally:
        subprocess.run(["chmod", "-R", "u+w", folder], check=True)


def test_where_git_is_read_only_reads_work_and_a_write_says_what_to_do(repo):
    repo.comment("Why?", "app.py", 10)
    repo.write({"loose.txt": "x\n", "app.py": "edited\n"})
    repo.write({"private.key": "x\n"})
    (repo.path / "private.key").chmod(0)
    with read_only(repo.path / ".git") as confined:
        for words in ("comment take", "comment list", "diff show", "branch list"):
            assert repo.run(*confined, ADIFF, *words.split()).returncode == 0
        refused = repo.run(*confined, ADIFF, "comment", "send", "--body", "No")
    error = json.loads(refused.stderr)["error"]
    assert (refused.returncode, error["type"]) == (1, "StoreUnwritable")
    assert str(repo.path / ".git") in error["suggestion"] and "adiff mcp" in error["suggestion"]


def test_a_write_that_finds_no_room_loses_nothing(repo):
    repo.comment("Before")
    long = random.Random(1).randbytes(20_000).hex()
    cramped = repo.run("sh", "-c", 'ulimit -f 8; exec adiff comment send --body "$0"', long)
    assert json.loads(cramped.stderr)["error"]["type"] == "StoreUnwritable"
    repo.comment("After")
    assert [c["body"] for c in repo.take()] == ["Before", "After"]
    assert_sound(repo)


def test_uncommitted_content_does_not_stay_in_the_temporary_folder(tmp_path, repo):
    temporary = tmp_path / "temporary"
    left_by_a_kill = temporary / "adiff-scratch-abandoned"
    (left_by_a_kill / "ab").mkdir(parents=True)
    os.utime(left_by_a_kill, (0, 0))
    repo.write({"loose.txt": "x\n"})
    repo.adiff("diff show", env={"TMPDIR": str(temporary)})
    assert list(temporary.iterdir()) == []
