"""The shape of an edit: what it removes and adds, with all that it merely carries over left blank."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from clinic.code.syntax import grammar
from clinic.learn.store import ENOUGH, Example
from clinic.learn.trees import ARGUMENTS, LITERALS, Tokens, Tree, descent, tree_of

# How a token of a rewrite can follow from a captured one: in Python, and as ast-grep's `transform`.
DERIVATIONS: dict[str, tuple[Callable[[str], str], dict[str, dict[str, object]]]] = {
    "TEXT": (lambda text: text[1:-1] if text[:1] in "\"'" else text, {"substring": {"startChar": 1, "endChar": -1}}),
    "PLAIN": (lambda text: text[1:] if re.match("[a-zA-Z][\"']", text) else text, {"substring": {"startChar": 1}}),
    "LOWER": (lambda text: text.lower() if text.isidentifier() else text, {"convert": {"toCase": "lowerCase"}}),
}


def sites(example: Example) -> list[tuple[Tree, Tree]]:
    """The nodes that hold the whole edit, before and after it, narrowest first."""
    language = grammar(example.path)
    return descent(tree_of(language, example.before), tree_of(language, example.after))


def shape_of(example: Example, exact: bool = False) -> str:
    """An `exact` shape also holds the constants that the edit carries over, and the arguments that it drops."""
    old, new = sites(example)[0]
    shared = {node.tokens for node in old.walk() if node.named} & {node.tokens for node in new.walk() if node.named}
    derived = {
        token: name
        for name, (derive, _) in DERIVATIONS.items()
        for source in old.tokens
        if not exact and derive(source) in new.tokens and derive(source) not in old.tokens
        for token in (source, derive(source))
    }

    def skeleton(node: Tree, dropping: bool) -> Iterator[str]:
        if node.named and node.tokens in shared:
            yield "_"
        elif dropping and node.parent and node is not old and node.parent.kind in ARGUMENTS and node.is_variable:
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
