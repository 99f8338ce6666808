"""Biome's linter, where the project has settings for Biome."""

import codecs
import re
from collections.abc import Iterator, Mapping
from urllib.parse import unquote

from clinic.analyzers.external.job import Job, failure
from clinic.analyzers.external.scripts import NativeLinter
from clinic.records import Finding, Kind, Severity
from clinic.source import Source

# Its JSON changes between releases; this format does not.
ANNOTATION = r"(?m)^::(\w+) title=(.*?),file=(.*),line=(\d+),endLine=(\d+),col=(\d+),endColumn=(\d+)::(.*?)\r?$"
LINT = ("lint", "--colors=off", "--no-errors-on-unmatched")
SEVERITIES: dict[str, Severity] = {"error": "error", "warning": "warning"}


class Biome(NativeLinter):
    name = "biome"
    configs = dict.fromkeys(("biome.json", "biome.jsonc", ".biome.json", ".biome.jsonc"), "")
    kinds: Mapping[str, Kind] = {
        "parse": Kind.SYNTAX,
        "noUndeclaredVariables": Kind.NAME,
        "noUnresolvedImports": Kind.MODULE,
        "noFloatingPromises": Kind.AWAIT,
        "noUnusedImports": Kind.UNUSED_IMPORT,
        "noUnusedVariables": Kind.UNUSED,
        "noUnusedFunctionParameters": Kind.UNUSED,
    }
    strict_flag = "--error-on-warnings"
    fix_flag = "--write"

    def findings(self, job: Job, *flags: str) -> Iterator[Finding]:
        for part in job.batches():
            done = job.run(*LINT, "--reporter=github", "--max-diagnostics=none", *flags, *part)
            rows = [(row, job.source(unquote(row[3]))) for row in re.finditer(ANNOTATION, done.stdout.decode())]
            own = [(row, source) for row, source in rows if source and source.path.endswith(self.suffixes)]
            errors = [row[1] for row, _ in own].count("error")
            if (done.returncode and not errors) or [row[1] for row, _ in rows].count("error") > errors:
                raise failure("biome", done)
            for row, source in own:
                span = _offset(source, int(row[4]), int(row[6])), _offset(source, int(row[5]), int(row[7]))
                rule, severity = row[2].removeprefix("lint/"), SEVERITIES.get(row[1], "info")
                yield self.finding(job, source, span, rule, unquote(row[8]), severity=severity)

    def listed(self, job: Job, arguments: list[str]) -> list[str]:
        """Only its report for people names them. One cheap rule keeps that run short."""
        done = job.run(*LINT, "--verbose", "--only=suspicious/noDebugger", "--max-diagnostics=0", *arguments)
        said = (done.stdout + done.stderr).decode(errors="replace").partition("Files processed:")[2]
        return re.findall(r"^  - (.*?)\r?$", said, re.MULTILINE) if said else arguments


def _offset(source: Source, line: int, col: int) -> int:
    """It counts a BOM as a column."""
    return source.offset(line, max(col - (line == 1 and source.data.startswith(codecs.BOM_UTF8)), 1))
