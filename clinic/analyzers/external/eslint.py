"""ESLint, where the project has settings for it."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from clinic.analyzers import lsp
from clinic.analyzers.external.scripts import Linter
from clinic.analyzers.external.tool import Job, decoded
from clinic.records import Edit, Finding
from clinic.source import Source

FLAT = tuple(f"eslint.config.{ending}" for ending in ("js", "mjs", "cjs", "ts", "mts", "cts"))
LEGACY = tuple(f".eslintrc{ending}" for ending in (".js", ".cjs", ".yaml", ".yml", ".json", ""))


class ESLint(Linter):
    name = "eslint"
    configs: Mapping[str, str] = {**dict.fromkeys((*FLAT, *LEGACY), ""), "package.json": '"eslintConfig"'}
    strict_flag = r"--max-warnings[= ]0"

    def governing(self, nearest_first: list[str]) -> str:
        """The older kind of settings cascade from the outermost."""
        return next((config for config in nearest_first if config.endswith(FLAT)), nearest_first[-1])

    def findings(self, job: Job, *flags: str) -> Iterator[Finding]:
        env = {"ESLINT_USE_FLAT_CONFIG": "true" if job.config.endswith(FLAT) else "false"}
        # Without --cache it deletes the file at this location, which by default is the project's own cache.
        cache = f"--cache-location={self.workspace.project.scratch / 'eslintcache'}"
        if (job.cwd / "eslint-suppressions.json").is_file():  # Or mending a suppressed finding would fail the run.
            flags += ("--pass-on-unpruned-suppressions",)
        for part in job.batches():
            for result in decoded("eslint", job.run("--format=json", cache, *flags, *part, env=env), "[{"):
                if not (source := job.source(result["filePath"])):
                    continue
                for row in result["messages"]:
                    if row.get("line"):
                        yield self._finding(job, source, row)
                    else:  # It ignores the file, or no tsconfig of its settings holds it.
                        job.skipped.add(source.path)

    def _finding(self, job: Job, source: Source, row: dict[str, Any]) -> Finding:
        start = {"line": row["line"] - 1, "character": max(row.get("column", 1) - 1, 0)}
        end = {"line": row["endLine"] - 1, "character": row["endColumn"] - 1} if row.get("endLine") else start
        span = lsp.span(source, {"start": start, "end": end})
        rule = row["ruleId"] or ("syntax" if row.get("fatal") else "unused-directive")
        edits = (_edit(source, row["fix"]),) if "fix" in row and source.is_utf8 else ()
        severity = "error" if row["severity"] == 2 else "warning"
        return self.finding(
            job, source, span, rule, row["message"], severity=severity, suggestion=edits, safe=bool(edits)
        )


def _edit(source: Source, fix: dict[str, Any]) -> Edit:
    """Its ranges count UTF-16 units in the file as saved, but for the BOM."""
    units = source.data.decode("utf-8-sig").encode("utf-16-le")
    before = (units[: 2 * max(at, 0)].decode("utf-16-le", "ignore") for at in fix["range"])
    start, end = (len(text) - text.count("\r\n") for text in before)
    return Edit(source.path, start, end, re.sub("\r\n?", "\n", fix["text"]))
