"""ast-grep splices text. These checks say where the result would not mean what the rule's author saw."""

import ast
import re
import warnings
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

from ast_grep_py import SgNode, SgRoot

from clinic.code.syntax import node_at, span
from clinic.rulebook.engine import Match
from clinic.source import splice

# Expressions that a neighbouring operator can pull apart.
LOOSE = {
    "python": """binary_operator boolean_operator comparison_operator not_operator unary_operator
        conditional_expression lambda named_expression await yield expression_list""",
    "typescript": """binary_expression unary_expression update_expression ternary_expression arrow_function
        await_expression assignment_expression augmented_assignment_expression yield_expression sequence_expression
        as_expression satisfies_expression union_type intersection_type function_type constructor_type
        conditional_type readonly_type index_type_query""",
}
ANY_LOOSE = set(" ".join(LOOSE.values()).split())


@lru_cache(maxsize=16)
def parse_as(grammar: str, text: str) -> SgNode:
    return SgRoot(text, grammar).root()


def broken_nodes(root: SgNode) -> list[SgNode]:
    """What the parser skipped, and what it had to make up."""
    return [*root.find_all(kind="ERROR"), *(node for node in root.find_all(regex="^$") if node.parent())]


def is_python(text: str) -> bool:
    """tree-sitter lets pass much that Python refuses."""
    with warnings.catch_warnings(action="ignore"):
        try:
            return bool(ast.parse(text))
        except (SyntaxError, ValueError, RecursionError):
            return False


def flaw(match: Match, text: str) -> str | None:
    """What the match's rewrite would do wrong, to follow "it"."""
    assert match.edit
    edit, grammar = match.edit, match.grammar
    result = splice(text, [edit])
    old, new = parse_as(grammar, text), parse_as(grammar, result)
    if len(broken := broken_nodes(new)) and len(broken) > len(broken_nodes(old)):
        return "would not parse"
    if grammar == "python" and not is_python(result) and is_python(text):
        return "would not parse"
    matched = node_at(old, match.start, match.end)
    if "comment" not in matched.kind() and any(c not in edit.text for c in _comments(old, edit.start, edit.end)):
        return "would lose a comment"
    written = edit.start, edit.start + len(edit.text)
    if _regroups(match, text, old, new) or _bleeds(matched, new, *written):
        return "would change how operands group"
    return None


def _comments(root: SgNode, start: int, end: int) -> Iterator[str]:
    for node in within(root, start, end):
        if "comment" in node.kind():
            yield node.text().partition("\n")[0]


def within(root: SgNode, start: int, end: int) -> Iterator[SgNode]:
    """Every node that lies wholly in the span."""
    waiting = [node_at(root, start, end)]
    while waiting:
        first, last = span(node := waiting.pop())
        if first < end and start < last:
            if start <= first and last <= end:
                yield node
            waiting += reversed(node.children())


def _regroups(match: Match, text: str, old: SgNode, new: SgNode) -> bool:
    """Whether a captured expression is no longer one."""
    assert match.edit
    edit = match.edit
    nodes = Counter(_squeezed(node.text()) for node in within(new, edit.start, edit.start + len(edit.text)))
    template = _squeezed(edit.text)
    for start, end in match.captures.values():
        code = _squeezed(text[start:end])
        if node_at(old, start, end).kind() in ANY_LOOSE and code in template and not nodes[code]:
            return True
    return False


def _bleeds(matched: SgNode, new: SgNode, start: int, end: int) -> bool:
    """Whether an operator beside the match has taken part of the rewrite for its operand."""
    if start == end or matched.kind().endswith(("statement", "declaration", "definition")):
        return False
    for edge in (start, end - 1):
        for node in (leaf := node_at(new, edge, edge + 1), *leaf.ancestors()):
            first, last = span(node)
            if (first < start < last < end or start < first < end < last) and _is_operation(node):
                return True
    return False


def _is_operation(node: SgNode) -> bool:
    return node.kind() in ANY_LOOSE or node.kind().endswith(("expression", "attribute", "call", "subscript", "_type"))


def _squeezed(code: str) -> str:
    return re.sub(r"\s+", "", code)
