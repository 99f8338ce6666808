"""Repairs an import that asks a module for something in the wrong way, or asks the wrong module."""

from clinic.code import syntax
from clinic.fixers import tree
from clinic.fixers.protocol import Context
from clinic.fixers.spelling import MOST_SHOWN
from clinic.fixers.typescript import grammar, removal
from clinic.fixers.typescript.imports import HIDDEN
from clinic.fixers.typescript.modules import Modules, modules_of
from clinic.fixers.typescript.outline import DEFAULT, Binding, Statement
from clinic.fixers.typescript.sources import defining
from clinic.fixers.typescript.style import Style
from clinic.records import Doubt, Edit, Finding, Fix, Kind

IMPORTED_AS_TYPE = "TS1361"


def import_form(context: Context, finding: Finding) -> Fix | None:
    """A default import of a named export, or the other way round, where the names agree."""
    modules, path = modules_of(context), finding.path
    found = _binding_at(modules, finding)
    if not found or len(found[0].bindings) > 1:
        return None
    statement, binding = found
    module = modules.target(path, binding.specifier)
    if binding.imported == DEFAULT and finding.rule == "TS2613":
        edit = tree.replace(path, binding.node, f"{{ {binding.local} }}")
        return Fix((finding,), (edit,), "import-form", "the module exports it by name", uncovers=HIDDEN)
    default = modules.outline(module).exports.get(DEFAULT)
    if statement.braces and default == binding.imported and not tree.has(binding.node, "type"):
        edit = tree.replace(path, statement.braces, binding.local)
        return Fix((finding,), (edit,), "import-form", "it is the module's default export", uncovers=HIDDEN)
    return None


def moved_export(context: Context, finding: Finding) -> Fix | Doubt | None:
    modules, path = modules_of(context), finding.path
    found = _binding_at(modules, finding)
    if not found or context.in_progress or found[1].imported == DEFAULT:
        return None
    statement, binding = found
    module, style = modules.resolve(path, binding.specifier), Style(modules, path)
    if not module or (finding.rule == "TS2459" and not modules.outline(module).binding(binding.imported)):
        return None  # The module has it, and only keeps it to itself.
    homes = [origin for origin in defining(modules, path, binding.imported) if origin.name == binding.imported]
    if not homes:
        return None
    if len(homes) > 1 or (not binding.type_only and not modules.claim(path, homes[0].module)):
        return Doubt("Another module has it.", tuple(style.specifier(home.module) for home in homes[:MOST_SHOWN]))
    home = homes[0]
    if len(statement.bindings) == 1:
        start, end = syntax.span(statement.source)
        edits = [Edit(path, start + 1, end - 1, style.specifier(home.module))]
    else:
        edits = removal.without_bindings(path, context.snapshot.text(path), statement, [binding.node])
        edits += style.add(home.module, [(binding.local, home)], type_only=binding.type_only)
    return Fix((finding,), tuple(edits), "moved-export", f"only {home.module} defines it")


def value_import(context: Context, finding: Finding) -> Fix | Doubt | None:
    if finding.rule != IMPORTED_AS_TYPE:
        return None
    modules, path, name = modules_of(context), finding.path, grammar.quoted(finding.message)[0]
    statement = next((one for one in modules.outline(path).imports if name in (b.local for b in one.bindings)), None)
    if not statement:
        return None
    if not modules.claim(path, modules.target(path, statement.specifier)):
        return Doubt(f"Importing `{name}` as a value would make a cycle of imports.")
    alike = (other for other in context.findings[path] if other.rule == IMPORTED_AS_TYPE and other in context.open)
    wanted = {grammar.quoted(other.message)[0] for other in alike}
    values = [binding.node for binding in statement.bindings if binding.local in wanted]
    marks = [token for node in (statement.node, *values) for token in node.children() if token.kind() == "type"]
    edits = [Edit(path, tree.start(mark), tree.start(mark.next() or mark), "") for mark in marks]
    types = (binding.node for binding in statement.bindings if statement.type_only and binding.local not in wanted)
    edits += [tree.insert(path, tree.start(node), "type ") for node in types]
    return Fix((finding,), tuple(edits), "value-import", "it is used as a value")


def _binding_at(modules: Modules, finding: Finding) -> tuple[Statement, Binding] | None:
    statements = modules.outline(finding.path).imports if finding.kind is Kind.EXPORT else []
    pairs = ((statement, binding) for statement in statements for binding in statement.bindings)
    return next((pair for pair in pairs if tree.start(pair[1].node) <= finding.start < tree.end(pair[1].node)), None)
