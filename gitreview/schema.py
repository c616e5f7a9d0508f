"""Checking values against the JSON Schemas in `schemas/`."""

import functools
import json
from typing import TYPE_CHECKING, Any

from gitreview.resources import bundled

if TYPE_CHECKING:
    from jsonschema.protocols import Validator

Schema = dict[str, Any]


@functools.cache
def load(name: str) -> Schema:
    """`name` is a path under `schemas/`, without `.json`."""
    schema: Schema = json.loads((bundled("schemas") / f"{name}.json").read_bytes())
    return schema


@functools.cache
def _validator(name: str) -> "Validator":
    from jsonschema import Draft202012Validator

    return Draft202012Validator(load(name))


def violation(name: str, value: Any) -> str | None:
    """Where and how the value breaks the schema, if it does."""
    error = next(iter(_validator(name).iter_errors(value)), None)
    return None if error is None else f"{error.json_path}: {error.message[-300:]}"
