"""Syntax trees. They come from tree-sitter, which reads newer Python than the interpreter that clinic runs on."""

from functools import lru_cache

from ast_grep_py import SgNode, SgRoot

from clinic.languages import PYTHON, without_lazy


def grammar(path: str) -> str:
    if path.endswith(PYTHON):
        return "python"
    return "typescript" if path.endswith((".ts", ".mts", ".cts")) else "tsx"


@lru_cache(maxsize=256)
def _parse(text: str, language: str) -> SgNode:
    return SgRoot(without_lazy(text) if language == "python" else text, language).root()


def parse(path: str, text: str) -> SgNode:
    return _parse(text, grammar(path))


def span(node: SgNode) -> tuple[int, int]:
    """The node's offsets in the text."""
    where = node.range()
    return where.start.index, where.end.index


def parts(node: SgNode | None) -> list[SgNode]:
    """Its children, without punctuation and comments."""
    return [child for child in node.named_children() if child.kind() != "comment"] if node else []


def parent_kind(node: SgNode) -> str:
    parent = node.parent()
    return parent.kind() if parent else ""


def bare(node: SgNode) -> SgNode:
    """The expression inside any parentheses."""
    while node.kind() == "parenthesized_expression" and parts(node):
        node = parts(node)[0]
    return node


def node_at(root: SgNode, start: int, end: int) -> SgNode:
    """The smallest node that holds the span."""
    node = root
    while inner := next((child for child in node.children() if _holds(child, start, end)), None):
        node = inner
    return node


def _holds(node: SgNode, start: int, end: int) -> bool:
    first, last = span(node)
    return first <= start < last and end <= last
