"""Who may import whom. It errs towards too many importers, as one left out would keep a stale result.

A file *wants* keys, one for each module that its imports might mean, and *offers* the keys by which it might be meant.
"""

import os
import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Literal, NamedTuple
from weakref import WeakKeyDictionary

from clinic.code.projects import installed, json_ids, node_packages, package_name, ts_projects
from clinic.code.tsconfig import TsConfig, join
from clinic.languages import COMPONENTS, PYTHON, SCRIPTS, Language
from clinic.source import Source
from clinic.workspace.snapshot import Snapshot
from clinic.workspace.workspace import Workspace

ANYTHING = "*"
PYTHON_ORIGIN = re.compile(r"from(?:[ \t]|\\\n)*([\w.]+)(?:[ \t]|\\\n)*\Z")
PYTHON_NAMES = re.compile(r"[ \t]*(?:\((?:#.*+|[^)#])*+|(?:\\\n|[^\n;#])*+)")
SPECIFIER = re.compile(r"""(?:from|import|require|module|path\s*=)(?:\s|\(|/\*.*?\*/)*["'`]([^"'`\n]+)["'`]""")
EXTENSION = re.compile(r"(\.d)?\.[cm]?[jt]sx?$")
CLAUSE = re.compile(
    r"""(import|export)\b((?:\s+type\b(?!\s*,|\s+from))?\s*+(?:[\w$]+\s*,?\s*)?(?:\*\s*(?:as\s+[\w$]+)?|\{(?:[\s\w$,]|//.*+|/\*(?s:.*?)\*/)*+})?)"""
    r"""\s*\bfrom\s*["']([^"'\n]+)["']"""
)

# For each version of a file, the settings under which its keys were worked out, and the keys.
_wants: WeakKeyDictionary[Source, tuple[object, set[str]]] = WeakKeyDictionary()


class Hold(NamedTuple):
    """A way of importing that does not spell out the names which it depends on."""

    kind: Literal["module", "default", "star", "unknown"]
    name: str = ""  # What the importer calls the module, or its default export.
    passes_on: bool = False  # It is exported again.


def import_graph(workspace: Workspace, snapshot: Snapshot, language: Language) -> "Graph":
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
                _wants[source] = known = settings, set(self.keys(source))
            for key in known[1]:
                self.wanting[key].append(source.path)
        self._add_generated()

    def text(self, path: str) -> str:
        return self._snapshot.text(path) if path in self._snapshot.files else self.generated[path].text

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
        unread = set(self._workspace.surroundings(self.suffixes)) - self._snapshot.files.keys()
        while used := set(filter(self._is_used, unread)):
            unread -= used
            for path in used:
                with suppress(OSError):
                    self.generated[path] = source = Source(path, (self._workspace.root / path).read_bytes())
                    for key in self.keys(source):
                        self.wanting[key].append(path)

    def _is_used(self, path: str) -> bool:
        return any(key in self.wanting for key in self._offers(path) if not key.endswith("/"))

    def keys(self, source: Source) -> Iterator[str]:
        raise NotImplementedError

    def _offers(self, path: str) -> Iterator[str]:
        raise NotImplementedError

    def _holds(self, importer: str, keys: set[str]) -> Iterator[Hold]:
        """How it holds the module that offers these keys."""
        raise NotImplementedError


class PythonGraph(Graph):
    suffixes = PYTHON

    def keys(self, source: Source) -> Iterator[str]:
        return iter(python_keys(source))

    def _holds(self, importer: str, keys: set[str]) -> Iterator[Hold]:
        return (hold for key, hold in _python_imports(importer, self.text(importer)) if hold and key in keys)

    def _offers(self, path: str) -> Iterator[str]:
        """Any folder may be an import root."""
        parts = path.rpartition(".")[0].removesuffix("__init__").strip("/").split("/")
        yield "/" + "/".join(parts)
        yield from (".".join(parts[start:]) for start in range(len(parts)))


def python_keys(source: Source) -> set[str]:
    return {key for key, _ in _python_imports(source.path, source.text)}


@lru_cache(maxsize=4096)
def _python_imports(path: str, text: str) -> list[tuple[str, Hold | None]]:
    """An absolute import wants a dotted name, and a relative one a path. Importing `a.b` also binds `a`."""
    found: list[tuple[str, Hold | None]] = []
    for origin, names in _python_statements(text):
        module = origin.lstrip(".")
        level = len(origin) - len(module)
        base = "/" + join(path, "/".join([".."] * level + module.split("."))) if level else origin
        found += [(base, Hold("star") if "*" in names else None)] if origin else []
        for name, alias in re.findall(r"([\w.]+)(?:\s+as\s+(\w+))?", names):
            if origin:
                found.append((posixpath.join(base, name) if level else f"{base}.{name}", Hold("module", alias or name)))
            else:
                parts = name.split(".")
                found += [(".".join(parts[: n + 1]), Hold("module", part)) for n, part in enumerate(parts)]
                found += [(name, Hold("module", alias))] if alias else []
    return found


def _python_statements(text: str) -> Iterator[tuple[str, str]]:
    """The origin and the names of all that looks like an import. Finding the keyword first is many times faster."""
    for keyword in re.finditer(r"import\b", text):
        start = text.rfind("\n", 0, keyword.start()) + 1
        while text[start - 2 : start] == "\\\n":
            start = text.rfind("\n", 0, start - 1) + 1
        origin = PYTHON_ORIGIN.search(text, start, keyword.start())
        if names := PYTHON_NAMES.match(text, keyword.end()):
            yield origin[1] if origin else "", re.sub(r"#.*|\\", "", names[0])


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
        super().__init__(workspace, snapshot, hash(repr((snapshot.derived(json_ids), workspace.packages()))))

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

    def keys(self, source: Source) -> Iterator[str]:
        return (key for name in set(SPECIFIER.findall(source.text)) for key in self.keys_of(source.path, name))

    def _holds(self, importer: str, keys: set[str]) -> Iterator[Hold]:
        for specifier, hold in _script_holds(self.text(importer)):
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


@lru_cache(maxsize=4096)
def _script_holds(text: str) -> list[tuple[str, Hold]]:
    """By specifier. One that is not in a plain `import … from` or `export … from` is held in an unknown way."""
    clauses = CLAUSE.findall(text)
    others = Counter(SPECIFIER.findall(text)) - Counter(specifier for _, _, specifier in clauses)
    found = [(specifier, Hold("unknown")) for specifier in others]
    for keyword, clause, specifier in clauses:
        names = re.sub(r"//.*|/\*(?s:.*?)\*/", " ", clause)
        holds = [
            Hold("module", name) if name else Hold("star") for name in re.findall(r"\*(?:\s*as\s+([\w$]+))?", names)
        ]
        holds += [Hold("default", name or "default") for name in re.findall(r"\bdefault\b(?:\s+as\s+([\w$]+))?", names)]
        holds += [Hold("default", name) for name in re.findall(r"^\s*(?:type\s+)?([\w$]+)\s*(?:,|$)", names)]
        found += [(specifier, hold._replace(passes_on=keyword == "export")) for hold in holds]
    return found


def _aliased(config: TsConfig, specifier: str) -> Iterator[str]:
    for pattern, targets in config.aliases.items():
        head, star, tail = pattern.partition("*")
        if specifier == pattern or (star and specifier.startswith(head) and specifier.endswith(tail)):
            yield from (target.replace("*", specifier[len(head) : len(specifier) - len(tail)]) for target in targets)


def _links(workspace: Workspace) -> list[tuple[str, str]]:
    root = workspace.root
    return [(link, workspace.relative(os.path.realpath(root / link), root)) for link in workspace.listing.links]
