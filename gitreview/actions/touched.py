"""A session with one file read again, which is quick however large the diff is."""

from msgspec.structs import replace

from gitreview.actions.session import Session
from gitreview.diff.patch import count_changes


def reread(session: Session, path: str) -> Session | None:
    """For showing until a renewed session is ready. None unless only the file's text changed."""
    change = session.diff.by_path.get(path)
    fresh = Session(
        session.store, session.target, session.address, view=session.view, bases=session.bases
    )
    entry = fresh.diff.entries("new", [path]).get(path)
    if not (change and entry) or entry.mode != change.mode or change.binary:
        return None
    change, blobs = replace(change, blob=entry.blob), (change.blob, change.old_blob)
    if entry.blob in blobs or not (hunks := fresh.diff.hunks(change)):
        return None
    added, removed = count_changes(hunks)
    change = replace(change, added=added, removed=removed)
    fresh.diff.continue_from(session.diff, change)
    return fresh
