"""Removes an unused import, unless loading its module may do something."""

import json
import re
from contextlib import suppress

from ast_grep_py import SgNode

from clinic.code import syntax
from clinic.code.projects import installed, package_name
from clinic.fixers.protocol import Context
from clinic.fixers.typescript import tree
from clinic.fixers.typescript.modules import modules_of, stem_of
from clinic.fixers.typescript.outline import Statement
from clinic.fixers.typescript.style import is_builtin
from clinic.records import Doubt, Edit, Finding, Fix, Kind

# A name that is misspelt, or a statement that is lost, makes what it was meant to use look unused.
UNSETTLED = (Kind.NAME, Kind.MEMBER, Kind.SYNTAX)
INERT_PACKAGES = ("react", "vue")  # They do not say so themselves.
DECLARATIONS = ("_declaration", "_signature", "import_statement", "export_statement", "comment", "empty_statement")
MOST_READ = 200


def unused_import(context: Context, finding: Finding) -> Fix | Doubt | None:
    if finding.kind is not Kind.UNUSED_IMPORT:
        return None
    if doubt := too_early(context, finding):
        return doubt
    modules, path = modules_of(context), finding.path
    code, imports = context.snapshot.text(path), modules.outline(path).imports
    statement = next((one for one in imports if tree.start(one.node) <= finding.start < tree.end(one.node)), None)
    if not statement:
        return None
    findings, gone = _unused_in(context, path, statement)
    if finding not in findings:
        return Doubt("The file mentions it in a way that a linter may not count.")
    kept = [binding for binding in statement.bindings if binding.node not in gone]
    if kept:
        edits = binding_removal(path, code, statement, gone)
    elif doubt := _needed_for_effects(context, path, statement):
        return doubt
    elif tree.has_directive(statement.node):
        return Doubt("The comment above this import would pass to the next line.")
    elif _alone_makes_module(context, path, statement):
        edits = [tree.replace(path, statement.node, "export {}" + ";" * statement.node.text().endswith(";"))]
    else:
        emptied = (
            statement is imports[-1] and not imports[0].node.prev() and all(_goes(context, path, i) for i in imports)
        )
        edits = [tree.removal(path, code, statement.node, with_gap=emptied)]
    return Fix(findings, tuple(edits), "unused-import", "nothing uses it, and no effect of loading it is lost")


def too_early(context: Context, finding: Finding) -> Doubt | None:
    if context.in_progress:
        return Doubt("The next edit may use it.")
    if any(other.kind in UNSETTLED for other in context.findings.get(finding.path, ())):
        return Doubt("It may be what an unresolved name in this file was meant to use.")
    return None


def _unused_in(context: Context, path: str, statement: Statement) -> tuple[tuple[Finding, ...], list[SgNode]]:
    """The findings that can be believed, and the names that they are about."""
    findings, gone = [], dict[str, SgNode]()
    for finding in (one for one in context.findings[path] if one.kind is Kind.UNUSED_IMPORT and one in context.open):
        own = [b for b in statement.bindings if finding.start < tree.end(b.node) and tree.start(b.node) < finding.end]
        if own and (finding.source == "tsc" or not any(_is_mentioned(context, path, one.local) for one in own)):
            findings.append(finding)
            gone |= {binding.local: binding.node for binding in own}
    return tuple(findings), list(gone.values())


def _is_mentioned(context: Context, path: str, name: str) -> bool:
    """A linter can overlook a use in JSX or in a JSDoc type, and the factory that JSX compiles to."""
    code, root = context.snapshot.text(path), tree.root_of(context, path)
    if any(not tree.above(use, "import_statement") for use in tree.mentions(root, name)):
        return True
    in_comment = re.search(rf"@jsx\w* {re.escape(name)}\b|@\w+ \{{.*\b{re.escape(name)}\b", code)
    automatic = str(modules_of(context).option(path, "jsx")).startswith("react-jsx")
    return bool(in_comment or (name in ("React", "h", "Fragment") and not automatic and re.search("</|/>", code)))


def _goes(context: Context, path: str, statement: Statement) -> bool:
    return 0 < len(statement.bindings) == len(_unused_in(context, path, statement)[1])


def binding_removal(path: str, code: str, statement: Statement, gone: list[SgNode]) -> list[Edit]:
    braces, items = statement.braces, syntax.parts(statement.braces)
    inner = [node for node in gone if node in items]
    outer = [node for node in gone if node not in items]
    if braces and inner and len(inner) == len(items):
        inner, outer = [], [braces]
    clause = syntax.parts(statement.node.find(kind="import_clause"))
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
    # Even where the compiler drops it, someone may think that it runs a module that nothing else loads.
    safe = _is_inert(context, path, module) if modules.keeps_imports(path) else not is_script(context, path, module)
    note = f"Loading {statement.specifier} may have effects. Write `import {statement.source.text()}`, or remove it."
    return None if safe else Doubt(note, manual=True)


def is_script(context: Context, path: str, module: str) -> bool:
    """Whether a project module runs statements when loaded, and no file but this one loads it."""
    modules = modules_of(context)
    if not (modules.holds(module) and _acts(context, module, plainly=True)):
        return False
    others = modules.containing(stem_of(module), "import|export")
    return not any(module in modules.loaded_by(other) for other in others if other != path)


def _is_inert(context: Context, path: str, module: str) -> bool:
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
        if not plainly and any(tree.effects(node, allowed=["spread_element"])):
            return True
    return False


def _alone_makes_module(context: Context, path: str, statement: Statement) -> bool:
    """Without an import or export, a file is a script and its names are global."""
    modules = modules_of(context)
    if modules.option(path, "moduleDetection") == "force" or not path.endswith((".ts", ".tsx")):
        return False
    imports = modules.outline(path).imports
    all_go = all(_goes(context, path, one) for one in imports)
    return all_go and statement is imports[-1] and not tree.has(tree.root_of(context, path), "export_statement")
