"""What every stored event has. Each subject's module declares its own kinds."""

from typing import Annotated, ClassVar, Literal, TypedDict

from msgspec import Meta, Struct

from gitreview.review.values import Author, Id, ObjectId, Voice

Home = Literal["notes", "state", "private"]
FORMAT: Literal[1] = 1


class Event(
    Struct, frozen=True, kw_only=True, tag_field="kind", omit_defaults=True, rename="camel"
):
    # The shared ref that this kind belongs in. Any kind may be kept in the private repository.
    home: ClassVar[Home] = "private"

    v: Literal[1]
    id: Id
    author: Author
    voice: Voice
    clone: Id
    at: Annotated[str, Meta(pattern=r"^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d{1,9})?Z$(?!\n)")]
    clock: Annotated[int, Meta(ge=1, le=2**53 - 1)]


class Said(Event, frozen=True, kw_only=True):
    """Part of the conversation, stored as a note on `commit`."""

    home: ClassVar[Home] = "notes"

    commit: ObjectId | None


class Fact(Event, frozen=True):
    """The rest of what is shared."""

    home: ClassVar[Home] = "state"


class Stamp(TypedDict):
    """The fields of `Event`, as the store fills them in."""

    v: Literal[1]
    id: str
    author: Author
    voice: Voice
    clone: str
    at: str
    clock: int


class Me(Struct, frozen=True):
    """Who is looking."""

    author: Author
    clone: str | None  # None until this clone first writes

    def wrote(self, event: Event) -> bool:
        return event.clone == self.clone or _same_email(event.author, self.author)


def same_person(one: Event, other: Event) -> bool:
    return one.clone == other.clone or _same_email(one.author, other.author)


def _same_email(one: Author, other: Author) -> bool:
    return bool(one.email) and one.email.lower() == other.email.lower()


def kind_of(kind: type[Event]) -> str:
    return str(kind.__struct_config__.tag)
