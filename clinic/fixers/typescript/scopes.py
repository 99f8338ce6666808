"""Which names a file declares, and where each can be seen."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from ast_grep_py import SgNode

from clinic.code import syntax
from clinic.fixers import tree
from clinic.fixers.typescript import grammar

BLOCKS = ("statement_block", "program", "for_statement", "switch_body")
TYPES = ("interface_declaration", "type_alias_declaration", "type_parameter")
BOTH = (*grammar.CLASSES, "enum_declaration", "internal_module")
IMPORTS = ("import_specifier", "namespace_import", "import_clause", "import_require_clause")
PARAMETERS = ("required_parameter", "optional_parameter")
NAMED = (*(kind for kind in grammar.FUNCTIONS if kind != "method_definition"), *TYPES, *BOTH, "function_signature")


@dataclass(frozen=True, eq=False)
class Declaration:
    name: str
    node: SgNode  # The name.
    owner: SgNode  # The declarator, parameter, function or the like.
    scope: SgNode

    def is_seen_from(self, offset: int) -> bool:
        return tree.start(self.scope) <= offset < tree.end(self.scope) or self.scope.kind() == "program"

    def serves(self, *, as_type: bool) -> bool:
        kind = self.owner.kind()
        return kind in BOTH or kind in IMPORTS or (kind in TYPES) == as_type

    @property
    def is_exported(self) -> bool:
        outers = self.owner.ancestors()[: 2 if self.owner.kind() == "variable_declarator" else 1]
        return self.owner.kind() not in PARAMETERS and any(outer.kind() == "export_statement" for outer in outers)

    @property
    def uses(self) -> list[SgNode]:
        """Uses of an inner name that hides this one count too."""
        return [node for node in grammar.mentions(self.scope, self.name) if node != self.node]


@lru_cache(maxsize=256)
def _declarations(within: SgNode) -> list[Declaration]:
    kinds = ("variable_declarator", "catch_clause", "for_in_statement", *PARAMETERS, *NAMED, *IMPORTS)
    return [
        Declaration(name.text(), name, owner, scope or tree.root(within))
        for owner in tree.find(within, *kinds)
        for pattern, scope in _declared(owner)
        for name in bound(pattern)
    ]


def declarations(node: SgNode) -> list[Declaration]:
    """All those of the file that holds a node."""
    return _declarations(tree.root(node))


def is_declared(name: str, node: SgNode) -> bool:
    """Anywhere in the file that holds a node."""
    return any(one.name == name for one in declarations(node))


def visible(node: SgNode) -> dict[str, Declaration]:
    """The innermost declaration of each name that a node can see."""
    return _innermost(declarations(node), tree.start(node))


def declared_at(name: SgNode) -> Declaration | None:
    return next((one for one in _declarations(_statement_of(name)) if one.node == name), None)


def declaration_of(node: SgNode) -> Declaration | None:
    """Most names are local, so the rest of the file is looked at only when its own statement has no answer."""
    if node.kind() not in grammar.NAMES:
        return None
    near = _innermost(_declarations(_statement_of(node)), tree.start(node)).get(node.text())
    return near if near and near.scope.kind() != "program" else visible(node).get(node.text())


def _statement_of(node: SgNode) -> SgNode:
    """The top-level one."""
    return [node, *node.ancestors()][-2:][0]


def _innermost(found: list[Declaration], offset: int) -> dict[str, Declaration]:
    seen = (one for one in found if one.is_seen_from(offset))
    return {one.name: one for one in sorted(seen, key=lambda one: tree.start(one.scope))}


def bound(pattern: SgNode | None) -> Iterator[SgNode]:
    """The names that a pattern binds."""
    if not pattern:
        return
    kind = pattern.kind()
    if kind in ("identifier", "type_identifier", "shorthand_property_identifier_pattern"):
        yield pattern
    elif kind in ("pair_pattern", "assignment_pattern", "object_assignment_pattern"):
        yield from bound(pattern.field("value") or pattern.field("left"))
    elif kind in ("object_pattern", "array_pattern", "rest_pattern"):
        for part in syntax.parts(pattern):
            yield from bound(part)


def _declared(owner: SgNode) -> Iterator[tuple[SgNode | None, SgNode | None]]:
    kind = owner.kind()
    if kind == "variable_declarator":
        hoisted = syntax.parent_kind(owner) == "variable_declaration"
        yield owner.field("name"), tree.above(owner, *(grammar.FUNCTIONS if hoisted else BLOCKS))
    elif kind in (*PARAMETERS, "type_parameter"):
        yield owner.field("pattern") or owner.field("name"), owner.ancestors()[1]
    elif kind in ("catch_clause", "arrow_function"):
        yield owner.field("parameter"), owner
    elif kind == "for_in_statement":
        yield owner.field("left") if owner.field("kind") else None, owner
    elif kind == "import_specifier":
        yield owner.field("alias") or owner.field("name"), None
    elif kind in IMPORTS:
        yield next((part for part in syntax.parts(owner) if part.kind() == "identifier"), None), None
    else:
        expression = kind in ("class", "function_expression", "generator_function")
        yield owner.field("name"), owner if expression else tree.above(owner, *BLOCKS)
