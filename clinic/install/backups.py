"""Each `init` keeps the files that it changed in a numbered folder, so that later fixes do not bury its undo."""

import json
import shutil
from contextlib import suppress
from pathlib import Path

from clinic.errors import ClinicError
from clinic.install.plan import Plan
from clinic.workspace import writer
from clinic.workspace.files import replace
from clinic.workspace.project import Project

VERSION = 1
LABEL = "init"


def _backups(project: Project) -> list[Path]:
    """Oldest first."""
    return sorted(manifest.parent for manifest in project.tree_state.glob("backups/*/manifest.json"))


def apply(plan: Plan) -> Path:
    """Write the plan, and give the folder of its backup. The caller holds the project's lock."""
    project, earlier = plan.project, _backups(plan.project)
    folder = project.tree_state / "backups" / f"{int(earlier[-1].name) + 1 if earlier else 1:04}"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(0o700, parents=True)
    made = {plan.name(above) for path in plan.changes for above in (project.root / path).parents if not above.exists()}
    for number, (path, change) in enumerate(plan.changes.items()):
        for side, data in change._asdict().items():
            if data is not None:
                replace(_copy(folder, side, number, path), data, durable=True)
    manifest = {"version": VERSION, "files": list(plan.changes), "folders": sorted(made, reverse=True)}
    with writer.writing(project, plan.changes, LABEL):
        for path in plan.programs:
            (project.root / path).chmod(0o755)
        replace(folder / "manifest.json", json.dumps(manifest, indent=2).encode(), durable=True)
    return folder


def last(project: Project) -> dict[str, writer.Change]:
    """What the last `init` changed, if there was one."""
    changes = {}
    for folder in _backups(project)[-1:]:
        for number, path in enumerate(_manifest(folder)["files"]):
            copies = (_copy(folder, side, number, path) for side in writer.Change._fields)
            changes[path] = writer.Change(*map(writer.content, copies))
    return changes


def drop_last(project: Project) -> None:
    """Once it is taken back. The folders that it made go too, where they are empty."""
    folder = _backups(project)[-1]
    for made in _manifest(folder)["folders"]:
        with suppress(OSError):
            (project.root / made).rmdir()
    (folder / "manifest.json").unlink()
    shutil.rmtree(folder)


def _copy(folder: Path, side: str, number: int, path: str) -> Path:
    return folder / side / f"{number}-{Path(path).name}"


def _manifest(folder: Path) -> dict[str, list[str]]:
    manifest = json.loads((folder / "manifest.json").read_bytes())
    if manifest.pop("version") > VERSION:
        raise ClinicError(f"{folder} was written by a later release of clinic", "Upgrade clinic.")
    return dict(manifest)
