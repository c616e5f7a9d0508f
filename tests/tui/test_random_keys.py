"""Whatever is pressed, nothing crashes and no comment is lost."""

import random

import pytest

from gitreview.tui.commands.table import COMMANDS
from tests.support.repos import numbered
from tests.tui.driver import SEQUENCES, sequence

# These leave the repository, give the terminal to another program, or are not in the driver.
ENDINGS = {"q", "Q", "ctrl+c", "ctrl+z", "e", "ctrl+x", "ctrl+g", "T", "ctrl+p", "f1", "ctrl+enter"}
# They take away what was written, by design, and the run has to account for all of it.
WITHDRAWALS = {"X", "u", "E", "enter"}
KEYS = sorted({key for command in COMMANDS.values() for key in command.keys.split()} | {*SEQUENCES})


def noise(chance, viewer, count, left_out):
    keys = [key for key in KEYS if key not in ENDINGS | left_out]
    for _ in range(count):
        roll = chance.random()
        if roll < 0.02:
            viewer.resize(chance.randint(1, 220), chance.randint(1, 60))
        elif roll < 0.1:
            viewer.mouse(
                chance.choice([0, 0, 32, 64, 65]), chance.randrange(150), chance.randrange(40)
            )
        elif roll < 0.12:
            viewer.paste(chance.choice(["漢字\n🙂", "```py\nx", "\x1b[1m\t", "| a | b |"]))
        else:
            viewer.send(sequence("escape" if roll < 0.25 else chance.choice(keys)))


@pytest.fixture
def busy(repo):
    repo.write({"src/deep/wide.py": "漢" * 90 + "\n\tx = 1\n", "uv.lock": "a\n", "b.png": b"\0"})
    repo.write({"README.md": None, "src/long.py": numbered(300)})
    repo.adiff("comment answer --id", repo.comment("seed", "app.py", 10), "--body", "- a\n- b")
    return repo


def say(viewer, token):
    """From wherever the noise has left things, comment on the review and see it stored."""
    viewer.resize(120, 30)
    viewer.press("escape escape escape ~ escape g enter I")
    viewer.paste(f" {token} ")
    viewer.press("ctrl+s G")
    viewer.wait(
        lambda: (
            token in viewer.text and "on the review" in viewer.text and "$EDITOR" not in viewer.text
        )
    )


def test_thousands_of_keys_lose_no_comment(busy, view):
    chance, viewer, tokens = random.Random(3), view(busy), []
    for round in range(8):
        noise(chance, viewer, 250, WITHDRAWALS)
        busy.write({"app.py": f"round {round}\n" * round + numbered(30), "new.py": "x\n" * round})
        tokens.append(f"token{round}.")
        say(viewer, tokens[-1])
    viewer.press("Q")
    assert viewer.finish() == 0
    stored = " ".join(t["body"] for t in busy.threads() if t["state"] != "removed")
    assert [token for token in ["seed", *tokens] if stored.count(token) != 1] == []


def test_thousands_of_keys_of_every_kind_crash_nothing(busy, view):
    viewer = view(busy)
    noise(random.Random(11), viewer, 2000, set())
    say(viewer, "the-end")
    viewer.press("Q")
    assert viewer.finish() == 0
