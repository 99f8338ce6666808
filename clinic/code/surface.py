"""What other files can see of a statement. While that stays the same, an edit cannot change their findings."""

import re
from bisect import bisect_right, insort
from collections.abc import Callable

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
    return _hiding(statement, python, lambda function: _private_body(function, python))


def without_bodies(statement: SgNode) -> str:
    """A TypeScript statement without comments and the body of any function."""
    return _hiding(statement, False, lambda function: function.field("body"))


def _hiding(statement: SgNode, python: bool, body_of: Callable[[SgNode], SgNode | None]) -> str:
    kinds = ("comment", "function_definition") if python else ("comment", *FUNCTIONS)
    origin, hidden = syntax.span(statement)[0], list[Edit]()
    for node in statement.find_all(any=[{"kind": kind} for kind in kinds]):
        at = syntax.span(node)[0] - origin
        if (after := bisect_right(hidden, at, key=lambda edit: edit.start)) and at < hidden[after - 1].end:
            continue
        if node.kind() == "comment":
            part, stand_in = (None if DIRECTIVE.search(node.text()) else node), ""
        else:
            part = body_of(node)
            stand_in = traits(part) if part and python else "{}"
        if part:
            start, end = syntax.span(part)
            insort(hidden, Edit("", start - origin, end - origin, stand_in))
    text = splice(statement.text(), hidden)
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
