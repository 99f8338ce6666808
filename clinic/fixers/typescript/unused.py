"""Removes unused imports and local variables, but nothing that they do."""

import json
import re

from ast_grep_py import SgNode

from clinic.analyzers.typescript.compiler import installed
from clinic.code.projects import package_name
from clinic.fixers.protocol import Context
from clinic.fixers.typescript import scopes, tree
from clinic.fixers.typescript.modules import Modules, modules_of, stem_of
from clinic.fixers.typescript.outline import Statement
from clinic.fixers.typescript.style import is_builtin
from clinic.records import Doubt, Edit, Finding, Fix, Kind

# A name that is misspelt, or a statement that is lost, makes what it was meant to use look unused.
UNSETTLED = (Kind.NAME, Kind.MEMBER, Kind.SYNTAX)
NEXT_LINE = re.compile(r"@ts-(ignore|expect-error)|-next-line|(biome|prettier|deno-lint)-ignore")
DECLARATIONS = ("_declaration", "_signature", "import_statement", "export_statement", "comment", "empty_statement")
MOST_READ = 200


def unused_import(context: Context, finding: Finding) -> Fix | Doubt | None:
    if finding.kind is not Kind.UNUSED_IMPORT or finding.source != "tsc":
        return None
    if doubt := _too_early(context, finding):
        return doubt
    modules, path = modules_of(context), finding.path
    code, imports = context.snapshot.text(path), modules.outline(path).imports
    statement = next((one for one in imports if tree.start(one.node) <= finding.start < tree.end(one.node)), None)
    if not statement:
        return None
    findings, gone = _unused_in(context, path, statement)
    kept = [binding for binding in statement.bindings if binding.node not in gone]
    if kept:
        edits = binding_removal(path, code, statement, gone)
    elif doubt := _needed_for_effects(context, path, statement):
        return doubt
    elif _is_annotated(statement.node):
        return Doubt("The comment above this import would pass to the next line.")
    elif _alone_makes_module(context, path, statement):
        edits = [tree.replace(path, statement.node, "export {}" + ";" * statement.node.text().endswith(";"))]
    else:
        edits = [tree.removal(path, code, statement.node)]
    return Fix(findings, tuple(edits), "unused-import", "nothing uses it, and no effect of loading it is lost")


def _too_early(context: Context, finding: Finding) -> Doubt | None:
    if context.in_progress:
        return Doubt("The next edit may use it.")
    if any(other.kind in UNSETTLED for other in context.findings.get(finding.path, ())):
        return Doubt("It may be what an unresolved name in this file was meant to use.")
    return None


def _unused_in(context: Context, path: str, statement: Statement) -> tuple[tuple[Finding, ...], list[SgNode]]:
    first, last = tree.start(statement.node), tree.end(statement.node)
    own = tuple(f for f in context.findings[path] if f.kind is Kind.UNUSED_IMPORT and first <= f.start < last)
    nodes = (binding.node for binding in statement.bindings)
    return own, [node for node in nodes if any(f.start < tree.end(node) and tree.start(node) < f.end for f in own)]


def _goes(context: Context, path: str, statement: Statement) -> bool:
    return 0 < len(statement.bindings) == len(_unused_in(context, path, statement)[1])


def binding_removal(path: str, code: str, statement: Statement, gone: list[SgNode]) -> list[Edit]:
    braces, items = statement.braces, tree.parts(statement.braces)
    inner = [node for node in gone if node in items]
    outer = [node for node in gone if node not in items]
    if braces and inner and len(inner) == len(items):
        inner, outer = [], [braces]
    clause = tree.parts(statement.node.find(kind="import_clause"))
    lists = ((items, inner), (clause, outer))
    return [edit for whole, some in lists if some for edit in tree.list_removals(path, code, whole, some)]


def _needed_for_effects(context: Context, path: str, statement: Statement) -> Doubt | None:
    modules = modules_of(context)
    module = modules.target(path, statement.specifier)
    staying = [
        one for one in modules.outline(path).imports if modules.loads(path, one) and not _goes(context, path, one)
    ]
    # Loaded earlier, or by the very next import, it keeps its place in the order.
    in_time = staying[: sum(tree.start(one.node) < tree.start(statement.node) for one in staying) + 1]
    if statement.type_only or any(modules.target(path, one.specifier) == module for one in in_time):
        return None
    if modules.keeps_imports(path):
        safe = _is_inert(context, path, module)
    else:  # The compiler drops it already. Still, if nothing else loads the module, someone may think that this does.
        safe = not (modules.holds(module) and _acts(context, module, plainly=True)) or _is_shared(modules, path, module)
    note = f"Loading {statement.specifier} may have effects. Write `import {statement.source.text()}`, or remove it."
    return None if safe else Doubt(note, manual=True)


def _is_shared(modules: Modules, path: str, module: str) -> bool:
    others = modules.containing(stem_of(module), "import|export")
    return any(module in modules.loaded_by(other) for other in others if other != path)


def _is_inert(context: Context, path: str, module: str) -> bool:
    modules = modules_of(context)
    for count, loaded in enumerate(modules.closure(module)):
        if count == MOST_READ or (
            _acts(context, loaded) if modules.holds(loaded) else not _is_pure(context, path, loaded)
        ):
            return False
    return True


def _is_pure(context: Context, path: str, specifier: str) -> bool:
    if (
        (is_builtin(specifier) and specifier != "node:test")
        or specifier.endswith(".json")
        or specifier in ("react", "vue")
    ):
        return True
    package = installed((context.workspace.root / path).parent, package_name(specifier))
    try:
        return (
            bool(package)
            and json.loads(((package or context.workspace.root) / "package.json").read_bytes())["sideEffects"] is False
        )
    except (OSError, ValueError, KeyError):
        return False


def _acts(context: Context, module: str, *, plainly: bool = False) -> bool:
    """Whether loading a file runs code. `plainly` counts only statements, and not the calls that make its values."""
    for node in tree.parts(tree.root_of(context, module)):
        inner = tree.parts(node)[0].kind() if node.kind() == "expression_statement" else ""
        if not (node.kind().endswith(DECLARATIONS) or inner in ("string", "internal_module")):
            return True
        if not plainly and any(tree.effects(node, allowed=["spread_element"])):
            return True
    return False


def _is_annotated(statement: SgNode) -> bool:
    before = statement.prev()
    return bool(before and before.kind() == "comment" and NEXT_LINE.search(before.text()))


def _alone_makes_module(context: Context, path: str, statement: Statement) -> bool:
    """Without an import or export, a file is a script and its names are global."""
    modules = modules_of(context)
    if modules.option(path, "moduleDetection") == "force" or not path.endswith((".ts", ".tsx")):
        return False
    imports = modules.outline(path).imports
    all_go = all(_goes(context, path, one) for one in imports)
    return all_go and statement is imports[-1] and not tree.has(tree.root_of(context, path), "export_statement")


def unused_variable(context: Context, finding: Finding) -> Fix | Doubt | None:
    if finding.kind is not Kind.UNUSED or finding.source != "tsc":
        return None
    if doubt := _too_early(context, finding):
        return doubt
    path, code, node = finding.path, context.snapshot.text(finding.path), tree.node_of(context, finding)
    declared = next((one for one in scopes.declarations(path, code) if one.node == node), None)
    if not declared or declared.owner.kind() in scopes.PARAMETERS:
        return None
    value = declared.owner.field("value")
    if declared.owner.kind() in scopes.NAMED or (
        value and tree.find(value, *tree.FUNCTIONS, "class") and not any(tree.effects(value))
    ):
        return Doubt("It may be work in progress, so clinic does not delete it.", manual=True)
    statement = declared.owner.parent()
    if not statement or declared.owner.kind() != "variable_declarator" or declared.scope.kind() == "program":
        return None
    if declared.uses or statement.children()[0].kind() not in ("const", "let", "var") or _is_annotated(statement):
        return None
    typed = value and (tree.has(value, "satisfies") or declared.owner.field("type"))
    checks = typed and value and tree.find(value, "identifier") and not any(tree.effects(value))
    if checks or declared.name.startswith("_"):
        return Doubt("It may be there to have its type checked.")
    edits = _without(path, code, declared, statement)
    kept = "; what computed it still runs" if value and any(tree.effects(value)) else ""
    return Fix((finding,), tuple(edits), "unused-variable", f"nothing reads it{kept}") if edits else None


def _without(path: str, code: str, declared: scopes.Declaration, statement: SgNode) -> list[Edit]:
    node, declarator, value = declared.node, declared.owner, declared.owner.field("value")
    if declarator.field("name") != node:
        item = node.ancestors()[0] if tree.parent_kind(node) == "pair_pattern" else node
        items = tree.parts(item.parent())
        # Next to `...rest`, naming a property is what keeps it out.
        plain = tree.parent_kind(item) == "object_pattern" and all(one.kind() != "rest_pattern" for one in items)
        return tree.list_removals(path, code, items, [item]) if plain and len(items) > 1 else []
    siblings = tree.parts(statement)
    if tree.parent_kind(statement) not in ("statement_block", "switch_case", "switch_default"):
        return []
    if not value or not any(tree.effects(value)):
        return (
            tree.list_removals(path, code, siblings, [declarator])
            if siblings[1:]
            else [tree.removal(path, code, statement)]
        )
    stands_alone = value.kind() in (*tree.CALLS, "await_expression") and re.match(
        r"(?!function\b|class\b|async\b)[\w$]", value.text()
    )
    return [Edit(path, tree.start(statement), tree.start(value), "")] if stands_alone and not siblings[1:] else []
