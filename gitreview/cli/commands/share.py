import contextlib
import os
import sys
from collections.abc import Iterator

import click

from gitreview.actions import share_hook, sharing
from gitreview.actions.share_hook import Switched
from gitreview.actions.sharing import Status, Transfer, Watch
from gitreview.cli.catalog import Call, Option, command
from gitreview.errors import as_review_error
from gitreview.text import visible

_REMOTE = Option("remote", "The remote (default: the branch's own)", "name", value="NAME")
_ERASE_LINE = "\r\x1b[K"


@contextlib.contextmanager
def _watched(call: Call) -> Iterator[Watch]:
    """A person at a terminal sees progress and can be asked for a password. Nobody else is."""
    if call.voice == "agent" or not os.isatty(2):
        yield Watch()
        return
    try:
        yield Watch(lambda line: click.echo(_ERASE_LINE + line[:79], nl=False, err=True), True)
    finally:
        click.echo(_ERASE_LINE, nl=False, err=True)


@command(
    "share enable",
    "Make plain `git fetch` and `git push` carry reviews",
    _REMOTE,
    group="share",
    key="share",
    payload=Switched,
    safety="write",
)
def enable(call: Call, remote: str | None) -> Switched:
    return share_hook.enable(call.session, remote)


@command(
    "share disable",
    "Undo `share enable`",
    Option("remote", "Only for this remote", "name", value="NAME"),
    group="share",
    key="share",
    payload=Switched,
    safety="write",
)
def disable(call: Call, remote: str | None) -> Switched:
    return share_hook.disable(call.session, remote)


@command(
    "share status",
    "Ask the remote what is unshared, each way",
    _REMOTE,
    Option("all", "For every review, not only this one", "flag", parameter="everything"),
    group="share",
    key="share",
    payload=Status,
)
def status(call: Call, remote: str | None, everything: bool) -> Status:
    with _watched(call) as watch:
        return sharing.status(call.session, remote, everything=everything, watch=watch)


@command(
    "share push",
    "Send this review to the remote",
    _REMOTE,
    Option("all", "Those of all its branches but the default", "flag", parameter="everything"),
    group="share",
    key="share",
    payload=Transfer,
    safety="send",
)
def push(call: Call, remote: str | None, everything: bool) -> Transfer:
    with _watched(call) as watch:
        return sharing.push(call.session, remote, everything=everything, watch=watch)


@command(
    "share fetch",
    "Bring in every review that the remote has",
    _REMOTE,
    group="share",
    key="share",
    payload=Transfer,
    safety="write",
)
def fetch(call: Call, remote: str | None) -> Transfer:
    with _watched(call) as watch:
        return sharing.fetch(call.session, remote, watch=watch)


@command(
    "hook pre-push",
    "For git's hook: share the reviews of the branches being pushed",
    Option("remote", "The remote being pushed to", "name", required=True, value="NAME"),
    group="share",
    example="--remote origin",
    addresses="nothing",
    safety="send",
)
def before_push(call: Call, remote: str) -> None:
    try:
        with _watched(call) as watch:
            moved = share_hook.before_push(call.session, remote, sys.stdin.buffer.read(), watch)
    except Exception as raised:
        error = as_review_error(raised)
        said = [f"the review was not shared. {error.message} {error.suggestion}"]
    else:
        said = [f"shared the review of {each.branch}" for each in moved.reviews] if moved else []
    for line in said:
        click.echo(visible(f"adiff: {line}"), err=True)
