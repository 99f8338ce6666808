"""The packages that a snapshot declares, in both languages."""

import os
import posixpath
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from clinic.code.tsconfig import TsProjects, parse_jsonc
from clinic.errors import ClinicError
from clinic.languages import SETTINGS
from clinic.settings import parse_toml
from clinic.workspace.snapshot import Snapshot, blob_id
from clinic.workspace.workspace import Workspace

REQUIRED = re.compile(r"""^\s*(?:requires-python|python_requires|python) *= *["']?[>=~^ ]*3\.(\d+)""", re.MULTILINE)


def settings_ids(snapshot: Snapshot) -> dict[str, str]:
    return {path: snapshot.files[path] for path in snapshot.ending(SETTINGS)}


def json_ids(snapshot: Snapshot) -> tuple[tuple[str, str], ...]:
    """An id for each JSON file. That of a package.json leaves out versions: tools read those from `node_modules`."""
    ids = {path: id for path, id in snapshot.derived(settings_ids).items() if path.endswith(".json")}
    for folder, table in snapshot.derived(node_packages).items():
        kept = {
            key: list(value) if key.lower().endswith("dependencies") and isinstance(value, dict) else value
            for key, value in table.items()
        }
        ids[posixpath.join(folder, "package.json")] = blob_id(ascii(kept | {"version": "version" in table}).encode())
    return tuple(item for item in ids.items() if not item[0].endswith("package-lock.json"))


def ts_projects(workspace: Workspace, snapshot: Snapshot) -> TsProjects:
    """Shared by the snapshots of a run that have the same JSON files."""
    return workspace.shared((TsProjects, snapshot.derived(json_ids)), lambda: TsProjects(snapshot, workspace.root))


def node_packages(snapshot: Snapshot) -> dict[str, dict[str, Any]]:
    """Each readable package.json, by its folder."""
    found = {}
    for path in snapshot.derived(settings_ids):
        if posixpath.basename(path) == "package.json":
            with suppress(ValueError):
                found[posixpath.dirname(path)] = parse_jsonc(snapshot.text(path))
    return found


def node_dependencies(snapshot: Snapshot, path: str) -> set[str]:
    """The packages that the package.json files above a file ask to have installed."""
    packages = snapshot.derived(node_packages)
    above = (packages.get(posixpath.dirname(found), {}) for found in snapshot.above(path, "package.json"))
    tables = (package.get(key) for package in above for key in ("dependencies", "devDependencies"))
    return {name for table in tables if isinstance(table, dict) for name in table}


def installed(folder: Path, name: str) -> Path | None:
    """A package as Node would find it from a folder."""
    places = (above / "node_modules" / name for above in (folder, *folder.parents))
    return next((place.resolve() for place in places if os.path.isdir(place)), None)


def package_name(specifier: str) -> str:
    return "/".join(specifier.split("/")[: 2 if specifier.startswith("@") else 1])


def toml_table(snapshot: Snapshot, path: str, *keys: str) -> dict[str, Any] | None:
    """A table of a TOML file, or None where the file lacks it. Raises ClinicError where the file is broken."""
    table: Any = parse_toml(snapshot.read(path), path) if all(key in snapshot.text(path) for key in keys) else {}
    for key in keys:
        table = table.get(key) if isinstance(table, dict) else None
    return table if isinstance(table, dict) else None


def python_requirements(snapshot: Snapshot) -> dict[str, bool]:
    """Every declared distribution, lower-cased with underscores, and whether the project always needs it."""
    needed: list[object] = []
    optional: list[object] = []
    for path in snapshot.ending((".toml", ".txt")):
        if posixpath.basename(path) == "pyproject.toml":
            with suppress(ClinicError, AttributeError, TypeError):
                table = toml_table(snapshot, path) or {}
                project, poetry = table.get("project", {}), table.get("tool", {}).get("poetry", {})
                needed += [*project.get("dependencies", ()), *poetry.get("dependencies", ())]
                groups = [
                    *project.get("optional-dependencies", {}).values(),
                    *table.get("dependency-groups", {}).values(),
                ]
                groups += [group.get("dependencies", ()) for group in poetry.get("group", {}).values()]
                optional += [line for group in groups for line in group]
        elif "requirements" in path and path.endswith(".txt"):
            (needed if path == "requirements.txt" else optional).extend(snapshot.text(path).split("\n"))
    found: dict[str, bool] = {}
    for lines, always in ((optional, False), (needed, True)):
        for line in lines:
            if isinstance(line, str) and (name := re.match(r"\s*(\w[\w.-]*)", line)):
                found[re.sub(r"[-.]", "_", name[1].lower())] = always and ";" not in line
    return found


def oldest_python(snapshot: Snapshot, folder: str) -> int | None:
    """The lowest minor version of Python 3 that the project says it supports."""
    texts = map(snapshot.text, snapshot.above(posixpath.join(folder, "*"), "pyproject.toml", "setup.cfg", "setup.py"))
    return next((int(found[1]) for text in texts if (found := REQUIRED.search(text))), None)
