from contextlib import closing

from gitreview.actions.anchoring import Selection
from gitreview.actions.pull_requests import drafts
from gitreview.actions.session import Address, open_session

PR = ("--review", "pr:1")


def session_in(repo, view="pr:1", voice="reviewer"):
    return closing(open_session(Address(repo=str(repo.path), view=view), voice))


def write_drafts(repo, *entries, view="pr:1"):
    """Each entry is a body, then perhaps a file, start, end and side. Returns their ids."""
    with session_in(repo, view) as session:
        return [drafts.add(session, body, Selection(*on) if on else None) for body, *on in entries]


def held(repo, view="pr:1"):
    with session_in(repo, view) as session:
        return [draft.body for draft in drafts.held(session)]


def posted(pull):
    """What everybody can see of mine, each as (text, path, side, start, end)."""
    return sorted((comment.text, *comment.place) for comment in pull.my_comments)


def texts(pull):
    return sorted(comment.text for comment in pull.my_comments)


def verdicts(pull):
    return [(review.state, review.text) for review in pull.my_reviews]
