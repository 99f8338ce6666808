"""One request through the Anthropic SDK, to any provider. Every way that it can go wrong comes back as a value."""

import asyncio
import json
import os
from dataclasses import dataclass
from typing import Any

import anthropic

from clinic.ledger.usage import Usage
from clinic.model.config import Provider

STATUSES = {
    400: "bad request",
    401: "key refused",
    402: "no credit",
    403: "forbidden",
    404: "not found",
    408: "timeout",
    413: "bad request",
    422: "bad request",
    429: "rate limit",
    529: "overloaded",
}
MOST_TOKENS = 10**9  # A count that no request reaches.
GAVE_UP_WAITING = (408, 504, 524)
NEVER_CONNECTED = ("ConnectError", "ProxyError")
STOPS = {
    "refusal": "refused",
    "max_tokens": "truncated",
    "model_context_window_exceeded": "truncated",
    "schema_enforcement_failed": "invalid",
}


@dataclass(frozen=True)
class Response:
    status: str
    text: str = ""  # The reply, or what the provider said about the fault.
    usage: Usage | None = None
    cost: float | None = None  # Where the provider states it.
    retry_after: float | None = None  # Seconds, where trying again may help.
    accepted: bool = True  # Whether the provider may have begun the work, and so may bill it.


def connect(provider: Provider) -> anthropic.AsyncAnthropic:
    """The key is always given, which stops the SDK from looking for another one."""
    custom = os.environ.get("ANTHROPIC_CUSTOM_HEADERS", "") if provider.name != "anthropic" else ""
    # The SDK would send these to any address.
    headers: dict[str, Any] = {line.partition(":")[0].strip(): anthropic.omit for line in custom.split("\n") if line}
    key = provider.key or "none"
    return anthropic.AsyncAnthropic(
        api_key=key,
        base_url=provider.url.rstrip("/").removesuffix("/v1"),
        max_retries=0,
        open_telemetry=False,
        default_headers={name: value for name, value in headers.items() if name.lower() != "authorization"}
        | ({"Authorization": f"Bearer {key}"} if headers else {}),
        http_client=anthropic.DefaultAsyncHttpxClient(follow_redirects=False, trust_env=not provider.on_this_machine),
    )


async def send(client: anthropic.AsyncAnthropic, body: dict[str, Any], seconds: float) -> Response:
    try:
        # The SDK's own limit is for each read, which a server that sends keep-alive spaces never reaches.
        async with asyncio.timeout(seconds):
            raw = await client.messages.with_raw_response.create(**body, timeout=seconds + 1)
    except TimeoutError, anthropic.APITimeoutError:
        return Response("timeout", f"no answer in {seconds:.3g} s")
    except anthropic.APIStatusError as error:
        code, wait = error.status_code, error.response.headers.get("retry-after", "1")
        again = float(wait) if wait.replace(".", "", 1).isdecimal() and (code == 429 or code >= 500) else None
        said = f"HTTP {code} {_said(error.body)}"
        return Response(STATUSES.get(code, "error"), said, retry_after=again, accepted=code in GAVE_UP_WAITING)
    except anthropic.AnthropicError as error:
        return Response("unreachable", str(error), accepted=type(error.__cause__).__name__ not in NEVER_CONNECTED)
    return response_in(raw.http_response.content)


def response_in(body: bytes) -> Response:
    try:
        return _read(json.loads(body))
    except ValueError, TypeError, AttributeError, LookupError, RecursionError:
        return Response("error", "the answer is no message")


def _read(message: dict[str, Any]) -> Response:
    counts = message.get("usage") or {}
    usage = _usage(counts) if counts else None
    cost = counts["cost"] if type(counts.get("cost")) in (int, float) and 0 <= counts["cost"] < 1e6 else None
    if message.get("error") or not isinstance(message.get("content"), list):
        return Response("error", _said(message) or "the answer is no message", usage, cost)
    blocks = (block for block in message["content"] if isinstance(block, dict) and block.get("type") == "text")
    text = "".join(str(block.get("text")) for block in blocks)
    return Response(STOPS.get(message.get("stop_reason") or "", "ok"), text, usage, cost)


def _usage(usage: dict[str, Any]) -> Usage:
    """Any of its fields may be missing or null."""

    def count(table: dict[str, Any] | None, name: str) -> int:
        return int(min(max((table or {}).get(name) or 0, 0), MOST_TOKENS))

    hour, minutes = (count(usage.get("cache_creation"), f"ephemeral_{life}_input_tokens") for life in ("1h", "5m"))
    return Usage(
        input=count(usage, "input_tokens"),
        output=count(usage, "output_tokens"),
        cache_read=count(usage, "cache_read_input_tokens"),
        cache_write=max(count(usage, "cache_creation_input_tokens") - hour, minutes),
        cache_write_1h=hour,
        web_searches=count(usage.get("server_tool_use"), "web_search_requests"),
    )


def _said(body: object) -> str:
    error = body.get("error") if isinstance(body, dict) else None
    return str((error.get("message") if isinstance(error, dict) else error) or "")
