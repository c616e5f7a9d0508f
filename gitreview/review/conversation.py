"""The events of a conversation. `threads` folds them.

A *wording* is the id of a turn, or of the edit that last reworded it. An event that retires
others names their wordings, so whatever its writer had not seen stays open.
"""

from gitreview.review.events import Event, Said
from gitreview.review.values import Anchor, Body, Id, Label, Name


class Comment(Said, frozen=True, tag="comment"):
    """Starts a thread, which takes its id. With no anchor it is on the review as a whole."""

    body: Body
    view: Name
    batch: Id
    anchor: Anchor | None = None
    hold: bool = False  # releasing it stores the same id again, without this
    withheld: bool = False  # a copy without its body, which was reworded before it was shared
    by_agent: bool = False  # the agent wrote it for the reviewer to send
    theirs: bool = False  # an aside about someone else's pull request
    draft: Label | None = None  # the draft that it asks the agent to reword
    remark: Label | None = None  # the pull request's thread that it hands on
    stop: bool = False  # a walkthrough's stop or note, made by the fold and never stored


class Reply(Said, frozen=True, tag="reply"):
    body: Body
    thread: Id
    to: Id
    batch: Id
    hold: bool = False
    withheld: bool = False
    by_agent: bool = False


class Answer(Said, frozen=True, tag="answer"):
    """With no body it only says that the work is done."""

    body: Body
    thread: Id
    retires: list[Id]
    asks: bool = False
    withheld: bool = False


class Edit(Said, frozen=True, tag="edit"):
    body: Body
    thread: Id
    turn: Id
    quiet: bool = False  # it does not ask for another answer
    withheld: bool = False


class Settle(Said, frozen=True, tag="settle"):
    thread: Id
    retires: list[Id]


class Reopen(Said, frozen=True, tag="reopen"):
    thread: Id
    retires: list[Id]  # settles


class Remove(Said, frozen=True, tag="remove"):
    """Removing a thread's first turn removes the thread."""

    thread: Id
    turn: Id


class Restore(Said, frozen=True, tag="restore"):
    thread: Id
    retires: list[Id]  # removals


class Accept(Event, frozen=True, tag="accept"):
    """I hand these wordings, which are someone else's, to my agent."""

    thread: Id
    wordings: list[Id]


class Read(Event, frozen=True, tag="read"):
    wordings: list[Id]


Spoken = Comment | Reply | Answer
InThread = Reply | Answer | Edit | Settle | Reopen | Remove | Restore | Accept
KINDS = (Comment, Reply, Answer, Edit, Settle, Reopen, Remove, Restore, Accept, Read)
