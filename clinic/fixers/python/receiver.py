"""A bare name inside a method that is a member, and lacks its `self.`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ast_grep_py import SgNode

from clinic.code import syntax
from clinic.fixers import navigation, tree
from clinic.fixers.protocol import Context
from clinic.fixers.python import scopes
from clinic.records import Edit, Finding, Fix, Kind


@dataclass(frozen=True)
class Receiver:
    owner: str  # `self` or `cls`.
    reason: str
    sure: bool  # Otherwise it may as well be a local variable whose assignment is missing.


def receiver_for(context: Context, path: str, name: str, uses: Sequence[SgNode]) -> Receiver | None:
    text, found = context.snapshot.text(path), []
    for use in uses:
        if not tree.above(use, "class_definition"):
            return None
        for owner in ("self", "cls"):
            bound = scopes.bindings(owner, use) if use.kind() == "identifier" else []
            if bound and bound[0].is_parameter:
                break
        else:
            return None
        method, holder = bound[0].scope, tree.above(bound[0].scope, "class_definition")
        # A method that calls its own name wraps a function of that name more often than it recurses.
        if not holder or tree.text(method, "name") == name or _meets(use, f"{owner}.{name}"):
            return None
        if not _has_member(context, path, holder, owner, use):
            return None
        found.append((owner, holder, method))
    owner, holder, _ = found[0]
    if any(other != owner for other, _, _ in found):
        return None
    sure = not _may_be_local(text, owner, name, uses, [method for _, _, method in found])
    return Receiver(owner, f"{tree.text(holder, 'name')} has a member `{name}`, and nothing else does", sure)


def _meets(use: SgNode, member: str) -> bool:
    """As in `self.size = size`, `self.size == size` and `self.rows.extend(rows)`, which mean two things."""
    place = syntax.parent_kind(use)
    if place == "comparison_operator" and any(side.text() == member for side in syntax.parts(use.parent())):
        return True
    callee = tree.text(tree.above(use, "call"), "function")
    given = place == "argument_list" and callee.rpartition(".")[0] == member
    return given or tree.text(tree.above(use, "assignment"), "left") == member


def _has_member(context: Context, path: str, holder: SgNode, owner: str, use: SgNode) -> bool:
    name = use.text()
    if any(one.binder not in (None, "import") and one.scope == holder for one in scopes.mentions(name, use)):
        return True
    if re.search(rf"\b{owner}\.{name}\b", holder.text()):
        return True
    if not holder.field("superclasses"):
        return False
    probe = tree.insert(path, tree.start(use), f"{owner}.")
    return name in navigation.completions(navigation.after(context, probe), path, probe.start + len(probe.text))


def _may_be_local(text: str, owner: str, name: str, uses: Sequence[SgNode], methods: list[SgNode]) -> bool:
    for use, method in zip(uses, methods, strict=True):
        before = text[tree.start(method) : tree.start(use)]
        store = rf"\b{owner}\.{name}\b *(:[^=\n]+)?=[^=]"
        if re.search(store, method.text()) and not re.search(store, before) and "__init__" in before[:20]:
            return True
    if all(map(scopes.is_called, uses)):
        return False
    if set(re.findall(rf"\b{owner}\.{name}\b(.?)", text)) == {"("}:
        return True  # Elsewhere it is only ever called, so this may stand for its result.
    if not name.islower() or name.startswith("_"):
        return False
    if len(uses) == 1 and re.search(rf"\b{owner}\.{name}\b(?! *=[^=])", methods[0].text()):
        return False  # The method reads the member directly, so it keeps no copy.
    assigned = [one for one in scopes.mentions(name, uses[0]) if one.binder and not one.is_parameter]
    return len(uses) > 1 or any(
        one.scope.kind() == "function_definition" and tree.text(one.scope, "name") != "__init__" for one in assigned
    )


def unsaved_member(context: Context, finding: Finding) -> Fix | None:
    """`self.size` does not exist, and `__init__` assigns a `size` that nothing reads."""
    if finding.kind not in (Kind.MEMBER, Kind.UNUSED):
        return None
    text = context.snapshot.text(finding.path)
    name = text[finding.start : finding.end].removeprefix("self.")
    if not (name.isidentifier() and re.search(rf"{name}(?<![\w.]{name})\b.*=", text)):
        return None
    holder = tree.above(tree.node_of(context, finding), "class_definition")
    missing = [
        other
        for other in context.findings[finding.path]
        if other.kind is Kind.MEMBER and text[other.start : other.end] == f"self.{name}"
        if tree.holds(holder, tree.node_of(context, other))
    ]
    if not (holder and missing):
        return None
    own = [
        one
        for one in scopes.mentions(name, holder)
        if tree.text(one.scope, "name") == "__init__" and tree.above(one.scope, "class_definition") == holder
    ]
    if not own or any(one.binder != "assignment" for one in own) or scopes.reads(own[0]):
        return None
    edits = tuple(Edit(finding.path, one.start, one.start, "self.") for one in own)
    reason = f"`__init__` never uses `{name}`, and `self.{name}` is read but never set"
    return Fix(tuple(dict.fromkeys([finding, *missing])), edits, "unsaved-member", reason)
