"""The shape of an edit: what it removes and adds, with all that it merely carries over left blank."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from clinic.code.syntax import grammar
from clinic.learn.store import ENOUGH, Example
from clinic.learn.trees import ARGUMENTS, COMPREHENSIONS, LITERALS, Tokens, Tree, descent, tree_of


class Derivation(NamedTuple):
    """How tokens of a rewrite can follow from captured ones."""

    derive: Callable[[Tree], str | Tokens | None]
    transform: str  # The same in ast-grep's words, with the options that follow.
    options: dict[str, object]


def _unquoted(node: Tree) -> str | None:
    return node.text[1:-1] if node.kind == "string" and re.fullmatch(r"['\"]\w+['\"]", node.text) else None


def _unprefixed(node: Tree) -> str | None:
    return node.text[1:] if not node.children and re.match(r"[a-zA-Z]['\"]", node.text) else None


def _lowered(node: Tree) -> str | None:
    return node.text.lower() if node.text.isidentifier() and not node.text.islower() else None


def _contents(node: Tree) -> Tokens | None:
    return node.contents if node.kind in COMPREHENSIONS else None


ENDS_CUT: dict[str, object] = {"startChar": 1, "endChar": -1}
DERIVATIONS = {
    "TEXT": Derivation(_unquoted, "substring", ENDS_CUT),
    "PLAIN": Derivation(_unprefixed, "substring", {"startChar": 1}),
    "LOWER": Derivation(_lowered, "convert", {"toCase": "lowerCase"}),
    "INNER": Derivation(_contents, "substring", ENDS_CUT),
}


def sites(example: Example) -> list[tuple[Tree, Tree]]:
    """The nodes that hold the whole edit, before and after it, narrowest first."""
    language = grammar(example.path)
    return descent(tree_of(language, example.before), tree_of(language, example.after))


def shape_of(example: Example, exact: bool = False) -> str:
    """An `exact` shape also holds the constants that the edit carries over, and the arguments that it drops."""
    old, new = sites(example)[0]
    shared = {node.tokens for node in old.walk() if node.named} & {node.tokens for node in new.walk() if node.named}
    contents = old.all_contents & new.all_contents
    derived = {
        token: name
        for name, derivation in DERIVATIONS.items()
        for leaf in old.leaves
        if not exact and (made := derivation.derive(leaf)) in new.tokens and made not in old.tokens
        for token in (leaf.text, made)
    }

    def skeleton(node: Tree, dropping: bool) -> Iterator[str]:
        if node.named and node.tokens in shared:
            yield "_"
        elif node.contents in contents and len(node.parts) > 1:
            yield from (node.tokens[0], "_", node.tokens[-1])
        elif dropping and node is not old and node.parent_kind in ARGUMENTS and node.is_variable:
            yield "?"
        elif node.children:
            yield from (word for child in node.children for word in skeleton(child, dropping))
        else:
            yield derived.get(node.text, node.text)

    sides = (" ".join(skeleton(old, not exact)), " ".join(skeleton(new, False)))
    blanked = [re.sub(r"(?<!\S)_(?: ,)?(?: _(?: ,)?)*(?= [)\]}])|(?<!\S)_(?: , _)+(?!\S)", "_", side) for side in sides]
    parts = example.language, example.rule, blanked, _constants(example) if exact else ()
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:8]


def _constants(example: Example) -> Tokens:
    """The names nearest the edit that are no local variables, outside any arguments."""
    for old, _ in sites(example)[:3]:
        shallow = (leaf for leaf in old.leaves if leaf.named and not _is_argument(leaf, old))
        words = [
            leaf.text
            for leaf in shallow
            if leaf.kind not in LITERALS and (not leaf.is_variable or leaf.is_callee or leaf.text in example.imports)
        ]
        if words:
            return tuple(words[-2:])
    return ()


def _is_argument(node: Tree, root: Tree) -> bool:
    while node is not root and node.parent:
        if (node := node.parent).kind in ARGUMENTS:
            return True
    return False


def clusters(
    examples: Iterable[Example], key: Callable[[Example], str] = lambda e: e.shape
) -> dict[str, list[Example]]:
    """Those with enough examples, largest first."""
    grouped = defaultdict(list)
    for example in examples:
        grouped[key(example)].append(example)
    return {id: own for id, own in sorted(grouped.items(), key=lambda item: -len(item[1])) if len(own) >= ENOUGH}
