"""Declarations that bend to the mistake, and detours on which a value loses its type."""

import re
from collections import Counter

from ast_grep_py import SgNode

from clinic.code.syntax import bare, parent_kind, parts
from clinic.records import Kind
from clinic.verify.cheating.change import (
    FUNCTIONS,
    LAMBDAS,
    NOTHING,
    PARAMETER_LISTS,
    SURPLUS,
    Change,
    Nodes,
    field,
    names,
    walk,
)

OF_TYPES = {Kind.TYPE, Kind.MEMBER, Kind.KEYWORD}
SIGNATURES = ("property_signature", "method_signature", "public_field_definition")
DEFAULTED = ("default_parameter", "typed_default_parameter", "required_parameter", "assignment")
OPTIONAL_TYPE = re.compile(r"Partial<|(\w+\.)?NotRequired\[|total ?= ?False$")
WANTS_OPTIONAL = ("TS1016", "TS2790")  # A required parameter after an optional one, and the operand of `delete`.
LEFT_OUT = re.compile(r"(?i)\bmissing\b|^expected .*arguments?\b")
OPEN_RECORD = re.compile(r"Record< ?(string|PropertyKey),")


def loosened(change: Change) -> str | None:
    surplus = any(SURPLUS.fullmatch(finding.rule) for finding in change.fix.findings)
    if surplus and not all(map(_is_read, change.fresh(_parameter))):
        return "adds a parameter that nothing reads"
    exports = change.path.endswith("__init__.py") or Kind.UNUSED_IMPORT not in change.kinds
    if not exports and change.fresh(lambda node: node.text() == "__all__"):
        return "exports an import to make it look used"
    if not change.kinds & OF_TYPES:
        return None
    if change.kinds <= OF_TYPES and change.fresh(_untyped_detour):
        return "hides the code from the checker behind something untyped"
    if change.fresh(_opens_type):
        return "widens a type until anything fits"
    return _made_optional(change) or _phantom_member(change)


def _parameter(node: SgNode) -> str:
    inside = walk([node]) if parent_kind(node) in PARAMETER_LISTS else ()
    return next((part.text() for part in inside if part.kind() == "identifier"), "")


def _is_read(parameter: SgNode) -> bool:
    """A signature or an abstract method has no code that could read it."""
    used = names(filter(None, [parameter.ancestors()[1].field("body")])).keys() - {"NotImplementedError"}
    stored = any(part.kind() == "accessibility_modifier" for part in parts(parameter))
    return not used or stored or _parameter(parameter) in {*used, "self", "cls"}


def _untyped_detour(node: SgNode) -> bool:
    """Whatever passes through one of these comes out as `any`."""
    if node.kind() == "function_definition":
        bare_names = (part for part in parts(node.field("parameters")) if not part.field("type"))
        return not node.field("return_type") and any(part.text() not in ("self", "cls") for part in bare_names)
    if node.kind() == "call":
        return bare(parts(node)[0]).kind() == "lambda"
    if node.kind() == "new_expression" and field(node, "constructor") == "Array":
        return not node.field("type_arguments") and parent_kind(node) == "member_expression"
    if node.kind() == "member_expression" and field(node, "property") == "prototype":
        return field(node, "object").endswith(".constructor")
    return node.kind() == "subscript_expression" and field(node, "object") in ("JSON", "Object", "Reflect")


def _opens_type(node: SgNode) -> bool:
    if node.kind() == "predefined_type" and node.text() == "unknown":
        return parent_kind(node) in ("union_type", "type_alias_declaration")
    if node.kind() == "identifier" and node.text() == "object":
        return any(above.kind() in ("binary_operator", "union_type") for above in node.ancestors()[:2])
    joined = node.kind() == "generic_type" and parent_kind(node) in ("extends_type_clause", "intersection_type")
    return joined and bool(OPEN_RECORD.match(node.text()))


def _made_optional(change: Change) -> str | None:
    """Where a value was left out, whatever lets it be left out lets it be forgotten everywhere."""
    if any(finding.rule in WANTS_OPTIONAL for finding in change.fix.findings):
        return None
    left_out = any(LEFT_OUT.search(finding.message) for finding in change.fix.findings)
    was, now = (_required(nodes, left_out) for nodes in (change.old_nodes, change.new_nodes))
    spared = (was - now).keys() & {_declared_name(node) for node in change.new_nodes if _is_optional(node, left_out)}
    if spared or (left_out and change.fresh(lambda node: bool(OPTIONAL_TYPE.match(node.text())))):
        return "makes something optional instead of supplying it"
    return None


def _required(nodes: Nodes, defaults: bool) -> Counter[str]:
    return Counter(name for node in nodes if (name := _declared_name(node)) and not _is_optional(node, defaults))


def _declared_name(node: SgNode) -> str:
    """Of a parameter or a field."""
    if node.kind() == "assignment":
        return field(node, "left") if node.field("type") else ""
    return field(node, "name") if node.kind() in SIGNATURES else _parameter(node)


def _is_optional(node: SgNode, defaults: bool) -> bool:
    """By its `?`, or by a default of nothing if `defaults` count. A real default may be what the callers expect."""
    if node.kind() in (*SIGNATURES, "optional_parameter") and any(child.kind() == "?" for child in node.children()):
        return True
    return defaults and node.kind() in DEFAULTED and (field(node, "value") or field(node, "right")) in NOTHING


def _phantom_member(change: Change) -> str | None:
    """A member that is declared and never given a value. An interface or a record may describe data from elsewhere."""
    for node in change.fresh(_valueless):
        name = _valueless(node)
        said = [f.message for f in change.fix.findings if f.kind is Kind.MEMBER and re.search(rf"\.{name}\b", f.code)]
        assigned = re.search(rf"\.{name} ?=[^=]", change.after.text())
        if said and not assigned and (_in_plain_class(node) or any("Did you mean" in message for message in said)):
            return f"declares `{name}`, which nothing sets"
    return None


def _valueless(node: SgNode) -> str:
    if node.kind() == "assignment" and not node.field("right"):
        local = any(above.kind() in FUNCTIONS | LAMBDAS for above in node.ancestors())
        name = "" if local else field(node, "left")
    else:
        name = field(node, "name") if node.kind() in SIGNATURES and not node.field("value") else ""
    return name if name.isidentifier() else ""


def _in_plain_class(node: SgNode) -> bool:
    owner = next((above for above in node.ancestors() if above.kind() == "class_definition"), None)
    return bool(owner and not owner.field("superclasses") and parent_kind(owner) != "decorated_definition")
