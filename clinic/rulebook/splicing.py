"""ast-grep splices text. These checks say where the result would not mean what the rule's author saw."""

import ast
import re
import warnings
from functools import lru_cache
from itertools import chain

from ast_grep_py import SgNode, SgRoot

from clinic.code.syntax import node_at, span
from clinic.languages import without_lazy
from clinic.records import Edit
from clinic.rulebook.engine import Match
from clinic.rulebook.layout import outline, relaid, squeezed, within
from clinic.source import splice

# Expressions that a neighbouring operator can pull apart.
LOOSE = """binary_operator boolean_operator comparison_operator not_operator unary_operator conditional_expression
    lambda named_expression await yield expression_list binary_expression unary_expression update_expression
    ternary_expression arrow_function await_expression assignment_expression augmented_assignment_expression
    yield_expression sequence_expression as_expression satisfies_expression union_type intersection_type
    function_type constructor_type conditional_type readonly_type index_type_query"""
ANY_LOOSE = set(LOOSE.split())
CONTROLS = ("if_statement", "for_statement", "for_in_statement", "while_statement", "with_statement")
BINDERS = ("lambda", "arrow_function", "list_comprehension", "set_comprehension", "generator_expression")
WORD = r"(?<![\w.$])[^\W\d]\w*"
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
            return bool(ast.parse(without_lazy(text)))
        except SyntaxError, ValueError, RecursionError:
            return False


def spliced(match: Match, text: str) -> Edit | str:
    """The match's rewrite in the layout of the code that it replaces, or what it would do wrong, to follow "it"."""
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
    spans = chain(match.captures.values(), *match.runs.values())
    captured = [node_at(old, start - base, end - base) for start, end in spans]
    if _regroups(captured, new, edit) or _bleeds(matched, new, edit.start, edit.start + len(edit.text)):
        return REGROUPED
    if _moves_body(matched, new, result, edit):
        return "would change which statements a condition or loop governs"
    if match.rule.home != "starter" and _reorders_calls(captured, edit):  # What a starter rule mends never ran.
        return "would change the order of two calls"
    if name := _captured_name(match, captured, new, edit):
        return f"would give `{name}` another meaning"
    laid_out = Edit(edit.path, edit.start, edit.end, relaid(old, text, new, result, edit))
    if laid_out != edit:
        relined = splice(text, [laid_out])
        if outline(parse_as(grammar, relined)) == outline(new) and (grammar != "python" or is_python(relined)):
            edit = laid_out
    for node in within(old, edit.start, edit.end):
        code = node.text()
        if "comment" in node.kind() and node != matched and code.partition("\n")[0] not in edit.text:
            return "would lose a comment"
        if "string" in node.kind() and code not in edit.text and "\n" in code and squeezed(code) in squeezed(edit.text):
            return "would change the indentation inside a string"
    return Edit(match.path, edit.start + base, edit.end + base, edit.text)


def _top_level(grammar: str, text: str, edit: Edit) -> tuple[int, int]:
    """The statement at the top of the file that holds the edit, which is far quicker to parse again."""
    if grammar in ("python", "typescript", "tsx", "javascript"):
        for start, end in map(span, parse_as(grammar, text).children()):
            if start <= edit.start and edit.end <= end and (start, end) != (edit.start, edit.end):
                return start, end
    return 0, len(text)


def _captured_name(match: Match, captured: list[SgNode], new: SgNode, edit: Edit) -> str | None:
    """A name in a capture that a function or comprehension of the rewrite's own would bind anew."""
    in_fix, in_pattern = (set(re.findall(WORD, str(match.rule.document.get(key)))) for key in ("fix", "rule"))
    written = in_fix - in_pattern
    clashes = [(name, node.text()) for node in captured for name in written.intersection(re.findall(WORD, node.text()))]
    for node in within(new, edit.start, edit.start + len(edit.text)) if clashes else ():
        if node.kind() in BINDERS and (body := node.field("body")):
            head = node.text().replace(body.text(), "", 1).partition(" in ")[0]
            for name, code in clashes:
                if name in re.findall(WORD, head) and code in body.text():
                    return str(name)
    return None


def _regroups(captured: list[SgNode], new: SgNode, edit: Edit) -> bool:
    """Whether a captured expression is no longer one. A line break outside brackets can end it, too."""
    loose = [squeezed(node.text()) for node in captured if node.kind() in ANY_LOOSE or "\n" in node.text()]
    if not loose:
        return False
    nodes = {squeezed(node.text()) for node in within(new, edit.start, edit.start + len(edit.text))}
    return any(code in squeezed(edit.text) and code not in nodes for code in loose)


def _reorders_calls(captured: list[SgNode], edit: Edit) -> bool:
    calls = (squeezed(node.text()) for node in sorted(captured, key=span) if re.search(r"[\w)\]>]\(", node.text()))
    places = [at for code in dict.fromkeys(calls) if (at := squeezed(edit.text).find(code)) >= 0]
    return places != sorted(places)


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


def _moves_body(matched: SgNode, new: SgNode, result: str, edit: Edit) -> bool:
    """A body without braces takes in the next statement if it is removed, and lets go of a second one."""
    head = next((node for node in matched.ancestors() if node.kind() in CONTROLS), None)
    first, last = span(head) if head else (0, 0)
    if not (head and first < edit.start and edit.end <= last):
        return False
    leaf = node_at(new, first, first + 1)
    now = next((node.text() for node in leaf.ancestors() if node.kind() == head.kind()), "")
    wanted = result[first : last + len(edit.text) - (edit.end - edit.start)]
    return squeezed(now) != squeezed(wanted)


def _is_operation(node: SgNode) -> bool:
    return node.kind() in ANY_LOOSE or node.kind().endswith(("expression", "attribute", "call", "subscript", "_type"))
