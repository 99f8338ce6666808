"""ty, where the project has settings for it."""

from collections.abc import Iterator, Mapping
from typing import Any

from clinic.analyzers.external.job import Job, decoded
from clinic.analyzers.external.python import TypeChecker, globs_of, matching, without
from clinic.analyzers.external.targets import likely_targets
from clinic.code.projects import toml_table
from clinic.records import Finding, Kind, Severity
from clinic.workspace.snapshot import Snapshot

SEVERITIES: dict[str, Severity] = {"info": "info", "minor": "warning"}
FIXABLE = ("unused-ignore-comment", "unused-type-ignore-comment")


class Ty(TypeChecker):
    name = "ty"
    configs: Mapping[str, str] = {"ty.toml": "", "pyproject.toml": r"\[tool\.ty[.\]]"}
    kinds: Mapping[str, Kind] = {
        "invalid-syntax": Kind.SYNTAX,
        "unresolved-reference": Kind.NAME,
        **dict.fromkeys(("import-not-found", "unresolved-import"), Kind.MODULE),
        "missing-module-member": Kind.EXPORT,
        **dict.fromkeys(("missing-attribute", "unresolved-attribute"), Kind.MEMBER),
        "unknown-argument": Kind.KEYWORD,
        "unused-coroutine": Kind.AWAIT,
        **dict.fromkeys(FIXABLE, Kind.LINT),
    }

    def included(self, snapshot: Snapshot, config: str) -> list[str]:
        return globs_of(_table(snapshot, config, "src"), "include")

    def by_default(self, snapshot: Snapshot, config: str, paths: list[str]) -> list[str]:
        return likely_targets(snapshot, config, paths, "ty check", ".")

    def excluded(self, snapshot: Snapshot, config: str, paths: list[str]) -> list[str]:
        globs = globs_of(_table(snapshot, config, "src"), "exclude")
        taken_back = matching(config, [glob[1:] for glob in globs if glob.startswith("!")], paths)
        return without(matching(config, globs, paths), taken_back)

    def warnings_fail(self, snapshot: Snapshot, config: str) -> bool:
        return bool(_table(snapshot, config, "terminal").get("error-on-warning", True))

    def kind(self, rule: str, message: str) -> Kind:
        return Kind.EXPORT if rule == "unresolved-import" and "no member" in message else super().kind(rule, message)

    def findings(self, job: Job, *flags: str) -> Iterator[Finding]:
        # Without --python it would also see the packages that are installed beside it.
        options = ("check", "--output-format=gitlab", "--force-exclude", f"--python={self.python(job).program}", *flags)
        # In GitLab's own CI, this format's paths would start at CI_PROJECT_DIR.
        env = {"PYTHONPATH": self.search_path(job), "CI_PROJECT_DIR": str(job.cwd)}
        for part in job.batches():
            for row in decoded(self.name, job.run(*options, *part, env=env), "["):
                if source := job.source(row["location"]["path"]):
                    begin, end = (row["location"]["positions"][side] for side in ("begin", "end"))
                    span = source.offset(begin["line"], begin["column"]), source.offset(end["line"], end["column"])
                    rule, severity = row["check_name"], SEVERITIES.get(row["severity"], "error")
                    yield self.finding(job, source, span, rule, row["description"].removeprefix(f"{rule}: "), severity)

    def failing(self, job: Job, findings: list[Finding]) -> list[Finding]:
        failing = super().failing(job, findings)
        if not any(finding.rule in FIXABLE for finding in failing):
            return failing
        from clinic.analyzers.external.rewrite import with_safe_fixes

        return with_safe_fixes(job, failing, findings, lambda copy: self.findings(copy, "--fix"))


def _table(snapshot: Snapshot, config: str, name: str) -> dict[str, Any]:
    return toml_table(snapshot, config, *(("tool", "ty") if config.endswith("pyproject.toml") else ()), name) or {}
