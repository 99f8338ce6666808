"""Keywords that a declaration lacks: `type`, `override`, `let` and `const`."""

from clinic.code import syntax
from clinic.fixers import tree
from clinic.fixers.protocol import Context
from clinic.fixers.spelling import Gap, ranked
from clinic.fixers.typescript import grammar, scopes
from clinic.fixers.typescript.modules import modules_of
from clinic.fixers.typescript.prefixes import could_be_member
from clinic.fixers.typescript.usage import usage_of
from clinic.records import Doubt, Finding, Fix

NEEDS_TYPE = ("TS1205", "TS1444", "TS1446", "TS1448", "TS1484", "TS1485")
NEEDS_OVERRIDE = ("TS4114", "TS4115", "TS4116")
BEFORE_OVERRIDE = ("decorator", "comment", "declare", "accessibility_modifier", "static", "abstract")
CONDITIONS = ("parenthesized_expression", "binary_expression", "ternary_expression")


def type_only(context: Context, finding: Finding) -> Fix | None:
    if finding.rule not in NEEDS_TYPE:
        return None
    path, node = finding.path, tree.node_of(context, finding)
    statement = tree.above(node, "import_statement", "export_statement")
    if not statement:
        return None
    inside = range(tree.start(statement), tree.end(statement))
    alike = (other for other in context.findings[path] if other.rule in NEEDS_TYPE and other.start in inside)
    findings = tuple(other for other in alike if other in context.open)
    items = tree.find(statement, "import_specifier", "export_specifier")
    flagged = [item for item in items if any(tree.start(item) <= other.start < tree.end(item) for other in findings)]
    clause = syntax.parts(statement.find(kind="import_clause"))
    if len(clause) < 2 and flagged == items:
        edits = [tree.insert(path, tree.end(statement.children()[0]), " type")]
    else:
        edits = [tree.insert(path, tree.start(item), "type ") for item in flagged]
    return Fix(findings, tuple(edits), "type-only", "it names only a type") if edits else None


def override(context: Context, finding: Finding) -> Fix | None:
    if finding.rule not in NEEDS_OVERRIDE:
        return None
    node = tree.node_of(context, finding)
    members = (
        outer for outer in (node, *node.ancestors()) if syntax.parent_kind(outer) in ("class_body", "formal_parameters")
    )
    member = next(members, None)
    if not member:
        return None
    at = next(child for child in member.children() if child.kind() not in BEFORE_OVERRIDE)
    edit = tree.insert(finding.path, tree.start(at), "override ")
    return Fix((finding,), (edit,), "override", "the base class has this member")


def const_to_let(context: Context, finding: Finding) -> Fix | Doubt | None:
    if finding.rule != "TS2588":
        return None
    path, node = finding.path, tree.node_of(context, finding)
    declared = scopes.declaration_of(node)
    if not declared or declared.owner.kind() not in ("variable_declarator", "for_in_statement"):
        return None
    statement = declared.owner if declared.owner.kind() == "for_in_statement" else declared.owner.ancestors()[0]
    keyword = statement.field("kind")
    if not keyword or keyword.text() != "const":
        return None
    assignment = node.ancestors()[0]
    if assignment.kind() == "assignment_expression" and syntax.parent_kind(assignment) in CONDITIONS:
        return Doubt("This assignment may be meant as a comparison.", ("===", "let"))
    top = declared.scope.kind() == "program"
    exported = top and declared.name in modules_of(context).outline(path).exports.values()
    if exported or (declared.name.isupper() and len(declared.name) > 1):
        return Doubt(f"`{declared.name}` looks meant to stay constant, so the assignment may be the fault.", ("let",))
    return Fix((finding,), (tree.replace(path, keyword, "let"),), "const-to-let", "it is assigned again")


def declare_variable(context: Context, finding: Finding) -> Fix | None:
    """Where a loop or a statement gives the name its first value, and all its reads follow in the same block."""
    usage = usage_of(context, finding)
    if not usage or context.in_progress:
        return None
    path, (first, *rest) = finding.path, sorted(usage.nodes, key=tree.start)
    scope = loop = tree.holder(first, "left", "for_in_statement")
    if assignment := tree.holder(first, "left", "assignment_expression"):
        statement = assignment.ancestors()[0]
        loop = tree.holder(assignment, "initializer", "for_statement")
        in_block = statement.kind() == "expression_statement" and syntax.parent_kind(statement) == "statement_block"
        scope = loop or (statement.parent() if in_block else None)
        if len(grammar.mentions(assignment, usage.name)) > 1:
            return None
    if not scope or all(map(grammar.is_assigned, rest)) or any(scope not in use.ancestors() for use in rest):
        return None
    nears, elsewhere = ranked(usage.name, scopes.visible(first)), scopes.is_declared(usage.name, first)
    if not loop and (elsewhere or any(near.gap < Gap.FAR for near in nears) or could_be_member(context, finding)):
        return None
    keyword = "let" if any(map(grammar.is_assigned, rest)) else "const"
    edit = tree.insert(path, tree.start(first), f"{keyword} ")
    return Fix(usage.findings, (edit,), "declare-variable", "it gets its first value here, and is read only after")
