"""Anti-unification: the most specific pattern and rewrite that explain some edits."""

import re
from collections.abc import Container, Sequence
from dataclasses import dataclass
from itertools import pairwise, product
from string import ascii_uppercase

from clinic.learn.shapes import DERIVATIONS
from clinic.learn.trees import ARGUMENTS, BLOCKS, CALLS, COMPREHENSIONS, MEMBERS, Tokens, Tree
from clinic.rulebook.layout import CLOSERS

COLLECTIONS = ("list", "set", "tuple", "dictionary", "array", "object")
LISTS = (*ARGUMENTS, *COLLECTIONS, "subscript", "parameters", "formal_parameters", "type_arguments")
# No metavariable can stand for these: it would parse as something else.
UNCAPTURABLE = (*LISTS[:2], "parameters", "formal_parameters", "for_in_clause", "if_clause", "else_clause", "pair")


@dataclass(eq=False)
class Hole:
    name: str
    values: list[Tokens]  # In each example.
    nodes: list[list[Tree]]
    is_run: bool = False
    made_from: tuple[Hole, str] | None = None  # With a key of DERIVATIONS.

    def __str__(self) -> str:
        return f"$$${self.name}" if self.is_run else f"${self.name}"


@dataclass(frozen=True)
class Piece:
    """A token or a hole, with its span in the first example, whose layout the rule takes."""

    value: str | Hole
    start: int
    end: int


@dataclass
class Draft:
    kind: str
    pattern: str
    fix: str
    holes: list[Hole]
    used: list[Hole]  # By the rewrite.
    moved: list[Hole]  # Into another kind of node.
    fixed: list[Tree]  # The pattern's own tokens.
    written: list[Tree]  # The rewrite's own tokens.
    becomes_statement: bool


class Unlike(Exception):
    """The edits have no common rule at this node."""


def generalise(pairs: Sequence[tuple[Tree, Tree]], constants: Container[str] | None, lead: int = 0) -> Draft | None:
    """`constants`, if given, are the only variables that stay themselves where the edits agree on one.

    `lead` is how many items to take singly from the start of a list whose length varies.
    """
    pairs = sorted(pairs, key=lambda pair: (not pair[0].children, (pair[0].text + pair[1].text).count("\n")))
    olds, news = [old for old, _ in pairs], [new for _, new in pairs]
    unifier = Unifier(olds, news, constants, lead)
    try:
        pattern = unifier.node(olds, is_root=True)
        fix = _template(news, unifier.holes)
    except Unlike, RecursionError:
        return None

    def own(pieces: list[Piece], tree: Tree) -> list[Tree]:
        starts = {piece.start for piece in pieces if isinstance(piece.value, str)}
        return [leaf for leaf in tree.leaves if leaf.start in starts]

    fixed, written = own(pattern, olds[0]), own(fix, news[0])
    if any(re.search(r"\$[A-Z_$]", leaf.text) for leaf in (*fixed, *written)):
        return None
    leaves = {leaf.start: leaf for leaf in news[0].leaves}
    moves = [(p.value, leaves[p.start]) for p in fix if isinstance(p.value, Hole) and not p.value.is_run]
    # A member's name that becomes a variable needs an import, which differs from one place to the next.
    if any(hole.nodes[0][0].is_label and not leaf.is_label for hole, leaf in moves):
        return None
    moved = [hole for hole, leaf in moves if leaf.parent_kind != hole.nodes[0][0].parent_kind]
    used = [piece.value for piece in fix if isinstance(piece.value, Hole)]
    texts = _text(pattern, olds[0]), _text(fix, news[0])
    becomes_statement = "assignment" in news[0].kind and "assignment" not in olds[0].kind
    return Draft(olds[0].kind, *texts, unifier.holes, used, moved, fixed, written, becomes_statement)


class Unifier:
    def __init__(self, olds: list[Tree], news: list[Tree], constants: Container[str] | None, lead: int) -> None:
        self._kept = [new.subtrees for new in news]
        self._contents = [new.all_contents for new in news]
        self._root, self._constants, self._lead = olds[0], constants, lead
        self.holes: list[Hole] = []

    def node(self, nodes: list[Tree], is_root: bool = False) -> list[Piece]:
        first, carried = nodes[0], self._is_carried(nodes)
        alike = all(node.kind == first.kind for node in nodes)
        same = all(node.tokens == first.tokens for node in nodes)
        if not first.children and same and (is_root or not self._is_local(first)):
            return [Piece(first.text, first.start, first.end)]
        if not all(node.named for node in nodes):
            raise Unlike
        whole = not is_root and carried and not self._must_open(nodes)
        if self._is_rebracketed(nodes) and not is_root and first.kind in COMPREHENSIONS and alike:
            if first.parent is self._root or not _is_sole_argument(first):
                return [self._hole([[node] for node in nodes])]
        elif whole and (not same or first.kind in BLOCKS or any(map(self._is_local, first.leaves))):
            return [self._hole([[node] for node in nodes])]
        if alike and all(node.children for node in nodes):
            known = len(self.holes)
            try:
                return self._children(nodes)
            except Unlike:
                del self.holes[known:]
        if (is_root and first.children) or not all(map(_is_capturable, nodes)):
            raise Unlike
        return [self._hole([[node] for node in nodes])]

    def _is_carried(self, nodes: Sequence[Tree]) -> bool:
        return all(node.tokens in kept for node, kept in zip(nodes, self._kept, strict=True))

    def _is_local(self, node: Tree) -> bool:
        constants = self._constants
        return constants is not None and node.is_variable and not node.is_callee and node.text not in constants

    def _must_open(self, nodes: list[Tree]) -> bool:
        """What is called is part of what an edit is about, even where the edit carries it over."""
        first = nodes[0]
        if not all(map(_is_capturable, nodes)):
            return True
        if any(node.kind != first.kind for node in nodes):
            return False
        if first.kind in MEMBERS and first.is_callee:
            return len({node.tokens[-1] for node in nodes}) == 1
        return first.kind in CALLS and len({node.parts[0].tokens[-1] for node in nodes}) == 1

    def _children(self, nodes: list[Tree]) -> list[Piece]:
        rows = [node.children for node in nodes]
        uneven = any(len(row) != len(rows[0]) for row in rows)
        whole_list = nodes[0].kind in COLLECTIONS or (nodes[0].kind in ARGUMENTS and self._keeps_call(nodes))
        if nodes[0].kind in LISTS and (
            uneven or (whole_list and self._is_rebracketed(nodes) and len({node.tokens for node in nodes}) > 1)
        ):
            return self._with_run(rows)
        if uneven:
            raise Unlike
        return self._columns(rows)

    def _is_rebracketed(self, nodes: list[Tree]) -> bool:
        """Whether all that is between the brackets is carried over together."""
        return all(node.contents in kept for node, kept in zip(nodes, self._contents, strict=True))

    def _keeps_call(self, arguments: list[Tree]) -> bool:
        """Whether the edit is about what is called, and so holds for any arguments."""
        return arguments[0].parent is self._root and self._is_carried(arguments)

    def _columns(self, rows: list[list[Tree]]) -> list[Piece]:
        return [piece for column in zip(*rows, strict=True) for piece in self.node(list(column))]

    def _with_run(self, rows: list[list[Tree]]) -> list[Piece]:
        """The items at both ends that the edit is about stand singly, and a run stands for those between."""
        head = 1 + next(n for n, child in enumerate(rows[0]) if not child.named)
        tail, least = 1, min(map(len, rows))

        def stands(column: list[Tree]) -> bool:
            return not self._is_carried(column) or (len({n.tokens for n in column}) == 1 and not column[0].is_variable)

        head += 2 * self._lead
        while head + tail + 1 < least and stands([row[head] for row in rows]):
            head += 2
        while head + tail + 1 < least and stands([row[-tail - 1] for row in rows]):
            tail += 2
        if head + tail > least:
            raise Unlike
        opening = self._columns([row[:head] for row in rows])
        run = self._hole([row[head:-tail] for row in rows], is_run=True, at=rows[0][-tail].start)
        return [*opening, run, *self._columns([row[-tail:] for row in rows])]

    def _hole(self, nodes: list[list[Tree]], is_run: bool = False, at: int = 0) -> Piece:
        values = [sum((node.tokens for node in own), ()) for own in nodes]
        hole = next((hole for hole in self.holes if (hole.values, hole.is_run) == (values, is_run)), None)
        if not hole:
            if len(self.holes) == len(ascii_uppercase):
                raise Unlike
            self.holes.append(hole := Hole(ascii_uppercase[len(self.holes)], values, nodes, is_run))
        return Piece(hole, nodes[0][0].start, nodes[0][-1].end) if nodes[0] else Piece(hole, at, at)


def _is_capturable(node: Tree) -> bool:
    return node.kind not in UNCAPTURABLE and not _is_sole_argument(node)


def _is_sole_argument(node: Tree) -> bool:
    """Such a generator shares its parentheses with the call."""
    return node.kind == "generator_expression" and node.parent_kind == "call"


def _template(news: list[Tree], holes: list[Hole]) -> list[Piece]:
    """Spell every result at once, from the holes' values and the tokens on which all agree."""
    rows, leaves = [new.tokens for new in news], news[0].leaves
    choices = sorted([*holes, *_derived(holes)], key=lambda hole: -sum(map(len, hole.values)))
    failed: set[tuple[int, ...]] = set()

    def rest(at: tuple[int, ...]) -> list[Piece] | None:
        if all(n == len(row) for n, row in zip(at, rows, strict=True)):
            return []
        if at in failed:
            return None
        failed.add(at)
        steps: list[tuple[str | Hole, list[Tokens]]] = [(hole, hole.values) for hole in choices]
        if at[0] < len(leaves):
            steps.append((rows[0][at[0]], [(rows[0][at[0]],)] * len(rows)))
        for value, tokens in steps:
            fits = all(row[n : n + len(own)] == own for row, n, own in zip(rows, at, tokens, strict=True))
            if fits and (more := rest(tuple(n + len(own) for n, own in zip(at, tokens, strict=True)))) is not None:
                start = leaves[at[0]].start if at[0] < len(leaves) else news[0].end
                return [Piece(value, start, leaves[at[0] + len(tokens[0]) - 1].end if tokens[0] else start), *more]
        return None

    if (pieces := rest((0,) * len(rows))) is None:
        raise Unlike
    return pieces


def _derived(holes: list[Hole]) -> list[Hole]:
    made = []
    for hole, (name, derivation) in product((hole for hole in holes if not hole.is_run), DERIVATIONS.items()):
        results = [derivation.derive(node) for [node] in hole.nodes]
        if all(results):
            values = [result if isinstance(result, tuple) else (result,) for result in filter(None, results)]
            made.append(Hole(f"{hole.name}_{name}", values, hole.nodes, made_from=(hole, name)))
    return made


def _text(pieces: list[Piece], tree: Tree) -> str:
    """On one line, unless it holds a block."""
    blocks = any(node.kind in BLOCKS for node in tree.walk())
    text = str(pieces[0].value)
    for previous, piece in pairwise(pieces):
        gap = tree.source[previous.end : piece.start]
        if "\n" in gap and blocks:
            gap = "\n" + gap.rpartition("\n")[2]
        elif gap.strip(" "):
            gap = "" if previous.value in ("(", "[") or piece.value in (*CLOSERS[:2], ".", "?.", ",") else " "
        text += gap + str(piece.value)
    return text
