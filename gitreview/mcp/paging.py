"""Answers that fit a client's limit, with a cursor for the rest.

A cursor names where the next page starts by that item's place in the order, not by a count, so
answering or adding comments between two pages neither skips nor repeats any.
"""

import base64
from collections.abc import Iterable, Iterator
from typing import TypeVar

import msgspec

from gitreview import limits
from gitreview.errors import BadOption

T = TypeVar("T")
Key = tuple[str, int]
# Small enough that a piece, with all that stands around it, fits in a page.
PIECE_BYTES = limits.MCP_PAGE_BYTES // 3


def size(value: object) -> int:
    return len(msgspec.json.encode(value))


def start_of(cursor: str | None) -> Key:
    if cursor is None:
        return "", 0
    try:
        return msgspec.json.decode(base64.urlsafe_b64decode(cursor), type=Key)
    except (ValueError, msgspec.DecodeError):
        raise BadOption(
            "That is not a cursor that this server gave.",
            "Pass `next_cursor` exactly as it came, or leave `cursor` out to start again.",
        ) from None


def cursor_at(key: Key) -> str:
    return base64.urlsafe_b64encode(msgspec.json.encode(key)).decode()


def page(
    items: Iterable[tuple[Key, T]], cursor: str | None, beside: object = None
) -> tuple[list[T], str | None]:
    """As many as fit with `beside`, and at least one. `items` come in the order of their keys."""
    start, room, taken = start_of(cursor), limits.MCP_PAGE_BYTES - size(beside), list[T]()
    for key, item in items:
        if key >= start:
            room -= size(item) + 1
            if room < 0 and taken:
                return taken, cursor_at(key)
            taken.append(item)
    return taken, None


def pieces(text: str) -> Iterator[str]:
    """They join to the text again, and end with a line wherever one ends within reach."""
    at = 0
    while True:
        piece = text[at : at + PIECE_BYTES]
        while size(piece) > PIECE_BYTES:
            piece = piece[: len(piece) * 9 // 10]
        if at + len(piece) == len(text):
            yield piece
            return
        piece = piece[: piece.rfind("\n") + 1] or piece
        at += len(piece)
        yield piece
