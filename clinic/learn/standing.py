"""What each rule has done for the project, by the ledger."""

from dataclasses import dataclass

from clinic.ledger.entries import Call, Credit, Rejection
from clinic.ledger.store import Ledger, merge
from clinic.rulebook.rule import Rule

FEWEST_REJECTIONS = 3


@dataclass(frozen=True)
class Standing:
    hits: int
    rejections: int
    saved: float  # An estimate, as every baseline is.
    cost: float  # Of the calls that wrote the rule.
    unpriced: int

    @property
    def payback(self) -> float:
        return self.saved - self.cost

    @property
    def is_failing(self) -> bool:
        return self.rejections >= FEWEST_REJECTIONS and self.rejections > self.hits


class Standings:
    def __init__(self, ledger: Ledger) -> None:
        history = merge(ledger.data().splitlines())
        self._credits = [credit for credit in history.of(Credit) if credit.lane == "rule"]
        self._rejections = [rejection for rejection in history.of(Rejection) if rejection.lane == "rule"]
        self._calls = [call for call in history.of(Call) if call.purpose == "learn"]

    def of(self, rule: Rule) -> Standing:
        credits = [credit.baseline for credit in self._credits if credit.by == rule.id]
        costs = [call.cost for call in self._calls if call.summary == str(rule.origin.get("cluster"))]
        rejections = sum(rejection.by == rule.id for rejection in self._rejections)
        return Standing(len(credits), rejections, sum(credits), sum(filter(None, costs)), costs.count(None))
