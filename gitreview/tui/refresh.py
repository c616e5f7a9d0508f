"""Keeping what is on screen in step with the repository, without moving it under the reader."""

from collections.abc import Callable
from typing import TypeVar

from gitreview.actions.session import Address, Session
from gitreview.errors import UnknownBase
from gitreview.tui import loading, pages, unsent
from gitreview.tui.diffs.content import Content
from gitreview.tui.diffs.rows import Code
from gitreview.tui.prefetch import COLOURED_AT_ONCE
from gitreview.tui.snapshot import ContentKey, Entry, Snapshot, Unsent
from gitreview.tui.state import OVERVIEW, PageKey, Review, State, Tab

T = TypeVar("T")
Loaded = tuple[Snapshot, dict[ContentKey, Content], dict[str, Unsent]]


def first_tab(session: Session) -> Tab:
    """On the review that was named, or this branch's if it has anything; otherwise on home."""
    tab, address = Tab(session), session.address
    named = address.branch or address.view or address.base or address.worktree
    try:
        review = first_look(session)
    except UnknownBase:
        if named:
            raise
        return tab  # where the branch is listed with its problem
    if named or review.snapshot.files or any(not talk.settled for talk in review.snapshot.talks):
        tab.review = remember(tab, review)
    return tab


def remember(tab: Tab, fresh: Review) -> Review:
    """If that view of that branch has been open before, it is taken up where it was left."""
    session = fresh.session
    if any(known.session.key == session.key for known in tab.reviews.values()):
        fresh.kept, fresh.unsent = {}, {}  # half-typed text stays with the view that has it
    return tab.reviews.setdefault((session.key, session.view.name, session.address.base), fresh)


def first_look(session: Session, guide_id: str | None = None) -> Review:
    """A review with its first page loaded. For a worker."""
    review = Review(snapshot := loading.snapshot(session, guide_id))
    review.guide_id = guide_id
    review.kept = unsent.read(session)
    review.unsent = unsent.moved(session, review.kept)
    unread = (path for path in snapshot.files if path not in snapshot.read)
    worth = sorted(unread, key=lambda path: path in snapshot.folded) or list(snapshot.files)
    review.layers = session.view.name.startswith("walkthrough:")
    if worth and not snapshot.pull and not review.layers:
        review.key = PageKey("file", worth[0])
    for key in pages.content_keys(review, review.key).values():
        review.contents[key] = loading.content(session, key)
    return review


def open_review(state: State, address: Address, *, leave_trail: bool = True) -> None:
    tab, asked_from = state.tab, state.tab.review

    def show(fresh: Review) -> None:
        state.busy = ""
        if tab.review is not asked_from or (tab.review and tab.review.composer):
            return  # the reviewer has gone on to something else while it loaded
        if leave_trail:
            state.leave_trail(tab)
        tab.review = review = remember(tab, fresh)
        if review is not fresh and not review.paused:
            review.writes += 1  # a reload that is under way may be older than this
            take(state, review, fresh.snapshot)
        review.diff_is_stale |= bool(review.unsent)  # which puts them on their lines again

    remote = (address.view or "").startswith("pr:")
    state.busy = "fetching the pull request…" if remote else "opening…"
    state.later(
        lambda: first_look(tab.session.renewed(address)),
        show,
        lane="network" if remote else "files",
        holds_keys=not remote,
    )


def write(
    state: State,
    work: Callable[[Session], T],
    then: Callable[[T], None] = lambda _: None,
    failed: Callable[[Exception], None] | None = None,
) -> None:
    """Change the review, and show it as it then is."""
    review = state.review
    before = review.snapshot
    review.writes += 1

    def run() -> tuple[T, Snapshot | None]:
        result = work(before.session)
        try:
            return result, loading.with_new_talk(before, review.guide_id)
        except Exception:  # what was written stands, and the next reload says what is wrong
            return result, None

    def done(outcome: tuple[T, Snapshot | None]) -> None:
        then(outcome[0])
        if outcome[1] and outcome[1].session is review.session and not review.must_hold_still:
            review.snapshot = outcome[1]
        else:
            review.talk_is_stale = True

    state.later(run, done, lane="review", failed=failed, holds_keys=True)


def catch_up(state: State, review: Review) -> None:
    """Start a reload if one is due. One that ends at a bad moment is dropped, and done again."""
    whole, began = review.diff_is_stale and not review.paused, state.now
    if whole and began < review.rest.until:
        whole, state.wake_at = False, review.rest.until
    if review.reloading or review.must_hold_still or not (whole or review.talk_is_stale):
        return
    before, writes, typed = review.snapshot, review.writes, dict(review.unsent)
    shown = pages.content_keys(review, review.key)
    in_full = review.in_full if review.key.kind == "file" else shown
    review.reloading, review.talk_is_stale = True, False
    # An edit to the file on screen is shown first, and the rest of the diff follows.
    is_due = whole and review.key.name in review.edited and not review.was_partial
    edited = review.key.name if is_due else ""
    review.was_partial = bool(edited) if whole else review.was_partial
    review.diff_is_stale &= bool(edited) or not whole
    review.edited = review.edited if not whole else set()

    def run() -> Loaded:
        if edited:
            after = loading.with_edit(before, review.guide_id, edited)
        elif whole:
            after = loading.renewed(before, review.guide_id)
        else:
            after = loading.with_new_talk(before, review.guide_id)
        session = after.session
        keys = (
            ContentKey(
                after.files[path],
                None if path in in_full else after.changed.get(path),
                key.unfolded,
            )
            for path, key in shown.items()
            if path in after.files
        )
        fresh = {key: loading.content(session, key) for key in keys if key not in shown.values()}
        for content in fresh.values():  # or the page would blink while it is coloured again
            for source in (content.old, content.new):
                source.colours.advance(COLOURED_AT_ONCE)
        return after, fresh, unsent.moved(session, typed) if whole else typed

    def done(loaded: Loaded) -> None:
        review.reloading = False
        overtaken = review.writes != writes or review.unsent != typed
        if overtaken or review.must_hold_still or (whole and review.paused):
            review.diff_is_stale |= whole
            review.talk_is_stale = True
            return
        if loaded[0].session.key != before.session.key:  # another branch was checked out
            if state.tab.review is review:
                open_review(state, before.session.address, leave_trail=False)
            return
        if whole and not edited:
            review.rest.note(began, changed=loaded[0].files != review.last_whole)
            review.last_whole = loaded[0].files
        review.contents.update(loaded[1])
        review.unsent = loaded[2]
        take(state, review, loaded[0])

    def failed(error: Exception) -> None:
        review.reloading = False
        state.complain(error)

    state.later(run, done, lane="slow" if whole else "review", failed=failed)


def take(state: State, review: Review, snapshot: Snapshot) -> None:
    before, review.snapshot = review.snapshot, snapshot
    review.attended &= snapshot.talks == before.talks
    review.diff_is_stale |= snapshot.session is before.session and snapshot.base != before.base
    if snapshot.guide and not before.guide:
        state.say(f"The agent published a reading order. {state.key_of('layers')} shows it.")
    kind, path = review.key
    if kind == "stop" and not any(
        s.id == path for s in (snapshot.guide.stops if snapshot.guide else ())
    ):
        review.key = OVERVIEW
    elif review.key == OVERVIEW and snapshot.files and not before.files and not review.talks:
        review.key = PageKey("file", next(iter(snapshot.files)))
    elif kind == "file" and path not in snapshot.files:
        _leave_file(state, review, before)


def _leave_file(state: State, review: Review, before: Snapshot) -> None:
    """The file on screen is no longer in the diff under that name."""
    was, files = before.files[review.key.name], review.snapshot.files
    page = review.pages.pop(review.key)
    for change in files.values():
        same = change.base_path == was.base_path or (change.blob and change.blob == was.blob)
        if same and change.path not in before.files:
            review.key = PageKey("file", change.path)
            if isinstance(row := page.pane.row, Code) and row.new:
                review.goal = lambda pane: pane.find_line(review.key.name, "new", row.new)
            state.say(f"{was.path} is now {change.path}.")
            return
    paths = list(files)
    at = min(list(before.files).index(was.path), len(paths) - 1)
    review.key = PageKey("file", paths[at]) if paths else OVERVIEW
    state.say(f"{was.path} is no longer in the diff.", "warn")


def catch_up_home(state: State, tab: Tab) -> None:
    home = tab.home
    if home.reloading or not home.is_stale:
        return
    if home.branches is not None and state.now < home.rest.until:
        state.wake_at = home.rest.until
        return
    home.reloading, home.is_stale = True, False
    everything, began = home.everything, state.now

    def read() -> list[Entry]:
        from gitreview.tui import entries

        return entries.branches(tab.session, everything)

    def done(entries: list[Entry]) -> None:
        home.reloading = False
        home.rest.note(began, changed=entries != home.branches)
        if everything == home.everything:
            home.branches = entries

    def failed(error: Exception) -> None:
        done(home.branches or [])
        state.complain(error)

    state.later(read, done, lane="slow", failed=failed)
