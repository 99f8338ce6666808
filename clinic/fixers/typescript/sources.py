"""Which of the project's definitions and imports an undefined name asks for."""

import re

from clinic.code.projects import node_dependencies, node_packages, package_name
from clinic.fixers.memo import per_pass
from clinic.fixers.protocol import Context
from clinic.fixers.typescript import grammar, scopes
from clinic.fixers.typescript.evidence import Candidate, Choice, undecided
from clinic.fixers.typescript.modules import Export, Modules, closeness, is_test, modules_of, stem_of
from clinic.fixers.typescript.outline import DEFAULT, EVERYTHING
from clinic.fixers.typescript.packages import TOOLING, offered
from clinic.fixers.typescript.style import is_builtin
from clinic.fixers.typescript.usage import Usage, usage_of
from clinic.records import Doubt, Finding

MOST_PRECEDENTS = 40


@per_pass
def from_project(context: Context, usage: Usage) -> Choice | Doubt | None:
    """None where nothing that the project defines or imports fits the use."""
    modules, path = modules_of(context), usage.path
    fitting = [one for one in _candidates(modules, usage) if _fits(modules, one.origin, usage)]
    # What takes other arguments is another function, unless the project's imports say that it is this one.
    fitting = [one for one in fitting if _takes(modules, one.origin, usage)] or [
        one for one in fitting if one.importers
    ]
    if not fitting or usage.assigned:
        return None
    if any(candidate.importers for candidate in fitting):
        answer = _by_precedent(modules, path, usage, fitting)
    else:
        answer = _by_definition(context, usage, fitting)
    if isinstance(answer, Choice) and _may_be_local(modules, usage, answer.candidate):
        note = f"`{usage.name}` reads like a variable whose declaration is missing."
        return undecided(modules, path, note, [answer.candidate.origin])
    return answer


def defining(modules: Modules, path: str, name: str) -> list[Export]:
    """The project's exports of that name which a file may import."""
    declares = (
        rf"\b(?:function[\s*]+|(?:class|const|let|var|enum|type|interface|namespace|as)\s+){re.escape(name)}(?![\w$])"
    )
    found = []
    for module in (module for module in modules.containing(name, declares) if modules.may_import(path, module)):
        if name in modules.exported(module):
            found.append(modules.origin(Export(module, name)))
        elif modules.outline(module).exports.get(DEFAULT) == name:
            found.append(modules.origin(Export(module, DEFAULT)))
    return [one for one in dict.fromkeys(found) if one and modules.holds(one.module) and one.module != path]


def _candidates(modules: Modules, usage: Usage) -> list[Candidate]:
    found = {origin: Candidate(origin) for origin in _definitions(modules, usage.path, usage)}
    _add_precedents(modules, usage.path, usage.name, found)
    return list(found.values())


def _definitions(modules: Modules, path: str, usage: Usage) -> list[Export]:
    """Also a module that bears the name, for its unnamed default export or as a whole."""
    name, found = usage.name, defining(modules, path, usage.name)
    for module in (m for m in modules.scripts if name in m and stem_of(m) == name and modules.may_import(path, m)):
        if modules.outline(module).exports.get(DEFAULT) == DEFAULT:
            found.append(Export(module, DEFAULT))
        elif usage.only_qualifies and not any(origin.module == module for origin in found):
            found.append(Export(module, EVERYTHING))
    return found


def _add_precedents(modules: Modules, path: str, name: str, found: dict[Export, Candidate]) -> None:
    importers = modules.containing(name, rf"import\s[^;'\"]*?(?<![\w$]){re.escape(name)}(?![\w$])")
    for other in sorted(importers, key=lambda other: -closeness(path, other))[:MOST_PRECEDENTS]:
        if not (binding := modules.outline(other).binding(name)):
            continue
        export = Export(modules.target(other, binding.specifier), binding.imported)
        origin = modules.origin(export)
        if origin and origin.module != path and _is_open_to(modules, path, other, export.module):
            if is_builtin(origin.module):
                origin = Export(f"node:{origin.module.removeprefix('node:')}", origin.name)
            candidate = found.setdefault(origin, Candidate(origin))
            candidate.importers[other] = export
            candidate.marked += binding.type_only


def _is_open_to(modules: Modules, path: str, importer: str, module: str) -> bool:
    """Whether a file may import what another file imports."""
    if module in modules.snapshot.files:
        return modules.may_import(path, module)
    if module.startswith(".") or is_test(importer) > is_test(path):
        return False
    package = modules.package(path)
    if package_name(module) == modules.snapshot.derived(node_packages).get(package, {}).get("name"):
        return is_test(path)
    declared = package_name(module) in node_dependencies(modules.snapshot, path)
    return declared or is_builtin(module) or modules.package(importer) == package


def _fits(modules: Modules, origin: Export, usage: Usage) -> bool:
    if origin.name == EVERYTHING:
        known = not modules.holds(origin.module) or all(modules.origin(Export(origin.module, m)) for m in usage.members)
        return known and not usage.as_type
    kinds = modules.kinds(origin)
    needs = [
        (usage.as_type, {"type", "class", "enum"}),
        (usage.called, {"function", "variable"}),
        (usage.constructed, {"class", "variable", "function"}),
        (any(node.kind() != "type_identifier" for node in usage.nodes) and usage.at_run_time, kinds - {"type"}),
    ]
    exported = all(node.ancestors()[0].kind() == "export_specifier" for node in usage.nodes)
    return not kinds or exported or all(kinds & allowed for needed, allowed in needs if needed)


def _takes(modules: Modules, origin: Export, usage: Usage) -> bool:
    own = modules.outline(origin.module)
    signatures = own.arities.get(own.exports.get(origin.name, ""))
    return not signatures or all(any(count in allowed for allowed in signatures) for count in usage.argument_counts)


def _by_precedent(modules: Modules, path: str, usage: Usage, fitting: list[Candidate]) -> Choice | Doubt:
    def nearness(candidate: Candidate) -> int:
        files = [*candidate.importers, *filter(modules.holds, [candidate.origin.module])]
        return max(closeness(path, file) for file in files)

    ranked = sorted(fitting, key=lambda one: (-nearness(one), -len(one.importers), one.origin))
    rivals = [one for one in ranked if nearness(one) == nearness(ranked[0])]
    used = [one for one in rivals if _is_used(modules, path, one)]
    best = used[0] if len(used) == 1 else rivals[0]
    count, others = len(best.importers), sum(len(one.importers) for one in rivals if one is not best)
    # A definition that nobody imports yet may be the new one that this file is the first to need.
    if not count or (len(rivals) > 1 and len(used) != 1 and count < max(3, 5 * others)):
        return undecided(modules, path, f"`{usage.name}` has several sources.", [one.origin for one in ranked])
    files = "1 other file imports" if count == 1 else f"{count}{'+' * (count == MOST_PRECEDENTS)} other files import"
    return Choice(best, f"{files} it so", certain=len(fitting) == 1 and not usage.looks_local)


def _by_definition(context: Context, usage: Usage, fitting: list[Candidate]) -> Choice | Doubt:
    modules, path = modules_of(context), usage.path
    used = [one for one in fitting if _is_used(modules, path, one)]
    if len(used) == 1:
        reason = f"this file already imports from {used[0].origin.module}, which defines it"
        return Choice(used[0], reason, certain=len(fitting) == 1 and not usage.looks_local)
    origins = [one.origin for one in sorted(fitting, key=lambda one: -closeness(path, one.origin.module))]
    if len(origins) == 1 and node_dependencies(context.snapshot, path) - TOOLING:
        origins += [offer for offer in offered(context, usage) if not is_builtin(offer.module)]
    if len(origins) > 1:
        return undecided(modules, path, f"`{usage.name}` has several sources.", origins)
    return Choice(fitting[0], f"only {origins[0].module} defines it", certain=not usage.looks_local)


def _is_used(modules: Modules, path: str, candidate: Candidate) -> bool:
    used = {modules.target(path, statement.specifier) for statement in modules.outline(path).imports}
    return not used.isdisjoint(export.module for export in (candidate.origin, *candidate.importers.values()))


def _may_be_local(modules: Modules, usage: Usage, candidate: Candidate) -> bool:
    """Whether the project binds the name to a variable about as often as it imports it."""
    if not usage.looks_local or (candidate.origin.name == EVERYTHING and modules.holds(candidate.origin.module)):
        return False
    binds = rf"[ \t](?:const|let|var) {re.escape(usage.name)}\b|[(,]\s*{re.escape(usage.name)}\??:"
    locals_ = set(modules.containing(usage.name, binds)) - {candidate.origin.module, *candidate.importers}
    return scopes.is_declared(usage.name, usage.nodes[0]) or len(locals_) > len(candidate.importers)


def is_project_name(context: Context, finding: Finding) -> bool:
    """Whether an undefined name is the project's own somewhere, and so no other language's built-in."""
    usage, modules = usage_of(context, finding), modules_of(context)
    if not usage:
        return False
    own = scopes.declarations(usage.nodes[0])
    return bool(_candidates(modules, usage)) or any(
        one.name == usage.name and one.owner.kind() in grammar.FUNCTIONS for one in own
    )
