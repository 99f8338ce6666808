"""Where a Python type checker should look for imports, on disk or in a mirror."""

import os
import posixpath
import re
import sys
from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from clinic.code.projects import settings_ids
from clinic.code.search import PythonText
from clinic.code.tsconfig import join
from clinic.languages import PYTHON
from clinic.source import Source
from clinic.workspace.environment import Interpreter, interpreter
from clinic.workspace.files import stamp
from clinic.workspace.listing import walk
from clinic.workspace.snapshot import Snapshot, blob_id
from clinic.workspace.workspace import Workspace

PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg", "manage.py")
PATH_SETTING = re.compile(r"""(?:pythonpath|extraPaths|extra-paths|mypy_path)"?\s*[=:]\s*(\[[^]]*|.*)""")


@dataclass(frozen=True)
class Roots:
    interpreter: Interpreter
    own: tuple[str, ...]  # Import roots inside the project, which a mirror has too.
    outside: tuple[Path, ...]
    scripts: tuple[str, ...]  # Folders whose files import their neighbours; tried last.


def project_folders(snapshot: Snapshot) -> list[str]:
    marks = snapshot.ending(PROJECT_FILES)
    folders = {posixpath.dirname(path) for path in marks if posixpath.basename(path) in PROJECT_FILES}
    return sorted(folder for folder in {"", *folders} if not folder or f"{folder}/__init__.py" not in snapshot.files)


def _source_folders(snapshot: Snapshot) -> set[str]:
    found = {path[: path.index("src/") + 3] for path in snapshot.ending(PYTHON) if "src/" in path}
    return found & {posixpath.join(project, "src") for project in snapshot.from_paths(project_folders)}


def _loose_folders(snapshot: Snapshot) -> tuple[dict[str, set[str]], dict[str, list[str]]]:
    """Folders that are no package and no project: the names that each offers, and the files below each."""
    known = {*snapshot.from_paths(project_folders), *snapshot.from_paths(_source_folders)}
    offered, files = defaultdict(set), defaultdict(list)
    for path in snapshot.ending(PYTHON):
        folder = path.rpartition(".")[0]
        while folder:
            folder, _, name = folder.rpartition("/")
            if folder not in known and f"{folder}/__init__.py" not in snapshot.files:
                offered[folder].add(name)
                files[folder].append(path)
    return offered, files


def _script_folders(snapshot: Snapshot) -> dict[str, set[str]]:
    """The loose folders, each with its modules that code below it imports by bare name, and those on the path.

    pyrefly's own fallback for these would also search inside packages, and above the project.
    """
    offered, files = snapshot.from_paths(_loose_folders)
    snapshot.load({path for paths in files.values() for path in paths})
    used = {
        folder: offered[folder].intersection(name for path in paths for name in _bare_imports(snapshot.source(path)))
        for folder, paths in sorted(files.items())
    }
    listed = _listed_roots(snapshot)
    named = set[str]().union(*map(_near_sys_path, snapshot.derived(PythonText).sources if offered else ()))
    packages = {folder: set[str]() for folder in sorted(listed) if f"{folder}/__init__.py" in snapshot.files}
    return packages | {f: names for f, names in used.items() if names or f in listed or posixpath.basename(f) in named}


def _listed_roots(snapshot: Snapshot) -> set[str]:
    """The folders that a tool's settings put on the path."""
    listed = set[str]()
    for path in snapshot.derived(settings_ids):
        if path.endswith((".toml", ".cfg", ".ini", "pyrightconfig.json")):
            entries = re.findall(r"[\w./-]+", " ".join(PATH_SETTING.findall(snapshot.text(path))))
            listed |= {join(posixpath.dirname(path), entry) for entry in entries}
    return listed


@lru_cache(maxsize=32768)
def _near_sys_path(source: Source) -> list[str]:
    return re.findall(r"[\w-]+", " ".join(re.findall(r"sys\.path.*", source.text)))


@lru_cache(maxsize=8192)
def _bare_imports(source: Source) -> set[str]:
    found = re.findall(r"(?:^|\n)[ \t]*(?:lazy +)?(?:from +(\w+)|import +([\w., ]+))", source.text)
    names = {
        name.strip().partition(" ")[0].partition(".")[0] for one, many in found for name in (one or many).split(",")
    }
    return names - sys.stdlib_module_names - {posixpath.basename(source.path).partition(".")[0]}


def rival_folders(snapshot: Snapshot) -> set[str]:
    """The projects, and the folders of scripts, with a top-level name such as `app` that another one has too."""
    projects = sorted(snapshot.from_paths(project_folders), reverse=True)
    owners = defaultdict(set)
    for path in snapshot.ending(PYTHON) if len(projects) > 1 else ():
        project = next(project for project in projects if not project or path.startswith(f"{project}/"))
        inside = path.removeprefix(project).lstrip("/").removeprefix("src/")
        owners[inside.partition("/")[0].removesuffix(".py")].add(project)
    owners.pop("setup", None)
    for folder, names in snapshot.derived(_script_folders).items():
        for name in names:
            owners[f"script {name}"].add(folder)
    return {folder for own in owners.values() if len(own) > 1 for folder in own}


def import_roots(workspace: Workspace, snapshot: Snapshot, folder: str) -> Roots:
    python, root = workspace.shared((interpreter, folder), lambda: interpreter(workspace.root, folder)), workspace.root
    editable = ["/".join(path.relative_to(root).parts) for path in python.editable if path.is_relative_to(root)]
    projects, laid_out = snapshot.from_paths(project_folders), snapshot.from_paths(_source_folders)
    scripts = sorted(snapshot.derived(_script_folders), key=lambda other: other != folder)
    if folder in scripts:
        folder = max((project for project in projects if not project or folder.startswith(f"{project}/")), key=len)
    own = [folder, *laid_out & {posixpath.join(folder, "src")}]
    outside = [path for path in python.editable if not path.is_relative_to(root)]
    inside = dict.fromkeys([*own, *editable, *sorted(laid_out), *projects])
    return Roots(python, tuple(inside), (*python.sites, *outside), tuple(scripts))


def dependency_stamps(workspace: Workspace, roots: Roots) -> object:
    """Changes with an install, and with an edit to generated code or to an editable package kept elsewhere."""
    stamps = []
    for root in roots.outside:
        for name in sorted(os.listdir(root)):
            stamps.append(stamp(f"{root}/{name}" if "." in name else f"{root}/{name}/__init__.py"))
            if "." not in name and stamps[-1] and root not in roots.interpreter.sites:
                stamps += [stamp(f"{root}/{path}") for path in sorted(walk(root, name, [])) if path.endswith(PYTHON)]
    return roots, blob_id(repr(stamps).encode()), workspace.extras.code(PYTHON)
