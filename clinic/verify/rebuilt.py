"""Files whose findings cannot be shown to be old, because the base is checked against today's copy of what they use.

git holds neither a submodule's files nor ignored build output, so every snapshot sees them as they are on disk.
"""

import posixpath
import re

from clinic.code.graph import import_graph
from clinic.code.projects import ts_projects
from clinic.code.reach import affected
from clinic.code.tsconfig import TsConfig, TsProjects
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
    projects, users = ts_projects(workspace, snapshot), set()
    for folder in built:
        output = [path for path in declarations if package(path) == folder]
        owners = {path: projects.owner(path) for path in importers([f"{folder}/"]) & reached if package(path) != folder}
        configs = {config.path: config for config in owners.values() if config}
        direct = {name for name, config in configs.items() if _reads_sources(snapshot, projects, config, output)}
        users |= {path for path, config in owners.items() if not (config and config.path in direct)}
    return users


def _reads_sources(snapshot: Snapshot, projects: TsProjects, config: TsConfig, declarations: list[str]) -> bool:
    """The compiler's server reads a referenced project's sources in place of what that project emits."""
    if config.options.get("disableSourceOfProjectReferenceRedirect"):
        return False
    emitted: set[str] = set()
    for other in filter(None, map(projects.configs.get, config.references)):
        if output := other.options.get("declarationDir", other.options.get("outDir")):
            root = other.options.get("rootDir", other.folder)
            inside = (path for path in snapshot.ending(TYPESCRIPT) if path.startswith(f"{root}/"))
            emitted.update(output + re.sub(r"\.([cm]?ts)x?$", r".d.\1", path[len(root) :]) for path in inside)
    return emitted.issuperset(declarations)
