"""Which files a change can affect. It errs towards too many: a file left out would keep a stale result.

A file *wants* keys, one for each module that its imports might mean, and *offers* the keys by which it might be meant.
"""

import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Literal

from clinic.code.projects import node_packages, package_name, ts_projects
from clinic.code.tsconfig import TsConfig, join
from clinic.errors import ClinicError
from clinic.languages import COMPONENTS, JAVASCRIPT, PYTHON, SCRIPTS, Language
from clinic.source import Source
from clinic.workspace.snapshot import Snapshot, differing
from clinic.workspace.workspace import Workspace

SUFFIXES: dict[Language, tuple[str, ...]] = {"python": PYTHON, "typescript": (*SCRIPTS, *COMPONENTS, ".json")}
ANYTHING = "*"
PYTHON_IMPORT = re.compile(
    r"(?:from(?:[ \t]|\\\n)*([\w.]+)(?:[ \t]|\\\n)*)?import\b[ \t]*(\([^)]*\)|(?:\\\n|[^\n;#])*)"
)
SPECIFIER = re.compile(r"""(?:from|import|require|module|path\s*=)(?:\s|\(|/\*.*?\*/)*["'`]([^"'`\n]+)["'`]""")
EXTENSION = re.compile(r"(\.d)?\.[cm]?[jt]sx?$")
MODULE = re.compile(r"^(?:import\s+[\w{*'\"]|export\s)", re.MULTILINE)
WHOLE_MODULE = re.compile(r"\*\s*as\s|\b(?:import|require)\s*\(")
GLOBAL = re.compile(r"\bdeclare\s+(?:global|module)\b|\bexport\s+as\s+namespace\b|^///", re.MULTILINE)


class Reach:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._imports: dict[tuple[str, str], frozenset[str]] = {}

    def affected(self, old: Mapping[str, str], snapshot: Snapshot, language: Language) -> set[str]:
        """The paths whose findings may differ between a snapshot and the one that had the `old` files."""
        changed = {path for path in differing(old, snapshot.files) if path.endswith(SUFFIXES[language])}
        if len(changed) > max(200, len(snapshot.files) // 2):
            return {*snapshot.files, *changed}
        before = self._earlier(snapshot, {path: old[path] for path in changed if path in old})
        spreads = {path: _spread(before.get(path), snapshot, language) for path in changed}
        spreading = {path for path in changed if spreads[path] == "anywhere"}
        if language == "python":  # A package exists, and has its submodules, through the files below it.
            moved = [path for path in changed if path not in old or path not in snapshot.files]
            spreading |= {f"{folder}/__init__.py" for path in moved for folder in _packages_made(path, old, snapshot)}
        elif self._is_global({path for path in changed if spreads[path] != "nowhere"}, old, before, snapshot):
            return {*snapshot.files, *changed}
        else:
            near = self._importers(snapshot, {path for path in changed if spreads[path] == "namespaces"}, language)
            spreading |= {path for path in near if WHOLE_MODULE.search(snapshot.text(path))}
        return changed | spreading | self._importers(snapshot, spreading, language)

    def _earlier(self, snapshot: Snapshot, files: dict[str, str]) -> dict[str, Source]:
        """Empty where an old content was never committed and is gone."""
        earlier = snapshot.sibling(files)
        try:
            earlier.load(files)
        except ClinicError:
            return {}
        return {path: earlier.source(path) for path in files}

    def _is_global(self, paths: set[str], old: Mapping[str, str], before: dict[str, Source], new: Snapshot) -> bool:
        """Scripts and augmentations reach files that do not import them, and so does what a new import drags in."""
        projects = ts_projects(self._workspace, new)
        for path in (path for path in paths if not path.endswith(".json")):
            config = projects.nearest(path)
            if not config:
                continue
            if path in old and path not in before:
                return True
            texts = [*([before[path].text] if path in before else []), *([new.text(path)] if path in new.files else [])]
            forced = config.options.get("moduleDetection") == "force" and ".d." not in path
            if any(GLOBAL.search(text) or not (forced or MODULE.search(text)) for text in texts):
                return True
            specifiers = [set(SPECIFIER.findall(text)) for text in (*texts, "")]
            if any(self._alters_program(new, path, name, paths) for name in specifiers[0] ^ specifiers[1]):
                return True
        return False

    def _alters_program(self, snapshot: Snapshot, path: str, specifier: str, changed: set[str]) -> bool:
        """Whether this import alone may bring a package, or a file that no config includes, into the program."""
        projects, graph = ts_projects(self._workspace, snapshot), self._graph(snapshot, "typescript")
        owner = projects.nearest(path)
        keys = set(self._script_keys(snapshot, path, specifier, owner))
        others = (other for key in keys for other in graph.get(key, ()) if other not in changed)
        if owner and any(owner.includes(other) for other in others):
            return False
        endings = [f"{index}{suffix}" for index in ("", "/index") for suffix in (*SCRIPTS, ".d.ts")]
        targets = [key + ending for key in keys for ending in endings if key + ending in snapshot.files]
        if targets:
            return not (owner and all(owner.includes(target) or target.endswith(JAVASCRIPT) for target in targets))
        return not specifier.startswith(".")

    def _importers(self, snapshot: Snapshot, paths: set[str], language: Language) -> set[str]:
        if not paths:
            return set()
        graph, links = self._graph(snapshot, language), self._workspace.once(_links)
        offers = _python_offers if language == "python" else _script_offers
        found: set[str] = set()
        waiting, asked = list(paths), set[str]()
        while waiting:
            path = waiting.pop()
            names = [path, *(link + path[len(real) :] for link, real in links if f"{path}/".startswith(f"{real}/"))]
            for key in {ANYTHING, *(key for name in names for key in offers(name))} - asked:
                asked.add(key)
                waiting += (new := set(graph.get(key, ())) - found)
                found |= new
        return found

    def _graph(self, snapshot: Snapshot, language: Language) -> dict[str, list[str]]:
        return snapshot.derived(self._python_graph if language == "python" else self._script_graph)

    def _python_graph(self, snapshot: Snapshot) -> dict[str, list[str]]:
        return _reverse(self._scanned(snapshot, PYTHON))

    def _script_graph(self, snapshot: Snapshot) -> dict[str, list[str]]:
        projects = ts_projects(self._workspace, snapshot)
        return _reverse(
            (path, {key for name in names for key in self._script_keys(snapshot, path, name, projects.nearest(path))})
            for path, names in self._scanned(snapshot, SCRIPTS + COMPONENTS)
        )

    def _scanned(self, snapshot: Snapshot, suffixes: tuple[str, ...]) -> list[tuple[str, frozenset[str]]]:
        files = [item for item in snapshot.files.items() if item[0].endswith(suffixes)]
        unread = [path for path, id in files if (path, id) not in self._imports]
        snapshot.load(unread)
        for path in unread:
            text = snapshot.text(path)
            found = _python_keys(path, text) if path.endswith(PYTHON) else SPECIFIER.findall(text)
            self._imports[path, snapshot.files[path]] = frozenset(found)
        return [(item[0], self._imports[item]) for item in files]

    def _script_keys(self, snapshot: Snapshot, path: str, specifier: str, config: TsConfig | None) -> Iterator[str]:
        name = EXTENSION.sub("", specifier)
        if name.startswith("#") or (config and config.options.keys() & {"rootDirs", "moduleSuffixes"}):
            yield ANYTHING
        if name.startswith("."):
            yield (target := join(posixpath.dirname(path), name))
            if target in snapshot.derived(node_packages):
                yield f"{target}/"
            return
        yield specifier
        for pattern, targets in config.aliases.items() if config else ():
            head, star, tail = pattern.partition("*")
            if specifier == pattern or (star and specifier.startswith(head) and specifier.endswith(tail)):
                middle = specifier[len(head) : len(specifier) - len(tail)]
                yield from (EXTENSION.sub("", target.replace("*", middle)) for target in targets)
        yield from (f"{folder}/" for folder in snapshot.derived(_package_folders).get(package_name(specifier), ()))


def _spread(old: Source | None, snapshot: Snapshot, language: Language) -> Literal["nowhere", "namespaces", "anywhere"]:
    """A new name that no other file mentions can matter only to code that takes the module as one object."""
    if old is None or old.path not in snapshot.files:
        return "anywhere"
    from clinic.code.surface import additions, surface

    before, after = surface(old.path, old.text), surface(old.path, snapshot.text(old.path))
    if before == after:
        return "nowhere"
    names = [name.encode() for name in additions(before, after) or ()]
    others = (path for path in snapshot.files if path != old.path and path.endswith(SUFFIXES[language]))
    if not 0 < len(names) < 20 or any(name in data for data in snapshot.read_all(others).values() for name in names):
        return "anywhere"
    return "namespaces"


def _packages_made(path: str, old: Mapping[str, str], snapshot: Snapshot) -> Iterator[str]:
    """The folder of a file that came or went, and those above it that came or went with it."""
    without = snapshot.files if path in old else old
    while folder := posixpath.dirname(path):
        yield folder
        if any(other.startswith(f"{folder}/") for other in without):
            return
        path = folder


def _reverse(wants: Iterable[tuple[str, Collection[str]]]) -> dict[str, list[str]]:
    graph = defaultdict(list)
    for path, keys in wants:
        for key in keys:
            graph[key].append(path)
    return graph


def _links(workspace: Workspace) -> list[tuple[str, str]]:
    root = workspace.root
    return [(link, workspace.relative(os.path.realpath(root / link), root)) for link in workspace.listing.links]


def _package_folders(snapshot: Snapshot) -> dict[str, list[str]]:
    return _reverse((folder, [str(table.get("name"))]) for folder, table in snapshot.derived(node_packages).items())


def _script_offers(path: str) -> Iterator[str]:
    stem = EXTENSION.sub("", path)
    yield from (stem, posixpath.dirname(stem) if posixpath.basename(stem) == "index" else stem)
    while path:
        path = posixpath.dirname(path)
        yield f"{path}/"


def _python_keys(path: str, text: str) -> Iterator[str]:
    """An absolute import wants a dotted name, and a relative one a path. Importing `a.b` also binds `a`."""
    for source, names in PYTHON_IMPORT.findall(re.sub(r"#.*", "", text) if "(" in text else text):
        imported = re.findall(r"[\w.]+", names)
        module = source.lstrip(".")
        if level := len(source) - len(module):
            folder = "/" + join(path, "/".join([".."] * level + module.split(".")))
            yield from (folder, *(posixpath.join(folder, name) for name in imported))
        elif source:
            yield from (source, *(f"{source}.{name}" for name in imported))
        else:
            yield from (name.rsplit(".", up)[0] for name in imported for up in range(name.count(".") + 1))


def _python_offers(path: str) -> Iterator[str]:
    """Any folder may be an import root."""
    parts = path.rpartition(".")[0].removesuffix("__init__").strip("/").split("/")
    yield "/" + "/".join(parts)
    yield from (".".join(parts[start:]) for start in range(len(parts)))
