"""One analyzer's findings in recent snapshots, so that only what an edit can reach is checked again."""

import json
import re
from collections.abc import Callable, Mapping, Set
from contextlib import suppress
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from clinic.records import Edit, Finding, Kind, Location
from clinic.workspace.files import replace, stamp
from clinic.workspace.snapshot import Snapshot, differing

KEPT = 12
SAVED = 3
OF_MODULE = re.compile(r"\b[Mm]odule\b|typeof import")
Known = dict[str, list[Finding] | None]  # None: the tool's settings leave the file out.


@dataclass(eq=False)
class State:
    fingerprint: str
    files: Mapping[str, str]
    results: Known  # Of the files checked so far.


class Memory:
    def __init__(self, file: Path, affected: Callable[[Mapping[str, str], Snapshot], Set[str]]) -> None:
        self._file, self._affected = file, affected
        self._states: list[State] = []
        self._external: dict[str, str] = {}
        self._last_reach: tuple[object, Set[str]] = None, set()
        self._loaded = False
        self.unsaved = False

    def forget_if_outdated(self) -> bool:
        """Call it first in each run. A dependency's file can change in place, with no trace in any fingerprint."""
        if not self._loaded:
            self._loaded = True
            with suppress(OSError, ValueError, TypeError, KeyError):
                self._external, rows = json.loads(self._file.read_bytes())
                self._states = [_state(*row) for row in rows]
        outdated = any(str(stamp(path)) != then for path, then in self._external.items())
        if outdated:
            self._states, self._external, self._last_reach = [], {}, (None, set())
        return outdated

    def depend_on(self, files: set[str]) -> None:
        self._external |= {path: str(stamp(path)) for path in files - self._external.keys()}

    def reach(self, fingerprint: str, old: Mapping[str, str], snapshot: Snapshot) -> Set[str]:
        """The last answer is kept, as a change is often checked twice."""
        question = fingerprint, old, snapshot.files
        if self._last_reach[0] != question:
            self._last_reach = question, self._affected(old, snapshot)
        return self._last_reach[1]

    def recall(self, fingerprint: str, snapshot: Snapshot, wanted: set[str]) -> Known:
        """What is known of the snapshot. The caller adds what it learns."""
        alike = [state for state in self._states if state.fingerprint == fingerprint]
        own = next((state for state in alike if state.files == snapshot.files), None)
        own = own or State(fingerprint, snapshot.files, {})
        if missing := wanted - own.results.keys():
            self.unsaved = True
            others = ((differing(state.files, snapshot.files), state) for state in alike if state is not own)
            for changed, state in sorted(others, key=lambda pair: len(pair[0]))[:SAVED]:
                usable = state.results.keys() - changed - own.results.keys()
                if usable & missing or (usable and not own.results):
                    usable -= self._affected(state.files, snapshot)
                    inherited = {path: state.results[path] for path in usable}
                    own.results |= {p: found for p, found in inherited.items() if _carries_over(found or [], changed)}
                    missing -= usable
        self._states = [own, *(state for state in self._states if state is not own)][:KEPT]
        return own.results

    def save(self, first: Mapping[str, str]) -> None:
        """The state with the `first` files goes before more recent ones, which may be mere trials."""
        if self.unsaved:
            self._states.sort(key=lambda state: state.files != first)
            rows = [[state.fingerprint, state.files, state.results] for state in self._states[:SAVED]]
            replace(self._file, json.dumps([self._external, rows], default=_row).encode())
            self.unsaved = False


def _carries_over(findings: list[Finding], changed: Set[str]) -> bool:
    """Not where a finding points at a place in an edited file, which may have moved."""
    return not any(_has_hint(one) or any(place.path in changed for place in one.related) for one in findings)


def _has_hint(finding: Finding) -> bool:
    """What a module lacks, and the "did you mean" for it, change with names that the file never mentions."""
    typed = finding.kind in (Kind.MEMBER, Kind.TYPE)
    return finding.kind is Kind.EXPORT or (typed and bool(OF_MODULE.search(finding.message)))


def _row(record: Finding | Edit | Location) -> list[Any]:
    return [getattr(record, field.name) for field in fields(record)]


def _state(fingerprint: str, files: dict[str, str], results: dict[str, list[list[Any]] | None]) -> State:
    known = {path: None if rows is None else list(map(_finding, rows)) for path, rows in results.items()}
    return State(fingerprint, files, known)


NAMES = [field.name for field in fields(Finding)]


def _finding(row: list[Any]) -> Finding:
    values = dict(zip(NAMES, row, strict=True))
    values["kind"] = Kind(values["kind"])
    values["suggestion"] = tuple(Edit(*edit) for edit in values["suggestion"])
    values["related"] = tuple(Location(*place) for place in values["related"])
    return Finding(**values)
