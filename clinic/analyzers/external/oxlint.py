"""oxlint, where the project has settings for it."""

import re
from collections.abc import Iterator

from clinic import process
from clinic.analyzers.external.job import Job, decoded
from clinic.analyzers.external.scripts import NativeLinter
from clinic.records import Finding, Severity
from clinic.source import Source
from clinic.workspace.snapshot import Snapshot

SEVERITIES: dict[str, Severity] = {"error": "error", "warning": "warning"}
PREFIXES = {"eslint": "", "typescript": "@typescript-eslint/", "typescript-eslint": "@typescript-eslint/"}


class Oxlint(NativeLinter):
    name = "oxlint"
    configs = dict.fromkeys((".oxlintrc.json", ".oxlintrc.jsonc", "oxlint.config.ts", "oxlint.config.mts"), "")
    strict_flag = r"--(deny-warnings|max-warnings[= ]0)"
    fix_flag = "--fix"

    def warnings_fail(self, snapshot: Snapshot, config: str) -> bool:
        stated = re.search(r'denyWarnings"?: *true|maxWarnings"?: *0', snapshot.text(config))
        return bool(stated) or super().warnings_fail(snapshot, config)

    def findings(self, job: Job, *flags: str) -> Iterator[Finding]:
        switches = self.scripted(job.snapshot, job.config, r"--(type-aware|[\w-]+-plugin)\b")
        for part in job.batches():
            for row in decoded("oxlint", job.run("--format=json", *switches, *flags, *part), "{")["diagnostics"]:
                if (source := job.source(row.get("filename", ""))) and source.path.endswith(self.suffixes):
                    place = next((label["span"] for label in row.get("labels", ())), {"offset": 0, "length": 0})
                    span = _offset(source, place["offset"]), _offset(source, place["offset"] + place["length"])
                    severity = SEVERITIES.get(row["severity"], "info")
                    yield self.finding(job, source, span, _rule(row), row["message"], severity=severity)
                elif row["severity"] == "error":  # Such as a tsconfig without which its rules cannot run.
                    said = " ".join(row.get(key, "") for key in ("filename", "message", "help"))
                    raise process.crashed(self.name, said.encode())

    def listed(self, job: Job, arguments: list[str]) -> list[str]:
        done = job.run("--debug=files", *arguments)
        too_old = b"--debug" in done.stderr
        return arguments if too_old else done.stdout.decode(errors="replace").splitlines()


def _rule(row: dict[str, str]) -> str:
    """By ESLint's name for it, so that a project which runs both sees one finding."""
    if not (code := re.fullmatch(r"(?:eslint-plugin-)?(.+)\((.+)\)", row.get("code", ""))):
        return "unused-directive" if "directive" in row["message"] else "syntax"
    return PREFIXES.get(code[1], f"{code[1]}/") + code[2]


def _offset(source: Source, byte: int) -> int:
    return len(Source(source.path, source.data[:byte]).text)
