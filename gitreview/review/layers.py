"""The layers document: a walkthrough as `layers set` is given it."""

import json
import re
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct, field

from gitreview import limits
from gitreview.errors import MalformedLayers, TooLarge
from gitreview.review.values import Line

SHAPE = (
    '{"summary":"...","layers":[{"title":"...","note":"...",'
    '"spans":[{"path":"src/api.py","start":12,"end":40}]}]}'
)
_LAYER_IN_PATH = re.compile(r"\$\.layers\[(\d+)\]")


class Claim(Struct, frozen=True, forbid_unknown_fields=True):
    """Lines on the new side, or a definition by its name, or with neither the whole file."""

    path: Annotated[str, Meta(min_length=1, max_length=limits.PATH_CHARACTERS)]
    start: Line | None = None
    end: Line | None = None
    symbol: Annotated[str, Meta(min_length=1, max_length=limits.TITLE_CHARACTERS)] | None = None


class Code(Claim, frozen=True, tag_field="kind", tag="code"):
    pass


class Prose(Struct, frozen=True, forbid_unknown_fields=True, tag_field="kind", tag="prose"):
    markdown: str


class Layer(Struct, frozen=True, forbid_unknown_fields=True):
    """It gives `spans`, or `blocks` to put prose between them. `id` keeps a layer's thread."""

    title: str
    note: str | None = None
    spans: list[Claim] | None = None
    blocks: list[Prose | Code] | None = None
    id: str | None = None

    @property
    def parts(self) -> list[str | Claim]:
        blocks = [b.markdown if isinstance(b, Prose) else b for b in self.blocks or ()]
        return [self.note or "", *blocks, *(self.spans or ())]


class Document(Struct, frozen=True, forbid_unknown_fields=True):
    """A reading order for a change. `skipped` says what it leaves out, and why."""

    layers: Annotated[list[Layer], Meta(min_length=1)]
    title: str | None = None
    summary: str | None = None
    skipped: str | None = None
    schema: str | None = field(default=None, name="$schema")


def parse(content: bytes) -> Document:
    if len(content) > limits.LAYERS_BYTES:
        raise TooLarge(
            f"The layers document has more than {limits.LAYERS_BYTES:,} bytes.",
            "Name the code by path and lines, and leave its text out.",
        )
    try:
        plain = json.loads(content, object_pairs_hook=_without_repeats)
        msgspec.json.encode(plain)  # refuses half of a surrogate pair
    except (ValueError, RecursionError) as error:
        raise _malformed(f"The layers document is not JSON: {error}.") from None
    try:
        document = msgspec.convert(plain, Document, strict=False)
    except ValueError as error:
        raise _malformed(f"{_subject(plain, str(error))}: {str(error)[:300]}.") from None
    for number, layer in enumerate(document.layers, 1):
        if layer.spans is None and layer.blocks is None:
            raise _malformed(f"{label('Layer', number, layer.title)}: it has no spans or blocks.")
    return document


def label(noun: str, number: int, title: object) -> str:
    """How a refusal names one layer or stop."""
    named = isinstance(title, str) and title.strip()
    return f"{noun} {number} ({named[:60]!r})" if named else f"{noun} {number}"


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for name, value in pairs:
        if name in fields and fields[name] != value:
            raise ValueError(f"one object gives {name[:40]!r} twice")
        fields[name] = value
    return fields


def _subject(plain: Any, reason: str) -> str:
    if (
        not (found := _LAYER_IN_PATH.search(reason.rpartition(" - at ")[2]))
        or " - at " not in reason
    ):
        return "The layers document"
    layer = plain["layers"][int(found[1])]
    return label("Layer", int(found[1]) + 1, isinstance(layer, dict) and layer.get("title"))


def _malformed(message: str) -> MalformedLayers:
    return MalformedLayers(message, f"Nothing was stored. Give it this shape: {SHAPE}")
