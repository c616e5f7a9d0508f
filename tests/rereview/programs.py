"""Random programs, full of identical lines, and edits whose effect on each line is known."""

import copy
import itertools

COMMON = ["return null", "i += 1", "break", "log(error)", "raise NotImplementedError(feature)"]
HEADERS = ["if (error)", "try", "for (item of items)", "while (true)"]


class Node:
    """A line, or a block of them. A line is the same line for as long as its node lives."""

    def __init__(self, text, children=None):
        self.text, self.children = text, children


class Program:
    def __init__(self, chance, style):
        self.chance, self.style, self.serial = chance, style, itertools.count()
        self.functions = [self.function() for _ in range(chance.randint(2, 7))]
        self.indent = "  "

    def unique(self):
        return f"value_{next(self.serial)} = compute({self.chance.randrange(1000)}, options)"

    def statement(self, depth):
        roll = self.chance.random()
        if roll < 0.3 and depth < 3:
            return Node(self.chance.choice(HEADERS), self.body(depth + 1))
        return Node(self.unique() if roll > 0.8 else self.chance.choice(COMMON))

    def body(self, depth):
        return [self.statement(depth) for _ in range(self.chance.randint(1, 4))]

    def function(self, like=None):
        """One made `like` another shares all but its unique lines with it."""
        body = copy.deepcopy(like.children) if like else self.body(1)
        function = Node(f"function step_{next(self.serial)}(options)", body)
        for node in walk(function):
            if node.text.startswith("value_"):
                node.text = self.unique()
        if not like:
            body.insert(self.chance.randint(0, len(body)), Node(self.unique()))
        return function

    def lines(self):
        """Each as (what identifies it, its text)."""
        return [
            line
            for function in self.functions
            for line in (*self._render(function, 0), ((function, "blank"), ""))
        ]

    def _render(self, node, depth):
        margin = self.indent * depth
        if node.children is None:
            yield (node, node.text), margin + node.text
            return
        yield (node, node.text), margin + node.text + (" {" if self.style == "braces" else ":")
        for child in node.children:
            yield from self._render(child, depth + 1)
        if self.style == "braces":
            yield (node, "end"), margin + "}"

    def edit(self):
        """At most one edit to each function: two could undo each other, and leave no trace."""
        chance, functions = self.chance, self.functions
        for function in chance.sample(functions, chance.randint(1, min(3, len(functions)))):
            at = functions.index(function)
            match chance.choice(
                ["inside"] * 5 + ["delete", "copy", "replace", "move", "rename", "fork"]
            ):
                case "inside":
                    self._edit_inside(function)
                case "delete":
                    del functions[at]
                case "copy":
                    functions.insert(at + chance.randint(0, 1), self.function(like=function))
                case "fork":  # the copy keeps even the unique lines, and the original is edited
                    twin = Node(
                        f"function twin_{next(self.serial)}()", copy.deepcopy(function.children)
                    )
                    functions.insert(at + chance.randint(0, 1), twin)
                    self._edit_inside(function)
                case "replace":
                    functions[at] = self.function()
                case "move":
                    functions.insert(chance.randrange(len(functions)), functions.pop(at))
                case "rename":
                    function.text = function.text.replace("step", "stage")
        self.indent = chance.choice(["  ", "  ", "    ", "\t"])

    def _edit_inside(self, function):
        chance = self.chance
        body = chance.choice([node for node in walk(function) if node.children]).children
        at = chance.randrange(len(body))
        match chance.choice(["insert", "delete", "repeat", "reword", "wrap"]):
            case "insert":
                body.insert(at + chance.randint(0, 1), self.statement(2))
            case "delete" if len(body) > 1:
                del body[at]
            case "repeat":
                body.insert(at + chance.randint(0, 1), copy.deepcopy(body[at]))
            case "reword":
                body[at].text += " && ready"
            case "wrap":
                body[at] = Node("with (lock)", [body[at]])


def edited_program(chance, style):
    program = Program(chance, style)
    before = program.lines()
    program.edit()
    return before, program.lines()


def walk(node):
    yield node
    for child in node.children or ():
        yield from walk(child)


def content(lines):
    return "".join(text + "\n" for _, text in lines).encode()
