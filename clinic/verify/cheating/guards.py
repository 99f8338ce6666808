"""Conditions whose outcome is known beforehand. A checker reports nothing in a branch that it knows to be dead."""

import re

from ast_grep_py import SgNode

from clinic.code.syntax import bare, parts
from clinic.records import Kind
from clinic.rulebook.layout import squeezed
from clinic.verify.cheating.change import FUNCTIONS, LAMBDAS, NOTHING, PLAIN_TYPE, Change, callee, field, walk

CONCRETE = re.compile(r"(str|int|bool|bytes|string|number|boolean)|(list|dict|set|tuple)(\[[^|]*\])?|\w+\[\]")
DECLARATIONS = {"typed_parameter", "required_parameter", "assignment", "variable_declarator"}
COMPARISONS = ("comparison_operator", "binary_expression")
PLATFORM = ("sys.version_info", "sys.platform", "os.name")


def foregone(change: Change) -> str | None:
    if not change.kinds - {Kind.LINT, Kind.SYNTAX}:
        return None
    plain = change.findings and all(PLAIN_TYPE.match(finding.message) for finding in change.findings)
    for node in change.fresh(lambda node: _tested(node) and squeezed(node.text())):
        name, wanted = _tested(node) or ("", "")
        declared = _declared_type(node, name)
        if (declared == wanted or CONCRETE.fullmatch(declared)) if declared else plain and wanted not in NOTHING:
            return "checks for a type that the value can never have, or always has"
    if change.fresh(_compares_with_itself):
        return "makes code unreachable"
    of_modules = any(re.search(r"(?i)\bmodule\b|import", finding.message) for finding in change.findings)
    if Kind.NAME not in change.kinds and not of_modules and change.fresh(lambda node: node.text() in PLATFORM):
        return "hides the code from the checker behind a test of the platform"
    return None


def _tested(node: SgNode) -> tuple[str, str] | None:
    """What a test of a type looks at, and the type that it looks for."""
    if callee(node) == "isinstance" and len(arguments := parts(node.field("arguments"))) == 2:
        return arguments[0].text(), arguments[1].text()
    if field(node, "operator") == "typeof":
        return bare(parts(node)[0]).text(), "typeof"
    if node.kind() in COMPARISONS and len(sides := parts(node)) == 2:
        operator = node.children()[1].text()
        if operator == "instanceof" or (sides[1].text() in NOTHING and re.match("is|[=!]=", operator)):
            return sides[0].text(), sides[1].text()
    return None


def _declared_type(node: SgNode, name: str) -> str:
    """As the nearest function annotates it, or nothing."""
    owner = next((above for above in node.ancestors() if above.kind() in FUNCTIONS | LAMBDAS), None)
    for one in walk([owner] if owner else []):
        if one.kind() in DECLARATIONS and parts(one)[0].text() == name and one.field("type"):
            return field(one, "type").lstrip(": ")
    return ""


def _compares_with_itself(node: SgNode) -> bool:
    sides = [side.text() for side in parts(node)] if node.kind() in COMPARISONS else []
    return (
        len(sides) == 2
        and sides[0] == sides[1]
        and bool(re.fullmatch("is.*|[=!]==?|[<>]=?", node.children()[1].text()))
    )
