"""Which ruff and which of its settings apply to a file, and what they leave out."""

import json
import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from clinic import process
from clinic.analyzers.external.runners import is_projects_own, pinned_program, pinned_version
from clinic.code.projects import oldest_python, settings_ids
from clinic.errors import ClinicError
from clinic.workspace.environment import interpreter
from clinic.workspace.snapshot import Snapshot
from clinic.workspace.workspace import Workspace

FAULTS_ONLY = "F401,F50,F52,F601,F602,F63,F7,F811,F821,F822,F823,F841,F901,E9"
TABLE = re.compile(r"^\s*(\[+\s*)?(tool\s*\.\s*)?ruff\s*[.\]]", re.MULTILINE)
MAYBE_EXCLUDED = re.compile(r"(^|/)(\.[^/]*|_?build|dist|venv|buck-out|site-packages|__pypackages__)/")


def ruff_config(snapshot: Snapshot, path: str) -> str | None:
    """The settings file that ruff would use for a path."""
    configs = snapshot.derived(settings_files)
    while configs and path:
        if (path := path.rpartition("/")[0]) in configs:
            return configs[path]
    return None


def settings_files(snapshot: Snapshot) -> dict[str, str]:
    """By folder. Of the names, a later one wins."""
    found = {}
    for name in ("pyproject.toml", "ruff.toml", ".ruff.toml"):
        for path in snapshot.derived(settings_ids):
            folder, _, own = path.rpartition("/")
            if own == name and (name != "pyproject.toml" or TABLE.search(snapshot.text(path))):
                found[folder] = path
    return found


def ruff_program(workspace: Workspace, snapshot: Snapshot, config: str | None) -> Path:
    own = config and pinned_program(workspace, snapshot, "ruff", posixpath.dirname(config))
    return own or process.bundled("ruff")


def newer_than_pin(workspace: Workspace, snapshot: Snapshot, config: str) -> set[str]:
    """Rules that the project's prefixes select only in a ruff which stands in for the older one that it pins."""
    pinned, program = pinned_version(snapshot, "ruff"), ruff_program(workspace, snapshot, config)
    if not pinned or "preview" in snapshot.text(config) or is_projects_own(workspace, program, ""):
        return set()
    done = process.run([program, "rule", "--all", "--output-format=json"], workspace.root, timeout=60)
    stable = {rule["code"]: rule.get("status", {}).get("Stable") for rule in json.loads(done.stdout or "[]")}
    newer = (
        code for code, status in stable.items() if code and status and _version(status["since"]) > _version(pinned)
    )
    return {code for code in newer if code not in snapshot.text(config)}


def _version(text: str) -> list[int]:
    return list(map(int, re.findall(r"\d+", text)))


def by_config(snapshot: Snapshot, paths: Sequence[str]) -> dict[str | None, list[str]]:
    by_folder = defaultdict(list)
    groups: dict[str | None, list[str]] = defaultdict(list)
    for path in paths:
        by_folder[path.rpartition("/")[0]].append(path)
    for own in by_folder.values():
        groups[ruff_config(snapshot, own[0])] += own
    return groups


def target(workspace: Workspace, snapshot: Snapshot) -> str:
    """Where there are no settings. The syntax of 3.15 includes what is a common slip in any older Python."""
    if not snapshot.derived(settings_files).get(""):
        with suppress(ClinicError):
            if (oldest_python(snapshot, "") or interpreter(workspace.root).version[1]) >= 15:
                return "py315"
    return "py314"


def ruff_command(workspace: Workspace, snapshot: Snapshot, config: str | None) -> list[str | Path]:
    own = (
        [] if config else ["--isolated", "--select", FAULTS_ONLY, "--target-version", workspace.once(target, snapshot)]
    )
    return [
        ruff_program(workspace, snapshot, config),
        "check",
        "--no-fix",
        "--no-fix-only",
        "--force-exclude",
        "--no-cache",
        *own,
    ]


def excluded_by_ruff(workspace: Workspace, snapshot: Snapshot, paths: Sequence[str]) -> set[str]:
    """ruff passes over these in silence."""
    return workspace.once(_excluded, snapshot, tuple(paths))


def _excluded(workspace: Workspace, snapshot: Snapshot, paths: Sequence[str]) -> set[str]:
    excluded = set()
    for config, own in by_config(snapshot, paths).items():
        if not (config and re.search(r"exclude|\bextend\s*=", snapshot.text(config))):
            own = [path for path in own if MAYBE_EXCLUDED.search(path)]
        for part in process.batches(own):
            root = workspace.view(snapshot).root
            done = process.run([*ruff_command(workspace, snapshot, config), "--show-files", "--", *part], root)
            if not done.returncode:
                listed = f"\n{os.fsdecode(done.stdout).replace(os.linesep, chr(10))}"
                lines = set(listed.split("\n"))
                files = ((path, str(root / path)) for path in part)
                excluded |= {p for p, file in files if file not in lines and not ("\n" in file and file in listed)}
    return excluded
