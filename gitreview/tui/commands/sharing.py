"""Fetching teammates' reviews, and sharing this one."""

from typing import TYPE_CHECKING, Literal

from gitreview.tui.dialogs import Choice, Sheet
from gitreview.tui.state import State
from gitreview.tui.text.cells import Line, counted, safe, wrap

if TYPE_CHECKING:
    from gitreview.actions.sharing import Transfer


def fetch(state: State) -> None:
    _transfer(state, "fetch")


def push(state: State) -> None:
    """It says what would leave the machine, and for where, before anything does."""
    snapshot = state.review.snapshot

    def find() -> str:
        from gitreview.actions import sharing

        return sharing.remote_for(snapshot.session)

    def confirm(remote: str) -> None:
        def draw(width: int) -> list[Line]:
            question = safe(f"Share the review of {snapshot.branch} through {remote}?")
            detail = "Threads, marks and walkthroughs go. Code, drafts and held comments stay."
            return [*wrap([(question, "bold")], width), *wrap([(detail, "dim")], width)]

        state.dialog = Sheet(
            "Share", draw, [Choice("y", "share", lambda: _transfer(state, "push"))]
        )

    state.later(find, confirm, lane="files", holds_keys=True)


def _transfer(state: State, direction: Literal["fetch", "push"]) -> None:
    tab = state.tab
    session = tab.review.session if tab.review else tab.session

    def progress(line: str) -> None:
        state.post(lambda: setattr(state, "busy", line if state.busy else ""))

    def run() -> "Transfer":
        from gitreview.actions import sharing

        work = sharing.fetch if direction == "fetch" else sharing.push
        return work(session.renewed(), watch=sharing.Watch(progress=progress))

    def done(transfer: "Transfer") -> None:
        state.busy = ""
        tab.go_stale(code=True)
        said = [
            f"Shared {counted(transfer.sent, 'update')} through {transfer.remote}."
            * bool(transfer.sent),
            f"Fetched {counted(transfer.received, 'update')}." * bool(transfer.received),
        ]
        state.say(" ".join(filter(None, said)) or f"Up to date with {transfer.remote}.")

    state.busy = "fetching reviews…" if direction == "fetch" else "sharing…"
    state.later(run, done, lane="network")
