"""A review stored in format 1, with every kind of event, opens whole. Never remake its files."""

import json
from pathlib import Path

from tests.support.repos import Repo

STORED = Path(__file__).with_name("format-1")


def cut_down(answer, expected):
    """Later versions may add fields."""
    if isinstance(answer, dict) and isinstance(expected, dict):
        return {key: cut_down(answer[key], expected[key]) for key in expected if key in answer}
    if isinstance(answer, list) and isinstance(expected, list) and len(answer) == len(expected):
        return list(map(cut_down, answer, expected))
    return answer


def test_it_opens_whole_and_can_be_added_to(tmp_path):
    repo = Repo.init(tmp_path / "project", branch="unborn")
    private = Repo.init(repo.path / ".git/adiff/private.git", "--bare")
    for each, bundle in ((repo, "project.bundle"), (private, "private.bundle")):
        each.git("fetch", "-q", STORED / bundle, "refs/*:refs/*")
    config = repo.read(".git/config") + (STORED / "config").read_text()
    repo.write({".git/config": config, ".git/adiff/clone": (STORED / "clone").read_bytes()})
    repo.git("checkout", "-q", "feature")

    answers = json.loads((STORED / "answers.json").read_bytes())
    for words, expected in answers.items():
        assert cut_down(repo.adiff(words), expected) == expected, words
    before = repo.threads()
    repo.comment("Added later")
    assert repo.threads()[:-1] == before
