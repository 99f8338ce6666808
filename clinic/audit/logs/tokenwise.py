"""TokenWise's log: one routed task a line. Its own dollar figures are not used."""

from typing import Any

from msgspec import Struct

from clinic.audit.buckets import Why, keyword, labelled
from clinic.audit.logs.protocol import Count, Moment, Reader, Request, iso
from clinic.ledger.usage import Usage

CLASSES = {
    "mechanical": Why("routable", "TokenWise classed it as mechanical", estimated=True),
    "review": Why("essential", "TokenWise classed it as review", estimated=True),
    "planning": Why("essential", "TokenWise classed it as planning", estimated=True),
}


class Line(Struct, gc=False):
    model_used: str
    input_tokens: Count
    output_tokens: Count
    ts: Moment = None
    task_class: str | None = None
    task_summary: str | None = None


class TokenWise(Reader):
    name = "TokenWise"
    shape = Line
    caveat = "TokenWise's token counts are written by the model itself, and leave out the cache."

    @staticmethod
    def recognises(record: dict[str, Any]) -> bool:
        return "model_used" in record or "task_class" in record

    def take(self, record: Line, line: int) -> Request:
        usage, task = Usage(record.input_tokens, record.output_tokens), record.task_summary or ""
        why = CLASSES.get(keyword(record.task_class)) or labelled(None, task)
        return Request(record.model_used, usage, why, line, iso(record.ts), task)
