"""Remove an import only when nothing else in the repository relies on it, and running it does nothing."""

import re
from collections.abc import Iterator

from clinic.code import syntax
from clinic.fixers import tree
from clinic.fixers.lines import line_end
from clinic.fixers.protocol import Context
from clinic.fixers.python import scopes
from clinic.fixers.python.dependants import dependants
from clinic.fixers.python.effects import INERT, effect_of, is_active
from clinic.fixers.python.library import is_standard
from clinic.fixers.python.modules import TEST, Modules, modules_for
from clinic.fixers.python.outline import Import
from clinic.fixers.python.paths import is_package
from clinic.fixers.python.removal import not_yet, without_items
from clinic.records import Doubt, Finding, Fix, Kind

# Frameworks read the names of these modules without importing them.
READ_BY_TOOLS = re.compile(r"(^|/)(\w*settings\w*(/\w+)?|\w*conf|\w*config|conftest|[aw]sgi|urls|fabfile|noxfile)\.py$")
CURE = "Remove it by hand, or mark it as wanted with `__all__` or `# noqa: F401`."


def unused_import(context: Context, finding: Finding) -> Fix | Doubt | None:
    if finding.kind is not Kind.UNUSED_IMPORT:
        return None
    early = not_yet(context, finding)
    if early and early.manual:
        return early
    modules, path = modules_for(context, finding.path), finding.path
    unused = {
        one: other
        for other in (*context.findings[path], finding)
        if other.kind is Kind.UNUSED_IMPORT and other.source == finding.source
        for one in modules.outline(path).imports
        if one.span[0] <= other.start < one.span[1]
    }
    own = next((one for one, other in unused.items() if other == finding), None)
    if not own:
        return Doubt(f"It shares its line with another statement. {CURE}", manual=True)
    staying = [one for one in modules.outline(path).imports if one not in unused and not one.blocks]
    if reason := next(_reasons_to_keep(modules, path, own, staying), None):
        return Doubt(f"{reason}. {CURE}", manual=True)
    if early:  # Only now, as a model may act on this doubt.
        return early
    beside = (one for one in unused if one.statement == own.statement and (one == own or unused[one] in context.open))
    going = [one for one in beside if one == own or not any(_reasons_to_keep(modules, path, one, staying))]
    edits = without_items(context, path, going)
    reason = "nothing in the repository relies on it, and importing it has no effect"
    return Fix(tuple(unused[one] for one in going), edits, "unused-import", reason, native=finding.safe)


def _reasons_to_keep(modules: Modules, path: str, one: Import, staying: list[Import]) -> Iterator[str]:
    text, name = modules.snapshot.text(path), one.bound
    own = modules.is_own(path, one.module)
    standard = not own and is_standard(one.module)
    if one.is_tried and _catches_import_error(text, one):
        yield "It may test whether the module is there"
    if re.search(rf"""(?:>>>|\.\.\. |# *type:).*\b{name}\b|["']{name}["']""", text):
        yield "A string or a type comment in this file names it"
    if re.search(r"\b(globals|locals|vars)\(\)|(?<![\w.])(eval|exec)\(|sys\.modules\[__name__", text):
        yield "This file looks names up at run time"
    if not one.is_local:
        yield from (f"{other} uses it through this module" for other in dependants(modules, path, name))
        if not standard:
            yield from _framework_uses(modules, path, one)
    if one.is_typing_only:
        return
    yield from (
        f"The alias {alias} quotes it, and is resolved here" for alias in _quoting(modules, path, name, staying)
    )
    rest = text[one.span[1] : line_end(text, one.span[1])]
    if not standard and re.search(r"#(?! *(type|pyright|ty|pyrefly):)", rest):
        yield "Its comment suggests that it is there on purpose"
    if own:
        loaded = list(modules.loaded_by(path, one))
        kept = {key for other in staying for key in modules.loaded_by(path, other)}
        started = [path, *modules.snapshot.above(path, "__init__.py")]
        if not loaded:
            yield "Its module was not found, so what it does is unknown"
        for key in modules.reached((key for key in loaded if key not in (*kept, *started)), without=started):
            line = None if key in kept else effect_of(modules, key)
            if line and key not in modules.reached(kept, without=started):
                yield f"Importing it runs `{line}` in {key}"
    elif is_active(one) or not (standard or _is_plain_library(modules, path, one, staying)):
        yield f"{one.module} may be imported for its effect"


def _quoting(modules: Modules, path: str, name: str, imports: list[Import]) -> Iterator[str]:
    """Imported type aliases with a forward reference, which `get_type_hints` looks up in the importing module."""
    quoting = re.compile(rf"""[\[,] *["']{name}[.\["']""")
    for one in (one for one in imports if one.name):
        key = modules.resolve(path, one.module)
        if key in modules.files and quoting.search(text := modules.snapshot.text(key)):
            alias = modules.outline(key).definitions.get(one.name or "")
            if alias and alias.shape == "variable" and quoting.search(text, alias.start, line_end(text, alias.start)):
                yield one.bound


def _catches_import_error(text: str, one: Import) -> bool:
    node = syntax.node_at(syntax.parse(".py", text), *one.statement)
    guard = tree.above(node, "try_statement", "with_statement")
    return guard is not None and bool(re.search(r"ImportError|ModuleNotFound|except( \w*Exception\b|:)", guard.text()))


def _framework_uses(modules: Modules, path: str, one: Import) -> Iterator[str]:
    name, root = one.bound, syntax.parse(path, modules.snapshot.text(path))
    if is_package(path) or not any(
        n.kind() not in (*scopes.IMPORTS, "comment") and n.text()[0] not in "\"'" for n in root.children()
    ):
        yield "It may be a re-export for code outside this repository"
    if READ_BY_TOOLS.search(path) and one.name and one.module != "typing_extensions":
        yield "A framework may read it from this module"
    if any(mention.is_parameter for mention in scopes.mentions(name, root)):
        yield "A parameter has its name, as with a pytest fixture"
    if TEST.search(path) and one.name:
        target = modules.target(path, one)
        home = modules.source(target.module) if target else None
        if home and re.search(rf"fixture\b(?:(?!\bdef )[\s\S])*def {one.name}\b", home.text):
            yield "It is a pytest fixture"
        collected = re.match(r"test_|Test[A-Z_]|\w+Tests?$|\w+TestCase$|(set[uU]p|tear[dD]own)_?[mM]odule", name)
        if collected and modules.is_own(path, one.module):
            yield "A test runner collects it from this module"


def _is_plain_library(modules: Modules, path: str, one: Import, staying: list[Import]) -> bool:
    if any(other.module == one.module and (other.name or not one.name) for other in staying):
        return True
    if one.module in INERT or one.alias:
        return one.alias != "_"
    if one.name:
        target = modules.target(path, one)
        known = one.module.partition(".")[0] in INERT
        return known or not one.name.islower() or (target is not None and target.shape in ("function", "class"))
    used = re.compile(rf"(?<![\w.])(?<!import )(?<!from ){re.escape(one.module)}\.\w+\(")
    return any(used.search(source.text) for source in modules.search.holding(one.bound))
