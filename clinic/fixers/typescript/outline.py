"""What one file imports and exports."""

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from ast_grep_py import SgNode

from clinic.code import syntax
from clinic.fixers import tree
from clinic.fixers.typescript import grammar, scopes

DEFAULT, EVERYTHING = "default", "*"
DATA = ("object", "array", "string", "template_string", "number", "true", "false", "regex")
EXPORTED = re.compile(
    r"^export (?:declare |abstract |async |const )*(?:function|class|const|let|var|enum|type|interface)[ *]+([\w$]+)",
    re.MULTILINE,
)
KINDS = {
    "interface_declaration": "type",
    "type_alias_declaration": "type",
    "enum_declaration": "enum",
    "internal_module": "namespace",
    **dict.fromkeys(grammar.CLASSES, "class"),
    **dict.fromkeys((*grammar.FUNCTIONS, "function_signature"), "function"),
}


@dataclass(frozen=True)
class Binding:
    """A name that an import brings in, or that an `export … from` passes on."""

    local: str
    imported: str  # A name, DEFAULT or EVERYTHING.
    specifier: str
    type_only: bool
    node: SgNode = field(compare=False)


@dataclass(frozen=True)
class Statement:
    """An import, or an `export … from`."""

    node: SgNode
    source: SgNode
    bindings: tuple[Binding, ...]

    @property
    def specifier(self) -> str:
        return self.source.text()[1:-1]

    @property
    def type_only(self) -> bool:
        return tree.has(self.node, "type")

    @property
    def braces(self) -> SgNode | None:
        return self.node.find(kind="named_imports")


@dataclass
class Outline:
    imports: list[Statement] = field(default_factory=list)
    forwards: list[Statement] = field(default_factory=list)
    exports: dict[str, str] = field(default_factory=dict)  # The local name behind each name that it exports.
    kinds: dict[str, set[str]] = field(default_factory=dict)  # Of top-level names: variable, data or one of KINDS.
    arities: dict[str, list[range]] = field(default_factory=dict)  # Of top-level functions, for each signature.

    def binding(self, local: str) -> Binding | None:
        return next((one for statement in self.imports for one in statement.bindings if one.local == local), None)


@lru_cache(maxsize=512)
def outline(path: str, code: str) -> Outline:
    found = Outline()
    root = syntax.parse(path, code)
    for node in (inner for top in root.children() for inner in (top.children() if top.kind() == "ERROR" else [top])):
        kind = node.kind()
        if kind in ("import_statement", "export_statement") and (source := node.field("source")):
            statement = Statement(node, source, tuple(_bindings(node, source.text()[1:-1])))
            (found.imports if kind == "import_statement" else found.forwards).append(statement)
        elif kind == "export_statement":
            _add_export(found, node)
        elif kind != "comment":
            _declare(found, node)
    # The grammar loses its way in some valid code, such as call signatures without semicolons.
    if root.find(kind="ERROR"):
        found.exports = {name: name for name in EXPORTED.findall(code)} | found.exports
    return found


def _bindings(statement: SgNode, specifier: str) -> Iterator[Binding]:
    type_only = tree.has(statement, "type")
    if tree.has(statement, "*"):
        yield Binding(EVERYTHING, EVERYTHING, specifier, type_only, statement)
    for clause in syntax.parts(statement):
        for part in syntax.parts(clause) if clause.kind() == "import_clause" else [clause]:
            if part.kind() == "identifier":
                yield Binding(part.text(), DEFAULT, specifier, type_only, part)
            elif part.kind() in ("namespace_import", "namespace_export"):
                yield Binding(part.children()[-1].text(), EVERYTHING, specifier, type_only, part)
            elif part.kind() in ("named_imports", "export_clause"):
                for item in syntax.parts(part):
                    name, erased = tree.text(item, "name"), type_only or tree.has(item, "type")
                    yield Binding(tree.text(item, "alias") or name, name, specifier, erased, item)


def _add_export(found: Outline, node: SgNode) -> None:
    declaration, value = node.field("declaration"), node.field("value")
    names = _declare(found, declaration) if declaration else []
    if tree.has(node, "default"):
        local = value.text() if value and value.kind() == "identifier" else next(iter(names), DEFAULT)
        found.exports[DEFAULT] = local
        if local == DEFAULT:
            found.kinds[DEFAULT] = {KINDS.get(value.kind() if value else "", "variable")}
        return
    found.exports |= {name: name for name in names}
    for clause in (part for part in syntax.parts(node) if part.kind() == "export_clause"):
        for item in syntax.parts(clause):
            found.exports[tree.text(item, "alias") or tree.text(item, "name")] = tree.text(item, "name")


def _declare(found: Outline, node: SgNode) -> list[str]:
    if node.kind() in ("ambient_declaration", "expression_statement") and syntax.parts(node):
        node = syntax.parts(node)[0]
    names = []
    for part in syntax.parts(node) if node.kind() in ("lexical_declaration", "variable_declaration") else [node]:
        value = part.field("value") if part.kind() == "variable_declarator" else None
        kind = KINDS.get(part.kind(), "variable" if part.kind() == "variable_declarator" else "")
        for name in (name.text() for name in scopes.bound(part.field("name")) if kind):
            names.append(name)
            whole = value if name == tree.text(part, "name") else None
            found.kinds.setdefault(name, set()).add("data" if whole and whole.kind() in DATA else kind)
            if not part.field("type") and (parameters := (whole or part).field("parameters")):
                found.arities.setdefault(name, []).append(_arity(parameters))
    return names


def _arity(parameters: SgNode) -> range:
    own = [one for one in syntax.parts(parameters) if tree.text(one, "pattern") != "this"]
    rest = any(tree.text(one, "pattern").startswith("...") for one in own)
    needed = sum(one.kind() == "required_parameter" and not one.field("value") for one in own) - rest
    return range(needed, sys.maxsize if rest else len(own) + 1)
