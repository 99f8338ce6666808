"""Where a Python type checker should look for imports, on disk or in a mirror."""

import os
import posixpath
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from clinic.languages import PYTHON
from clinic.workspace.environment import Interpreter, interpreter
from clinic.workspace.files import stamp
from clinic.workspace.listing import walk
from clinic.workspace.snapshot import Snapshot, blob_id
from clinic.workspace.workspace import Workspace

PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg", "manage.py")


@dataclass(frozen=True)
class Roots:
    interpreter: Interpreter
    own: tuple[str, ...]  # Import roots inside the project, which a mirror has too.
    outside: tuple[Path, ...]


def project_folders(snapshot: Snapshot) -> list[str]:
    marks = (path for path in snapshot.files if path.endswith(PROJECT_FILES))
    folders = {posixpath.dirname(path) for path in marks if posixpath.basename(path) in PROJECT_FILES}
    return sorted(folder for folder in {"", *folders} if not folder or f"{folder}/__init__.py" not in snapshot.files)


def _source_folders(snapshot: Snapshot) -> set[str]:
    found = {path[: path.index("src/") + 3] for path in snapshot.files if "src/" in path and path.endswith(PYTHON)}
    return found & {posixpath.join(project, "src") for project in snapshot.derived(project_folders)}


def rival_projects(snapshot: Snapshot) -> set[str]:
    """The projects with a top-level name, such as `app` or `tests`, that another one has too."""
    projects = sorted(snapshot.derived(project_folders), reverse=True)
    owners = defaultdict(set)
    for path in (path for path in snapshot.files if len(projects) > 1 and path.endswith(PYTHON)):
        project = next(project for project in projects if not project or path.startswith(f"{project}/"))
        inside = path.removeprefix(project).lstrip("/").removeprefix("src/")
        owners[inside.partition("/")[0].removesuffix(".py")].add(project)
    return {project for name, own in owners.items() if len(own) > 1 and name != "setup" for project in own}


def import_roots(workspace: Workspace, snapshot: Snapshot, folder: str) -> Roots:
    python, root = interpreter(workspace.root, folder), workspace.root
    editable = ["/".join(path.relative_to(root).parts) for path in python.editable if path.is_relative_to(root)]
    projects, laid_out = snapshot.derived(project_folders), snapshot.derived(_source_folders)
    own = [folder, *laid_out & {posixpath.join(folder, "src")}]
    outside = [path for path in python.editable if not path.is_relative_to(root)]
    return Roots(
        python, tuple(dict.fromkeys([*own, *editable, *sorted(laid_out), *projects])), (*python.sites, *outside)
    )


def dependency_stamps(workspace: Workspace, roots: Roots) -> object:
    """Changes with an install, and with an edit to generated code or to an editable package kept elsewhere."""
    stamps = []
    for root in roots.outside:
        for name in sorted(os.listdir(root)):
            stamps.append(stamp(f"{root}/{name}" if "." in name else f"{root}/{name}/__init__.py"))
            if "." not in name and stamps[-1] and root not in roots.interpreter.sites:
                stamps += [stamp(f"{root}/{path}") for path in sorted(walk(root, name, [])) if path.endswith(PYTHON)]
    return roots, blob_id(repr(stamps).encode()), workspace.surroundings(PYTHON)
