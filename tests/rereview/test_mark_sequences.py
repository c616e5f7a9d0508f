"""Seeded sequences of edits, rebases and marks, in real git, beside a record of what was seen."""

import itertools
import random
from contextlib import closing

import pytest

from gitreview.actions import reading
from gitreview.actions.session import Address, open_session

VIEWS = ["branch", "branch", "working", "working", "commit:HEAD", "commit:HEAD~"]
EDITS = ["edit"] * 4 + ["undo", "chmod", "rename"]
HISTORY = ["commit", "commit", "amend", "merge", "rebase"]


def signed(change, hunks):
    """Lines, which are all distinct here, and a change of mode."""
    found = {line for hunk in hunks for line in hunk.lines if line[:1] != b" "}
    if any(line.startswith(b"-<<<<<<<") for line in found):  # a conflict shows both sides whole
        found |= {b"+" + line[1:] for hunk in hunks for line in hunk.lines}
    return found | ({change.mode} if change.old_mode != change.mode else set())


def differences(session):
    changes = session.diff.files
    return {each for change in changes for each in signed(change, session.diff.hunks(change))}


class Story:
    def __init__(self, repo, chance):
        self.repo, self.chance, self.serial, self.path = repo, chance, itertools.count(), "app.py"
        self.earlier = []

    def edited(self, path):
        lines = self.repo.read(path).splitlines(keepends=True)
        at = self.chance.randint(7, 14)  # close together, so that merges conflict
        added = [f"added {next(self.serial)}\n" for _ in range(self.chance.randint(0, 2))]
        lines[at : at + self.chance.randint(0, 1)] = added
        return {path: "".join(lines)}

    def step(self, kind):
        repo = self.repo
        self.earlier.append(repo.read(self.path))
        if kind == "edit":
            repo.write(self.edited(self.path))
        elif kind == "undo":
            repo.write({self.path: self.chance.choice(self.earlier)})
        elif kind == "chmod":
            (repo.path / self.path).chmod(self.chance.choice([0o644, 0o755]))
        elif kind == "rename":
            repo.git("mv", self.path, name := f"app{next(self.serial)}.py")
            self.path = name
        elif kind == "amend":
            repo.git("commit", "-qa", "--amend", "--allow-empty", "--no-edit")
        else:
            repo.commit()
        if kind in ("merge", "rebase"):
            repo.git("checkout", "-q", "main")
            repo.commit(self.edited("app.py"))
            repo.git("checkout", "-q", "feature")
            repo.git(kind, "-q", "-X", self.chance.choice(["ours", "theirs"]), "main")

    def opened(self, view="branch"):
        return closing(open_session(Address(repo=str(self.repo.path), view=view)))


@pytest.mark.parametrize("seed", range(8))
def test_what_the_diff_holds_has_been_seen_or_is_left_to_read(repo, seed):
    repo.git("rm", "-q", "new.py")
    repo.git("commit", "-q", "--amend", "--no-edit")
    repo.commit()
    chance, seen, spared = random.Random(seed), set(), 0
    story = Story(repo, chance)
    for kind in ["branch", "rename", *chance.choices(VIEWS + EDITS + HISTORY, k=30)]:
        if kind in VIEWS:
            with story.opened(kind) as session:
                if story.path in session.diff.by_path:
                    seen |= differences(session)
                    reading.mark_file(session, story.path, True)
                    assert story.path in reading.progress(session).reviewed
        else:
            story.step(kind)
        with story.opened() as session:
            left = {each for file in reading.since_reviewed(session) for each in signed(*file)}
            assert differences(session) <= seen | left
            spared += len(differences(session) - left)
    assert spared
