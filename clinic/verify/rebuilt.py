"""Files whose findings cannot be shown to be old, because the base is checked against today's copy of what they use.

git holds neither a submodule's files nor ignored build output, so every snapshot sees them as they are on disk.
"""

import posixpath

from clinic.code.graph import import_graph
from clinic.code.reach import affected
from clinic.languages import IMPORTABLE, TYPESCRIPT
from clinic.workspace.snapshot import Snapshot, differing
from clinic.workspace.workspace import Workspace


def users_of_rebuilt_code(workspace: Workspace, base: Snapshot, snapshot: Snapshot) -> set[str]:
    users = _of_submodules(workspace, base, snapshot) | _of_built_packages(workspace, base, snapshot)
    return users & snapshot.files.keys()


def _of_submodules(workspace: Workspace, base: Snapshot, snapshot: Snapshot) -> set[str]:
    moved = tuple(f"{path}/" for path in differing(base.submodules, snapshot.submodules))
    users: set[str] = set()
    for language, suffixes in IMPORTABLE.items() if moved else ():
        if files := [path for path in workspace.extras.code(suffixes) if path.startswith(moved)]:
            users |= import_graph(workspace, snapshot, language).importers(files)
    return users


def _of_built_packages(workspace: Workspace, base: Snapshot, snapshot: Snapshot) -> set[str]:
    """Other packages that the change reaches, where they may be reading its package's `dist`."""

    def package(path: str) -> str:
        return posixpath.dirname(next(snapshot.above(path, "package.json"), ""))

    if len(snapshot.ending(("package.json",))) < 2:
        return set()
    edited = {package(path) for path in differing(base.files, snapshot.files) if path.endswith(TYPESCRIPT)} - {""}
    folders = tuple(f"{folder}/" for folder in edited)
    declarations = workspace.extras.code((".d.ts", ".d.mts", ".d.cts")) if edited else ()
    built = {package(path) for path in declarations if path.startswith(folders)} & edited
    reached = affected(workspace, base.files, snapshot, "typescript") if built else set()
    if all({package(path)} == built for path in reached):
        return set()
    importers = import_graph(workspace, snapshot, "typescript").importers
    return {path for folder in built for path in importers([f"{folder}/"]) & reached if package(path) != folder}
