"""The ledger's records. Fields may be added, with a default; none may change its meaning."""

import os
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Literal

from clinic.ledger.usage import Usage

Lane = Literal["local", "rule", "model", "native"]
NOTHING = Usage()


def new_id() -> str:
    return os.urandom(8).hex()


def stamp(moment: datetime | None = None) -> str:
    """A time as the ledger keeps it, which sorts as text."""
    return (moment or datetime.now(UTC)).astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


@dataclass(frozen=True, kw_only=True)
class Entry:
    """Records of one type with the same `id` are one record, which is how ledgers merge."""

    id: str = field(default_factory=new_id)
    at: str = field(default_factory=stamp)
    run: str = ""  # `Ledger.add` fills this and `session`.
    session: str = ""


@dataclass(frozen=True, kw_only=True)
class Call(Entry):
    """One paid request, recorded as soon as it returns."""

    purpose: Literal["fix", "learn", "ab", "agent", "doctor"]
    model: str
    usage: Usage = NOTHING
    cost: float | None = None  # Dollars, or None where the model has no known price.
    provider: str = ""
    effort: str = ""
    seconds: float = 0
    status: str = "ok"  # Or a word for what went wrong: refused, truncated, invalid, error.
    difficulty: str = ""
    rule: str = ""
    kind: str = ""
    findings: int = 1  # How many the request carried.
    attempt: int = 1  # For these findings, in this run.
    escalated: bool = False  # A cheaper rung failed first.
    summary: str = ""  # Cut to 80 characters.
    verified: bool | None = None  # Leave this and `reason`: reading fills them from the call's `Verdict`.
    reason: str = ""

    @property
    def wasted(self) -> bool:
        return self.verified is False or self.status != "ok"

    @property
    def rung(self) -> str:
        return f"{self.model}@{self.effort}" if self.effort else self.model


@dataclass(frozen=True, kw_only=True)
class Verdict(Entry):
    """What the verifier made of a call's reply. Its `id` is the call's."""

    verified: bool
    reason: str = ""  # Cut to 80 characters.


@dataclass(frozen=True, kw_only=True)
class Run(Entry):
    """A run that wrote fixes or spent money. Its `id` is the `run` of its other records."""

    command: str
    findings: int = 0
    left: int = 0
    seconds: float = 0
    baseline_model: str = ""
    prices: str = ""


@dataclass(frozen=True, kw_only=True)
class Credit(Entry):
    """A finding whose verified fix was written. Its `id` is the same in every run, so it counts once."""

    lane: Lane
    by: str  # The fixer, the rule's id or the model. A rule's hits are its credits.
    rule: str  # The finding's.
    path: str
    baseline: float = 0  # Its share of the file's estimated baseline.


@dataclass(frozen=True, kw_only=True)
class Withdrawal(Entry):
    """A fix was undone. The credit with this `id` no longer stands, and can be earned again."""


@dataclass(frozen=True, kw_only=True)
class Rejection(Entry):
    """A fix that the verifier refused."""

    lane: Literal["local", "rule", "model"]
    by: str
    rule: str
    reason: str = ""  # Cut to 80 characters.


@dataclass(frozen=True, kw_only=True)
class Turn(Entry):
    """A coding agent's turn on one model. The agent paid for it, so it is shown beside clinic's own spend."""

    model: str = ""
    usage: Usage = NOTHING
    cost: float | None = None
    effort: str = ""
    tier: str = ""  # What the router chose, if it did.
    requests: int = 0
    summary: str = ""  # Cut to 80 characters.


@dataclass(frozen=True, kw_only=True)
class Injection(Entry):
    """Text that clinic put into an agent's context. Its cost counts against the net."""

    event: str  # The hook.
    tokens: int
    cost: float | None = None
    model: str = ""
