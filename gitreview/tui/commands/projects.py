"""Projects as tabs, and going where an agent points."""

import os
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from gitreview.actions.session import Address, open_session
from gitreview.errors import as_review_error
from gitreview.tui import loading, refresh
from gitreview.tui.commands import moving
from gitreview.tui.dialogs import Item, Match, Picker
from gitreview.tui.state import OVERVIEW, PageKey, Review, State, Tab

if TYPE_CHECKING:
    from gitreview.actions.agents.link import Request
    from gitreview.actions.agents.viewers import Focus

_MOST_FOLDERS = 200


def pick(state: State) -> None:
    """The query is a path, which starts as the folder that this project is in."""

    def show(tab: Tab) -> None:
        moving.show_tab(state, state.tabs.index(tab))

    def choose(path: str) -> None:
        if _is_repository(path):
            open_tab(state, path, show, state.complain)
        else:
            state.dialog = picker
            picker.query.replace_all(path + os.sep)
            picker.listing.cursor = 0
            picker.refilter()

    def find(query: str) -> list[Match]:
        parent, start = os.path.split(os.path.expanduser(query))
        try:
            names = sorted(n for n in os.listdir(parent or os.curdir) if n.startswith(start))
        except (OSError, ValueError):
            return []
        paths = [os.path.join(parent, name) for name in names if start or name[0] != "."]
        paths = [parent] * (not start and _is_repository(parent)) + paths[:_MOST_FOLDERS]
        return [
            (
                Item(path, partial(choose, path), [("repository", "added")] * _is_repository(path)),
                [],
            )
            for path in filter(os.path.isdir, paths)
        ]

    picker = Picker("Open a project", [], find=find, empty="No such folder.")
    picker.is_large = True
    picker.query.replace_all(os.path.dirname(state.tab.session.repo.folder) + os.sep)
    picker.refilter()
    state.dialog = picker


def _is_repository(path: str) -> bool:
    return any(os.path.exists(os.path.join(path, name)) for name in (".git", "HEAD"))


def open_tab(
    state: State, folder: str, then: Callable[[Tab], None], failed: Callable[[Exception], None]
) -> None:
    """Behind the one in front, unless there is a tab on that folder already."""

    def on(folder: str) -> Tab | None:
        return next((tab for tab in state.tabs if tab.session.repo.folder == folder), None)

    def load() -> Tab:
        return refresh.first_tab(open_session(Address(repo=folder)))

    def done(tab: Tab) -> None:
        if known := on(tab.session.repo.folder):
            tab.session.close()
        else:
            state.tabs.append(tab)
        then(known or tab)

    if known := on(folder):
        then(known)
    else:
        state.later(load, done, lane="files", failed=failed, holds_keys=True)


def why_not_now(state: State) -> str:
    review = state.tab.review
    if review and review.composer:
        return "The reviewer is typing a comment."
    if state.dialog or (not review and state.tab.home.filtering):
        return "The reviewer is answering a dialog."
    if review and review.unsent:
        return "The review on screen holds a comment that the reviewer started and has not sent."
    return ""


def focus(state: State, wish: "Focus", request: "Request", done: Callable[[], None]) -> None:
    """All is loaded first, and the screen changes only if the reviewer is still free then."""

    def refuse(error: Exception) -> None:
        request.refuse(as_review_error(error).message)

    def load(tab: Tab) -> None:
        def look() -> Review:
            review = refresh.first_look(tab.session.renewed(wish.address), wish.walkthrough)
            if wish.file and wish.file not in review.snapshot.files:
                review.plain_files |= loading.unchanged_files(review.session, [wish.file])
            return review

        state.later(look, partial(arrive, tab), lane="slow", failed=refuse)

    def arrive(tab: Tab, fresh: Review) -> None:
        if reason := why_not_now(state) or ("The tab was closed." if tab not in state.tabs else ""):
            request.refuse(reason)
            return
        state.leave_trail(tab)
        review = refresh.remember(tab, fresh)
        if review is not fresh:
            review.writes += 1  # a reload that is under way may be older than this
            review.pane.anchor, review.guide_id = None, fresh.guide_id or review.guide_id
            review.plain_files |= fresh.plain_files
            refresh.take(state, review, fresh.snapshot)
        state.tab, tab.review = tab, review
        _go(review, wish)
        state.say(f"The agent brought you here. {state.key_of('back')} goes back.", "agent")
        done()

    if reason := why_not_now(state):
        request.refuse(reason)
    else:
        open_tab(state, wish.folder, load, refuse)


def _go(review: Review, wish: "Focus") -> None:
    review.layers, review.focus = bool(wish.walkthrough and review.snapshot.guide), "diff"
    stops = review.snapshot.guide.stops if review.snapshot.guide else []
    talk = next((talk for talk in review.snapshot.talks if talk.id == wish.thread), None)
    if talk:
        review.unfolded.add(talk.id)
        moving.show_talk(review, talk)
    elif any(stop.id == wish.thread for stop in stops):
        moving.show_page(review, PageKey("stop", wish.thread or ""), lambda pane: 0)
    elif wish.file in review.snapshot.files or wish.file in review.plain_files:
        key = PageKey("file" if wish.file in review.snapshot.files else "plain", wish.file or "")
        if wish.line:
            moving.show_line(review, key, wish.side, wish.line, wish.line_end or 0)
        else:
            moving.show_page(review, key)
    else:
        moving.show_page(review, OVERVIEW)
