"""Puts back the `this.`, class or module that a name is reached through."""

import re

from ast_grep_py import SgNode

from clinic.code import syntax
from clinic.fixers import navigation, tree
from clinic.fixers.protocol import Context
from clinic.fixers.typescript import grammar, scopes
from clinic.fixers.typescript.evidence import Choice
from clinic.fixers.typescript.modules import Export, modules_of
from clinic.fixers.typescript.outline import DEFAULT, EVERYTHING
from clinic.fixers.typescript.sources import from_project
from clinic.fixers.typescript.usage import Usage, member_after, usage_of
from clinic.records import Doubt, Edit, Finding, Fix

INSTANCE, STATIC = "TS2663", "TS2662"
OWN_THIS = tuple(kind for kind in grammar.FUNCTIONS if kind != "arrow_function")
MEMBERS = (*OWN_THIS, "public_field_definition", "class_static_block")


def receiver(context: Context, finding: Finding) -> Fix | Doubt | None:
    if finding.rule == "TS2576":
        return _static_member(context, finding)
    if finding.rule == "TS2448":
        return _own_first_value(context, finding)
    usage = usage_of(context, finding)
    if not usage:
        return None
    if not (full := could_be_member(context, finding)):
        return _given_this(context, finding, usage)
    node = tree.node_of(context, finding)
    member = tree.above(node, *MEMBERS) or node
    inside = [other for other in usage.nodes if tree.above(other, *MEMBERS) == member]
    imported = from_project(context, usage)
    if isinstance(imported, Choice):
        source = f"import from {imported.candidate.origin.module}"
        return Doubt(f"`{usage.name}` could be a member or an import.", (full, source))
    if _was_a_variable(usage, full, member, inside):
        return Doubt(f"`{usage.name}` reads like a variable whose declaration is missing.", (full,))
    return Fix((finding,), (_qualified(finding.path, node, full),), "receiver", "the class has this member")


def could_be_member(context: Context, finding: Finding) -> str | None:
    """The undefined name as a member of the class around it."""
    node = tree.node_of(context, finding)
    name, member = node.text(), tree.above(node, *MEMBERS)
    # A method that wraps a function of its own name would come to call itself.
    if not member or node.kind() == "type_identifier" or tree.text(member, "name").lstrip("#") == name:
        return None
    body = member.parent()
    if finding.rule == STATIC:
        return grammar.quoted(finding.message)[-1]
    if not body or body.kind() not in ("class_body", "object"):
        body = member  # A function that is called with a `this` of its own.
    # The compiler says so only for a class's public names, and only until it has made ten suggestions.
    own = {tree.text(other, "name") or tree.text(other, "key") for other in syntax.parts(body) if body != member}
    used = {tree.text(access, "property") for access in body.find_all(pattern="this.$A")}
    if finding.rule == INSTANCE or name in own | used:
        return f"this.{name}"
    return f"this.#{name}" if f"#{name}" in own else None


def _was_a_variable(usage: Usage, full: str, member: SgNode, inside: list[SgNode]) -> bool:
    """A function that says both `this.x` and `x` means two things, and so may a class that has such locals."""
    if any(tree.holder(node, "function", "call_expression") or member_after(node) == "bind" for node in inside):
        return False
    accesses = [node for node in tree.find(member, "member_expression") if node.text() == full]
    stores = [node.ancestors()[0] for node in accesses if grammar.is_assigned(node)]
    compared = [node.ancestors()[0] for node in accesses if tree.text(node.parent(), "operator") in grammar.COMPARISONS]
    calls = (
        call for call in tree.find(member, "call_expression") if tree.text(call.field("function"), "object") == full
    )
    beside = [*compared, *(call.field("arguments") for call in calls)]
    if any(grammar.mentions(store, usage.name) for store in stores) or any(node.parent() in beside for node in inside):
        return True
    elsewhere = scopes.declarations(member)
    is_local = any(one.name == usage.name and one.owner.kind() == "variable_declarator" for one in elsewhere)
    return len(inside) > 1 and (bool(accesses) or is_local or full.startswith("this.#"))


def _given_this(context: Context, finding: Finding, usage: Usage) -> Fix | None:
    """A `function` that declares its `this`, or gets one from what it is passed to."""
    path, node = finding.path, tree.node_of(context, finding)
    function = tree.above(node, *MEMBERS)
    if not function or tree.text(function, "name") == usage.name:
        return None
    declares = re.match(r"\(\s*this:", tree.text(function, "parameters")) and (usage.called or len(usage.nodes) == 1)
    given = declares or (usage.called and syntax.parent_kind(function) == "arguments")
    if not given or from_project(context, usage):
        return None
    edit = tree.insert(path, finding.start, "this.")
    known = navigation.definitions(navigation.after(context, edit), path, finding.start + len(edit.text))
    return Fix((finding,), (edit,), "receiver", "the function's `this` has this member") if known else None


def _own_first_value(context: Context, finding: Finding) -> Fix | None:
    """`const queue = queue` was meant to copy the member."""
    node = tree.node_of(context, finding)
    declared = scopes.declaration_of(node)
    if not declared or declared.owner.field("value") != node or not (full := could_be_member(context, finding)):
        return None
    return Fix((finding,), (tree.replace(finding.path, node, full),), "receiver", "the class has this member")


def _static_member(context: Context, finding: Finding) -> Fix | None:
    access = tree.node_of(context, finding).ancestors()[0]
    owner = access.field("object")
    if not owner or owner.kind() != "this":
        return None
    edit = tree.replace(finding.path, access, re.sub(r"<.*>", "", grammar.quoted(finding.message)[-1]))
    return Fix((finding,), (edit,), "receiver", "the member is static")


def module_prefix(context: Context, finding: Finding) -> Fix | Doubt | None:
    usage = usage_of(context, finding)
    if not usage or usage.assigned or usage.looks_local:
        return None
    holders = _namespaces_with(context, usage)
    if len(holders) != 1:
        options = tuple(f"{holder}.{usage.name}" for holder in holders)
        return Doubt(f"Several modules have `{usage.name}`.", options) if holders else None
    full, imported = f"{holders[0]}.{usage.name}", from_project(context, usage)
    habit = re.search(rf"(?<![\w$.]){re.escape(full)}(?![\w$])", context.snapshot.text(finding.path))
    if not habit and (isinstance(imported, Doubt) or (imported and imported.candidate.importers)):
        return None
    if any(syntax.parent_kind(node) == "export_specifier" for node in usage.nodes):
        return None
    edit = _qualified(finding.path, tree.node_of(context, finding), full)
    return Fix((finding,), (edit,), "module-prefix", f"this file reaches its module as `{holders[0]}`")


def _namespaces_with(context: Context, usage: Usage) -> list[str]:
    """The modules that the file imports only as a whole, and that have the name."""
    modules, path = modules_of(context), usage.path
    bindings = [binding for statement in modules.outline(path).imports for binding in statement.bindings]
    picked = {one.specifier for one in bindings if one.imported not in (DEFAULT, EVERYTHING)}
    found = []
    for binding in (one for one in bindings if one.specifier not in picked):
        module = modules.target(path, binding.specifier)
        if modules.holds(module):
            has_it = binding.imported == EVERYTHING and bool(modules.origin(Export(module, usage.name)))
        else:
            uses = grammar.mentions(tree.root_of(context, path), binding.local)
            use = next((use for use in uses if member_after(use)), None)
            has_it = use is not None and usage.name in navigation.completions(context, path, tree.end(use) + 1)
        found += [binding.local] * has_it
    return found


def _qualified(path: str, node: SgNode, full: str) -> Edit:
    shorthand = node.kind() == "shorthand_property_identifier"
    return tree.replace(path, node, f"{node.text()}: {full}" if shorthand else full)
