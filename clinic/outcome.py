"""What a run found and did. Reports, the receipt and the ledger are all made from this."""

from dataclasses import dataclass, field
from typing import Literal

from clinic.records import Applied, Doubt, Fault, Finding, Rejected
from clinic.workspace.project import Project
from clinic.workspace.snapshot import Snapshot


@dataclass(frozen=True)
class Item:
    """One finding and its fate."""

    id: str  # Unique in the run, and the same in the next one even if lines move.
    finding: Finding  # Placed in `Outcome.before`.
    left: Finding | None  # Placed in `Outcome.after`, or None once fixed.
    applied: Applied | None = None
    doubt: Doubt | None = None
    uncovered: bool = False  # Another fault was hiding it.

    @property
    def lane(self) -> Literal["local", "model", "manual"]:
        if self.applied:
            return "model" if self.applied.fix.lane == "model" else "local"
        return "manual" if self.doubt and self.doubt.manual else "model"


@dataclass(frozen=True)
class Outcome:
    project: Project
    scope: str  # "the project", "the staged change", "the change since main", "src/a.py".
    before: Snapshot
    after: Snapshot  # With every verified fix.
    items: list[Item]
    applied: list[Applied]  # In the order in which they were verified.
    rejected: list[Rejected]
    faults: list[Fault]
    notes: list[str]  # What else the user should know: files left alone or not covered, fixes to stage.
    checked: int  # Files.
    rounds: int  # Of checking, the first one included.
    seconds: float
    written: list[str] = field(default_factory=list)  # Empty in a read-only run, whose fixes are only offered.
    unstaged: bool = False  # Fixes to the index were written to the work tree, and wait to be staged.
    read_only: bool = True

    @property
    def exit_code(self) -> int:
        if self.faults:
            return 2
        return int(self.unstaged or any(item.left or not self.written for item in self.items))
