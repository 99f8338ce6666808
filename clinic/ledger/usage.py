"""Token counts, by the classes that are billed apart."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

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
    def cold(self) -> Usage:
        """The same request to a model that has nothing cached."""
        return self._replace(cache_read=0, cache_write=self.cache_write + self.cache_read)


# From all six counts, in half the constructor's time: an audit makes millions.
usage_of: Callable[[Iterable[int]], Usage] = partial(tuple.__new__, Usage)


def total_usage(usages: Iterable[Usage]) -> Usage:
    return Usage(*map(sum, zip(*usages, strict=True)))


def estimate_tokens(characters: int) -> int:
    return -(-characters // CHARACTERS_PER_TOKEN)
