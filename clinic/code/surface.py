"""What other files can see of a statement. While that stays the same, an edit cannot change their findings."""

import re
from bisect import bisect_right, insort
from collections.abc import Callable, Set

from ast_grep_py import SgNode

from clinic.code import syntax
from clinic.records import Edit
from clinic.source import splice

DIRECTIVE = re.compile(r"^///.*|@jsx.*|@internal|@deprecated|@ts-nocheck|^#\s*(?:type|py\w+|mypy|ty):.*")
LOADS = re.compile(r"\b(import|require)\s*\(")
# What a Python checker reads from a body besides the signature: a generator, a stub, a loaded submodule.
TRAITS = re.compile(r"\b(?:yield|pass|NotImplementedError)\b|\.\.\.|\bimport\b.*")
FUNCTIONS = ("function_declaration", "function_expression", "arrow_function", "method_definition")
ASSIGNMENTS = ("assignment_expression", "augmented_assignment_expression", "update_expression", "for_in_statement")
WORD = re.compile(r"[\w$]+")


def surface(statement: SgNode, python: bool, loose: Set[str]) -> str:
    """Its text, without comments and the bodies of functions that declare what they return.

    `loose` are the module's variables whose types a function's body can change.
    """
    return _hiding(statement, python, loose, lambda function: _private_body(function, python, loose))


def without_bodies(statement: SgNode, loose: Set[str]) -> str:
    """A TypeScript statement without comments and the body of any function."""
    return _hiding(statement, False, loose, lambda function: function.field("body"))


def mentioned(names: Set[str], code: str) -> set[str]:
    present = {name for name in names if name in code}
    return present and present.intersection(WORD.findall(code))


def _hiding(statement: SgNode, python: bool, loose: Set[str], body_of: Callable[[SgNode], SgNode | None]) -> str:
    kinds = ("comment", "function_definition") if python else ("comment", *FUNCTIONS)
    origin, hidden = syntax.span(statement)[0], list[Edit]()
    for node in statement.find_all(any=[{"kind": kind} for kind in kinds]):
        at = syntax.span(node)[0] - origin
        if (after := bisect_right(hidden, at, key=lambda edit: edit.start)) and at < hidden[after - 1].end:
            continue
        if node.kind() == "comment":
            part, stand_in = (None if DIRECTIVE.search(node.text()) else node), ""
        elif part := body_of(node):
            stand_in = traits(part) if python else repr(_assigned(loose, part))
        if part:
            start, end = syntax.span(part)
            insort(hidden, Edit("", start - origin, end - origin, stand_in))
    text = splice(statement.text(), hidden)
    if "`" in text or '"""' in text or "'''" in text:
        return text
    return "\n".join(filter(None, map(str.rstrip, text.split("\n"))))


def _private_body(function: SgNode, python: bool, loose: Set[str]) -> SgNode | None:
    body = function.field("body")
    if not body or not function.field("return_type") or function.find(kind="ERROR"):
        return None
    if python:
        declares = body.find(kind="global_statement") or any(map(_is_set, body.find_all(kind="attribute")))
        return None if declares or mentioned(loose, body.text()) else body
    return None if LOADS.search(body.text()) else body


def _assigned(variables: Set[str], body: SgNode) -> list[str]:
    """TypeScript narrows a `let` inside closures only while no function assigns to it."""
    if not mentioned(variables, body.text()):
        return []
    targets = (node.field("left") or node for node in body.find_all(any=[{"kind": kind} for kind in ASSIGNMENTS]))
    direct = (target for target in targets if target.kind() not in ("member_expression", "subscript_expression"))
    return sorted(mentioned(variables, " ".join(target.text() for target in direct)))


def traits(body: SgNode) -> str:
    code = [node.text() for node in syntax.parts(body) if node.text()[0] not in "'\""]
    found = sorted(set(TRAITS.findall("\n".join(code))))
    return repr((found, bool(body.find(kind="yield")), min(len(code), 2 if found else 1)))


def _is_set(attribute: SgNode) -> bool:
    """For pyright and ty, though not for pyrefly, `self.x += y` widens the attribute."""
    parent = attribute.parent()
    augmented = parent and parent.kind() == "augmented_assignment" and parent.field("left") == attribute
    return bool(augmented) or is_target(attribute)


def is_target(attribute: SgNode) -> bool:
    """Assigning `self.x` in any method declares the attribute."""
    parent = attribute.parent()
    if parent is None or "pattern" in parent.kind() or parent.kind() in ("tuple", "list"):
        return True
    return parent.kind() in ("assignment", "for_statement") and parent.field("left") == attribute
