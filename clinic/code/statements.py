"""A file's top-level statements, each with the names by which other code can depend on it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal

from ast_grep_py import SgNode

from clinic.code import syntax
from clinic.code.programs import MODULE
from clinic.code.surface import DIRECTIVE, WORD, surface
from clinic.languages import PYTHON, TYPESCRIPT

# A variable whose type its first use may settle.
UNSETTLED_PYTHON = re.compile(r"\w+ *=(?! *[\w.]*(TypeVar|ParamSpec|NewType|getLogger|compile)\()(?s:.*)(\(|\[]|{})")
UNSETTLED_SCRIPT = re.compile(r"(export )?(let|var)\b|[^=]*=\s*\[\s*]")
# One whose type even the body of a function may change: an empty container, or a `let` that closures narrow.
LOOSE_PYTHON = re.compile(
    r"\w+ *= *([\w.]*(\b[A-Z]\w*\(\)|(\bset|\blist|dict|deque|Queue|Cache|ContextVar)\()|(?=[\[{(]).*(\[]|{}))",
    re.DOTALL,
)
LOOSE_SCRIPT = re.compile(r"let\b")
CLAUSES = ("if_statement", "elif_clause", "else_clause", "try_statement", "except_clause", "finally_clause")

# A `declaration` or an `alias` only binds its names. An `effect` binds none, but may narrow or end what follows it.
Role = Literal["declaration", "alias", "effect", "unknown"]


@dataclass(eq=False)
class Statement:
    role: Role
    text: str
    names: frozenset[str] = frozenset()
    exported: bool = True
    unsettled: bool = False
    node: SgNode | None = None  # Where part of the text may be hidden from other files.
    python: bool = False
    loose: frozenset[str] = frozenset()  # The file's variables whose types a function's body can change.
    column: int = 0  # In Python, it tells which block the statement is in.
    target: str | None = None  # All that it refers to, for one name of an import or export list.

    @cached_property
    def shown(self) -> str:
        return surface(self.node, self.python, self.loose) if self.node else self.text

    @property
    def uses(self) -> str:
        """The code that decides what its names stand for."""
        return self.shown if self.target is None else self.target


@lru_cache(maxsize=128)
def statements(path: str, text: str) -> list[Statement]:
    if not path.endswith(PYTHON + TYPESCRIPT):
        return [Statement("unknown", text)]
    root = syntax.parse(path, text)
    if path.endswith(PYTHON):
        return [Statement("unknown", text)] if _is_damaged(path, text) else _with_loose(list(_python_block(root)))
    found: list[Statement] = []
    for piece in _pieces(text) if _is_damaged(path, text) else [text]:
        found += [Statement("unknown", piece)] if _is_damaged(path, piece) else _script(syntax.parse(path, piece))
    # A script's names are global, and what a declaration file exports depends on all its statements together.
    if ".d." in path or not MODULE.search(text):
        return [Statement("unknown", one.text, node=one.node, target=one.target) for one in found]
    return _with_loose(found)


def _with_loose(file: list[Statement]) -> list[Statement]:
    loose = frozenset(name for one in file if is_loose(one) for name in one.names)
    for one in file:
        one.loose = loose
    return file


def is_loose(statement: Statement) -> bool:
    return bool((LOOSE_PYTHON if statement.python else LOOSE_SCRIPT).match(statement.text))


@lru_cache(maxsize=1024)
def _is_damaged(path: str, text: str) -> bool:
    """tree-sitter stumbles over some valid syntax. It keeps the structure around keywords such as `in` and `out`."""
    root = syntax.parse(path, text)
    return root.kind() == "ERROR" or bool(root.find(kind="ERROR", regex=r"[^\w\s]"))


def _pieces(text: str) -> Iterator[str]:
    """Parts that can be parsed alone, so that one declaration that defeats the parser does not hide the rest."""
    piece, ticks, depth = "", 0, 0
    for part in re.split(r"(?<=\n)(?=export )", text):
        piece, ticks, depth = piece + part, ticks + part.count("`"), depth + part.count("{") - part.count("}")
        if ticks % 2 == 0 and depth == 0:
            yield piece
            piece = ""
    if piece:
        yield piece


def _words(nodes: Iterable[SgNode | None]) -> frozenset[str]:
    return frozenset(word for node in nodes if node for word in WORD.findall(node.text()))


def _directive(comment: SgNode) -> Iterator[Statement]:
    if found := DIRECTIVE.findall(comment.text()):
        yield Statement("unknown", "\n".join(found))


def _python_block(block: SgNode) -> Iterator[Statement]:
    for node in block.named_children():
        if node.kind() == "comment":
            yield from _directive(node)
        elif node.kind() in CLAUSES:
            yield from _python_clause(node)
        elif node.kind() in ("import_statement", "import_from_statement") and "*" not in node.text():
            yield from _python_imports(node)
        elif [part.kind() for part in node.children()] != ["string"]:
            yield _python_statement(node)


def _python_clause(clause: SgNode) -> Iterator[Statement]:
    header = " ".join(node.text() for node in clause.children() if node.kind() not in (*CLAUSES, "block", "comment"))
    yield Statement("unknown" if ":=" in header else "effect", header, column=_column(clause))
    for node in clause.named_children():
        if node.kind() == "block":
            yield from _python_block(node)
        elif node.kind() == "comment":
            yield from _directive(node)
        elif node.kind() in CLAUSES:
            yield from _python_clause(node)


def _python_imports(node: SgNode) -> Iterator[Statement]:
    origin = module.text() if (module := node.field("module_name")) else ""
    for comment in node.find_all(kind="comment"):
        yield from _directive(comment)
    for item in node.field_children("name"):
        name, alias = (item.field("name") or item).text(), item.field("alias")
        bound = alias.text() if alias else name.partition(".")[0]
        text, target = f"{origin} {item.text()}", name if origin else ""
        yield Statement("alias", text, frozenset({bound}), target=target, column=_column(node))


def _python_statement(node: SgNode) -> Statement:
    text, inner = node.text(), node.field("definition") or node
    role: Role = "declaration"
    if inner.kind() in ("function_definition", "class_definition"):
        names = _words([inner.field("name")])
        escapes = "global" in text and bool(node.find(kind="global_statement"))
    else:
        assignments = node.find_all(any=[{"kind": "assignment"}, {"kind": "augmented_assignment"}])
        names = _words(one.field("left") for one in (node, *assignments))
        simple = ("expression_statement", "type_alias_statement", "assert_statement", "pass_statement")
        escapes = ":=" in text or node.kind() not in (*simple, "raise_statement", "delete_statement")
        role = "declaration" if names else "effect"
    role = "unknown" if escapes else role
    unsettled = bool(UNSETTLED_PYTHON.match(text))
    return Statement(role, text, names, unsettled=unsettled, node=node, python=True, column=_column(node))


def _column(node: SgNode) -> int:
    return node.range().start.column


def _script(root: SgNode) -> Iterator[Statement]:
    for node in root.named_children():
        if node.kind() == "comment":
            yield from _directive(node)
        elif node.kind() == "import_statement" or node.field("source") or _child(node, "export_clause"):
            yield from _script_aliases(node)
        elif node.kind() != "empty_statement":
            yield _script_statement(node)


def _child(node: SgNode, kind: str) -> SgNode | None:
    return next((child for child in node.named_children() if child.kind() == kind), None)


def _script_aliases(node: SgNode) -> Iterator[Statement]:
    """One for each name in an import or export list. The import graph knows what stands for a module or its default."""
    lists = ("import_clause", "export_clause", "namespace_export")
    rest = " ".join(child.text() for child in node.children() if child.kind() not in (*lists, "comment"))
    kinds = ("import_specifier", "export_specifier", "namespace_import", "namespace_export")
    default = {"kind": "identifier", "inside": {"kind": "import_clause"}}
    items = node.find_all(any=[*({"kind": kind} for kind in kinds), default])  # type: ignore[list-item]
    if not items or any(quote in item.text() for item in items for quote in "'\""):
        yield Statement("unknown", node.text())
        return
    for item in items:
        name, bound = item.field("name"), frozenset(WORD.findall(item.text())[-1:])
        exported, target = node.kind() == "export_statement", name.text() if name else ""
        yield Statement("alias", f"{rest} {item.kind()} {item.text()}", bound, exported, target=target)


def _script_statement(node: SgNode) -> Statement:
    text, exported = node.text(), node.kind() == "export_statement"
    inner = node.field("declaration") or node
    while inner.kind() in ("ambient_declaration", "expression_statement") and syntax.parts(inner):
        inner = syntax.parts(inner)[0]
    declared = [inner]
    if inner.kind() in ("lexical_declaration", "variable_declaration"):
        declared = syntax.parts(inner)
    elif not inner.kind().endswith(("_declaration", "function_signature", "internal_module")):
        declared = []
    names = _words(one.field("name") for one in declared)
    if exported and any(child.kind() == "default" for child in node.children()):
        names |= {"default"}
        if (value := node.field("value")) and value.kind() == "identifier":
            return Statement("alias", text, names, target=value.text())
    role: Role = "declaration" if names else "effect"
    if not names and re.search(r"^(export|import|declare|module)\b|\bvar\b", text):
        role = "unknown"
    return Statement(role, text, names, exported, bool(UNSETTLED_SCRIPT.match(text)), node)
