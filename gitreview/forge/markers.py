"""The hidden line in each thing that we post, by which we know it again on GitHub."""

import hashlib
import re

_MARKER = re.compile(r"^<!-- adiff:([0-9a-f]{12}):([0-9a-f]{12}) -->\r?$", re.MULTILINE)


def unmarked(body: str) -> str:
    """The text as its reader sees it. GitHub may hand a body back trimmed, or with CRLF."""
    return _MARKER.sub("", body).replace("\r\n", "\n").strip("\n").rstrip()


def digest(text: str) -> str:
    return hashlib.sha256(unmarked(text).strip().encode()).hexdigest()[:12]


def marker(id: str, wording: str) -> str:
    return f"<!-- adiff:{id}:{wording} -->"


def marked(id: str, body: str) -> str:
    text, line = unmarked(body), marker(id, digest(body))
    # After a code fence that is never closed, the marker would be part of the code.
    return f"{line}\n\n{text}" if "```" in text or "~~~" in text else f"{text}\n\n{line}"


def markers_in(body: str) -> dict[str, str]:
    """Each marker's id, with the digest of the wording that was posted under it."""
    return dict(_MARKER.findall(body))
