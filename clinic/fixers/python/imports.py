"""Turn a chosen import into edits, without making a cycle."""

import re
from collections.abc import Sequence

from ast_grep_py import SgNode

from clinic.code import syntax
from clinic.fixers import tree
from clinic.fixers.lines import indentation, line_start
from clinic.fixers.protocol import Context
from clinic.fixers.python import scopes
from clinic.fixers.python.evidence import Candidate, Place
from clinic.fixers.python.modules import Modules, modules_for
from clinic.fixers.python.outline import Import, scan
from clinic.fixers.python.paths import stem
from clinic.fixers.python.placement import add_import, spelled
from clinic.records import Edit

POSTPONED = re.compile(r"^from __future__ import .*annotations", re.MULTILINE)


def written(modules: Modules, path: str, bound: str, one: Candidate, uses: Sequence[SgNode] = ()) -> list[Import]:
    """The statements that bind the name. A package needs one for each submodule that is reached through it."""
    if one.name:
        return [Import(spelled(modules, path, one.module), one.name, None if one.name == bound else bound)]
    dotted = modules.dotted(path, one.module)
    if dotted == bound:
        needed = {_deepest(modules, one.module, bound, scopes.attribute_path(use, bound)) for use in uses}
        return [Import(name) for name in sorted(needed - {bound}) or [bound]]
    package, _, last = dotted.rpartition(".")
    if not package or (one.module not in modules.files and last != bound):
        return [Import(dotted, None, bound)]
    if one.module in modules.files and (parent := modules.at(stem(one.module).rpartition("/")[0])):
        package = spelled(modules, path, parent)
    return [Import(package, last, None if last == bound else bound)]


def _deepest(modules: Modules, key: str, dotted: str, attributes: list[str]) -> str:
    for name in attributes:
        inner, own = modules.member(key, name), modules.outline(key)
        loaded = any(name in (one.bound, *one.module.split(".")) for one in own.imports)
        if not inner or inner.shape != "module" or loaded:
            break
        key, dotted = inner.module, f"{dotted}.{name}"
    return dotted


def makes_cycle(modules: Modules, path: str, one: Import) -> bool:
    if not any(modules.loaded_by(path, one)):
        return False
    running = [old for old in modules.outline(path).imports if not old.blocks]
    loaded = {key for old in running for key in modules.loaded_by(path, old)}
    # A package that is still importing this file may not have the name yet, however much else is taken from it.
    new = [key for key in modules.loaded_by(path, one) if key not in loaded or path.startswith(f"{stem(key)}/")]
    started = set(modules.snapshot.above(path, "__init__.py")) - {path}  # Python never runs these again.
    return path in modules.reached(new, without=started)


def import_edits(
    context: Context, path: str, wanted: list[Import], uses: Sequence[SgNode], place: Place
) -> list[Edit] | None:
    """At the top of the file where that is safe; else for type checkers only, or inside the functions that need it."""
    modules, first = modules_for(context, path), min(tree.start(use) for use in uses)
    blocks = [one for one in modules.outline(path).imports if one.is_typing_only and len(one.blocks) == 1]
    blocks = [one for one in blocks if one.statement[1] < first]
    annotations = all(_is_unevaluated(context.snapshot.text(path), use) for use in uses)
    functions = [_function_around(use) for use in uses]
    top = place is Place.TOP or (place is Place.FUNCTION and not all(functions))
    habit = annotations and any(one.module == wanted[0].module for one in blocks)
    if top and not habit and not any(makes_cycle(modules, path, one) for one in wanted):
        return [add_import(context, path, wanted, first)]
    if annotations and blocks:
        return [add_import(context, path, wanted, first, typing_only=True)]
    if annotations:
        return _new_block(context, path, wanted, first)
    edits = [_inside(context, path, function, wanted) if function else None for function in functions]
    return list(dict.fromkeys(filter(None, edits))) if all(edits) and place < Place.TYPE_CHECKING else None


def _is_unevaluated(text: str, use: SgNode) -> bool:
    """The fields of a class, and what a decorator wraps, may have their annotations read at run time."""
    annotation = tree.above(use, "type")
    quoted = use.kind() != "identifier"
    if not annotation or not (quoted or POSTPONED.search(text)):
        return False
    owner = tree.above(use, "function_definition", "class_definition")
    if not owner or owner.kind() == "class_definition":
        return not owner
    decorators = [node.text() for node in owner.prev_all() if node.kind() == "decorator"]
    plain = r"@(\w+\.)?(property|cached_property|setter|staticmethod|classmethod|overload|override|abstractmethod)"
    return all(re.fullmatch(plain, decorator) for decorator in decorators)


def _function_around(use: SgNode) -> SgNode | None:
    return next((one for one in reversed(list(scopes.scopes_of(use))) if one.kind() == "function_definition"), None)


def _inside(context: Context, path: str, function: SgNode, wanted: list[Import]) -> Edit | None:
    text, body = context.snapshot.text(path), function.field("body")
    statements = [node for node in body.children() if node.kind() != "comment"] if body else []
    if len(statements) > 1 and [child.kind() for child in statements[0].children()] == ["string"]:
        del statements[0]
    start = tree.start(statements[0])
    at, indent = line_start(text, start), indentation(text, start)
    lines = "".join(f"{indent}{one}\n" for one in wanted) + "\n" * (statements[0].kind() not in scopes.IMPORTS)
    return Edit(path, at, at, lines) if at + len(indent) == start else None


def _new_block(context: Context, path: str, wanted: list[Import], before: int) -> list[Edit] | None:
    text = context.snapshot.text(path)
    top = [one for one in modules_for(context, path).outline(path).imports if not one.blocks]
    top = [one for one in top if one.statement[1] < before]
    if not top:
        return None
    flags = [f"{one.bound}.TYPE_CHECKING" for one in top if one.module == "typing" and not one.name]
    flags += [one.bound for one in top if one.name == "TYPE_CHECKING"]
    at = text.index("\n", top[-1].statement[1]) + 1
    block = f"\nif {flags[-1] if flags else 'TYPE_CHECKING'}:\n" + "".join(f"    {one}\n" for one in wanted)
    flag = [] if flags else [add_import(context, path, [Import("typing", "TYPE_CHECKING")], before)]
    return [*flag, Edit(path, at, at, block)]


def ensure_import(context: Context, path: str, statement: str, offset: int) -> list[Edit] | None:
    """Make an import's one name good at an offset. None where the name means something else there, or cannot be had."""
    modules, [wanted] = modules_for(context, path), scan(statement).imports
    use, key = syntax.node_at(tree.root_of(context, path), offset, offset), modules.resolve(path, wanted.module)
    if bound := scopes.bindings(wanted.bound, use):
        present = [one for one in modules.outline(path).imports if one.bound == wanted.bound]
        same = [one for one in present if (modules.resolve(path, one.module), one.name) == (key, wanted.name)]
        imported = len(same) >= len(bound) and all(one.binder == "import" for one in bound)
        return [] if imported and not any(one.is_typing_only for one in same) else None
    if wanted.name:
        wanted = Import(spelled(modules, path, key), wanted.name, wanted.alias)
    return None if makes_cycle(modules, path, wanted) else [add_import(context, path, [wanted], offset)]
