"""A coroutine that is used as if it were its result, or dropped, in a function that can await."""

import re
from collections.abc import Iterator

from ast_grep_py import SgNode

from clinic.code import syntax
from clinic.fixers import navigation, tree
from clinic.fixers.protocol import Context
from clinic.fixers.python import scopes
from clinic.records import Doubt, Edit, Finding, Fix, Kind

AWAITABLE = r"(?:\w+\.)*(?:Coroutine|CoroutineType|Awaitable|Future|Task)\b"
TIGHTER = (("object", "attribute"), ("value", "subscript"), ("function", "call"))
SCHEDULER = re.compile(r"(task|future|gather|wait|wait_for|as_completed|shield|run\w*)$")
HIDDEN = frozenset({Kind.TYPE})


def missing_await(context: Context, finding: Finding) -> Fix | Doubt | None:
    if finding.kind is not Kind.AWAIT:
        return None
    node = tree.node_of(context, finding)
    function = tree.above(node, *scopes.FUNCTIONS)
    if not function or not function.text().startswith("async"):
        return Doubt("The function is not async, and making it so would change its callers.")
    calls = list(dict.fromkeys(_sources(context, finding.path, node, function)))
    if len(calls) > 1 and finding.rule not in ("unsupported-operation", "bad-return"):
        return Doubt("More than one call may lack an `await`.", tuple(f"await {call.text()}" for call in calls))
    if finding.rule == "unused-coroutine" and calls and _never_ends(context, finding.path, calls[0]):
        options = f"asyncio.create_task({calls[0].text()})", f"await {calls[0].text()}"
        return Doubt("It loops for ever, so it may be meant to run in the background.", options)
    edits: list[Edit] = []
    for call in calls:
        start, end = syntax.span(call)
        wrap = any(tree.holder(call, *place) for place in TIGHTER)
        edits += [Edit(finding.path, start, start, "(await " if wrap else "await ")]
        edits += [Edit(finding.path, end, end, ")")] * wrap
    if not edits:
        return None
    name = tree.text(calls[0], "function") or calls[0].text()
    need = "never runs unless it is awaited" if finding.rule == "unused-coroutine" else "is used for its result"
    return Fix((finding,), tuple(edits), "await", f"`{name}` is async, and {need}", uncovers=HIDDEN)


def _sources(context: Context, path: str, node: SgNode, function: SgNode) -> Iterator[SgNode]:
    """The calls whose coroutines reach the node, directly or through a variable."""
    kind = node.kind()
    if kind == "call" and _gives_awaitable(context, path, node):
        if tree.above(node, *scopes.FUNCTIONS, "generator_expression") == function:
            yield node
    elif kind == "identifier":
        yield from _assigned_calls(context, path, node, function)
    elif kind not in ("await", "call", "lambda"):
        ignored = [node.field("attribute"), node.field("name"), node.field("left") if kind == "assignment" else None]
        for child in (child for child in node.named_children() if child not in ignored):
            yield from _sources(context, path, child, function)
    elif kind == "call" and (callee := node.field("function")):
        yield from _sources(context, path, callee, function)


def _assigned_calls(context: Context, path: str, name: SgNode, function: SgNode) -> Iterator[SgNode]:
    bound = [one for one in scopes.bindings(name.text(), name) if one.scope == function]
    values = [(one, parent.field("right") or parent.field("value")) for one in bound if (parent := one.node.parent())]
    calls = [
        (one, call) for one, call in values if call and call.kind() == "call" and _gives_awaitable(context, path, call)
    ]
    if not calls:
        return
    # Where it is awaited or scheduled later on, holding a coroutine was the intent.
    if not any(_is_held(use.node, function) for use in scopes.reads(bound[0])):
        yield from (call for _, call in calls)


def _is_held(use: SgNode, function: SgNode) -> bool:
    """Whether it is awaited or scheduled, itself or in a collection."""
    place, callee = syntax.parent_kind(use), tree.text(tree.above(use, "call"), "function")
    if place == "await" or (place == "argument_list" and SCHEDULER.search(callee)):
        return True
    stored = place in ("list", "tuple", "set") or (place == "argument_list" and callee.endswith((".append", ".add")))
    later = (call for call in function.find_all(kind="call") if tree.end(call) > tree.start(use))
    return stored and any(SCHEDULER.search(tree.text(call, "function")) for call in later)


def _never_ends(context: Context, path: str, call: SgNode) -> bool:
    """Whether a function of the project's runs a loop that only something outside it can stop."""
    places = navigation.definitions(context, path, _end_of_callee(call))
    for place in (place for place in places if place.path in context.snapshot.files):
        name = syntax.node_at(tree.root_of(context, place.path), place.start, place.start + 1)
        function = tree.above(name, "function_definition")
        for loop in function.find_all(kind="while_statement") if function else ():
            endless = re.fullmatch(r"True|1|.*(?i:running|stop|shutdown).*", tree.text(loop, "condition"))
            if endless and not loop.find(any=[{"kind": "break_statement"}, {"kind": "return_statement"}]):
                return True
    return False


def _end_of_callee(call: SgNode) -> int:
    return tree.end(call.children()[0]) - 1


def _gives_awaitable(context: Context, path: str, call: SgNode) -> bool:
    signature = navigation.hover(context, path, _end_of_callee(call))
    return bool(re.search(rf"\basync def |\) -> {AWAITABLE}(?:(?!\) -> ).)*$", signature, re.DOTALL))
