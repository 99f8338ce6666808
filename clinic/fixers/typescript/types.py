"""Writes down a type that the code leaves one answer for. Nothing changes at run time."""

import re
from collections.abc import Iterator

from ast_grep_py import SgNode

from clinic.code import syntax
from clinic.fixers import navigation, tree
from clinic.fixers.protocol import Context
from clinic.fixers.typescript import grammar, scopes
from clinic.fixers.typescript.inference import EMPTY_ARRAY, PLAIN, agreed, type_of
from clinic.fixers.typescript.usage import member_after
from clinic.languages import TYPESCRIPT
from clinic.records import Doubt, Edit, Finding, Fix

MOST_CALLS = 30
LOOP_ANNOTATION = re.compile(r"\s*:[\w\s.,|<>\[\]]+?(?=\s+(of|in)\b)")


def index_signature(context: Context, finding: Finding) -> Fix | None:
    if finding.rule != "TS7053":
        return None
    path, access = finding.path, tree.node_of(context, finding)
    declared = _untyped_variable(path, access.field("object"))
    literal = declared.owner.field("value") if declared else None
    key = grammar.quoted(finding.message)[1]
    if not declared or not literal or literal.kind() != "object" or key not in ("string", "number", "any"):
        return None
    pairs, uses = syntax.parts(literal), declared.uses
    # A signature would loosen `keyof typeof x`, and let a misspelt `x.key` pass.
    if declared.is_exported or any(
        syntax.parent_kind(use) == "type_query" or member_after(use) not in ("", "hasOwnProperty") for use in uses
    ):
        return None
    values = [type_of(context, path, node) if (node := pair.field("value")) else None for pair in pairs]
    entries = [entry for use in uses if (entry := tree.holder(use, "object", "subscript_expression"))]
    value = agreed(values) if pairs else agreed(found for entry in entries for found in _stored(context, path, entry))
    if not value:
        return None
    own = {syntax.span(entry) for entry in entries}
    findings = tuple(f for f in context.findings[path] if f.rule == finding.rule and (f.start, f.end) in own)
    numeric = all(grammar.quoted(other.message)[1] == "number" for other in findings)
    numeric = numeric and all(tree.text(pair, "key").isdigit() for pair in pairs)
    edit = tree.insert(path, tree.end(declared.node), f": Record<{'number' if numeric else 'string'}, {value}>")
    return Fix(findings, (edit,), "index-signature", f"it is used as a map, and every value is a `{value}`")


def _stored(context: Context, path: str, place: SgNode) -> Iterator[str | None]:
    """The types that one use of a variable or an entry puts into it."""
    parent = place.ancestors()[0]
    if parent.kind() == "update_expression":
        yield "number"
    elif grammar.is_assigned(place) and (value := parent.field("right")):
        yield from _beside(context, path, value, place)
    elif member_after(place) in ("push", "unshift"):
        for argument in syntax.parts(parent.ancestors()[0].field("arguments")):
            spread = argument.kind() == "spread_element"
            item = type_of(context, path, syntax.parts(argument)[0] if spread else argument)
            yield item if spread or not item else None if item == EMPTY_ARRAY else f"{item}[]"


def _beside(context: Context, path: str, value: SgNode, place: SgNode) -> Iterator[str | None]:
    """The types in a new value but for the old one: `(counts[k] || 0) + 1` makes numbers from numbers."""
    value = syntax.bare(value)
    if value.text() == place.text():
        return
    if place.text() not in value.text():
        yield type_of(context, path, value)
    elif value.kind() == "ternary_expression" or tree.text(value, "operator") in ("+", "-", "*", "||", "??"):
        for operand in syntax.parts(value)[-2:]:
            yield from _beside(context, path, operand, place)
    else:
        yield None


def variable_type(context: Context, finding: Finding) -> Fix | None:
    if finding.rule != "TS7034":
        return None
    path = finding.path
    declared = _untyped_variable(path, tree.node_of(context, finding))
    if not declared:
        return None
    first, uses = declared.owner.field("value"), declared.uses
    stored = [found for use in uses for found in _stored(context, path, use)]
    for entry in filter(None, (tree.holder(use, "object", "subscript_expression") for use in uses)):
        stored += [item and f"{item}[]" for item in _stored(context, path, entry)]
    nullable = first and first.kind() in ("null", "undefined")
    name = agreed([*stored, EMPTY_ARRAY] if first and not nullable else stored)
    if not name or not first:  # With no first value, the type would claim that there always is one.
        return None
    edit = tree.insert(path, tree.end(declared.node), f": {name} | {first.text()}" if nullable else f": {name}")
    own = {tree.start(use) for use in uses}
    others = (other for other in context.findings[path] if other.rule == "TS7005" and other.start in own)
    return Fix((finding, *others), (edit,), "variable-type", f"all that is put into it makes it a `{name}`")


def expected_type(context: Context, finding: Finding) -> Fix | None:
    """A literal kept in a variable is widened, as `[1, 2]` is to `number[]`, and no longer fits where it is used."""
    if finding.rule not in ("TS2322", "TS2345"):
        return None
    path, wanted = finding.path, grammar.quoted(finding.message)[-1]
    declared = _untyped_variable(path, grammar.value_at(finding, tree.node_of(context, finding)))
    first = declared.owner.field("value") if declared else None
    if not declared or not first or declared.is_exported or not PLAIN.fullmatch(wanted):
        return None
    tupled = re.search(r"\[\w", wanted) and (wanted.endswith("[]") or first.text() != EMPTY_ARRAY)
    widened = "Type 'string' is not assignable to type" in finding.message.partition("\n")[2]
    built = first.kind() == "call_expression" and tree.text(first.field("function"), "property") == "map"
    if not ((tupled and (first.kind() == "array" or built)) or (widened and first.kind() in ("object", "array"))):
        return None
    edit = tree.insert(path, tree.end(declared.node), f": {wanted}")
    return Fix((finding,), (edit,), "expected-type", f"it is built as a `{wanted}`, and used as one")


def parameter_type(context: Context, finding: Finding) -> Fix | Doubt | None:
    if finding.rule != "TS7006" or not finding.path.endswith(TYPESCRIPT):
        return None
    path, node = finding.path, tree.node_of(context, finding)
    parameter = node if node.kind() in scopes.PARAMETERS else tree.holder(node, "pattern", *scopes.PARAMETERS)
    function = tree.above(node, *grammar.FUNCTIONS)
    if not function or not (parameter or function.field("parameter") == node):
        return None
    listed = [one for one in syntax.parts(function.field("parameters")) if tree.text(one, "pattern") != "this"]
    if parameter and parameter not in listed:  # It belongs to a function type inside the function.
        return None
    position = listed.index(parameter) if parameter else 0
    calls = _calls(context, path, function)
    if not calls or len(calls) > MOST_CALLS:
        return None
    types = []
    for file, arguments in calls:
        if any(argument.kind() == "spread_element" for argument in arguments[: position + 1]):
            return None
        types += [type_of(context, file, argument) for argument in arguments[position : position + 1]]
    if not (name := agreed(types)):
        known = tuple(sorted({one for one in types if one and one != EMPTY_ARRAY}))
        return Doubt("Its calls do not settle on one type.", known) if known else None
    edit = (
        tree.insert(path, tree.end(parameter), f": {name}")
        if parameter
        else tree.replace(path, node, f"({node.text()}: {name})")
    )
    calling = "its one call passes" if len(types) == 1 else f"all {len(types)} calls pass"
    return Fix((finding,), (edit,), "parameter-type", f"{calling} a `{name}`")


def _calls(context: Context, path: str, function: SgNode) -> list[tuple[str, list[SgNode]]]:
    """The file and arguments of each call from outside the function. None at all if it is ever passed around."""
    name = (tree.holder(function, "value", "variable_declarator") or function).field("name")
    if not name or (function.kind() == "function_expression" and name.parent() == function):
        return []
    declared = scopes.declared_at(name)
    if declared and declared.scope.kind() != "program":
        uses = [(path, use) for use in declared.uses]
    else:
        places = navigation.references(context, path, tree.start(name))
        if any(place.path not in context.snapshot.files for place in places):
            return []
        uses = [(p.path, syntax.node_at(tree.root_of(context, p.path), p.start, p.end)) for p in places]
    calls = []
    for file, use in uses:
        own = file == path and (use == name or function in use.ancestors())
        if own or syntax.parent_kind(use) in (*scopes.IMPORTS, "export_specifier", "export_statement"):
            continue
        call = tree.holder(tree.holder(use, "property", "member_expression") or use, "function", "call_expression")
        if not call:
            return []
        calls.append((file, syntax.parts(call.field("arguments"))))
    return calls


def loop_annotation(context: Context, finding: Finding) -> Fix | None:
    if finding.rule not in ("TS2404", "TS2483"):
        return None
    annotation = LOOP_ANNOTATION.match(context.snapshot.text(finding.path), finding.end)
    if not annotation:
        return None
    edit = Edit(finding.path, *annotation.span(), "")
    return Fix((finding,), (edit,), "loop-annotation", "a loop's variable takes its type from what it runs over")


def _untyped_variable(path: str, name: SgNode | None) -> scopes.Declaration | None:
    declared = scopes.declaration_of(name) if name else None
    plain = declared and tree.holder(declared.node, "name", "variable_declarator") and not declared.owner.field("type")
    return declared if plain and path.endswith(TYPESCRIPT) else None
