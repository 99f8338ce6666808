"""Whether evaluating an expression, or loading a module, does anything."""

import json
import re
from collections.abc import Collection, Iterator
from contextlib import suppress

from ast_grep_py import SgNode

from clinic.code import syntax
from clinic.code.projects import installed, package_name
from clinic.fixers import tree
from clinic.fixers.protocol import Context
from clinic.fixers.typescript import grammar
from clinic.fixers.typescript.modules import modules_of, stem_of
from clinic.fixers.typescript.style import is_builtin

# What can run code, or change a value, when an expression is evaluated.
EFFECTS = (
    *grammar.CALLS,
    "await_expression",
    "yield_expression",
    "assignment_expression",
    "augmented_assignment_expression",
    "update_expression",
    "spread_element",
    "decorator",
    "class_static_block",
    "delete",
)
HARMLESS_CALL = re.compile(r"(new (Weak)?(Map|Set)(<.*>)?\(\)|Symbol(\.for)?\((['\"][^'\"]*['\"])?\))", re.DOTALL)
INERT_PACKAGES = ("react", "vue")  # They do not say so themselves.
DECLARATIONS = ("_declaration", "_signature", "import_statement", "export_statement", "comment", "empty_statement")
MOST_READ = 200


def effects(node: SgNode, allowed: Collection[str] = ()) -> Iterator[SgNode]:
    """The parts that act when the node is evaluated. A function's body waits until it is called."""
    waiting = [node]
    while waiting:
        part = waiting.pop()
        if part.kind() in EFFECTS and part.kind() not in allowed and not HARMLESS_CALL.fullmatch(part.text()):
            yield part
        elif part.kind() not in grammar.FUNCTIONS and not (part.kind() == "public_field_definition" and _is_lazy(part)):
            waiting += part.children()


def _is_lazy(field: SgNode) -> bool:
    return not (tree.has(field, "static") or tree.has(field, "decorator"))


def is_script(context: Context, path: str, module: str) -> bool:
    """Whether a project module runs statements when loaded, and no file but this one loads it."""
    modules = modules_of(context)
    if not (modules.holds(module) and _acts(context, module, plainly=True)):
        return False
    others = modules.containing(stem_of(module), "import|export")
    return not any(module in modules.loaded_by(other) for other in others if other != path)


def is_inert(context: Context, path: str, module: str) -> bool:
    modules = modules_of(context)
    for count, loaded in enumerate(modules.closure(module)):
        if count == MOST_READ or (
            _acts(context, loaded) if modules.holds(loaded) else not _is_pure(context, path, loaded)
        ):
            return False
    return True


def _is_pure(context: Context, path: str, specifier: str) -> bool:
    if is_builtin(specifier) or specifier in INERT_PACKAGES or specifier.endswith(".json"):
        return specifier != "node:test"
    if package := installed((context.workspace.root / path).parent, package_name(specifier)):
        with suppress(OSError, ValueError):
            return json.loads((package / "package.json").read_bytes()).get("sideEffects") is False
    return False


def _acts(context: Context, module: str, *, plainly: bool = False) -> bool:
    """Whether loading a file runs code. `plainly` counts only statements, and not the calls that make its values."""
    for node in syntax.parts(tree.root_of(context, module)):
        inner = syntax.parts(node)[0].kind() if node.kind() == "expression_statement" else ""
        if not (node.kind().endswith(DECLARATIONS) or inner in ("string", "internal_module")):
            return True
        if not plainly and any(effects(node, allowed=["spread_element"])):
            return True
    return False
