"""Bytes from a repository as text, and text as something safe to put on a terminal."""

import re

_LOOKS_ESCAPED = re.compile(rb"\\(?=x(?:[89a-f][0-9a-f]|5c))")
_ESCAPED = re.compile(rb"\\x([89a-f][0-9a-f]|5c)")
_INVISIBLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
)


def decode(content: bytes) -> str:
    """Content as text. A byte that is not UTF-8 reads as, say, `\\xe9`."""
    return content.decode("utf-8", "backslashreplace")


def name_text(name: bytes) -> str:
    """A path or ref name as text that `name_bytes` turns back, so what is shown can be typed."""
    return decode(_LOOKS_ESCAPED.sub(rb"\\x5c", name) if b"\\" in name else name)


def name_bytes(name: str) -> bytes:
    raw = name.encode("utf-8", "surrogateescape")
    return _ESCAPED.sub(lambda found: bytes([int(found[1], 16)]), raw) if "\\" in name else raw


def split_lines(content: bytes) -> list[bytes]:
    """Lines as git counts them: each ends at a line feed, which is dropped, and nowhere else."""
    lines = content.split(b"\n")
    if not lines[-1]:
        lines.pop()
    return lines


def is_binary(content: bytes) -> bool:
    """Git's own test."""
    return b"\0" in content[:8000]


def visible(text: str) -> str:
    """Text with its control and direction characters as symbols. Tabs and line feeds stay."""
    return _INVISIBLE.sub(_symbol, text)


def _symbol(found: re.Match[str]) -> str:
    code = ord(found[0])
    if code < 0x20:
        return chr(0x2400 + code)
    return "␡" if code == 0x7F else f"<U+{code:04X}>"
