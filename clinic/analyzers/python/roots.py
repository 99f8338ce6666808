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
    elsewhere = [path for path in roots.outside if path not in roots.interpreter.sites]
    files = sorted(folder / path for folder in elsewhere for path in walk(folder, "", []) if path.endswith(PYTHON))
    packages = sorted(f"{site}/{name}" for site in roots.interpreter.sites for name in os.listdir(site))
    entries = [f"{path}/__init__.py" for path in packages if "." not in os.path.basename(path)]
    stamps = [
        stamp(path) for path in (*map(str, files), *entries, *(p for p in packages if "." in os.path.basename(p)))
    ]
    return roots, blob_id(repr(stamps).encode()), workspace.surroundings(PYTHON)
