"""Adds the import that an undefined name lacks."""

import re
from dataclasses import dataclass

from clinic.fixers import tree
from clinic.fixers.memo import per_pass
from clinic.fixers.protocol import Context
from clinic.fixers.spelling import Gap, ranked
from clinic.fixers.typescript import grammar, scopes
from clinic.fixers.typescript.effects import is_script
from clinic.fixers.typescript.evidence import Choice, routes
from clinic.fixers.typescript.modules import Export, modules_of
from clinic.fixers.typescript.outline import EVERYTHING
from clinic.fixers.typescript.packages import from_package
from clinic.fixers.typescript.prefixes import could_be_member
from clinic.fixers.typescript.sources import defining, from_project
from clinic.fixers.typescript.style import Style
from clinic.fixers.typescript.usage import Usage, usage_of, usages
from clinic.records import Doubt, Finding, Fix, Kind

# An undefined name has the type `any`, which hides every error in what is done with it.
HIDDEN = frozenset({Kind.TYPE, Kind.MEMBER, Kind.KEYWORD, Kind.AWAIT})


@dataclass(frozen=True)
class Plan:
    usage: Usage
    choice: Choice
    export: Export
    type_only: bool


def project_import(context: Context, finding: Finding) -> Fix | Doubt | None:
    return _import(context, finding, packages=False)


def package_import(context: Context, finding: Finding) -> Fix | Doubt | None:
    return _import(context, finding, packages=True)


def hidden_import(context: Context, finding: Finding) -> Fix | None:
    """A class or type of the project's that shares its name with a global, such as `Event`, is never undefined."""
    if finding.kind not in HIDDEN or finding.source != "tsc":
        return None
    modules, path = modules_of(context), finding.path
    if not modules.takes_imports(path):
        return None
    if "does not exist on type 'Crypto'" in finding.message and not scopes.is_declared(
        "crypto", tree.root_of(context, path)
    ):
        style = Style(modules, path)
        node = Export("node:" * style.prefixes_builtins + "crypto", EVERYTHING)
        edits = style.add(node.module, [("crypto", node)], type_only=False)
        return Fix((finding,), tuple(edits), "hidden-import", "only Node's `crypto` has this member")
    said = " ".join([*grammar.quoted(finding.message), *re.findall(r"new \w+|\w+(?=[.<])", finding.code)])
    for name in sorted(set(re.findall(r"\b[A-Z]\w+", said))):
        root = tree.root_of(context, path)
        nodes = (
            grammar.mentions(root, name) if not scopes.is_declared(name, root) and defining(modules, path, name) else []
        )
        nodes = [node for node in nodes if not tree.holder(node, "name", "nested_type_identifier")]
        plan = _plan(context, Usage(name, (finding,), tuple(nodes)), False) if nodes else None
        if isinstance(plan, Plan) and plan.choice.candidate.importers:
            edits = Style(modules, path).add(plan.export.module, [(name, plan.export)], type_only=plan.type_only)
            return Fix((finding,), tuple(edits), "hidden-import", f"{plan.choice.reason}, in place of the global")
    return None


def _import(context: Context, finding: Finding, packages: bool) -> Fix | Doubt | None:
    usage = usage_of(context, finding)
    plan = _plan(context, usage, packages) if usage else None
    if not isinstance(plan, Plan):
        return plan
    if not _is_import(context, plan.usage, finding):
        return None
    modules, path, module = modules_of(context), finding.path, plan.export.module
    known = any(modules.target(path, one.specifier) == module for one in modules.outline(path).imports)
    if plan.usage.at_run_time and not (known or plan.choice.candidate.importers) and is_script(context, path, module):
        return Doubt(f"Importing it would run {module}, which looks like a script.", (f"import from {module}",))
    # Names from one module go in together, so that they share a statement.
    asked = (one for one in usages(context, finding.path).values() if any(f in context.open for f in one.findings))
    others = (_plan(context, other, packages) for other in asked)
    plans = [one for one in others if isinstance(one, Plan) and _key(one) == _key(plan) and one is not plan]
    group = [plan, *(one for one in plans if _is_import(context, one.usage, one.usage.findings[0]))]
    names = [(one.usage.name, one.export) for one in group]
    edits = Style(modules, path).add(module, names, type_only=plan.type_only)
    findings = tuple(found for one in group for found in one.usage.findings)
    by = "package-import" if packages else "missing-import"
    return Fix(findings, tuple(edits), by, plan.choice.reason, uncovers=_hidden(plan.choice))


def _hidden(choice: Choice) -> frozenset[Kind]:
    """Where nothing but its name speaks for a definition, a member that it lacks shows it to be another thing."""
    if not choice.certain:
        return frozenset()
    return HIDDEN if choice.candidate.importers else HIDDEN - {Kind.MEMBER, Kind.KEYWORD}


def _is_import(context: Context, usage: Usage, finding: Finding) -> bool:
    """Not where the name could be a member, or is imported already with a slip in it."""
    path = finding.path
    code = context.snapshot.text(path)
    absent = (code[other.start : other.end] for other in context.findings[path] if other.kind is Kind.EXPORT)
    return not could_be_member(context, finding) and all(near.gap >= Gap.VARIANT for near in ranked(usage.name, absent))


def _key(plan: Plan) -> object:
    return plan.export.module, plan.type_only, _hidden(plan.choice)


@per_pass
def _plan(context: Context, usage: Usage, packages: bool) -> Plan | Doubt | None:
    choice = from_project(context, usage)
    if packages:
        choice = None if choice or usage.assigned else from_package(context, usage)
    return _route(context, usage, choice) if isinstance(choice, Choice) else choice


def _route(context: Context, usage: Usage, choice: Choice) -> Plan | Doubt:
    modules, path, candidate = modules_of(context), usage.path, choice.candidate
    if not modules.takes_imports(path):
        return Doubt("This file is no ES module.", (f"require {candidate.origin.module}",))
    erased = not usage.at_run_time or modules.kinds(candidate.origin) == {"type"}
    habit = candidate.marked or not candidate.importers or modules.keeps_imports(path)
    type_only = erased and bool(habit) and Style(modules, path).marks_types
    used = {modules.target(path, statement.specifier) for statement in modules.outline(path).imports}
    options = routes(path, candidate)
    if used.isdisjoint(export.module for export in options):
        barrels = (Export(module, usage.name) for module in sorted(used) if not modules.outline(module).exports)
        options += [
            barrel for barrel in barrels if modules.origin(barrel) == candidate.origin and modules.holds(barrel.module)
        ]
    # A barrel that passes this file on is for those outside it, unless the file is in the habit of using it.
    inner = [one for one in options if one != candidate.origin and path in modules.loaded_by(one.module)]
    options.sort(key=lambda export: (export.module not in used, export in inner))
    for export in options:
        if erased or modules.claim(path, export.module):
            return Plan(usage, choice, export, type_only)
    source = Style(modules, path).specifier(candidate.origin.module)
    return Doubt(f"Importing `{usage.name}` would make a cycle of imports.", (f"import from {source}",))
