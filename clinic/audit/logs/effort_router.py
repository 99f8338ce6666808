"""effort-router's log: a heading, then the output tokens of one turn a line."""

from typing import Any

from msgspec import Struct

from clinic.audit.buckets import UNKNOWN, Why, keyword
from clinic.audit.logs.protocol import Count, Moment, Reader, Request, iso
from clinic.ledger.usage import Usage

LOW = Why("routable", "effort-router gave it the low tier", estimated=True)


class Line(Struct, gc=False):
    tier: str | None
    output_tokens: Count
    model: str | None = None
    ts: Moment = None


class EffortRouter(Reader):
    name = "effort-router"
    shape = Line
    caveat = "effort-router logs no input tokens and counts some output twice. Audit the transcripts for true figures."
    session = ""

    @staticmethod
    def recognises(record: dict[str, Any]) -> bool:
        return "assistant_messages" in record or ("tier" in record and "output_tokens" in record) or _heading(record)

    def excuses(self, record: dict[str, Any]) -> bool:
        if _heading(record):
            self.session = str(record["session_id"])
        return _heading(record)

    def take(self, record: Line, line: int) -> Request:
        why = LOW if keyword(record.tier) == "low" else UNKNOWN
        usage = Usage(output=record.output_tokens)
        return Request(record.model or "", usage, why, line, iso(record.ts), session=self.session)


def _heading(record: dict[str, Any]) -> bool:
    return record.get("meta") is True and "session_id" in record
