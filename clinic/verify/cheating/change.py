"""One file before and after a fix, as syntax trees."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from functools import cached_property

from ast_grep_py import SgNode

from clinic.code.syntax import parse, parts, span
from clinic.languages import PYTHON
from clinic.records import Finding, Fix, Kind
from clinic.rulebook.layout import squeezed

Nodes = Sequence[SgNode]
Pair = tuple[Nodes, Nodes]

NAMES = {"identifier", "property_identifier", "private_property_identifier", "shorthand_property_identifier", "this"}
TEXTS = {"string", "template_string", "concatenated_string"}
FUNCTIONS = {"function_definition", "function_declaration", "method_definition"}
LAMBDAS = {"lambda", "arrow_function", "function_expression"}
BLOCKS = {"block", "statement_block", "module", "program"}
PARAMETER_LISTS = {"parameters", "formal_parameters"}
NOTHING = {"None", "null", "undefined"}
CALLS = {"call", "call_expression"}
# Rules that say that an argument or a property is one too many.
SURPLUS = re.compile(
    r"TS(2353|2554|2559)|bad-argument-count|unexpected-(keyword|positional-argument)|bad-keyword-argument|call-arg"
    r"|too-many-positional-arguments|unknown-argument|parameter-already-assigned|reportCallIssue|F5(04|07|22|23)"
)
# A message about a value that is of one plain type.
PLAIN_TYPE = re.compile(r"[\w ]*(?:type|Argument) ['`](string|number|boolean|str|int|float|bool|bytes)['`]", re.I)


class Change:
    def __init__(self, fix: Fix, path: str, before: str, after: str) -> None:
        self.fix, self.path, self.python = fix, path, path.endswith(PYTHON)
        self.before, self.after = parse(path, before), parse(path, after)
        self.kinds = {finding.kind for finding in fix.findings}
        self.findings = [finding for finding in fix.findings if finding.path == path]
        self._text = before
        # The top-level statements that differ. Nothing else needs to be read.
        blocks = list(_differing(self.before.children(), self.after.children()))
        self.old = [node for old, _ in blocks for node in old]
        self.new = [node for _, new in blocks for node in new]

    @cached_property
    def old_nodes(self) -> list[SgNode]:
        return list(walk(self.old))

    @cached_property
    def new_nodes(self) -> list[SgNode]:
        return list(walk(self.new))

    def subject(self, finding: Finding) -> str:
        return self._text[finding.start : finding.end]

    def respells(self, name: str) -> bool:
        """Whether a part of this dotted name is what a name at fault was meant to be."""
        wrong = (self.subject(f).rpartition(".")[2] for f in self.findings if f.kind in (Kind.NAME, Kind.MEMBER))
        return any(
            word != part and SequenceMatcher(None, word, part).ratio() >= 0.8
            for word in wrong
            for part in name.split(".")
        )

    def findings_in(self, node: SgNode) -> list[Finding]:
        """Those that overlap a node of the old tree."""
        start, end = span(node)
        return [
            finding for finding in self.findings if finding.start < end and start < max(finding.end, finding.start + 1)
        ]

    def fresh(self, key: Callable[[SgNode], Hashable]) -> list[SgNode]:
        """The new nodes with a key that is true, beyond the old ones that had the same."""
        known = Counter(filter(None, map(key, self.old_nodes)))
        found = []
        for node in sorted(self.new_nodes, key=self._is_written):
            if name := key(node):
                known[name] -= 1
                # Broken code parses to nonsense, so there only what the fix wrote can be called new.
                if known[name] < 0 and (Kind.SYNTAX not in self.kinds or self._is_written(node, within=True)):
                    found.append(node)
        return found

    def _is_written(self, node: SgNode, within: bool = False) -> bool:
        start, end = span(node)
        if within and squeezed(node.text()) in squeezed(self._text):
            return False
        return any(first < end and start < last for first, last in self._written)

    @cached_property
    def _written(self) -> list[tuple[int, int]]:
        spans, shift = [], 0
        for edit in sorted(edit for edit in self.fix.edits if edit.path == self.path):
            spans.append((edit.start + shift, edit.start + shift + len(edit.text)))
            shift += len(edit.text) - (edit.end - edit.start)
        return spans

    @property
    def pairs(self) -> list[Pair]:
        """The smallest runs of old nodes that were replaced, each with what stands there now."""
        return self._descent[0]

    @property
    def matched(self) -> list[tuple[SgNode, SgNode]]:
        """Each node that changed within but kept its kind, before and after."""
        return [(old, new) for old, new in self._descent[1] if old.kind() == new.kind()]

    @cached_property
    def _descent(self) -> tuple[list[Pair], list[tuple[SgNode, SgNode]]]:
        found: list[Pair] = []
        todo = [(self.before, self.after)]
        for old, new in todo:
            if old.kind() != new.kind() or not (parts(old) or parts(new)):
                found.append(([old], [new]))
                continue
            for olds, news in _differing(parts(old), parts(new)):
                for ones, others in _aligned(olds, news):
                    if len(ones) == len(others) == 1:
                        todo.append((ones[0], others[0]))
                    else:
                        found.append((ones, others))
        return found, todo


def _differing(old: Nodes, new: Nodes) -> Iterator[Pair]:
    ones, others = ([node.text() for node in nodes] for nodes in (old, new))
    for tag, a, b, c, d in SequenceMatcher(None, ones, others, autojunk=False).get_opcodes():
        if tag != "equal":
            yield old[a:b], new[c:d]


def _aligned(old: Nodes, new: Nodes) -> Iterator[Pair]:
    """Pairs the nodes of two runs one to one where they are alike, and leaves the rest in runs."""
    if len(old) == len(new) and all(one.kind() == other.kind() for one, other in zip(old, new, strict=True)):
        yield from (([one], [other]) for one, other in zip(old, new, strict=True))
        return
    rest_old, rest_new = [], list(new)
    for node in old:
        own = names([node])
        scored = [
            ((own & names([other])).total(), -n) for n, other in enumerate(rest_new) if other.kind() == node.kind()
        ]
        shared, at = max(scored, default=(0, 0))
        if shared and 2 * shared >= own.total():
            yield [node], [rest_new.pop(-at)]
        else:
            rest_old.append(node)
    if rest_old or rest_new:
        yield rest_old, rest_new


def walk(nodes: Iterable[SgNode], skip: Callable[[SgNode], bool] = lambda _: False) -> Iterator[SgNode]:
    todo = list(nodes)[::-1]
    while todo:
        if not skip(node := todo.pop()):
            yield node
            todo += node.named_children()[::-1]


def is_typing(node: SgNode) -> bool:
    """An import or a type: neither is work that the code does."""
    kind = node.kind()
    return "import" in kind or kind in ("type", "type_annotation", "type_arguments", "type_parameters")


def names(nodes: Iterable[SgNode]) -> Counter[str]:
    """The names that the code uses as values."""
    return Counter(node.text() for node in walk(nodes, is_typing) if node.kind() in NAMES)


def field(node: SgNode | None, name: str) -> str:
    child = node.field(name) if node else None
    return child.text() if child else ""


def callee(node: SgNode) -> str:
    return squeezed(field(node, "function")) if node.kind() in CALLS else ""
