"""The JSON Schemas in `schemas/`: checking values against them, and making them from types."""

import contextlib
import functools
import json
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

from gitreview.forked import Forked
from gitreview.resources import bundled

if TYPE_CHECKING:
    from jsonschema.protocols import Validator

Schema = dict[str, Any]
_JSON_TYPES = {str: "string", int: "integer", bool: "boolean", type(None): "null"}


@functools.cache
def load(name: str) -> Schema:
    """`name` is a path under `schemas/`, without `.json`."""
    schema: Schema = json.loads((bundled("schemas") / f"{name}.json").read_bytes())
    return schema


@functools.cache
def _validator_class() -> "type[Validator]":
    """Draft 2020-12, less the descent into each plain field: most of a long list's cost."""
    from jsonschema import Draft202012Validator, validators

    def properties(validator: Any, fields: Schema, instance: Any, _: Schema) -> Iterator[Any]:
        for name, field in fields.items() if isinstance(instance, dict) else ():
            if name in instance and not _is_plainly_valid(instance[name], field):
                yield from validator.descend(instance[name], field, path=name, schema_path=name)

    extended: type[Validator] = validators.extend(  # type: ignore[no-untyped-call]
        Draft202012Validator, {"properties": properties}
    )
    return extended


def _is_plainly_valid(value: Any, field: Schema) -> bool:
    if len(field) != 1 or (kind := _JSON_TYPES.get(type(value))) is None:
        return False
    allowed = field.get("type", ())
    if kind == allowed or (isinstance(allowed, list) and kind in allowed):
        return True
    return kind == "string" and value in field.get("enum", ())


@functools.cache
def _validator(name: str) -> "Validator":
    return _validator_class()(load(name))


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
        _check = Forked(_validator_class, _first_violation)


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
