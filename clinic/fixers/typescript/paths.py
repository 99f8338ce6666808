"""Repairs the path of an import, and names the cure where a package is missing."""

import posixpath
import re

from clinic.code.graph import EXTENSION
from clinic.code.projects import installed, package_name
from clinic.fixers import tree
from clinic.fixers.protocol import Context
from clinic.fixers.spelling import MOST_SHOWN
from clinic.fixers.typescript import grammar
from clinic.fixers.typescript.modules import Export, Modules, modules_of, stem_of
from clinic.fixers.typescript.outline import EVERYTHING, Statement
from clinic.fixers.typescript.style import COMPILED, Style, is_builtin
from clinic.fixers.typescript.usage import member_after
from clinic.records import Doubt, Edit, Finding, Fix, Kind

NEEDS_EXTENSION = ("TS2834", "TS2835")
NEEDS_TYPES = {"TS2580": "@types/node", "TS2591": "@types/node", "TS2867": "@types/bun", "TS2868": "@types/bun"}


def extension(context: Context, finding: Finding) -> Fix | None:
    if finding.rule not in (*NEEDS_EXTENSION, "TS5097"):
        return None
    modules, specifier = modules_of(context), _specifier(context, finding)
    if not (module := modules.resolve(finding.path, specifier)):
        return None
    suffix = posixpath.splitext(module)[1]
    base = EXTENSION.sub("", specifier).rstrip("/")
    if finding.rule == "TS5097":
        written = Style(modules, finding.path).relative(module)
        ending = COMPILED.get(suffix, ".js") if EXTENSION.search(written) else ""
    else:
        ending = suffix if modules.option(finding.path, "allowImportingTsExtensions") else COMPILED.get(suffix, ".js")
    names = (base + ending, f"{base}/index{ending}")
    working = next((name for name in names if modules.resolve(finding.path, name) == module), None)
    return _rewrite(finding, working, "extension", f"it means {module}") if working else None


def moved_module(context: Context, finding: Finding) -> Fix | Doubt | None:
    if finding.kind is not Kind.MODULE:
        return None
    modules, path, specifier = modules_of(context), finding.path, _specifier(context, finding)
    own = modules.outline(path)
    statement = next((one for one in (*own.imports, *own.forwards) if tree.start(one.source) == finding.start), None)
    if not statement or not _is_internal(modules, path, specifier) or modules.resolve(path, specifier):
        return None
    wanted = _wanted(context, path, statement)
    named = _namesakes(modules, specifier)
    fitting = [one for one in named if modules.may_import(path, one) and _provides(modules, one, wanted)]
    reason = "only this module of that name has what is imported"
    if not fitting and not context.in_progress:
        fitting, reason = _renamed(modules, path, wanted), "only this module defines what is imported"
    best = _closest(path, specifier, fitting)
    style = Style(modules, path)
    spell = style.relative if specifier.startswith(".") else lambda one: style.alias(one) or style.relative(one)
    beside = statement.bindings and [posixpath.dirname(one) for one in best] == [posixpath.dirname(path)]
    if len(best) != 1 or not (wanted or beside or _kept_folders(specifier, best[0]) or len(named) == 1):
        return Doubt("Several modules could be meant.", tuple(map(spell, fitting[:MOST_SHOWN]))) if fitting else None
    return _rewrite(finding, spell(best[0]), "moved-module", reason)


def _namesakes(modules: Modules, specifier: str) -> list[str]:
    last = EXTENSION.sub("", specifier).lstrip("./")
    if last in ("", "index"):
        return [one for one in modules.scripts if posixpath.basename(EXTENSION.sub("", one)) == "index"]
    stem = stem_of(specifier.rstrip("/")).lower()
    return [one for one in modules.scripts if stem_of(one).lower() == stem]


def _is_internal(modules: Modules, path: str, specifier: str) -> bool:
    aliases = modules.config(path).aliases
    return specifier.startswith(".") or any(key != "*" and specifier.startswith(key.rstrip("*")) for key in aliases)


def _wanted(context: Context, path: str, statement: Statement) -> set[str]:
    """The names that the file takes from the module."""
    names = {binding.imported for binding in statement.bindings}
    for binding in (binding for binding in statement.bindings if binding.imported == EVERYTHING):
        names.update(map(member_after, grammar.mentions(tree.root_of(context, path), binding.local)))
    return names - {EVERYTHING, ""}


def _provides(modules: Modules, module: str, names: set[str]) -> bool:
    return all(modules.origin(Export(module, name)) for name in names)


def _renamed(modules: Modules, path: str, wanted: set[str]) -> list[str]:
    names = wanted - {"default"}
    # A lone `format` or `config` says nothing about which module it was.
    if not names or (len(names) == 1 and min(names).isalpha() and min(names).islower()):
        return []
    holding = (one for one in modules.containing(max(names, key=len), "export") if modules.may_import(path, one))
    return [one for one in holding if all(modules.origin(Export(one, n)) == Export(one, n) for n in wanted)]


def _closest(path: str, specifier: str, modules: list[str]) -> list[str]:
    """Those that the specifier would reach with fewer or more `../`, from as near as possible."""
    tail = EXTENSION.sub("", specifier).lstrip("./") or "index"
    folder = path
    while folder and specifier.startswith(".") and len(modules) > 1:
        folder = posixpath.dirname(folder)
        place = posixpath.join(folder, tail)
        if reached := [one for one in modules if EXTENSION.sub("", one) in (place, f"{place}/index")]:
            return reached
    most = max((_kept_folders(specifier, one) for one in modules), default=0)
    return [one for one in modules if _kept_folders(specifier, one) == most]


def _kept_folders(specifier: str, module: str) -> int:
    return len(set(specifier.split("/")[:-1]) & set(module.split("/")[:-1]))


def missing_package(context: Context, finding: Finding) -> Doubt | None:
    """No edit to the code can help here, so no model is asked."""
    path, code = finding.path, context.snapshot.text(finding.path)[finding.start : finding.end]
    specifier = code.strip("'\"`")
    folder, name = (context.workspace.root / path).parent, package_name(specifier)
    types = NEEDS_TYPES.get(finding.rule)
    if finding.kind is Kind.MODULE and is_builtin(specifier):
        types = "@types/node"
    elif finding.rule == "TS7016" and not specifier.startswith("."):
        types = "@types/" + name.removeprefix("@").replace("/", "__")
    if types and installed(folder, types):
        cure = f'Add "{types.removeprefix("@types/")}" to `types` in {modules_of(context).config(path).path}.'
        return Doubt(f"{types} is installed but not in use. {cure}", manual=True) if finding.rule != "TS7016" else None
    if types:
        return Doubt(f"Its types are missing. Run `npm install --save-dev {types}`.", manual=True)
    package = finding.kind is Kind.MODULE and re.fullmatch(r"(@[\w.-]+/)?\w[\w.-]*", name)
    if package and not installed(folder, name) and not _is_internal(modules_of(context), path, specifier):
        cure = f"If it is the package that you mean, run `npm install {name}`."
        return Doubt(f"{name} is neither installed nor in package.json. {cure}", manual=True)
    return None


def _specifier(context: Context, finding: Finding) -> str:
    return context.snapshot.text(finding.path)[finding.start + 1 : finding.end - 1]


def _rewrite(finding: Finding, specifier: str, by: str, reason: str) -> Fix:
    return Fix((finding,), (Edit(finding.path, finding.start + 1, finding.end - 1, specifier),), by, reason)
