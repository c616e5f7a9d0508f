"""A review as Markdown. What people wrote cannot become HTML, a link or an image."""

import re
from pathlib import Path

from gitreview.actions.listing import Listed, listed
from gitreview.actions.session import Session
from gitreview.errors import BadOption
from gitreview.text import visible

_STATES = {
    "held": "held",
    "sent": "waiting for an answer",
    "answered": "answered",
    "question": "asks the reviewer",
    "done": "settled",
}
_FENCE = re.compile(r"(`{3,})[^`]*$")
_CODE_SPAN_OR_MARKUP = re.compile(r"(\\.|(?<!`)(`+)(?!`)[^<\[]*?(?<!`)\2(?!`))|[<\[`]|^#")


def export(session: Session, output: str | None = None) -> str:
    """What is held, and asides about someone else's pull request, are left out."""
    threads = [t for t in session.review.threads if t.state != "removed" and not t.private]
    private = {turn.id for thread in threads for turn in thread.turns if turn.private}
    items = sorted(listed(session, threads), key=lambda c: (c.file or "", c.start or 0))
    settled = sum(item.settled for item in items)
    parts = [
        f"# Review of {_code(session.target.name)}",
        f"Threads: {len(items)}. Settled: {settled}.",
    ]
    for item in items:
        parts += _thread(item, private)
    markdown = visible("\n\n".join(parts)) + "\n"
    if output is not None:
        try:
            Path(output).write_text(markdown, "utf-8")
        except OSError as error:
            raise BadOption(
                f"{output} cannot be written: {error.strerror}.",
                "Give --output a file in a folder that exists, or leave it out.",
            ) from error
    return markdown


def _thread(item: Listed, private: set[str]) -> list[str]:
    file, start, end = (
        (item.now.file, item.now.start, item.now.end)
        if item.now
        else (item.file, item.start, item.end)
    )
    lines = "" if start is None else f":{start}" if start == end else f":{start}-{end}"
    facts = [_STATES[item.state], *["old side"] * (item.side == "old")]
    if item.outdated:
        facts.append("outdated" if item.now else "outdated, its lines are gone")
    elif item.answers and item.file:
        facts.append("file unchanged since" if item.changed == "none" else "file changed since")
    parts = [f"## {_code(file + lines) if file else 'The review as a whole'} ({', '.join(facts)})"]
    if item.snippet is not None:
        fence = _backticks(item.snippet, 3)
        parts.append(
            f"{fence}\n{item.snippet.replace(chr(13) + chr(10), chr(10)).rstrip(chr(13))}\n{fence}"
        )
    for turn in item.turns:
        if turn.id not in private:
            parts += [f"**{turn.voice.capitalize()}** {_code(turn.author)}", _quoted(turn.body)]
    return parts


def _quoted(body: str) -> str:
    """A block quote ends whatever the body leaves open. Its fenced code is kept as it is."""
    rows, fence = [], None
    for line in body.split("\n"):
        if fence:
            closes = re.fullmatch(rf"\s*{fence}`*\s*", line)
            line, fence = (fence, None) if closes else (line, fence)
        elif opening := _FENCE.match(line):
            fence = opening[1]
        else:
            line = _CODE_SPAN_OR_MARKUP.sub(lambda found: found[1] or "\\" + found[0], line)
        rows.append(f"> {line}".rstrip())
    return "\n".join(rows)


def _code(text: str) -> str:
    text = text.replace("\n", "␊")
    ticks = _backticks(text, 1)
    return f"{ticks} {text} {ticks}" if len(ticks) > 1 else f"`{text or ' '}`"


def _backticks(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
