"""Anthropic's own records: a reply, a batch result or a bare `usage` object on each line."""

from typing import Any

from msgspec import Struct

from clinic.ledger.buckets import labelled
from clinic.ledger.logs.protocol import Count, Moment, Reader, Request, iso
from clinic.ledger.usage import Usage


class Details(Struct, gc=False):
    """The members of every nested object in `usage`."""

    ephemeral_5m_input_tokens: Count | None = None
    ephemeral_1h_input_tokens: Count | None = None
    web_search_requests: Count | None = None
    thinking_tokens: Count | None = None
    cached_tokens: Count | None = None


NONE = Details()


class ApiUsage(Struct, gc=False):
    input_tokens: Count
    output_tokens: Count
    cache_read_input_tokens: Count | None = None
    cache_creation_input_tokens: Count | None = None
    cache_creation: Details | None = None
    server_tool_use: Details | None = None
    output_tokens_details: Details | None = None
    input_tokens_details: Details | None = None  # OpenAI's replies look alike, but count cached tokens as input.
    service_tier: str | None = None
    speed: str | None = None

    def counts(self) -> Usage:
        fresh, read = self.input_tokens, self.cache_read_input_tokens or 0
        minutes, hour = self.cache_creation_input_tokens or 0, 0
        if split := self.cache_creation:
            hour = split.ephemeral_1h_input_tokens or 0
            minutes = max(minutes - hour, split.ephemeral_5m_input_tokens or 0)
        if self.input_tokens_details:
            read = min(self.input_tokens_details.cached_tokens or 0, fresh)
            fresh -= read
        searches = (self.server_tool_use or NONE).web_search_requests or 0
        return Usage(fresh, self.output_tokens, read, minutes, hour, searches)

    def variant(self) -> str:
        return "batch" if self.service_tier == "batch" else "fast" if self.speed == "fast" else ""


class Line(Struct, gc=False):
    usage: ApiUsage
    model: str | None = None
    id: str | int | None = None
    timestamp: Moment = None
    task: str | None = None
    category: str | None = None


class Api(Reader):
    name = "Anthropic usage"
    shape = Line

    @staticmethod
    def recognises(record: dict[str, Any]) -> bool:
        return "usage" in Api.reshaped(record)

    @staticmethod
    def reshaped(record: dict[str, Any]) -> dict[str, Any]:
        for wrapper in ("result", "response", "message"):
            if isinstance(record.get(wrapper), dict):
                record = record | record[wrapper]
        return {"usage": record} | record if "input_tokens" in record or "output_tokens" in record else record

    def take(self, record: Line, line: int) -> Request:
        usage, why, at = record.usage, labelled(record.category, record.task), iso(record.timestamp)
        # A logger's own row number repeats from file to file, and would make different requests look like one.
        name = record.id if isinstance(record.id, str) and not record.id.isdigit() else ""
        return Request(record.model or "", usage.counts(), why, line, at, record.task or "", name, usage.variant())
