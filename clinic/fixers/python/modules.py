"""The modules that a file can import, and what their names lead to.

A module's *key* is its path where the project holds it, and its dotted name where it does not.
"""

import posixpath
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from clinic.analyzers.python.roots import import_roots, project_folders
from clinic.code.projects import oldest_python
from clinic.code.search import PythonText
from clinic.fixers.memo import per_pass
from clinic.fixers.protocol import Context
from clinic.fixers.python.library import Library, is_standard
from clinic.fixers.python.outline import Import, Outline, Shape, outline
from clinic.fixers.python.paths import is_package, stem
from clinic.source import Source
from clinic.workspace.snapshot import Snapshot
from clinic.workspace.workspace import Workspace

ENDINGS = ("/__init__.py", ".py", "/__init__.pyi", ".pyi")
TEST = re.compile(r"(^|/)(tests?/|test_[^/]*$|[^/]*_tests?\.py$|tests\.py$|conftest\.py$)")


@dataclass(frozen=True)
class Target:
    """Where a name is defined, past any re-export. `name` is None for a module itself."""

    module: str
    name: str | None
    shape: Shape


def modules_for(context: Context, path: str) -> Modules:
    folders = context.snapshot.from_paths(project_folders)
    return _modules(context, max((folder for folder in folders if path.startswith(f"{folder}/")), key=len, default=""))


@per_pass
def _modules(context: Context, folder: str) -> Modules:
    return Modules(context, folder)


@per_pass
def _last_commit(context: Context) -> Snapshot:
    head = context.workspace.head
    head.load(path for path in context.findings if path in head.files)  # With one call to git.
    return head


def _library(_: Workspace, sites: tuple[Path, ...]) -> Library:
    return Library(sites)


def _recent_changes(workspace: Workspace, path: str) -> str:
    return workspace.git.recent_changes(path)


class Modules:
    """As the files of one project folder see them."""

    def __init__(self, context: Context, folder: str) -> None:
        roots = import_roots(context.workspace, context.snapshot, folder)
        self.snapshot, self.files, self._context = context.snapshot, context.snapshot.files, context
        self.library = context.workspace.once(_library, roots.outside)
        self.oldest = oldest_python(context.snapshot, folder) or roots.interpreter.version[1]
        self._roots = sorted(roots.own, key=len, reverse=True)
        self.script_folders = roots.scripts
        self._keys: dict[tuple[str, str], str] = {}
        self._members: dict[tuple[str, str], Target | None] = {}
        self._loads: dict[str, list[str]] = {}

    @property
    def search(self) -> PythonText:
        return self.snapshot.derived(PythonText)

    def lately_defined(self, path: str, name: str) -> bool:
        """Whether the file defined the name in the last commit, or one of those just before took it out."""
        if not (earlier := self.committed(path)):
            return False
        workspace, removed = self._context.workspace, rf"(?m)^-((async )?def |class ){re.escape(name)}\b"
        return name in outline(earlier).definitions or bool(re.search(removed, workspace.once(_recent_changes, path)))

    def committed(self, path: str) -> Source | None:
        """The file as the last commit has it."""
        head = _last_commit(self._context)
        return head.source(path) if path in head.files else None

    def source(self, key: str) -> Source | None:
        if key in self.files:
            return self.snapshot.source(key)
        return None if key.startswith(".") else self.library.source(key)

    def outline(self, key: str) -> Outline:
        return outline(source) if (source := self.source(key)) else Outline()

    def at(self, where: str) -> str | None:
        """The project's module with this stem."""
        return next((path for end in ENDINGS if (path := (where + end).lstrip("/")) in self.files), None)

    def base(self, path: str) -> str:
        """The folder that holds the file's outermost package, or else the file."""
        folder = posixpath.dirname(path)
        while folder and f"{folder}/__init__.py" in self.files:
            folder = posixpath.dirname(folder)
        return folder

    def resolve(self, importer: str, written: str) -> str:
        """The key of a module as an import statement spells it. One that is not found keeps that spelling."""
        if (importer, written) not in self._keys:
            self._keys[importer, written] = self._resolve(importer, written)
        return self._keys[importer, written]

    def _resolve(self, importer: str, written: str) -> str:
        name = written.lstrip(".")
        level, parts = len(written) - len(name), name.split(".") if name else []
        if importer not in self.files:
            inside = (source := self.source(importer)) is not None and is_package(source.path)
            above = importer.split(".")
            return ".".join([*above[: max(len(above) - level + inside, 0)], *parts]) if level else written
        if level:
            return self.at("/".join([*importer.split("/")[:-level], *parts])) or written
        roots = () if is_standard(name) else (*self._roots, self.base(importer))
        return next(filter(None, (self.at(posixpath.join(root, *parts)) for root in roots)), written)

    def dotted(self, importer: str, key: str) -> str:
        """The absolute name by which a file can import a module."""
        if key not in self.files:
            return key
        base = self.base(key)
        if base not in self._roots and (base != self.base(importer) or self._is_namespace(importer, base)):
            base = next(root for root in (*self._roots, "") if not root or key.startswith(f"{root}/"))
        return stem(key)[len(base) :].strip("/").replace("/", ".")

    def _is_namespace(self, importer: str, folder: str) -> bool:
        """Whether a folder without `__init__.py` is imported as a package, rather than run as scripts."""
        last = posixpath.basename(folder)
        written = (one.module for one in self.outline(importer).imports)
        return any(module.startswith(".") or last in module.split(".") for module in written)

    def may_import(self, importer: str, key: str) -> bool:
        """Scripts are not for importing, and only tests import from tests."""
        if key not in self.files:
            return not key.startswith(".")
        spellable = all(map(str.isidentifier, self.dotted(importer, key).split(".")))
        script = stem(key).rpartition("/")[2] in ("conftest", "__main__", "setup")
        return spellable and not script and (bool(TEST.search(importer)) or not TEST.search(key))

    def is_own(self, importer: str, written: str) -> bool:
        """Whether an import leads into the project, even if the module is not there."""
        return written.startswith(".") or any(
            self.resolve(importer, name) in self.files for name in (written, written.partition(".")[0])
        )

    def target(self, importer: str, one: Import, seen: frozenset[tuple[str, str]] = frozenset()) -> Target | None:
        """What an import binds. None where its module is known to lack the name."""
        if not one.name:
            return Target(self.resolve(importer, one.module if one.alias else one.bound), None, "module")
        key = self.resolve(importer, one.module)
        if key not in self.files and (inner := self.submodule(importer, one)):
            return Target(inner, None, "module")
        return self._member(key, one.name, seen)

    def submodule(self, importer: str, one: Import) -> str | None:
        """The project's module that `from package import name` loads."""
        key = self.resolve(importer, f"{one.module}{'.' * (one.module[-1] != '.')}{one.name}")
        return key if one.name and key in self.files else None

    def member(self, key: str, name: str) -> Target | None:
        if (key, name) not in self._members:
            self._members[key, name] = self._member(key, name, frozenset())
        return self._members[key, name]

    def _member(self, key: str, name: str, seen: frozenset[tuple[str, str]]) -> Target | None:
        if not (source := self.source(key)):
            return Target(key, name, "unknown")
        own = outline(source) if name in source.text or "import *" in source.text else Outline()
        if (key, name) not in seen:
            if name in own.definitions:
                return Target(key, name, own.definitions[name].shape)
            for one in (one for one in own.imports if one.bound in (name, "*") and not one.is_local):
                starred = one.name == "*"
                found = self.target(key, Import(one.module, name) if starred else one, seen | {(key, name)})
                if found and not (starred and found.shape == "unknown"):
                    return found
        inner = self.at(f"{stem(key)}/{name}") if key in self.files else f"{key}.{name}"
        if is_package(source.path) and inner and self.source(inner):
            return Target(inner, None, "module")
        return Target(key, name, "unknown") if name in own.listed or "\ndef __getattr__" in source.text else None

    def loaded_by(self, importer: str, one: Import) -> Iterator[str]:
        """The project's files that an import runs, but for the packages that the importer lies in."""
        key = self.submodule(importer, one) or self.resolve(importer, one.module)
        if key in self.files:
            yield key
            yield from (
                package
                for package in self.snapshot.above(key, "__init__.py")
                if not importer.startswith(package.removesuffix("__init__.py"))
            )

    def reached(self, paths: Iterable[str], without: Iterable[str] = ()) -> Iterator[str]:
        """These files, and those that run when they are imported."""
        found = list(dict.fromkeys(paths))
        known = {*found, *without}
        for path in found:
            yield path
            if path not in self._loads:
                running = (one for one in self.outline(path).imports if not (one.is_local or one.is_typing_only))
                self._loads[path] = sorted({key for one in running for key in self.loaded_by(path, one)})
            found += (new := [key for key in self._loads[path] if key not in known])
            known.update(new)
