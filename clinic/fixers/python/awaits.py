"""A coroutine that is used as if it were its result, or dropped, in a function that can await."""

import re
from collections.abc import Iterator

from ast_grep_py import SgNode

from clinic.code import syntax
from clinic.fixers.protocol import Context
from clinic.fixers.python import scopes
from clinic.records import Doubt, Edit, Finding, Fix, Kind

AWAITABLE = r"(?:\w+\.)*(?:Coroutine|CoroutineType|Awaitable|Future|Task)\b"
TIGHTER = (("attribute", "object"), ("subscript", "value"), ("call", "function"))
HIDDEN = frozenset({Kind.TYPE})


def missing_await(context: Context, finding: Finding) -> Fix | Doubt | None:
    if finding.kind is not Kind.AWAIT:
        return None
    node = scopes.node_of(context, finding)
    function = scopes.enclosing(node, *scopes.FUNCTIONS)
    if not function or not function.text().startswith("async"):
        return Doubt("The function is not async, and making it so would change its callers.")
    calls = list(dict.fromkeys(_sources(context, finding.path, node, function)))
    if len(calls) > 1 and finding.rule not in ("unsupported-operation", "bad-return"):
        return Doubt("More than one call may lack an `await`.", tuple(f"await {call.text()}" for call in calls))
    edits: list[Edit] = []
    for call in calls:
        start, end = syntax.span(call)
        wrap = any(scopes.is_field(call, *place) for place in TIGHTER)
        edits += [Edit(finding.path, start, start, "(await " if wrap else "await ")]
        edits += [Edit(finding.path, end, end, ")")] * wrap
    if not edits:
        return None
    name = scopes.field_text(calls[0], "function") or calls[0].text()
    need = "never runs unless it is awaited" if finding.rule == "unused-coroutine" else "is used for its result"
    return Fix((finding,), tuple(edits), "await", f"`{name}` is async, and {need}", uncovers=HIDDEN)


def _sources(context: Context, path: str, node: SgNode, function: SgNode) -> Iterator[SgNode]:
    """The calls whose coroutines reach the node, directly or through a variable."""
    kind = node.kind()
    if kind == "call" and _gives_awaitable(context, path, node):
        if scopes.enclosing(node, *scopes.FUNCTIONS, "generator_expression") == function:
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
    text = context.snapshot.text(path)
    bound = [one for one in scopes.bindings(text, name.text(), name) if one.scope == function]
    values = [(one, parent.field("right") or parent.field("value")) for one in bound if (parent := one.node.parent())]
    calls = [
        (one, call) for one, call in values if call and call.kind() == "call" and _gives_awaitable(context, path, call)
    ]
    if not calls:
        return
    # Where it is awaited or scheduled later on, holding a coroutine was the intent.
    for use in scopes.reads(text, bound[0]):
        parent, call = use.node.parent(), scopes.enclosing(use.node, "call")
        scheduled = re.search(r"(task|future|gather|wait|wait_for|shield|run\w*)$", scopes.field_text(call, "function"))
        if (parent and parent.kind() == "await") or (scheduled and parent and parent.kind() == "argument_list"):
            return
    yield from (call for _, call in calls)


def _gives_awaitable(context: Context, path: str, call: SgNode) -> bool:
    callee, navigator = call.field("function"), context.navigator(path)
    if not callee or not navigator:
        return False
    signature = navigator.hover(context.snapshot, path, syntax.span(callee)[1] - 1)
    return bool(re.search(rf"\basync def |\) -> {AWAITABLE}(?:(?!\) -> ).)*$", signature, re.DOTALL))
