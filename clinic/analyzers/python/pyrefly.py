"""pyrefly, against the project's own interpreter: its command line for many files, and its server for a few."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from clinic import process
from clinic.analyzers import lsp
from clinic.analyzers.documents import Sessions
from clinic.analyzers.external.authority import authorities, is_overruled
from clinic.analyzers.protocol import Checked, finding_at
from clinic.analyzers.python.attributes import may_exist, was_reassigned
from clinic.analyzers.python.imports import judge_missing, uninstalled
from clinic.analyzers.python.lookups import is_found_at_run_time
from clinic.analyzers.python.noise import is_noise
from clinic.analyzers.python.pyrefly_config import Unit, config_file, find_units, left_out
from clinic.analyzers.python.pyrefly_server import PyreflyServer
from clinic.analyzers.python.roots import dependency_stamps, import_roots
from clinic.analyzers.python.ruff_config import excluded_by_ruff
from clinic.analyzers.python.unions import may_be_another_type
from clinic.code.projects import python_requirements, settings_ids
from clinic.errors import ClinicError
from clinic.languages import PYTHON, Language
from clinic.records import Fault, Finding, Kind
from clinic.source import Source
from clinic.workspace import files
from clinic.workspace.environment import project_program
from clinic.workspace.snapshot import Snapshot
from clinic.workspace.workspace import Workspace

KINDS = {
    "parse-error": Kind.SYNTAX,
    "unknown-name": Kind.NAME,
    "missing-import": Kind.MODULE,
    "missing-module-attribute": Kind.EXPORT,
    "missing-attribute": Kind.MEMBER,
    "unexpected-keyword": Kind.KEYWORD,
    "unused-coroutine": Kind.AWAIT,
}
# A value that is a coroutine where the code wants its result; not the other way round.
COROUTINE = re.compile(r"^[^`]*(`[^`]*` is not supported between [^\n]*)?`(types\.|typing\.)?Coroutine(Type)?\b")
KEYED = "dict[str, "  # pyrefly knows the keys of such a literal and each one's type, but does not show them.
FEW, MOST_BY_SERVER = 20, 150
MOST_BYTES_BY_SERVER = 1_000_000  # It checks on one core.


class Pyrefly:
    name = "pyrefly"
    follows: Language | None = "python"

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._servers: Sessions[PyreflyServer] = Sessions(workspace, PYTHON)
        self._has_run = False  # For one big check, the command line is quicker than starting a server.

    def select(self, snapshot: Snapshot) -> Sequence[str]:
        return snapshot.ending(PYTHON)

    def fingerprint(self, snapshot: Snapshot) -> object:
        settings = [item for item in snapshot.derived(settings_ids).items() if item[0].endswith((".toml", ".typed"))]
        setups = [self._setup(snapshot, unit) for unit in self._units(snapshot)]
        return settings, snapshot.derived(python_requirements), setups, authorities(self._workspace, snapshot)

    def describe(self, snapshot: Snapshot) -> str:
        lines = []
        for unit in self._units(snapshot):
            version = process.run([self._program(unit), "--version"], self._workspace.root).stdout.decode().strip()
            python = import_roots(self._workspace, snapshot, unit.folder).interpreter
            scope = unit.config or "names, attributes, imports and awaits only"
            lines.append(
                f"{version}, with {scope}, against Python {'.'.join(map(str, python.version))} at {python.program}"
            )
        return "\n".join(lines)

    def check(self, snapshot: Snapshot, paths: Sequence[str]) -> Checked:
        checked, by_unit, units = Checked(), defaultdict(list), self._units(snapshot)
        for path in paths:
            by_unit[_unit_of(units, path)].append(path)
        for unit, own in by_unit.items():
            try:
                checked.skipped |= self._skipped(snapshot, unit, own)
                if kept := [path for path in own if path not in checked.skipped]:
                    self._sort(snapshot, unit, self._run(snapshot, unit, kept), checked)
            except ClinicError as error:
                checked.faults.append(Fault(self.name, error.message, error.cure, tuple(own)))
        return checked

    def review(self, snapshot: Snapshot, findings: list[Finding]) -> list[Finding]:
        if _unit_of(self._units(snapshot), findings[0].path).config:
            return findings

        def is_doubtful(finding: Finding) -> bool:
            if finding.kind is Kind.MEMBER and (may_exist(snapshot, finding) or was_reassigned(finding, findings)):
                return True
            return is_found_at_run_time(snapshot, finding) or may_be_another_type(snapshot, finding)

        return [replace(one, quiet=True) if not one.quiet and is_doubtful(one) else one for one in findings]

    def keeps_types(self, old: Sequence[Source], snapshot: Snapshot) -> bool:
        """Asking costs two checks of each file, which for very large ones is more than a check of their users."""
        cheap = len(old) < FEW and 4 * sum(len(source.data) for source in old) <= MOST_BYTES_BY_SERVER
        return cheap and all(self._keeps_types(source, snapshot) for source in old)

    def _keeps_types(self, old: Source, snapshot: Snapshot) -> bool:
        unit, new = _unit_of(self._units(snapshot), old.path), snapshot.source(old.path)
        if not self._workspace.lasting or snapshot.edited or self._program(unit) != process.bundled("pyrefly"):
            return False
        from clinic.code.inferred import inferred_places

        if not (places := inferred_places(old, new)):
            return False
        if not places[0]:
            return True
        server = self._server(snapshot, unit)
        before, after = (server.types(snapshot, source, own) for source, own in zip((old, new), places, strict=True))
        return before == after and all(after) and not any(KEYED in shown for shown in after)

    def navigator(self, snapshot: Snapshot, path: str) -> PyreflyServer:
        return self._server(snapshot, _unit_of(self._units(snapshot), path))

    def close(self) -> None:
        self._servers.close()

    def _units(self, snapshot: Snapshot) -> list[Unit]:
        return self._workspace.once(find_units, snapshot)

    def _program(self, unit: Unit) -> Path:
        own = unit.config and project_program(self._workspace.root, "pyrefly", unit.folder)
        return own or process.bundled("pyrefly")

    def _setup(self, snapshot: Snapshot, unit: Unit) -> object:
        program, roots = self._program(unit), import_roots(self._workspace, snapshot, unit.folder)
        return unit, program, files.stamp(program), self._workspace.once(dependency_stamps, roots)

    def _skipped(self, snapshot: Snapshot, unit: Unit, paths: list[str]) -> set[str]:
        return (
            left_out(snapshot, unit.config, paths)
            if unit.config
            else excluded_by_ruff(self._workspace, snapshot, paths)
        )

    def _root(self, snapshot: Snapshot) -> Path:
        view = self._workspace.view(snapshot)
        return self._workspace.folder(snapshot) if view.overlay else view.root

    def _server(self, snapshot: Snapshot, unit: Unit) -> PyreflyServer:
        root = self._root(snapshot)
        config = self._workspace.once(config_file, snapshot, unit, root)
        setup = config, self._setup(snapshot, unit)
        return self._servers.get(
            snapshot, root, unit, setup, lambda documents: PyreflyServer(documents, snapshot, config)
        )

    def _run(self, snapshot: Snapshot, unit: Unit, paths: list[str]) -> Iterator[Finding]:
        workspace = self._workspace
        # The command line reads only UTF-8, and takes its arguments for patterns.
        served = {path for path in paths if not snapshot.source(path).is_utf8 or re.search(r"[*?\[\n]", path)}
        part = len(paths) * 2 < len(self.select(snapshot))
        few = len(paths) < FEW and bool(self._servers or (workspace.lasting and part))
        warm = few or (workspace.lasting and self._has_run and not snapshot.edited)
        self._has_run = True
        size = sum(map(len, snapshot.read_all(paths).values()))
        small = len(paths) <= MOST_BY_SERVER and size <= MOST_BYTES_BY_SERVER
        if warm and small and self._program(unit) == process.bundled("pyrefly"):
            served = set(paths)
        for batch in process.batches([path for path in paths if path not in served]):
            yield from self._by_command(snapshot, unit, batch)
        if served:
            yield from self._by_server(snapshot, unit, sorted(served))

    def _by_server(self, snapshot: Snapshot, unit: Unit, paths: list[str]) -> Iterator[Finding]:
        for path, items in self._server(snapshot, unit).diagnostics(snapshot, paths).items():
            for item in (item for item in items if item.get("severity") == 1):
                span = lsp.span(snapshot.source(path), item["range"])
                yield _finding(snapshot, path, span, item["code"], item["message"])

    def _by_command(self, snapshot: Snapshot, unit: Unit, paths: list[str]) -> Iterator[Finding]:
        workspace, root = self._workspace, self._root(snapshot)
        command: process.Command = [
            self._program(unit),
            "check",
            "--config",
            config_file(self._workspace, snapshot, unit, root),
        ]
        done = process.run(
            [*command, "--output-format", "json", "--", *paths], root, timeout=workspace.project.settings.timeout
        )
        if done.returncode not in (0, 1) or not done.stdout.lstrip().startswith(b"{"):
            raise process.crashed("pyrefly", done.stderr)
        for row in json.loads(done.stdout)["errors"]:
            path = workspace.relative(str(root / row["path"]), root)
            if path in snapshot.files and path.endswith(PYTHON) and row.get("severity", "error") == "error":
                source = snapshot.source(path)
                span = source.offset(row["line"], row["column"]), source.offset(row["stop_line"], row["stop_column"])
                yield _finding(snapshot, path, span, row["name"], row["description"])

    def _sort(self, snapshot: Snapshot, unit: Unit, findings: Iterator[Finding], checked: Checked) -> None:
        python = import_roots(self._workspace, snapshot, unit.folder).interpreter
        absent = defaultdict(list)
        for finding in findings:
            quiet = not unit.config and is_noise(snapshot, finding)
            if finding.kind is Kind.MODULE and (module := re.search(r"`([^`]*)`", finding.message)):
                verdict = judge_missing(self._workspace, snapshot, finding, module[1], python)
                if verdict == "uninstalled":
                    absent[module[1].partition(".")[0]].append(finding.path)
                quiet |= verdict == "uninstalled" or (verdict == "optional" and not unit.config)
            quiet = quiet or (not unit.config and is_overruled(self._workspace, snapshot, finding))
            checked.findings.append(replace(finding, quiet=True) if quiet else finding)
        if absent:
            checked.faults.append(uninstalled(self.name, absent, python))


def _unit_of(units: list[Unit], path: str) -> Unit:
    return next(unit for unit in units if unit.holds(path))


def _finding(snapshot: Snapshot, path: str, span: tuple[int, int], rule: str, message: str) -> Finding:
    kind = Kind.AWAIT if COROUTINE.match(message) else KINDS.get(rule, Kind.TYPE)
    message = re.sub(r"\n\s*Looked in these locations.*", "", message, flags=re.DOTALL)
    return finding_at(snapshot.source(path), *span, source="pyrefly", rule=rule, kind=kind, message=message.strip())
