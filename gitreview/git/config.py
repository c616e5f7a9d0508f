"""Git's configuration, read once."""

import os
from functools import cached_property

from gitreview.review.values import Author
from gitreview.text import name_text

LIST = ("config", "--null", "--list")


class Config:
    """Keys are spelt as git lists them: section and variable in lower case."""

    def __init__(self, listing: bytes) -> None:
        self.values: dict[str, list[str]] = {}
        for entry in listing.split(b"\0")[:-1]:
            key, has_value, value = entry.partition(b"\n")
            text = name_text(value) if has_value else "true"
            self.values.setdefault(name_text(key), []).append(text)

    def get(self, key: str) -> str | None:
        values = self.values.get(key)
        return values[-1] if values else None

    def subsections(self, section: str, variable: str) -> dict[str, str]:
        """The value of `section.<name>.variable` for each name that has one."""
        prefix, suffix = section + ".", "." + variable
        return {
            key[len(prefix) : -len(suffix)]: values[-1]
            for key, values in self.values.items()
            if key.startswith(prefix) and key.endswith(suffix) and key.count(".") > 1
        }

    @cached_property
    def remotes(self) -> list[str]:
        """Their names, `origin` first."""
        return sorted(self.subsections("remote", "url"), key=lambda name: name != "origin")

    @property
    def author(self) -> Author:
        def setting(part: str, last_resort: str) -> str:
            value = os.environ.get(f"GIT_AUTHOR_{part.upper()}")
            value = value or self.get(f"author.{part}") or self.get(f"user.{part}")
            return name_text(os.fsencode(value or os.environ.get(last_resort, "")))[:200]

        return Author(setting("name", "USER"), setting("email", "EMAIL"))
