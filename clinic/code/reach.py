"""Which files' findings a change can affect."""

import posixpath
from collections.abc import Callable, Iterator, Mapping, Sequence

from clinic.code.graph import ScriptGraph, import_graph
from clinic.code.imports import imported
from clinic.code.programs import Programs
from clinic.errors import ClinicError
from clinic.languages import COMPONENTS, PYTHON, SCRIPTS, Language
from clinic.source import Source
from clinic.workspace.snapshot import Snapshot, differing
from clinic.workspace.workspace import Workspace

SUFFIXES: dict[Language, tuple[str, ...]] = {"python": PYTHON, "typescript": (*SCRIPTS, *COMPONENTS, ".json")}
MANIFESTS = ("package.json", "package-lock.json")  # These count as settings.
Oracle = Callable[[Sequence[Source], Snapshot], bool] | None  # See `Inferring`.


def affected(
    workspace: Workspace, old: Mapping[str, str], snapshot: Snapshot, language: Language, keeps_types: Oracle = None
) -> frozenset[str]:
    """The paths whose findings may differ between a snapshot and the one that had the `old` files."""
    paths = (path for path in differing(old, snapshot.files) if path.endswith(SUFFIXES[language]))
    changed = frozenset((path, old.get(path)) for path in paths if not path.endswith(MANIFESTS))
    if len(changed) > max(200, len(snapshot.files) // 2):
        return frozenset({*snapshot.files, *dict(changed)})
    return workspace.once(_affected, changed, snapshot, language, keeps_types) if changed else frozenset()


def _affected(
    workspace: Workspace,
    old_ids: frozenset[tuple[str, str | None]],
    snapshot: Snapshot,
    language: Language,
    keeps_types: Oracle,
) -> frozenset[str]:
    from clinic.code.spread import Spread, change_in

    changed, old = frozenset(dict(old_ids)), {path: id for path, id in old_ids if id}
    before = _earlier(snapshot, old)
    # Parsing a file costs about as much as checking it, so it is worth doing for only a share of them.
    size = len(snapshot.ending(SUFFIXES[language]))
    few = len(changed) <= 5 + size // 3
    edited = {path: snapshot.source(path) for path in before if few and path in snapshot.files}
    changes = {path: change_in(before[path], edited[path]) if path in edited else None for path in changed}
    changes = {path: change for path, change in changes.items() if change is None or change}
    rewired = {path for path in edited if imported(before[path]) != imported(edited[path])}
    if language == "python":  # An import loads a submodule for other files too, and a package is made by its files.
        loaders = (path for path in rewired if "__init__" in path or imported(before[path]) - imported(edited[path]))
        added, removed = changed - old.keys(), changed - snapshot.files.keys()
        changes |= dict.fromkeys([*loaders, *_packages_touched(snapshot, added, removed)])
        rewired = set()
    if not (changes or rewired):
        return changed
    graph = import_graph(workspace, snapshot, language)

    def reached(budget: int) -> set[str]:
        spread, seen = Spread(graph, budget), rewired.union(changes)
        for path, change in changes.items():
            spread.send(path, change)
        spread.follow()
        if isinstance(graph, ScriptGraph):
            programs = Programs(workspace, snapshot, graph, changed)
            altered = len(before) < len(old) or any(programs.is_altered(path, before.get(path)) for path in seen)
            if altered or any(programs.is_global(path, graph.source(path).text) for path in spread.reached - seen):
                return programs.holding(seen)
        return spread.reached

    # Asking the analyzer costs a check of the edited files, so first see whether there is much to gain.
    if keeps_types and not rewired and changes.keys() <= edited.keys():
        if len(near := reached(0)) <= 2 * len(changes):
            return changed | near
        if keeps_types([before[path] for path in sorted(changes)], snapshot):
            return changed
    return changed | reached(5 + size // 10)


def _earlier(snapshot: Snapshot, files: dict[str, str]) -> dict[str, Source]:
    """Empty where an old content was never committed and is gone."""
    earlier = snapshot.sibling(files)
    try:
        earlier.load(files)
    except ClinicError:
        return {}
    return {path: earlier.source(path) for path in files}


def _packages_touched(snapshot: Snapshot, added: frozenset[str], removed: frozenset[str]) -> Iterator[str]:
    """The package of each file that came or went, and those above it that came or went with it."""
    for path in added | removed:
        while path := posixpath.dirname(path):
            yield f"{path}/__init__.py"
            if any(other.startswith(f"{path}/") and other not in added for other in snapshot.files):
                break
