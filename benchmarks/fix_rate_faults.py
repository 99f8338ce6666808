"""The mistakes that `fix_rate.py` makes in working code. Each maker lists the edits that would cause one."""

import re
from itertools import pairwise

from clinic.code import syntax
from clinic.records import Edit

IMPORTS = ("import_statement", "import_from_statement")
SPARE = {"python": "import colorsys\n", "typescript": "import { hostname } from 'node:os';\n"}


class File:
    def __init__(self, path, text, dice):
        self.path, self.text, self.dice = path, text, dice
        self.language = "python" if path.endswith(".py") else "typescript"
        self.root = syntax.parse(path, text)
        self.imports = [node for node in self.root.children() if node.kind() in IMPORTS]

    def find(self, python, typescript):
        rule = python if self.language == "python" else typescript
        return self.root.find_all(**(rule if isinstance(rule, dict) else {"pattern": rule}))

    def edit(self, node, text):
        return Edit(self.path, *syntax.span(node), text)

    def mistype(self, node):
        """Any one slip, anywhere in the word: also a wrong letter, which clinic mostly declines."""
        word = node.text()
        at = self.dice.randrange(len(word) - 1)
        head, first, second, tail = word[:at], word[at], word[at + 1], word[at + 2 :]
        middle = self.dice.choice([second + first, first, first * 2 + second, first + self.dice.choice("aeinrst")])
        return self.edit(node, head + middle + tail)


def import_left_out(file):
    for statement in file.imports:
        names = statement.field_children("name") or statement.find_all(kind="import_specifier")
        for name, following in pairwise(names):
            yield Edit(file.path, syntax.span(name)[0], syntax.span(following)[0], "")
        if len(names) == 1:
            start, end = syntax.span(statement)
            yield Edit(file.path, start, end + 1, "")


def import_unused(file):
    for statement in file.imports:
        start = syntax.span(statement)[0]
        yield Edit(file.path, start, start, SPARE[file.language])


def module_moved(file):
    for statement in file.imports:
        module = statement.field("module_name") or statement.field("source")
        last = module and re.search(r"(?<=[./])[\w-]+(\.[jt]s)?['\"]?$", module.text())
        if last and module.text().strip("'\"")[0] == ".":
            folder = "old." if file.language == "python" else "old/"
            yield file.edit(module, module.text()[: last.start()] + folder + last[0])


def name_mistyped(file):
    places = (
        ("return_statement", "binary_operator", "argument_list"),
        ("return_statement", "binary_expression", "arguments"),
    )
    rules = ({"kind": "identifier", "regex": "....", "inside": {"any": [{"kind": k} for k in own]}} for own in places)
    return map(file.mistype, file.find(*rules))


def member_mistyped(file):
    names = (call["NAME"] for call in file.find("$A.$NAME($$$)", "$A.$NAME($$$)"))
    return (file.mistype(name) for name in names if len(name.text()) > 3)


def receiver_left_out(file):
    for member in file.find("self.$NAME", "this.$NAME"):
        if not re.match(r"\s*(:.*)?[-+]?=[^=]", file.text[syntax.span(member)[1] :][:80]) and "#" not in member.text():
            yield file.edit(member, member["NAME"].text())


def await_left_out(file):
    return (file.edit(node, node["A"].text()) for node in file.find("await $A", "await $A"))


def assignment_lost(file):
    """Nothing can know the lost value, so the only right answer is to change nothing."""
    inside = {"kind": "function_definition", "stopBy": "end"}
    python = {"kind": "expression_statement", "regex": r"^\w+ = .*\(", "inside": inside, "precedes": {"regex": "^[^#]"}}
    typescript = {"kind": "lexical_declaration", "regex": r"^const \w+ = .*\(", "inside": {"kind": "statement_block"}}
    for statement in file.find(python, typescript):
        name = statement.find(kind="identifier").text()
        start, end = syntax.span(statement)
        if re.search(rf"\b{name}\b", file.text[end : syntax.span(statement.parent())[1]]):
            yield Edit(file.path, file.text.rfind("\n", 0, start), end, "")


MAKERS = [
    import_left_out,
    import_unused,
    module_moved,
    name_mistyped,
    member_mistyped,
    receiver_left_out,
    await_left_out,
    assignment_lost,
]
