"""Token Clinic's log: one call a line."""

from typing import Any

from msgspec import Struct

from clinic.audit.buckets import labelled
from clinic.audit.logs.protocol import Count, Moment, Reader, Request, iso
from clinic.ledger.usage import usage_of


class Line(Struct, rename="camel", gc=False):
    model: str
    input_tokens: Count
    output_tokens: Count
    task: str | None = None
    category: str | None = None
    timestamp: Moment = None


class TokenClinic(Reader):
    name = "Token Clinic"
    shape = Line

    @staticmethod
    def recognises(record: dict[str, Any]) -> bool:
        return "inputTokens" in record or "outputTokens" in record

    def take(self, record: Line, line: int) -> Request:
        usage = usage_of((record.input_tokens, record.output_tokens, 0, 0, 0, 0))
        why = labelled(record.category, record.task)
        return Request(record.model, usage, why, line, iso(record.timestamp), record.task or "")
