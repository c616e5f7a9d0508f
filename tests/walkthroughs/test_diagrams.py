import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gitreview.tui.diagrams import draw
from gitreview.tui.text.cells import cells

FLOW = """flowchart LR
  A[Request arrives] --> B{Invitation exists?}
  B -->|yes| C[Reject as duplicate]
  B -->|no| D[Create the 招待 record]
  D --> E[(Database)]
  D -.-> F[Queue the welcome email]
"""
SEQUENCE = """sequenceDiagram
  participant C as Client
  participant S as Server
  participant Q as Mail queue
  C->>S: POST /invitations with an address
  alt already invited
    S-->>C: 409 conflict
  else
    S->>Q: enqueue the message
    Note over Q: retried thrice
  end
"""


def words(text):
    return set(re.findall(r"\w+", text))


@pytest.mark.parametrize("width", [20, 30, 44, 60, 76, 120, 200])
@pytest.mark.parametrize(
    ("source", "labels"),
    [
        (FLOW, "Request Invitation exists yes no duplicate 招待 Database welcome email"),
        (SEQUENCE, "Client Server Mail invitations already 409 enqueue retried"),
    ],
    ids=["flowchart", "sequence"],
)
def test_it_fits_with_every_label(source, labels, width):
    lines = draw("mermaid", source, width)
    assert max(map(cells, lines)) <= width
    assert words(labels) <= words("\n".join(lines))
    assert not {"flowchart", "participant"} & words("\n".join(lines))


def test_a_wide_flowchart_is_turned_before_it_is_listed():
    wide, narrow = draw("mermaid", FLOW, 200), draw("mermaid", FLOW, 44)
    assert "┌" in wide[0] and "┌" in narrow[0]
    assert len(narrow) > len(wide)


def test_many_arrows_are_listed():
    source = "graph TD\n" + "".join(f"n{n} --> n{n * 7 % 90}\n" for n in range(90))
    assert draw("mermaid", source, 80)[2:4] == ["n1", " └─► n7"]


def test_what_cannot_be_drawn_keeps_its_source():
    assert draw("mermaid", "no diagram\n  at all", 40) == ["no diagram", "  at all"]
    broken = draw("mermaid", "sequenceDiagram\n  A->>B: hello\n  B => A lost\n", 60)
    assert "┌" in broken[0] and "  B => A lost" in broken


@pytest.mark.parametrize(
    "source",
    [
        "main\n  parse\n    read\n  run\n    - old\n    + new",
        "\n  main\n\tparse\n\t\tread\n\trun\n\t\t- old\n\t\t+ new\n",
        "main\n├── parse\n│   └── read\n└── run\n    ├── - old\n    └── + new",
        "main\n  -> parse\n     -> read\n  -> run\n     -> - old\n     -> + new",
    ],
)
def test_a_call_stack_is_a_tree(source):
    tree = ["main", "├─ parse", "│  └─ read", "└─ run", "   ├─ - old", "   └─ + new"]
    assert draw("callstack", source, 40) == tree


PIECES = ["graph LR\n", "sequenceDiagram\n", "A", "B", "漢字", " --> ", "->>", ": ", "[", "]", "\n"]


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(
    st.sampled_from(["mermaid", "callstack"]),
    st.lists(st.sampled_from([*PIECES, "  ", "|", "end", "alt x\n", "subgraph s\n"]), max_size=30),
    st.integers(8, 100),
)
def test_any_text_fits(language, pieces, width):
    assert all(cells(line) <= width for line in draw(language, "".join(pieces), width))
