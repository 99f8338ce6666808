"""Where a Python type checker should look for imports, on disk or in a mirror."""

import os
import posixpath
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


def import_roots(workspace: Workspace, snapshot: Snapshot, folder: str) -> Roots:
    python, root = interpreter(workspace.root, folder), workspace.root
    editable = ["/".join(path.relative_to(root).parts) for path in python.editable if path.is_relative_to(root)]
    projects = sorted(snapshot.derived(project_folders), key=lambda other: not f"{other}/".startswith(f"{folder}/"))
    sources = [posixpath.join(project, "src") for project in projects]
    laid_out = [source for source in sources if any(path.startswith(f"{source}/") for path in snapshot.files)]
    outside = [path for path in python.editable if not path.is_relative_to(root)]
    return Roots(python, tuple(dict.fromkeys([folder, *editable, *laid_out, *projects])), (*python.sites, *outside))


def dependency_stamps(workspace: Workspace, roots: Roots) -> object:
    """Changes with an install, and with an edit to generated code or to an editable package kept elsewhere."""
    stamps = []
    for root in roots.outside:
        for name in sorted(os.listdir(root)):
            stamps.append(stamp(f"{root}/{name}" if "." in name else f"{root}/{name}/__init__.py"))
            if "." not in name and stamps[-1] and root not in roots.interpreter.sites:
                stamps += [stamp(f"{root}/{path}") for path in sorted(walk(root, name, [])) if path.endswith(PYTHON)]
    return roots, blob_id(repr(stamps).encode()), workspace.surroundings(PYTHON)
