"""The settings that pyrefly is given: the project's own or quiet ones, with paths that lead into one folder."""

import json
import posixpath
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from clinic.analyzers.python.roots import import_roots, project_folders, rival_folders
from clinic.code.projects import settings_ids, toml_table
from clinic.settings import matches
from clinic.workspace.environment import virtual_environment
from clinic.workspace.files import replace
from clinic.workspace.snapshot import Snapshot, blob_id
from clinic.workspace.workspace import Workspace

UNCONFIGURED: dict[str, Any] = {
    "preset": "default",
    "permissive-ignores": True,
    "python-platform": "all",
}
REPLACED = ("python-interpreter", "conda-environment", "fallback-python", "project-", "output-format")


@dataclass(frozen=True)
class Unit:
    """The files that share one settings file and one interpreter."""

    folder: str
    config: str | None

    def holds(self, path: str) -> bool:
        return not self.folder or f"{path}/".startswith(f"{self.folder}/")


def find_units(workspace: Workspace, snapshot: Snapshot) -> list[Unit]:
    """Deepest first."""
    configs = {  # pyrefly.toml sorts after pyproject.toml, and so wins.
        posixpath.dirname(path): path
        for path in snapshot.derived(settings_ids)
        if posixpath.basename(path) == "pyrefly.toml"
        or (posixpath.basename(path) == "pyproject.toml" and "[tool.pyrefly" in snapshot.text(path))
    }
    configured = [Unit(folder, configs.get(folder)) for folder in sorted({"", *configs}, reverse=True)]
    units, root = configured.copy(), workspace.root
    rivals = snapshot.derived(rival_folders)
    for folder in {*snapshot.from_paths(project_folders), *rivals} - {"", *configs}:
        if folder in rivals or ((own := virtual_environment(root, folder)) and own.parent == root / folder):
            units.append(Unit(folder, next(unit.config for unit in configured if unit.holds(folder))))
    return sorted(units, key=lambda unit: unit.folder, reverse=True)


def left_out(snapshot: Snapshot, config: str, paths: list[str]) -> set[str]:
    table, folder = _table(snapshot, config), posixpath.dirname(config)

    def patterns(key: str) -> tuple[str, ...]:
        globs = (posixpath.normpath(posixpath.join(folder, glob)) for glob in table.get(key, ()))
        return tuple("**" if glob == "." else f"/{glob}" for glob in globs)

    include, exclude = patterns("project-includes"), patterns("project-excludes")
    return {path for path in paths if (include and not matches(path, include)) or matches(path, exclude)}


def config_file(workspace: Workspace, snapshot: Snapshot, unit: Unit, root: Path) -> Path:
    """Its own folder is an import root too, for the server's marker."""
    own = _table(snapshot, unit.config) if unit.config else UNCONFIGURED
    base, roots = root / posixpath.dirname(unit.config or ""), import_roots(workspace, snapshot, unit.folder)
    python = roots.interpreter
    settings: dict[str, Any] = {
        "python-version": ".".join(map(str, python.version)),
        "python-platform": python.platform,
    }
    settings |= {key: value for key, value in own.items() if not key.startswith(REPLACED)}
    settings |= {key: str(base / own[key]) for key in ("baseline", "typeshed-path") if key in own}
    sites = [*settings.pop("site-package-path", ()), *settings.pop("site-packages-path", ()), *roots.outside]
    sites += [] if unit.config else [root / folder for folder in roots.scripts]
    search = [*(base / path for path in own.get("search-path", ())), *(root / path for path in roots.own), "."]
    settings |= {
        "sub-config": [sub | {"matches": str(base / sub.get("matches", ""))} for sub in own.get("sub-config", ())],
        "search-path": list(map(str, search)),
        "site-package-path": [str(base / path) for path in sites],
        "project-includes": [str(root)],
        "project-excludes": [],
        "skip-interpreter-query": True,
        "disable-project-excludes-heuristics": True,
        "use-ignore-files": False,
    }
    data = "".join(f"{key} = {_toml(value)}\n" for key, value in settings.items()).encode()
    file = workspace.project.scratch / "pyrefly" / blob_id(data)[:16] / "pyrefly.toml"
    if not file.exists():
        replace(file, data)
    return file


def _table(snapshot: Snapshot, config: str) -> dict[str, Any]:
    table = toml_table(snapshot, config, *(("tool", "pyrefly") if config.endswith("pyproject.toml") else ())) or {}
    return {key.replace("_", "-"): value for key, value in table.items()}


def _toml(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_toml(key)} = {_toml(inner)}" for key, inner in value.items()) + "}"
    return f"[{', '.join(map(_toml, value))}]" if isinstance(value, list) else json.dumps(value, ensure_ascii=False)
