"""Questions about a syntax tree in any language, and edits at its nodes."""

from ast_grep_py import SgNode

from clinic.code import syntax
from clinic.fixers.protocol import Context
from clinic.records import Edit, Finding


def root_of(context: Context, path: str) -> SgNode:
    return syntax.parse(path, context.snapshot.text(path))


def node_of(context: Context, finding: Finding) -> SgNode:
    return syntax.node_at(root_of(context, finding.path), finding.start, finding.end)


def root(node: SgNode) -> SgNode:
    return node.get_root().root()


def find(node: SgNode, *kinds: str) -> list[SgNode]:
    return node.find_all(any=[{"kind": kind} for kind in kinds])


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


def holds(outer: SgNode | None, node: SgNode) -> bool:
    if not outer:
        return False
    (first, last), (start, end) = syntax.span(outer), syntax.span(node)
    return first <= start and end <= last


def replace(path: str, node: SgNode, new: str) -> Edit:
    return Edit(path, *syntax.span(node), new)


def insert(path: str, offset: int, new: str) -> Edit:
    return Edit(path, offset, offset, new)
