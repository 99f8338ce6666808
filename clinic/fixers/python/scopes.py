"""Where a name is bound and read in one file."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from ast_grep_py import SgNode

from clinic.code import syntax
from clinic.fixers.protocol import Context
from clinic.records import Finding

FUNCTIONS = ("function_definition", "lambda")
COMPREHENSIONS = ("list_comprehension", "set_comprehension", "dictionary_comprehension", "generator_expression")
GROUPS = ("pattern_list", "tuple_pattern", "list_pattern", "list_splat_pattern", "dictionary_splat_pattern")
GROUPS_AFTER_AS = ("tuple", "list", "parenthesized_expression", "typed_parameter")
BINDING_FIELDS = {
    "assignment": "left",
    "for_statement": "left",
    "for_in_clause": "left",
    "named_expression": "name",
    "function_definition": "name",
    "class_definition": "name",
    "default_parameter": "name",
    "typed_default_parameter": "name",
}
BINDERS = ("parameters", "lambda_parameters", "as_pattern_target", "case_pattern", "splat_pattern")
IMPORTS = ("import_statement", "import_from_statement", "future_import_statement")


@dataclass(frozen=True)
class Mention:
    """An identifier that stands for a variable, rather than for an attribute or a keyword argument."""

    node: SgNode
    scope: SgNode
    binder: str | None  # The kind of node that binds it here, or None where it is read.

    @property
    def start(self) -> int:
        return syntax.span(self.node)[0]


def tree(context: Context, path: str) -> SgNode:
    return syntax.parse(path, context.snapshot.text(path))


def node_of(context: Context, finding: Finding) -> SgNode:
    return syntax.node_at(tree(context, finding.path), finding.start, finding.end)


def enclosing(node: SgNode, *kinds: str) -> SgNode | None:
    return next((outer for outer in node.ancestors() if outer.kind() in kinds), None)


def is_field(node: SgNode, kind: str, field: str) -> bool:
    parent = node.parent()
    return parent is not None and parent.kind() == kind and parent.field(field) == node


def field_text(node: SgNode | None, field: str) -> str:
    return inner.text() if node and (inner := node.field(field)) else ""


def holds(outer: SgNode | None, node: SgNode) -> bool:
    if not outer:
        return False
    (first, last), (start, end) = syntax.span(outer), syntax.span(node)
    return first <= start and end <= last


def scopes_of(node: SgNode) -> Iterator[SgNode]:
    """Those whose names the node can see, innermost first. A class's are hidden from the scopes inside it."""
    innermost = True
    for outer in node.ancestors():
        kind = outer.kind()
        inside = kind in (*FUNCTIONS, "class_definition") and holds(outer.field("body"), node)
        if inside or kind in COMPREHENSIONS or not outer.parent():
            if innermost or kind != "class_definition":
                yield outer
            innermost = False


@lru_cache(maxsize=256)
def mentions(text: str, name: str) -> list[Mention]:
    found = []
    for node in syntax.parse(".py", text).find_all(kind="identifier", regex=f"^{re.escape(name)}$"):
        if is_field(node, "attribute", "attribute") or is_field(node, "keyword_argument", "name"):
            continue
        binder = _binder(node)
        if binder == "":
            continue
        scopes = [one for one in scopes_of(node) if binder != "named_expression" or one.kind() not in COMPREHENSIONS]
        scope = enclosing(node, *FUNCTIONS) if binder and "parameter" in binder else scopes[0]
        if binder and scope and re.search(rf"\bglobal [\w, ]*\b{name}\b", scope.text()):
            scope = scopes[-1]
        found.append(Mention(node, scope or scopes[0], binder))
    return found


def _binder(node: SgNode) -> str | None:
    """Empty for a word of an import statement that binds nothing."""
    if statement := enclosing(node, *IMPORTS):
        items = (item.field("alias") or item.child(0) for item in statement.field_children("name"))
        return "import" if node in items else ""
    if (parent := node.parent()) and is_field(parent, "type_alias_statement", "left"):
        return "assignment"
    while (parent := node.parent()) and parent.kind() in (*GROUPS, *GROUPS_AFTER_AS, "dotted_name"):
        node = parent
    kind = parent.kind() if parent else ""
    return kind if kind in BINDERS or (kind in BINDING_FIELDS and is_field(node, kind, BINDING_FIELDS[kind])) else None


def bindings(text: str, name: str, at: SgNode) -> list[Mention]:
    """Those in the nearest scope that binds the name, as seen from a node."""
    bound = [mention for mention in mentions(text, name) if mention.binder]
    return next(filter(None, ([one for one in bound if one.scope == scope] for scope in scopes_of(at))), [])


def reads(text: str, binding: Mention) -> list[Mention]:
    name = binding.node.text()
    inside = (one for one in mentions(text, name) if not one.binder and holds(binding.scope, one.node))
    return [one for one in inside if binding in bindings(text, name, one.node)]


def attribute_path(node: SgNode, name: str) -> list[str]:
    """`b` and `c`, for the `a` of `a.b.c`. The node may also be a quoted annotation that holds it."""
    if node.kind() != "identifier":
        found = re.search(rf"\b{name}\.([\w.]+)", node.text())
        return found[1].split(".") if found else []
    names = []
    while is_field(node, "attribute", "object") and (parent := node.parent()):
        names.append(field_text(node := parent, "attribute"))
    return names


def is_called(node: SgNode) -> bool:
    parent = node.parent()
    return is_field(node, "call", "function") or (parent is not None and parent.kind() == "decorator")
