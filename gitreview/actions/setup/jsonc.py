"""Adding to a JSON file, with or without comments, and leaving every character that it has."""

import json
import re
from collections.abc import Sequence
from typing import Any

_STRING = r'"(?:[^"\\\n]|\\.)*+"'
_STRING_OR_COMMENT = re.compile(rf"({_STRING})|//[^\r\n]*|/\*[\s\S]*?(\*/|\Z)|\A\ufeff")
_STRING_OR_LAST_COMMA = re.compile(rf"({_STRING}|[{{\[]\s*,)|,(?=\s*[\]}}])")
_SPACE = re.compile(r"[\s,:]*")
_decoder = json.JSONDecoder()


def get(text: str, path: Sequence[str]) -> Any:
    """The value at a path of keys, or None. Raises ValueError for what is not such a file."""
    strict = _strict(text)
    value = json.loads(strict) if strict.strip() else {}
    for depth, key in enumerate(path):
        if not isinstance(value, dict):
            raise ValueError(f"{'.'.join(path[:depth]) or 'its top level'} is not an object")
        if key not in value:
            return None
        value = value[key]
    return value


def add(text: str, path: Sequence[str], value: Any, newline: str) -> str:
    """Put a value at the path. A list there is extended by the value's items."""
    strict = _strict(text)
    if not strict.strip():
        gap = newline if text.lstrip("\ufeff") and not text.endswith("\n") else ""
        whole = json.dumps(_nested(path, value), indent=2) + "\n"
        return text + gap + whole.replace("\n", newline)
    opening = strict.index("{")
    for depth, key in enumerate(path):
        inner = _members(strict, opening).get(key)
        if inner is None:
            return _insert(text, opening, {key: _nested(path[depth + 1 :], value)}, newline)
        opening = inner
    if not (isinstance(value, list) and strict[opening] == "["):
        raise ValueError(
            f"{'.'.join(path)} is not {'a list' if isinstance(value, list) else 'an object'}"
        )
    return _insert(text, opening, value, newline)


def _blank(found: re.Match[str]) -> str:
    is_unclosed = found.re is _STRING_OR_COMMENT and found[2] == ""
    return found[0] if found[1] or is_unclosed else re.sub(r"[^\r\n]", " ", found[0])


def _strict(text: str) -> str:
    """Plain JSON in which everything stands where it stood, so positions carry over."""
    return _STRING_OR_LAST_COMMA.sub(_blank, _STRING_OR_COMMENT.sub(_blank, text))


def _members(strict: str, opening: int) -> dict[str, int]:
    """Where each value of an object starts."""
    starts = {}
    at = _skip(strict, opening + 1)
    while strict[at] != "}":
        key, at = _decoder.raw_decode(strict, at)
        starts[key] = _skip(strict, at)
        at = _skip(strict, _decoder.raw_decode(strict, starts[key])[1])
    return starts


def _skip(strict: str, at: int) -> int:
    found = _SPACE.match(strict, at)
    return found.end() if found else at


def _nested(path: Sequence[str], value: Any) -> Any:
    return {path[0]: _nested(path[1:], value)} if path else value


def _insert(text: str, opening: int, members: Any, newline: str) -> str:
    """At the end of the object or list that opens there, in the file's own indentation."""
    code, strict = _STRING_OR_COMMENT.sub(_blank, text), _strict(text)
    closing = _decoder.raw_decode(strict, opening)[1] - 1
    after_last = len(code[:closing].rstrip())
    is_empty, has_comma = after_last == opening + 1, code[after_last - 1] == ","
    comma, last_comma = "" if is_empty or has_comma else ",", "," * has_comma
    is_broken = "\n" in text[after_last:closing]
    if not is_broken and not is_empty:
        return (
            f"{text[:after_last]}{comma} {json.dumps(members)[1:-1]}{last_comma}{text[after_last:]}"
        )
    step = re.search(r"\n([ \t]+)\S", strict)
    margin = re.findall(r"^[ \t]*", text[text.rfind("\n", 0, opening) + 1 : opening])[0]
    rows = json.dumps(members, indent=step[1] if step else 2).split("\n")[1:-1]
    added = "".join(newline + margin + row for row in rows) + last_comma
    # After any comment on the last member, so that the comment stays with it.
    end = re.search(r"\r?\n[ \t]*\Z", text[after_last:closing])
    at = after_last + end.start() if end else closing
    added += "" if end else newline + margin
    return text[:after_last] + comma + text[after_last:at] + added + text[at:]
