"""Small syntax trees that compare by their tokens, whatever the layout and comments."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from ast_grep_py import SgNode

from clinic.code.syntax import span
from clinic.rulebook.layout import CLOSERS, OPENERS
from clinic.rulebook.splicing import parse_as

Tokens = tuple[str, ...]
BLOCKS = ("module", "block", "program", "statement_block", "class_body", "interface_body")
ARGUMENTS = ("argument_list", "arguments")
CALLS = ("call", "call_expression", "new_expression")
MEMBERS = ("attribute", "member_expression")
STRINGS = ("string", "template_string", "regex", "jsx_text")
LITERALS = (*STRINGS, "string_content", "string_fragment", "integer", "float", "number")
COMPREHENSIONS = ("list_comprehension", "set_comprehension", "generator_expression")


@dataclass(eq=False)
class Tree:
    kind: str
    start: int
    end: int
    source: str = field(repr=False)
    named: bool
    children: list[Tree]
    parent: Tree | None = field(default=None, repr=False)

    @property
    def text(self) -> str:
        return self.source[self.start : self.end]

    @property
    def parent_kind(self) -> str:
        return self.parent.kind if self.parent else ""

    @cached_property
    def leaves(self) -> list[Tree]:
        return [leaf for child in self.children for leaf in child.leaves] if self.children else [self]

    @cached_property
    def tokens(self) -> Tokens:
        return tuple(leaf.text for leaf in self.leaves)

    @property
    def parts(self) -> list[Tree]:
        return [child for child in self.children if child.named]

    @property
    def contents(self) -> Tokens:
        """The tokens between its brackets, if it has brackets at both ends."""
        bracketed = len(self.children) > 2 and self.children[0].kind in OPENERS and self.children[-1].kind in CLOSERS
        return self.tokens[1:-1] if bracketed else ()

    @cached_property
    def subtrees(self) -> set[Tokens]:
        return {node.tokens for node in self.walk()}

    @cached_property
    def all_contents(self) -> set[Tokens]:
        return {node.contents for node in self.walk()} - {()}

    def walk(self) -> Iterator[Tree]:
        waiting = [self]
        while waiting:
            yield (node := waiting.pop())
            waiting += reversed(node.children)

    def holds(self, start: int, end: int) -> bool:
        return self.start <= start and end <= self.end

    @property
    def is_label(self) -> bool:
        """A name that is no variable: that of a member, or of a keyword argument."""
        parent = self.parent
        if not parent or self.children:
            return False
        if parent.kind == "attribute":
            return self is parent.children[-1]
        return self.kind == "property_identifier" or (parent.kind == "keyword_argument" and self is parent.children[0])

    @property
    def is_variable(self) -> bool:
        return self.kind in ("identifier", "type_identifier", "this") and not self.is_label

    @property
    def is_callee(self) -> bool:
        return self.parent is not None and self.parent.kind in CALLS and self is self.parent.parts[0]


@lru_cache(maxsize=32768)
def tree_of(grammar: str, text: str) -> Tree:
    return _built(parse_as(grammar, text), text)


def _built(node: SgNode, source: str) -> Tree:
    kind = node.kind()
    inner = [child for child in node.children() if child.kind() not in ("comment", "line_continuation")]
    if kind in LITERALS and not any(child.kind() in ("interpolation", "template_substitution") for child in inner):
        inner = []
    children = [_built(child, source) for child in inner]
    # In an annotation, tree-sitter gives Python's subscripts other kinds and wraps each type.
    if kind == "type" and len(children) == 1:
        return children[0]
    if kind == "generic_type" and children[-1].kind == "type_parameter":
        kind, children = "subscript", [*children[:-1], *children[-1].children]
    if len(children) > 2 and children[-2].kind == "," and children[-1].kind in CLOSERS:
        single = sum(child.kind == "," for child in children) == 1
        if not (single and kind in ("tuple", "subscript")):
            del children[-2]
    tree = Tree(kind, *span(node), source, node.is_named(), children)
    for child in children:
        child.parent = tree
    return tree


def differing(one: Tree, other: Tree) -> list[tuple[Tree, Tree]] | None:
    """The pairs of children that differ, or None where the two nodes are not built alike."""
    if one.kind != other.kind or not one.children or len(one.children) != len(other.children):
        return None
    pairs = [(a, b) for a, b in zip(one.children, other.children, strict=True) if a.tokens != b.tokens]
    return pairs if all(a.named and b.named for a, b in pairs) else None


def descent(one: Tree, other: Tree) -> list[tuple[Tree, Tree]]:
    """The pairs of nodes that hold every difference, narrowest first."""
    path = [(one, other)]
    while (pairs := differing(*path[-1])) and len(pairs) == 1:
        path.append(pairs[0])
    return path[::-1]
