"""What other files can see of a statement. While that stays the same, an edit cannot change their findings."""

import re

from ast_grep_py import SgNode

from clinic.code import syntax
from clinic.records import Edit
from clinic.source import splice

DIRECTIVE = re.compile(r"^///.*|@jsx.*|@internal|@ts-nocheck|^#\s*(?:type|py\w+|mypy|ty):.*")
LOADS = re.compile(r"\b(import|require)\s*\(")
# What a Python checker reads from a body besides the signature: a generator, a stub, a loaded submodule.
TRAITS = re.compile(r"\b(?:yield|pass|NotImplementedError)\b|\.\.\.|\bimport\b.*")
FUNCTIONS = ("function_declaration", "function_expression", "arrow_function", "method_definition")


def surface(statement: SgNode, python: bool) -> str:
    """Its text, without comments and the bodies of functions that declare what they return."""
    kinds = ("comment", "function_definition") if python else ("comment", *FUNCTIONS)
    origin, hidden = syntax.span(statement)[0], list[Edit]()
    for node in statement.find_all(any=[{"kind": kind} for kind in kinds]):
        if hidden and syntax.span(node)[0] - origin in range(hidden[-1].start, hidden[-1].end):
            continue  # Only to save time.
        if node.kind() == "comment":
            part, stand_in = (None if DIRECTIVE.search(node.text()) else node), ""
        else:
            part = _private_body(node, python)
            stand_in = traits(part) if part and python else "{}"
        if part:
            start, end = syntax.span(part)
            hidden.append(Edit("", start - origin, end - origin, stand_in))
    outermost: list[Edit] = []
    for edit in sorted(hidden, key=lambda edit: (edit.start, -edit.end)):
        if not outermost or edit.start >= outermost[-1].end:
            outermost.append(edit)
    text = splice(statement.text(), outermost)
    if "`" in text or '"""' in text or "'''" in text:
        return text
    return "\n".join(filter(None, map(str.rstrip, text.split("\n"))))


def _private_body(function: SgNode, python: bool) -> SgNode | None:
    body = function.field("body")
    if not body or not function.field("return_type") or function.find(kind="ERROR"):
        return None
    if python:
        declares = body.find(kind="global_statement") or any(map(is_target, body.find_all(kind="attribute")))
        return None if declares else body
    return None if LOADS.search(body.text()) else body


def traits(body: SgNode) -> str:
    code = [node.text() for node in syntax.parts(body) if node.text()[0] not in "'\""]
    found = sorted(set(TRAITS.findall("\n".join(code))))
    return repr((found, bool(body.find(kind="yield")), min(len(code), 2 if found else 1)))


def is_target(attribute: SgNode) -> bool:
    """Assigning `self.x` in any method declares the attribute."""
    parent = attribute.parent()
    if parent is None or "pattern" in parent.kind() or parent.kind() in ("tuple", "list"):
        return True
    return parent.kind() in ("assignment", "for_statement") and parent.field("left") == attribute
