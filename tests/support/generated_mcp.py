"""The schemas and the reference that are made from the MCP tools."""

from gitreview.mcp.catalog import all_tools
from gitreview.mcp.prompts import PROMPTS
from gitreview.schema import schema_of

HEAD = """\
# MCP tools

Each tool as an agent is told of it. [MCP](mcp.md) says how to connect one. The JSON Schemas of
the arguments and results are in `schemas/mcp/`.

This page is generated: `python -m tests.support.generated` rewrites it.
"""


def input_schema(node):
    """Closed, and with one plain type for each value, which is all that some clients take."""
    node = {key: value for key, value in node.items() if (key, value) != ("default", None)}
    if isinstance(node.get("type"), list):
        node["type"] = node["type"][0]
    if "enum" in node:
        node.update(type="string", enum=[each for each in node["enum"] if each is not None])
    if "items" in node:
        node["items"] = input_schema(node["items"])
    if "properties" in node:
        node["properties"] = {name: input_schema(each) for name, each in node["properties"].items()}
        node["additionalProperties"] = False
    return node


def argument_rows(schema, prefix=""):
    for name, each in schema["properties"].items():
        kind = " or ".join(f"`{choice}`" for choice in each.get("enum", [])) or each["type"]
        required = ", required" if name in schema.get("required", []) else ""
        default = f", default {each['default']}" if each.get("default") else ""
        yield f"| `{prefix}{name}` | {kind}{required}{default} | {each.get('description', '')} |"
        if "properties" in each.get("items", {}):
            yield from argument_rows(each["items"], f"{prefix}{name}[].")


def section(tool, arguments, result):
    rows = list(argument_rows(arguments))
    table = "\n".join(["| argument | type | meaning |", "|---|---|---|", *rows]) if rows else ""
    fields = ", ".join(f"`{name}`" for name in result["properties"])
    only = "On stdio only." if tool.stdio_only else ""
    text = tool.description.replace(" ```mermaid", " `mermaid`").replace(
        "```callstack", "`callstack`"
    )
    return "\n\n".join(filter(None, [f"## {tool.name}", text, only, table, f"Result: {fields}."]))


def generated_files():
    from tests.support.generated import schema_text

    files, sections = {}, []
    for name, tool in all_tools().items():
        arguments = input_schema(schema_of(tool.arguments))
        result = schema_of(tool.result, is_output=True)
        for direction, title, schema in (
            ("input", f"The arguments of {name}", arguments),
            ("output", f"The result of {name}", result),
        ):
            files[f"schemas/{tool.schema_name(direction)}.json"] = schema_text(title, schema)
        sections.append(section(tool, arguments, result))
    prompts = "\n".join(f"| `{name}` | {prompt.about} |" for name, prompt in PROMPTS.items())
    sections.append(f"## Prompts\n\n| prompt | what the agent does |\n|---|---|\n{prompts}")
    files["docs/tools.md"] = "\n\n".join([HEAD.strip(), *sections]) + "\n"
    return files
