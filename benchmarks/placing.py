"""What placing 500 comments in 30 changed files adds to `comment list`."""

import contextlib
import json
import random
import shutil
from functools import partial

from benchmarks.fixtures import PIP, commit, release, start_repository, write
from benchmarks.harness import ADIFF, VIEWER_FLOOR, run, timed
from benchmarks.mcp import Server
from benchmarks.viewer import first_frame
from gitreview.actions import comments
from gitreview.actions.anchoring import Selection
from gitreview.actions.session import Address, open_session

FILES, COMMENTS = 30, 500
PROJECTS = {
    "pip": PIP[0],
    "Django": ("Django==3.2", "Django==5.1"),
    "Sphinx": ("Sphinx==4.0.0", "Sphinx==7.4.7"),
    "Celery": ("celery==5.0.5", "celery==5.4.0"),
    # Never profiled on:
    "Scrapy": ("Scrapy==2.5.0", "Scrapy==2.11.2"),
    "SymPy": ("sympy==1.10", "sympy==1.13.3"),
}


def measure(bench):
    for project in PROJECTS:
        for case, edit in EDITS.items():
            name = f"placing {COMMENTS} comments, {project}, {case}"
            if bench.wants(name):
                review = Commented(bench.fixtures.folder, project)
                bench.in_floors(name, review.added_by(edit), target=0.5)
    if bench.wants("placing"):
        other_fronts(bench, Commented(bench.fixtures.folder, "pip"))


def other_fronts(bench, review):
    """Whole times, after fixes. The viewer also works out the evidence for every answer."""
    write(review.path, review.edited(_fixed))
    with contextlib.closing(Server(review.path)) as server:
        listing = partial(timed, partial(server.call, "get_comments"))
        bench.in_floors("placing, `get_comments`, first page of 500", listing)
    opening = partial(first_frame, review, cached=True)
    bench.in_floors("placing, viewer, first frame with 500 answers", opening, imports=VIEWER_FLOOR)


class Commented:
    """A branch whose files are an older release's, with a comment on three lines here and there."""

    def __init__(self, holder, project):
        old, new = (release(holder, requirement) for requirement in PROJECTS[project])
        rng, self.path = random.Random(1), holder / f"placing-{project}"
        changed = (n for n in old if n.endswith(".py") and old[n].strip() and n in new)
        names = rng.sample(sorted(n for n in changed if new[n] != old[n]), FILES)
        self.files, self.later = {n: old[n] for n in names}, {n: new[n] for n in names}
        self.ends = {}
        for at, name in enumerate(names):
            with_text = [n for n, line in enumerate(old[name].split(b"\n"), 1) if line.strip()]
            self.ends[name] = rng.choices(with_text, k=len(range(at, COMMENTS, FILES)))
        if not (self.path / ".git/complete").exists():
            self._build()

    def edited(self, edit):
        return {
            name: edit(content.split(b"\n"), self.ends[name], self.later[name])
            for name, content in self.files.items()
        }

    def added_by(self, edit):
        """The baseline is the same list while no file has changed, so that nothing is compared."""
        edited = self.edited(edit)
        assert self._listed(self.files)[1] == {"none"} and "none" not in self._listed(edited)[1]
        return lambda: self._listed(edited)[0] - self._listed(self.files)[0]

    def _listed(self, files):
        write(self.path, files)
        out = []
        seconds = timed(lambda: out.append(run(ADIFF, "comment", "list", cwd=self.path)))
        return seconds, {thread["changed"] for thread in json.loads(out[0])["comments"]}

    def _build(self):
        shutil.rmtree(self.path, ignore_errors=True)
        start_repository(self.path)
        commit(self.path, dict.fromkeys(self.files, b"# To be written.\n"))
        run("git", "checkout", "-qb", "work", cwd=self.path)
        commit(self.path, self.files)
        session = open_session(Address(repo=str(self.path)))
        agent = session.renewed(voice="agent")
        for name, ends in self.ends.items():
            for end in ends:
                sent = comments.send(session, "Why?", Selection(name, max(1, end - 2), end))
                comments.answer(agent, sent.turns[0], "Fixed.")
        session.close()
        (self.path / ".git/complete").touch()


def _fixed(lines, commented, _):
    """A third of the commented lines are edited, and a third get a line before them."""
    for number in commented[0::3]:
        lines[number - 1] += b"  # checked"
    for number in commented[1::3]:
        line = lines[number - 1]
        lines[number - 1] = line[: -len(line.lstrip())] + b"check(%d)\n" % number + line
    return b"\n".join(lines)


def _cut(lines, commented, _):
    """A third of the selections are deleted, so that the other files are searched for them."""
    gone = {number - back for number in commented[0::3] for back in range(3)}
    return b"\n".join(line for number, line in enumerate(lines, 1) if number not in gone)


def _released(lines, commented, later):
    return later


EDITS = {"after fixes": _fixed, "after deletions": _cut, "after years of changes": _released}
