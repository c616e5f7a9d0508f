"""Every failure that a user can meet. Each front only renders these."""

import shlex
from collections.abc import Iterable
from typing import ClassVar


class ReviewError(Exception):
    """A failure with its remedy. Keyword details become fields of the error envelope."""

    exit_code: ClassVar[int] = 1

    def __init__(
        self, message: str, suggestion: str, *, retriable: bool = False, **details: object
    ) -> None:
        super().__init__(message)
        self.message = message
        self.suggestion = suggestion
        self.retriable = retriable
        self.details = details

    def to_json(self) -> dict[str, object]:
        return {
            "type": type(self).__name__,
            "message": self.message,
            "retriable": self.retriable,
            "suggestion": self.suggestion,
            **self.details,
        }


class Malformed(ReviewError):
    """The request itself is wrong."""

    exit_code = 2


class NotThere(ReviewError):
    """The request names something that does not exist."""

    exit_code = 3


# fmt: off
class UnknownCommand(Malformed): ...
class UnknownOption(Malformed): ...
class MissingOption(Malformed): ...
class BadOption(Malformed): ...
class UnknownField(Malformed): ...
class UnselectableRange(Malformed): ...
class MalformedLayers(Malformed): ...
class TooLarge(Malformed): ...
class ReviewerOnly(Malformed): ...

class NotARepository(NotThere): ...
class UnknownWorktree(NotThere): ...
class UnknownBranch(NotThere): ...
class UnknownBase(NotThere): ...
class UnknownFile(NotThere): ...
class UnknownComment(NotThere): ...
class UnknownDraft(NotThere): ...
class UnknownRemark(NotThere): ...
class UnknownPreference(NotThere): ...
class NoLayers(NotThere): ...
class NothingDrafted(NotThere): ...
class NoPullRequest(NotThere): ...

class StoreUnwritable(ReviewError): ...
class StoreUnreadable(ReviewError): ...
class GitCommandFailed(ReviewError): ...
class FileMoved(ReviewError): ...
class ForgeUnavailable(ReviewError): ...
class PullMoved(ReviewError): ...
class PartlySent(ReviewError): ...
class ShareFailed(ReviewError): ...
class Unexpected(ReviewError): ...
# fmt: on


class NotReady(ReviewError):
    """The review does not pass the gate."""

    exit_code = 4


def as_review_error(error: BaseException) -> ReviewError:
    if isinstance(error, ReviewError):
        return error
    return Unexpected(
        f"{type(error).__name__}: {error}",
        "Run the command again with ADIFF_DEBUG=1 for a traceback, and report it.",
    )


def nearest(wanted: str, choices: Iterable[str], most: int = 8) -> list[str]:
    """The valid values closest to a wrong one, for an error's `known`."""
    import difflib

    return difflib.get_close_matches(wanted[:200], sorted(set(choices)), most, cutoff=0)


def pasteable(*words: str) -> str:
    """A command for a suggestion, quoted so that it runs as shown."""
    return f"`{shlex.join(words)}`"
