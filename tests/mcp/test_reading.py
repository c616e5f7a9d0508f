import os
import time

from tests.support.repos import Repo, numbered, wait_for


def test_the_status_follows_the_review_and_the_checkout(repo, agent):
    _, replied, resolved = (repo.comment(body, "app.py", 10) for body in "abc")
    repo.comment("Held", "app.py", 10, None, "--hold")
    repo.adiff("comment answer --body Done --id", replied)
    repo.adiff("comment resolve --id", resolved)
    repo.adiff("file review --file app.py")
    for _ in range(2):
        assert agent.mark_viewed(file="new.py")["viewed_by_agent"]
    assert agent.refused("mark_viewed", file="README.md")["type"] == "UnknownFile"

    status = agent.review_status()
    assert (status["repo"], status["branch"]) == (str(repo.path), "feature")
    assert status["oid7"] == repo.git("rev-parse", "HEAD")[:7]
    marks = [(f["path"], f["viewed"], f["viewed_by_agent"]) for f in status["files_changed"]]
    assert marks == [("app.py", True, False), ("new.py", False, True)]
    assert [status[f"{each}_comments"] for each in ("open", "replied", "resolved")] == [1, 1, 1]
    assert (status["feedback_epoch"], status["corrupt_reviews"], status["viewer"]) == (3, [], False)
    assert [(p["name"], p["needs_answer"]) for p in status["projects"]] == [("project", 1)]
    assert repo.adiff("review progress")["reviewed"] == ["app.py"]

    repo.git("checkout", "-q", "-b", "other", "main")
    repo.write({"untracked.py": "new\n"})
    status = agent.review_status()
    assert (status["branch"], status["open_comments"], status["feedback_epoch"]) == ("other", 0, 3)
    assert [file["path"] for file in status["files_changed"]] == ["untracked.py"]


def test_the_diff_of_a_view_or_of_one_file(repo, connect):
    repo.write({"sub/日本語.txt": b"caf\xe9\n"})
    agent = connect(Repo(repo.path / "sub"))
    whole = agent.get_diff()["diff"]
    assert all(line in whole for line in ("+changed 10\n", "+new 5\n", "+caf\\xe9\n"))
    assert agent.get_diff(file="./app.py")["diff"].strip() == repo.git(
        "diff", "--full-index", "main", "--", "app.py"
    )
    assert "changed 10" not in agent.get_diff(review="working")["diff"]
    for path in ("ap.py", "../outside", "/etc/passwd"):
        error = agent.refused("get_diff", file=path)
        assert error["type"] == "UnknownFile" and "app.py" in error["known"]
        assert "--" not in error["suggestion"]


def test_a_warm_server_misses_no_change(repo, agent):
    def settled():
        """Old enough for the server to trust the times of files."""
        newest = max(path.lstat().st_ctime for path in repo.path.rglob("*"))
        wait_for(lambda: time.time() > newest + 2.1)
        return agent.get_diff()["diff"]

    repo.write({"loose.py": "one\n"})
    assert "+one" in settled()
    times = (repo.path / "loose.py").stat()
    repo.write({"loose.py": "two\n"})
    os.utime(repo.path / "loose.py", ns=(times.st_atime_ns, times.st_mtime_ns))
    assert "+two" in settled()
    repo.git("branch", "-f", "main", "HEAD")
    assert "changed 10" not in agent.get_diff()["diff"]
    repo.adiff("base set --base HEAD~1")
    assert "changed 10" in agent.get_diff()["diff"]
    repo.write({"loose.py": None})
    assert "loose.py" not in agent.get_diff()["diff"]


def test_a_long_diff_comes_whole_in_pages(repo, agent):
    files = {f"many/{number:03}.py": f"{number}\n" for number in range(400)}
    long = {"long.py": numbered(9000), "wide.txt": '"語\x01' * 20_000, "huge.txt": "x\n" * 600_000}
    repo.commit({**files, **long})
    pages = list(agent.pages("get_diff"))
    expected = repo.git("diff", "--full-index", "main", "--", ".", ":!huge.txt")
    assert "".join(page["diff"] for page in pages).strip() == expected
    assert (
        pages[0]["too_long"] == ["huge.txt"] and "+x\n" in agent.get_diff(file="huge.txt")["diff"]
    )
    listed = [f["path"] for page in agent.pages("review_status") for f in page["files_changed"]]
    assert listed == sorted([*files, *long, "app.py", "new.py"])

    repo.write({"long.py": numbered(9000, "other")})
    assert agent.refused("get_diff", cursor=pages[0]["next_cursor"])["type"] == "FileMoved"


def test_comments_come_from_every_view_and_follow_their_lines(repo, agent):
    head = repo.git("rev-parse", "HEAD")
    moved = repo.comment("Moved", "app.py", 10, 11)
    gone = repo.comment("Gone", "new.py", 2, None, "--review", "commit:HEAD")
    repo.comment("Overall")
    repo.adiff("comment answer --body Why? --question --id", gone)
    repo.write({"app.py": "a\nb\nc\n" + repo.read("app.py"), "new.py": None})

    first, second, third = agent.comments()
    assert (
        first.items()
        >= {
            "id": moved,
            "project": "project",
            "source": "branch",
            "file": "app.py",
            "side": "new",
            "line": 13,
            "line_end": 14,
            "context": "changed 10\nline 11",
            "outdated": False,
            "status": "open",
            "needs_answer": True,
            "untrusted": False,
            "replies": [],
        }.items()
    )
    assert (second["source"], second["line"], second["outdated"]) == (f"commit:{head}", None, True)
    assert [(r["voice"], r["body"], r["question"]) for r in second["replies"]] == [
        ("agent", "Why?", True)
    ]
    assert (third["file"], third["body"]) == (None, "Overall")
    repo.adiff("comment resolve --id", moved)
    for status, body in {"open": "Overall", "replied": "Gone", "resolved": "Moved"}.items():
        assert [each["body"] for each in agent.comments(status=status)] == [body]
    counts = [
        (r["source"], r["open_comments"], r["replied_comments"], r["resolved_comments"])
        for r in agent.list_reviews()["reviews"]
    ]
    assert counts == [("branch", 1, 0, 1), (f"commit:{head}", 0, 1, 0)]


def test_answering_between_pages_skips_nothing_and_long_threads_come_whole(repo, agent):
    body = "語 and more\n" * 5000 + "end"
    ids = [repo.comment(f"{number} " + "x" * 9000, "app.py", 10) for number in range(5)]
    fed = agent.wait_for_feedback(since_epoch=0)
    assert len(fed["comments"]) + fed["left_out"] == 5 and fed["left_out"]
    seen = []
    for page in agent.pages("get_comments", status="open"):
        for comment in page["comments"]:
            seen.append(comment["id"])
            agent.reply_comment(id=comment["id"], body="Done.")
    assert seen == ids

    long = repo.comment(body, "app.py", 10)
    repo.adiff("comment reply --to", long, "--body", body)
    parts = agent.comments(status="open")
    assert parts[-1]["part"] == f"{len(parts)} of {len(parts)}"
    assert "".join(part["body"] for part in parts) == body
    assert "".join(reply["body"] for part in parts for reply in part["replies"]) == body


def test_damage_is_named_and_never_passes_for_an_empty_review(repo, agent):
    repo.comment("Kept", "app.py", 10)
    ref = repo.git("for-each-ref", "--format=%(refname)", "refs/notes/adiff")
    repo.git("notes", "--ref", ref, "append", "-m", '{"cut short', "HEAD")
    assert ref in agent.review_status()["corrupt_reviews"][0]
    assert [each["body"] for each in agent.get_comments()["comments"]] == ["Kept"]

    (repo.path / ".git" / ref).write_text("1" * 40 + "\n")
    assert ref in agent.review_status()["corrupt_reviews"][0]
    for tool in ("get_comments", "wait_for_feedback", "list_reviews", "get_walkthrough"):
        assert agent.refused(tool)["type"] == "StoreUnreadable"
