"""The names that a rewrite brings into a file: the imports that they need, and whether they are free there."""

import builtins
import posixpath
import re
from collections.abc import Container

from clinic.code import syntax
from clinic.fixers.protocol import Context
from clinic.languages import language_of
from clinic.records import Edit
from clinic.rulebook.engine import Match
from clinic.source import Source

NAME = re.compile(r"(?<![\w.$])[^\W\d]\w*+(?!=[^=]|\s*:\s)")
SCRIPT_GLOBALS = """Array BigInt Boolean Buffer Date Error Infinity Intl JSON Map Math NaN Number Object Omit Partial
    Pick Promise Proxy Readonly ReadonlyArray Record Reflect RegExp Set String Symbol TypeError URL WeakMap WeakSet
    console document fetch globalThis isFinite isNaN parseFloat parseInt process require setTimeout structuredClone
    undefined window"""
GLOBALS = {
    "python": set(dir(builtins)) | {"unicode", "xrange", "basestring"},
    "typescript": set(SCRIPT_GLOBALS.split()),
}


def imported(path: str, text: str, files: Container[str]) -> dict[str, str]:
    """Each name that a file imports at its top, with a statement that would import it into any file."""
    if language_of(path) == "python":
        from clinic.fixers.python.outline import Import, outline

        found = (one for one in outline(Source(path, text.encode())).imports if not one.is_local)
        return {one.bound: str(Import(_absolute(path, one.module, files), one.name, one.alias)) for one in found}
    from clinic.fixers.typescript import outline as script

    statements = {}
    for one in (one for statement in script.outline(path, text).imports for one in statement.bindings):
        item = one.local if one.local == one.imported else f"{one.imported} as {one.local}"
        clause = {script.DEFAULT: one.local, script.EVERYTHING: item}.get(one.imported, f"{{ {item} }}")
        specifier = one.specifier
        if specifier.startswith("."):
            specifier = "./" + re.sub(r"\.[jt]sx?$", "", posixpath.normpath(f"{path}/../{specifier}"))
        statements[one.local] = f'import {"type " * one.type_only}{clause} from "{specifier}"'
    return statements


def _absolute(path: str, module: str, files: Container[str]) -> str:
    name = module.lstrip(".")
    if name == module:
        return module
    folders = path.split("/")[:-1]
    top = len(folders)
    while top and "/".join([*folders[:top], "__init__.py"]) in files:
        top -= 1
    return ".".join(filter(None, [*folders[top : len(folders) + 1 - len(module) + len(name)], name])) or module


def needed(context: Context, match: Match) -> list[Edit] | str:
    """The edits that import what the rewrite needs, or what stands in the way, to follow "it"."""
    assert match.edit
    language = language_of(match.path)
    if not language:
        return "needs an import, which clinic cannot write in this language" if match.rule.meta.imports else []
    brought = set(NAME.findall(str(match.rule.document["fix"]))) - set(NAME.findall(match.text))
    write = _python if language == "python" else _script
    return write(context, match, sorted(brought & GLOBALS[language]))


def _taken(name: str) -> str:
    return f"uses `{name}`, which means something else here"


def _python(context: Context, match: Match, builtin: list[str]) -> list[Edit] | str:
    if not (builtin or match.rule.meta.imports):
        return []
    from clinic.fixers.python import imports, scopes

    path, text = match.path, context.snapshot.text(match.path)
    at = syntax.node_at(syntax.parse(path, text), match.start, match.end)
    if hidden := next((name for name in builtin if scopes.bindings(name, at)), None):
        return _taken(hidden)
    edits = []
    for statement in match.rule.meta.imports:
        if (added := imports.ensure_import(context, path, statement, match.start)) is None:
            return f"needs `{statement}`, which would clash with a name here or make a cycle"
        edits += added
    return edits


def _script(context: Context, match: Match, builtin: list[str]) -> list[Edit] | str:
    if not (builtin or match.rule.meta.imports):
        return []
    from clinic.fixers.typescript import modules, outline, scopes, style

    path, text = match.path, context.snapshot.text(match.path)
    visible, known = (
        scopes.visible(syntax.node_at(syntax.parse(path, text), match.start, match.start)),
        modules.modules_of(context),
    )
    if hidden := next((name for name in builtin if name in visible), None):
        return _taken(hidden)
    edits = []
    statements = outline.outline("rule.ts", "\n".join(match.rule.meta.imports)).imports
    for wanted in (one for statement in statements for one in statement.bindings):
        module = known.target("rule.ts" if wanted.specifier.startswith(".") else path, wanted.specifier)
        if declared := visible.get(wanted.local):
            own = outline.outline(path, text).binding(wanted.local) if declared.owner.kind() in scopes.IMPORTS else None
            here = module == path and declared.scope.kind() == "program"
            if not (here or (own and (known.target(path, own.specifier), own.imported) == (module, wanted.imported))):
                return _taken(wanted.local)
        elif module.startswith("."):
            return f"needs {module}, which this project does not have"
        elif module == path or (not wanted.type_only and known.closes_cycle(path, module)):
            return "needs an import that would make a cycle"
        else:
            names = [(wanted.local, modules.Export(module, wanted.imported))]
            edits += style.Style(known, path).add(module, names, type_only=wanted.type_only)
    return edits
