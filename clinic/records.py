"""The values that pass between analyzers, fixers, the verifier and the reports.

Paths are relative to the project's root, with forward slashes. Offsets count code points in `Source.text`.
"""

from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

Severity = Literal["error", "warning", "info"]
Difficulty = Literal["mechanical", "semantic", "architectural"]


class Kind(StrEnum):
    """What is wrong, in words that every analyzer shares."""

    SYNTAX = "syntax"
    NAME = "undefined-name"
    MODULE = "unresolved-module"
    EXPORT = "missing-export"
    MEMBER = "missing-member"
    KEYWORD = "unknown-keyword"
    AWAIT = "missing-await"
    UNUSED_IMPORT = "unused-import"
    UNUSED = "unused"
    TYPE = "type"
    LINT = "lint"


@dataclass(frozen=True, order=True, slots=True)
class Edit:
    """Replace `start:end` of a file's text. `text` breaks lines with LF, whatever the file uses."""

    path: str
    start: int
    end: int
    text: str


@dataclass(frozen=True, slots=True)
class Location:
    """A span that a finding or a definition points to. The path is absolute where it lies outside the snapshot."""

    path: str
    start: int
    end: int
    rule: str = ""
    message: str = ""


@dataclass(frozen=True, slots=True)
class Finding:
    source: str  # The analyzer: ruff, pyrefly, tsc, ast-grep.
    rule: str  # F821, unknown-name, TS2304, or a rule's id.
    kind: Kind
    message: str
    path: str
    start: int
    end: int
    line: int  # From 1. In a notebook it counts within `cell`, and the offsets are 0.
    col: int  # From 1, in code points.
    code: str  # The text of that line.
    severity: Severity = "error"
    suggestion: tuple[Edit, ...] = ()  # The analyzer's own fix.
    safe: bool = False  # Whether the analyzer's own `--fix` would apply the suggestion.
    related: tuple[Location, ...] = ()
    cell: int | None = None
    quiet: bool = False  # Too doubtful to report, but no fix may add one.


@dataclass(frozen=True, slots=True)
class Fault:
    """Something could not be checked. It makes the exit code 2 and never goes to a model."""

    source: str
    message: str
    cure: str
    paths: tuple[str, ...] = ()  # Files left unchecked; no fix to them can be verified.
    partial: bool = False  # They were checked, only less deeply, so fixes still can.
    apart: bool = False  # They are an example's that was never installed, so only a change to them is stopped.


@dataclass(frozen=True, slots=True)
class Fix:
    """Proposed edits, against the snapshot in which `findings` were reported. Each finding must go for it to stand."""

    findings: tuple[Finding, ...]
    edits: tuple[Edit, ...]
    by: str  # The fixer's name, the rule's id or the model's id.
    reason: str  # Why it is right, in a few words.
    lane: Literal["local", "rule", "model"] = "local"
    native: bool = False  # The analyzer's own `--fix` would have made it, so it earns no credit.
    uncovers: frozenset[Kind] = frozenset()  # Kinds of finding that the fault may have hidden outside the edits.


@dataclass(frozen=True, slots=True)
class Doubt:
    """Why a fixer declined a finding, with what it considered, best first."""

    note: str
    candidates: tuple[str, ...] = ()
    manual: bool = False  # Only a person can decide, so no other fixer or model may try.


@dataclass(frozen=True, slots=True)
class Applied:
    """A verified fix, with the texts of the files it edits as they stood when it was proposed."""

    fix: Fix
    before: dict[str, str]
    follow_up: bool = False  # It only tidies after another fix, and earns no credit of its own.


@dataclass(frozen=True, slots=True)
class Rejected:
    fix: Fix
    reason: str
