"""The kinds of node in TypeScript's grammar, and how a few of them are read."""

import re

from ast_grep_py import SgNode

from clinic.code import syntax
from clinic.fixers import tree
from clinic.records import Finding

FUNCTIONS = (
    "function_declaration",
    "function_expression",
    "generator_function",
    "generator_function_declaration",
    "arrow_function",
    "method_definition",
)
CLASSES = ("class", "class_declaration", "abstract_class_declaration")
NAMES = ("identifier", "type_identifier", "shorthand_property_identifier")
CALLS = ("call_expression", "new_expression")
COMPARISONS = ("===", "!==", "==", "!=", "<", "<=", ">", ">=")


def mentions(node: SgNode, name: str) -> list[SgNode]:
    """The places under a node that spell a variable's or a type's name."""
    kinds = (*NAMES, "shorthand_property_identifier_pattern")
    return node.find_all(any=[{"kind": kind} for kind in kinds], regex=f"^{re.escape(name)}$")


def value_at(finding: Finding, node: SgNode) -> SgNode | None:
    """The compiler points at the member, variable or key, and not at the value that it gets."""
    if finding.rule == "TS7053":
        return node.field("object")
    if access := tree.holder(node, "property", "member_expression"):
        return access.field("object")
    if node.kind() in ("return", "return_statement"):
        return next(iter(syntax.parts(node if node.is_named() else node.parent())), None)
    outer = node
    while "pattern" in syntax.parent_kind(outer):
        outer = outer.ancestors()[0]
    if owner := tree.holder(outer, "name", "variable_declarator") or tree.holder(outer, "key", "pair"):
        return owner.field("value")
    assignment = tree.holder(outer, "left", "assignment_expression", "augmented_assignment_expression")
    return assignment.field("right") if assignment else node


def is_assigned(node: SgNode) -> bool:
    assignment = tree.holder(node, "left", "assignment_expression", "augmented_assignment_expression")
    return bool(assignment) or syntax.parent_kind(node) == "update_expression"


def quoted(message: str) -> list[str]:
    """The names and types that the first line of a compiler's message quotes."""
    return re.findall(r"(?:^|(?<=[ (]))'(.*?)'(?=[ .,?:;)]|$)", message.partition("\n")[0])
