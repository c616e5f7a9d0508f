"""The one line of JSON that a command answers in."""

import json
import re
from typing import Any

import msgspec

from gitreview import schema
from gitreview.cli.catalog import Command
from gitreview.errors import ReviewError, Unexpected, UnknownField, nearest

# JSON allows these raw, but a terminal acts on them and some readers end a line at them.
_UNSAFE = re.compile("[\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]")


def field_names(command: Command) -> list[str]:
    """What `--fields` may name."""
    holder = schema.load(command.schema)
    payload = holder["properties"][command.key]
    payload = payload.get("items", payload)
    if "properties" in payload:
        return list(payload["properties"])
    return [name for name in holder["properties"] if name != "ok"]


def chosen_fields(command: Command, fields: str | None) -> list[str] | None:
    if fields is None:
        return None
    known, wanted = field_names(command), [name.strip() for name in fields.split(",")]
    wanted = [name for name in wanted if name] or [""]
    for name in wanted:
        if name not in known:
            raise UnknownField(
                f"The answer to `{command.name}` has no field called {name!r}.",
                f"Pass `--fields {nearest(name, known)[0]}`, or any of: {', '.join(known)}.",
                known=known,
            )
    return wanted


def success(command: Command, payload: object, fields: list[str] | None) -> bytes:
    """The whole envelope is validated, and then cut down to `fields`."""
    plain = msgspec.to_builtins(payload)
    envelope = {"ok": True, **(plain if command.spread else {command.key: plain})}
    if problem := schema.violation(command.schema, envelope):
        raise Unexpected(f"The answer does not fit its schema: {problem}", "Report this.")
    if fields is not None:
        envelope = _picked(envelope, command.key or "", fields)
    return _line(envelope)


def failure(error: ReviewError) -> bytes:
    envelope = {"ok": False, "error": msgspec.to_builtins(error.to_json())}
    if problem := schema.violation("envelopes/error", envelope):
        return failure(Unexpected(f"{error.message} ({problem})", "Report this."))
    return _line(envelope)


def _picked(envelope: dict[str, Any], key: str, fields: list[str]) -> dict[str, Any]:
    def pick(item: dict[str, Any]) -> dict[str, Any]:
        return {name: item[name] for name in fields if name in item}

    payload = envelope[key]
    if all(name in envelope for name in fields) and not _holds_objects(payload):
        return {"ok": True, **pick(envelope)}
    return {
        **envelope,
        key: list(map(pick, payload)) if isinstance(payload, list) else pick(payload),
    }


def _holds_objects(payload: Any) -> bool:
    return isinstance(payload[0] if payload and isinstance(payload, list) else payload, dict)


def _line(envelope: dict[str, Any]) -> bytes:
    text = json.dumps(envelope, ensure_ascii=False, separators=(",", ":"))
    if not text.isascii() or "\x7f" in text:
        text = _UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)
    return text.encode("utf-8", "replace") + b"\n"
