"""Seeded sequences of edits, merges and marks, in real git, beside a record of what was seen."""

import itertools
import random
from contextlib import closing

import pytest

from gitreview.actions import reading
from gitreview.actions.session import Address, open_session

STEPS = ["mark"] * 3 + ["edit", "edit", "upstream", "upstream", "undo", "chmod", "rename"]
STEPS += ["mark commit"] * 3


def differences(session):
    """All that the diff holds: signed lines, which are all distinct here, and changes of mode."""
    found = set()
    for change in session.diff.files:
        found |= {line for hunk in session.diff.hunks(change) for line in hunk.lines}
        if change.old_mode != change.mode:
            found.add((change.old_mode, change.mode))
    return {each for each in found if each[:1] != b" "}


class Story:
    def __init__(self, repo, chance):
        self.repo, self.chance, self.serial, self.path = repo, chance, itertools.count(), "app.py"
        self.earlier = []

    def edited(self, path):
        lines = self.repo.read(path).splitlines(keepends=True)
        at = self.chance.randint(7, 12)  # close together, so that merges conflict
        added = [f"added {next(self.serial)}\n" for _ in range(self.chance.randint(0, 2))]
        lines[at : at + self.chance.randint(0, 1)] = added
        return {path: "".join(lines)}

    def step(self, kind):
        repo = self.repo
        self.earlier.append(repo.read(self.path))
        if kind == "edit":
            repo.commit(self.edited(self.path))
        elif kind == "undo":
            repo.commit({self.path: self.chance.choice(self.earlier)})
        elif kind == "chmod":
            (repo.path / self.path).chmod(self.chance.choice([0o644, 0o755]))
            repo.commit()
        elif kind == "rename":
            repo.git("mv", self.path, name := f"app{next(self.serial)}.py")
            repo.commit()
            self.path = name
        elif kind == "upstream":
            repo.git("checkout", "-q", "main")
            repo.commit(self.edited("app.py"))
            repo.git("checkout", "-q", "feature")
            repo.git("merge", "-q", "-X", self.chance.choice(["ours", "theirs"]), "main")


@pytest.mark.parametrize("seed", range(6))
def test_a_file_is_never_read_while_it_holds_an_unseen_change(repo, seed):
    repo.commit({"new.py": None})
    chance, seen, carried_over = random.Random(seed), set(), 0
    story = Story(repo, chance)
    for kind in ["mark", "rename", *chance.choices(STEPS, k=25)]:
        story.step(kind)
        view = "commit:HEAD" if kind == "mark commit" else None
        with closing(open_session(Address(repo=str(repo.path), view=view))) as session:
            if kind.startswith("mark") and story.path in session.diff.by_path:
                seen |= differences(session)
                reading.mark_file(session, story.path, True)
                assert story.path in reading.progress(session).reviewed
            elif story.path in reading.progress(session).reviewed:
                carried_over += 1
                assert differences(session) <= seen
    assert carried_over
