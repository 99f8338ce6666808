"""The models that estimates are priced on."""

from typing import Literal

from clinic.ledger.prices import Prices
from clinic.model.config import ModelConfig, model_config
from clinic.model.ladder import parse_rung


def tier(name: Literal["cheap", "mid", "top"], prices: Prices) -> str:
    """The model on that rung of the user's ladder, or clinic's default where theirs is free or has no price."""
    config = model_config()
    rung = parse_rung(config, getattr(config, name), "")
    default: str = getattr(ModelConfig, name)
    return rung.model if rung.model and not rung.free and prices.tiers(rung.model) else default
