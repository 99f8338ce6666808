"""Any tool that prints SARIF, from `[sarif.NAME]` in the settings."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from subprocess import CompletedProcess
from typing import Any
from urllib.parse import unquote

from clinic.analyzers.external.job import Job, failure, first_json
from clinic.analyzers.protocol import Checked, finding_at
from clinic.code.projects import settings_ids
from clinic.errors import ClinicError
from clinic.languages import Language
from clinic.records import Fault, Finding, Kind
from clinic.settings import SarifTool, matches
from clinic.source import Source
from clinic.workspace.environment import project_program
from clinic.workspace.files import stamp
from clinic.workspace.snapshot import Snapshot
from clinic.workspace.workspace import Workspace


class Sarif:
    name = "sarif"
    follows: Language | None = None

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._tools = workspace, workspace.project.settings.sarif

    def select(self, snapshot: Snapshot) -> list[str]:
        patterns = tuple(pattern for tool in self._tools.values() for pattern in tool.files)
        return [path for path in snapshot.files if matches(path, patterns)] if patterns else []

    def fingerprint(self, snapshot: Snapshot) -> object:
        """Its settings could be in any settings file, any dotfile at the root, or a file that its command names."""
        named = {word.rpartition("=")[2].removeprefix("./") for tool in self._tools.values() for word in tool.command}
        folders = tuple(f"{name.rstrip('/')}/" for name in named)
        own = [(p, id) for p, id in snapshot.files.items() if p[0] == "." or f"{p}/".startswith(folders)]
        programs = [(program, program and stamp(program)) for program in map(self._program, self._tools.values())]
        return snapshot.derived(settings_ids), sorted(own), programs

    def describe(self, snapshot: Snapshot) -> str:
        return "\n".join(f"{name} at {self._program(tool) or 'no place'}" for name, tool in self._tools.items())

    def check(self, snapshot: Snapshot, paths: Sequence[str]) -> Checked:
        checked = Checked()
        for name, tool in self._tools.items():
            own = [path for path in paths if matches(path, tool.files)]
            try:
                checked.findings += list(self._run(snapshot, name, tool, own)) if own else []
            except ClinicError as error:
                checked.faults.append(Fault(self.name, error.message, error.cure, tuple(own)))
        return checked

    def close(self) -> None:
        pass

    def _program(self, tool: SarifTool) -> Path | None:
        name, root = next(iter(tool.command), ""), self._workspace.root
        return project_program(root, str(root / name) if "/" in name else name)

    def _run(self, snapshot: Snapshot, name: str, tool: SarifTool, paths: list[str]) -> Iterator[Finding]:
        if not (program := self._program(tool)):
            raise ClinicError(f"the command of [sarif.{name}] is not installed", "Install it, or correct `command`.")
        job = Job(self._workspace, snapshot, "", program, self._workspace.folder(snapshot), paths, Checked())
        for part in job.batches():
            yield from read_report(job, name, job.run(*tool.command[1:], *part))


def read_report(job: Job, name: str, done: CompletedProcess[bytes]) -> list[Finding]:
    try:
        runs = first_json(done.stdout, "{")["runs"]
        findings = [finding for run in runs for finding in _findings(job, name, run)]
        failed = any(not call["executionSuccessful"] for run in runs for call in run.get("invocations", ()))
    except ValueError, LookupError, TypeError, AttributeError:
        cure = f"Give [sarif.{name}] a `command` that prints SARIF on standard output."
        raise ClinicError(f"no SARIF came: {failure(name, done).message}", cure) from None
    if not runs or failed or (done.returncode and not any(run["results"] for run in runs)):
        raise failure(name, done)
    return findings


def _findings(job: Job, name: str, run: dict[str, Any]) -> Iterator[Finding]:
    """Errors and warnings that are not suppressed. One with no place in the project fails the run."""
    rules = run["tool"]["driver"].get("rules", [])
    levels = {rule["id"]: rule.get("defaultConfiguration", {}).get("level", "warning") for rule in rules}
    for result in run["results"]:
        rule = result.get("ruleId") or (rules[result["ruleIndex"]]["id"] if "ruleIndex" in result else "finding")
        level, message = result.get("level") or levels.get(rule, "warning"), result["message"].get("text", rule)
        suppressed = any(one.get("status", "accepted") == "accepted" for one in result.get("suppressions") or ())
        if level not in ("error", "warning") or suppressed or result.get("kind", "fail") != "fail":
            continue
        place = (result.get("locations") or [{}])[0].get("physicalLocation", {})
        file = place.get("artifactLocation", {})
        uri = file.get("uri") or (run["artifacts"][file["index"]]["location"]["uri"] if "index" in file else "")
        if not (source := job.source(re.sub(r"^file:(//)?(/(?=\w:))?", "", unquote(uri)))):
            raise ClinicError(f"{name} reported this outside the project's files: {message}", f"Run {name} yourself.")
        span = _span(source, place.get("region", {}), run.get("columnKind") == "utf16CodeUnits")
        message = job.portable(message)
        yield finding_at(
            source, *span, source=Sarif.name, rule=f"{name}/{rule}", kind=Kind.LINT, message=message, severity=level
        )


def _span(source: Source, region: dict[str, int], utf16: bool) -> tuple[int, int]:
    def offset(line: int, col: int | None) -> int:
        start, text = source.offset(line), source.line(line)
        if col is None:
            return start + len(text)
        before = max(int(col) - 1, 0)
        return min(source.from_utf16(source.to_utf16(start) + before) if utf16 else start + before, start + len(text))

    line = region.get("startLine", 1)
    start = offset(line, region.get("startColumn") or 1)
    return start, max(start, offset(region.get("endLine", line), region.get("endColumn")))
