"""The base of the checkers that a project brings itself, and that clinic runs through their command lines."""

import json
import posixpath
import re
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from subprocess import CompletedProcess
from typing import Any

from clinic import process
from clinic.analyzers.protocol import Checked
from clinic.errors import ClinicError
from clinic.languages import Language
from clinic.records import Fault, Finding
from clinic.source import Source
from clinic.workspace.environment import project_program
from clinic.workspace.files import stamp
from clinic.workspace.snapshot import Snapshot
from clinic.workspace.workspace import Workspace


@dataclass(frozen=True)
class Job:
    """One run of a tool, from the folder of its settings."""

    workspace: Workspace
    snapshot: Snapshot
    config: str
    program: Path
    root: Path  # A folder that holds the snapshot.
    paths: Sequence[str]
    skipped: set[str] = field(default_factory=set)  # The tool adds the paths that it turns out to ignore.

    @property
    def cwd(self) -> Path:
        return self.root / posixpath.dirname(self.config)

    def run(self, *arguments: str | Path, env: Mapping[str, str] = {}) -> CompletedProcess[bytes]:
        timeout = self.workspace.project.settings.timeout
        return process.run([self.program, *arguments], self.cwd, timeout=timeout, env={"NO_COLOR": "1", **env})

    def batches(self) -> Iterable[list[str]]:
        """The paths as arguments, none of which can pass for a flag."""
        return process.batches([f"./{inside(self.config, path)}" for path in self.paths])

    def source(self, reported: str) -> Source | None:
        """The file that the tool means, if the snapshot has it."""
        path = self.workspace.relative(posixpath.normpath((self.cwd / reported).as_posix()), self.root)
        return self.snapshot.source(path) if path in self.snapshot.files else None

    def portable(self, message: str) -> str:
        """The same in the work tree and in a mirror."""
        for root in (self.root, self.workspace.root):
            message = message.replace(f"{root.as_posix()}/", "").replace(str(root), ".")
        return message.replace("\xa0", " ").strip()


class Tool(ABC):
    name: str
    follows: Language | None
    suffixes: tuple[str, ...]
    configs: Mapping[str, str]  # Its settings files, best first, each with a pattern that the file must hold.

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace

    @abstractmethod
    def findings(self, job: Job, *flags: str) -> Iterable[Finding]:
        """Of every severity, from a run with these flags added. Raises ClinicError where the tool fails."""

    @abstractmethod
    def dependencies(self, snapshot: Snapshot, config: str) -> object:
        """What else its findings depend on."""

    def covered(self, snapshot: Snapshot, config: str, paths: list[str]) -> list[str]:
        return paths

    def warnings_fail(self, snapshot: Snapshot, config: str) -> bool:
        return False

    def locate(self, snapshot: Snapshot, config: str) -> Path | None:
        return project_program(self.workspace.root, self.name, posixpath.dirname(config))

    def is_required(self, snapshot: Snapshot, config: str) -> bool:
        """Whether it is a set-up fault that the tool is missing. Otherwise that earns a note."""
        return False

    def governing(self, nearest_first: list[str]) -> str:
        return nearest_first[0]

    def units(self, snapshot: Snapshot) -> dict[str, list[str]]:
        """The files below each of its settings files. Ask for it through `snapshot.derived`."""
        by_name, by_folder = snapshot.derived(_by_name), dict[str, str]()
        excludes = self.workspace.project.settings.excludes
        for name, mark in self.configs.items():
            for path in by_name.get(name, ()):
                if not excludes(path) and (not mark or re.search(mark, snapshot.text(path))):
                    by_folder.setdefault(path.removesuffix(name), path)
        folders, units = sorted(by_folder, key=len, reverse=True), defaultdict(list)
        for path in snapshot.files if folders else ():
            if path.endswith(self.suffixes) and (above := [by_folder[f] for f in folders if path.startswith(f)]):
                units[self.governing(above)].append(path)
        return {config: sorted(units[config]) for config in sorted(units)}

    def chosen(self, snapshot: Snapshot) -> dict[str, list[str]]:
        """The files that each settings file has it check. Ask for it through `snapshot.derived`."""
        units = snapshot.derived(self.units).items()
        return {config: own for config, paths in units if (own := self.covered(snapshot, config, paths))}

    def program(self, snapshot: Snapshot, config: str) -> Path | None:
        known, key = self.workspace.once(_programs), (self.name, config, snapshot.files[config])
        if key not in known:
            known[key] = self.locate(snapshot, config)
        return known[key]

    def select(self, snapshot: Snapshot) -> list[str]:
        return [
            path
            for config, paths in snapshot.derived(self.chosen).items()
            if self.program(snapshot, config) or self.is_required(snapshot, config)
            for path in paths
        ]

    def remarks(self, snapshot: Snapshot, paths: Set[str]) -> list[str]:
        unmet = [
            config
            for config, own in snapshot.derived(self.chosen).items()
            if not (paths.isdisjoint(own) or self.program(snapshot, config) or self.is_required(snapshot, config))
        ]
        return (
            [f"{self.name} did not run: {min(unmet, key=len)} sets it up, but it is not installed here."]
            if unmet
            else []
        )

    def fingerprint(self, snapshot: Snapshot) -> object:
        return [
            (config, snapshot.files[config], program, stamp(program), self.dependencies(snapshot, config))
            for config in snapshot.derived(self.chosen)
            if (program := self.program(snapshot, config))
        ]

    def describe(self, snapshot: Snapshot) -> str:
        lines = []
        for config in snapshot.derived(self.chosen):
            if program := self.program(snapshot, config):
                said = process.run([program, "--version"], self.workspace.root, timeout=60).stdout.decode()
                version = next((word for word in said.split() if word.lstrip("v")[:1].isdigit()), "")
                lines.append(f"{program.stem} {version.lstrip('v')} at {program}, with {config}")
            else:
                lines.append(f"not installed, though {config} sets it up")
        return "\n".join(lines)

    def check(self, snapshot: Snapshot, paths: Sequence[str]) -> Checked:
        checked, wanted = Checked(), set(paths)
        for config, chosen in snapshot.derived(self.chosen).items():
            if not (own := [path for path in chosen if path in wanted]):
                continue
            if not (program := self.program(snapshot, config)):
                message = f"{config} sets up {self.name}, which is in package.json but not in node_modules"
                cure = "Install the project's dependencies (`npm install`)."
                checked.faults.append(Fault(self.name, message, cure, tuple(own)))
                continue
            job = Job(self.workspace, snapshot, config, program, self.workspace.folder(snapshot), own, checked.skipped)
            try:
                checked.findings += self.failing(job, list(self.findings(job)))
            except ClinicError as error:
                cure = f'{error.cure} To go without it, add `disable = ["{self.name}"]` to clinic.toml.'
                checked.faults.append(Fault(self.name, job.portable(error.message), cure, tuple(own)))
        return checked

    def failing(self, job: Job, findings: list[Finding]) -> list[Finding]:
        """The findings that would fail the project's own run of the tool."""
        levels = ("error", "warning") if self.warnings_fail(job.snapshot, job.config) else ("error",)
        own = set(job.paths)
        return [finding for finding in findings if finding.severity in levels and finding.path in own]

    def close(self) -> None:
        return None


def inside(config: str, path: str) -> str:
    """A path as seen from the folder of a settings file above it."""
    return path[config.rfind("/") + 1 :]


def decoded(name: str, done: CompletedProcess[bytes], opening: str) -> Any:
    """The report of a tool that exits 1 for findings, and higher when it fails."""
    with suppress(ValueError):
        if done.returncode in (0, 1):
            return first_json(done.stdout, opening)
    raise failure(name, done)


def first_json(output: bytes, opening: str) -> Any:
    """The JSON that a tool printed, after any lines that it or a plugin logged first. Raises ValueError."""
    text = "\n" + output.decode("utf-8-sig", "replace").lstrip()
    return json.JSONDecoder().raw_decode(text, text.index(f"\n{opening}") + 1)[0]


def failure(name: str, done: CompletedProcess[bytes]) -> ClinicError:
    """With the start of what it said, where the cause is; a stack trace follows."""
    return process.crashed(name, b" ".join((done.stderr + done.stdout).split())[:500])


def _by_name(snapshot: Snapshot) -> dict[str, list[str]]:
    found = defaultdict(list)
    for path in snapshot.files:
        found[path[path.rfind("/") + 1 :]].append(path)
    return found


def _programs(_: Workspace) -> dict[object, Path | None]:
    return {}
