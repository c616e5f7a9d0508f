import click

from gitreview import limits
from gitreview.actions import layers, publishing
from gitreview.actions.layers import Layers
from gitreview.cli.catalog import Call, Option, command
from gitreview.errors import BadOption
from gitreview.review.layers import SHAPE, parse


@command(
    "layers set",
    "Publish a reading order for the change, or revise the last one",
    Option(
        "json",
        f"The document, or - to read standard input: {SHAPE}. "
        "A span may give a symbol in place of lines, or only a path for the whole file",
        "path",
        required=True,
        value="FILE",
        parameter="source",
    ),
    Option("id", "Revise this walkthrough (default: my last of this view)", value="ID"),
    Option("new", "Publish it beside the earlier ones", "flag"),
    group="answer",
    example="--json layers.json",
    key="layers",
    payload=Layers,
    safety="write",
    voice="agent",
)
def set_layers(call: Call, source: str, id: str | None, new: bool) -> Layers:
    try:
        with click.open_file(source, "rb") as file:
            content = file.read(limits.LAYERS_BYTES + 1)
    except OSError as error:
        raise BadOption(
            f"{source} cannot be read: {error.strerror}.",
            "--json takes a file's path, or - to read the document from standard input.",
        ) from error
    made = publishing.set_layers(call.session, parse(content), id=id, new=new)
    return layers.as_layers(layers.lay_out(made.session, made.walkthrough))


@command(
    "layers show",
    "Show a reading order, and how much of the diff it covers",
    Option("id", "The walkthrough (default: the last published)", value="ID"),
    group="read",
    example="--fields stale,covered,total,uncovered",
    key="layers",
    payload=Layers,
)
def show(call: Call, id: str | None) -> Layers:
    return layers.show(call.session, id)
