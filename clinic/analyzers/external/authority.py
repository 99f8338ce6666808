"""Where a project has chosen a Python type checker, its word beats the bundled pyrefly's."""

from collections.abc import Iterable

from clinic.analyzers.external.mypy import Mypy
from clinic.analyzers.external.pyright import Pyright
from clinic.analyzers.external.python import QUOTED, TypeChecker
from clinic.analyzers.external.targets import commands
from clinic.analyzers.external.ty import Ty
from clinic.analyzers.python.imports import is_relative, top_names
from clinic.records import Finding, Kind
from clinic.workspace.snapshot import Snapshot
from clinic.workspace.workspace import Workspace

CHECKERS = (Mypy, Pyright, Ty)


def authorities(workspace: Workspace, snapshot: Snapshot) -> object:
    """What `is_overruled` depends on."""
    used = [checker for checker in workspace.once(_checkers) if snapshot.derived(checker.governed)]
    programs = [checker.program(snapshot, config) for checker in used for config in snapshot.derived(checker.governed)]
    settings = [snapshot.derived(checker.settings_files) for checker in used]
    return (programs, settings, snapshot.derived(commands)) if used else None


def is_overruled(workspace: Workspace, snapshot: Snapshot, finding: Finding) -> bool:
    """Whether the project's checker looks at that place itself, or was told to leave the file out."""
    if finding.kind is Kind.SYNTAX or (finding.kind is Kind.MODULE and _is_own_module(workspace, finding)):
        return False
    for checker in workspace.once(_checkers):
        chosen = snapshot.derived(checker.chosen)
        for config, paths in snapshot.derived(checker.governed).items():
            if finding.path in chosen.get(config, ()) and checker.program(snapshot, config):
                if checker.looks_at(snapshot, config, finding):
                    return True
            elif finding.path in paths and checker.excluded(snapshot, config, [finding.path]):
                return True
    return False


def twin(finding: Finding, among: Iterable[Finding]) -> Finding:
    """pyrefly's report of the same fault, as its messages are the ones that the fixers read; else the finding."""
    if finding.safe or finding.source not in (kind.name for kind in CHECKERS):
        return finding
    alike = [other for other in among if other.source == "pyrefly" and other.kind is finding.kind]
    touching = [other for other in alike if other.start < finding.end and finding.start < other.end]
    near = touching or [other for other in alike if other.line == finding.line]
    return near[0] if len(near) == 1 else finding


def _is_own_module(workspace: Workspace, finding: Finding) -> bool:
    """`ignore_missing_imports` is meant for dependencies. It must not hide a file that was deleted or never added."""
    module = QUOTED.search(finding.message)
    if not module or is_relative(finding):
        return True
    top = module[1].partition(".")[0]
    return any(top in snapshot.from_paths(top_names) for snapshot in (workspace.worktree, workspace.head))


def _checkers(workspace: Workspace) -> list[TypeChecker]:
    return [kind(workspace) for kind in CHECKERS if kind.name not in workspace.project.settings.disable]
