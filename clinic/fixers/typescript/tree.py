"""Questions about one file's syntax tree."""

import re
from collections.abc import Collection, Iterator

from ast_grep_py import SgNode

from clinic.code import syntax
from clinic.fixers.protocol import Context
from clinic.records import Edit, Finding

FUNCTIONS = (
    "function_declaration",
    "function_expression",
    "generator_function",
    "generator_function_declaration",
    "arrow_function",
    "method_definition",
)
CLASSES = ("class", "class_declaration", "abstract_class_declaration")
NAMES = ("identifier", "type_identifier", "shorthand_property_identifier")
CALLS = ("call_expression", "new_expression")
# What can run code, or change a value, when an expression is evaluated.
EFFECTS = (
    *CALLS,
    "await_expression",
    "yield_expression",
    "assignment_expression",
    "augmented_assignment_expression",
    "update_expression",
    "spread_element",
    "decorator",
    "class_static_block",
    "delete",
)
NEXT_LINE = re.compile(r"@ts-(ignore|expect-error)|-next-line|(biome|prettier|deno-lint)-ignore")
HARMLESS_CALL = re.compile(r"(new (Weak)?(Map|Set)(<.*>)?\(\)|Symbol(\.for)?\((['\"][^'\"]*['\"])?\))", re.DOTALL)


def root_of(context: Context, path: str) -> SgNode:
    return syntax.parse(path, context.snapshot.text(path))


def node_of(context: Context, finding: Finding) -> SgNode:
    return syntax.node_at(root_of(context, finding.path), finding.start, finding.end)


def root(node: SgNode) -> SgNode:
    return node.get_root().root()


def find(node: SgNode, *kinds: str) -> list[SgNode]:
    return node.find_all(any=[{"kind": kind} for kind in kinds])


def mentions(node: SgNode, name: str) -> list[SgNode]:
    """The places under a node that spell a variable's or a type's name."""
    kinds = [{"kind": kind} for kind in (*NAMES, "shorthand_property_identifier_pattern")]
    return node.find_all(any=kinds, regex=f"^{re.escape(name)}$")


def text(node: SgNode | None, field: str) -> str:
    found = node.field(field) if node else None
    return found.text() if found else ""


def has(node: SgNode, token: str) -> bool:
    return any(child.kind() == token for child in node.children())


def above(node: SgNode, *kinds: str) -> SgNode | None:
    return next((outer for outer in node.ancestors() if outer.kind() in kinds), None)


def holder(node: SgNode, field: str, *kinds: str) -> SgNode | None:
    """The parent, if it is of one of these kinds and has the node in that field."""
    parent = node.parent()
    return parent if parent and parent.kind() in kinds and parent.field(field) == node else None


def start(node: SgNode) -> int:
    return syntax.span(node)[0]


def end(node: SgNode) -> int:
    return syntax.span(node)[1]


def value_at(finding: Finding, node: SgNode) -> SgNode | None:
    """The compiler points at the member, variable or key, and not at the value that it gets."""
    if finding.rule == "TS7053":
        return node.field("object")
    if access := holder(node, "property", "member_expression"):
        return access.field("object")
    if node.kind() in ("return", "return_statement"):
        return next(iter(syntax.parts(node if node.is_named() else node.parent())), None)
    outer = node
    while "pattern" in syntax.parent_kind(outer):
        outer = outer.ancestors()[0]
    if owner := holder(outer, "name", "variable_declarator") or holder(outer, "key", "pair"):
        return owner.field("value")
    assignment = holder(outer, "left", "assignment_expression", "augmented_assignment_expression")
    return assignment.field("right") if assignment else node


def is_assigned(node: SgNode) -> bool:
    assignment = holder(node, "left", "assignment_expression", "augmented_assignment_expression")
    return bool(assignment) or syntax.parent_kind(node) == "update_expression"


def effects(node: SgNode, allowed: Collection[str] = ()) -> Iterator[SgNode]:
    """The parts that act when the node is evaluated. A function's body waits until it is called."""
    waiting = [node]
    while waiting:
        part = waiting.pop()
        if part.kind() in EFFECTS and part.kind() not in allowed and not HARMLESS_CALL.fullmatch(part.text()):
            yield part
        elif part.kind() not in FUNCTIONS and not (part.kind() == "public_field_definition" and _is_lazy(part)):
            waiting += part.children()


def _is_lazy(field: SgNode) -> bool:
    return not (has(field, "static") or has(field, "decorator"))


def replace(path: str, node: SgNode, new: str) -> Edit:
    return Edit(path, *syntax.span(node), new)


def insert(path: str, offset: int, new: str) -> Edit:
    return Edit(path, offset, offset, new)


def removal(path: str, code: str, node: SgNode, *, with_gap: bool = False) -> Edit:
    """Delete a statement, its line where nothing else is on it, and a blank line that would be one too many."""
    first, last = syntax.span(node)
    line_start = code.rfind("\n", 0, first) + 1
    rest = re.compile(r"[ \t]*(\n|\Z)?").match(code, last)
    assert rest
    if rest[1] is None:
        return Edit(path, first, rest.end(), "")
    if code[line_start:first].strip():
        return Edit(path, len(code[:first].rstrip(" \t")), last, "")
    spaced = with_gap or not line_start or code[line_start - 2 : line_start] == "\n\n"
    return Edit(path, line_start, rest.end() + (spaced and code.startswith("\n", rest.end())), "")


def has_directive(statement: SgNode) -> bool:
    """Whether the comment above it speaks to a tool about the next line."""
    before = statement.prev()
    return bool(before and before.kind() == "comment" and NEXT_LINE.search(before.text()))


def list_removals(path: str, code: str, items: list[SgNode], gone: list[SgNode]) -> list[Edit]:
    """Delete some items of a list, but not all, with their commas. Comments stay."""
    last_kept = max(start(item) for item in items if item not in gone)
    edits = []
    for item in gone:
        first, last = syntax.span(item)
        after, before = item.next(), item.prev()
        comma = after if after and after.kind() == "," else None
        line_start = code.rfind("\n", 0, first) + 1
        rest = re.compile(r"[ \t]*(\n)?").match(code, end(comma) if comma else last)
        assert rest
        if rest[1] and not code[line_start:first].strip():
            edits.append(Edit(path, line_start, rest.end(), ""))
        elif first > last_kept and before and before.kind() == ",":
            edits.append(Edit(path, start(before), last, ""))
        else:
            edits.append(Edit(path, first, rest.start(1) if rest[1] else rest.end(), ""))
    return edits


def quoted(message: str) -> list[str]:
    """The names and types that the first line of a compiler's message quotes."""
    return re.findall(r"(?:^|(?<=[ (]))'(.*?)'(?=[ .,?:;)]|$)", message.partition("\n")[0])
