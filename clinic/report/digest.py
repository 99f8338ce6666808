"""The part of the JSON report that GitHub's formats show, with its types checked.

They render from this, not from the run, because the job that posts a report may not be the one that made it.
"""

from typing import Annotated, Any, Literal

import msgspec

from clinic.records import Severity
from clinic.report.json import as_data
from clinic.report.report import Report

Dollars = Annotated[float, msgspec.Meta(ge=-1e9, le=1e9)]


class Record(msgspec.Struct, rename="camel", frozen=True):
    pass


class Found(Record, frozen=True):
    id: Annotated[str, msgspec.Meta(pattern=r"\A[0-9a-f]{1,32}\Z")]
    source: str
    rule: str
    severity: Severity
    message: str
    file: str
    line: int
    col: int
    cell: int | None
    lane: str
    status: Literal["fixed", "offered", "left"]
    fix: int | None
    note: str | None
    candidates: list[str]
    end_line: int | None = None
    end_col: int | None = None

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}" if self.cell is None else f"{self.file}, cell {self.cell}:{self.line}"


class Lines(Record, frozen=True):
    file: str
    removed: list[str]
    added: list[str]


class Mend(Record, frozen=True):
    by: str
    lane: str
    reason: str
    native: bool
    changes: list[Lines]


class Target(Record, frozen=True):
    file: str
    line: int
    rule: str


class Refusal(Record, frozen=True):
    by: str
    reason: str
    findings: list[Target]


class Gap(Record, frozen=True):
    source: str
    message: str
    cure: str
    files: list[str]


class ModelSpend(Record, frozen=True):
    count: int
    cost: Dollars | None
    verified: int = 0
    input_tokens: int = 0
    output_tokens: int = 0


class Baseline(Record, frozen=True):
    model: str
    files: int


class Bill(Record, frozen=True):
    fixed_locally: int
    fixed_by_model: int
    native: int
    already_credited: int
    left: int
    spend: Dollars
    naive_cost: Dollars
    saved: Dollars
    applied: bool
    unpriced: list[str]
    by_model: dict[str, ModelSpend]
    baseline: Baseline

    @property
    def fixes(self) -> int:
        return self.fixed_locally + self.fixed_by_model


class Digest(Record, frozen=True):
    version: Literal["1"]
    scope: str
    checked: int
    prices: str | None
    findings: list[Found]
    fixes: list[Mend]
    rejected: list[Refusal]
    faults: list[Gap]
    notes: list[str]
    eob: Bill

    def __post_init__(self) -> None:
        if any(not 0 <= found.fix < len(self.fixes) for found in self.findings if found.fix is not None):
            raise ValueError("a finding names a fix that is not there")

    @property
    def standing(self) -> list[Found]:
        """The findings that are still in the code, those without a fix first."""
        return [found for status in ("left", "offered") for found in self.findings if found.status == status]

    def fix_of(self, found: Found) -> Mend | None:
        return None if found.fix is None else self.fixes[found.fix]

    def remark(self, found: Found) -> str:
        """What clinic has to add to the analyzer's message."""
        if fix := self.fix_of(found):
            return f"clinic has a verified fix: {fix.reason}"
        choices = f"Candidates: {', '.join(found.candidates[:5])}" if found.candidates else ""
        return " ".join(filter(None, [found.note, choices]))


def read(data: dict[str, Any]) -> Digest:
    return msgspec.convert(data, Digest)


def digest(report: Report) -> Digest:
    return read(as_data(report))
