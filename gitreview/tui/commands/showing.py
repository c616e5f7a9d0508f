"""How much is shown, and how: context, folds, views and preferences."""

from functools import partial

import msgspec

from gitreview.actions import preferences
from gitreview.tui import refresh
from gitreview.tui.commands import composing, moving, selecting
from gitreview.tui.dialogs import Item, Picker
from gitreview.tui.diffs.rows import Card, Code, Fold, Gap, Heading
from gitreview.tui.state import CONTEXT_STEPS, OVERVIEW, PageKey, State
from gitreview.tui.view.cards import ago

_OPENED_AT_ONCE = 20
_THEMES = ("auto", "dark", "light")


def open_here(state: State) -> None:
    """Whatever is closed under the cursor."""
    review = state.review
    row = review.pane.row
    if review.focus == "files" and review.branches:
        node = review.branches[review.tree.cursor].node
        if node and node.files:
            review.closed ^= {node.path}
            return
    if review.focus != "diff":
        review.focus = "diff"
    elif isinstance(row, Gap):
        _open_gap(state, row)
    elif isinstance(row, Fold):
        review.unfolded.add(row.path)
    elif isinstance(row, Heading) and row.path in review.snapshot.files:
        state.leave_trail()
        moving.show_page(review, PageKey("file", row.path))
    elif isinstance(row, Card) and row.talk.settled:
        review.unfolded ^= {row.talk.id}
    elif isinstance(row, Card):
        composing.reply(state)
    elif isinstance(row, Code):
        composing.comment(state)


def _open_gap(state: State, gap: Gap) -> None:
    """It opens towards the changes on either side, and the cursor stays on what is left."""
    review, path = state.review, gap.content.path
    above, below = gap.start > 0, gap.end < len(gap.content.new.lines)
    count = _OPENED_AT_ONCE // 2 if above and below else _OPENED_AT_ONCE
    if above or not below:
        review.page.open(path, (gap.start, min(gap.start + count, gap.end)))
    if below:
        review.page.open(path, (max(gap.end - count, gap.start), gap.end))
    middle = min(gap.start + count, gap.end - 1) if above or not below else gap.start
    review.goal = lambda pane: pane.find_line(path, "new", middle + 1)


def step_context(state: State, by: int) -> None:
    page = state.review.page
    if by < 0 and (page.whole or page.opened):
        page.whole = False
        page.close_all()
    else:
        page.context = max(min(page.context + by, len(CONTEXT_STEPS) - 1), 0)
    state.say(f"Context: {CONTEXT_STEPS[page.context]} around each change", "dim")


def whole_file(state: State) -> None:
    review = state.review
    review.page.whole = not review.page.whole
    review.unfolded.add(selecting.current_path(review))


def since_read(state: State) -> None:
    review = state.review
    if review.key.kind == "file" and review.key.name in review.snapshot.changed:
        review.in_full ^= {review.key.name}
    else:
        state.say("This file has not changed since an earlier reading.", "dim")


def zoom(state: State) -> None:
    state.review.zoomed, state.review.focus = not state.review.zoomed, "diff"


def pause(state: State) -> None:
    review = state.review
    review.paused = not review.paused
    if review.paused:  # keep the uncommitted files as they are now, read or not
        state.later(review.session.diff.hold_still, lane="files", holds_keys=True)
    state.say("The diff stays as it is." if review.paused else "The diff follows edits.", "dim")


def reload(state: State) -> None:
    state.tab.home.is_stale, state.tab.home.asked_for_pulls = True, False
    if review := state.tab.review:
        review.paused, review.diff_is_stale, review.asked_github = False, True, False


def all_branches(state: State) -> None:
    home = state.tab.home
    home.everything, home.is_stale, home.branches = not home.everything, True, None


def filter_home(state: State) -> None:
    state.tab.home.filtering = True


def swap_layers(state: State) -> None:
    review = state.review
    if not review.snapshot.guide:
        state.say(f"There is no reading order yet. {state.key_of('ask-for-layers')} asks for one.")
        return
    review.layers = not review.layers
    path = selecting.current_path(review)
    path = path if path in review.snapshot.files else next(iter(review.snapshot.files), "")
    moving.show_page(review, OVERVIEW if review.layers or not path else PageKey("file", path))


def toggle(state: State, preference: str) -> None:
    if preference == "theme":
        value = _THEMES[(_THEMES.index(state.preferences[preference]) + 1) % len(_THEMES)]
    else:
        value = "off" if state.on(preference) else "on"
    state.preferences[preference] = value
    state.later(partial(preferences.set_preference, preference, value, {}), lane="review")
    if not state.dialog:
        state.say(f"{preference}: {value}", "dim")


def show_preferences(state: State) -> None:
    def change(name: str) -> None:
        toggle(state, name)
        picker.fill(items())

    def items() -> list[Item]:
        return [
            Item(
                f"{name:<14}{about}",
                partial(change, name),
                [(value, "dim" if value == "off" else "added bold")],
            )
            for name, about in state.switches.items()
            for value in [state.preferences[name]]
        ]

    state.dialog = picker = Picker("Preferences", items(), stays_open=True)


def _whole_view(state: State) -> str | None:
    """The pull request that the commits on screen are of, or else the branch."""
    reviews = [state.review, *(step.review for step in state.tab.trail[-1:])]
    views = (review.session.view.name for review in reviews if review)
    return next((view for view in views if view.startswith("pr:")), None)


def show_view(state: State, view: str | None) -> None:
    """Stepping from commit to commit leaves one step to go back, not one a commit."""
    address = state.review.session.address
    stepping = (address.view or "").startswith("commit:")
    wanted = msgspec.structs.replace(address, view=view)
    if wanted != address:
        refresh.open_review(state, wanted, leave_trail=not stepping)


def pick_view(state: State) -> None:
    from gitreview.actions import branches

    session, guide = state.review.session, state.review.snapshot.guide

    def item(label: str, view: str | None, lead: str = "", detail: str = "") -> Item:
        return Item(label, partial(show_view, state, view), [(detail, "dim")], [(lead, "warn")])

    def loaded(commits: list[branches.Commit]) -> None:
        items = [item("The whole branch", _whole_view(state))]
        if session.target.worktree:
            items.append(item("What is not committed yet", "working"))
        if guide:
            items.append(
                item(
                    "The walkthrough, as it was published",
                    f"walkthrough:{guide.walkthrough.walkthrough}",
                )
            )
        for commit in reversed(commits):
            when = ago(commit.time, state.now)
            items.append(item(commit.subject, f"commit:{commit.id}", commit.id[:7] + " ", when))
        picker.fill(items)

    def typed(text: str) -> Item:
        view = text if ":" in text else f"range:{text}" if ".." in text else f"commit:{text}"
        return item(view, view)

    state.dialog = picker = Picker("Look at", None, typed=typed)
    state.later(partial(branches.commits, session), loaded, lane="files", holds_keys=True)


def step_commit(state: State, by: int) -> None:
    """Past either end is the whole branch."""
    from gitreview.actions import branches

    session = state.review.session

    def loaded(commits: list[branches.Commit]) -> None:
        views = [_whole_view(state), *(f"commit:{commit.id}" for commit in commits)]
        at = views.index(session.view.name) if session.view.name in views else 0
        if not commits:
            state.say("The branch has no commits of its own.", "dim")
        elif state.tab.review:
            at = (at + by) % len(views)
            show_view(state, views[at])
            if at:
                state.say(f"Commit {at} of {len(commits)}: {commits[at - 1].subject}")

    state.later(partial(branches.commits, session), loaded, lane="files", holds_keys=True)


def pick_base(state: State) -> None:
    from gitreview.actions import branches

    session = state.review.session

    def choose(ref: str | None) -> None:
        def done(_: object) -> None:
            address = msgspec.structs.replace(session.address, base=None, view=None)
            refresh.open_review(state, address, leave_trail=False)

        refresh.write(state, lambda session: branches.set_base(session, ref), done)

    def loaded(names: list[str]) -> None:
        automatic = Item(
            "Automatic: the stacked parent, or the default branch", partial(choose, None)
        )
        picker.fill([automatic, *(Item(name, partial(choose, name)) for name in names)])

    def names() -> list[str]:
        return [n for n in branches.branch_names(session.store) if n != session.target.name]

    state.dialog = picker = Picker(
        "Compare this branch with", None, typed=lambda text: Item(text, partial(choose, text))
    )
    state.later(names, loaded, lane="files", holds_keys=True)
