"""pyright or basedpyright, where the project has settings for one."""

import os
import posixpath
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from clinic.analyzers import lsp
from clinic.analyzers.external.python import TypeChecker, globs_of, matching, without
from clinic.analyzers.external.runners import is_projects_own
from clinic.analyzers.external.tool import Job, decoded
from clinic.code.projects import toml_table
from clinic.code.tsconfig import parse_jsonc
from clinic.records import Finding, Kind, Severity
from clinic.workspace import files
from clinic.workspace.environment import project_program
from clinic.workspace.snapshot import Snapshot

SEVERITIES: dict[str, Severity] = {"error": "error", "warning": "warning"}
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

    def locate(self, snapshot: Snapshot, config: str) -> Path | None:
        """basedpyright reads pyright's settings too, but with stricter defaults, so the project must have chosen it."""
        folder = posixpath.dirname(config)
        based = project_program(self.workspace.root, "basedpyright", folder)
        chosen = "[tool.basedpyright" in snapshot.text(config) or is_projects_own(self.workspace, based, folder)
        return based if chosen else super().locate(snapshot, config)

    def covered(self, snapshot: Snapshot, config: str, paths: list[str]) -> list[str]:
        own = matching(config, globs_of(_settings(snapshot, config), "include") or ["."], paths)
        return without(own, [*self.excluded(snapshot, config, own), *matching(config, ["**/.*"], own)])

    def excluded(self, snapshot: Snapshot, config: str, paths: list[str]) -> list[str]:
        return matching(config, globs_of(_settings(snapshot, config), "exclude", "ignore"), paths)

    def warnings_fail(self, snapshot: Snapshot, config: str) -> bool:
        table, program = _settings(snapshot, config), self.program(snapshot, config)
        strictest = table.get("typeCheckingMode", "recommended") in ("recommended", "all")
        return bool(program and program.stem == "basedpyright" and table.get("failOnWarnings", strictest))

    def kind(self, rule: str, message: str) -> Kind:
        named = (kind for phrase, kind in PHRASES.items() if phrase in message)
        kind = super().kind(rule, message)
        return next(named, kind) if kind is Kind.TYPE else kind

    def findings(self, job: Job, *flags: str) -> Iterator[Finding]:
        options: list[str | Path] = ["--outputjson", "--project", job.root / job.config, *self._baseline(job)]
        search = [*map(str, self.editable(job)), os.environ.get("PYTHONPATH", "")]
        # The second stops the launcher from PyPI from asking the network for a newer version.
        env = {"PYTHONPATH": os.pathsep.join(filter(None, search)), "PYRIGHT_PYTHON_IGNORE_WARNINGS": "1"}
        for part in job.batches():
            done = job.run(*options, *flags, "--pythonpath", self.python(job).program, *part, env=env)
            for row in decoded(job.program.stem, done, "{")["generalDiagnostics"]:
                if source := job.source(row["file"]):
                    span = lsp.span(source, row["range"]) if "range" in row else (0, 0)
                    severity = SEVERITIES.get(row["severity"], "info")
                    yield self.finding(job, source, span, row.get("rule", "syntax"), row["message"], severity)

    def _baseline(self, job: Job) -> list[str | Path]:
        """basedpyright rewrites its baseline when findings go, so it gets a copy."""
        baseline = job.cwd / _settings(job.snapshot, job.config).get("baselineFile", ".basedpyright/baseline.json")
        if job.program.stem != "basedpyright" or not baseline.is_file():
            return []
        files.replace(copy := self.workspace.project.scratch / "basedpyright.json", baseline.read_bytes())
        return ["--baselinefile", copy]


def _settings(snapshot: Snapshot, config: str) -> dict[str, Any]:
    if config.endswith(".toml"):
        tables = (toml_table(snapshot, config, "tool", name) for name in ("basedpyright", "pyright"))
        return next(filter(None, tables), {})
    try:
        return parse_jsonc(snapshot.text(config))
    except ValueError:  # pyright says what is wrong with it.
        return {}
