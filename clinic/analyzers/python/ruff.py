"""ruff: the project's own version and settings, or else the bundled one with rules that mean real faults."""

import json
import posixpath
import re
from collections.abc import Sequence, Set
from dataclasses import replace
from pathlib import Path
from typing import Any

from clinic import process
from clinic.analyzers.external.runners import unmet_pin
from clinic.analyzers.protocol import Checked, finding_at
from clinic.analyzers.python.idioms import is_idiom
from clinic.analyzers.python.ruff_config import (
    FAULTS_ONLY,
    by_config,
    excluded_by_ruff,
    newer_than_pin,
    ruff_command,
    ruff_config,
    ruff_program,
    settings_files,
    target,
)
from clinic.code.projects import settings_ids, toml_table
from clinic.errors import ClinicError
from clinic.languages import NOTEBOOK, PYTHON, Language
from clinic.records import Edit, Fault, Finding, Kind
from clinic.workspace.files import stamp
from clinic.workspace.snapshot import Snapshot, blob_id
from clinic.workspace.workspace import Workspace

KINDS = {
    "invalid-syntax": Kind.SYNTAX,
    "E999": Kind.SYNTAX,
    "F821": Kind.NAME,
    "F401": Kind.UNUSED_IMPORT,
    "F841": Kind.UNUSED,
}
NOTEBOOK_HABITS = ("F401", "F811", "F841")  # No faults where cells are run one at a time.
MOST_BY_STDIN = 6


class Ruff:
    name = "ruff"
    follows: Language | None = None

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def select(self, snapshot: Snapshot) -> Sequence[str]:
        return snapshot.ending(PYTHON + NOTEBOOK)

    def fingerprint(self, snapshot: Snapshot) -> object:
        """The paths count too: they tell ruff which imports are first-party, and which folders are packages."""
        settings = {path: id for path, id in snapshot.derived(settings_ids).items() if path.endswith(".toml")}
        configs = [None, *sorted(snapshot.derived(settings_files).values())]
        programs = [ruff_program(self._workspace, snapshot, config) for config in configs]
        extended = [stamp(file) for config in filter(None, configs) if (file := self._extended(snapshot, config))]
        tools = [(program, stamp(program)) for program in programs], self._workspace.once(target, snapshot)
        return snapshot.from_paths(_layout), settings, extended, tools

    def describe(self, snapshot: Snapshot) -> str:
        lines = []
        for config in by_config(snapshot, self.select(snapshot)):
            program = ruff_program(self._workspace, snapshot, config)
            version = process.run([program, "--version"], self._workspace.root).stdout.decode().strip()
            lines.append(f"{version} at {program}, with {config or f'the rules {FAULTS_ONLY}'}")
        return "\n".join(lines)

    def remarks(self, snapshot: Snapshot, paths: Set[str]) -> list[str]:
        configs = filter(None, by_config(snapshot, [path for path in paths if path.endswith(PYTHON + NOTEBOOK)]))
        programs = {ruff_program(self._workspace, snapshot, config) for config in configs}
        return [note for program in programs if (note := unmet_pin(self._workspace, snapshot, "ruff", program))]

    def check(self, snapshot: Snapshot, paths: Sequence[str]) -> Checked:
        checked = Checked(skipped={*excluded_by_ruff(self._workspace, snapshot, paths)})
        for config, own in by_config(snapshot, [path for path in paths if path not in checked.skipped]).items():
            try:
                findings = [_finding(snapshot, *row) for row in self._run(snapshot, config, own)]
                checked.findings += [f for f in findings if config or f.cell is None or f.rule not in NOTEBOOK_HABITS]
            except ClinicError as error:
                checked.faults.append(Fault(self.name, error.message, error.cure, tuple(own)))
        return checked

    def review(self, snapshot: Snapshot, findings: list[Finding]) -> list[Finding]:
        if config := ruff_config(snapshot, findings[0].path):
            newer = self._workspace.once(newer_than_pin, snapshot, config)
            return [replace(finding, quiet=True) if finding.rule in newer else finding for finding in findings]
        return [replace(finding, quiet=True) if is_idiom(snapshot, finding) else finding for finding in findings]

    def close(self) -> None:
        pass

    def _extended(self, snapshot: Snapshot, config: str) -> Path | None:
        """Settings from outside the snapshot."""
        if "extend" not in snapshot.text(config):
            return None
        table = toml_table(snapshot, config, *(("tool", "ruff") if config.endswith("pyproject.toml") else ()))
        name = posixpath.normpath(posixpath.join(posixpath.dirname(config), str((table or {}).get("extend", ""))))
        return (
            self._workspace.root / Path(name).expanduser()
            if name.endswith(".toml") and name not in snapshot.files
            else None
        )

    def _run(self, snapshot: Snapshot, config: str | None, paths: list[str]) -> list[tuple[str, Any]]:
        workspace = self._workspace
        view = workspace.view(snapshot)
        root, piped = view.root, [path for path in paths if path in view.overlay]
        if len(piped) > MOST_BY_STDIN:
            root, piped = workspace.folder(snapshot), []
        piped += [path for path in paths if path not in piped and not snapshot.source(path).is_utf8]
        command = [*ruff_command(workspace, snapshot, config), "--output-format", "json"]
        calls = [([f"--stdin-filename={path}", "-"], snapshot.text(path).encode()) for path in piped]
        calls += [(["--", *part], b"") for part in process.batches([path for path in paths if path not in piped])]
        rows = []
        for arguments, stdin in calls:
            done = process.run([*command, *arguments], root, stdin=stdin, timeout=workspace.project.settings.timeout)
            if done.returncode not in (0, 1) or (done.returncode and not done.stdout):
                raise process.crashed("ruff", done.stderr)
            rows += [(workspace.relative(row["filename"], root), row) for row in json.loads(done.stdout or "[]")]
        if unread := next((row for _, row in rows if row["code"] == "E902"), None):
            raise ClinicError(f"ruff could not read {unread['filename']}: {unread['message']}", "Run clinic again.")
        return [(path, row) for path, row in rows if path in snapshot.files]


def _layout(snapshot: Snapshot) -> str:
    return blob_id(ascii(snapshot.ending(PYTHON + NOTEBOOK)).encode())


def _finding(snapshot: Snapshot, path: str, row: dict[str, Any]) -> Finding:
    rule = row["code"] or row.get("name") or "invalid-syntax"
    kind, source = KINDS.get(rule, Kind.LINT), snapshot.source(path)
    if path.endswith(NOTEBOOK):
        line, col = row["location"]["row"], row["location"]["column"]
        code = _cell_line(source.text, row.get("cell"), line)
        return Finding("ruff", rule, kind, row["message"], path, 0, 0, line, col, code, cell=row.get("cell") or 0)

    def span(part: dict[str, Any]) -> tuple[int, int]:
        start, end = part["location"], part["end_location"]
        return source.offset(start["row"], start["column"]), source.offset(end["row"], end["column"])

    fix = row.get("fix") or {}
    edits = tuple(Edit(path, *span(e), re.sub("\r\n?", "\n", e["content"] or "")) for e in fix.get("edits", ()))
    safe = fix.get("applicability") == "safe"
    message = row["message"]
    return finding_at(
        source, *span(row), source="ruff", rule=rule, kind=kind, message=message, suggestion=edits, safe=safe
    )


def _cell_line(notebook: str, cell: int | None, line: int) -> str:
    try:
        return "".join(json.loads(notebook)["cells"][(cell or 0) - 1]["source"]).split("\n")[line - 1]
    except ValueError, LookupError, TypeError:
        return ""
