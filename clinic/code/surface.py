"""What other files can see of a file. While that stays the same, an edit cannot change their findings."""

import re
from functools import lru_cache

from ast_grep_py import SgNode

from clinic.code import syntax
from clinic.languages import PYTHON, TYPESCRIPT
from clinic.records import Edit
from clinic.source import splice

DIRECTIVE = re.compile(r"^///|@jsx|@internal|@ts-nocheck|^#\s*(type|py\w+|mypy|ty):")
# A body with one of these declares or loads something beyond its function's signature.
PYTHON_LEAKS = re.compile(r"\b(global|yield|import|setattr|NotImplementedError)\b|\.\.\.|\bpass\b")
SCRIPT_LEAKS = re.compile(r"\b(import|require)\s*\(")
SCRIPT_FUNCTIONS = ("function_declaration", "function_expression", "arrow_function", "method_definition")


@lru_cache(maxsize=512)
def surface(path: str, text: str) -> str:
    """The text without comments, blank lines and the bodies of functions that declare what they return."""
    if not path.endswith(PYTHON + TYPESCRIPT):
        return text
    root, python = syntax.parse(path, text), path.endswith(PYTHON)
    if root.find(kind="ERROR"):
        return text
    kinds = ("comment", "function_definition") if python else ("comment", *SCRIPT_FUNCTIONS)
    hidden: list[Edit] = []
    for node in root.find_all(any=[{"kind": kind} for kind in kinds]):
        if node.kind() == "comment":
            part, stand_in = (None if DIRECTIVE.search(node.text()) else node), ""
        else:
            part, stand_in = _private_body(node, python), "{}"
        if part:
            hidden.append(Edit(path, *syntax.span(part), stand_in))
    outermost: list[Edit] = []
    for edit in sorted(hidden, key=lambda edit: (edit.start, -edit.end)):
        if not outermost or edit.start >= outermost[-1].end:
            outermost.append(edit)
    return "\n".join(filter(None, map(str.rstrip, splice(text, outermost).split("\n"))))


def _private_body(function: SgNode, python: bool) -> SgNode | None:
    body = function.field("body")
    if not body or not function.field("return_type") or (PYTHON_LEAKS if python else SCRIPT_LEAKS).search(body.text()):
        return None
    if python and any(_is_target(node) for node in body.find_all(kind="attribute")):
        return None
    return body


def _is_target(attribute: SgNode) -> bool:
    """Assigning `self.x` in any method declares the attribute."""
    parent = attribute.parent()
    if parent is None or "pattern" in parent.kind() or parent.kind() in ("tuple", "list"):
        return True
    return parent.kind() in ("assignment", "for_statement") and parent.field("left") == attribute
