"""Some changed files of one language, and the other files that their changes reach."""

import posixpath
from collections.abc import Callable, Iterator, Mapping, Sequence

from clinic.code.change import Change
from clinic.code.graph import Graph, ScriptGraph, import_graph
from clinic.code.imports import imported
from clinic.code.programs import Programs
from clinic.code.spread import Spread, change_in, only_adds
from clinic.errors import ClinicError
from clinic.languages import IMPORTABLE, Language
from clinic.source import Source
from clinic.workspace.snapshot import Snapshot
from clinic.workspace.workspace import Workspace


class Revision:
    """Parsing a file costs about as much as checking it, so only a share of the project's files is ever parsed."""

    def __init__(
        self, workspace: Workspace, old_ids: Mapping[str, str | None], snapshot: Snapshot, language: Language
    ) -> None:
        self._workspace, self._snapshot, self._language = workspace, snapshot, language
        self._changed, self._added = set(old_ids), {path for path, id in old_ids.items() if not id}
        self._size = len(snapshot.ending(IMPORTABLE[language]))
        self._before = _earlier(snapshot, {path: id for path, id in old_ids.items() if id})
        few = len(old_ids) <= 5 + self._size // 3
        self._edited = {path: snapshot.source(path) for path in self._before if few and path in snapshot.files}
        self._rewired = {path for path, new in self._edited.items() if imported(self._before[path]) != imported(new)}
        self._changes = self._named_changes()

    def reached(self, keeps_types: Callable[[Sequence[Source], Snapshot], bool] | None) -> set[str]:
        if not (self._changes or (self._rewired and self._language == "typescript")):
            return set()
        # Asking the analyzer costs a check of the edited files, so first see whether there is much to gain.
        if keeps_types and not self._rewired and self._changes.keys() <= self._edited.keys():
            if len(near := self._follow(0)) <= 2 * len(self._changes):
                return near
            if keeps_types([self._before[path] for path in sorted(self._changes)], self._snapshot):
                return set()
        return self._follow(5 + self._size // 10)

    @property
    def _graph(self) -> Graph:
        return import_graph(self._workspace, self._snapshot, self._language)

    def _named_changes(self) -> dict[str, Change | None]:
        """Of the files that others may see differently. None stands for a change that cannot be put in names."""
        changes: dict[str, Change | None] = dict.fromkeys(self._changed - self._edited.keys())
        if self._language == "python":
            changes |= dict.fromkeys(self._loaders())
        for path in sorted(self._edited, key=lambda path: len(self._edited[path].text)):
            if path not in changes and (change := change_in(self._before[path], self._edited[path])) != Change():
                changes[path] = change
                if change is None:  # Its importers are reached in any case, and so are theirs.
                    changes |= dict.fromkeys(self._graph.importers([path]) & self._changed)
        return changes

    def _loaders(self) -> Iterator[str]:
        """An import loads a submodule for other files too, and a package is made by the files below it."""
        for path in self._rewired:
            if "__init__" in path or imported(self._before[path]) - imported(self._edited[path]):
                yield path
        files = self._snapshot.files
        for path in self._added | (self._changed - files.keys()):
            while path := posixpath.dirname(path):
                yield f"{path}/__init__.py"
                if any(other.startswith(f"{path}/") and other not in self._added for other in files):
                    break

    def _follow(self, budget: int) -> set[str]:
        graph, changes, before = self._graph, self._changes, self._before
        # A Python module is used whole only to meet a protocol, which a new name cannot break.
        additions = self._language == "python" and all(
            path in before and only_adds(before[path], change) for path, change in changes.items()
        )
        spread, seen = Spread(graph, budget, wholes=not additions), self._rewired.union(changes)
        for path, change in changes.items():
            spread.send(path, change)
        spread.follow()
        if isinstance(graph, ScriptGraph):
            programs = Programs(self._workspace, self._snapshot, graph, self._changed)
            unread = self._changed - self._added - before.keys()
            altered = unread or any(programs.is_altered(path, before.get(path)) for path in seen)
            if altered or any(programs.is_global(path, graph.source(path).text) for path in spread.reached - seen):
                return programs.holding(seen)
        return spread.reached


def _earlier(snapshot: Snapshot, files: dict[str, str]) -> dict[str, Source]:
    """Empty where an old content was never committed and is gone."""
    earlier = snapshot.sibling(files)
    try:
        earlier.load(files)
    except ClinicError:
        return {}
    return {path: earlier.source(path) for path in files}
