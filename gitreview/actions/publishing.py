"""Publishing a walkthrough, in either spelling: as stops with anchors, or as a layers document."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from gitreview import limits
from gitreview.actions import comments, walkthroughs
from gitreview.actions.anchoring import checked_body
from gitreview.actions.claims import Claims, NoSuchFile, Unreal
from gitreview.actions.pull_requests.pull_names import is_theirs
from gitreview.actions.session import Session
from gitreview.errors import BadOption, MalformedLayers, TooLarge
from gitreview.git.diffs import tree_files
from gitreview.git.worktree import store_scratch
from gitreview.review.layers import Claim, Document, label
from gitreview.review.walkthroughs import VIEW_PREFIX, Note, Span, Stop, Walkthrough
from gitreview.store.store import Writing, new_id

_PROBLEMS_NAMED = 10


class NoteRequest(Struct, frozen=True):
    body: str
    anchor: str | None = None  # in the stop's own file; by default the stop's lines
    id: str | None = None


class StopRequest(Struct, frozen=True):
    title: str
    body: str = ""
    anchor: str | None = None  # path, path:N, path:A-B or path#symbol
    id: str | None = None
    notes: list[NoteRequest] = []
    more_anchors: list[str] = []  # further code that the same decision changed


class Publication(Struct, frozen=True):
    walkthrough: Walkthrough
    receipts: list[str]  # what each anchor was found to be
    session: Session  # in the view that it describes


class _Wanted(Struct, frozen=True):
    """A stop in either spelling, before its claims are checked."""

    label: str
    id: str | None
    title: str
    parts: list[str | Claim]
    notes: list[tuple[NoteRequest, Claim | None]] = []


class _Front(Struct, frozen=True):
    title: str
    summary: str
    skipped: str


def publish(
    session: Session,
    stops: Sequence[StopRequest],
    *,
    title: str = "",
    summary: str = "",
    skipped: str = "",
    id: str | None = None,
) -> Publication:
    """A new walkthrough, or with `id` a revision. Every anchor must name something real."""
    _check_count(len(stops), limits.STOPS, "The walkthrough", "stops")
    anchors = sum(1 + len(stop.more_anchors) + len(stop.notes) for stop in stops)
    _check_count(anchors, limits.WALKTHROUGH_SPANS, "The walkthrough", "anchors")
    session = _subject(session)
    claims = Claims(session)
    wanted = [
        _Wanted(
            label("Stop", number, stop.title),
            stop.id,
            stop.title,
            [stop.body, *map(claims.parse, filter(None, [stop.anchor, *stop.more_anchors]))],
            [(note, claims.parse(note.anchor) if note.anchor else None) for note in stop.notes],
        )
        for number, stop in enumerate(stops, 1)
    ]
    front = _Front(title, summary, skipped)
    return _publish(session, claims, wanted, front, id or None, as_layers=False)


def set_layers(
    session: Session, document: Document, *, id: str | None = None, new: bool = False
) -> Publication:
    """Revises my walkthrough of this view, where a layer keeps its thread by its id or title.

    A claim on a file that does not exist is kept, and reported as vanished.
    """
    if id is not None and new:
        raise BadOption("--id revises a walkthrough, and --new starts one.", "Give one of them.")
    if id is None and not new:
        name, me = session.view.name, session.review.me
        mine = (w for w in walkthroughs.published(session) if me.wrote(w))
        id = next(
            (w.walkthrough for w in mine if name in (w.view, walkthroughs.view_name(w))), None
        )
    session = _subject(session)
    wanted = [
        _Wanted(label("Layer", number, layer.title), layer.id, layer.title, layer.parts)
        for number, layer in enumerate(document.layers, 1)
    ]
    front = _Front(document.title or "", document.summary or "", document.skipped or "")
    return _publish(session, Claims(session), wanted, front, id, as_layers=True)


def _subject(session: Session) -> Session:
    """From a walkthrough's own view, what that walkthrough describes."""
    if not session.view.name.startswith(VIEW_PREFIX):
        return session
    return walkthroughs.described(session, walkthroughs.find(session, session.view.name)) or session


def _publish(
    session: Session,
    claims: Claims,
    wanted: list[_Wanted],
    front: _Front,
    id: str | None,
    *,
    as_layers: bool,
) -> Publication:
    _check_sizes(wanted, front)
    if id is not None:
        walkthroughs.find(session, id)
    stops = _hung(session, _checked_stops(claims, wanted, as_layers), required=not as_layers)
    view = session.view.name
    if view.startswith(VIEW_PREFIX):
        view = walkthroughs.find(session, view).view
    files, spans = session.diff.files, [span for stop in stops for span in stop.all_spans]
    changes = store_scratch(session.repo, walkthroughs.list_changes(files))
    uncommitted = _shows_uncommitted(session, spans)

    def plan(writing: Writing) -> Walkthrough:
        before = None if id is None else walkthroughs.find(session, id, writing.review)
        if before and not writing.review.me.wrote(before):
            raise BadOption(
                f"Only {before.author.name or 'its author'} can revise {before.walkthrough}.",
                "Leave the id out to publish a walkthrough of your own.",
            )
        revision = Walkthrough(
            **writing.stamp(),
            walkthrough=before.walkthrough if before else new_id(),
            version=before.version + 1 if before else 1,
            title=_one_line(front.title) or (before.title if before else _default_title(session)),
            view=view,
            commit=session.view.head,
            base=session.diff.base.commit,
            changes=changes,
            stops=_identified(stops, wanted, before, by_title=as_layers),
            summary=_text(front.summary),
            skipped=_text(front.skipped),
            uncommitted=uncommitted,
        )
        was_private = before is not None and before.id in writing.review.private
        writing.add(revision, private=was_private or is_theirs(session))
        writing.pin(changes, *(span.blob for span in spans))
        writing.pin(*(blob for file in files for blob in (file.old_blob, file.blob)))
        return revision

    return Publication(session.write(plan), claims.receipts, session)


def _check_sizes(wanted: list[_Wanted], front: _Front) -> None:
    _check_count(len(wanted), limits.STOPS, "The walkthrough", "stops")
    claimed = sum(isinstance(part, Claim) for stop in wanted for part in stop.parts)
    _check_count(claimed, limits.WALKTHROUGH_SPANS, "The walkthrough", "spans")
    titles = [("The title", front.title), *((f"{s.label}'s title", s.title) for s in wanted)]
    texts = [("The summary", front.summary), ("What was skipped", front.skipped)]
    for stop in wanted:
        _check_count(len(stop.notes), limits.STOP_NOTES, stop.label, "notes")
        texts.append((stop.label, "".join(part for part in stop.parts if isinstance(part, str))))
        texts += [
            (f"{stop.label}'s note {n}", note.body) for n, (note, _) in enumerate(stop.notes, 1)
        ]
    for group, most in ((titles, limits.TITLE_CHARACTERS), (texts, limits.STOP_CHARACTERS)):
        for subject, text in group:
            _check_count(len(text), most, subject, "characters")
    total = sum(len(text) for _, text in [*titles, *texts])
    _check_count(total, limits.WALKTHROUGH_CHARACTERS, "The walkthrough", "characters in all")


def _check_count(count: int, most: int, subject: str, unit: str) -> None:
    if count > most:
        raise TooLarge(
            f"{subject} has {count:,} {unit}, and the limit is {most:,}.",
            "Nothing was stored. Keep to one short stop for each real decision, and publish again.",
        )


def _checked_stops(claims: Claims, wanted: list[_Wanted], as_layers: bool) -> list[Stop]:
    """Their ids are still empty. One refusal names every problem, so that one retry is enough."""
    claims.look_up(part.path for stop in wanted for part in stop.parts if isinstance(part, Claim))
    problems = [] if wanted else ["There are no stops; give at least one"]
    stops = []
    for stop in wanted:
        try:
            stops.append(_checked_stop(claims, stop, as_layers))
        except Unreal as problem:
            problems.append(f"{stop.label}: {problem}")
    _refuse(problems)
    return stops


def _checked_stop(claims: Claims, wanted: _Wanted, may_vanish: bool) -> Stop:
    stop = Stop("", _one_line(wanted.title), [], [], missing=[])
    if not stop.title:
        raise Unreal("it needs a title")
    for part in wanted.parts:
        try:
            if block := _text(part) if isinstance(part, str) else claims.span(part):
                stop.blocks.append(block)
        except NoSuchFile as absent:
            if not may_vanish:
                raise
            stop.missing.append(absent.path)
    for number, (note, claim) in enumerate(wanted.notes, 1):
        if not (body := _text(note.body)):
            raise Unreal(f"its note {number} says nothing")
        span = claims.span(claim) if claim else None
        own = [each.path for each in stop.spans or stop.all_spans]
        if span and own and span.path not in own:
            raise Unreal(
                f"its note {number} is on {span.path}, but notes stay in the stop's own file, "
                f"{own[0]}; make it a stop of its own"
            )
        stop.notes.append(Note("", body, span))
    return stop


def _hung(session: Session, stops: list[Stop], *, required: bool) -> list[Stop]:
    """A stop that claims no code hangs on a file, without claiming it."""
    spans = [span for stop in stops for span in stop.all_spans]
    spans += [Claims(session).span(Claim(file.path)) for file in session.diff.files[:1]]
    if not spans:
        _refuse(["No stop has an anchor, and the diff has no file; anchor one"] if required else [])
        return stops

    def file_for(stop: Stop) -> Span:
        span = [*stop.all_spans, *spans][0]
        return Span(span.path, span.side, span.blob)

    return [stop if stop.spans else replace(stop, hangs_on=file_for(stop)) for stop in stops]


def _identified(
    stops: list[Stop], wanted: list[_Wanted], before: Walkthrough | None, *, by_title: bool
) -> list[Stop]:
    earlier = before.stops if before else []
    known = [stop.id for stop in earlier] + [note.id for stop in earlier for note in stop.notes]
    taken: set[str] = set()
    problems: list[str] = []

    def kept(typed: str | None, subject: str) -> str:
        matches = comments.ids_starting(typed or "", known)
        if typed and len(matches) != 1:
            why = (
                "is no id of the last revision"
                if before
                else "is an id, but this walkthrough is new"
            )
            problems.append(f"{subject}: {typed[:40]!r} {why}; leave the id out, and it gets one")
        elif typed and matches[0] in taken:
            problems.append(f"{subject}: the id {matches[0]} is given twice")
        taken.update(matches)
        return matches[0] if matches else ""

    ids = [kept(each.id, each.label) for each in wanted]
    note_ids = [[kept(note.id, each.label) for note, _ in each.notes] for each in wanted]
    _refuse(problems)
    identified = []
    for stop, id, of_notes in zip(stops, ids, note_ids, strict=True):
        if not id and by_title:
            id = next((s.id for s in earlier if s.title == stop.title and s.id not in taken), "")
            taken.add(id)
        notes = [replace(n, id=i or new_id()) for n, i in zip(stop.notes, of_notes, strict=True)]
        identified.append(replace(stop, id=id or new_id(), notes=notes))
    return identified


def _refuse(problems: list[str]) -> None:
    if problems:
        more = len(problems) - _PROBLEMS_NAMED
        named = [*problems[:_PROBLEMS_NAMED], *([f"And {more} more"] if more > 0 else [])]
        raise MalformedLayers(
            ". ".join(named) + ".",
            "Nothing was stored. Fix that and publish again. Paths start at the repository's "
            "root, and lines are those of the new side.",
        )


def _shows_uncommitted(session: Session, spans: list[Span]) -> bool:
    head = session.view.head or session.repo.empty_tree
    if session.diff.has_uncommitted():
        return True
    beside = {span.path for span in spans} - session.diff.by_path.keys()
    return len(tree_files(session.repo.git, head, beside)) < len(beside)


def _default_title(session: Session) -> str:
    return f"Walkthrough of {session.target.name}"[: limits.TITLE_CHARACTERS]


def _text(typed: str) -> str:
    return checked_body(typed, may_be_empty=True)


def _one_line(typed: str) -> str:
    return " ".join(_text(typed).split())
