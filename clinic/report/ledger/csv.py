"""A period of the ledger for a spreadsheet: a row for each record, then one for the total."""

import csv
import io
from collections.abc import Sequence
from typing import Any

from clinic.ledger.entries import Call, Credit, Entry, Injection, Turn
from clinic.ledger.totals import lane_of, total
from clinic.ledger.usage import Usage
from clinic.report.words import printable

COLUMNS = (
    *("type", "at", "id", "run", "session", "command", "lane", "by", "model", "effort", "tier", "rule", "path"),
    *("status", "verified", "escalated", "reason", "summary", *Usage._fields, "seconds"),
    *("agent_cost", "baseline", "spent", "net", "unpriced", "prices"),
)


def render(entries: Sequence[Entry], prices: str) -> str:
    text = io.StringIO()
    writer = csv.DictWriter(text, COLUMNS, extrasaction="ignore", lineterminator="\n")
    writer.writeheader()
    for row in (*map(_row, entries), {"type": "total", **_balance(entries), "prices": prices}):
        writer.writerow({name: _cell(value) for name, value in row.items()})
    return text.getvalue()


def _row(entry: Entry) -> dict[str, Any]:
    row: dict[str, Any] = {"type": type(entry).__name__.lower(), **vars(entry)}
    if isinstance(entry, Call | Turn):
        row |= entry.usage._asdict()
    if isinstance(entry, Turn):
        row["agent_cost"] = entry.cost
    if isinstance(entry, Injection):
        row["input"] = entry.tokens
    if isinstance(entry, Call | Credit | Injection):
        row |= {"lane": lane_of(entry), **_balance([entry])}
        if getattr(entry, "cost", 0) is None:
            row |= {"spent": None, "net": None}
    return row


def _balance(entries: Sequence[Entry]) -> dict[str, float]:
    sums = total(entries)
    return {"baseline": sums.baseline, "spent": sums.spent, "net": sums.net, "unpriced": sums.unpriced}


def _cell(value: object) -> object:
    """A spreadsheet runs text that starts like a formula, unless an apostrophe comes first."""
    if isinstance(value, float):
        return f"{round(value, 10) + 0.0:.10f}".rstrip("0").rstrip(".")
    if isinstance(value, str):
        text = printable(value)
        return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@", "＝", "＋", "－", "＠")) else text
    return value
