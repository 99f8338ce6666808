"""Fixes that ruff calls safe, where a look at the rest of the project shows that they are not."""

from itertools import combinations

from clinic.fixers import tree
from clinic.fixers.protocol import Context
from clinic.fixers.python import scopes
from clinic.fixers.python.effects import effect_of, is_active
from clinic.fixers.python.modules import Modules, modules_for
from clinic.fixers.python.outline import Import, scan
from clinic.fixers.python.paths import is_package
from clinic.records import Doubt, Finding
from clinic.source import splice


def import_order(context: Context, finding: Finding) -> Doubt | None:
    if finding.rule != "I001" or not finding.suggestion:
        return None
    modules, path, text = modules_for(context, finding.path), finding.path, context.snapshot.text(finding.path)
    before, after = (
        list(dict.fromkeys(_loaded(modules, path, one) for one in imports if not one.is_typing_only))
        for imports in (modules.outline(path).imports, scan(splice(text, finding.suggestion)).imports)
    )
    active = {_loaded(modules, path, one) for one in modules.outline(path).imports if is_active(one)}
    for pair in combinations((key for key in before if key in after), 2):
        if after.index(pair[0]) > after.index(pair[1]):
            reason = next((f"{key} acts on import" for key in pair if key in active), None)
            if reason := reason or _why_order_matters(modules, path, [key for key in pair if key in modules.files]):
                return Doubt(
                    f"Sorting may change behaviour: {reason}. Sort by hand, or add `# isort: skip`.", manual=True
                )
    return None


def _loaded(modules: Modules, path: str, one: Import) -> str:
    return next(modules.loaded_by(path, one), one.module)


def _why_order_matters(modules: Modules, path: str, own: list[str]) -> str | None:
    if len(own) == 2:
        if is_package(path):
            return "a package's modules can see it half built"
        first, second = (set(modules.reached([key])) for key in own)
        if path in first | second or (own[0] in second and own[1] in first):
            return f"{own[0]} and {own[1]} are part of an import cycle"
    # Of the project's modules, only one that acts on the process can matter to a library.
    for key in own:
        line = effect_of(modules, key)
        if line and (len(own) == 2 or not line.startswith(("@", "class "))):
            return f"{key} runs `{line}`"
    return None


def redefinition(context: Context, finding: Finding) -> Doubt | None:
    """Only an exact repeat of an import is safe to drop."""
    if finding.rule != "F811":
        return None
    modules, path = modules_for(context, finding.path), finding.path
    name, imports = tree.node_of(context, finding).text(), modules.outline(path).imports
    name = next((one.bound for one in imports if one.span[0] <= finding.start < one.span[1]), name)
    same = [one for one in imports if one.bound == name]
    mentions = scopes.mentions(name, tree.root_of(context, path))
    if same and any(one.is_parameter and one.start == finding.start for one in mentions):
        return Doubt(
            "A parameter has an import's name, as with a pytest fixture. Move that to conftest.py.", manual=True
        )
    meanings = {(modules.resolve(path, one.module), one.name) for one in same}
    repeat = len(same) > 1 and len(meanings) == 1 and not same[0].blocks
    if finding.safe and not repeat:
        return Doubt(
            "The two definitions differ, so only you can tell which one is meant.", tuple(map(str, same)), True
        )
    return None
