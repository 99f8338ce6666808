"""An import that no longer leads anywhere: its module moved or is misspelt, or its name did or is."""

import re
import sys

from clinic.analyzers.python.lookups import has_neighbour
from clinic.code import syntax
from clinic.fixers import navigation, spelling, tree
from clinic.fixers.lines import indentation
from clinic.fixers.protocol import Context
from clinic.fixers.python import scopes
from clinic.fixers.python.effects import is_imported
from clinic.fixers.python.evidence import Place
from clinic.fixers.python.imports import makes_cycle
from clinic.fixers.python.library import is_standard
from clinic.fixers.python.modules import TEST, Modules, modules_for
from clinic.fixers.python.outline import Import
from clinic.fixers.python.paths import modules_named, stem, stems
from clinic.fixers.python.placement import relative, spelled
from clinic.fixers.python.removal import without_items
from clinic.fixers.python.sources import Search
from clinic.fixers.python.typos import is_coined, unsure
from clinic.fixers.spelling import Gap
from clinic.records import Doubt, Edit, Finding, Fix, Kind


def module_path(context: Context, finding: Finding) -> Fix | Doubt | None:
    if finding.kind is not Kind.MODULE:
        return None
    modules, path = modules_for(context, finding.path), finding.path
    names = [one for one in modules.outline(path).imports if one.statement[0] <= finding.start < one.statement[1]]
    names = [one for one in names if one.name or one.span[0] <= finding.start < one.span[1]]
    if not names:
        return None
    old, tail = names[0].module, names[0].module.lstrip(".").replace(".", "/")
    unstaged = context.workspace.worktree.files.keys() - context.snapshot.files.keys()
    if forgotten := next((other for other in sorted(unstaged) if f"/{stem(other)}".endswith(f"/{tail}")), None):
        return Doubt(f"{forgotten} is not part of this change. Run `git add {forgotten}`.", manual=True)
    found = _same_name(modules, path, names) or _respelt(modules, path, names)
    found = found or (_defining(modules, path, names) if modules.is_own(path, old) else {})
    if found and _may_be_on_path(modules, path, old):
        return Doubt("The import may work as it is, depending on how this file is run.", tuple(found))
    if len(found) == 1 and not context.in_progress:
        [(new, reason)] = found.items()
        edits = _repointed(context, path, names[0], new)
        cycle = not names[0].blocks and makes_cycle(modules, path, Import(new, names[0].name))
        if edits and not cycle:
            return Fix((finding,), edits, "module-path", reason)
    if found:
        return Doubt("The module may have moved, or may still be to be written.", tuple(found))
    top = old.partition(".")[0]
    if modules.is_own(path, old) or is_standard(old) or top in modules.library.installed:
        return None
    return Doubt(f"{top} is neither installed nor declared. Add it to the dependencies and install it.", manual=True)


def _may_be_on_path(modules: Modules, path: str, module: str) -> bool:
    """A file that is run directly sees its neighbours, and only one that others import is known not to be."""
    if module.startswith("."):
        return False
    if "sys.path" in modules.snapshot.text(path) and not modules.is_own(path, module):
        return True
    if not has_neighbour(modules.snapshot, path, module):
        return False
    return path.rpartition("/")[0] in modules.script_folders or not is_imported(modules, path)


def _has_all(modules: Modules, path: str, key: str, names: list[Import]) -> bool:
    wanted = [one.name for one in names if one.name and one.name != "*"]
    if not names[0].name:
        uses = scopes.mentions(names[0].bound, syntax.parse(path, modules.snapshot.text(path)))
        depth = 0 if names[0].alias else names[0].module.count(".")
        wanted = [name for use in uses for name in scopes.attribute_path(use.node, names[0].bound)[depth : depth + 1]]
    return key != path and bool(modules.source(key)) and all(modules.member(key, name) for name in wanted)


def _as_before(modules: Modules, path: str, old: Import, key: str) -> str:
    if old.module.startswith("."):
        return relative(path, key)
    return modules.dotted(path, key)


def _within_reach(modules: Modules, path: str, old: str, key: str) -> bool:
    """A module moves within its package, and the code under test does not import from the tests."""
    top = modules.dotted(path, key).partition(".")[0]
    if not modules.may_import(path, key):
        return False
    if old.startswith("."):
        return top == modules.dotted(path, path).partition(".")[0]
    if modules.is_own(path, old):
        return top == old.partition(".")[0] or bool(TEST.search(key))
    # A wrapper that is named after the library that it wraps.
    return not any(one.module.partition(".")[0] == old.partition(".")[0] for one in modules.outline(key).imports)


def _same_name(modules: Modules, path: str, names: list[Import]) -> dict[str, str]:
    old = names[0].module
    top, own = old.partition(".")[0], modules.dotted(path, path).partition(".")[0]
    if is_standard(old) or (top != own and top in modules.library.installed):
        return {}
    parts = old.lstrip(".").split(".")
    for start in range(len(parts)):  # The longest ending that is still there.
        same = (
            key
            for key in modules_named(modules.snapshot, "/".join(parts[start:]))
            if _within_reach(modules, path, old, key)
        )
        if fitting := [key for key in same if _has_all(modules, path, key, names)]:
            reason = "the only module of that name that has what is imported"
            return {_as_before(modules, path, names[0], key): reason for key in fitting}
    return {}


def _respelt(modules: Modules, path: str, names: list[Import]) -> dict[str, str]:
    old = names[0].module
    known = {*sys.stdlib_module_names, *"/".join(modules.snapshot.from_paths(stems).values()).split("/")}
    found = {}
    for part in re.finditer(r"\w+", old):
        before = old[: part.start()].rstrip(".")
        outside = modules.library.children(before) if before else modules.library.installed
        for near in spelling.ranked(part[0], {*known, *outside}):
            new = old[: part.start()] + near.name + old[part.end() :]
            # Another package on the index may well have that name.
            widest = Gap.VARIANT if names[0].name and part.start() else Gap.STYLE if is_standard(new) else Gap.SLIP
            if near.gap <= widest and _has_all(modules, path, modules.resolve(path, new), names):
                found[new] = f"one slip from {new}, which has what is imported"
    return found


def _defining(modules: Modules, path: str, names: list[Import]) -> dict[str, str]:
    """For a module that was renamed: those that themselves define every name."""
    old, wanted = names[0].module, {one.name or "" for one in names}
    if not all(name[:2] != "__" and (len(spelling.words(name)) > 1 or name[:1].isupper()) for name in wanted):
        return {}
    keys = (source.path for source in modules.search.holding(min(wanted)) if source.path != path)
    return {
        _as_before(modules, path, names[0], key): "the only module that defines what is imported"
        for key in keys
        if wanted <= modules.outline(key).definitions.keys() and _within_reach(modules, path, old, key)
    }


def _repointed(context: Context, path: str, old: Import, new: str) -> tuple[Edit, ...]:
    text = context.snapshot.text(path)
    start = text.index(old.module, text.index("from", old.statement[0]) + len("from")) if old.name else old.span[0]
    edits = [Edit(path, start, start + len(old.module), new)]
    if not old.name and not old.alias:
        for use in (use for use in scopes.mentions(old.bound, tree.root_of(context, path)) if not use.binder):
            if re.compile(rf"{re.escape(old.module)}\b").match(text, use.start):
                edits.append(Edit(path, use.start, use.start + len(old.module), new))
    return tuple(edits)


def imported_name(context: Context, finding: Finding) -> Fix | Doubt | None:
    if finding.kind is not Kind.EXPORT:
        return None
    modules, path, root = modules_for(context, finding.path), finding.path, tree.root_of(context, finding.path)
    one = next((one for one in modules.outline(path).imports if one.span[0] <= finding.start < one.span[1]), None)
    if not one or not one.name or one.is_tried:
        return None
    key, mentions = modules.resolve(path, one.module), scopes.mentions(one.bound, root)
    uses = [mention.node for mention in mentions if not mention.binder]
    search = Search(modules, path, one.name, uses)
    homes = [c for c in search.candidates if c.name and _is_related(modules, path, key, c.module)]
    source = modules.source(key)
    offered = re.findall(r"\w+", source.text) if source else []
    if key not in modules.files and (not source or "import *" in source.text):
        offered = navigation.completions(context, path, one.span[0])
    nears = spelling.ranked(one.name, offered)
    nears = [near for near in nears if modules.member(key, near.name)]
    meant = spelling.sole(nears, Gap.STYLE)
    if homes and search.winner is homes[0] and homes[0].place is Place.TOP and not (meant or context.in_progress):
        new = Import(spelled(modules, path, homes[0].module), one.name, one.alias, lazy=one.lazy)
        if one.blocks or not makes_cycle(modules, path, new):
            edits = _split_off(context, path, one, new)
            return Fix((finding,), edits, "imported-name", homes[0].reason, uncovers=frozenset({Kind.TYPE}))
    if homes:
        shown = (f"from {spelled(modules, path, home.module)} import {one.name}" for home in homes)
        return Doubt("The name may have moved.", (*shown, *(near.name for near in nears[:2])))
    taken = meant and not one.alias and any(mention.binder for mention in scopes.mentions(meant, root))
    rebound = sum(bool(mention.binder) for mention in mentions) > 1
    if context.in_progress or not meant or taken or rebound or not is_coined(modules, one.name, imports=False):
        return unsure(one.name, nears)
    starts = [one.span[0], *(() if one.alias else (mention.start for mention in mentions if not mention.binder))]
    edits = tuple(Edit(path, start, start + len(one.name), meant) for start in starts)
    return Fix((finding,), edits, "imported-name", f"one slip from `{meant}`, and nothing else there is as close")


def _is_related(modules: Modules, path: str, old: str, new: str) -> bool:
    """A name moves within the project, the standard library or one package."""
    if old in modules.files or new in modules.files:
        return old in modules.files and new in modules.files
    return (is_standard(old) and is_standard(new)) or old.partition(".")[0] == new.partition(".")[0]


def _split_off(context: Context, path: str, old: Import, new: Import) -> tuple[Edit, ...]:
    text, imports = context.snapshot.text(path), modules_for(context, path).outline(path).imports
    if sum(one.statement == old.statement for one in imports) == 1:
        return _repointed(context, path, old, new.module)
    start = old.statement[0]
    return Edit(path, start, start, f"{new}\n{indentation(text, start)}"), *without_items(context, path, [old])
