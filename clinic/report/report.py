"""Everything that a renderer needs."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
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
    _secrets: dict[str, frozenset[str]] = field(default_factory=dict, repr=False)
    _masked: dict[tuple[str, frozenset[str]], str] = field(default_factory=dict, repr=False)

    def mask(self, text: str, path: str = "") -> str:
        """The text without secrets. With its file's `path`, also without those that only the whole file gives away."""
        if path not in self._secrets or (text, self._secrets[path]) not in self._masked:
            from clinic.model.secrets import find_secrets, redact

            before = self.outcome.before
            if path not in self._secrets:
                self._secrets[path] = frozenset(find_secrets(before.text(path)) if path in before.files else ())
            self._masked[text, self._secrets[path]] = redact(text, self._secrets[path])
        return self._masked[text, self._secrets[path]]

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
    return Report(outcome, make_receipt(outcome, calls), advice)
