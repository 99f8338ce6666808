"""Who may import whom. It errs towards too many importers, as one left out would keep a stale result.

A file *wants* keys, one for each module that its imports might mean, and *offers* the keys by which it might be meant.
"""

import os
import posixpath
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from weakref import WeakKeyDictionary

from clinic.code.imports import Hold, imported, python_imports, script_holds, submodules_used
from clinic.code.projects import installed, json_ids, node_packages, package_name, ts_projects
from clinic.code.tsconfig import TsConfig, join
from clinic.languages import COMPONENTS, PYTHON, SCRIPTS, Language
from clinic.source import Source
from clinic.workspace.snapshot import Snapshot
from clinic.workspace.workspace import Workspace

ANYTHING = "*"
STANDARD = {*sys.stdlib_module_names, "__main__"}
EXTENSION = re.compile(r"(\.d)?\.[cm]?[jt]sx?$")

# For each version of a file, the settings under which its keys were worked out, and the keys.
_wants: WeakKeyDictionary[Source, tuple[object, set[str]]] = WeakKeyDictionary()


def import_graph(workspace: Workspace, snapshot: Snapshot, language: Language) -> Graph:
    return workspace.once(PythonGraph if language == "python" else ScriptGraph, snapshot)


class Graph:
    suffixes: tuple[str, ...]

    def __init__(self, workspace: Workspace, snapshot: Snapshot, settings: object = None) -> None:
        self._workspace, self._snapshot = workspace, snapshot
        self.wanting: dict[str, list[str]] = defaultdict(list)
        self.generated: dict[str, Source] = {}
        self._offered: dict[str, set[str]] = {}
        paths = snapshot.ending(self.suffixes)
        snapshot.load(paths)
        for source in map(snapshot.source, paths):
            if not (known := _wants.get(source)) or known[0] != settings:
                _wants[source] = known = settings, set(self._keys(source))
            for key in known[1]:
                self.wanting[key].append(source.path)
        self._add_generated()

    def source(self, path: str) -> Source:
        return self._snapshot.source(path) if path in self._snapshot.files else self.generated[path]

    def importers(self, paths: Iterable[str]) -> set[str]:
        """At any distance."""
        found, asked, waiting = set[str](), set[str](), list(paths)
        while waiting:
            for key in self._names_for(waiting.pop()) - asked:
                asked.add(key)
                waiting += (new := set(self.wanting.get(key, ())) - found)
                found |= new
        return found

    def direct_importers(self, path: str) -> set[str]:
        return {importer for key in self._names_for(path) for importer in self.wanting.get(key, ())}

    def holders(self, path: str) -> Iterator[tuple[str, Hold]]:
        keys = self._names_for(path)
        for importer in self.direct_importers(path):
            yield from ((importer, hold) for hold in self._holds(importer, keys))

    def _names_for(self, path: str) -> set[str]:
        if path not in self._offered:
            links = self._workspace.once(_links)
            names = [path, *(link + path[len(real) :] for link, real in links if f"{path}/".startswith(f"{real}/"))]
            self._offered[path] = {ANYTHING, *(key for name in names for key in self._offers(name))}
        return self._offered[path]

    def _add_generated(self) -> None:
        """Files that git ignores pass an import on too. Only those in use are read."""
        unread = set(self._workspace.extras.code(self.suffixes)) - self._snapshot.files.keys()
        while used := set(filter(self._is_used, unread)):
            unread -= used
            for path in used:
                with suppress(OSError):
                    self.generated[path] = source = Source(path, (self._workspace.root / path).read_bytes())
                    for key in self._keys(source):
                        self.wanting[key].append(path)

    def _is_used(self, path: str) -> bool:
        return any(key in self.wanting for key in self._offers(path) if not key.endswith("/"))

    def _keys(self, source: Source) -> Iterator[str]:
        raise NotImplementedError

    def _offers(self, path: str) -> Iterator[str]:
        raise NotImplementedError

    def _holds(self, importer: str, keys: set[str]) -> Iterator[Hold]:
        """How it holds the module that offers these keys."""
        raise NotImplementedError


class PythonGraph(Graph):
    suffixes = PYTHON

    def __init__(self, workspace: Workspace, snapshot: Snapshot) -> None:
        self._folders = snapshot.from_paths(_python_folders)
        super().__init__(workspace, snapshot, hash(self._folders))

    def _keys(self, source: Source) -> Iterator[str]:
        yield from imported(source)
        yield from submodules_used(source, self._folders)

    def _holds(self, importer: str, keys: set[str]) -> Iterator[Hold]:
        return (hold for key, hold in python_imports(self.source(importer)) if hold and key in keys)

    def _offers(self, path: str) -> Iterator[str]:
        """Any folder may be an import root, but a package's `json.py` is not what `import json` means."""
        parts = path.rpartition(".")[0].removesuffix("__init__").strip("/").split("/")
        yield "/" + "/".join(parts)
        for start, top in enumerate(parts):
            packaged = start and "/".join([*parts[:start], "__init__.py"]) in self._snapshot.files
            if not (packaged and top in STANDARD):
                yield ".".join(parts[start:])


class ScriptGraph(Graph):
    """A key that ends in a slash stands for everything in a folder, as a package's entry points can be anywhere."""

    suffixes = SCRIPTS + COMPONENTS

    def __init__(self, workspace: Workspace, snapshot: Snapshot) -> None:
        self._projects, self._packages = ts_projects(workspace, snapshot), snapshot.derived(node_packages)
        configs = self._projects.configs.values()
        self._outputs = [
            (f"{c.options[k]}/", c.folder) for c in configs for k in c.options.keys() & {"outDir", "declarationDir"}
        ]
        self._resolved: dict[tuple[str, str], set[str]] = {}
        self._linked: dict[tuple[str, str], Path | None] = {}
        super().__init__(workspace, snapshot, hash(repr((snapshot.derived(json_ids), workspace.extras.packages))))

    def keys_of(self, path: str, specifier: str) -> Iterator[str]:
        config = self._projects.nearest(path)
        if specifier.startswith("#") or (config and config.options.keys() & {"rootDirs", "moduleSuffixes"}):
            yield ANYTHING
        if specifier.startswith("."):
            targets = [join(posixpath.dirname(path), specifier)]
        else:
            targets = list(_aliased(config, specifier)) if config else []
            yield specifier
            yield from (f"{folder}/" for folder in self._package_folders(path, package_name(specifier)))
        for target in targets:
            yield EXTENSION.sub("", target)
            yield from (f"{folder}/" for output, folder in self._outputs if f"{target}/".startswith(output))
            if target in self._packages:
                yield f"{target}/"

    def _package_folders(self, path: str, name: str) -> list[str]:
        """The workspace package that is linked under this name, and the file's own package if it is called so."""
        root, own = self._workspace.root, posixpath.dirname(next(self._snapshot.above(path, "package.json"), ""))
        if (own, name) not in self._linked:
            self._linked[own, name] = installed(root / own, name)
        target = self._linked[own, name]
        linked = "" if target == root else self._workspace.relative(str(target), root)
        folders = [own] if self._packages.get(own, {}).get("name") == name else []
        return [*folders, linked] if linked in self._packages else folders

    def _keys(self, source: Source) -> Iterator[str]:
        return (key for name in imported(source) for key in self.keys_of(source.path, name))

    def _holds(self, importer: str, keys: set[str]) -> Iterator[Hold]:
        for specifier, hold in script_holds(self.source(importer)):
            if (place := (importer, specifier)) not in self._resolved:
                self._resolved[place] = set(self.keys_of(*place))
            if self._resolved[place] & keys:
                yield hold

    def _offers(self, path: str) -> Iterator[str]:
        stem = EXTENSION.sub("", path)
        yield from (stem, posixpath.dirname(stem) if posixpath.basename(stem) == "index" else stem)
        while path:
            path = path.rpartition("/")[0]
            yield f"{path}/"

    def _is_used(self, path: str) -> bool:
        return super()._is_used(path) or (path.endswith(".d.ts") and self._projects.owner(path) is not None)


def _python_folders(snapshot: Snapshot) -> frozenset[str]:
    return frozenset(name for path in snapshot.ending(PYTHON) for name in path.split("/")[:-1])


def _aliased(config: TsConfig, specifier: str) -> Iterator[str]:
    for pattern, targets in config.aliases.items():
        head, star, tail = pattern.partition("*")
        if specifier == pattern or (star and specifier.startswith(head) and specifier.endswith(tail)):
            yield from (target.replace("*", specifier[len(head) : len(specifier) - len(tail)]) for target in targets)


def _links(workspace: Workspace) -> list[tuple[str, str]]:
    root = workspace.root
    return [(link, workspace.relative(os.path.realpath(root / link), root)) for link in workspace.listing.links]
