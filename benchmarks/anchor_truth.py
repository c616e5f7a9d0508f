"""What became of each line between two releases, told without the code that is being measured.

A parser names the function or class that each line is in, and names are matched between the
releases. A line that this does not settle has no known answer, and is left out.
"""

import ast
import json
import re
import subprocess
from collections import Counter, defaultdict
from pathlib import Path

GONE = "gone"
TELLING, LONG = 15, 48  # characters in a line
IMPORT = re.compile(rb"(from \S+ )?import |.*= require\(")

JS_SCOPES = r"""
const acorn = require(process.argv[1]), fs = require("fs"), found = {};
for (const path of JSON.parse(fs.readFileSync(0, "utf8"))) {
  const text = fs.readFileSync(path, "utf8"), scopes = (found[path] = []);
  const options = {ecmaVersion: "latest", locations: true, allowReturnOutsideFunction: true};
  const source = (node) => text.slice(node.start, node.end);
  const named = (node) => {
    if (/^(Function|Class)Declaration$/.test(node.type)) return node.id && node.id.name;
    const value = node.value || node.init || node.right;
    if (!value || !/(Function|Class|Object)Expression$/.test(value.type)) return null;
    const name = node.key || node.id || (node.type == "AssignmentExpression" && node.left);
    return name && source(name);
  };
  const walk = (node, prefix) => {
    const name = node.type && named(node);
    if (name) scopes.push([(prefix += "." + name), node.loc.start.line, node.loc.end.line]);
    for (const child of Object.values(node))
      if (child && typeof child == "object") walk(child, prefix);
  };
  let tree;
  try { tree = acorn.parse(text, options); }
  catch { tree = acorn.parse(text, {...options, sourceType: "module"}); }
  walk(tree, "");
}
console.log(JSON.stringify(found));
"""


class Source:
    """One file: its lines without indentation, and its scopes as first and last line by name."""

    def __init__(self, content, scopes):
        self.lines = [None, *(line.strip() for line in content.removesuffix(b"\n").split(b"\n"))]
        scopes = [("", 1, len(self.lines) - 1), *scopes]
        counts = Counter(name for name, _, _ in scopes)
        self.names = set(counts)
        self.scopes = {name: (first, last) for name, first, last in scopes if counts[name] == 1}
        self.scope_of = {n: name for name, first, last in scopes for n in range(first, last + 1)}
        self.own = defaultdict(list)
        for number, name in sorted(self.scope_of.items()):
            self.own[name, self.lines[number]].append(number)

    def passage(self, number):
        return tuple(self.lines[max(1, number - 1) : number + 2])

    def text(self, name):
        first, last = self.scopes[name]
        return self.lines[first : last + 1]


def read_sources(folder, paths, acorn):
    scopes = {}
    if scripts := [path for path in paths if path.endswith(".js")]:
        command = ["node", "-e", JS_SCOPES, str(acorn)]
        asked = json.dumps(scripts).encode()
        scopes = json.loads(subprocess.check_output(command, input=asked, cwd=folder))
    sources = {}
    for path in paths:
        content = Path(folder, path).read_bytes()
        found = scopes[path] if path in scopes else _python_scopes(ast.parse(content), "")
        sources[path] = Source(content, list(found))
    return sources


def _python_scopes(node, prefix):
    for child in ast.iter_child_nodes(node):
        name = prefix
        if isinstance(child, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            name = f"{prefix}.{child.name}"
            yield (
                name,
                min(each.lineno for each in [child, *child.decorator_list]),
                child.end_lineno,
            )
        yield from _python_scopes(child, name)


def answers(olds, news):
    """By (path, line): the (path, line) that it survives as, or GONE."""
    arrived, gainers = defaultdict(list), defaultdict(set)
    for path, new in news.items():
        old = olds.get(path) or Source(b"", [])
        for name in new.scopes.keys() - old.names:
            arrived[_last_name(name)].append((path, name))
        for (name, text), numbers in list(new.own.items()):
            if len(numbers) > len(old.own[name, text]):
                gainers[text].add((path, name))
    known = {}
    for path, old in olds.items():
        for name in old.scopes:
            home = _home(path, name, old, news, arrived)
            if home or not _is_unsettled(path, name, old, news, arrived, gainers):
                known |= _scope_answers(path, name, old, home, news, gainers)
    before, after = _passages(olds), _passages(news)
    return {
        (path, number): answer
        for (path, number), answer in known.items()
        if answer != GONE or not _has_moved(olds[path].passage(number), before, after)
    }


def _passages(sources):
    """The scopes that have each run of three lines."""
    found = defaultdict(set)
    for path, source in sources.items():
        for number, name in source.scope_of.items():
            found[source.passage(number)].add((path, name))
    return found


def _has_moved(passage, before, after):
    """A line that turned up elsewhere between its own two neighbours is not known to be gone."""
    return sum(map(len, passage)) >= LONG and bool(after[passage] - before[passage])


def _scope_answers(path, name, old, home, news, gainers):
    first, last = old.scopes[name]
    own = [number for number in range(first, last + 1) if old.scope_of[number] == name]
    file, new_name = home or (None, None)
    new = news.get(file)
    now = new.text(new_name) if new else []
    if now == old.text(name):
        return {(path, n): (file, n - first + new.scopes[new_name][0]) for n in own}
    known, remains = {}, set(now or _text_around(name, news.get(path)))
    # A scope that gained two of these lines, or one long one, may have been given the code.
    texts = {old.lines[number] for number in own}
    gains = Counter(scope for text in texts if len(text) >= TELLING for scope in gainers[text])
    for number in own:
        text = old.lines[number]
        if new and text and len(old.own[name, text]) == len(new.own[new_name, text]) == 1:
            known[path, number] = file, new.own[new_name, text][0]
        elif text and text not in remains:
            needed = 1 if len(text) < TELLING or len(text) >= LONG else 2
            is_import = path in news and IMPORT.match(text)
            if not any(
                gains[scope] >= needed and (scope[0] == path or not is_import)
                for scope in gainers[text]
            ):
                known[path, number] = GONE
    return known


def _text_around(name, new):
    """What is left of the function, if any, that held a scope which is gone."""
    while new and (name := name.rpartition(".")[0]).count(".") > 0:
        if name in new.scopes and not new.text(name)[0].startswith(b"class "):
            return new.text(name)
    return []


def _is_unsettled(path, name, old, news, arrived, gainers):
    """Its name is now used twice, or is on something that is new or has gained lines of it."""
    texts = (text for text in old.text(name) if len(text) >= TELLING)
    if name and any(each == name for text in texts for _, each in gainers[text]):
        return True
    return (path in news and name in news[path].names) or bool(arrived[_last_name(name)])


def _last_name(name):
    """Without the outermost class, which a method can leave."""
    return name.split(".", 2)[-1]


def _home(path, name, old, news, arrived):
    """A scope's file and name now: its own, or the one new scope of its last name and its lines."""
    if path in news and name in news[path].names:
        return (path, name) if name in news[path].scopes else None
    before = set(old.text(name))
    heirs = [
        (file, each)
        for file, each in arrived[_last_name(name)]
        if len(before & set(news[file].text(each))) > len(before) / 2
    ]
    return heirs[0] if len(heirs) == 1 else None
