"""What the Python type checkers share."""

import os
import posixpath
import re
from abc import abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from clinic.analyzers.external.configs import beside, named
from clinic.analyzers.external.job import Job
from clinic.analyzers.external.tool import Tool
from clinic.analyzers.protocol import finding_at
from clinic.analyzers.python.imports import judge_missing
from clinic.analyzers.python.roots import dependency_stamps, import_roots
from clinic.code.projects import python_requirements, settings_ids
from clinic.languages import PYTHON, Language
from clinic.records import Finding, Kind, Severity
from clinic.settings import matches
from clinic.source import Source
from clinic.workspace.environment import Interpreter, interpreter
from clinic.workspace.snapshot import Snapshot

QUOTED = re.compile(r"""["`]([\w.]+)["`]""")
OPERAND = r'Unsupported operand.*|Operator "[^"]*" not supported for types (".*" and )?'
# The first type that a message names is the value's, so this is not a plain value where a coroutine was wanted.
COROUTINE = rf"""^({OPERAND}|.*?\b([Tt]ype|class|has type) |)["`](types\.|typing\.)?Coroutine(Type)?\["""


class TypeChecker(Tool):
    follows: Language | None = "python"
    suffixes = PYTHON
    kinds: Mapping[str, Kind]

    @abstractmethod
    def included(self, snapshot: Snapshot, config: str) -> list[str]:
        """The globs by which its settings name the files to check, from the folder of `config`."""

    def by_default(self, snapshot: Snapshot, config: str, paths: list[str]) -> list[str]:
        """The paths that it checks where its settings name none."""
        return paths

    def covered(self, snapshot: Snapshot, config: str, paths: list[str]) -> list[str]:
        globs = self.included(snapshot, config)
        own = matching(config, globs, paths) if globs else self.by_default(snapshot, config, paths)
        return without(own, self.excluded(snapshot, config, own))

    def governed(self, snapshot: Snapshot) -> dict[str, list[str]]:
        """Outer settings that expressly name a file govern it, as the project's run from there checks it so."""
        below, configs = super().governed(snapshot), snapshot.derived(self.found_configs)
        for folder, outer in sorted(configs.items(), reverse=True):
            nested = [config for config in below if config != outer and config.startswith(folder)]
            for config in nested if nested and self.included(snapshot, outer) else ():
                claimed = self.covered(snapshot, outer, below[config])
                below[config], below[outer] = without(below[config], claimed), sorted([*below.get(outer, ()), *claimed])
        return {config: paths for config, paths in sorted(below.items()) if paths}

    def excluded(self, snapshot: Snapshot, config: str, paths: list[str]) -> list[str]:
        """The paths that its settings expressly leave out."""
        return []

    def looks_at(self, snapshot: Snapshot, config: str, finding: Finding) -> bool:
        """Whether its silence about a place in a file that it checks is an opinion."""
        return True

    def dependencies(self, snapshot: Snapshot, config: str) -> object:
        roots = import_roots(self.workspace, snapshot, posixpath.dirname(config))
        words = (self.name, "pyproject.toml", "py.typed", "baseline")
        settings = [item for item in snapshot.derived(settings_ids).items() if any(w in item[0] for w in words)]
        settings += [(path, snapshot.files[path]) for path in sorted(named(snapshot, "__builtins__.pyi"))]
        return settings, snapshot.derived(python_requirements), dependency_stamps(self.workspace, roots)

    def python(self, job: Job) -> Interpreter:
        return interpreter(self.workspace.root, posixpath.dirname(job.config))

    def editable(self, job: Job) -> list[Path]:
        """The project's packages that are installed in place, moved to the folder that holds the snapshot."""
        real = self.workspace.root
        moved = (job.root / path.relative_to(real) for path in self.python(job).editable if path.is_relative_to(real))
        return [path for path in moved if path.is_dir()]

    def search_path(self, job: Job) -> str:
        """A PYTHONPATH that puts them before the work tree's."""
        return os.pathsep.join(filter(None, [*map(str, self.editable(job)), os.environ.get("PYTHONPATH")]))

    def finding(
        self, job: Job, source: Source, span: tuple[int, int], rule: str, message: str, severity: Severity = "error"
    ) -> Finding:
        message, kind = job.portable(message), self.kind(rule, message)
        found = finding_at(source, *span, source=self.name, rule=rule, kind=kind, message=message, severity=severity)
        if kind is Kind.MODULE and (module := QUOTED.search(message)):
            # A dependency that is not installed is a set-up fault, which pyrefly reports once for all checkers.
            verdict = judge_missing(self.workspace, job.snapshot, found, module[1], self.python(job))
            return replace(found, quiet=verdict != "finding")
        return found

    def kind(self, rule: str, message: str) -> Kind:
        return Kind.AWAIT if re.match(COROUTINE, message) else self.kinds.get(rule, Kind.TYPE)


def globs_of(table: Mapping[str, object], key: str) -> list[str]:
    """A value that is no list is left for the tool to complain about."""
    return list(map(str, value)) if isinstance(value := table.get(key), list) else []


def matching(config: str, globs: Iterable[str], paths: list[str]) -> list[str]:
    """The paths that globs in a settings file name, with what their folders hold."""
    patterns = tuple(f"/{beside(config, glob) or '**'}" for glob in globs)
    return [path for path in paths if matches(path, patterns)]


def without(paths: list[str], others: Iterable[str]) -> list[str]:
    return sorted(set(paths).difference(others))
