"""Options that several commands share."""

from gitreview.actions.anchoring import Selection
from gitreview.cli.catalog import Option
from gitreview.errors import MissingOption
from gitreview.review.values import Side

ID = Option("id", "Its id, or the first 4 or more characters of it", required=True, value="ID")
BODY = Option("body", "The text, or - to read standard input", "body", required=True)
FILE = Option("file", "A path from the repository's root", "name", value="PATH")
EXPECT = Option("expect", "Refuse unless the file is still this blob of `diff show`", value="BLOB")
SELECTION = (
    FILE,
    Option("start", "The first line", "number"),
    Option("end", "The last line (default: the first)", "number"),
    Option("side", "Which version the lines are of (default: new)", choices=("old", "new")),
    EXPECT,
)


def selection(
    file: str | None, start: int | None, end: int | None, side: Side | None, expect: str | None
) -> Selection | None:
    """From the values of `SELECTION`."""
    if file is not None:
        return Selection(file, start, end, side or "new", expect)
    if (start, end, expect) != (None, None, None):
        raise MissingOption(
            "Lines were given, but no file.",
            "Add --file PATH, or leave the lines out to speak of the review as a whole.",
        )
    return None
