import os
import shutil
import time

import pytest

from tests.github.helpers import held, write_drafts
from tests.support.repos import Repo


def age(folder, days):
    then = time.time() - days * 86_400
    for path in folder.rglob("*"):
        os.utime(path, (then, then))


def test_what_has_long_gone_unread_is_cleared_out(project, clone, pull, home, tmp_path):
    cache = home / ".cache/adiff/pulls"
    project.open_pull("other", {"other.py": "x\n"})
    abandoned = Repo(project.clone(tmp_path / "abandoned"))
    abandoned.adiff("pr show --number 1")
    write_drafts(clone, ("Why?", "api.py", 10))

    age(cache, 80)
    clone.adiff("pr show --number 2")
    assert len(os.listdir(cache)) == 2 and any(cache.glob("*/objects/pack/*"))
    assert clone.adiff("pr show --cached --number 1")["pull"]["number"] == 1

    age(cache, 100)
    clone.adiff("pr show --number 2")
    assert len(os.listdir(cache)) == 1 and not any(cache.glob("*/objects/pack/*"))
    assert clone.refused("pr show --cached --number 1")["type"] == "NoPullRequest"
    assert clone.adiff("pr show --cached --number 2")["pull"]["number"] == 2
    assert held(clone) == ["Why?"]


def test_old_commits_stay_while_their_pull_request_is_still_read(clone, pull, github, home):
    clone.files("--review", "pr:1")
    age(home / ".cache/adiff/pulls", 100)
    clone.adiff("pr show --number 1")
    github.fail("any", "disconnect", times=100)
    assert list(clone.files("--review", "pr:1")) == ["api.py", "new.py"]


@pytest.mark.parametrize("first", ["comment", "layers"])
def test_asides_stay_private_once_the_cache_is_gone(first, checkout, home):
    checkout.adiff("pr show")
    if first == "comment":
        checkout.comment("Is this safe?", "api.py", 10)
    else:
        checkout.adiff("layers set --json -", stdin='{"layers":[{"title":"One","spans":[]}]}')
    shutil.rmtree(home / ".cache/adiff")
    checkout.comment("This looks careless.", "api.py", 40)
    assert all(comment["theirs"] for comment in checkout.take())
    assert checkout.git("for-each-ref", "refs/notes") == ""
