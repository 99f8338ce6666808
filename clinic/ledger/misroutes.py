"""Work that probably went to the wrong rung."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from clinic.ledger.entries import Call, Turn
from clinic.ledger.prices import Prices

FAILURES = 3  # Before a rung counts as failing, if they are also two thirds of its tries.
DEARER = 4  # Times the cheap model's price.
SHORT_TURN, LONG_TURN = 300, 8000  # Output tokens.


class Misroute(NamedTuple):
    kind: Literal["too cheap", "too dear"]
    rung: str
    work: str
    times: int
    evidence: str
    cost: float | None  # What the mistake cost, where that can be told.


def call_misroutes(calls: Iterable[Call], prices: Prices, cheap: str, top: str) -> Iterator[Misroute]:
    groups = defaultdict(list)
    for call in calls:
        # An outage or a rate limit says nothing about the rung.
        if call.purpose == "fix" and call.verified is not None and call.usage.output:
            groups[call.rule, call.rung].append(call)
    for (rule, rung), tries in groups.items():
        failed = [call for call in tries if not call.verified]
        if len(failed) >= max(FAILURES, len(tries) * 2 / 3) and tries[0].model != top:
            evidence = f"{len(failed)} of {len(tries)} fixes were rejected"
            yield Misroute("too cheap", rung, rule, len(failed), evidence, sum(call.cost or 0 for call in failed))
        easy = [call for call in tries if call.verified and call.difficulty == "mechanical" and not call.escalated]
        pairs = [(call.cost or 0, prices.cost(call.usage, cheap) or 0) for call in easy]
        if excess := [paid - least for paid, least in pairs if paid > DEARER * least]:
            evidence = f"mechanical fixes that {cheap} was not asked for"
            yield Misroute("too dear", rung, rule, len(excess), evidence, sum(excess))


def turn_misroutes(turns: Iterable[Turn]) -> Iterator[Misroute]:
    outputs = defaultdict(list)
    for turn in turns:
        outputs[turn.effort].append(turn.usage.output)
    for effort in ("high", "xhigh", "max"):
        if short := sum(output < SHORT_TURN for output in outputs[effort]):
            yield Misroute("too dear", f"{effort} effort", "agent turns", short, f"under {SHORT_TURN} tokens out", None)
    if long := sum(output > LONG_TURN for output in outputs["low"]):
        yield Misroute("too cheap", "low effort", "agent turns", long, f"over {LONG_TURN:,} tokens out", None)
