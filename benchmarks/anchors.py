"""Place a comment on every line of real releases, and check where each is in a later release.

    python -m benchmarks.anchors [PROJECT ...] [--show] [--cache FOLDER]

The releases are downloaded with pip and npm. docs/re-review.md has the method and the figures.
"""

import argparse
import os
import random
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from itertools import pairwise
from pathlib import Path

from benchmarks import anchor_truth
from benchmarks.anchor_truth import GONE
from gitreview.actions.placing import place
from gitreview.actions.session import Address, open_session
from gitreview.diff.patch import parse_hunks
from gitreview.review.anchors import fingerprint
from gitreview.review.values import Anchor

# Registry, the folder that holds the source, and releases of which each is compared with the next.
TUNED_ON = {
    "click": ("pip", "click", ["7.1.2", "8.0.0", "8.1.7"]),
    "flask": ("pip", "flask", ["1.1.4", "2.0.0", "2.3.3", "3.0.0"]),
    "requests": ("pip", "requests", ["2.25.1", "2.28.0", "2.32.3"]),
    "express": ("npm", "package/lib", ["4.16.0", "4.18.2", "5.0.0"]),
    "ws": ("npm", "package/lib", ["7.0.0", "7.5.0", "8.16.0"]),
    "tornado": ("pip", "tornado", ["6.2", "6.3.3", "6.4.1"]),
    "mocha": ("npm", "package/lib", ["8.0.1", "9.0.0", "10.2.0"]),
    "httpx": ("pip", "httpx", ["0.18.2", "0.23.0", "0.27.0"]),
    "fastify": ("npm", "package/lib", ["3.0.0", "3.29.0", "4.26.0"]),
    "jinja2": ("pip", "jinja2", ["2.11.3", "3.0.0", "3.1.4"]),
    "rich": ("pip", "rich", ["10.0.0", "12.0.0", "13.7.1"]),
    "commander": ("npm", "package/lib", ["8.0.0", "10.0.0", "12.1.0"]),
}
HELD_OUT = {
    "werkzeug": ("pip", "werkzeug", ["2.0.0", "2.2.3", "3.0.3"]),
    "urllib3": ("pip", "urllib3", ["1.26.5", "2.0.7", "2.2.2"]),
    "axios": ("npm", "package/lib", ["0.27.2", "1.2.0", "1.7.2"]),
}
PROJECTS = TUNED_ON | HELD_OUT
COLUMNS = [
    *("project", "surviving", "placed", "gone", "wrong", "no answer"),
    *("hashes: placed", "hashes: wrong", "outdated astray", "git diff: placed", "git diff: wrong"),
]
HASHED_ANCHORS = 1000
GIT_SETTINGS = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    **{f"GIT_{role}_NAME": "Author" for role in ("AUTHOR", "COMMITTER")},
    **{f"GIT_{role}_EMAIL": "author@example.com" for role in ("AUTHOR", "COMMITTER")},
}


def download(cache, registry, name, version):
    """The folder that a release is unpacked in. Nothing of it is installed or run."""
    folder = cache / f"{name}-{version}"
    if not folder.exists():
        with tempfile.TemporaryDirectory(dir=cache) as holder:
            pip = [
                sys.executable,
                "-m",
                "pip",
                "download",
                "-q",
                "--no-deps",
                "--only-binary=:all:",
            ]
            npm = ["npm", "pack", "--silent", "--ignore-scripts"]
            wanted = (
                [*pip, f"{name}=={version}"] if registry == "pip" else [*npm, f"{name}@{version}"]
            )
            subprocess.run(wanted, cwd=holder, check=True, stdout=subprocess.DEVNULL)
            (archive,) = Path(holder).iterdir()
            shutil.unpack_archive(
                archive, Path(holder, "in"), "zip" if registry == "pip" else "gztar"
            )
            Path(holder, "in").rename(folder)
    return folder


def git(folder, *arguments):
    return subprocess.check_output(["git", *arguments], cwd=folder)


def commit_release(repo, release):
    git(repo, "rm", "-rq", "--ignore-unmatch", ".")
    found = (path for path in release.rglob("*") if path.suffix in (".py", ".js"))
    paths = sorted(str(path.relative_to(release)) for path in found)
    for path in paths:
        (repo / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(release / path, repo / path)
    git(repo, "add", "-A")
    git(repo, "commit", "-qm", release.name)
    return git(repo, "rev-parse", "HEAD").decode().strip(), paths


def questions(olds, changed, known):
    """Each line with text and a known answer, and from every tenth a range of up to ten."""
    chance = random.Random(1)
    for (path, start), answer in known.items():
        lines = olds[path].lines
        if path in changed and lines[start]:
            yield path, start, start, answer
            size = chance.randint(2, 10)
            rest = [known.get((path, start + n)) for n in range(size)]
            whole = [GONE if answer == GONE else (answer[0], answer[1] + n) for n in range(size)]
            if chance.random() < 0.1 and rest == whole:
                yield path, start, start + size - 1, answer


def judge(answer, placed):
    is_current = placed.now is not None and not placed.outdated
    if answer == GONE:
        return ["gone", "wrong"] if is_current else ["gone"]
    if not is_current:
        return ["surviving", "missed"]
    return ["surviving", "placed" if (placed.now.file, placed.now.start) == answer else "wrong"]


def judge_outdated(old, start, new, placed):
    """An outdated place is astray when it is not in the function that the line was in."""
    name = old.scope_of[start]
    if not (placed.now and placed.outdated and name and name in new.scopes):
        return []
    first, last = new.scopes[name]
    return ["replaced"] + ["astray"] * (placed.now.end < first or placed.now.start > last)


def kept_by_git(repo, commit, path, length):
    """For comparison: where a plain `git diff -w` has each old line."""
    kept, old, new = {}, 1, 1
    for hunk in parse_hunks(git(repo, "diff", "-w", "-U0", commit, "--", path)):
        first = hunk.old_start + (not hunk.old_count)
        kept.update((n, n + new - old) for n in range(old, first))
        old, new = first + hunk.old_count, new + first - old + hunk.new_count
    return kept | {n: n + new - old for n in range(old, length)}


def measure(old_release, new_release, acorn, show):
    """Counts with the commented blobs, and for a sample, as in a clone that lacks them."""
    with tempfile.TemporaryDirectory() as holder:
        repo = Path(holder)
        git(repo, "init", "-q", "-b", "main")
        commit, old_paths = commit_release(repo, old_release)
        git(repo, "checkout", "-qb", "work")
        _, new_paths = commit_release(repo, new_release)
        changed = set(git(repo, "diff", "--name-only", "--no-renames", commit).decode().split("\n"))
        olds = anchor_truth.read_sources(old_release, old_paths, acorn)
        news = anchor_truth.read_sources(new_release, new_paths, acorn)
        known = anchor_truth.answers(olds, news)
        asked = list(questions(olds, changed, known))
        plain = {p: kept_by_git(repo, commit, p, len(olds[p].lines)) for p in changed & olds.keys()}
        blobs = git(repo, "rev-parse", *(f"{commit}:{path}" for path in old_paths)).decode().split()
        blob_of = dict(zip(old_paths, blobs, strict=True))
        anchors = [Anchor(path, "new", blob_of[path], start, end) for path, start, end, _ in asked]
        sample = random.Random(1).sample(asked, min(len(asked), HASHED_ANCHORS))
        for path, start, end, _ in sample:
            hashes = fingerprint((old_release / path).read_bytes(), start, end)
            anchors.append(Anchor(path, "new", "f" * 40, start, end, hashes))
        session = open_session(Address(repo=holder))
        try:
            results = place(session, [(anchor, commit) for anchor in anchors])
        finally:
            session.close()
    counts = Counter()
    for index, ((path, start, end, answer), placed) in enumerate(
        zip(asked + sample, results, strict=True)
    ):
        kinds = [
            ("hashed " if index >= len(asked) else "") + kind for kind in judge(answer, placed)
        ]
        if index < len(asked):
            if placed.now and placed.now.file == path:
                kinds[:0] = judge_outdated(olds[path], start, news[path], placed)
            if kept := plain[path].get(start):
                counts["git placed" if (path, kept) == answer else "git wrong"] += 1
        counts.update(kinds)
        if show and (bad := {"missed", "wrong", "hashed wrong", "astray"}.intersection(kinds)):
            text = olds[path].lines[start].decode(errors="replace")
            print(*bad, f"{old_release}/{path}:{start}-{end}", answer, placed.now, repr(text))
    counts["unknown"] = sum(
        (path, number) not in known
        for path in changed & olds.keys()
        for number, text in enumerate(olds[path].lines)
        if text
    )
    return counts


def print_row(name, counts):
    cells = [
        f"{counts['surviving']:,}",
        f"{counts['placed'] / counts['surviving']:.2%}",
        *(f"{counts[kind]:,}" for kind in ("gone", "wrong", "unknown")),
        f"{counts['hashed placed'] / counts['hashed surviving']:.1%}",
        str(counts["hashed wrong"]),
        f"{counts['astray']} of {counts['replaced']:,}",
        f"{counts['git placed'] / counts['surviving']:.1%}",
        str(counts["git wrong"]),
    ]
    print("|", name, "|", " | ".join(cells), "|", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("projects", nargs="*", metavar="PROJECT", help=", ".join(PROJECTS))
    parser.add_argument("--show", action="store_true", help="list each miss and wrong placement")
    parser.add_argument("--cache", type=Path, help="keep the downloaded releases here")
    options = parser.parse_args()
    if unknown := set(options.projects) - PROJECTS.keys():
        parser.error(f"no such project: {', '.join(unknown)}")
    os.environ.update(GIT_SETTINGS)
    print("|", " | ".join(COLUMNS), "|")
    print("|---" * len(COLUMNS) + "|")
    with tempfile.TemporaryDirectory() as temporary:
        cache = (options.cache or Path(temporary)).absolute()
        cache.mkdir(parents=True, exist_ok=True)
        acorn = download(cache, "npm", "acorn", "8.12.1") / "package"
        for title, group in (("tuned on", TUNED_ON), ("held out", HELD_OUT)):
            total = Counter()
            for name, (registry, folder, versions) in group.items():
                if name in (options.projects or group):
                    releases = [download(cache, registry, name, each) / folder for each in versions]
                    pairs = pairwise(releases)
                    counts = sum((measure(*pair, acorn, options.show) for pair in pairs), Counter())
                    print_row(name, counts)
                    total += counts
            if total:
                print_row(f"**{title}**", total)


if __name__ == "__main__":
    main()
