"""The files that are made from the code. `python -m tests.support.generated` rewrites them."""

import json
import sys
from pathlib import Path

from gitreview import errors
from gitreview.cli.catalog import all_commands
from gitreview.review.codec import KINDS
from gitreview.review.layers import Document
from gitreview.schema import schema_of
from tests.support import generated_mcp

ROOT = Path(__file__).parents[2]


def schema_text(title, schema):
    head = {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": title}
    return json.dumps({**head, **schema}, indent=1, ensure_ascii=False) + "\n"


def closed(properties, required):
    return {
        "type": "object",
        "properties": properties,
        "required": required,
        "additionalProperties": False,
    }


def envelope_schema(command):
    payload = schema_of(command.payload, is_output=True)
    if not command.spread:
        payload = {"properties": {command.key: payload}, "required": [command.key]}
    return closed({"ok": {"const": True}, **payload["properties"]}, ["ok", *payload["required"]])


def error_schema():
    kinds = [kind for kind in vars(errors).values() if isinstance(kind, type)]
    concrete = [k for k in kinds if issubclass(k, errors.ReviewError) and not k.__subclasses__()]
    text, texts = {"type": "string", "minLength": 1}, {"type": "array", "items": {"type": "string"}}
    error = {
        "type": "object",
        "properties": {
            "type": {"enum": [kind.__name__ for kind in concrete]},
            "message": text,
            "retriable": {"type": "boolean"},
            "suggestion": text,
            "known": texts,
            "verbs": texts,
            "didYouMean": text,
        },
        "required": ["type", "message", "retriable", "suggestion"],
    }
    return closed({"ok": {"const": False}, "error": error}, ["ok", "error"])


def option_words(option):
    value = "\\|".join(option.choices) or option.value or {"number": "N"}.get(option.kind)
    value = value or ("PATH" if option.kind == "path" else "TEXT")
    return f"`--{option.name}`" if option.kind == "flag" else f"`--{option.name} {value}`"


def option_table(options):
    rows = [
        f"| {option_words(option)} | {option.about}{' (required)' * option.required} |"
        for option in options
    ]
    return "\n".join(["| option | meaning |", "|---|---|", *rows])


def command_reference():
    commands = all_commands().values()
    send = all_commands()["comment send"]
    parts = [
        "# Command reference",
        "<!-- Made from the catalog by `python -m tests.support.generated`. -->",
        "[The command line](cli.md) explains envelopes, errors and how a review is addressed.",
        "## Common options",
        "Commands about one review take all of these. Those about the repository take `--repo`, "
        "`--worktree`, `--as` and `--fields`.",
        option_table(option for option in send.all_options if option not in send.options),
    ]
    for command in commands:
        effect = {"read": "Reads", "write": "Writes", "send": "Sends"}[command.safety]
        link = f"[`{command.key}`](../schemas/{command.schema}.json)"
        answer = f"; answers in {link}" if command.key else ""
        parts += [f"## {command.name}", f"{command.about}. {effect}{answer}."]
        parts += [f"```sh\n{command.example}\n```"]
        parts += [option_table(command.options)] * bool(command.options)
    return "\n\n".join(parts) + "\n"


def generated_files():
    files = {"schemas/envelopes/error.json": schema_text("A failure", error_schema())}
    for command in all_commands().values():
        if command.key:
            title = f"The answer to adiff {command.name}"
            files[f"schemas/{command.schema}.json"] = schema_text(title, envelope_schema(command))
    for name, kind in KINDS.items():
        files[f"schemas/events/{name}.json"] = schema_text(f"A stored {name}", schema_of(kind))
    files["schemas/inputs/layers.json"] = schema_text("A layers document", schema_of(Document))
    files["docs/commands.md"] = command_reference()
    return files | generated_mcp.generated_files()


if __name__ == "__main__":
    for name, text in generated_files().items():
        path = ROOT / name
        wanted = len(sys.argv) == 1 or any(word in name for word in sys.argv[1:])
        if wanted and not (path.exists() and path.read_text() == text):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
            print(name)
