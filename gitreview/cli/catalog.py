"""The catalog that the commands run on, and that `describe`, `--help` and the schemas come from."""

import importlib
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, Literal, TypeVar

from msgspec import Struct

from gitreview.actions.session import Address, Session, Store, locate, open_store
from gitreview.actions.views import SPELLINGS
from gitreview.review.values import Voice

Handler = TypeVar("Handler", bound=Callable[..., object])
Group = Literal["read", "comment", "answer", "pull request", "share", "set up"]
Addresses = Literal["review", "repository", "nothing"]
Safety = Literal["read", "write", "send"]

# Each first word, and the modules under `commands` that declare it. Only those are imported.
NOUNS = {
    "branch": ["branch"],
    "base": ["branch"],
    "diff": ["review"],
    "file": ["review"],
    "review": ["viewer", "review", "gate"],
    "comment": ["comment"],
    "layers": ["layers"],
    "draft": ["draft"],
    "remark": ["remark"],
    "pr": ["pr"],
    "share": ["share"],
    "store": ["store"],
    "config": ["config"],
    "init": ["setup"],
    "skill": ["setup"],
    "hook": ["setup", "share"],
    "mcp": ["mcp"],
    "describe": ["describe"],
    "upgrade": ["upgrade"],
    "demo": ["demo"],
}


class Option(Struct, frozen=True):
    """`name` is a ref or a path in the repository; `body` is text, or `-` for standard input."""

    name: str
    about: str
    kind: Literal["text", "name", "body", "path", "number", "flag"] = "text"
    required: bool = False
    choices: tuple[str, ...] = ()
    between: tuple[int, int] | None = None
    value: str | None = None  # what --help calls it
    parameter: str | None = None  # the handler's name for it, where that differs


class Command(Struct, frozen=True, kw_only=True):
    name: str
    about: str
    group: Group
    example: str
    run: Callable[..., object]
    options: Sequence[Option]
    addresses: Addresses
    safety: Safety
    voice: Voice
    key: str | None
    payload: Any
    spread: bool

    @property
    def schema(self) -> str:
        return "envelopes/" + self.name.replace(" ", "-")

    @property
    def all_options(self) -> list[Option]:
        own = {option.name for option in self.options}
        common = [*_ADDRESSING[self.addresses], *([FIELDS] if self.key else [])]
        return [*self.options, *(option for option in common if option.name not in own)]


class Call:
    """What a handler gets besides its own options."""

    def __init__(self, address: Address, voice: Voice) -> None:
        self.address, self.voice = address, voice

    @cached_property
    def store(self) -> Store:
        return open_store(self.address)

    @cached_property
    def session(self) -> Session:
        return locate(self.store, self.address, self.voice)

    def close(self) -> None:
        if "store" in self.__dict__:
            self.store.close()


FIELDS = Option("fields", "Keep only these fields, separated by commas", value="A,B")
_REPOSITORY = [
    Option("repo", "Any folder of the repository (default: this one)", "path"),
    Option("worktree", "Any folder of the branch's worktree", "path"),
    Option("as", "Who is speaking (also ADIFF_VOICE)", choices=("reviewer", "agent")),
]
_ADDRESSING: dict[Addresses, list[Option]] = {
    "nothing": [],
    "repository": _REPOSITORY,
    "review": [
        *_REPOSITORY[:2],
        Option("branch", "The branch, as `branch list` names it", "name", value="NAME"),
        Option("base", "Compare with this ref, or `auto`, this once", "name", value="REF"),
        Option("review", f"The view: {SPELLINGS}", "name", value="VIEW"),
        *_REPOSITORY[2:],
    ],
}
_declared: list[Command] = []


def command(
    name: str,
    about: str,
    *options: Option,
    group: Group,
    example: str = "",
    key: str | None = None,
    payload: Any = None,
    spread: bool = False,
    addresses: Addresses = "review",
    safety: Safety = "read",
    voice: Voice = "reviewer",
) -> Callable[[Handler], Handler]:
    """Declare a command. Its handler gets a `Call` and its options, and returns a `payload`.

    That goes under `key`, or with `spread` its fields are the envelope's own. A handler that
    returns None has printed for itself. `example` is what follows the command's name.
    """

    def declare(run: Handler) -> Handler:
        declared = Command(
            name=name,
            about=about,
            group=group,
            example=f"adiff {name} {example}".strip(),
            run=run,
            options=options,
            addresses=addresses,
            safety=safety,
            voice=voice,
            key=key,
            payload=payload,
            spread=spread,
        )
        _declared.append(declared)
        return run

    return declare


def find(name: str) -> Command | None:
    """Imports no more modules than it takes."""
    modules = NOUNS.get(name.partition(" ")[0], ())
    return next((found for each in modules for found in _in(each) if found.name == name), None)


def has_verbs(noun: str) -> bool:
    return noun in NOUNS and all(found.name != noun for found in _in(NOUNS[noun][0]))


def commands_of(noun: str) -> dict[str, Command]:
    declared = (found for module in NOUNS.get(noun, ()) for found in _in(module))
    return {found.name: found for found in declared if found.name.partition(" ")[0] == noun}


def _in(module: str) -> list[Command]:
    name = importlib.import_module(f"gitreview.cli.commands.{module}").__name__
    return [found for found in _declared if found.run.__module__ == name]


def all_commands() -> dict[str, Command]:
    return {name: found for noun in NOUNS for name, found in commands_of(noun).items()}
