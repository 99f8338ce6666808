"""What other files can see of a file. While that stays the same, an edit cannot change their findings."""

import re
from functools import lru_cache
from typing import NamedTuple

from ast_grep_py import SgNode

from clinic.code import syntax
from clinic.languages import PYTHON, TYPESCRIPT
from clinic.records import Edit
from clinic.source import splice

WORD = re.compile(r"[\w$]+")
DIRECTIVE = re.compile(r"^///|@jsx|@internal|@ts-nocheck|^#\s*(type|py\w+|mypy|ty):")
LOADS = re.compile(r"\b(import|require)\s*\(")
# What a Python checker reads from a body besides the signature: a generator, a stub, a loaded submodule.
TRAITS = re.compile(r"\b(?:yield|pass|NotImplementedError)\b|\.\.\.|\bimport\b.*")
FUNCTIONS = ("function_declaration", "function_expression", "arrow_function", "method_definition")
NAMED = {"function_definition", "class_definition", "function_declaration", "class_declaration"}
NAMED |= {"interface_declaration", "type_alias_declaration", "enum_declaration"}


class Statement(NamedTuple):
    name: str  # The one name that it declares, if it does nothing else.
    text: str


@lru_cache(maxsize=512)
def surface(path: str, text: str) -> list[Statement]:
    """The top-level statements, without comments and the bodies of functions that declare what they return."""
    if not path.endswith(PYTHON + TYPESCRIPT) or syntax.parse(path, text).kind() == "ERROR":
        return [Statement("", text)]
    root, python = syntax.parse(path, text), path.endswith(PYTHON)
    # tree-sitter stumbles over some newer syntax. It keeps the structure around keywords such as `in` and `out`.
    doubtful = [syntax.span(node)[0] for node in root.find_all(kind="ERROR", regex=r"[^\w\s]")]
    statements = []
    for node in root.children():
        if node.kind() == "comment" and not DIRECTIVE.search(node.text()):
            continue
        if any(at in range(*syntax.span(node)) for at in doubtful):
            statements.append(Statement("", node.text()))
        elif shown := _visible(node, python):
            statements.append(Statement(_declared(node), shown))
    if python or doubtful or ".d." in path or not any(node.kind() == "export_statement" for node in root.children()):
        return statements
    return _exported(statements)


def additions(old: list[Statement], new: list[Statement]) -> set[str] | None:
    """The names that `new` adds, where adding them is all that it does."""
    known = {word for statement in old for word in WORD.findall(statement.text)}
    added = {one.name for one in new if one.name and one.name not in known and not one.name.startswith("__")}
    return added if old and [one for one in new if one.name not in added] == old else None


def _exported(statements: list[Statement]) -> list[Statement]:
    """A module's own declarations are seen only through what it exports."""
    own = {one for one in statements if one.name and not one.text.startswith("export")}
    shown = set(statements) - own
    while shown:
        words = {word for statement in shown for word in WORD.findall(statement.text)}
        shown = {statement for statement in own if statement.name in words}
        own -= shown
    return [statement for statement in statements if statement not in own]


def _declared(node: SgNode) -> str:
    if LOADS.search(text := node.text()) or re.search(r"\bglobal\b|:=|^export\s+default\b", text):
        return ""
    node = node.field("declaration") or node.field("definition") or node
    name = node.field("name") if node.kind() in NAMED else None
    if node.kind() == "lexical_declaration" and len(parts := node.named_children()) == 1:
        name = parts[0].field("name")
    elif node.kind() == "expression_statement" and (first := node.child(0)) and first.kind() == "assignment":
        name = None if first.find(kind="assignment", inside={"kind": "assignment"}) else first.field("left")
    return name.text() if name and "identifier" in name.kind() else ""


def _visible(statement: SgNode, python: bool) -> str:
    kinds = ("comment", "function_definition") if python else ("comment", *FUNCTIONS)
    origin, hidden = syntax.span(statement)[0], list[Edit]()
    for node in statement.find_all(any=[{"kind": kind} for kind in kinds]):
        if node.kind() == "comment":
            part, stand_in = (None if DIRECTIVE.search(node.text()) else node), ""
        else:
            part = _private_body(node, python)
            stand_in = _traits(part) if part and python else "{}"
        if part:
            start, end = syntax.span(part)
            hidden.append(Edit("", start - origin, end - origin, stand_in))
    outermost: list[Edit] = []
    for edit in sorted(hidden, key=lambda edit: (edit.start, -edit.end)):
        if not outermost or edit.start >= outermost[-1].end:
            outermost.append(edit)
    text = splice(statement.text(), outermost)
    return text if "`" in text or '"""' in text else "\n".join(filter(None, map(str.rstrip, text.split("\n"))))


def _private_body(function: SgNode, python: bool) -> SgNode | None:
    body = function.field("body")
    if not body or not function.field("return_type") or function.find(kind="ERROR"):
        return None
    if python:
        declares = body.find(kind="global_statement") or any(map(_is_target, body.find_all(kind="attribute")))
        return None if declares else body
    return None if LOADS.search(body.text()) else body


def _traits(body: SgNode) -> str:
    code = [node.text() for node in body.named_children() if node.kind() != "comment" and node.text()[0] not in "'\""]
    traits = sorted(set(TRAITS.findall("\n".join(code))))
    return repr((traits, bool(body.find(kind="yield")), min(len(code), 2 if traits else 1)))


def _is_target(attribute: SgNode) -> bool:
    """Assigning `self.x` in any method declares the attribute."""
    parent = attribute.parent()
    if parent is None or "pattern" in parent.kind() or parent.kind() in ("tuple", "list"):
        return True
    return parent.kind() in ("assignment", "for_statement") and parent.field("left") == attribute
