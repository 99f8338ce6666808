"""Token counts, by the classes that are billed apart."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any, NamedTuple

CHARACTERS_PER_TOKEN = 4  # Code really runs nearer 3, so a baseline made with this errs low.


class Usage(NamedTuple):
    """No class includes another: `input` is only the part of the prompt that touched no cache."""

    input: int = 0
    output: int = 0  # Thinking included.
    cache_read: int = 0
    cache_write: int = 0  # Kept for five minutes.
    cache_write_1h: int = 0
    web_searches: int = 0

    @property
    def prompt(self) -> int:
        return self.input + self.cache_read + self.cache_write + self.cache_write_1h

    @property
    def tokens(self) -> int:
        return self.prompt + self.output

    @property
    def cold(self) -> "Usage":
        """The same request to a model that has nothing cached."""
        return self._replace(cache_read=0, cache_write=self.cache_write + self.cache_read)


# From all six counts, in half the constructor's time: an audit makes millions.
usage_of: Callable[[Iterable[int]], Usage] = partial(tuple.__new__, Usage)


def total_usage(usages: Iterable[Usage]) -> Usage:
    return Usage(*map(sum, zip(*usages, strict=True)))


def anthropic_usage(usage: Mapping[str, Any]) -> Usage:
    """From the API's `usage` object, any field of which may be missing or null."""
    split = usage.get("cache_creation") or {}
    hour = split.get("ephemeral_1h_input_tokens") or 0
    minutes = max((usage.get("cache_creation_input_tokens") or 0) - hour, split.get("ephemeral_5m_input_tokens") or 0)
    return Usage(
        usage.get("input_tokens") or 0,
        usage.get("output_tokens") or 0,
        usage.get("cache_read_input_tokens") or 0,
        minutes,
        hour,
        (usage.get("server_tool_use") or {}).get("web_search_requests") or 0,
    )


def estimate_tokens(characters: int) -> int:
    return -(-characters // CHARACTERS_PER_TOKEN)
