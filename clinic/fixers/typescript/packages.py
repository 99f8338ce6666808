"""Where Node or a dependency has an undefined name."""

import re

from clinic.code import syntax
from clinic.code.projects import node_dependencies, package_name
from clinic.fixers.protocol import Context
from clinic.fixers.typescript import scopes
from clinic.fixers.typescript.evidence import Candidate, Choice, undecided
from clinic.fixers.typescript.modules import Export, Modules, modules_of
from clinic.fixers.typescript.outline import DEFAULT, EVERYTHING, outline
from clinic.fixers.typescript.style import BUILTINS, Style, is_builtin
from clinic.fixers.typescript.usage import Usage
from clinic.records import Doubt
from clinic.source import splice

EVERYDAY = ("buffer", "cluster", "events", "module", "process", "stream", "timers")
TOOLING = {"typescript", "tslib", "@types/node"}


def from_package(context: Context, usage: Usage) -> Choice | Doubt | None:
    modules, path, name = modules_of(context), usage.path, usage.name
    if scopes.is_declared(name, usage.nodes[0]):
        return None
    prefix = "node:" if Style(modules, path).prefixes_builtins else ""
    if name in BUILTINS and (usage.only_qualifies or name == "assert"):
        # An array's `join` takes one argument, and `path.join` is pointless with fewer than two.
        arguments = (syntax.parts(node.ancestors()[1].field("arguments")) for node in usage.nodes)
        anything = usage.members <= {"join", "toString"} and all(len(own) < 2 for own in arguments)
        if usage.looks_local and (anything or name in EVERYDAY):
            return None
        export = Export(prefix + name, DEFAULT if name == "assert" else EVERYTHING)
        return Choice(Candidate(export), "it is a module of Node")
    # The server would have to index every package, and a bare word proves nothing.
    packages = node_dependencies(context.snapshot, path) - {"typescript", "tslib"}
    if not packages or (usage.looks_local and name not in packages and not usage.only_qualifies):
        return None
    # A package may export one thing both by name and as its default.
    ordered = sorted(offered(context, usage, prefix), key=lambda offer: offer.name == name)
    offers = list({offer.module: offer for offer in ordered}.values())
    if usage.awaited:
        offers = [offer for offer in offers if offer.module.endswith("/promises")] or offers
    used = {statement.specifier for statement in modules.outline(path).imports}
    chosen = [offer for offer in offers if offer.module in used] or offers
    if len(chosen) == 1 and _is_telling(modules, usage, chosen[0]):
        return Choice(Candidate(chosen[0]), f"only {chosen[0].module} exports it")
    return undecided(modules, path, f"No other file imports `{name}`.", offers) if offers else None


def _is_telling(modules: Modules, usage: Usage, offer: Export) -> bool:
    """Packages export many everyday words, so the name must be distinctive or the package one that is in use."""
    if usage.looks_local and usage.name != offer.module and not usage.called:
        return len(usage.name) == 1 and not is_builtin(offer.module)
    if re.search(r"[a-z][A-Z]", usage.name) or not is_builtin(offer.module):
        return True
    module = offer.module.removeprefix("node:")
    return bool(modules.containing(module, rf"from ['\"](node:)?{re.escape(module)}['\"]"))


def offered(context: Context, usage: Usage, prefix: str = "") -> list[Export]:
    """What the compiler would import from Node and from the declared packages."""
    finding, modules = usage.findings[0], modules_of(context)
    path, navigator = finding.path, context.navigator(finding.path)
    declared, offers = node_dependencies(context.snapshot, path), []
    for edits in navigator.import_fixes(context.snapshot, finding) if navigator else ():
        binding = outline(path, splice(context.snapshot.text(path), edits)).binding(usage.name)
        if not binding or modules.resolve(path, binding.specifier):
            continue
        if is_builtin(binding.specifier):
            offers.append(Export(prefix + binding.specifier.removeprefix("node:"), binding.imported))
        elif package_name(binding.specifier) in declared - TOOLING:
            offers.append(Export(binding.specifier, binding.imported))
    # A package's subpaths repeat what its root exports.
    roots = {offer.module for offer in offers if not is_builtin(offer.module)}
    return [offer for offer in offers if "/" not in offer.module or offer.module.rpartition("/")[0] not in roots]
