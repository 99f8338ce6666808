"""What `.pre-commit-config.yaml` says of a project's tools, and the copies that pre-commit and prek keep of them."""

import os
import re
import shutil
from pathlib import Path

from clinic import process
from clinic.workspace.environment import BIN, project_program, virtual_environment
from clinic.workspace.snapshot import Snapshot
from clinic.workspace.workspace import Workspace

CONFIG = ".pre-commit-config.yaml"
REPOSITORIES = {"ruff": "ruff-pre-commit", "black": "psf/black"}


def _settings(snapshot: Snapshot) -> str:
    text = snapshot.text(CONFIG) if CONFIG in snapshot.files else ""
    return re.sub(r"^\s*#.*", "", text, flags=re.MULTILINE)


def has_hook(snapshot: Snapshot, id: str) -> bool:
    return bool(re.search(rf"""\bid["']?: *["']?{id}(?![\w-])""", _settings(snapshot)))


def pinned_version(snapshot: Snapshot, tool: str) -> str | None:
    """A frozen `rev` is a commit, with its version in a comment."""
    entries = re.split(r"""\brepo["']?:""", _settings(snapshot))[1:]
    own = (entry for entry in entries if REPOSITORIES[tool] in entry.partition("\n")[0])
    versions = (re.search(r"""\brev["']?:.*?(?<![\w.])v?(\d+\.\d+\.\d+)""", entry) for entry in own)
    return next((version[1] for version in versions if version), None)


def pinned_program(workspace: Workspace, snapshot: Snapshot, tool: str, folder: str) -> Path | None:
    """The project's own copy; else a hook runner's copy of the pinned version; else the one on PATH."""
    found = project_program(workspace.root, tool, folder)
    if is_projects_own(workspace, found, folder) or not (version := pinned_version(snapshot, tool)):
        return found
    return workspace.once(_runners_copy, tool, version) or found


def unmet_pin(workspace: Workspace, snapshot: Snapshot, tool: str, program: Path) -> str | None:
    """A note where the program stands in for another version, which the project pins but nothing has installed."""
    if not (pinned := pinned_version(snapshot, tool)) or is_projects_own(workspace, program, ""):
        return None
    said = process.run([program, "--version"], workspace.root, timeout=60).stdout.decode().strip()
    if pinned in said.split():
        return None
    return f"{CONFIG} pins {tool} {pinned}, but {said} was used. `pre-commit install-hooks` fetches the pinned one."


def is_projects_own(workspace: Workspace, program: Path | None, folder: str) -> bool:
    environment = virtual_environment(workspace.root, folder)
    return bool(program and environment and program.is_relative_to(environment))


def runner_homes() -> tuple[Path, Path]:
    """Where pre-commit and prek keep their files."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    prek = os.environ.get("PREK_HOME") or Path(os.environ.get("LOCALAPPDATA") or cache, "prek")
    pre_commit = os.environ.get("PRE_COMMIT_HOME") or cache / "pre-commit"
    return Path(pre_commit), Path(prek)


def _runners_copy(_: Workspace, tool: str, version: str) -> Path | None:
    pre_commit, prek = runner_homes()
    sites = "Lib/site-packages" if BIN == "Scripts" else "lib/*/site-packages"
    for environment in (*pre_commit.glob("repo*/py_env-*"), *prek.glob("hooks/python-*")):
        if any(environment.glob(f"{sites}/{tool}-{version}.dist-info")):
            return Path(found) if (found := shutil.which(tool, path=environment / BIN)) else None
    return None
