"""Anthropic's own records: a reply, a batch result or a bare `usage` object on each line."""

from typing import Any

from msgspec import Struct, field

from clinic.audit.buckets import labelled
from clinic.audit.logs.protocol import Count, Moment, Reader, Request, iso
from clinic.ledger.usage import Usage, usage_of


class Details(Struct, gc=False):
    """The members of every nested object in `usage`."""

    ephemeral_5m_input_tokens: Count | None = None
    ephemeral_1h_input_tokens: Count | None = None
    web_search_requests: Count | None = None
    thinking_tokens: Count | None = None
    cached_tokens: Count | None = None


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
        searches = self.server_tool_use and self.server_tool_use.web_search_requests
        return usage_of((fresh, self.output_tokens, read, minutes, hour, searches or 0))

    def variant(self) -> str:
        return "batch" if self.service_tier == "batch" else "fast" if self.speed == "fast" else ""


class Reply(Struct, gc=False):
    """A reply, or what wraps one: a stream's first event, a batch result, a logger's record."""

    usage: ApiUsage | None = None
    model: str | None = None
    id: str | int | None = None
    timestamp: Moment = None
    task: str | None = None
    category: str | None = None
    message: Reply | str | None = None
    result: Reply | str | None = None
    response: Reply | str | None = None
    session: None = field(default=None, name="sessionId")  # A line with this is a transcript's.


class Flat(ApiUsage, gc=False):
    model: str | None = None
    id: str | int | None = None
    timestamp: Moment = None
    task: str | None = None
    category: str | None = None
    model_used: None = None  # A line with this is TokenWise's.


class Api(Reader):
    name = "Anthropic replies"
    shape = Reply

    @staticmethod
    def recognises(record: dict[str, Any]) -> bool:
        wrapped = (record.get(wrapper) for wrapper in ("message", "result", "response"))
        return "usage" in record or any(isinstance(inner, dict) and Api.recognises(inner) for inner in wrapped)

    def take(self, record: Reply, line: int) -> Request:
        reply = record
        while not reply.usage:
            inners = [inner for inner in (reply.message, reply.result, reply.response) if isinstance(inner, Reply)]
            if not inners:
                raise ValueError("its `usage` is null")
            reply = inners[0]
        return _request(reply.usage, reply.model or record.model, reply.id, record, line)


class BareUsage(Reader):
    name = "Anthropic usage"
    shape = Flat

    @staticmethod
    def recognises(record: dict[str, Any]) -> bool:
        return "input_tokens" in record or "output_tokens" in record

    def take(self, record: Flat, line: int) -> Request:
        return _request(record, record.model, record.id, record, line)


def _request(usage: ApiUsage, model: str | None, name: str | int | None, record: Reply | Flat, line: int) -> Request:
    why, at = labelled(record.category, record.task), iso(record.timestamp)
    # A logger's own row number repeats from file to file, and would make different requests look like one.
    name = name if isinstance(name, str) and not name.isdigit() else ""
    return Request(model or "", usage.counts(), why, line, at, record.task or "", name, usage.variant())
