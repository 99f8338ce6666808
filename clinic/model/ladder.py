"""Which model and effort to ask first, and which after that."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from clinic.errors import ClinicError
from clinic.ledger.entries import Call
from clinic.ledger.prices import Prices
from clinic.ledger.store import Ledger
from clinic.ledger.usage import Usage, estimate_tokens
from clinic.model.config import ModelConfig, Provider, providers
from clinic.records import Difficulty, Finding, Kind
from clinic.settings import require_known, user_config_path

EFFORTS = ("none", "low", "medium", "high", "xhigh", "max")
LOCAL, CHEAP, CHEAP_AGAIN, MID, TOP = range(5)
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
THINKING = {"low": 100, "medium": 400, "high": 1000, "xhigh": 2000, "max": 4000}  # Guessed tokens, for estimates.
RECORD_DAYS = 30  # After which a rung that the record ruled out is tried again.
ENOUGH = 5  # Verdicts.


@dataclass(frozen=True)
class Rung:
    provider: Provider
    model: str
    effort: str
    step: int = CHEAP

    @property
    def free(self) -> bool:
        return self.provider.free or self.model.endswith((":free", "openrouter/free"))

    @property
    def third_party_free(self) -> bool:
        """Such an endpoint may keep what it is sent."""
        relayed = self.model.endswith((":cloud", "-cloud"))  # Ollama sends these on to its own servers.
        return self.free and (relayed or not (self.provider.free and self.provider.on_this_machine))

    def cost(self, usage: Usage, prices: Prices) -> float | None:
        vendor = "openrouter" if self.provider.name == "openrouter" else ""
        return 0.0 if self.free else prices.cost(usage, self.model, vendor)

    def likely_usage(self, characters: int, findings: int) -> Usage:
        return Usage(estimate_tokens(characters), 20 + 60 * findings + THINKING.get(self.effort, 0))

    def __str__(self) -> str:
        prefix = "" if self.provider.name == "anthropic" else f"{self.provider.name}:"
        return f"{prefix}{self.model}" + (f"@{self.effort}" if self.effort else "")


def parse_rung(config: ModelConfig, name: str, effort: str, step: int = CHEAP) -> Rung:
    """`name` is [PROVIDER:]MODEL[@EFFORT]. `effort` serves where it names none."""
    known = providers(config)
    model, at, named = (part.strip() for part in name.partition("@"))
    provider, colon, rest = model.partition(":")
    if colon and re.fullmatch(r"[\w-]+", provider):
        provider, model = provider if provider in known else provider.lower(), rest.strip()
        require_known([provider], known, f"the model `{name}`", "provider")
    else:
        provider = "anthropic"
    if at:
        effort = named.lower()
        require_known([effort], EFFORTS, f"the model `{name}`", "effort")
    return Rung(known[provider], model, _accepted(model, effort), step)


def _accepted(model: str, effort: str) -> str:
    """The effort, as far as the model is known to take it. The client learns of other refusals as they come."""
    name = model.lower().replace(".", "-")
    if effort == "none" or re.search(r"haiku-4|sonnet-4-[05]|opus-4-[01]|-4-2025|claude-3", name):
        return ""
    limited = ("opus-4-5" in name and effort == "max") or (re.search("-4-[56]", name) and effort == "xhigh")
    return "high" if limited else effort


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
