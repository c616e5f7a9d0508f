"""Feeds mutated input to one of our parsers, under a cap on processor time and memory.

`python -m tests.fuzz.parsers TARGET ROUNDS [SEED]` prints the first input that breaks it.
"""

import json
import random
import resource
import signal
import sys

from gitreview.diff.lines import diff_hunks
from gitreview.diff.outline import Outline
from gitreview.diff.patch import format_hunks, parse_hunks
from gitreview.errors import MalformedLayers, TooLarge
from gitreview.review import codec, layers
from gitreview.review.anchors import HashedFile, fingerprint
from gitreview.review.events import Me
from gitreview.review.fold import fold
from gitreview.review.values import Author
from gitreview.store.store import schema_violation
from gitreview.text import decode, name_bytes, name_text, split_lines, visible
from gitreview.tui.text import markdown

SECONDS_AN_INPUT = 5
MEMORY = 1024**3
LONGEST = 60_000
AWKWARD = [
    *(b"\n", b"\r", b"\0", b"\xff", b"\xe9", b"\x1b[", b"\\", b'"', b"\\ud800", b"\\x5c", b"../"),
    *(b"[", b"{", b"(", b"`", b"*", b"_", b"> ", b"- ", b"|", b"#", b" ", b"\t", b"-->", b"@@ -"),
    *(b"9" * 30, b"-1", b"1e999", b"null", "語".encode(), "\u0301".encode(), "\u202e".encode()),
]
CODE = b"def f(x):\n    if x:\n        return 1\n    }\n    }\n\ndef g():\n    return 2\n"
STAMP = {"v": 1, "author": {"name": "R", "email": "r@example.com"}, "voice": "reviewer"}
STAMP |= {"clone": "c" * 12, "at": "2027-01-01T00:00:00Z", "commit": None}
ANCHOR = {"path": "a/b.py", "side": "new", "blob": "b" * 40, "start": 1, "end": 2}
FIRST = "1" * 12
EVENTS = [
    {"kind": "comment", "body": "Why?", "view": "branch", "batch": FIRST, "anchor": ANCHOR},
    {"kind": "answer", "body": "So.", "thread": FIRST, "retires": [FIRST]},
    {"kind": "reply", "body": "No.", "thread": FIRST, "to": FIRST, "batch": FIRST},
    {"kind": "edit", "body": "How?", "thread": FIRST, "turn": FIRST},
    {"kind": "settle", "thread": FIRST, "retires": [FIRST]},
    {"kind": "remove", "thread": FIRST, "turn": "3" * 12},
]
PROSE = (
    b"# H\n\n**a** _b_ `c` [d](e) ~~f~~\n> q\n- x\n  1. y\n\n|a|b|\n|-|-|\n|1|2|\n```py\nx=1\n```\n"
)
LAYER = {"title": "T", "note": "N", "spans": [{"path": "a.py", "start": 1, "end": 2}]}


def patches(data):
    hunks = parse_hunks(data)
    assert parse_hunks(format_hunks(hunks)) == hunks
    lines, at, rebuilt = split_lines(CODE), 0, []
    for hunk in parse_hunks(format_hunks(diff_hunks(CODE, data))):
        first = hunk.old_start - bool(hunk.old_count)
        rebuilt += lines[at:first] + [text for _, new, text in hunk.numbered() if new]
        at = first + hunk.old_count
    assert rebuilt + lines[at:] == split_lines(data)


def events(data):
    parsed = codec.parse(data, "notes")
    assert len(parsed.events) + len(parsed.skipped) == sum(
        1 for line in data.split(b"\n") if line.strip()
    )
    for event, line in parsed.events:
        assert codec.parse(codec.encode(event), "notes").events[0][0] == event
        schema_violation(event, line)
    for thread in fold((e for e, _ in parsed.events), [], Me(Author("", ""), None)).threads:
        assert thread.turns and thread.body.encode() is not None
        assert not thread.anchor or ".." not in thread.anchor.path.split("/")


def anchors(data):
    stored, _, content = data.partition(b"\n")
    found = HashedFile(Outline(content)).find(decode(stored), 2)
    assert found is None or 1 <= found.start <= found.end <= len(split_lines(content))


def prose(data):
    for line in markdown.render(decode(data), 40):
        text = "".join(part for part, _ in line)
        assert visible(text) == text and "\n" not in text


def drawings(data):
    prose(b"```" + data[:8000] + b"\n```\n")


def documents(data):
    try:
        assert layers.parse(data).layers
    except (MalformedLayers, TooLarge) as refusal:
        assert refusal.message


def names(data):
    assert name_bytes(name_text(data).encode().decode()) == data


def stored_events():
    stamped = (
        {**event, **STAMP, "id": str(at) * 12, "clock": at} for at, event in enumerate(EVENTS, 1)
    )
    return "\n".join(map(json.dumps, stamped)).encode()


TARGETS = {
    "patches": (patches, [b"@@ -1,2 +1,2 @@ f\n a\n-b\n+c\n\\ No newline at end of file\n", CODE]),
    "events": (events, [stored_events()]),
    "anchors": (anchors, [fingerprint(CODE, 2, 3).encode() + b"\n" + CODE]),
    "markdown": (prose, [PROSE]),
    "diagrams": (
        drawings,
        [
            b"mermaid\nflowchart LR\n A[a] --> B{b}\n B -->|yes| C\n",
            b"mermaid\nsequenceDiagram\n A->>B: go\n loop again\n B-->>A: ok\n end\n",
            b"callstack\nmain\n  run\n    step\n",
        ],
    ),
    "layers": (documents, [json.dumps({"summary": "S", "layers": [LAYER]}).encode()]),
    "names": (names, [b"caf\xe9/\\xe9\\x5c.txt"]),
}


def mutated(rng, data):
    for _ in range(rng.choice([1, 1, 2, 5])):
        start = rng.randrange(len(data) + 1)
        end = start + rng.choice([0, 0, 1, 3, 20])
        piece = rng.choice([b"", rng.randbytes(1), rng.choice(AWKWARD), data[start : end + 2]])
        data = data[:start] + piece * rng.choice([1] * 30 + [2, 50, 20_000]) + data[end:]
    return data[:LONGEST]


def too_slow(*_):
    raise SystemExit(f"over {SECONDS_AN_INPUT} s of processor time")


if __name__ == "__main__":
    check, samples = TARGETS[sys.argv[1]]
    rng = random.Random(sys.argv[3] if len(sys.argv) > 3 else "1")
    if sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    signal.signal(signal.SIGVTALRM, too_slow)
    for _ in range(int(sys.argv[2])):
        data = mutated(rng, rng.choice(samples))
        signal.setitimer(signal.ITIMER_VIRTUAL, SECONDS_AN_INPUT)
        try:
            check(data)
        except BaseException:
            print(f"{len(data)} bytes: {data[:300]!r} ... {data[-100:]!r}", file=sys.stderr)
            raise
