"""Which lines of a file to show: the code around a finding, and the outline of a declaration. Lines count from 1."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from ast_grep_py import SgNode

from clinic.code.syntax import node_at, parse, span
from clinic.source import Source

FUNCTIONS = {
    "function_definition",
    "function_declaration",
    "generator_function_declaration",
    "function_expression",
    "arrow_function",
    "method_definition",
}
CLASSES = {"class_definition", "class_declaration", "abstract_class_declaration", "class"}
CONTAINERS = CLASSES | {"interface_declaration", "enum_declaration", "internal_module"}
MEMBER_LISTS = {"module", "program", "class_body", "interface_body", "enum_body"}
BLOCKS = MEMBER_LISTS | {"block", "statement_block"}
IMPORTS = {"import_statement", "import_from_statement", "future_import_statement"}
NAMES = ("", "type_", "property_", "private_property_", "shorthand_property_")  # Kinds of identifier.
SCOPE = 4000  # Characters of enclosing code.
OUTLINE = 1200  # Of one declaration.
WINDOW = 15  # Lines on each side, where the enclosing code is too long.
WORD = re.compile(r"[^\W\d][\w$]*")


def lines(node: SgNode) -> range:
    where = node.range()
    return range(where.start.line + 1, where.end.line + 1 + bool(where.end.column))


def size(node: SgNode) -> int:
    start, end = span(node)
    return end - start


def _chain(file: Source, offset: int) -> list[SgNode]:
    """The nodes that hold an offset, innermost first, without the root."""
    node = node_at(parse(file.path, file.text), offset, offset)
    return [node, *node.ancestors()][:-1]


def _is_member(node: SgNode) -> bool:
    """Whether it stands directly in a module or a class."""
    parent = node.parent()
    owner = parent.parent() if parent else None
    return bool(parent and (parent.kind() in MEMBER_LISTS or (owner and owner.kind() == "class_definition")))


def _declared(node: SgNode) -> SgNode:
    """The function, class or variable under any `export`, decorator or `const`."""
    while True:
        inner = node.field("declaration") or node.field("definition")
        if node.kind() in ("lexical_declaration", "variable_declaration", "expression_statement"):
            inner = next(iter(node.named_children()), None)
        if not inner:
            return node
        node = inner


def name_of(node: SgNode) -> str:
    declared = _declared(node)
    name = declared.field("name") or (declared.field("left") if declared.kind() == "assignment" else None)
    return name.text() if name else ""


def _body(node: SgNode) -> SgNode | None:
    declared = _declared(node)
    value = declared.field("value")
    return (value if value and value.kind() in FUNCTIONS else declared).field("body")


def _header(node: SgNode) -> range:
    """Its lines up to its body."""
    body = _body(node)
    before = body.prev() if body else None
    while before and before.kind() == "comment":
        before = before.prev()
    return range(lines(node).start, lines(before).stop if before else lines(node).start + 1)


def enclosing(file: Source, offset: int, room: int) -> tuple[set[int], int]:
    """The function or statement around an offset, under its owners' headers, and how long it really is."""
    line = file.position(offset)[0]
    chain = _chain(file, offset)
    member = next((node for node in chain if _is_member(node) and _body(node)), chain[-1] if chain else None)
    if member and _declared(member).kind() in CONTAINERS and size(member) > SCOPE // 2:
        member = next((node for node in chain if _is_member(node)), member)
    shown = {line}
    if member and size(member) <= room and not any(node.kind() == "ERROR" for node in chain):
        shown |= set(lines(member)) - _docstring(member, line)
    else:
        shown |= window(file, line)
    for node in chain:
        if node.kind() in FUNCTIONS | CONTAINERS:
            shown.update(_header(node)[:WINDOW])
    return shown, size(member) if member and _declared(member).kind() not in CONTAINERS else 0


def window(file: Source, line: int) -> set[int]:
    return set(range(max(line - WINDOW, 1), min(line + WINDOW, file.position(len(file.text))[0]) + 1))


def _docstring(function: SgNode, line: int) -> set[int]:
    """The lines inside a long docstring, which cost more than they tell."""
    body = _body(function)
    first = body.child(0) if body else None
    text = _declared(first) if first else None
    return set(lines(text)[2:-1]) if text and text.kind() == "string" and line not in lines(text) else set()


def imports(file: Source, words: set[str], room: int) -> set[int]:
    """All the imports if they fit. Otherwise those that bind one of the words, and the last one, to add after."""
    statements = [node for node in parse(file.path, file.text).named_children() if node.kind() != "comment"]
    found = [node for node in statements if node.kind() in IMPORTS or node.text().startswith("if TYPE_CHECKING")]
    if not found:
        code = (node for node in statements if _declared(node).kind() != "string")
        return {lines(node).start for node in [next(code, None)] if node}
    last = next((node for node in reversed(found) if node.kind() in IMPORTS), found[-1])
    if sum(map(size, found)) > room:
        wanted = words - {"import", "from", "as", "type", "if"}
        found = [node for node in found if wanted.intersection(WORD.findall(node.text()))]
    return {lines(last)[-1], *(line for node in found for line in lines(node)[:40])}


def outline(file: Source, offset: int, subject: str) -> set[int]:
    """The declaration at an offset. A long function shrinks to its signature, and a long type to some members."""
    chain = _chain(file, offset)
    statement = next((node for node in chain if (parent := node.parent()) and parent.kind() in BLOCKS), None)
    if statement is None:
        return set()
    owners = {line for node in chain if node.kind() in CONTAINERS for line in _header(node)}
    body = _body(statement)
    if any(node.kind() == "type_parameters" for node in chain):
        return set()
    if body and _declared(statement).kind() in CONTAINERS:
        return owners | _members(body, subject) | set(_header(statement))
    return owners | {line for node in _overloads(statement) for line in _brief(node, OUTLINE // 3 if body else OUTLINE)}


def _overloads(node: SgNode) -> list[SgNode]:
    parent, name = node.parent(), name_of(node)
    if not (parent and name) or not (_body(node) or "signature" in _declared(node).kind()):
        return [node]
    return [node, *[other for other in parent.named_children() if name_of(other) == name][:6]]


def _brief(node: SgNode, limit: int) -> set[int]:
    if size(node) <= limit:
        return set(lines(node))
    return set(_header(node) if _body(node) else lines(node)[: 2 * WINDOW])


def _members(body: SgNode, subject: str) -> set[int]:
    """As many members as fit: the constructor, then those whose names are most like the subject."""
    members = [
        node for node in body.named_children() if node.kind() != "comment" and _declared(node).kind() != "string"
    ]

    def likeness(node: SgNode) -> float:
        name = name_of(node)
        return 2 if name in ("__init__", "constructor") else SequenceMatcher(None, name, subject).ratio()

    shown: set[int] = set(lines(body)[-1:]) if body.text().endswith("}") and body.kind() != "block" else set()
    for node in sorted(members[:300], key=likeness, reverse=True):
        shown |= _brief(node, OUTLINE // 2 if name_of(node) == "__init__" else 0 if _body(node) else OUTLINE // 3)
        if name_of(node) == "__init__":
            shown.update(lines(own).start for own in node.find_all(kind="assignment")[:20] if own.text()[:5] == "self.")
        if len(shown) > 2 * WINDOW:
            break
    return shown


def declarations(file: Source, offset: int) -> Iterator[tuple[str, int]]:
    """The names that the module, and any class around the offset, declare, each with its offset."""
    classes = (node.field("body") for node in _chain(file, offset) if node.kind() in CLASSES)
    for owner in filter(None, [*classes, parse(file.path, file.text)]):
        yield from ((name, span(node)[0]) for node in owner.named_children() if (name := name_of(node)))


def names_near(file: Source, start: int, end: int) -> list[SgNode]:
    """The names in the statement around a span, nearest first, after the functions that the span is passed to."""
    chain = _chain(file, start)
    statement = next((node for node in chain if (parent := node.parent()) and parent.kind() in BLOCKS), None)
    if statement is None:
        return []
    python = file.path.endswith((".py", ".pyi"))
    rule = {"any": [{"kind": f"{kind}identifier"} for kind in NAMES[: 1 if python else None]]}
    callees = [node.field("function") or node.field("constructor") for node in chain[: chain.index(statement) + 1]]
    ends = {span(callee)[1] for callee in callees if callee}

    def distance(node: SgNode) -> int:
        first, last = span(node)
        return -1 if last in ends else max(first - end, start - last, 0)

    return sorted(statement.find_all({"rule": rule}), key=distance)  # type: ignore[call-overload]
