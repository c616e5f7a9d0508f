"""Pull requests, against the tests' stand-in on loopback.

Its answers take no network time, so the number of requests says more than the clock does.
"""

import os
import tempfile
from contextlib import closing
from pathlib import Path
from unittest import mock

from benchmarks.harness import ADIFF, run, timed
from gitreview.actions.anchoring import Selection
from gitreview.actions.pull_requests import drafts
from gitreview.actions.session import Address, open_session
from tests.fakes.github import FakeGitHub
from tests.support.repos import numbered

FILES = {f"src/module_{n}.py": numbered(200, f"module {n}") for n in range(300)}
CHANGES = {path: text.replace(" 50\n", " fifty\n") for path, text in FILES.items()}


def measure(bench):
    with (
        tempfile.TemporaryDirectory() as folder,
        FakeGitHub(Path(folder, "github")) as github,
        mock.patch.dict(os.environ, github.env, XDG_CACHE_HOME=folder, GH_REPO=""),
    ):
        project = github.project("acme/widgets", FILES)
        clone = project.clone(Path(folder, "clone"))
        pull = project.open_pull("large", CHANGES)
        for path in FILES:
            pull.remark("Why?", path, 50)
        _measure(bench, github, pull, clone)


def _measure(bench, github, pull, clone):
    def adiff(words):
        return timed(lambda: run(ADIFF, *words.split(), "--review", "pr:1", cwd=clone))

    def count_requests(name, words):
        github.requests.clear()
        adiff(words)
        if bench.wants(name):
            bench.report(name, f"{len(github.requests)} requests")

    count_requests("`remark list`, 300 files and 300 threads", "remark list")
    with closing(open_session(Address(repo=str(clone), view="pr:1"))) as session:
        for path in list(FILES)[:100]:
            drafts.add(session, "And here?", Selection(path, 50))
    for words, size in [
        ("pr show --cached", "300 files"),
        ("remark list --cached", "300 threads"),
        ("draft list", "100 drafts"),
    ]:
        bench.in_floors(f"`{words}`, {size}", lambda words=words: adiff(words))
    count_requests("`draft send`, 100 drafts to that pull request", "draft send")
    assert len(pull.my_comments) == 100
    add = "draft add --file src/module_0.py --start 50 --body Why?"
    bench.in_floors("`draft add`, 300 files", lambda: adiff(add))
