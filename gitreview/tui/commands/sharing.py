"""Fetching teammates' reviews, and sharing this one."""

from gitreview.tui.state import State


def fetch(state: State) -> None:
    state.say("Run `adiff share fetch`.")


def push(state: State) -> None:
    state.say("Run `adiff share push`.")
