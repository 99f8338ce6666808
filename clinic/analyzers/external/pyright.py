"""pyright or basedpyright, where the project has settings for one: through its server, or else its command."""

import json
import os
import posixpath
from collections import ChainMap
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from clinic.analyzers import lsp
from clinic.analyzers.documents import Documents, Sessions
from clinic.analyzers.external import node
from clinic.analyzers.external.configs import beside
from clinic.analyzers.external.job import Job, decoded
from clinic.analyzers.external.pyright_server import PyrightServer, Unfit
from clinic.analyzers.external.python import TypeChecker, globs_of, matching, without
from clinic.analyzers.external.runners import is_projects_own
from clinic.analyzers.server import Json
from clinic.code.projects import toml_table
from clinic.code.tsconfig import parse_jsonc
from clinic.records import Finding, Kind, Severity
from clinic.source import Source
from clinic.workspace import files
from clinic.workspace.environment import project_program
from clinic.workspace.snapshot import Snapshot
from clinic.workspace.workspace import Workspace

SEVERITIES: dict[str | int, Severity] = {"error": "error", "warning": "warning", 1: "error", 2: "warning"}
PHRASES = {
    "is unknown import symbol": Kind.EXPORT,
    "is not a known attribute of module": Kind.MEMBER,
    "Cannot access attribute": Kind.MEMBER,
    "No parameter named": Kind.KEYWORD,
}


class Pyright(TypeChecker):
    name = "pyright"
    configs: Mapping[str, str] = {"pyrightconfig.json": "", "pyproject.toml": r"\[tool\.(based)?pyright"}
    kinds: Mapping[str, Kind] = {
        "syntax": Kind.SYNTAX,
        "reportUndefinedVariable": Kind.NAME,
        "reportMissingImports": Kind.MODULE,
        "reportMissingModuleSource": Kind.MODULE,
        "reportUnusedCoroutine": Kind.AWAIT,
        "reportUnusedImport": Kind.UNUSED_IMPORT,
        "reportUnusedVariable": Kind.UNUSED,
    }

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._sessions = Sessions[PyrightServer](workspace, self.suffixes)
        self._unfit: dict[str, object] = {}  # For a settings file, the setup in which its server was found unfit.

    def locate(self, snapshot: Snapshot, config: str) -> Path | None:
        """basedpyright reads pyright's settings too, but with stricter defaults, so the project must have chosen it."""
        folder = posixpath.dirname(config)
        based = project_program(self.workspace.root, "basedpyright", folder)
        chosen = "[tool.basedpyright" in snapshot.text(config) or is_projects_own(self.workspace, based, folder)
        return based if chosen else super().locate(snapshot, config)

    def included(self, snapshot: Snapshot, config: str) -> list[str]:
        return _globs(snapshot, config, "include")

    def covered(self, snapshot: Snapshot, config: str, paths: list[str]) -> list[str]:
        return without(super().covered(snapshot, config, paths), matching(config, ["**/.*"], paths))

    def excluded(self, snapshot: Snapshot, config: str, paths: list[str]) -> list[str]:
        return matching(config, [*_globs(snapshot, config, "exclude"), *_globs(snapshot, config, "ignore")], paths)

    def warnings_fail(self, snapshot: Snapshot, config: str) -> bool:
        table, program = _settings(snapshot, config), self.program(snapshot, config)
        strictest = table.get("typeCheckingMode", "recommended") in ("recommended", "all")
        return bool(program and program.stem == "basedpyright" and table.get("failOnWarnings", strictest))

    def kind(self, rule: str, message: str) -> Kind:
        named = (kind for phrase, kind in PHRASES.items() if phrase in message)
        kind = super().kind(rule, message)
        return next(named, kind) if kind is Kind.TYPE else kind

    def root(self, snapshot: Snapshot) -> Path:
        return self.workspace.view(snapshot).root

    def close(self) -> None:
        self._sessions.close()

    def findings(self, job: Job) -> Iterator[Finding]:
        setup = self.setup(job.snapshot, job.config)
        if self._unfit.get(job.config) != setup and not self._strays(job):
            with suppress(Unfit):
                return self._from_server(job)
            self._unfit[job.config] = setup
        return self._from_command(replace(job, root=self.workspace.folder(job.snapshot)))

    def _from_server(self, job: Job) -> Iterator[Finding]:
        if job.config.endswith(".toml") and (job.cwd / "pyrightconfig.json").exists():  # One that git ignores.
            raise Unfit

        def start(documents: Documents) -> PyrightServer:
            return PyrightServer(job, documents, self.python(job).program, self._environment(job))

        server = self._sessions.get(job.snapshot, job.root, job.config, self.setup(job.snapshot, job.config), start)
        rows = ((job.snapshot.source(path), row) for path, own in server.diagnostics(job).items() for row in own)
        return (self._finding(job, source, row, row.get("code")) for source, row in rows)

    def _from_command(self, job: Job) -> Iterator[Finding]:
        options: list[str | Path] = ["--outputjson", "--project", self._project(job), *self._baseline(job)]
        for part in job.batches():
            done = job.run(*options, "--pythonpath", self.python(job).program, *part, env=self._environment(job))
            for row in decoded(job.program.stem, done, "{")["generalDiagnostics"]:
                if source := job.source(row["file"]):
                    yield self._finding(job, source, row, row.get("rule"))

    def _finding(self, job: Job, source: Source, row: Json, rule: str | None) -> Finding:
        span = lsp.span(source, row["range"]) if "range" in row else (0, 0)
        severity = SEVERITIES.get(row["severity"], "info")
        return self.finding(job, source, span, rule or "syntax", row["message"], severity)

    def _environment(self, job: Job) -> dict[str, str]:
        return {
            "PYTHONPATH": self.search_path(job),
            "NODE_OPTIONS": f"{node.ROOMY} {os.environ.get('NODE_OPTIONS', '')}",
            "PYRIGHT_PYTHON_IGNORE_WARNINGS": "1",  # Or the launcher from PyPI asks the network for a newer version.
        }

    def _strays(self, job: Job) -> bool:
        """With a `venv` setting it ignores PYTHONPATH, so an editable install leads from a mirror to the work tree."""
        in_mirror = job.root != self.workspace.root
        return in_mirror and bool(_settings(job.snapshot, job.config).get("venv") and self.editable(job))

    def _project(self, job: Job) -> Path:
        if not self._strays(job):
            return job.root / job.config
        settings = {"extends": posixpath.basename(job.config), "venv": ""}
        files.replace(file := job.cwd / ".clinic-pyright.json", json.dumps(settings).encode())
        return file

    def _baseline(self, job: Job) -> list[str | Path]:
        """basedpyright rewrites its baseline when findings go, so it gets a copy."""
        baseline = job.cwd / str(_settings(job.snapshot, job.config).get("baselineFile", ".basedpyright/baseline.json"))
        if job.program.stem != "basedpyright" or not baseline.is_file():
            return []
        files.replace(copy := self.workspace.project.scratch / "basedpyright.json", baseline.read_bytes())
        return ["--baselinefile", copy]


def _settings(snapshot: Snapshot, config: str) -> dict[str, Any]:
    return dict(ChainMap(*_tables(snapshot, config).values()))


def _globs(snapshot: Snapshot, config: str, key: str) -> list[str]:
    """As seen from the folder of `config`. In the settings they start from the file that gives them."""
    given = ((file, table) for file, table in _tables(snapshot, config).items() if key in table)
    file, table = next(given, (config, {}))
    return [
        posixpath.relpath(f"/{beside(file, glob)}", f"/{posixpath.dirname(config)}") for glob in globs_of(table, key)
    ]


def _tables(snapshot: Snapshot, config: str) -> dict[str, dict[str, Any]]:
    """The settings in a file, and then in those that it extends."""
    tables: dict[str, dict[str, Any]] = {}
    while config in snapshot.files and config not in tables:
        tables[config] = table = _table(snapshot, config)
        config = beside(config, str(table.get("extends", "")))
    return tables


def _table(snapshot: Snapshot, file: str) -> dict[str, Any]:
    if file.endswith(".toml"):
        tables = (toml_table(snapshot, file, "tool", name) for name in ("basedpyright", "pyright"))
        return next(filter(None, tables), {})
    try:
        return parse_jsonc(snapshot.text(file))
    except ValueError:  # pyright says what is wrong with it.
        return {}
