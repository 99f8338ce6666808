"""Adds the `await` without which a promise is used as its value."""

import re

from ast_grep_py import SgNode

from clinic.code import syntax
from clinic.fixers import tree
from clinic.fixers.protocol import Context
from clinic.fixers.typescript import grammar, scopes
from clinic.fixers.typescript.usage import member_after
from clinic.records import Doubt, Edit, Finding, Fix, Kind

PROMISE = re.compile(r"(?:^|\| )(?:Promise|PromiseLike|MaybePromise|Awaitable)<")
AS_PROMISE = re.compile(r"Promise\.(all|allSettled|any|race)\b|.*\binstanceof Promise$")
# `await` binds less tightly than these, so it needs brackets before them.
TIGHTER = ("member_expression", "subscript_expression", "call_expression", "new_expression", "non_null_expression")
STORED = ("identifier", "member_expression", "subscript_expression")
SIMPLE = (*TIGHTER, "identifier", "parenthesized_expression", "shorthand_property_identifier")


def missing_await(context: Context, finding: Finding) -> Fix | Doubt | None:
    if finding.kind not in (Kind.AWAIT, Kind.TYPE, Kind.MEMBER) or finding.source != "tsc":
        return None
    path, node = finding.path, tree.node_of(context, finding)
    loop = tree.holder(node, "right", "for_in_statement")
    if loop and finding.rule == "TS2488" and re.match(r"Type 'Async(Generator|Itera)", finding.message):
        edit = tree.insert(path, tree.end(loop.children()[0]), " await")
        return Fix((finding,), (edit,), "missing-await", "it yields promises") if _can_await(loop) else None
    using = re.search(r"\busing \w+ = $", finding.code[: finding.col - 1])
    if using and (finding.rule == "TS2850" or "'await using'" in finding.message):
        edit = tree.insert(path, finding.start - len(using[0]), "await ")
        return Fix((finding,), (edit,), "missing-await", "its disposal is a promise") if _can_await(node) else None
    subjects = _subjects(finding, node)
    places = [_place(subject) for subject in subjects]
    if not places or not all(places):
        return None
    if finding.rule == "TS2801" and any(place and place.kind() in STORED for place in places):
        return Doubt("This may ask whether there is a promise, and not what it gives.")
    if not all(place and _can_await(place) for place in places):
        return Doubt("This is a promise, and the function cannot await it without becoming `async`.")
    edits = {edit: None for place in places if place for edit in _awaited(path, place)}
    return Fix((finding,), tuple(edits), "missing-await", "it is a promise, and its value is what is used")


def _subjects(finding: Finding, node: SgNode) -> list[SgNode]:
    """The expressions that the finding says are promises."""
    types = [bool(PROMISE.search(name)) for name in grammar.quoted(finding.message)]
    if node.kind() in ("binary_expression", "augmented_assignment_expression") and finding.rule in ("TS2365", "TS2367"):
        sides = zip((node.field("left"), node.field("right")), types[-2:], strict=False)
        return [side for side, promised in sides if side and promised]
    source = {"TS2339": 1, "TS2551": 1, "TS2741": 1, "TS7053": 1, "TS2769": None}.get(finding.rule, 0)
    if source is None:
        promised = bool(re.search(r"^ +(Argument of type|Type) 'Promise<", finding.message, re.MULTILINE))
    else:
        promised = any(types[source : source + 1])
    in_union = finding.kind is Kind.MEMBER and "does not exist on type 'Promise<" in finding.message
    if not (promised or in_union or finding.kind is Kind.AWAIT):
        return []
    subject = grammar.value_at(finding, node)
    return [subject] if subject else []


def _place(subject: SgNode) -> SgNode | None:
    """Where a variable gets the promise, unless something needs it as one; else where it is used."""
    subject = syntax.bare(subject)
    declared = scopes.declaration_of(subject)
    if not declared or declared.owner.kind() != "variable_declarator":
        return _awaitable(subject)
    uses, owner = declared.uses, declared.owner
    stores = [use.ancestors()[0].field("right") for use in uses if grammar.is_assigned(use)]
    if stores:
        # Of several values, the compiler does not say which is the promise.
        values = [value for value in (owner.field("value"), *stores) if value]
        calls = [v for v in values if v.text() == declared.name] or [v for v in values if v.kind() == "call_expression"]
        return calls[0] if len(calls) == 1 and not owner.field("type") else None
    value = owner.field("value")
    meant = re.search(r"(?i)promise|pending", declared.name + tree.text(owner, "type")) or any(map(_as_promise, uses))
    if value and not meant and owner.field("name") == declared.node and _can_await(value):
        return _awaitable(value)
    return subject


def _awaitable(value: SgNode) -> SgNode | None:
    """Of a choice between values, the only one that is a call."""
    value = syntax.bare(value)
    if value.kind() == "ternary_expression" or tree.text(value, "operator") in ("??", "||"):
        calls = [branch for branch in map(syntax.bare, syntax.parts(value)[-2:]) if branch.kind() == "call_expression"]
        return calls[0] if len(calls) == 1 else None
    return value if value.kind() in SIMPLE else None


def _as_promise(use: SgNode) -> bool:
    near = use.ancestors()[:3]
    return (
        member_after(use) in ("then", "catch", "finally")
        or near[0].kind() == "await_expression"
        or _is_gathered(use)
        or any(outer.kind().endswith("_expression") and AS_PROMISE.match(outer.text()) for outer in near)
    )


def _is_gathered(use: SgNode) -> bool:
    """Whether it is put in a list, in a function that goes on to wait for a list of promises."""
    parent, function = use.ancestors()[0], tree.above(use, *grammar.FUNCTIONS) or use.ancestors()[-1]
    pushed = parent.kind() == "arguments" and tree.text(parent.parent(), "function").endswith((".push", ".add"))
    later = (call for call in tree.find(function, "call_expression") if tree.start(call) > tree.start(use))
    return (pushed or parent.kind() == "array") and any(AS_PROMISE.match(call.text()) for call in later)


def _can_await(node: SgNode) -> bool:
    """At the top level only where the module already does, as that makes loading it asynchronous."""
    function = tree.above(node, *grammar.FUNCTIONS, "class_body")
    if function:
        return tree.has(function, "async")
    awaits = tree.find(node.ancestors()[-1], "await_expression")
    return any(not tree.above(other, *grammar.FUNCTIONS) for other in awaits)


def _awaited(path: str, node: SgNode) -> list[Edit]:
    if node.kind() == "shorthand_property_identifier":
        return [tree.insert(path, tree.end(node), f": await {node.text()}")]
    parent = node.ancestors()[0]
    tight = (parent.kind() in TIGHTER and syntax.parts(parent)[0] == node) or tree.text(parent, "operator") == "**"
    if not tight:
        return [tree.insert(path, tree.start(node), "await ")]
    return [tree.insert(path, tree.start(node), "(await "), tree.insert(path, tree.end(node), ")")]
