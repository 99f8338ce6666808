"""Removes an unused import, unless loading its module may do something."""

import re

from ast_grep_py import SgNode

from clinic.fixers import tree
from clinic.fixers.protocol import Context
from clinic.fixers.typescript import grammar, removal, scopes
from clinic.fixers.typescript.effects import is_inert, is_script
from clinic.fixers.typescript.modules import modules_of
from clinic.fixers.typescript.outline import Statement
from clinic.records import Doubt, Finding, Fix, Kind


def unused_import(context: Context, finding: Finding) -> Fix | Doubt | None:
    if finding.kind is not Kind.UNUSED_IMPORT:
        return None
    if doubt := removal.too_early(context, finding):
        return doubt
    modules, path = modules_of(context), finding.path
    code, imports = context.snapshot.text(path), modules.outline(path).imports
    statement = next((one for one in imports if tree.start(one.node) <= finding.start < tree.end(one.node)), None)
    if not statement:
        return None
    findings, gone = _unused_in(context, path, statement)
    if finding not in findings:
        return Doubt("The file still mentions it, in a way that the analyzer may not count.")
    kept = [binding for binding in statement.bindings if binding.node not in gone]
    if kept:
        edits = removal.without_bindings(path, code, statement, gone)
    elif doubt := _needed_for_effects(context, path, statement):
        return doubt
    elif removal.has_directive(statement.node):
        return Doubt("The comment above this import would pass to the next line.")
    elif _alone_makes_module(context, path, statement):
        edits = [tree.replace(path, statement.node, "export {}" + ";" * statement.node.text().endswith(";"))]
    else:
        emptied = (
            statement is imports[-1] and not imports[0].node.prev() and all(_goes(context, path, i) for i in imports)
        )
        edits = [removal.without_statement(path, code, statement.node, with_gap=emptied)]
    return Fix(findings, tuple(edits), "unused-import", "nothing uses it, and no effect of loading it is lost")


def _unused_in(context: Context, path: str, statement: Statement) -> tuple[tuple[Finding, ...], list[SgNode]]:
    """The findings that can be believed, and the names that they are about."""
    findings, gone = [], dict[str, SgNode]()
    for finding in (one for one in context.findings[path] if one.kind is Kind.UNUSED_IMPORT and one in context.open):
        own = [b for b in statement.bindings if finding.start < tree.end(b.node) and tree.start(b.node) < finding.end]
        is_used = _means_a_global if finding.source == "tsc" else _is_mentioned
        if own and not any(is_used(context, path, one.local) for one in own):
            findings.append(finding)
            gone |= {binding.local: binding.node for binding in own}
    return tuple(findings), list(gone.values())


def _means_a_global(context: Context, path: str, name: str) -> bool:
    """Where an import has ceased to be a type, tsc takes its uses for the DOM's `Document` or `Event`."""
    uses = (use for use in grammar.mentions(tree.root_of(context, path), name) if use.kind() == "type_identifier")
    return any((found := scopes.declaration_of(use)) and found.owner.kind() in scopes.IMPORTS for use in uses)


def _is_mentioned(context: Context, path: str, name: str) -> bool:
    """A linter can overlook a use in JSX or in a JSDoc type, and the factory that JSX compiles to."""
    code, root = context.snapshot.text(path), tree.root_of(context, path)
    if any(not tree.above(use, "import_statement") for use in grammar.mentions(root, name)):
        return True
    in_comment = re.search(rf"@jsx\w* {re.escape(name)}\b|@\w+ \{{.*\b{re.escape(name)}\b", code)
    automatic = str(modules_of(context).option(path, "jsx")).startswith("react-jsx")
    return bool(in_comment or (name in ("React", "h", "Fragment") and not automatic and re.search("</|/>", code)))


def _goes(context: Context, path: str, statement: Statement) -> bool:
    return 0 < len(statement.bindings) == len(_unused_in(context, path, statement)[1])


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
    safe = is_inert(context, path, module) if modules.keeps_imports(path) else not is_script(context, path, module)
    note = f"Loading {statement.specifier} may have effects. Write `import {statement.source.text()}`, or remove it."
    return None if safe else Doubt(note, manual=True)


def _alone_makes_module(context: Context, path: str, statement: Statement) -> bool:
    """Without an import or export, a file is a script and its names are global."""
    modules = modules_of(context)
    if modules.option(path, "moduleDetection") == "force" or not path.endswith((".ts", ".tsx")):
        return False
    imports = modules.outline(path).imports
    all_go = all(_goes(context, path, one) for one in imports)
    return all_go and statement is imports[-1] and not tree.has(tree.root_of(context, path), "export_statement")
