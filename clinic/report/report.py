"""Everything that a renderer needs."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from clinic.ledger.receipt import Receipt, make_receipt
from clinic.outcome import Item, Outcome
from clinic.records import Finding

if TYPE_CHECKING:
    from clinic.ledger.entries import Call
    from clinic.model.advice import Advice


@dataclass(frozen=True)
class Report:
    outcome: Outcome
    receipt: Receipt
    advice: Mapping[str, Advice]  # By `Item.id`, for the findings that are left for a model.

    def mask(self, text: str, path: str = "") -> str:
        """The text without secrets. With its file's `path`, also without those that only the whole file gives away."""
        return self._masker(text, path)

    @cached_property
    def _masker(self) -> Callable[[str, str], str]:
        from clinic.report.masks import masker  # A clean run has nothing to mask.

        return masker(self.outcome.before)

    def status(self, item: Item) -> Literal["fixed", "offered", "left"]:
        if item.left:
            return "left"
        return "fixed" if self.receipt.written else "offered"

    def placed(self, item: Item) -> Finding:
        """The finding where the user will see it: a written fix may have moved the lines of those that are left."""
        return item.left if item.left and self.outcome.written else item.finding

    @property
    def items(self) -> list[Item]:
        """In the order of their files and lines."""

        def position(item: Item) -> tuple[str, int, int, int]:
            return item.finding.path, item.finding.cell or 0, item.finding.line, item.finding.col

        return sorted(self.outcome.items, key=position)

    @property
    def pending_cost(self) -> float | None:
        """An estimate for sending what is left to the model lane, or None without advice or a price."""
        advised = [self.advice[item.id] for item in self.outcome.items if item.left and item.id in self.advice]
        costs = [advice.cost for advice in advised if advice.cost is not None]
        return sum(costs) if costs and len(costs) == len(advised) else None


def make_report(outcome: Outcome, calls: Sequence[Call] = (), advice: Mapping[str, Advice] = {}) -> Report:
    """Make it before `record_run`, after which the run's own fixes count as already credited."""
    if not outcome.items and not calls:  # A clean run loads no prices.
        return Report(outcome, Receipt(), advice)
    from clinic.ledger.prices import Prices
    from clinic.model.rungs import tier

    prices = Prices()
    return Report(outcome, make_receipt(outcome, calls, prices, tier("top", prices)), advice)
