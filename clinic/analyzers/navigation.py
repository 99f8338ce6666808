"""A navigator for any snapshot, on top of servers that each serve only some."""

from contextlib import suppress
from typing import Any

from clinic.analyzers.protocol import Navigable, Symbol
from clinic.errors import ClinicError
from clinic.records import Edit, Finding, Location
from clinic.workspace.snapshot import Snapshot


class Guide:
    def __init__(self, analyzer: Navigable) -> None:
        self._analyzer = analyzer

    def definitions(self, snapshot: Snapshot, path: str, offset: int) -> list[Location]:
        return self._ask("definitions", snapshot, path, path, offset) or []

    def type_definitions(self, snapshot: Snapshot, path: str, offset: int) -> list[Location]:
        return self._ask("type_definitions", snapshot, path, path, offset) or []

    def references(self, snapshot: Snapshot, path: str, offset: int) -> list[Location]:
        return self._ask("references", snapshot, path, path, offset) or []

    def hover(self, snapshot: Snapshot, path: str, offset: int) -> str:
        return self._ask("hover", snapshot, path, path, offset) or ""

    def completions(self, snapshot: Snapshot, path: str, offset: int) -> list[Symbol]:
        return self._ask("completions", snapshot, path, path, offset) or []

    def import_fixes(self, snapshot: Snapshot, finding: Finding) -> list[tuple[Edit, ...]]:
        return self._ask("import_fixes", snapshot, finding.path, finding) or []

    def _ask(self, question: str, snapshot: Snapshot, path: str, *arguments: object) -> Any:
        """A server's failure costs only an answer here; a check would report it."""
        with suppress(ClinicError):
            if navigator := self._analyzer.navigator(snapshot, path):
                return getattr(navigator, question)(snapshot, *arguments)
        return None
