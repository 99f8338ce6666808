"""The statements that differ between two versions of a file, each cut out so that it parses alone."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from os.path import commonprefix

from ast_grep_py import SgNode

from clinic.code.syntax import grammar, parse, span
from clinic.learn.trees import BLOCKS
from clinic.records import Edit
from clinic.source import splice

IMPORTS = ("import_statement", "import_from_statement", "future_import_statement")
FRAMES = {"class_body": ("class A {\n", "\n}"), "interface_body": ("interface A {\n", "\n}")}


@dataclass(frozen=True)
class Changed:
    old: SgNode
    new: SgNode
    header_only: bool  # Its blocks have counterparts, whose own changes are listed apart.
    alone: bool = True  # False where statements were also added or removed beside it, as part of the same edit.

    def touches(self, lines: Collection[int]) -> bool:
        where = self.old.range()
        return any(where.start.line <= line <= where.end.line for line in lines)

    def holds(self, offset: int) -> bool:
        start, end = span(self.old)
        nested = map(span, blocks_in(self.old) if self.header_only else ())
        return start <= offset < end and not any(first <= offset < last for first, last in nested)


def changed_statements(path: str, old: str, new: str) -> list[Changed]:
    return list(_in_blocks(parse(path, old), parse(path, new)))


def _in_blocks(old: SgNode, new: SgNode) -> Iterator[Changed]:
    a, b = ([n for n in block.named_children() if n.kind() not in ("comment", *IMPORTS)] for block in (old, new))
    one, other = [node.text() for node in a], [node.text() for node in b]
    head = len(commonprefix([one, other]))
    for tag, i, j, k, m in SequenceMatcher(None, one[head:], other[head:], autojunk=False).get_opcodes():
        left, right = a[head + i : head + j], b[head + k : head + m]
        if tag != "equal" and len(left) == len(right):
            for pair in zip(left, right, strict=True):
                yield from _in_statements(*pair)
        elif tag != "equal":
            headers = {node.text().partition("\n")[0]: node for node in right if blocks_in(node)}
            for node in left:
                if twin := headers.pop(node.text().partition("\n")[0], None):
                    yield from _in_statements(node, twin)
            yield Changed(old, new, header_only=False, alone=False)


def _in_statements(old: SgNode, new: SgNode) -> Iterator[Changed]:
    a, b = blocks_in(old), blocks_in(new)
    if len(a) != len(b) or old.kind() != new.kind():
        yield Changed(old, new, header_only=False)
        return
    inner = [found for x, y in zip(a, b, strict=True) if x.text() != y.text() for found in _in_blocks(x, y)]
    if _header(old, a) != _header(new, b):
        yield Changed(old, new, header_only=True)
    yield from inner


def blocks_in(node: SgNode) -> list[SgNode]:
    """The outermost ones."""
    found, waiting = [], node.named_children()
    while waiting:
        if (child := waiting.pop()).kind() in BLOCKS:
            found.append(child)
        else:
            waiting += child.named_children()
    return found[::-1]


def _header(node: SgNode, blocks: list[SgNode]) -> str:
    start = span(node)[0]
    return splice(node.text(), [Edit("", a - start, b - start, "") for a, b in map(span, blocks)])


class Cutting:
    """A statement's text at the left margin, with its blocks emptied if asked."""

    def __init__(self, path: str, node: SgNode, header_only: bool) -> None:
        self._start, code, parent = span(node)[0], node.text(), node.parent()
        empty = "pass" if grammar(path) == "python" else "{}"
        blocks = map(span, blocks_in(node) if header_only else ())
        edits = [Edit(path, start - self._start, end - self._start, empty) for start, end in blocks]
        margins = re.finditer(rf"(?<=\n)[ \t]{{1,{max(node.range().start.column, 1)}}}", code)
        if node.range().start.column:
            edits += [
                Edit(path, *m.span(), "") for m in margins if not any(e.start <= m.start() < e.end for e in edits)
            ]
        self._opening, closing = FRAMES.get(parent.kind() if parent else "", ("", ""))
        self._edits = edits
        self.text = self._opening + splice(code, edits) + closing

    def place(self, offset: int) -> int:
        """Where an offset in the file now lies."""
        offset -= self._start
        shift = sum(len(e.text) - (min(e.end, offset) - e.start) for e in self._edits if e.start < offset)
        return max(0, min(len(self._opening) + offset + shift, len(self.text)))
