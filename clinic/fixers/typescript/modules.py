"""The project's modules and the imports between them. A file is parsed only when a question needs it."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from clinic.code.graph import EXTENSION
from clinic.code.projects import node_packages, ts_projects
from clinic.code.tsconfig import TsConfig, join
from clinic.fixers.memo import per_pass
from clinic.fixers.protocol import Context
from clinic.fixers.typescript.outline import DEFAULT, EVERYTHING, Outline, Statement, outline
from clinic.languages import JAVASCRIPT, SCRIPTS

ENDINGS = (".ts", ".tsx", ".d.ts", ".js", ".jsx")
COMPILED_FROM = {".js": ENDINGS, ".jsx": (".tsx",), ".mjs": (".mts", ".d.mts"), ".cjs": (".cts", ".d.cts")}
ES_SYNTAX = re.compile(r"^(import|export)[ {*]", re.MULTILINE)
TEST = re.compile(r"(^|/)(__\w+__|tests?|spec|e2e|fixtures?|examples?|benchmarks?)/|[._-](test|spec|stories)(-d)?\.")


@dataclass(frozen=True, order=True)
class Export:
    module: str  # A path in the project, or else the specifier of a package.
    name: str  # A name, DEFAULT or EVERYTHING.


class Modules:
    def __init__(self, context: Context) -> None:
        self.snapshot = context.snapshot
        self._projects = ts_projects(context.workspace, context.snapshot)
        self._loaded: dict[str, list[str]] = {}
        self._found: dict[tuple[str, str], list[str]] = {}

    @cached_property
    def scripts(self) -> list[str]:
        return [path for path in self.snapshot.ending(SCRIPTS) if "node_modules/" not in path]

    @cached_property
    def _texts(self) -> dict[str, str]:
        self.snapshot.load(self.scripts)
        return {path: self.snapshot.text(path) for path in self.scripts}

    def config(self, path: str) -> TsConfig:
        return self._projects.nearest(path) or TsConfig("")

    def option(self, path: str, name: str) -> Any:
        return self.config(path).options.get(name)

    def outline(self, path: str) -> Outline:
        return outline(path, self.snapshot.text(path)) if self.holds(path) else Outline()

    def holds(self, module: str) -> bool:
        return module in self.snapshot.files and module.endswith(SCRIPTS)

    def package(self, path: str) -> str:
        """The folder of the package that a file belongs to."""
        return posixpath.dirname(next(self.snapshot.above(path, "package.json"), ""))

    def may_import(self, path: str, target: str) -> bool:
        """By its path: a package does not reach into another, nor the product into its tests."""
        return target != path and self.package(target) == self.package(path) and is_test(target) <= is_test(path)

    def containing(self, word: str, pattern: str) -> list[str]:
        """The scripts that hold a word and match a pattern, which only those are searched for."""
        if (word, pattern) not in self._found:
            holding = [(path, text) for path, text in self._texts.items() if word in text]
            self._found[word, pattern] = [path for path, text in holding if re.search(pattern, text)]
        return self._found[word, pattern]

    def resolve(self, path: str, specifier: str) -> str | None:
        """The project's file that an import means."""
        folder = posixpath.basename(specifier) in ("", ".", "..")
        places = (posixpath.join(place, "index") if folder else place for place in self.places(path, specifier))
        bases = (file for place in places for file in _files_for(place))
        return next((file for file in bases if file in self.snapshot.files), None)

    def target(self, path: str, specifier: str) -> str:
        return self.resolve(path, specifier) or specifier

    def places(self, path: str, specifier: str) -> Iterator[str]:
        """Where a relative specifier or an alias points, whether or not a file is there."""
        if specifier.startswith("."):
            yield join(posixpath.dirname(path), specifier)
            return
        for pattern, targets in sorted(self.config(path).aliases.items(), key=lambda item: -len(item[0])):
            if (middle := wildcard(pattern, specifier)) is not None:
                yield from (target.replace("*", middle) for target in targets)

    def origin(self, export: Export, seen: frozenset[Export] = frozenset()) -> Export | None:
        """Where an export is defined, behind any re-exports. None where its module does not have it."""
        module, name = export.module, export.name
        if not self.holds(module) or name == EVERYTHING:
            return export
        if export in seen:
            return None
        own, seen = self.outline(module), seen | {export}
        passed = [binding for statement in own.forwards for binding in statement.bindings]
        if name in own.exports:
            binding = own.binding(own.exports[name])
            if not binding:
                return export
        else:
            binding = next((binding for binding in passed if binding.local == name), None)
        if binding:
            return self.origin(Export(self.target(module, binding.specifier), binding.imported), seen)
        starred = [self.target(module, one.specifier) for one in passed if one.local == EVERYTHING and name != DEFAULT]
        origins = (self.origin(Export(other, name), seen) for other in sorted(starred, key=self.holds, reverse=True))
        return next(filter(None, origins), None)

    def exported(self, module: str) -> set[str]:
        """The names that a module of the project exports."""
        names, waiting, seen = set[str](), [module], {module}
        while waiting:
            own = self.outline(path := waiting.pop())
            names |= own.exports.keys() - ({DEFAULT} if path != module else set())
            for binding in (binding for statement in own.forwards for binding in statement.bindings):
                if binding.local != EVERYTHING:
                    names.add(binding.local)
                elif (target := self.target(path, binding.specifier)) not in seen:
                    seen.add(target)
                    waiting.append(target)
        return names

    def kinds(self, origin: Export | None) -> set[str]:
        """What a definition is. Empty where that is unknown."""
        if not origin:
            return set()
        own = self.outline(origin.module)
        return own.kinds.get(own.exports.get(origin.name, ""), set())

    def takes_imports(self, path: str) -> bool:
        """Whether an `import` would run in the file. The compiler lets one pass in any JavaScript."""
        if not path.endswith((".js", ".cjs")) or ES_SYNTAX.search(self.snapshot.text(path)):
            return True
        manifest = self.snapshot.derived(node_packages).get(self.package(path), {})
        return path.endswith(".js") and manifest.get("type") == "module"

    def keeps_imports(self, path: str) -> bool:
        """Whether an import that is not used as a value still loads its module."""
        verbatim = self.option(path, "verbatimModuleSyntax") or self.option(path, "preserveValueImports")
        return bool(verbatim or self.option(path, "importsNotUsedAsValues") == "preserve" or path.endswith(JAVASCRIPT))

    def loads(self, path: str, statement: Statement) -> bool:
        """Whether the statement is still there at run time."""
        if statement.type_only:
            return False
        if self.keeps_imports(path) or not statement.bindings:
            return True
        module = self.target(path, statement.specifier)
        values = (binding for binding in statement.bindings if not binding.type_only)
        return any(self.kinds(self.origin(Export(module, binding.imported))) != {"type"} for binding in values)

    def loaded_by(self, path: str) -> list[str]:
        if path not in self._loaded:
            own = self.outline(path)
            statements = (one for one in (*own.imports, *own.forwards) if self.loads(path, one))
            self._loaded[path] = [self.target(path, statement.specifier) for statement in statements]
        return self._loaded[path]

    def closure(self, module: str) -> Iterator[str]:
        """The module and all that it loads, nearest first."""
        found, seen = [module], {module}
        for path in found:
            yield path
            found += (new := [other for other in dict.fromkeys(self.loaded_by(path)) if other not in seen])
            seen.update(new)

    def closes_cycle(self, path: str, module: str) -> bool:
        return module not in self.loaded_by(path) and path in self.closure(module)

    def claim(self, path: str, module: str) -> bool:
        """Whether the file may load the module. If so it counts as done, so that no two fixes make a cycle."""
        if self.closes_cycle(path, module):
            return False
        self.loaded_by(path).append(module)
        return True


@per_pass
def modules_of(context: Context) -> Modules:
    return Modules(context)


def _files_for(base: str) -> Iterator[str]:
    stem, suffix = posixpath.splitext(base)
    yield from (stem + ending for ending in COMPILED_FROM.get(suffix, ()))
    yield base
    yield from (name + ending for name in (base, posixpath.join(base, "index")) for ending in ENDINGS)


def wildcard(pattern: str, text: str) -> str | None:
    """What the pattern's `*` stands for, where it matches."""
    head, star, tail = pattern.partition("*")
    fits = text.startswith(head) and text.endswith(tail) if star else text == pattern
    return text[len(head) : len(text) - len(tail)] if fits else None


def stem_of(path: str) -> str:
    """The name by which a module is imported."""
    folder, name = posixpath.split(EXTENSION.sub("", path))
    return posixpath.basename(folder) if name == "index" else name


def is_test(path: str) -> bool:
    return bool(TEST.search(path))


def closeness(path: str, other: str) -> int:
    """How many folders two files share."""
    return len(posixpath.commonprefix([path.split("/")[:-1], other.split("/")[:-1]]))
