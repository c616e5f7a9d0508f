"""Loading and colouring the files on screen, and those that are likely to be next."""

from functools import partial

from gitreview.errors import as_review_error
from gitreview.tui import loading, outline, pages
from gitreview.tui.diffs.content import Content
from gitreview.tui.diffs.rows import Code
from gitreview.tui.snapshot import ContentKey
from gitreview.tui.state import Review, State
from gitreview.tui.text.highlight import Colours

_KEPT_CONTENTS, _KEPT_PAGES = 6, 4
_COLOURED_AHEAD, COLOURED_AT_ONCE = 200, 400  # lines


def fetch_contents(state: State, review: Review) -> None:
    """Those of this page, then of the pages on either side, so that going there takes no time."""
    here = list(pages.content_keys(review, review.key).values())
    around = [outline.neighbour(review, step) for step in (1, -1)]
    near = [key for page in around if page for key in pages.content_keys(review, page).values()]
    near = near[:4]
    for key in here + near:
        if key in review.contents:
            review.contents[key] = review.contents.pop(key)
        elif key not in review.asked:
            _fetch_content(state, review, key)
    for key in list(review.contents)[: -max(_KEPT_CONTENTS, len(here + near))]:
        del review.contents[key]
    page = review.page
    del review.pages[review.key]
    review.pages[review.key] = page
    for old in list(review.pages)[:-_KEPT_PAGES]:
        review.left_at[old] = review.pages.pop(old).place()


def _fetch_content(state: State, review: Review, key: ContentKey) -> None:
    def done(content: Content) -> None:
        review.asked.discard(key)
        review.contents[key] = content

    def failed(error: Exception) -> None:
        failure = as_review_error(error)
        done(Content(key.change, unshown=f"{failure.message} {failure.suggestion}"))

    review.asked.add(key)
    state.later(partial(loading.content, review.session, key), done, lane="files", failed=failed)


def fetch_colour(state: State, review: Review) -> None:
    """For the code in sight, then for the start of the next page."""
    wanted: dict[Colours, int] = {}
    for index, _ in review.pane.on_screen():
        if isinstance(row := review.pane.rows[index], Code):
            wanted[row.content.new.colours] = max(row.new, wanted.get(row.content.new.colours, 0))
            if row.old and (row.edit or state.on("split")):
                wanted[row.content.old.colours] = row.old
    following = outline.neighbour(review, 1)
    for key in pages.content_keys(review, following).values() if following else ():
        if (content := review.contents.get(key)) and content.edits:
            wanted.setdefault(content.new.colours, content.edits[0][3])
            wanted.setdefault(content.old.colours, content.edits[0][1])
    due = next(
        (c for c, line in wanted.items() if line and not c.reaches(line + _COLOURED_AHEAD)), None
    )
    if due and "colour" not in review.asked:
        review.asked.add("colour")

        def done(_: object) -> None:
            review.asked.discard("colour")

        state.later(partial(due.advance, COLOURED_AT_ONCE), done, lane="colour", failed=done)
