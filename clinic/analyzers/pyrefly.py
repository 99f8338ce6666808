"""pyrefly, against the project's own interpreter: its command line for many files, and its server for a few."""

import json
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from clinic import process
from clinic.analyzers import lsp
from clinic.analyzers.documents import Sessions
from clinic.analyzers.protocol import Checked, finding_at
from clinic.analyzers.python.imports import judge_missing, uninstalled
from clinic.analyzers.python.noise import is_noise
from clinic.analyzers.python.pyrefly_server import PyreflyServer
from clinic.analyzers.python.roots import Roots, dependency_stamps, import_roots, project_folders
from clinic.analyzers.ruff import excluded_by_ruff
from clinic.code.projects import python_requirements, settings_ids, toml_table
from clinic.errors import ClinicError
from clinic.languages import PYTHON, Language
from clinic.records import Fault, Finding, Kind
from clinic.settings import matches
from clinic.workspace import files
from clinic.workspace.environment import project_program, virtual_environment
from clinic.workspace.snapshot import Snapshot, blob_id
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
UNCONFIGURED: dict[str, Any] = {
    "preset": "default",
    "permissive-ignores": True,
    "enable-fallback-search-path": True,
    "python-platform": "all",
}
REPLACED = ("python-interpreter", "conda-environment", "fallback-python", "project-", "output-format")
MOST_BY_SERVER = 150


@dataclass(frozen=True)
class Unit:
    """The files that share one settings file and one interpreter."""

    folder: str
    config: str | None


class Pyrefly:
    name = "pyrefly"
    follows: Language | None = "python"

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._servers: Sessions[PyreflyServer] = Sessions(workspace, PYTHON)
        self._has_run = False  # For one big check, the command line is quicker than starting a server.

    def select(self, snapshot: Snapshot) -> list[str]:
        return [path for path in snapshot.files if path.endswith(PYTHON)]

    def fingerprint(self, snapshot: Snapshot) -> object:
        settings = [item for item in snapshot.derived(settings_ids).items() if item[0].endswith((".toml", ".typed"))]
        setups = [self._setup(snapshot, unit) for unit in self._units(snapshot)]
        return settings, snapshot.derived(python_requirements), setups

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

    def navigator(self, snapshot: Snapshot, path: str) -> PyreflyServer:
        return self._server(snapshot, _unit_of(self._units(snapshot), path))

    def close(self) -> None:
        self._servers.close()

    def _units(self, snapshot: Snapshot) -> list[Unit]:
        """Deepest first."""
        root, configs = self._workspace.root, snapshot.derived(_configs)
        folders = {"", *configs}
        for folder in snapshot.derived(project_folders):
            if folder and (own := virtual_environment(root, folder)) and own.parent == root / folder:
                folders.add(folder)
        nearest = sorted(configs, key=len, reverse=True)
        return [
            Unit(
                folder,
                next((configs[above] for above in nearest if not above or f"{folder}/".startswith(f"{above}/")), None),
            )
            for folder in sorted(folders, key=lambda folder: (-len(folder), folder))
        ]

    def _program(self, unit: Unit) -> Path:
        return (unit.config and project_program(self._workspace.root, "pyrefly", unit.folder)) or process.bundled(
            "pyrefly"
        )

    def _setup(self, snapshot: Snapshot, unit: Unit) -> object:
        known = self._workspace.once(_setups)
        roots = import_roots(self._workspace, snapshot, unit.folder)
        if (unit, roots) not in known:
            program = self._program(unit)
            known[unit, roots] = unit, program, files.stamp(program), dependency_stamps(self._workspace, roots)
        return known[unit, roots]

    def _skipped(self, snapshot: Snapshot, unit: Unit, paths: list[str]) -> set[str]:
        if not unit.config:
            return excluded_by_ruff(self._workspace, snapshot, paths)
        table, folder = _table(snapshot, unit.config), posixpath.dirname(unit.config)
        include, exclude = (
            tuple(
                "/" + posixpath.normpath(posixpath.join(folder, glob)).replace(".", "**", glob == "." and not folder)
                for glob in table.get(key, ())
            )
            for key in ("project-includes", "project-excludes")
        )
        return {path for path in paths if (include and not matches(path, include)) or matches(path, exclude)}

    def _config_file(self, snapshot: Snapshot, unit: Unit, root: Path) -> Path:
        """The project's settings, or quiet ones, with every path leading into `root`."""
        text = _toml(_settings(snapshot, unit, import_roots(self._workspace, snapshot, unit.folder), root)).encode()
        file = self._workspace.project.scratch / "pyrefly" / blob_id(text)[:16] / "pyrefly.toml"
        if not file.exists():
            files.replace(file, text)
        return file

    def _root(self, snapshot: Snapshot) -> Path:
        view = self._workspace.view(snapshot)
        return self._workspace.folder(snapshot) if view.overlay else view.root

    def _server(self, snapshot: Snapshot, unit: Unit) -> PyreflyServer:
        root = self._root(snapshot)
        config = self._config_file(snapshot, unit, root)
        setup = config, self._setup(snapshot, unit)
        return self._servers.get(
            snapshot, root, unit, setup, lambda documents: PyreflyServer(documents, snapshot, config)
        )

    def _run(self, snapshot: Snapshot, unit: Unit, paths: list[str]) -> Iterator[Finding]:
        workspace = self._workspace
        served = {path for path in paths if not snapshot.source(path).is_utf8 or re.search(r"[*?\[\n]", path)}
        warm = self._servers or (workspace.lasting and (self._has_run or len(paths) < 20))
        self._has_run = True
        if warm and len(paths) <= MOST_BY_SERVER and self._program(unit) == process.bundled("pyrefly"):
            served = set(paths)
        for part in process.batches([path for path in paths if path not in served]):
            yield from self._by_command(snapshot, unit, part)
        for path, items in self._server(snapshot, unit).diagnostics(snapshot, sorted(served)).items() if served else ():
            for item in (item for item in items if item.get("severity") == 1):
                yield _finding(
                    snapshot, path, lsp.span(snapshot.source(path), item["range"]), item["code"], item["message"]
                )

    def _by_command(self, snapshot: Snapshot, unit: Unit, paths: list[str]) -> Iterator[Finding]:
        workspace, root = self._workspace, self._root(snapshot)
        command: process.Command = [self._program(unit), "check", "--config", self._config_file(snapshot, unit, root)]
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
            checked.findings.append(replace(finding, quiet=True) if quiet else finding)
        if absent:
            checked.faults.append(uninstalled(self.name, absent, python))


def _setups(_: Workspace) -> dict[tuple[Unit, Roots], object]:
    return {}


def _unit_of(units: list[Unit], path: str) -> Unit:
    return next(unit for unit in units if not unit.folder or path.startswith(f"{unit.folder}/"))


def _configs(snapshot: Snapshot) -> dict[str, str]:
    """By folder. pyrefly.toml sorts after pyproject.toml, and so wins."""
    return {
        posixpath.dirname(path): path
        for path in snapshot.derived(settings_ids)
        if posixpath.basename(path) == "pyrefly.toml"
        or (posixpath.basename(path) == "pyproject.toml" and "[tool.pyrefly" in snapshot.text(path))
    }


def _table(snapshot: Snapshot, config: str) -> dict[str, Any]:
    table = toml_table(snapshot, config, *(("tool", "pyrefly") if config.endswith("pyproject.toml") else ())) or {}
    return {key.replace("_", "-"): value for key, value in table.items()}


def _settings(snapshot: Snapshot, unit: Unit, roots: Roots, root: Path) -> dict[str, Any]:
    own = _table(snapshot, unit.config) if unit.config else UNCONFIGURED
    base = root / posixpath.dirname(unit.config or "")
    python = roots.interpreter
    table = {"python-version": ".".join(map(str, python.version)), "python-platform": python.platform}
    settings: dict[str, Any] = table | {key: value for key, value in own.items() if not key.startswith(REPLACED)}
    sites = [*settings.pop("site-package-path", ()), *settings.pop("site-packages-path", ())]
    settings |= {key: str(base / own[key]) for key in ("baseline", "typeshed-path") if key in own}
    return settings | {
        "sub-config": [sub | {"matches": str(base / sub.get("matches", ""))} for sub in settings.get("sub-config", ())],
        "search-path": [str(base / path) for path in own.get("search-path", ())]
        + [str(root / path) for path in roots.own],
        "site-package-path": [str(base / path) for path in (*sites, *roots.outside)],
        "project-includes": [str(root)],
        "project-excludes": [],
        "skip-interpreter-query": True,
        "disable-project-excludes-heuristics": True,
        "use-ignore-files": False,
    }


def _toml(table: dict[str, Any]) -> str:
    def value(item: object) -> str:
        if isinstance(item, dict):
            return "{" + ", ".join(f"{value(key)} = {value(inner)}" for key, inner in item.items()) + "}"
        return f"[{', '.join(map(value, item))}]" if isinstance(item, list) else json.dumps(item, ensure_ascii=False)

    return "".join(f"{key} = {value(item)}\n" for key, item in table.items())


def _finding(snapshot: Snapshot, path: str, span: tuple[int, int], rule: str, message: str) -> Finding:
    kind = Kind.AWAIT if COROUTINE.match(message) else KINDS.get(rule, Kind.TYPE)
    message = re.sub(r"\n\s*Looked in these locations.*", "", message, flags=re.DOTALL)
    return finding_at(snapshot.source(path), *span, source="pyrefly", rule=rule, kind=kind, message=message.strip())
