"""Past spend, added up from logs as they stream by."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

from clinic.audit.buckets import CATEGORIES, Bucket, Why
from clinic.audit.context import Reads, Reread
from clinic.audit.logs.effort_router import EffortRouter
from clinic.audit.logs.protocol import Request
from clinic.audit.logs.reading import CURE, Log
from clinic.audit.unlogged import Sessions
from clinic.errors import ClinicError
from clinic.ledger.prices import Prices
from clinic.ledger.rates import Rates, Tiers, charge
from clinic.ledger.usage import Usage, total_usage
from clinic.model.rungs import tier

NOT_WORTH, LARGE = 0.15, 0.40  # Shares of the spend that is eliminable.
BATCH = 500
UNLOGGED = Why("essential", "Claude Code counted it but wrote no line for it")

# Is shown each batch of requests, every request once, with its log. An empty batch ends the log.
Watcher = Callable[[Log, list[Request]], None]


@dataclass
class Sum:
    calls: int = 0
    unpriced: int = 0
    usage: Usage = field(default_factory=Usage)
    cost: float = 0.0
    projected: float = 0.0

    def add(self, other: Sum) -> None:
        self.calls += other.calls
        self.unpriced += other.unpriced
        self.usage = total_usage([self.usage, other.usage])
        self.cost += other.cost
        self.projected += other.projected


class Audit:
    def __init__(self, prices: Prices, watchers: Sequence[Watcher] = ()) -> None:
        self.prices = prices
        self.cheap = tier("cheap", prices)
        self.logs: list[Log] = []
        self.rereads: list[Reread] = []
        self.duplicates = 0
        self.sessions = Sessions()
        self._sums: dict[tuple[str, Why], Sum] = defaultdict(Sum)
        self._outputs: dict[int, int] = {}  # By the hash of each request's id, which takes less room than the id.
        self._watchers = watchers

    def read(self, logs: Sequence[Log]) -> None:
        self.logs += logs
        secondhand: list[tuple[Log, list[Request]]] = []
        for log in logs:
            threads: dict[str, Reads] = defaultdict(Reads)
            for batch in _batches(log.requests()):
                if list(log.readers) == [EffortRouter] and len(logs) > 1:
                    secondhand.append((log, batch))
                else:
                    self._take(log, batch, threads)
            self.rereads += (reread for reads in threads.values() for reread in reads.often(log.title))
            self._show(log, [])
            for reader in log.readers.values():
                self.sessions.own |= reader.own_counts
        for model, usage in self.sessions.unlogged():  # Many requests in one, so priced at the lowest tier.
            tiers = self.prices.tiers(model)[-1:]
            cost = charge(tiers, usage) if tiers else 0.0
            self._sums[model, UNLOGGED].add(Sum(0, int(not tiers), usage, cost, cost))
        for log, batch in secondhand:  # effort-router restates transcripts, which are the better witness.
            unheard = [request for request in batch if request.session not in self.sessions.logged]
            self.duplicates += len(batch) - len(unheard)
            self._take(log, unheard, {})
        if not any(log.used for log in logs):
            reason = f"{logs[0].title}: {logs[0].why_unused}" if logs else "there is no .jsonl or .ndjson file"
            raise ClinicError(f"no log has a usable line ({reason})", CURE)

    def _show(self, log: Log, batch: list[Request]) -> None:
        for watcher in self._watchers:
            watcher(log, batch)

    def _take(self, log: Log, batch: list[Request], threads: dict[str, Reads]) -> None:
        groups: dict[tuple[str, Why, str, str, str | None], list[Usage]] = defaultdict(list)
        fresh = [request for request in batch if not request.id or self._is_new(request)]
        for request in fresh:
            session = None
            if step := request.step:
                session = request.session
                if step.results or step.thread in threads:
                    threads[step.thread].take(request, step, self.prices)
            groups[request.model, request.why, request.at[:10], request.variant, session].append(request.usage)
        for (model, why, day, variant, session), usages in groups.items():
            part = self._priced(model, why, day, variant, usages)
            self._sums[model, why].add(part)
            if session is not None:
                self.sessions.add(session, model, part.usage)
        if fresh:
            self._show(log, fresh)

    def _is_new(self, request: Request) -> bool:
        """A later copy of a request adds only the output that the earlier ones had not yet counted."""
        key, usage = hash(request.id), request.usage
        counted = self._outputs.get(key)
        if counted is None:
            self._outputs[key] = usage.output
            return True
        self.duplicates += 1
        if request.step:
            self.sessions.add(request.session, request.model, usage, copy=True)
        if usage.output > counted:
            self._outputs[key] = usage.output
            kind = request.model, request.why, request.at[:10], request.variant
            now, then = self._priced(*kind, [usage]), self._priced(*kind, [usage._replace(output=counted)])
            more = Sum(0, 0, Usage(output=usage.output - counted), now.cost - then.cost, now.projected - then.projected)
            self._sums[request.model, request.why].add(more)
            if request.step:
                self.sessions.add(request.session, request.model, more.usage)
        return False

    def _priced(self, model: str, why: Why, day: str, variant: str, usages: list[Usage]) -> Sum:
        if not (tiers := self.prices.tiers(model, "", day, variant)):
            return Sum(len(usages), len(usages), total_usage(usages))
        total = total_usage(usages)
        cost = _charge_all(tiers, usages) if len(tiers) > 1 else _charge_sum(tiers[0][1], total, len(usages))
        projected = 0.0 if why.bucket == "eliminable" else cost
        if why.bucket == "routable":  # Another model has none of this one's cache.
            if total.cache_read:
                usages = [usage.cold for usage in usages]
            projected = min(cost, _charge_all(self.prices.tiers(self.cheap), usages))
        return Sum(len(usages), 0, total, cost, projected)

    def sum(self, wanted: Callable[[str, Why], bool] = lambda model, why: True) -> Sum:
        total = Sum()
        for (model, why), part in self._sums.items():
            if wanted(model, why):
                total.add(part)
        return total

    def by_bucket(self) -> dict[Bucket, Sum]:
        sums = {bucket: Sum() for bucket in CATEGORIES}
        for (_, why), part in self._sums.items():
            sums[why.bucket].add(part)
        return sums

    def by_model(self) -> dict[str, Sum]:
        """Dearest first."""
        sums: dict[str, Sum] = defaultdict(Sum)
        for (model, _), part in self._sums.items():
            sums[model or "(no model)"].add(part)
        return dict(sorted(sums.items(), key=lambda entry: -entry[1].cost))

    def eliminable_share(self) -> float | None:
        """None where nothing has a price."""
        spend = self.sum().cost
        return round(self.by_bucket()["eliminable"].cost / spend, 9) if spend else None

    def verdict(self) -> str:
        share = self.eliminable_share()
        if share is None:
            return "unknown"
        return "not worth installing" if share < NOT_WORTH else "clearly large" if share > LARGE else "worth trying"

    def own_total(self) -> float | None:
        """What Claude Code says that these sessions cost, if it says so for all that was read."""
        alone = len({kind for log in self.logs if log.used for kind in log.readers}) == 1
        return self.sessions.own_total() if alone else None


def _batches(requests: Iterator[Request]) -> Iterator[list[Request]]:
    while batch := list(islice(requests, BATCH)):
        yield batch


def _charge_all(tiers: Tiers, usages: list[Usage]) -> float:
    """Prices are linear within a tier, so the requests of each are priced as one."""
    cost = 0.0
    for above, rates in tiers:
        within = usages
        if above >= 0:
            prompts = [fresh + read + write + hour for fresh, _, read, write, hour, _ in usages]
            within = [usage for usage, prompt in zip(usages, prompts, strict=True) if prompt > above]
            usages = [usage for usage, prompt in zip(usages, prompts, strict=True) if prompt <= above]
        cost += _charge_sum(rates, total_usage(within), len(within))
    return cost


def _charge_sum(rates: Rates, total: Usage, requests: int) -> float:
    return charge([(-1, rates)], total) + (requests - 1) * rates[-1]
