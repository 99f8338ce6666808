"""A period of the ledger as data. It is the JSON report, and the text and HTML reports are made from it."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from clinic.ledger.entries import Call, Injection, Run, Turn
from clinic.ledger.misroutes import call_misroutes, turn_misroutes
from clinic.ledger.periods import Period, local_day
from clinic.ledger.prices import Prices
from clinic.ledger.store import History
from clinic.ledger.totals import BREAKDOWNS, Totals, escalations, grouped, refusal, total, trend, work
from clinic.model.rungs import tier
from clinic.report.words import dollars, token_counts

Data = dict[str, Any]

LANES = ("local", "rule", "model", "native")


def as_data(period: Period, whole: History, prices: Prices) -> Data:
    entries, covered = period.entries, History(period.entries)
    calls, runs = covered.of(Call), covered.of(Run)
    unit, series = trend(entries)
    refusals = Counter(filter(None, map(refusal, entries)))
    failures = Counter((call.model, call.status) for call in calls if call.status != "ok")
    cheap, top = tier("cheap", prices), tier("top", prices)
    misroutes = [*call_misroutes(calls, prices, cheap, top), *turn_misroutes(covered.of(Turn))]
    sources = [run.prices for run in reversed(runs) if run.prices]
    return {
        "version": "1",
        "period": period.title,
        "from": local_day(entries[0]).isoformat() if entries else None,
        "to": local_day(entries[-1]).isoformat() if entries else None,
        "records": len(entries),
        "runs": len({entry.run for entry in (*runs, *calls)}),
        **_totals(total(entries)),
        "baselineModels": sorted({run.baseline_model for run in runs if run.baseline_model}),
        "unpricedModels": sorted({call.model for call in calls if call.cost is None}),
        **{f"by{name.title()}": _rows(grouped(entries, key), name) for name, key in BREAKDOWNS.items()},
        "escalations": [{"from": low, "to": high, **_totals(sums)} for (low, high), sums in escalations(calls).items()],
        "rejections": [{"by": by, "reason": reason, "count": n} for (by, reason), n in refusals.most_common()],
        "failures": [{"model": model, "status": status, "count": n} for (model, status), n in failures.most_common()],
        "misroutes": [
            misroute._asdict() | {"cost": dollars(misroute.cost)}
            for misroute in sorted(misroutes, key=lambda misroute: -(misroute.cost or 0))
        ],
        "trend": {"unit": unit, "points": [{"name": name, **_totals(sums)} for name, sums in series.items()]},
        "agent": _agent(covered, prices, top),
        "unreadable": whole.unreadable,
        "newer": whole.newer,
        "prices": sources[0] if sources else prices.source,
    }


def _totals(sums: Totals) -> Data:
    return {
        "fixes": sums.fixes,
        "lanes": {lane: sums.lanes[lane] for lane in LANES},
        **{name: getattr(sums, name) for name in ("rejected", "calls", "verified", "wasted", "unpriced", "tokens")},
        **{name: dollars(getattr(sums, name)) for name in ("spent", "baseline", "net")},
    }


def _rows(groups: dict[str, Totals], breakdown: str) -> list[Data]:
    """Days and sessions have the latest first, and the rest whatever moved most money."""
    rows = [{"name": name, **_totals(sums)} for name, sums in groups.items()]
    return rows[::-1] if breakdown in ("day", "session") else sorted(rows, key=lambda r: -r["spent"] - r["baseline"])


def _agent(covered: History, prices: Prices, top: str) -> Data | None:
    turns, injections = covered.of(Turn), covered.of(Injection)
    if not turns and not injections:
        return None

    def figures(some: Sequence[Turn]) -> Data:
        done = work(some, prices, top)
        amounts = {"cost": dollars(done.cost), "baseline": dollars(done.baseline)}
        return {"turns": done.turns, "tokens": token_counts(done.usage), "unpriced": done.unpriced, **amounts}

    def by(name: str, absent: str) -> list[Data]:
        values = dict.fromkeys(getattr(turn, name) for turn in turns)
        return [{"name": v or absent, **figures([turn for turn in turns if getattr(turn, name) == v])} for v in values]

    extra = [call for call in covered.of(Call) if call.purpose == "agent"]
    return {
        **figures(turns),
        "baselineModel": top,
        "unroutedShare": sum(not turn.tier for turn in turns) / len(turns) if turns else None,
        "byTier": by("tier", "(unrouted)"),
        "byModel": by("model", "(none)"),
        "byEffort": by("effort", "(none)"),
        "injectedTokens": sum(injection.tokens for injection in injections),
        "extraRequests": len(extra),
        "overhead": dollars(total([*injections, *extra]).spent),
    }
