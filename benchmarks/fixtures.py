"""Repositories made from pairs of published releases, which pip downloads once."""

import difflib
import random
import shutil
import sys
import zipfile
from functools import cache
from pathlib import Path

from benchmarks.harness import run
from gitreview.actions import comments
from gitreview.actions.anchoring import Selection
from gitreview.actions.session import Address, open_session

PIP = [("pip==22.0.4", "pip==24.2")]
BIG = [("Django==3.2", "Django==5.1"), ("sympy==1.10", "sympy==1.13.3")]
# Releases, changed files, threads, worktrees.
SIZES = {
    "small": (PIP, 10, 5, 1),
    "usual": (PIP, 30, 50, 10),
    "twenty": (PIP, 30, 50, 20),
    "crowded": (PIP, 30, 500, 1),
    "tenfold": (PIP, 300, 500, 100),
    "large": (BIG, 1000, 50, 1),
    "large-committed": (BIG, 1000, 50, 1),
}
_REVIEW_REFS = ("refs/notes", "refs/adiff", "refs/adiff-remotes")
_LONGEST_CHANGE = 260  # lines; it brings the large branch to about 50,000


class Fixture:
    """`path` is a worktree on the branch `work`, a third of whose changes are uncommitted."""

    def __init__(self, folder):
        self.path = folder / "work"
        self._git_dirs = [folder / "main/.git", folder / "main/.git/adiff/private.git"]
        self._saved = folder / "refs"

    def save(self):
        for at, git_dir in enumerate(self._git_dirs):
            self._saved.with_suffix(f".{at}").write_bytes(self._review_refs(git_dir))

    def reset(self):
        """Take back whatever has been written to the review since the fixture was made."""
        for at, git_dir in enumerate(self._git_dirs):
            saved = self._saved.with_suffix(f".{at}").read_bytes()
            if saved != self._review_refs(git_dir):
                run("git", "--git-dir", git_dir, "update-ref", "--stdin", stdin=saved)

    def _review_refs(self, git_dir):
        layout = "--format=update %(refname) %(objectname)"
        return run("git", "--git-dir", git_dir, "for-each-ref", layout, *_REVIEW_REFS)


class Fixtures:
    """`fixtures["usual"]` makes one the first time, and finds it in `folder` after that."""

    def __init__(self, folder):
        self.folder = Path(folder).resolve()

    def __getitem__(self, size):
        folder = self.folder / size
        if not (folder / "refs.1").exists():
            shutil.rmtree(folder, ignore_errors=True)
            self._build(folder, *SIZES[size])
            Fixture(folder).save()
        Fixture(folder).reset()
        return Fixture(folder)

    def _build(self, folder, releases, file_count, thread_count, worktree_count):
        old, new = {}, {}
        for older, newer in releases:
            old |= release(self.folder, older)
            new |= release(self.folder, newer)
        changed = sorted(name for name in new if _is_modest_change(old.get(name), new[name]))
        rng, main = random.Random(1), folder / "main"
        start_repository(main)
        commit(main, old)
        for number in range(worktree_count):
            branch = f"other-{number}" if number else "work"
            names = rng.sample(changed, min(len(changed), 30 if number else file_count))
            run("git", "worktree", "add", "-q", "-b", branch, folder / branch, cwd=main)
            # A third of the worktrees have an agent at work in them.
            loose = names[::3] if number % 3 == 0 else []
            commit(folder / branch, {name: new[name] for name in names if name not in loose})
            write(folder / branch, {name: new[name] for name in loose})
        _discuss(folder / "work", thread_count, rng)
        if folder.name.endswith("committed"):
            commit(folder / "work", {})
        run("git", "gc", "-q", cwd=main)
        for worktree in folder.iterdir():
            run("git", "status", cwd=worktree)


@cache
def release(folder, requirement):
    """The files of a published wheel."""
    holder = folder / "wheels" / requirement
    if not any(holder.glob("*.whl")):
        download = ("download", "-q", "--no-deps", "--only-binary=:all:", "-d", holder)
        run(sys.executable, "-m", "pip", *download, requirement)
    with zipfile.ZipFile(next(holder.glob("*.whl"))) as wheel:
        names = [n for n in wheel.namelist() if ".dist-info/" not in n and not n.endswith("/")]
        return {name: wheel.read(name) for name in names}


def _is_modest_change(old, new):
    if old == new or b"\0" in new or not new.strip():
        return False
    before, after = (old or b"").splitlines(), new.splitlines()
    alike = difflib.SequenceMatcher(None, before, after).quick_ratio()
    return (1 - alike) * (len(before) + len(after)) <= _LONGEST_CHANGE


def start_repository(folder):
    run("git", "init", "-q", "-b", "main", folder)
    identity = {"user.name": "Reviewer", "user.email": "reviewer@example.com"}
    for name, value in {**identity, "gc.autoDetach": "false"}.items():
        run("git", "config", name, value, cwd=folder)


def write(worktree, files):
    for name, content in files.items():
        (worktree / name).parent.mkdir(parents=True, exist_ok=True)
        (worktree / name).write_bytes(content)


def commit(worktree, files):
    write(worktree, files)
    run("git", "add", "-A", cwd=worktree)
    run("git", "-c", "gc.auto=0", "commit", "-q", "--no-gpg-sign", "-m", "Work", cwd=worktree)


def _discuss(worktree, thread_count, rng):
    """All but five threads are answered, and the agent has since edited a third of the files."""
    session = open_session(Address(worktree=str(worktree)))
    agent, files = session.renewed(voice="agent"), session.diff.files
    for number in range(thread_count):
        change = rng.choice(files)
        added = [n for hunk in session.diff.hunks(change) for _, n, _ in hunk.numbered() if n]
        line = rng.choice(added)
        body = f"Point {number}: is this still right when the input is empty? Add a test for it."
        sent = comments.send(session, body, Selection(change.path, max(1, line - 2), line))
        if number >= 5:
            comments.answer(agent, sent.turns[0], "It was not. Fixed, with a test.")
    session.close()
    for change in files[::3]:
        path = worktree / change.path
        path.write_bytes(b"# Edited after the review.\n\n" + path.read_bytes())
