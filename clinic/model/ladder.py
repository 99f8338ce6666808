"""Which model and effort to ask first, and which after that."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta

from clinic.errors import ClinicError
from clinic.ledger.entries import Call
from clinic.ledger.prices import Prices
from clinic.ledger.store import Ledger
from clinic.model.config import ModelConfig
from clinic.model.rungs import CHEAP_AGAIN, LOCAL, MID, Rung, parse_rung
from clinic.records import Difficulty, Finding, Kind
from clinic.settings import user_config_path

DIFFICULTIES: tuple[Difficulty, ...] = ("mechanical", "semantic", "architectural")
FIRST_EFFORT = {"mechanical": "low", "semantic": "medium", "architectural": "high"}
# Broken contracts between types, circular types, and code that must be taken apart.
ARCHITECTURAL = re.compile(
    r"TS(2321|241[567]|2420|2430|2456|2515|2589|265[45]|702[234])|C901|PLR091[1-5]"
    r"|bad-override|bad-instantiation|in(valid|consistent)-inheritance|override|invalid-method-override"
)
SENSITIVE = re.compile(
    r"\b(auth[nz]?|authenticat\w*|authori[sz]\w*|oauth\d?|crypto\w*|(en|de)crypt\w*|cipher|hmac|jwt|csrf|login"
    r"|security|sanitiz\w*|permissions?|(hash|verify|check) (password|signature))\b"
)
LARGE = 24_000  # Characters.
RECORD_DAYS = 30  # After which a rung that the record ruled out is tried again.
ENOUGH = 5  # Verdicts.


def difficulty(findings: Iterable[Finding]) -> Difficulty:
    def level(finding: Finding) -> int:
        return 2 if ARCHITECTURAL.fullmatch(finding.rule) else int(finding.kind in (Kind.TYPE, Kind.MEMBER))

    return DIFFICULTIES[max(map(level, findings))]


def sensitive(finding: Finding) -> bool:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", f"{finding.path} {finding.code[:300]}").lower()
    return bool(re.fullmatch(r"S[1-7]\d\d", finding.rule) or SENSITIVE.search(words))


class Ladder:
    def __init__(self, config: ModelConfig, prices: Prices, ledger: Ledger | None = None) -> None:
        self.prices = prices
        self._rungs: dict[Difficulty, list[Rung]] = {}
        for level in DIFFICULTIES:
            named = [(config.local, ""), (config.cheap, FIRST_EFFORT[level]), (config.cheap, "high")]
            named += [(config.mid, "medium"), (config.top, "high")]
            rungs = [
                parse_rung(config, name, effort, step) for step, (name, effort) in enumerate(named) if name.strip()
            ]
            if not rungs:
                raise ClinicError(f"every rung in {user_config_path()} is empty", "Name a model for `cheap`.")
            self._rungs[level] = rungs
        calls = ledger.read(Call, since=datetime.now(UTC) - timedelta(RECORD_DAYS)) if ledger else ()
        judged = (call for call in calls if call.verified is not None)
        self._record = Counter((c.rule, c.model, effort, c.verified) for c in judged for effort in (c.effort, None))

    def rungs(self, level: Difficulty = "mechanical") -> list[Rung]:
        """Cheapest first."""
        return self._rungs[level]

    def models(self) -> list[Rung]:
        """One rung for each model."""
        return [rung for rung in self.rungs() if rung.step != CHEAP_AGAIN]

    def start(self, findings: Sequence[Finding], characters: int, rungs: Sequence[Rung]) -> Rung:
        """Which of `rungs` has the lowest expected cost for a packet of this size, the climb from it included."""
        floor = MID if characters > LARGE or any(map(sensitive, findings)) else LOCAL
        usual = MID if difficulty(findings) == "architectural" else floor
        rule = findings[0].rule
        best, least, expected = rungs[-1], float("inf"), 0.0
        for rung in reversed(rungs):
            won, lost = self._verdicts(rule, rung)
            known = won + lost >= ENOUGH
            chance = (won + 0.3) / (won + lost + 1) if known else 0.7
            cost = rung.cost(rung.likely_usage(characters, len(findings)), self.prices)
            expected = (cost or 0) + (1 - chance) * expected
            # Without a record the configured order stands, whatever the prices.
            if rung.step >= (floor if known else usual) and (expected <= least or not known or cost is None):
                best, least = rung, expected
        return best

    def _verdicts(self, rule: str, rung: Rung) -> tuple[int, int]:
        """Fixes that stood and that did not: at this effort if there are enough, or else at any."""
        own, overall = (
            (self._record[rule, rung.model, effort, True], self._record[rule, rung.model, effort, False])
            for effort in (rung.effort, None)
        )
        return own if sum(own) >= ENOUGH else overall
