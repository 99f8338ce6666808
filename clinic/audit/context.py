"""What text costs once it is in a conversation: it is paid for as it enters, and again by every later request."""

from collections import Counter, defaultdict
from typing import NamedTuple

from clinic.audit.logs.protocol import Request, Step
from clinic.ledger.prices import Prices
from clinic.ledger.rates import Tiers, rates_for
from clinic.ledger.usage import estimate_tokens

OFTEN = 3


def tiers_of(request: Request, prices: Prices) -> Tiers:
    return prices.tiers(request.model, "", request.at[:10], request.variant)


class Context:
    """Follow one conversation with `advance`, and `add` the tokens that each request was the first to carry."""

    def __init__(self) -> None:
        self._entering = self._staying = 0.0  # A token's price in this request, and its running total since.
        self._held: Counter[str] = Counter()
        self._costs: dict[str, float] = defaultdict(float)

    def advance(self, request: Request, tiers: Tiers) -> None:
        if request.step and request.step.compacted:
            self.costs()
        usage = request.usage
        fresh, _, read, minutes, hour, *_ = rates_for(tiers, usage) if tiers else [0.0] * 5
        self._entering = hour if usage.cache_write_1h > usage.cache_write else minutes if usage.cache_write else fresh
        self._staying += read if usage.cache_read else self._entering

    def add(self, name: str, tokens: int) -> None:
        self._held[name] += tokens
        self._costs[name] += tokens * (self._entering - self._staying)

    def costs(self) -> dict[str, float]:
        """Dollars by name. Whatever was added counts as gone from the context afterwards."""
        for name, tokens in self._held.items():
            self._costs[name] += tokens * self._staying
        self._held.clear()
        return self._costs


class Reread(NamedTuple):
    path: str
    log: str
    reads: int
    tokens: int  # Of the reads that repeated an earlier one. Paging through a file repeats nothing.
    cost: float


class Reads:
    """The files that one conversation read."""

    def __init__(self) -> None:
        self._context = Context()
        self._times: Counter[str] = Counter()
        self._repeated: Counter[str] = Counter()
        self._parts: dict[str, set[str]] = defaultdict(set)

    def take(self, request: Request, step: Step, prices: Prices) -> None:
        repeats = []
        for result in step.results:
            if path := result.path:
                parts = self._parts[path]
                if parts and (not result.part or "" in parts or result.part in parts):
                    repeats.append((path, estimate_tokens(result.characters)))
                parts.add(result.part)
                self._times[path] += 1
        if repeats or self._repeated:
            self._context.advance(request, tiers_of(request, prices))
        for path, tokens in repeats:
            self._repeated[path] += tokens
            self._context.add(path, tokens)

    def often(self, log: str) -> list[Reread]:
        costs = self._context.costs()
        return [
            Reread(path, log, n, self._repeated[path], costs[path]) for path, n in self._times.items() if n >= OFTEN
        ]
