"""A rung of the ladder: one provider's model at one effort."""

import re
from dataclasses import dataclass
from typing import Literal

from clinic.ledger.prices import Prices
from clinic.ledger.usage import Usage, estimate_tokens
from clinic.model.config import ModelConfig, Provider, model_config, providers
from clinic.settings import require_known

EFFORTS = ("none", "low", "medium", "high", "xhigh", "max")
LOCAL, CHEAP, CHEAP_AGAIN, MID, TOP = range(5)
THINKING = {"low": 100, "medium": 400, "high": 1000, "xhigh": 2000, "max": 4000}  # Guessed tokens, for estimates.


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


def tier(name: Literal["cheap", "mid", "top"], prices: Prices) -> str:
    """The model that estimates are priced on: the user's, or clinic's default where theirs is free or has no price."""
    config = model_config()
    rung = parse_rung(config, getattr(config, name), "")
    default: str = getattr(ModelConfig, name)
    return rung.model if rung.model and not rung.free and prices.tiers(rung.model) else default
