"""Keeping the store small, and moving a review from one key to another."""

import os
import subprocess

from gitreview.review import codec
from gitreview.review.branch import Bound
from gitreview.review.events import Home
from gitreview.store import layout
from gitreview.store.layout import Place
from gitreview.store.store import Store

# With several threads, each that takes a part of a note's versions stores one of them whole.
_PACK = (
    *("pack-objects", "-q", "--revs", "--unpacked", "--non-empty", "--delta-base-offset"),
    "--threads=1",
)


def pack_and_maintain(store: Store, key: str) -> None:
    """Each write stores its note whole, so only packing keeps the disk in step with the text.

    A failure here costs space and nothing else, so it is not reported.
    """
    by_repository: list[list[Home]] = [["notes", "state"], ["private"]]
    for homes in by_repository:
        tips = [tip for home in homes if (tip := store.logs.tip(Place(key, home)))]
        if not tips:
            continue
        git, git_dir = store.logs.git(homes[0]), store.logs.git_dir(homes[0])
        into = os.path.join(git_dir, "objects", "pack", "pack")
        git.start(*_PACK, into, stdin="\n".join([*tips, ""]).encode()).result()
        git.start("prune-packed", "-q").result()
        if store.repo.config.get("maintenance.auto") != "false":
            # Git detaches from this when there is work to do.
            quiet = subprocess.DEVNULL
            git.spawn(
                "gc", "--auto", "--quiet", stdout=quiet, stderr=quiet, own_session=True
            ).wait()


def retire_key(store: Store, key: str) -> None:
    """Under the lock, drop refs whose events are now stored under another key.

    The record that this clone knew the name stays, so that fetched copies of the old review are
    not taken for those of a new branch with that name.
    """
    for log in store.logs.read(layout.own_places(key)):
        if log.tip:
            writer = store.writer(log.place.home)
            kept = b"".join(codec.encode(e) + b"\n" for e in log.events() if isinstance(e, Bound))
            files = {layout.file_for_clock(0): writer.blob(kept)} if kept else {}
            replace_ref(
                store,
                log.place,
                log.tip,
                writer.commit_files(log.place, files, None, None) if files else None,
            )


def replace_ref(store: Store, place: Place, old: str | None, new: str | None) -> None:
    """Under the lock. A ref that git has moved meanwhile is left as it is."""
    writer = store.writer(place.home)
    writer.persistently(lambda: writer.swap(place.ref, old, new) or store.logs.tip(place) != old)
