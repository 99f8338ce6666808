"""Which files' findings a change can affect."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from typing import Literal

from clinic.code.graph import SPECIFIER, ScriptGraph, import_graph
from clinic.code.projects import ts_projects
from clinic.code.tsconfig import TsProjects
from clinic.errors import ClinicError
from clinic.languages import COMPONENTS, JAVASCRIPT, PYTHON, SCRIPTS, Language
from clinic.source import Source
from clinic.workspace.snapshot import Snapshot, differing
from clinic.workspace.workspace import Workspace

SUFFIXES: dict[Language, tuple[str, ...]] = {"python": PYTHON, "typescript": (*SCRIPTS, *COMPONENTS, ".json")}
MANIFESTS = ("package.json", "package-lock.json")  # These count as settings.
MODULE = re.compile(r"^(?:import\s+[\w{*'\"]|export\s)", re.MULTILINE)
WHOLE_MODULE = re.compile(r"\*\s*as\s|\b(?:import|require)\s*\(")
GLOBAL = re.compile(r"declare\s+(?:global|module)\b|export\s+as\s+namespace\b")
REFERENCE = re.compile(r"///\s*<reference[^>]*>")
Spread = Literal["nowhere", "namespaces", "anywhere"]


def affected(workspace: Workspace, old: Mapping[str, str], snapshot: Snapshot, language: Language) -> set[str]:
    """The paths whose findings may differ between a snapshot and the one that had the `old` files."""
    changed = {path for path in differing(old, snapshot.files) if path.endswith(SUFFIXES[language])}
    changed = {path for path in changed if not path.endswith(MANIFESTS)}
    if len(changed) > max(200, len(snapshot.files) // 2):
        return {*snapshot.files, *changed}
    before = _earlier(snapshot, {path: old[path] for path in changed if path in old})
    spreads: dict[str, Spread] = {}
    for path in sorted(changed):
        if path not in spreads:
            spreads[path] = _spread(before.get(path), snapshot, language)
            if spreads[path] == "anywhere":  # Its importers are reached in any case, and so are theirs.
                spreads |= dict.fromkeys(
                    import_graph(workspace, snapshot, language).importers([path]) & changed, "anywhere"
                )
    seen = {path for path in changed if spreads[path] != "nowhere"}
    spreading = {path for path in changed if spreads[path] == "anywhere"}
    if not (spreading if language == "python" else seen):
        return changed
    graph = import_graph(workspace, snapshot, language)
    if not isinstance(graph, ScriptGraph):  # A package exists, and has its submodules, through the files below it.
        moved = [path for path in changed if path not in old or path not in snapshot.files]
        spreading |= {f"{folder}/__init__.py" for path in moved for folder in _packages_made(path, old, snapshot)}
        return changed | graph.importers(spreading)
    spreading |= {path for path in graph.importers(seen - spreading) if WHOLE_MODULE.search(graph.text(path))}
    reached = spreading | graph.importers(spreading)
    projects = ts_projects(workspace, snapshot)

    def is_global(path: str, text: str) -> bool:
        """Scripts and augmentations reach files that do not import them."""
        config = projects.nearest(path)
        forced = config and config.options.get("moduleDetection") == "force" and ".d." not in path
        checked = config and (config.options.get("allowJs") or not path.endswith(JAVASCRIPT))
        return bool(checked and path.endswith(SCRIPTS) and (GLOBAL.search(text) or not (forced or MODULE.search(text))))

    def drags_in(path: str, specifier: str) -> bool:
        """Whether this import alone may bring a package, or a file of no config or another, into the program."""
        owner, keys = projects.nearest(path), set(graph.keys_of(path, specifier))
        others = (other for key in keys for other in graph.wanting.get(key, ()) if other not in changed)
        if not owner or any(map(owner.includes, others)):
            return False
        endings = [f"{index}{suffix}" for index in ("", "/index") for suffix in (*SCRIPTS, ".d.ts")]
        targets = [
            key + end for key in keys for end in endings if key + end in snapshot.files or key + end in graph.generated
        ]
        return not all(map(owner.includes, targets)) if targets else not specifier.startswith(".")

    def alters_program(path: str) -> bool:
        if path in old and path not in before:
            return True
        texts = before[path].text if path in before else None, snapshot.text(path) if path in snapshot.files else None
        was, now = (text or "" for text in texts)
        imports = set(SPECIFIER.findall(was)) ^ set(SPECIFIER.findall(now))
        return (
            any(is_global(path, text) for text in texts if text is not None)
            or REFERENCE.findall(was) != REFERENCE.findall(now)
            or any(drags_in(path, specifier) for specifier in imports)
        )

    scripts = (path for path in seen if not path.endswith(".json"))
    if any(map(alters_program, scripts)) or any(is_global(path, graph.text(path)) for path in reached - seen):
        reached = _whole_programs(projects, snapshot, seen | graph.importers(seen))
        reached |= graph.importers(reached)
    return changed | reached


def _whole_programs(projects: TsProjects, snapshot: Snapshot, paths: set[str]) -> set[str]:
    """Every file of the projects whose programs may hold one of the paths, and every file without a project."""
    configs = [
        config
        for config in projects.configs.values()
        if "typeRoots" in config.options or "./" in str(config.options.get("types")) or any(map(config.includes, paths))
    ]
    scripts = (path for path in snapshot.files if path.endswith(SCRIPTS))
    return {path for path in scripts if not projects.owner(path) or any(config.includes(path) for config in configs)}


def _earlier(snapshot: Snapshot, files: dict[str, str]) -> dict[str, Source]:
    """Empty where an old content was never committed and is gone."""
    earlier = snapshot.sibling(files)
    try:
        earlier.load(files)
    except ClinicError:
        return {}
    return {path: earlier.source(path) for path in files}


def _spread(old: Source | None, snapshot: Snapshot, language: Language) -> Spread:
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
