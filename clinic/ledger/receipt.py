"""What a run cost and saved. A clean run loads neither prices nor the ledger, hence the late imports."""

import sys
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from clinic.ledger.usage import Usage, total_usage
from clinic.outcome import Outcome

if TYPE_CHECKING:
    from clinic.ledger.entries import Call, Credit
    from clinic.ledger.prices import Prices


class Spend(NamedTuple):
    """Some calls, added up."""

    calls: int
    usage: Usage
    cost: float  # Of those that have a price.
    unpriced: int
    verified: int
    wasted: int  # Failed, or their fix was rejected.


def add_up(calls: Sequence[Call]) -> Spend:
    return Spend(
        calls=len(calls),
        usage=total_usage(call.usage for call in calls),
        cost=sum(call.cost or 0.0 for call in calls),
        unpriced=sum(call.cost is None for call in calls),
        verified=sum(call.verified is True for call in calls),
        wasted=sum(call.wasted for call in calls),
    )


@dataclass(frozen=True)
class Receipt:
    """Counts are of findings, and `local + by_model + left` is all of them. Money is in dollars."""

    written: bool = False  # Otherwise the fixes are only in hand, and the baseline is what they would earn.
    local: int = 0
    by_rules: int = 0  # Of `local`.
    native: int = 0  # Of `local`: the analyzer's own `--fix` makes these, so they earn nothing.
    by_model: int = 0
    repeated: int = 0  # Of `local` and `by_model`: an earlier run had the credit.
    left: int = 0
    manual: int = 0  # Of `left`: only a person can decide.
    baseline: float = 0.0  # An estimate.
    baseline_files: int = 0
    baseline_model: str = ""
    models: dict[str, Spend] = field(default_factory=dict)
    prices: str = ""  # Their source and date.
    calls: Sequence[Call] = ()
    credits: Sequence[Credit] = ()

    @property
    def total(self) -> int:
        return self.local + self.by_model + self.left

    @property
    def spent(self) -> float:
        return sum((spend.cost for spend in self.models.values()), 0.0)

    @property
    def unpriced(self) -> list[str]:
        """Models whose calls are missing from `spent`, which makes `net` an upper bound."""
        return [model for model, spend in self.models.items() if spend.unpriced]

    @property
    def net(self) -> float:
        return self.baseline - self.spent


def make_receipt(outcome: Outcome, calls: Sequence[Call], prices: Prices, top: str) -> Receipt:
    """`top` is the model of the baseline."""
    from clinic.ledger.credits import earned, lane_of

    credits, repeated = earned(outcome, prices, top)
    lanes = Counter(lane_of(item, item.applied) for item in outcome.items if item.applied)
    by_model = defaultdict(list)
    for call in calls:
        by_model[call.model].append(call)
    return Receipt(
        written=bool(outcome.written) or outcome.unstaged,
        local=lanes["local"] + lanes["rule"] + lanes["native"],
        by_rules=sum(item.applied.fix.lane == "rule" for item in outcome.items if item.applied),
        native=lanes["native"],
        by_model=lanes["model"],
        repeated=repeated,
        left=len(outcome.items) - lanes.total(),
        manual=sum(item.lane == "manual" for item in outcome.items if item.left),
        baseline=sum((credit.baseline for credit in credits), 0.0),
        baseline_files=len({credit.path for credit in credits if credit.lane != "native"}),
        baseline_model=top,
        models={model: add_up(own) for model, own in by_model.items()},
        prices=prices.source,
        calls=calls,
        credits=credits,
    )


def record_run(outcome: Outcome, receipt: Receipt, command: str = "fix", session: str = "") -> None:
    """Put a run on the ledger if it wrote fixes or made calls. Its calls are there already."""
    if not outcome.written and not receipt.calls:
        return
    from clinic.ledger.credits import note_written
    from clinic.ledger.entries import Entry, Rejection, Run
    from clinic.ledger.store import Ledger

    first = receipt.calls[0] if receipt.calls else Entry()
    ledger = Ledger(outcome.project, session or first.session, first.run)
    run = Run(
        id=ledger.run,
        command=command,
        findings=receipt.total,
        left=receipt.left if receipt.written else receipt.total,
        seconds=round(outcome.seconds, 3),
        baseline_model=receipt.baseline_model,
        prices=receipt.prices,
    )
    rejections = [
        Rejection(lane=refused.fix.lane, by=refused.fix.by, rule=finding.rule, reason=refused.reason)
        for refused in outcome.rejected
        for finding in refused.fix.findings[:1]
    ]
    try:
        ledger.add_all([*(receipt.credits if receipt.written else ()), *rejections, run])
        if outcome.written:
            note_written(outcome)
    except OSError as error:  # The files are already written, so the report must still come.
        print(f"clinic: this run is missing from the ledger: {error.strerror}", file=sys.stderr)
