"""What an analyzer is. `registry.py` lists them."""

from collections.abc import Sequence, Set
from dataclasses import dataclass, field
from typing import Any, Protocol, runtime_checkable

from clinic.languages import Language
from clinic.records import Edit, Fault, Finding, Kind, Location
from clinic.source import Source
from clinic.workspace.snapshot import Snapshot


@dataclass
class Checked:
    findings: list[Finding] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list)
    skipped: set[str] = field(default_factory=set)  # Paths that the tool's own settings leave out.
    external: set[str] = field(default_factory=set)  # Files that it read outside the snapshot, by absolute path.


class Analyzer(Protocol):
    """Built from a `Workspace`, cheaply: it starts nothing until `check`. Any method may raise `ClinicError`."""

    name: str  # Also the `source` of its findings.
    follows: Language | None  # The language whose imports it follows, if a file's findings depend on other files.

    def select(self, snapshot: Snapshot) -> Sequence[str]:
        """The paths that it checks; none where the project does not use this tool."""

    def fingerprint(self, snapshot: Snapshot) -> object:
        """All else that its findings depend on: tool, settings, dependencies. Cached findings are keyed on its repr."""

    def check(self, snapshot: Snapshot, paths: Sequence[str]) -> Checked:
        """The findings in some of the selected paths."""

    def describe(self, snapshot: Snapshot) -> str:
        """The tool, version and settings in use, for `clinic doctor`."""

    def close(self) -> None:
        """Stop its servers. A later `check` starts them again."""


@dataclass(frozen=True)
class Symbol:
    name: str
    kind: str  # method, property, function, variable, class, module, type or other.


class Navigator(Protocol):
    """Answers questions about the code at an offset. An empty answer means that it does not know."""

    def definitions(self, snapshot: Snapshot, path: str, offset: int) -> list[Location]: ...

    def type_definitions(self, snapshot: Snapshot, path: str, offset: int) -> list[Location]: ...

    def references(self, snapshot: Snapshot, path: str, offset: int) -> list[Location]: ...

    def hover(self, snapshot: Snapshot, path: str, offset: int) -> str:
        """The type or signature, as code."""

    def completions(self, snapshot: Snapshot, path: str, offset: int) -> list[Symbol]:
        """The members of the object before a dot, or else the names in scope."""

    def import_fixes(self, snapshot: Snapshot, finding: Finding) -> list[tuple[Edit, ...]]:
        """Every import that the tool would offer for an undefined name."""


@runtime_checkable
class Navigable(Protocol):
    """An analyzer whose server can also navigate."""

    def navigator(self, snapshot: Snapshot, path: str) -> Navigator | None:
        """One that is good for this snapshot and path."""


@runtime_checkable
class Reviewing(Protocol):
    """An analyzer that weighs a finding against the whole snapshot, so that the verdict cannot be cached."""

    def review(self, snapshot: Snapshot, findings: list[Finding]) -> list[Finding]: ...


@runtime_checkable
class Inferring(Protocol):
    """An analyzer that can tell cheaply when an edit to function bodies leaves the inferred types as they were."""

    def keeps_types(self, old: Sequence[Source], snapshot: Snapshot) -> bool: ...


@runtime_checkable
class Remarking(Protocol):
    """An analyzer that may have something to say which is no fault, such as that it is not installed."""

    def remarks(self, snapshot: Snapshot, paths: Set[str]) -> list[str]: ...


def finding_at(
    file: Source, start: int, end: int, /, *, source: str, rule: str, kind: Kind, message: str, **more: Any
) -> Finding:
    line, col = file.position(start)
    return Finding(source, rule, kind, message, file.path, start, end, line, col, file.line(line), **more)
