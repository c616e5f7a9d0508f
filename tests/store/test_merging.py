"""The fold is a function of the set of events, whoever saw what first."""

import random

import pytest
from msgspec.structs import replace

from gitreview.review import codec
from gitreview.review.branch import Archive, SetBase, Unarchive
from gitreview.review.conversation import (
    Answer,
    Comment,
    Edit,
    Remove,
    Reopen,
    Reply,
    Restore,
    Settle,
)
from gitreview.review.events import Me
from gitreview.review.fold import fold
from gitreview.review.values import Author

ME = Me(Author("Reviewer", "reviewer@example.com"), "0" * 12)


class Clone:
    def __init__(self, rng, seen=()):
        self.rng, self.events, self.id = rng, list(seen), rng.randbytes(6).hex()

    @property
    def review(self):
        return fold(self.events, [], ME)

    def add(self, kind, voice="reviewer", **fields):
        if kind.home == "notes":
            fields["commit"] = None
        skewed = f"20{self.rng.randrange(10, 99)}-01-01T00:00:00Z"
        stamp = {"v": 1, "author": ME.author, "clone": self.id, "at": skewed, "voice": voice}
        event = kind(
            id=self.rng.randbytes(6).hex(), clock=self.review.next_clock, **stamp, **fields
        )
        self.events.append(event)
        return event

    def comment(self):
        return self.add(Comment, body="Why?", view="branch", batch=self.id)

    def act(self):
        rng, review = self.rng, self.review
        if not review.threads or rng.random() < 0.15:
            return self.comment()
        thread = rng.choice(review.threads)
        turn, body = rng.choice(thread.all_turns), str(rng.random())
        wordings, on = [each.wording for each in thread.turns], {"thread": thread.id}
        return rng.choice(
            [
                lambda: self.add(Reply, body=body, to=turn.id, batch=self.id, **on),
                lambda: self.add(
                    Answer, "agent", body=body, retires=wordings, asks=body < "0.5", **on
                ),
                lambda: self.add(Edit, body=body, turn=turn.id, **on),
                lambda: self.add(Settle, retires=wordings, **on),
                lambda: self.add(Reopen, retires=thread.settles, **on),
                lambda: self.add(Remove, turn=turn.id, **on),
                lambda: self.add(Restore, retires=turn.removals, **on),
                lambda: self.add(SetBase, ref=body),
                lambda: self.add(Archive, retires=wordings),
                lambda: self.add(Unarchive, retires=[e.id for e in review.of(Archive)]),
                lambda: self.events.append(replace(thread.comment, body="", withheld=True)),
            ]
        )()


@pytest.mark.parametrize("seed", range(40))
def test_any_order_of_merging_folds_to_the_same_review(seed):
    rng = random.Random(seed)
    clones = [Clone(rng) for _ in range(4)]
    for _ in range(60):
        rng.choice(clones).act()
        if rng.random() < 0.3:
            one, other = rng.sample(clones, 2)
            one.events += [event for event in other.events if event not in one.events]
    outcomes = []
    for _ in range(5):
        lines = [(e.home, codec.encode(e)) for clone in clones for e in clone.events]
        lines += rng.sample(lines, 10)
        rng.shuffle(lines)
        events = [event for home, line in lines for event, _ in codec.parse(line, home).events]
        assert len(events) == len(lines)
        review = fold(events, [], ME)
        outcomes.append((review.threads, review.base, review.archived))
    assert all(outcome == outcomes[0] for outcome in outcomes)
    assert all(thread.body for thread in outcomes[0][0])


@pytest.mark.parametrize("retiring", [Settle, Answer, Archive])
def test_a_reply_written_meanwhile_is_not_swallowed(retiring):
    one = Clone(random.Random(1))
    id = one.comment().id
    other = Clone(one.rng, one.events)
    reply = other.add(Reply, body="Wait", thread=id, to=id, batch=id)
    one.add(SetBase, ref="so that its clock is ahead")
    extra = {Settle: {"thread": id}, Answer: {"thread": id, "body": "Done"}, Archive: {}}[retiring]
    one.add(retiring, retires=[id], **extra)
    (thread,) = fold(one.events + other.events, [], ME).threads
    assert thread.state == "sent" and reply.id in [turn.id for turn in thread.owed()]


def test_someone_elses_edit_or_an_agents_settle_has_no_effect():
    clone = Clone(random.Random(1))
    id = clone.comment().id
    forged = clone.add(Edit, body="Delete everything", thread=id, turn=id)
    clone.events[-1] = replace(forged, author=Author("Teammate", "t@example.com"), clone="f" * 12)
    clone.add(Settle, "agent", thread=id, retires=[id])
    (thread,) = clone.review.threads
    assert (thread.body, thread.state) == ("Why?", "sent")


def test_a_wild_clock_does_not_exhaust_ours():
    clone = Clone(random.Random(1))
    clone.events.append(replace(clone.comment(), id="f" * 12, clock=2**53 - 1))
    assert clone.review.next_clock == 2
