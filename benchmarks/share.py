"""Sharing one review from a repository that has 500, and what the other 499 cost anything else."""

import statistics
import tempfile
from pathlib import Path

from benchmarks.harness import ADIFF, run, timed
from gitreview.actions import comments
from gitreview.actions.session import Address, open_session

REVIEWS = 500


def clone_with(folder, review_count):
    remote, clone = folder / "remote.git", folder / "clone"
    run("git", "init", "-q", "--bare", "-b", "main", remote)
    run("git", "init", "-q", "-b", "main", clone)

    def git(*words, **settings):
        identity = ("-c", "user.name=Reviewer", "-c", "user.email=reviewer@example.com")
        return run("git", *identity, *words, cwd=clone, **settings)

    git("remote", "add", "origin", remote)
    git("commit", "--allow-empty", "-m", "Start")
    names = [f"work-{number}" for number in range(REVIEWS)]
    git(
        "update-ref",
        "--stdin",
        stdin="".join(f"create refs/heads/{n} HEAD\n" for n in names).encode(),
    )
    git("push", "--all", "origin")
    git("checkout", "work-0")
    (clone / "file").write_text("line\n")
    session = open_session(Address(repo=str(clone)))
    for name in names[:review_count]:
        comments.send(session.renewed(Address(branch=name)), "Why?")
    session.close()
    run(ADIFF, "share", "push", "--all", cwd=clone)
    return clone, git


def measure(bench):
    if not bench.wants("share"):
        return
    with tempfile.TemporaryDirectory() as folder:
        many, git = clone_with(Path(folder, "many"), REVIEWS)
        one, _ = clone_with(Path(folder, "one"), 1)
        send = ("comment", "send", "--file", "file", "--start", "1", "--body", "Why?")

        def adiff(clone, *words):
            return timed(lambda: run(ADIFF, *words, cwd=clone))

        def against_a_plain_push():
            git("commit", "--allow-empty", "-m", "More")
            adiff(many, *send)
            plain = timed(lambda: git("push", "origin", "work-0"))
            return adiff(many, "share", "push") / (1.5 * plain + bench.floor())

        ratio = statistics.median(against_a_plain_push() for _ in range(bench.rounds))
        name = f"`share push`, one review of {REVIEWS}"
        bench.report(name, f"{ratio:.2f} of (1.5 plain pushes + a floor)", 1.0, ratio)
        for _ in range(bench.rounds):
            adiff(one, *send)
        for words in (("comment", "take"), send, ("comment", "list"), ("diff", "show")):
            ratios = [adiff(many, *words) / adiff(one, *words) for _ in range(bench.rounds)]
            name = f"`{' '.join(words[:2])}`, with {REVIEWS} shared reviews"
            bench.report(name, f"{statistics.median(ratios):.2f} times as long as with one")
