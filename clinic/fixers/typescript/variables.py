"""Removes an unused local variable, but nothing that its value does."""

import re

from ast_grep_py import SgNode

from clinic.code import syntax
from clinic.fixers import navigation, tree
from clinic.fixers.protocol import Context
from clinic.fixers.typescript import grammar, removal, scopes
from clinic.fixers.typescript.effects import effects
from clinic.records import Doubt, Edit, Finding, Fix, Kind

BLOCKS = ("statement_block", "switch_case", "switch_default")
STARTS_A_STATEMENT = re.compile(r"(?!function\b|class\b|async\b)[\w$]")
# Calls that are made for their result alone.
PURE = re.compile(r"Math\.\w+|.*\.(trim\w*|to(Lower|Upper)Case|toFixed|toSorted|slice|split|concat|filter)", re.DOTALL)
FIELDS = ("property_signature", "public_field_definition", "pair", "enum_body", "enum_assignment", "object")


def unused_variable(context: Context, finding: Finding) -> Fix | Doubt | None:
    if finding.kind is not Kind.UNUSED:
        return None
    path, code, node = finding.path, context.snapshot.text(finding.path), tree.node_of(context, finding)
    declared = scopes.declared_at(node)
    if not declared or declared.owner.kind() not in ("variable_declarator", *scopes.NAMED):
        return None
    value = declared.owner.field("value")
    acts = bool(value and any(effects(value)))
    holds_code = value and not acts and tree.find(value, *grammar.FUNCTIONS, "class")
    if holds_code or declared.owner.kind() in scopes.NAMED:
        return Doubt("It may be work in progress, so clinic does not delete it.", manual=True)
    statement = declared.owner.ancestors()[0]
    local = syntax.parent_kind(statement) in BLOCKS and statement.children()[0].kind() in ("const", "let", "var")
    if not local or declared.uses or removal.has_directive(statement):
        return None
    if doubt := removal.too_early(context, finding) or _purpose(context, path, declared, acts=acts):
        return doubt
    edits = _without(path, code, declared, acts=acts)
    reason = "nothing reads it" + "; what computed it still runs" * acts
    return Fix((finding,), tuple(edits), "unused-variable", reason) if edits else None


def _purpose(context: Context, path: str, declared: scopes.Declaration, *, acts: bool) -> Doubt | None:
    """What the variable may be for, though nothing reads it."""
    value, function = declared.owner.field("value"), tree.above(declared.node, *grammar.FUNCTIONS)
    inside = range(*syntax.span(function or declared.scope))
    if any(other.kind in (Kind.TYPE, Kind.AWAIT) and other.start in inside for other in context.findings[path]):
        return Doubt("Its function has another error, and the cure for that may need it.")
    typed = value and (tree.has(value, "satisfies") or declared.owner.field("type"))
    if declared.name.startswith("_") or (value and typed and not acts and tree.find(value, "identifier")):
        return Doubt("It may be there to have its type checked.")
    if function and _lacks_its_use(declared, function):
        return Doubt("Its value was probably meant to be used: returned, put in a string, or in place of its source.")
    if declared.owner.field("name") != declared.node:
        reads = [_item(declared.node).field("key") or declared.node]
    else:
        reads = tree.find(value, "property_identifier", "private_property_identifier") if value and not acts else []
    if not all(syntax.parent_kind(read) == "pair" or _is_field(context, path, read) for read in reads):
        return Doubt("Reading that property may run code.")
    return None


def _lacks_its_use(declared: scopes.Declaration, function: SgNode) -> bool:
    """An unused variable is often the sign of another fault, which removing it would hide."""
    if any(f"${{{declared.name}" in string.text() for string in tree.find(function, "string")):
        return True
    value = declared.owner.field("value")
    if not value or declared.owner.field("name") != declared.node:
        return False
    returned = {part.text() for node in tree.find(function, "return_statement") for part in syntax.parts(node)}
    inputs = value.field("arguments") or (value if value.kind() == "binary_expression" else None)
    if any(part.kind() == "identifier" and part.text() in returned for part in syntax.parts(inputs)):
        return True
    last = syntax.parts(function.field("body"))[-1:] == [declared.owner.parent()]
    return bool(PURE.fullmatch(tree.text(value, "function"))) or (last and value.kind() == "binary_expression")


def _is_field(context: Context, path: str, name: SgNode) -> bool:
    """A library's may be a getter whatever its declaration says, as `offsetHeight` is."""
    if name.text() == "length":
        return True
    places, files = navigation.definitions(context, path, tree.start(name)), context.snapshot.files
    places = [place for place in places if (place.path, place.start) != (path, tree.start(name))]
    nodes = [syntax.node_at(tree.root_of(context, p.path), p.start, p.start + 1) for p in places if p.path in files]
    return 0 < len(places) == sum(syntax.parent_kind(node) in FIELDS for node in nodes)


def _item(name: SgNode) -> SgNode:
    return tree.holder(name, "value", "pair_pattern") or name


def _without(path: str, code: str, declared: scopes.Declaration, *, acts: bool) -> list[Edit]:
    declarator, value = declared.owner, declared.owner.field("value")
    if declarator.field("name") != declared.node:
        item = _item(declared.node)
        items = syntax.parts(item.parent())
        # Next to `...rest`, naming a property is what keeps it out.
        plain = syntax.parent_kind(item) == "object_pattern" and all(one.kind() != "rest_pattern" for one in items)
        return removal.without_items(path, code, items, [item]) if plain and len(items) > 1 else []
    statement = declarator.ancestors()[0]
    siblings = syntax.parts(statement)
    if not value or not acts:
        if len(siblings) > 1:
            return removal.without_items(path, code, siblings, [declarator])
        return [removal.without_statement(path, code, statement)]
    alone = len(siblings) == 1 and value.kind() in (*grammar.CALLS, "await_expression")
    return (
        [Edit(path, tree.start(statement), tree.start(value), "")]
        if alone and STARTS_A_STATEMENT.match(value.text())
        else []
    )
