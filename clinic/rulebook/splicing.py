"""ast-grep splices text. These checks say where the result would not mean what the rule's author saw."""

import ast
import re
import warnings
from collections.abc import Iterator
from functools import lru_cache
from os.path import commonprefix

from ast_grep_py import SgNode, SgRoot

from clinic.code.syntax import node_at, span
from clinic.records import Edit
from clinic.rulebook.engine import Match
from clinic.source import splice

# Expressions that a neighbouring operator can pull apart.
LOOSE = """binary_operator boolean_operator comparison_operator not_operator unary_operator conditional_expression
    lambda named_expression await yield expression_list binary_expression unary_expression update_expression
    ternary_expression arrow_function await_expression assignment_expression augmented_assignment_expression
    yield_expression sequence_expression as_expression satisfies_expression union_type intersection_type
    function_type constructor_type conditional_type readonly_type index_type_query"""
ANY_LOOSE = set(LOOSE.split())
UNPARSED, REGROUPED = "would not parse", "would change how operands group"


@lru_cache(maxsize=64)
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


def spliced(match: Match, text: str) -> Edit | str:
    """The match's rewrite as the smallest edit that does it, or what it would do wrong, to follow "it"."""
    assert match.edit
    grammar = match.grammar
    base, end = _top_level(grammar, text, match.edit)
    text = text[base:end]
    edit = Edit(match.path, match.edit.start - base, match.edit.end - base, match.edit.text)
    result = splice(text, [edit])
    old, new = parse_as(grammar, text), parse_as(grammar, result)
    if len(broken_nodes(new)) > len(broken_nodes(old)):
        return UNPARSED
    if grammar == "python" and not is_python(result) and is_python(text):
        return UNPARSED
    matched = node_at(old, match.start - base, match.end - base)
    captured = [node_at(old, start - base, end - base) for start, end in match.captures.values()]
    if _regroups(captured, new, edit) or _bleeds(matched, new, edit.start, edit.start + len(edit.text)):
        return REGROUPED
    edit = _tightened(grammar, text, result, edit)
    for node in within(old, edit.start, edit.end):
        code = node.text()
        if "comment" in node.kind() and node != matched and code.partition("\n")[0] not in edit.text:
            return "would lose a comment"
        if (
            "string" in node.kind()
            and code not in edit.text
            and "\n" in code
            and _squeezed(code) in _squeezed(edit.text)
        ):
            return "would change the indentation inside a string"
    return Edit(match.path, edit.start + base, edit.end + base, edit.text)


def _top_level(grammar: str, text: str, edit: Edit) -> tuple[int, int]:
    """The statement at the top of the file that holds the edit, which is far quicker to parse again."""
    if grammar in ("python", "typescript", "tsx", "javascript"):
        for start, end in map(span, parse_as(grammar, text).children()):
            if start <= edit.start and edit.end <= end and (start, end) != (edit.start, edit.end):
                return start, end
    return 0, len(text)


def _tightened(grammar: str, text: str, result: str, edit: Edit) -> Edit:
    """Without the tokens at both ends that stay, so that their line breaks and comments stay too."""
    new, written = parse_as(grammar, result), edit.start + len(edit.text)
    before, after = _leaves(parse_as(grammar, text), edit.start, edit.end), _leaves(new, edit.start, written)
    one, other = ([_squeezed(leaf.text()) for leaf in leaves] for leaves in (before, after))
    head = len(commonprefix([one, other]))
    tail = len(commonprefix([one[head:][::-1], other[head:][::-1]]))
    if not (head or tail) or one == other:
        return edit
    start, first = (span(before[head - 1])[1], span(after[head - 1])[1]) if head else (edit.start, edit.start)
    end, last = (span(before[-tail])[0], span(after[-tail])[0]) if tail else (edit.end, written)
    middle = result[first:last]
    opening, closing = re.match(r"\s*", text[start:end]), re.search(r",?\s*$", text[start:end])
    if head and middle.strip() and opening and "\n" in opening[0] and "\n" not in middle:
        start, middle = start + len(opening[0]), middle.lstrip()
    if tail and closing and "\n" in closing[0] and "\n" not in middle and other[-tail] in ")]}":
        end, middle = max(end - len(closing[0]), start), middle.rstrip(", ")
    tight = Edit(edit.path, start, end, middle)
    return tight if _outline(parse_as(grammar, splice(text, [tight]))) == _outline(new) else edit


def _leaves(root: SgNode, start: int, end: int) -> list[SgNode]:
    """The tokens in a span, without comments and trailing commas."""
    leaves: list[SgNode] = []
    for node in within(root, start, end):
        is_token = node.is_leaf() or node.kind() in ("string", "template_string")
        if is_token and "comment" not in node.kind() and not (leaves and span(node)[0] < span(leaves[-1])[1]):
            if node.kind() in (")", "]", "}") and leaves and leaves[-1].kind() == ",":
                leaves.pop()
            leaves.append(node)
    return leaves


def _outline(root: SgNode) -> list[tuple[str, int]]:
    """The tree's shape, which indentation can change although the tokens stay."""
    nodes = (node for node in within(root, *span(root)) if node.is_named() and "comment" not in node.kind())
    return [(node.kind(), sum("comment" not in child.kind() for child in node.named_children())) for node in nodes]


def within(root: SgNode, start: int, end: int) -> Iterator[SgNode]:
    """Every node that lies wholly in the span."""
    waiting = [node_at(root, start, end)]
    while waiting:
        first, last = span(node := waiting.pop())
        if first < end and start < last:
            if start <= first and last <= end:
                yield node
            waiting += reversed(node.children())


def _regroups(captured: list[SgNode], new: SgNode, edit: Edit) -> bool:
    """Whether a captured expression is no longer one."""
    loose = [_squeezed(node.text()) for node in captured if node.kind() in ANY_LOOSE]
    if not loose:
        return False
    nodes = {_squeezed(node.text()) for node in within(new, edit.start, edit.start + len(edit.text))}
    return any(code in _squeezed(edit.text) and code not in nodes for code in loose)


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
