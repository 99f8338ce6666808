"""Where a name is bound and read in one file."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

from ast_grep_py import SgNode

from clinic.code import syntax
from clinic.fixers import tree
from clinic.fixers.python.outline import outline
from clinic.records import Edit
from clinic.source import Source, splice

FUNCTIONS = ("function_definition", "lambda")
COMPREHENSIONS = ("list_comprehension", "set_comprehension", "dictionary_comprehension", "generator_expression")
GROUPS = ("pattern_list", "tuple_pattern", "list_pattern", "list_splat_pattern", "dictionary_splat_pattern")
GROUPS_AFTER_AS = ("tuple", "list", "parenthesized_expression", "typed_parameter")
BINDING_FIELDS = {
    "assignment": "left",
    "for_statement": "left",
    "for_in_clause": "left",
    "named_expression": "name",
    "function_definition": "name",
    "class_definition": "name",
    "default_parameter": "name",
    "typed_default_parameter": "name",
}
BINDERS = ("parameters", "lambda_parameters", "as_pattern_target", "case_pattern", "splat_pattern")
IMPORTS = ("import_statement", "import_from_statement", "future_import_statement")


@dataclass(frozen=True)
class Mention:
    """An identifier that stands for a variable, rather than for an attribute or a keyword argument."""

    node: SgNode
    binder: str | None  # The kind of node that binds it here, or None where it is read.

    @property
    def is_parameter(self) -> bool:
        return "parameter" in (self.binder or "")

    @cached_property
    def scope(self) -> SgNode:
        node, walrus = self.node, self.binder == "named_expression"
        if self.is_parameter and (function := tree.above(node, *FUNCTIONS)):
            return function
        scopes = [one for one in scopes_of(node) if not (walrus and one.kind() in COMPREHENSIONS)]
        inner = self.binder and len(scopes) > 1
        return scopes[-1 if inner and re.search(rf"global [\w, ]*\b{node.text()}\b", scopes[0].text()) else 0]

    @property
    def start(self) -> int:
        return tree.start(self.node)


def excerpt(source: Source, names: Collection[str]) -> SgNode:
    """The tree without the bodies of top-level definitions that lack these names. It is far quicker to parse.

    Offsets hold, and so do the bindings that each of the names can see. Reads of any other name are missing.
    """
    text, wanted = source.text, (*names, "global ")
    blanks = (
        Edit(source.path, start, end, "():0#".ljust(end - start))
        for start, end in outline(source).bodies
        if end - start > len("():0#")
        and all(text.find(word, text.rfind("\n", 0, start) + 1, end) < 0 for word in wanted)
    )
    root = syntax.parse(source.path, splice(text, blanks))
    return syntax.parse(source.path, text) if root.find(kind="ERROR") else root


def scopes_of(node: SgNode) -> Iterator[SgNode]:
    """Those whose names the node can see, innermost first. A class's are hidden from the scopes inside it."""
    innermost = True
    for outer in node.ancestors():
        kind = outer.kind()
        inside = kind in (*FUNCTIONS, "class_definition") and tree.holds(outer.field("body"), node)
        if inside or kind in COMPREHENSIONS or not outer.parent():
            if innermost or kind != "class_definition":
                yield outer
            innermost = False


def mentions(name: str, at: SgNode) -> list[Mention]:
    """Those in the whole tree that holds a node."""
    return _mentions(tree.root(at), name)


@lru_cache(maxsize=1024)
def _mentions(within: SgNode, name: str) -> list[Mention]:
    found = []
    for node in within.find_all(kind="identifier", regex=f"^{re.escape(name)}$"):
        if tree.holder(node, "attribute", "attribute") or tree.holder(node, "name", "keyword_argument"):
            continue
        if (binder := _binder(node)) != "":
            found.append(Mention(node, binder))
    return found


def _binder(node: SgNode) -> str | None:
    """Empty for a word of an import statement that binds nothing."""
    if statement := tree.above(node, *IMPORTS):
        items = (item.field("alias") or item.child(0) for item in statement.field_children("name"))
        return "import" if node in items else ""
    if (parent := node.parent()) and tree.holder(parent, "left", "type_alias_statement"):
        return "assignment"
    while (parent := node.parent()) and parent.kind() in (*GROUPS, *GROUPS_AFTER_AS, "dotted_name"):
        node = parent
    kind = syntax.parent_kind(node)
    return (
        kind if kind in BINDERS or (kind in BINDING_FIELDS and tree.holder(node, BINDING_FIELDS[kind], kind)) else None
    )


def bindings(name: str, at: SgNode) -> list[Mention]:
    """Those in the nearest scope that binds the name, as seen from a node."""
    return next(filter(None, (_bound_in(scope, name) for scope in scopes_of(at))), [])


@lru_cache(maxsize=1024)
def _bound_in(scope: SgNode, name: str) -> list[Mention]:
    return [one for one in _mentions(scope, name) if one.binder and one.scope == scope]


def reads(binding: Mention) -> list[Mention]:
    name = binding.node.text()
    return [one for one in _mentions(binding.scope, name) if not one.binder and binding in bindings(name, one.node)]


def is_read(text: str, binding: Mention) -> bool:
    """In the whole of a file's text, where the binding may come from an excerpt."""
    return bool(reads(Mention(syntax.node_at(syntax.parse(".py", text), *syntax.span(binding.node)), binding.binder)))


def attribute_path(node: SgNode, name: str) -> list[str]:
    """`b` and `c`, for the `a` of `a.b.c`. The node may also be a quoted annotation that holds it."""
    if node.kind() != "identifier":
        found = re.search(rf"\b{name}\.([\w.]+)", node.text())
        return found[1].split(".") if found else []
    names = []
    while parent := tree.holder(node, "object", "attribute"):
        names.append(tree.text(node := parent, "attribute"))
    return names


def is_called(node: SgNode) -> bool:
    return bool(tree.holder(node, "function", "call")) or syntax.parent_kind(node) == "decorator"
