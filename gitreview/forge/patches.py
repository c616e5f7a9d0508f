"""Whether lines can take a comment, judged by GitHub's own patch of their file."""

import re
from collections.abc import Sequence

from gitreview.diff.patch import parse_hunks
from gitreview.review.values import Side

# GitHub gives a patch as Unicode, whatever the file's encoding and line ends are.
_NOT_PLAIN = re.compile(rb"[^\x21-\x3e\x40-\x7e]")


class Patch:
    def __init__(self, text: str) -> None:
        self._lines: dict[tuple[Side, int | None], tuple[int, bytes]] = {}
        for index, hunk in enumerate(parse_hunks(text.encode())):
            for old, new, line in hunk.numbered():
                self._lines["old", old] = self._lines["new", new] = index, line

    def objection(self, side: Side, start: int, lines: Sequence[bytes]) -> str | None:
        """Why these lines, which begin at `start`, cannot be commented on."""
        shown = [self._lines.get((side, start + offset)) for offset in range(len(lines))]
        found = [entry for entry in shown if entry]
        if len({hunk for hunk, _ in found}) > 1:
            return "its lines span more than one hunk of the pull request"
        if not found or len(found) < len(lines):
            return "its lines are outside the pull request's hunks"
        if [_plain(line) for _, line in found] != list(map(_plain, lines)):
            return "GitHub's patch has other text on its lines"
        return None


def _plain(line: bytes) -> bytes:
    return _NOT_PLAIN.sub(b"", line)
