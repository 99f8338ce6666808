"""A rule's rewrite is a template with its own layout. This gives it back the line breaks and comments of the code."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from os.path import commonprefix

from ast_grep_py import SgNode

from clinic.code.syntax import node_at, span
from clinic.records import Edit

OPENERS, CLOSERS = ("(", "[", "{"), (")", "]", "}")


def relaid(old: SgNode, text: str, new: SgNode, result: str, edit: Edit) -> str:
    """The edit's text, with what lay between the tokens that stay. `result` is `text` after the edit."""
    if "\n" not in text[edit.start : edit.end]:
        return edit.text
    end = edit.start + len(edit.text)
    before, after = list(map(span, _leaves(old, edit.start, edit.end))), list(map(span, _leaves(new, edit.start, end)))
    one, other = [squeezed(text[a:b]) for a, b in before], [squeezed(result[a:b]) for a, b in after]
    if one == other or not after:
        return edit.text
    was = _kept(one, other)

    def gap(n: int) -> str:
        left, right = was.get(n - 1), was.get(n)
        if right and (left == right - 1 or (other[n - 1] in OPENERS and one[right - 1] in OPENERS)):
            return text[before[right - 1][1] : before[right][0]]
        if left is not None and other[n] in CLOSERS and "".join(one[left + 1 : left + 2]) in CLOSERS:
            return text[before[left][1] : before[left + 1][0]]
        return result[after[n - 1][1] : after[n][0]]

    tokens = [text[slice(*before[was[n]])] if n in was else result[a:b] for n, (a, b) in enumerate(after)]
    inner = tokens[0] + "".join(gap(n) + tokens[n] for n in range(1, len(tokens)))
    return result[edit.start : after[0][0]] + inner + result[after[-1][1] : end]


def _kept(one: list[str], other: list[str]) -> dict[int, int]:
    """For each new token that was there before, where it was."""
    tail = len(commonprefix([one[::-1], other[::-1]]))
    blocks = SequenceMatcher(None, one[: len(one) - tail], other[: len(other) - tail]).get_matching_blocks()
    kept = {b + n: a + n for a, b, size in blocks for n in range(size)}
    return kept | {len(other) - n: len(one) - n for n in range(1, tail + 1)}


def _leaves(root: SgNode, start: int, end: int) -> list[SgNode]:
    """The tokens in a span, without comments and trailing commas."""
    leaves: list[SgNode] = []
    for node in within(root, start, end):
        is_token = node.is_leaf() or node.kind() in ("string", "template_string")
        if is_token and "comment" not in node.kind() and not (leaves and span(node)[0] < span(leaves[-1])[1]):
            if node.kind() in CLOSERS and leaves and leaves[-1].kind() == ",":
                leaves.pop()
            leaves.append(node)
    return leaves


def outline(root: SgNode) -> list[tuple[str, int]]:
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


def squeezed(code: str) -> str:
    return "".join(code.split())
