"""The JSON Schemas in `schemas/`: checking values against them, and making them from types."""

import contextlib
import functools
import importlib
import json
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from gitreview.forked import Forked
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


def _first_violation(name: str, value: Any) -> str | None:
    error = next(iter(_validator(name).iter_errors(value)), None)
    return None if error is None else f"{error.json_path}: {error.message[-300:]}"


_check: Callable[[str, Any], str | None] = _first_violation


def violation(name: str, value: Any) -> str | None:
    """Where and how the value breaks the schema, if it does."""
    return _check(name, value)


def validate_on_another_core() -> None:
    """Importing jsonschema takes as long as all else that a short command does, so overlap them."""
    global _check
    with contextlib.suppress(OSError):
        _check = Forked(lambda: importlib.import_module("jsonschema"), _first_violation)


def schema_of(kind: Any, *, is_output: bool = False) -> Schema:
    """A type's schema, without `$ref` or `anyOf` where it can be: they validate five times slower.

    In an output every field that is always printed is required, and no other is allowed.
    """
    import msgspec

    generated = msgspec.json.schema(kind)
    definitions = generated.pop("$defs", {})

    def flat(node: Schema) -> Schema:
        if "$ref" in node:
            defined = definitions[node["$ref"].rpartition("/")[2]]
            return flat({**defined, **{k: v for k, v in node.items() if k != "$ref"}})
        node = {key: value for key, value in node.items() if key != "title"}
        if "anyOf" in node:
            choices = [flat(choice) for choice in node.pop("anyOf")]
            return {**node, **_either(choices)}
        for key in ("items", "additionalProperties"):
            if isinstance(node.get(key), dict):
                node[key] = flat(node[key])
        if "properties" in node:
            node["properties"] = {name: flat(each) for name, each in node["properties"].items()}
            if is_output:
                printed = [n for n, each in node["properties"].items() if "default" in each]
                node["required"] = [*node.get("required", []), *printed]
                node["additionalProperties"] = False
                for name in printed:
                    del node["properties"][name]["default"]
        return node

    return flat(generated)


def _either(choices: list[Schema]) -> Schema:
    others = [choice for choice in choices if choice != {"type": "null"}]
    if len(others) == 1 and "enum" in others[0]:
        return {"enum": [*others[0]["enum"], None]}
    if len(others) == 1 and "type" in others[0]:
        return {**others[0], "type": [others[0]["type"], "null"]}
    return {"anyOf": choices}
