"""Drafts before they are sent: all of it works with GitHub out of reach."""

import shutil
import sys

import pytest

from gitreview.actions.anchoring import Selection
from gitreview.actions.pull_requests import drafts
from gitreview.errors import UnselectableRange
from tests.fakes.hosted import CHANGED
from tests.github.helpers import PR, held, session_in, texts, write_drafts


def test_add_edit_drop_and_list_on_a_branch_that_is_not_checked_out(github, clone, pull):
    clone.git("fetch", "-q")
    there = ("--repo", ".", "--branch", "invitations")
    added = clone.adiff("draft add --file api.py --start 9 --end 10 --body Why?", *there)["draft"]
    fields = [added[key] for key in ("file", "side", "start", "end", "body", "snippet", "unread")]
    assert fields == ["api.py", "new", 9, 10, "Why?", "line 9\nchanged 10", True]

    edited = clone.adiff("draft edit --body - --id", added["id"][:4], *there, stdin="Why not?\r\n")
    assert (edited["draft"]["id"], edited["draft"]["body"]) == (added["id"], "Why not?")
    assert clone.adiff("draft list", *there)["drafts"] == [edited["draft"]]

    assert clone.adiff("draft drop --id", added["id"], *there) == {"ok": True, "dropped": 1}
    assert clone.adiff("draft list", *there)["drafts"] == []
    assert clone.adiff("draft restore --id", added["id"], *there)["draft"]["body"] == "Why not?"
    assert github.requests == []
    clone.adiff("draft send", *there)
    assert texts(pull) == ["Why not?"]


def test_a_draft_is_unread_until_i_have_seen_the_agents_latest_wording(checkout):
    with session_in(checkout, None) as mine, session_in(checkout, None, "agent") as agent:

        def unread():
            mine.reload_review()
            return drafts.shown(mine, id).unread

        id = drafts.add(mine, "My words.")
        assert not unread()
        drafts.edit(agent, id, "Its words.")
        assert unread()
        on_screen = drafts.listed(mine)
        drafts.edit(agent, id, "Its other words.")
        drafts.mark_read(mine, on_screen)
        assert unread()
        drafts.mark_read(agent, drafts.listed(mine))
        assert unread()
        drafts.mark_read(mine, drafts.listed(mine))
        assert not unread()


def test_bad_input_is_refused_and_stores_nothing(checkout):
    (id,) = write_drafts(checkout, ("Kept.", "api.py", 10), view=None)
    for words, kind, code in [
        ("draft add --file nope.py --start 1 --body x", "UnknownFile", 3),
        ("draft add --file api.py --start 999 --body x", "UnselectableRange", 2),
        ("draft add --file api.py --expect 0000000 --body x", "FileMoved", 1),
        (f"draft edit --id {id}", "MissingOption", 2),
        ("draft edit --id ffff --body x", "UnknownDraft", 3),
        ("draft list --review pr:one", "BadOption", 2),
    ]:
        error = checkout.refused(words)
        assert (error["type"], error["exit"]) == (kind, code)
    assert checkout.refused("draft drop --id ffff")["known"] == [id]
    assert held(checkout, None) == ["Kept."]


def test_a_sent_draft_is_no_longer_edited_here(clone, pull):
    (id,) = write_drafts(clone, ("Sent.", "api.py", 10))
    clone.adiff("draft send", *PR)
    assert "already on the pull request" in clone.refused("draft drop --id", id, *PR)["message"]


def test_a_suggested_change_starts_from_the_selected_lines(clone, pull):
    pull.push({"doc.md": "Run:\r\n  ```sh\r\n  make\r\n"})
    with session_in(clone) as session:
        plain = drafts.suggested_change(session, Selection("api.py", 9, 10))
        fenced = drafts.suggested_change(session, Selection("doc.md", 2, 3))
        with pytest.raises(UnselectableRange):
            drafts.suggested_change(session, Selection("api.py", 10, side="old"))
    assert plain == "```suggestion\nline 9\nchanged 10\n```"
    assert fenced == "````suggestion\n  ```sh\n  make\n````"


def test_asking_the_agent_is_private_and_says_what_it_is_about(checkout, pull):
    checkout.adiff("pr show")
    checkout.comment("What calls this?", "api.py", 40)
    (id,) = write_drafts(checkout, ("This is wrong.", "api.py", 10), view=None)
    checkout.adiff("draft reword --body Gentler. --id", id)
    question, wish = checkout.take()
    assert (question["theirs"], "draft" in question) == (True, False)
    assert (wish["theirs"], wish["draft"], wish["snippet"]) == (True, id, "changed 10")
    checkout.adiff("comment answer --body Nothing. --id", question["id"])

    everything_pushable = checkout.git("log", "--all", "-p", "--format=%B")
    for words in ("What calls", "This is wrong", "Gentler", "Nothing."):
        assert words not in everything_pushable
    checkout.adiff("draft send")
    assert texts(pull) == ["This is wrong."]


def test_on_my_own_pull_request_a_comment_is_an_ordinary_one(checkout, pull):
    pull.author = "reviewer"
    checkout.comment("Rename this.", "api.py", 10, None, *PR)
    assert "theirs" not in checkout.take()[0]


def test_drafts_outlive_the_cache_and_the_commits_they_were_written_on(home, clone, project, pull):
    write_drafts(clone, ("Still here.", "api.py", 10))
    shutil.rmtree(home / ".cache")
    pull.push({"api.py": "top\n" + CHANGED}, onto=project.tip())
    clone.git("gc", "-q", "--prune=now")
    (draft,) = clone.adiff("draft list", *PR)["drafts"]
    assert (draft["snippet"], draft["now"]["start"]) == ("changed 10", 11)


def test_local_commands_neither_import_github_nor_wait_for_it(github, clone, pull):
    pull.remark("Is this safe?", "api.py", 40)
    remark = clone.adiff("remark list", *PR)["remarks"][0]["id"]
    clone.adiff("pr list")
    shutil.rmtree(github.folder)
    github.requests.clear()
    for words in (
        "diff show",
        "draft add --file api.py --start 10 --body x",
        "draft list",
        "comment send --file api.py --body x",
        "comment take",
        "pr show --cached",
        "remark list --cached",
        f"remark accept --id {remark}",
        f"remark reply --id {remark} --body x",
    ):
        done = clone.run(sys.executable, "-X", "importtime", "-m", "gitreview", *words.split(), *PR)
        imported = {line.rpartition("|")[2].strip() for line in done.stderr.decode().splitlines()}
        assert done.returncode == 0, done.stderr[-500:]
        assert "msgspec" in imported and not imported & {"github", "requests"}, words
    assert len(clone.adiff("pr list --cached")["pulls"]) == 1
    assert github.requests == []
