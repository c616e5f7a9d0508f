"""What opens over the screen: a list to pick from, or a text to read and answer."""

from collections.abc import Callable

from msgspec import Struct, field

from gitreview.tui.text.cells import Line
from gitreview.tui.text.editor import Editor
from gitreview.tui.text.fuzzy import Ranges, rank


class Listing(Struct):
    """A cursor in a list whose rows are each one line."""

    cursor: int = 0
    top: int = 0

    def reveal(self, count: int, height: int) -> None:
        self.cursor = max(min(self.cursor, count - 1), 0)
        margin = min(2, max(height - 1, 0) // 2)
        top = min(max(self.top, self.cursor + margin + 1 - height), self.cursor - margin)
        self.top = max(min(top, count - height), 0)


class Item(Struct):
    label: str
    choose: Callable[[], None]
    detail: Line = field(default_factory=list)  # at the right
    lead: Line = field(default_factory=list)  # before the label


Match = tuple[Item, Ranges]


class Picker:
    """`find` replaces fuzzy matching over `items`. `typed` makes an item of the query itself."""

    def __init__(
        self,
        title: str,
        items: list[Item] | None,
        *,
        find: Callable[[str], list[Match]] | None = None,
        typed: Callable[[str], Item] | None = None,
        stays_open: bool = False,
        empty: str = "Nothing matches.",
    ) -> None:
        self.title = title
        self.items = items  # None while they load
        self.find = find
        self.typed = typed
        self.stays_open = stays_open
        self.empty = empty
        self.is_large = False
        self.count: int | None = None  # of all matches, where only the first are listed
        self.query = Editor()
        self.listing = Listing()
        self.matches: list[Match] = []
        self.refilter()

    def fill(self, items: list[Item]) -> None:
        self.items = items
        self.refilter()

    def refilter(self) -> None:
        query, items = self.query.text, self.items or []
        if self.find:
            self.matches = self.find(query)
            return
        ranked = rank(query, [item.label for item in items])
        self.matches = [(items[index], ranges) for index, ranges in ranked]
        if self.typed and query.strip() and all(item.label != query for item in items):
            self.matches.append((self.typed(query.strip()), []))


class Choice(Struct):
    key: str
    label: str
    choose: Callable[[], None]


class Sheet(Struct):
    """Text that scrolls. Any choice closes it."""

    title: str
    draw: Callable[[int], list[Line]]
    choices: list[Choice] = field(default_factory=list)
    width: int = 76
    top: int = 0


Dialog = Picker | Sheet
