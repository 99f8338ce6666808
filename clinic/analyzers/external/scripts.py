"""What the JavaScript and TypeScript linters share."""

import json
import posixpath
import re
from abc import abstractmethod
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from clinic.analyzers.external.job import Job
from clinic.analyzers.external.tool import Tool
from clinic.analyzers.protocol import finding_at
from clinic.analyzers.typescript.findings import in_import
from clinic.code.projects import installed, json_ids, node_dependencies, node_packages
from clinic.languages import SCRIPTS, Language
from clinic.records import Finding, Kind
from clinic.source import Source
from clinic.workspace.snapshot import Snapshot

# By ESLint's names, without the plugin's.
ESLINT_KINDS = {
    "syntax": Kind.SYNTAX,
    "no-undef": Kind.NAME,
    "jsx-no-undef": Kind.NAME,
    "no-unresolved": Kind.MODULE,
    "named": Kind.EXPORT,
    "no-floating-promises": Kind.AWAIT,
    "no-unused-imports": Kind.UNUSED_IMPORT,
    "no-unused-vars": Kind.UNUSED,
}
SHARED_SETTINGS = re.compile(
    r"(^|/)(package\.json|[tj]sconfig[^/]*\.json|\.gitignore|\.editorconfig|[^/]*prettier[^/]*)$"
)


class Linter(Tool):
    follows: Language | None = "typescript"  # Some rules read types and imports.
    suffixes = SCRIPTS
    kinds: Mapping[str, Kind] = ESLINT_KINDS
    strict_flag: str  # A pattern for the flag with which a warning fails it.

    def locate(self, snapshot: Snapshot, config: str) -> Path | None:
        """It counts as installed only with its plugins, which an example with settings of its own often lacks."""
        folder = self.workspace.root / posixpath.dirname(config)
        own = self._packages(snapshot, config)
        return super().locate(snapshot, config) if all(installed(folder, name) for name in own) else None

    def is_required(self, snapshot: Snapshot, config: str) -> bool:
        """The project depends on it. The exception is a folder, such as an example, that the install passes by."""
        folder = self.workspace.root / posixpath.dirname(config)
        above = (path for path in folder.parents if path.is_relative_to(self.workspace.root))
        passed_by = not (folder / "node_modules").is_dir() and any((path / "node_modules").is_dir() for path in above)
        return not passed_by and bool(self._packages(snapshot, config))

    def dependencies(self, snapshot: Snapshot, config: str) -> object:
        ids = {**snapshot.files, **dict(snapshot.derived(json_ids))}
        settings = sorted(item for item in ids.items() if self.name in item[0] or SHARED_SETTINGS.search(item[0]))
        return settings, self.workspace.extras.packages, self.workspace.extras.code((*SCRIPTS, ".json"))

    def warnings_fail(self, snapshot: Snapshot, config: str) -> bool:
        return bool(self.scripted(snapshot, config, self.strict_flag))

    def scripted(self, snapshot: Snapshot, config: str, flag: str) -> list[str]:
        """The flags that match a pattern in the project's own commands for the tool."""
        packages = snapshot.derived(node_packages)
        above = (packages.get(posixpath.dirname(path), {}) for path in snapshot.above(config, "package.json"))
        scripts = json.dumps([package.get(key) for package in above for key in ("scripts", "lint-staged")])
        commands = " ".join(re.findall(rf'\b{self.name}\b(?:\\.|[^"&;])*', scripts))
        return sorted({found[0] for found in re.finditer(flag, commands)})

    def finding(self, job: Job, source: Source, span: tuple[int, int], rule: str, message: str, **more: Any) -> Finding:
        kind = self.kinds.get(rule.rpartition("/")[2], Kind.LINT)
        if kind is Kind.UNUSED and in_import(source, span[0]):
            kind = Kind.UNUSED_IMPORT
        return finding_at(source, *span, source=self.name, rule=rule, kind=kind, message=job.portable(message), **more)

    def _packages(self, snapshot: Snapshot, config: str) -> list[str]:
        return [name for name in node_dependencies(snapshot, config) if self.name in name]


class NativeLinter(Linter):
    """One that finds nested settings by itself, and whose report holds no fixes that are known to be safe."""

    fix_flag: str

    @abstractmethod
    def findings(self, job: Job, *flags: str) -> Iterable[Finding]:
        """From a run with these flags added."""

    @abstractmethod
    def listed(self, job: Job, arguments: list[str]) -> list[str]:
        """Those of the arguments that it does not ignore, in its own spelling."""

    def governing(self, nearest_first: list[str]) -> str:
        return nearest_first[-1]

    def failing(self, job: Job, findings: list[Finding]) -> list[Finding]:
        read = (job.source(name) for part in job.batches() for name in self.listed(job, part))
        seen = {source.path for source in read if source} | {finding.path for finding in findings}
        job.checked.skipped.update(set(job.paths) - seen)
        if not (failing := super().failing(job, findings)):
            return []
        from clinic.analyzers.external.rewrite import with_safe_fixes

        return with_safe_fixes(job, failing, findings, lambda copy: self.findings(copy, self.fix_flag))
