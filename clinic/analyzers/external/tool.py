"""The base of the checkers that a project brings itself."""

import posixpath
import re
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from pathlib import Path

from clinic import process
from clinic.analyzers.external.configs import named, with_pulled_in
from clinic.analyzers.external.job import Job
from clinic.analyzers.protocol import Checked
from clinic.errors import ClinicError
from clinic.languages import Language
from clinic.records import Fault, Finding
from clinic.workspace.environment import project_program
from clinic.workspace.files import stamp
from clinic.workspace.snapshot import Snapshot
from clinic.workspace.workspace import Workspace


class Tool(ABC):
    """An `Analyzer` that runs once for each of its settings files. Subclasses override the first group of methods."""

    name: str
    follows: Language | None
    suffixes: tuple[str, ...]
    configs: Mapping[str, str]  # The names of its settings files, best first, each with a pattern that it must hold.

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace

    @abstractmethod
    def findings(self, job: Job) -> Iterable[Finding]:
        """Of every severity. Raises ClinicError where the tool fails."""

    @abstractmethod
    def dependencies(self, snapshot: Snapshot, config: str) -> object:
        """What its findings depend on, beside the sources, the program and its settings."""

    def locate(self, snapshot: Snapshot, config: str) -> Path | None:
        return project_program(self.workspace.root, self.name, posixpath.dirname(config))

    def is_required(self, snapshot: Snapshot, config: str) -> bool:
        """Whether it is a set-up fault that the tool is missing. Otherwise that earns a note."""
        return False

    def governing(self, nearest_first: list[str]) -> str:
        """Which of the settings files above a file it runs with."""
        return nearest_first[0]

    def covered(self, snapshot: Snapshot, config: str, paths: list[str]) -> list[str]:
        """Those of the files below a settings file that it checks."""
        return paths

    def root(self, snapshot: Snapshot) -> Path:
        """The folder in which it reads the snapshot."""
        return self.workspace.folder(snapshot)

    def warnings_fail(self, snapshot: Snapshot, config: str) -> bool:
        return False

    def failing(self, job: Job, findings: list[Finding]) -> list[Finding]:
        """The findings that would fail the project's own run of the tool."""
        levels = ("error", "warning") if self.warnings_fail(job.snapshot, job.config) else ("error",)
        own = set(job.paths)
        return [finding for finding in findings if finding.severity in levels and finding.path in own]

    # Ask for the next four through `snapshot.derived`.

    def found_configs(self, snapshot: Snapshot) -> dict[str, str]:
        """Its best settings file in each folder that has one, by the folder with a slash."""
        by_folder: dict[str, str] = {}
        for name, mark in self.configs.items():
            for path in named(snapshot, name):
                if not self.workspace.project.settings.excludes(path) and re.search(mark, snapshot.text(path)):
                    by_folder.setdefault(path.removesuffix(name), path)
        return by_folder

    def settings_files(self, snapshot: Snapshot) -> dict[str, str]:
        """The content ids of its settings files, and of those that they pull in."""
        paths = with_pulled_in(snapshot, snapshot.derived(self.found_configs).values())
        return {path: snapshot.files[path] for path in sorted(paths)}

    def governed(self, snapshot: Snapshot) -> dict[str, list[str]]:
        """The files below each settings file."""
        by_folder = snapshot.derived(self.found_configs)
        folders, below = sorted(by_folder, key=len, reverse=True), defaultdict(list)
        for path in snapshot.ending(self.suffixes) if folders else ():
            if above := [by_folder[folder] for folder in folders if path.startswith(folder)]:
                below[self.governing(above)].append(path)
        return dict(sorted(below.items()))

    def chosen(self, snapshot: Snapshot) -> dict[str, list[str]]:
        """The files that each settings file has it check."""
        governed = snapshot.derived(self.governed).items()
        return {config: own for config, paths in governed if (own := self.covered(snapshot, config, paths))}

    def program(self, snapshot: Snapshot, config: str) -> Path | None:
        return self.workspace.once(_located, self, snapshot, config)

    def setup(self, snapshot: Snapshot, config: str) -> object:
        """All that its findings under one settings file depend on, beside the sources."""
        return self.workspace.once(_setup, self, snapshot, config)

    def select(self, snapshot: Snapshot) -> list[str]:
        chosen = snapshot.derived(self.chosen).items()
        return [path for config, paths in chosen if not self._is_passed_over(snapshot, config) for path in paths]

    def remarks(self, snapshot: Snapshot, paths: Set[str]) -> list[str]:
        concerned = (config for config, own in snapshot.derived(self.chosen).items() if not paths.isdisjoint(own))
        unmet = sorted((config for config in concerned if self._is_passed_over(snapshot, config)), key=len)
        said = "{} did not run: {} sets it up, but it is not installed here. Install it, or `disable` it."
        return [said.format(self.name, config) for config in unmet[:1]]

    def fingerprint(self, snapshot: Snapshot) -> object:
        return [self.setup(snapshot, config) for config in snapshot.derived(self.chosen)]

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
                message = f"{config} sets up {self.name}, but it or a plugin is in package.json and not in node_modules"
                cure = "Install the project's dependencies (`npm install`)."
                checked.faults.append(Fault(self.name, message, cure, tuple(own)))
                continue
            job = Job(self.workspace, snapshot, config, program, self.root(snapshot), own, checked)
            try:
                checked.findings += self.failing(job, list(self.findings(job)))
            except ClinicError as error:
                cure = f'{error.cure} To go without it, add `disable = ["{self.name}"]` to clinic.toml.'
                checked.faults.append(Fault(self.name, job.portable(error.message), cure, tuple(own)))
        return checked

    def close(self) -> None:
        return None

    def _is_passed_over(self, snapshot: Snapshot, config: str) -> bool:
        return not (self.program(snapshot, config) or self.is_required(snapshot, config))


def _located(_: Workspace, tool: Tool, snapshot: Snapshot, config: str) -> Path | None:
    return tool.locate(snapshot, config)


def _setup(_: Workspace, tool: Tool, snapshot: Snapshot, config: str) -> object:
    if not (program := tool.program(snapshot, config)):
        return None
    return config, program, stamp(program), snapshot.derived(tool.settings_files), tool.dependencies(snapshot, config)
