"""All the reviews of a repository, and putting one away."""

from msgspec import Struct

from gitreview.actions import lineage
from gitreview.actions.branches import branch_sessions
from gitreview.actions.listing import ThreadCounts, count_threads, source_of
from gitreview.actions.session import Address, Session
from gitreview.git.checkouts import Target
from gitreview.review import walkthroughs
from gitreview.review.branch import Archive, Named, SetBase, Theirs, Unarchive
from gitreview.review.fold import Review
from gitreview.review.threads import Thread
from gitreview.store import binding
from gitreview.store.layout import review_key
from gitreview.store.store import Store, Writing


class ViewCounts(Struct):
    source: str
    threads: ThreadCounts


class WalkthroughTitle(Struct):
    id: str
    title: str
    stops: int
    at: str


class ReviewSummary(Struct):
    branch: str
    key: str
    path: str | None
    archived: bool
    updated: str
    threads: ThreadCounts
    views: list[ViewCounts]
    walkthroughs: list[WalkthroughTitle]


def stored_sessions(store: Store) -> list[Session]:
    """A session for each stored review. Its target has no head where the branch is gone."""
    sessions = [session for session, has_review in branch_sessions(store) if has_review]
    claimed = {session.key for session in sessions}
    claimed.update(filter(None, (binding.former_key(store.repo, s.target) for s in sessions)))
    for key in sorted({place.key for place in store.logs.all_places()} - claimed):
        names = [named.name for named in store.load(store.places(key)).review.of(Named)]
        if name := next((name for name in names if review_key(name) == key), None):
            sessions.append(
                Session(store, Target(name, None), Address(store.repo.folder, branch=name))
            )
    return sessions


def list_reviews(store: Store, *, archived: bool = False) -> list[ReviewSummary]:
    found = [(s, s.review.archive() if archived else s.review) for s in stored_sessions(store)]
    return [
        summarise(session, review, archived) for session, review in found if not review.is_empty
    ]


def summarise(session: Session, review: Review, archived: bool = False) -> ReviewSummary:
    by_view: dict[str, list[Thread]] = {}
    for thread in review.threads:
        by_view.setdefault(source_of(thread.comment.view), []).append(thread)
    return ReviewSummary(
        branch=session.target.name,
        key=session.key,
        path=session.target.worktree,
        archived=archived,
        updated=max((event.at for event in review.events), default=""),
        threads=count_threads(review.threads),
        views=[ViewCounts(view, count_threads(threads)) for view, threads in by_view.items()],
        walkthroughs=[
            WalkthroughTitle(each.walkthrough, each.title, len(each.stops), each.at)
            for each in walkthroughs.current(review.events)
        ],
    )


def archive(session: Session) -> None:
    """Put threads, marks and drafts away, so that the branch's review starts empty."""
    session.require_reviewer("archive a review")

    def plan(writing: Writing) -> None:
        events = writing.review.events
        settings = (SetBase, Theirs)
        lineage.add_archive(writing, [e.id for e in events if not isinstance(e, settings)])

    session.write(plan)


def unarchive(session: Session) -> None:
    session.require_reviewer("bring back an archived review")

    def plan(writing: Writing) -> None:
        if writing.review.archived:
            archives = [event.id for event in writing.review.of(Archive)]
            writing.add(Unarchive(**writing.stamp(), retires=archives))

    session.write(plan)
