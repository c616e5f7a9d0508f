from tests.support.repos import every_byte

STOPS = [
    {
        "title": "The change",
        "anchor": "app.py:10",
        "body": "Because.",
        "notes": [{"anchor": "app.py:11-12", "body": "Left alone."}],
    },
    {"title": "Why at all"},
]


def test_a_walkthrough_is_published_read_back_and_revised_in_place(repo, agent):
    assert agent.get_walkthrough() == {"walkthrough": None}
    made = agent.publish_walkthrough(title="Tour", summary="Short.", skipped="new.py", stops=STOPS)
    assert made["rev"] == repo.git("rev-parse", "HEAD") and made["receipts"]
    assert (made["total"], made["covered"]) == (2, 1)
    assert made["uncovered"] == [{"path": "new.py", "start": 1, "end": 5}]
    assert repo.adiff("layers show")["layers"]["id"] == made["id"]
    assert agent.comments() == []

    read = agent.get_walkthrough()["walkthrough"]
    assert (read["title"], read["summary"], read["skipped"]) == ("Tour", "Short.", "new.py")
    kept, dropped = read["stops"]
    assert kept["notes"][0]["id"] == made["stops"][0]["notes"][0]
    repo.adiff("comment reply --body Why? --to", kept["id"])
    (asked,) = agent.wait_for_feedback(since_epoch=0)["comments"]
    assert (asked["id"], asked["kind"], asked["line"]) == (kept["id"], "stop", 10)
    assert asked["source"] == f"walkthrough-{made['id']}"
    agent.reply_comment(id=kept["id"], body="So.")

    head = repo.commit({"new.py": "def helper():\n    return 1\n"})
    stops = [{**kept, "body": "Reworded."}, {"title": "Helper", "anchor": "new.py#helper"}]
    revised = agent.publish_walkthrough(id=made["id"], stops=stops)
    assert (revised["id"], revised["rev"], revised["uncovered"]) == (made["id"], head, [])
    assert [reply["body"] for reply in agent.comments()[0]["replies"]] == ["Why?", "So."]
    assert agent.refused("reply_comment", id=dropped["id"], body="x")["type"] == "UnknownComment"

    other = agent.publish_walkthrough(title="Commit", stops=stops[1:], review="commit:HEAD")
    assert other["describes"] == f"commit:{head}"
    listed = [(w["title"], w["stops"]) for w in agent.review_status()["walkthroughs"]]
    assert listed == [("Commit", 1), ("Tour", 2)]
    assert agent.get_walkthrough()["walkthrough"]["id"] == other["id"]
    assert agent.get_walkthrough(id=made["id"])["walkthrough"]["version"] == 2
    reviews = {r["title"]: r["replied_comments"] for r in agent.list_reviews()["reviews"]}
    assert reviews == {None: 0, "Tour": 1, "Commit": 0}


def test_refusals_say_what_to_fix_and_store_nothing(repo, agent):
    made = agent.publish_walkthrough(stops=STOPS)
    before = every_byte(repo.path)
    elsewhere = {**STOPS[0], "notes": [{"anchor": "new.py:1", "body": "x"}]}
    for kind, named, arguments in [
        ("MalformedLayers", "nowhere.py", {"stops": [{"title": "A", "anchor": "nowhere.py"}]}),
        ("MalformedLayers", "missing", {"stops": [{"title": "A", "anchor": "app.py#missing"}]}),
        ("MalformedLayers", "own file", {"stops": [elsewhere]}),
        ("MalformedLayers", "anchor", {"stops": STOPS[1:], "review": "working"}),
        ("TooLarge", "summary", {"stops": STOPS, "summary": "x" * 8001}),
        ("TooLarge", "in all", {"stops": [{"title": "A", "body": "x" * 8000}] * 9}),
        ("NoLayers", "ffff", {"stops": STOPS, "id": "ffff"}),
    ]:
        error = agent.refused("publish_walkthrough", **arguments)
        assert error["type"] == kind and named in error["message"], error
    for id in (made["stops"][0]["id"], made["stops"][0]["notes"][0]):
        assert "publish_walkthrough" in agent.refused("delete_comment", id=id)["suggestion"]
        assert "publish_walkthrough" in agent.refused("edit_comment", id=id, body="x")["suggestion"]
    assert agent.refused("get_walkthrough", id="ffff")["known"] == [made["id"]]
    assert every_byte(repo.path) == before


def test_a_long_one_is_read_in_pages(agent):
    stops = [{"title": str(n), "anchor": "README.md", "body": "x" * 7000} for n in range(9)]
    assert agent.publish_walkthrough(stops=stops)["vanished"] == ["README.md"]
    pages = [page["walkthrough"]["stops"] for page in agent.pages("get_walkthrough")]
    assert [stop["title"] for page in pages for stop in page] == list("012345678")
