"""Changes that reach a whole TypeScript program, whatever its files import."""

import re
from collections.abc import Set

from clinic.code.graph import ScriptGraph
from clinic.code.imports import SPECIFIER
from clinic.code.projects import ts_projects
from clinic.languages import JAVASCRIPT, SCRIPTS
from clinic.source import Source
from clinic.workspace.snapshot import Snapshot
from clinic.workspace.workspace import Workspace

MODULE = re.compile(r"^(?:import\s+[\w{*'\"]|export\s)", re.MULTILINE)
GLOBAL = re.compile(r"declare\s+(?:global|module)\b|export\s+as\s+namespace\b")
REFERENCE = re.compile(r"///\s*<reference[^>]*>")
ENDINGS = [f"{index}{suffix}" for index in ("", "/index") for suffix in (*SCRIPTS, ".d.ts")]


class Programs:
    def __init__(self, workspace: Workspace, snapshot: Snapshot, graph: ScriptGraph, changed: Set[str]) -> None:
        self._snapshot, self._graph, self._changed = snapshot, graph, changed
        self._projects = ts_projects(workspace, snapshot)

    def is_global(self, path: str, text: str) -> bool:
        """Scripts and augmentations reach files that do not import them."""
        config = self._projects.nearest(path)
        forced = config and config.options.get("moduleDetection") == "force" and ".d." not in path
        checked = config and (config.options.get("allowJs") or not path.endswith(JAVASCRIPT))
        return bool(checked and path.endswith(SCRIPTS) and (GLOBAL.search(text) or not (forced or MODULE.search(text))))

    def is_altered(self, path: str, old: Source | None) -> bool:
        """Whether an edit to this file may change a program's globals, or which files it holds."""
        if path.endswith(".json"):
            return False
        new = self._snapshot.source(path) if path in self._snapshot.files else None
        was, now = (source.text if source else "" for source in (old, new))
        imports = set(SPECIFIER.findall(was)) ^ set(SPECIFIER.findall(now))
        return (
            any(self.is_global(path, source.text) for source in (old, new) if source)
            or REFERENCE.findall(was) != REFERENCE.findall(now)
            or any(self._drags_in(path, specifier) for specifier in imports)
        )

    def holding(self, paths: Set[str]) -> set[str]:
        """Every file of the programs that may hold one of the paths, every file of no project, and their importers."""
        held, projects = {*paths, *self._graph.importers(paths)}, self._projects
        configs = [
            config
            for config in projects.configs.values()
            if "typeRoots" in config.options
            or "./" in str(config.options.get("types"))
            or any(map(config.includes, held))
        ]
        scripts = self._snapshot.ending(SCRIPTS)
        files = {path for path in scripts if not projects.owner(path) or any(c.includes(path) for c in configs)}
        return files | self._graph.importers(files)

    def _drags_in(self, path: str, specifier: str) -> bool:
        """Whether this import alone may bring a package, or a file of no config or another, into the program."""
        graph = self._graph
        owner, keys = self._projects.nearest(path), set(graph.keys_of(path, specifier))
        others = (other for key in keys for other in graph.wanting.get(key, ()) if other not in self._changed)
        if not owner or any(map(owner.includes, others)):
            return False
        files = (key + ending for key in keys for ending in ENDINGS)
        targets = [file for file in files if file in self._snapshot.files or file in graph.generated]
        return not all(map(owner.includes, targets)) if targets else not specifier.startswith(".")
