"""The ledger's records, added up in the ways that `clinic report` shows."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import NamedTuple

from clinic.ledger.entries import Call, Credit, Entry, Injection, Rejection, Turn
from clinic.ledger.periods import local_day
from clinic.ledger.prices import Prices
from clinic.ledger.rates import charge
from clinic.ledger.usage import Usage, total_usage


@dataclass
class Totals:
    """An agent's turns are no part of this: the agent paid for them."""

    lanes: Counter[str] = field(default_factory=Counter)  # Findings fixed.
    rejected: int = 0
    calls: int = 0
    verified: int = 0
    wasted: int = 0
    unpriced: int = 0
    tokens: int = 0
    spent: float = 0.0
    baseline: float = 0.0

    @property
    def fixes(self) -> int:
        return self.lanes.total()

    @property
    def net(self) -> float:
        return self.baseline - self.spent

    def add(self, entry: Entry) -> None:
        self.rejected += bool(refusal(entry))
        if isinstance(entry, Credit):
            self.lanes[entry.lane] += 1
            self.baseline += entry.baseline
        elif isinstance(entry, Call | Injection):
            self.spent += entry.cost or 0
            self.unpriced += entry.cost is None
            self.tokens += entry.usage.tokens if isinstance(entry, Call) else entry.tokens
        if isinstance(entry, Call):
            self.calls += 1
            self.verified += entry.verified is True
            self.wasted += entry.wasted


def total(entries: Iterable[Entry]) -> Totals:
    return grouped(entries, lambda entry: "")[""]


def grouped(entries: Iterable[Entry], key: Callable[[Entry], str | None]) -> dict[str, Totals]:
    """Records whose key is None are left out."""
    groups: dict[str, Totals] = defaultdict(Totals)
    for entry in entries:
        if isinstance(entry, Credit | Call | Rejection | Injection) and (name := key(entry)) is not None:
            groups[name].add(entry)
    return groups


def lane_of(entry: Entry) -> str:
    if isinstance(entry, Call):
        return "model" if entry.purpose == "fix" else entry.purpose
    return entry.lane if isinstance(entry, Credit | Rejection) else "agent"


BREAKDOWNS: dict[str, Callable[[Entry], str | None]] = {
    "lane": lane_of,
    "model": lambda entry: entry.model if isinstance(entry, Call) else None,
    "effort": lambda entry: entry.effort or "(none)" if isinstance(entry, Call) else None,
    "rule": lambda entry: getattr(entry, "rule", "") or "(none)",
    "day": lambda entry: local_day(entry).isoformat(),
    "session": lambda entry: entry.session or "(none)",
}


def refusal(entry: Entry) -> tuple[str, str] | None:
    """Whose fix was rejected, and why. A model's is taken from its call, which is there even if the run was killed."""
    if isinstance(entry, Call) and entry.verified is False and entry.status == "ok" and entry.purpose == "fix":
        return entry.model, entry.reason
    return (entry.by, entry.reason) if isinstance(entry, Rejection) and entry.lane != "model" else None


def escalations(calls: Iterable[Call]) -> dict[tuple[str, str], Totals]:
    """By the rung that failed and the rung that came next."""
    climbs: dict[tuple[str, str], Totals] = defaultdict(Totals)
    rungs: dict[tuple[str, str, int], str] = {}
    for call in calls:
        if call.escalated:
            climbs[rungs.get((call.run, call.rule, call.attempt - 1), "(unknown)"), call.rung].add(call)
        rungs[call.run, call.rule, call.attempt] = call.rung
    return climbs


def trend(entries: Sequence[Entry]) -> tuple[str, dict[str, Totals]]:
    """The unit, and totals for each day, week or month from the first to the last, idle ones included."""
    if not entries:
        return "day", {}
    first, last = local_day(entries[0]), local_day(entries[-1])
    days = (last - first).days + 1
    unit = "day" if days <= 45 else "week" if days <= 400 else "month"

    def start(day: date) -> str:
        return str(day - timedelta({"day": 0, "week": day.weekday(), "month": day.day - 1}[unit]))

    groups = grouped(entries, lambda entry: start(local_day(entry)))
    return unit, {name: groups[name] for name in (start(first + timedelta(n)) for n in range(days))}


class Work(NamedTuple):
    """Some of an agent's turns."""

    turns: int
    usage: Usage
    cost: float
    unpriced: int
    baseline: float  # The same tokens, for the turns that have a price, at the top tier's rates.


def work(turns: Sequence[Turn], prices: Prices, top: str) -> Work:
    known = [turn for turn in turns if turn.cost is not None]
    return Work(
        turns=len(turns),
        usage=total_usage(turn.usage for turn in turns),
        cost=sum(turn.cost or 0.0 for turn in known),
        unpriced=len(turns) - len(known),
        # A turn is many requests, so its size says nothing about a long-context rate.
        baseline=sum(charge(prices.tiers(top, day=turn.at[:10])[-1:], turn.usage) for turn in known),
    )
