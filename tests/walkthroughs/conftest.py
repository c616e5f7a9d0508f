import json

import pytest

from gitreview.actions.session import Address, open_session


@pytest.fixture
def set_layers(repo):
    """Publish layers, each given as a title and its spans, and return the answer."""

    def publish(*layers, arguments=(), to=repo, **front):
        document = {**front, "layers": [as_layer(layer) for layer in layers]}
        return to.adiff("layers set --json -", *arguments, stdin=json.dumps(document))["layers"]

    def as_layer(layer):
        if isinstance(layer, dict):
            return layer
        title, *spans = layer
        keys = ("path", "start", "end")
        return {"title": title, "spans": [dict(zip(keys, span, strict=False)) for span in spans]}

    return publish


@pytest.fixture
def session(repo):
    """Opens the review afresh, as the viewer and the MCP server do."""
    opened = []

    def open_one(view=None, voice="agent", at=repo):
        opened.append(open_session(Address(str(at.path), view=view), voice))
        return opened[-1]

    yield open_one
    for each in opened:
        each.close()
