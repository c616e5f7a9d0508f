"""Sharing reviews through a remote. Nothing here prints, or prompts unless `watch` allows it."""

from collections import Counter
from collections.abc import Mapping, Sequence

from msgspec import Struct

from gitreview.actions import lineage
from gitreview.actions.session import Session
from gitreview.errors import BadOption, ShareFailed, nearest, pasteable
from gitreview.git.checkouts import DETACHED
from gitreview.git.repository import REMOTES, Repository
from gitreview.git.transport import Link
from gitreview.git.transport import Watch as Watch
from gitreview.review.branch import Named
from gitreview.store import fetching, pushing
from gitreview.store.layout import KEPT, Place, fetched_places, fetched_under, review_key
from gitreview.store.logs import Log

_UNWATCHED = Watch()


class Moved(Struct):
    branch: str
    sent: int
    received: int


class Transfer(Struct):
    """Counts of events."""

    remote: str
    sent: int
    received: int
    reviews: list[Moved]


class Unshared(Struct):
    branch: str
    outgoing: int
    incoming: int


class Status(Struct):
    remote: str
    enabled: bool
    branch: str | None  # None where it covers them all
    outgoing: int
    incoming: int
    reviews: list[Unshared]


def remote_for(session: Session, named: str | None = None) -> str:
    """The one that is named, else where the branch is pushed, else `origin` or the only one."""
    config, branch = session.repo.config, session.target.name
    remotes, ref = config.remotes, session.target.ref or ""
    if named is None and remotes:
        settings = (f"branch.{branch}.pushremote", "remote.pushdefault", f"branch.{branch}.remote")
        holders = (remote for remote in remotes if ref == f"{REMOTES}{remote}/{branch}")
        choices = [*map(config.get, settings), *holders, remotes[0]]
        return next(choice for choice in choices if choice is not None and choice in remotes)
    if named is not None and named in remotes:
        return named
    listing = pasteable("git", "-C", session.repo.folder, "remote", "--verbose")
    if named is None:
        raise ShareFailed(
            "This repository has no remote to share through.",
            f"Add one with git's `remote add`. {listing} lists them.",
        )
    raise BadOption(
        f"There is no remote called {named}.",
        f"Run {listing} for their names.",
        known=nearest(named, remotes),
    )


def our_refspecs(repo: Repository, remote: str) -> list[str]:
    return list(filter(fetched_under, repo.config.values.get(f"remote.{remote}.fetch", ())))


def is_enabled(repo: Repository, remote: str) -> bool:
    return bool(our_refspecs(repo, remote))


def fetch(session: Session, remote: str | None = None, *, watch: Watch = _UNWATCHED) -> Transfer:
    """Every review that the remote has, and none of its code."""
    link = Link(session.repo, remote_for(session, remote), watch)
    return _transfer(session, link.remote, Counter(), fetching.fetch(session.store, link))


def push(
    session: Session,
    remote: str | None = None,
    *,
    everything: bool = False,
    watch: Watch = _UNWATCHED,
) -> Transfer:
    """This review, or with `everything` those of all the branches that the remote has."""
    session.require_reviewer("share a review")
    remote = remote_for(session, remote)
    if everything:
        return push_reviews(session, _of_remote_branches(session, remote, watch), remote, watch)
    if session.name.startswith(DETACHED):
        raise BadOption(
            "A detached HEAD has no name by which another clone could find its review.",
            "Name a branch with --branch.",
        )
    return push_reviews(session, [session], remote, watch)


def push_reviews(
    session: Session, reviews: Sequence[Session], remote: str, watch: Watch
) -> Transfer:
    for each in reviews:
        lineage.catch_up(each)
    archived = {each.key: each.review.archived for each in reviews}
    pushed = pushing.push(session.store, Link(session.repo, remote, watch), archived)
    return _transfer(session, remote, pushed.sent, pushed.received)


def unshared(session: Session, remote: str | None = None) -> int | None:
    """What a push would send, as of the last fetch. None where this review is not being shared."""
    if not session.repo.config.remotes:
        return None
    remote = remote_for(session, remote)
    theirs = session.store.logs.read(fetched_places(session.key, [remote]))
    in_use = is_enabled(session.repo, remote) or any(log.tip for log in theirs)
    return _outgoing(session, theirs) if in_use else None


def status(
    session: Session,
    remote: str | None = None,
    *,
    everything: bool = False,
    watch: Watch = _UNWATCHED,
) -> Status:
    """Asks the remote, and writes nothing."""
    from gitreview.actions.reviews import stored_sessions

    store, link = session.store, Link(session.repo, remote_for(session, remote), watch)
    known = store.logs.all_places()
    tips = fetching.peek(store, link, known, None if everything else session.key)
    here = {each.key: each for each in (stored_sessions(store) if everything else [session])}
    reviews = []
    for key in dict.fromkeys([*here, *(place.key for place in tips)]):
        theirs = [store.logs.at(p, tips.get(p)) for p in fetched_places(key, [link.remote])]
        if key in here:
            ours = here[key].loaded.logs
            item = Unshared(
                here[key].name, _outgoing(here[key], theirs), fetching.news(ours, theirs)
            )
        else:
            item = Unshared(_name_in(theirs, key), 0, fetching.news([], theirs))
        if item.outgoing or item.incoming:
            reviews.append(item)
    outgoing, incoming = sum(r.outgoing for r in reviews), sum(r.incoming for r in reviews)
    enabled, branch = is_enabled(session.repo, link.remote), None if everything else session.name
    return Status(link.remote, enabled, branch, outgoing, incoming, reviews)


def remote_branches(session: Session, remote: str, watch: Watch, name: str = "*") -> set[str]:
    listed = Link(session.repo, remote, watch).push_links()[0].list_refs("refs/heads/" + name)
    return {ref.removeprefix("refs/heads/") for ref in listed}


def _of_remote_branches(session: Session, remote: str, watch: Watch) -> list[Session]:
    from gitreview.actions.reviews import stored_sessions

    wanted = remote_branches(session, remote, watch) - {session.bases.default_branch}
    return [each for each in stored_sessions(session.store) if each.name in wanted]


def _outgoing(session: Session, theirs: list[Log]) -> int:
    own = [
        log
        for log in session.loaded.logs
        if log.place.home != "private" and log.place.remote in (None, KEPT)
    ]
    return pushing.parcel(session.store, own, theirs, session.review.archived).events.total()


def _transfer(
    session: Session, remote: str, sent: Mapping[str, int], received: Mapping[str, int]
) -> Transfer:
    session.reload_review()
    logs = session.store.logs
    reviews = [
        Moved(_name_in(logs.read([Place(key, "state")]), key), out, into)
        for key in dict.fromkeys([*sent, *received])
        if (out := sent.get(key, 0)) + (into := received.get(key, 0))
    ]
    return Transfer(remote, sum(sent.values()), sum(received.values()), reviews)


def _name_in(logs: list[Log], key: str) -> str:
    names = (event.name for log in logs for event in log.events() if isinstance(event, Named))
    return next((name for name in names if review_key(name) == key), key)
