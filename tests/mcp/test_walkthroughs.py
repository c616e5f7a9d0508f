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


def test_a_stop_that_is_larger_than_a_page_comes_whole(agent):
    notes = [{"body": f"{n}" + "語" * 7000} for n in range(5)]
    long = {"title": "Long", "anchor": "app.py:10", "body": "語" * 8000, "notes": notes}
    stops = [{**long, "more_anchors": ["new.py"]}, {"title": "Short"}]
    made = agent.publish_walkthrough(summary="概" * 8000, skipped="略" * 8000, stops=stops)
    answers = list(agent.pages("get_walkthrough"))
    pages = [answer["walkthrough"] for answer in answers]
    assert "".join(page["summary"] + page["skipped"] for page in pages) == "概" * 8000 + "略" * 8000
    first, *rest, last = [stop for page in pages for stop in page["stops"]]
    assert (first["body"], "continued" in first, last["title"]) == (long["body"], False, "Short")
    assert {(stop["id"], stop["continued"]) for stop in rest} == {(first["id"], True)}
    assert [{"body": n["body"]} for stop in (first, *rest) for n in stop["notes"]] == notes
    assert [each for stop in (first, *rest) for each in stop["more_anchors"]] == ["new.py"]

    agent.publish_walkthrough(id=made["id"], stops=STOPS)
    error = agent.refused("get_walkthrough", cursor=answers[0]["next_cursor"])
    assert "earlier revision" in error["message"]


def test_a_symbol_takes_the_blank_lines_around_it_and_nothing_else(repo, agent):
    repo.write(
        {"new.py": "import os\n\n\ndef one():\n    pass\n\n\ndef two():\n    pass\n\nX = 1\n"}
    )

    def uncovered(*anchors):
        stops = [{"title": anchor, "anchor": anchor} for anchor in ("app.py", *anchors)]
        runs = agent.publish_walkthrough(stops=stops)["uncovered"]
        return [(run["start"], run["end"]) for run in runs]

    assert uncovered("new.py#one", "new.py#two") == [(1, 1), (11, 11)]
    assert uncovered("new.py:4-5") == [(1, 3), (6, 11)]


def test_a_source_names_its_view(agent):
    made = agent.publish_walkthrough(stops=STOPS)
    views = [agent.get_diff(review=r["source"])["review"] for r in agent.list_reviews()["reviews"]]
    assert views == ["branch", f"walkthrough:{made['id']}"]
