"""genai-prices' data, bundled or refreshed, turned into plain rate cards. Slow to import."""

import os
import pickle
import re
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from functools import lru_cache
from pathlib import Path

import genai_prices
from genai_prices.data_snapshot import DataSnapshot, get_snapshot
from genai_prices.types import ModelInfo, ModelPrice, StartDateConstraint, TieredPrices

from clinic.errors import ClinicError
from clinic.ledger.rates import Card, Rates, Tiers

CONTEXTS: dict[str, dict[str, str]] = {"batch": {"processing": "batch"}, "fast": {"speed": "fast"}}
FAMILY = re.compile(r"^(?=(haiku|sonnet|opus|fable|mythos)-\d)")


@dataclass(frozen=True)
class Catalogue:
    snapshot: DataSnapshot
    source: str

    def card(self, model: str, provider: str, variant: str) -> Card:
        """Empty where the model is unknown."""
        if not (info := self._find(model, provider)):
            return []
        dated = [*(info.prices if isinstance(info.prices, list) else ()), *(info.price_variants or ())]
        starts = {entry.constraint.start_date for entry in dated if isinstance(entry.constraint, StartDateConstraint)}
        card = []
        for start in sorted({date.min, *starts}, reverse=True):
            prices = info.get_prices(datetime.combine(start, time(12), UTC), CONTEXTS.get(variant))
            card.append(("" if start == date.min else start.isoformat(), _tiers(prices)))
        return card

    def _find(self, model: str, provider: str) -> ModelInfo | None:
        """Logs also say `claude-opus-5-6[1m]`, `haiku-4-5`, and OpenRouter's or Bedrock's name for a model."""
        name = FAMILY.sub("claude-", re.sub(r"\[\w+\]$", "", model.strip().lower()))
        guess = "openrouter" if "/" in name else "aws" if "anthropic." in name else None
        try:
            return self.snapshot.find_provider_model(name, None, provider or guess, None)[1]
        except LookupError:
            return None


def _tiers(prices: ModelPrice) -> Tiers:
    tiered = [price for price in vars(prices).values() if isinstance(price, TieredPrices)]
    sizes = {-1, *(tier.start for price in tiered for tier in price.tiers)}
    return [(size, _rates(prices, size)) for size in sorted(sizes, reverse=True)]


def _rates(prices: ModelPrice, above: int) -> Rates:
    def rate(name: str, otherwise: float = 0) -> float:
        price = vars(prices).get(name)
        if isinstance(price, TieredPrices):
            price = [price.base, *(tier.price for tier in price.tiers if tier.start <= above)][-1]
        return otherwise if price is None else float(price) / (1e6 if name.endswith("mtok") else 1e3)

    fresh = rate("input_mtok")
    write = rate("cache_write_mtok", fresh)
    cached = [rate("cache_read_mtok", fresh), write, rate("cache_write_1h_mtok", write)]
    return [fresh, rate("output_mtok"), *cached, rate("web_searches_kcount"), rate("requests_kcount")]


def load(fetched: Path) -> Catalogue:
    """From a file that holds what `fetch` gave, if there is one."""
    if fetched.is_file():
        return _refreshed(fetched, fetched.stat().st_mtime)
    installed = date.fromtimestamp(os.path.getmtime(genai_prices.__file__))
    return Catalogue(get_snapshot(), f"genai-prices {genai_prices.__version__}, installed {installed}")


@lru_cache(1)
def _refreshed(path: Path, saved: float) -> Catalogue:
    snapshot = DataSnapshot(pickle.loads(path.read_bytes()), from_auto_update=True)
    return Catalogue(snapshot, f"genai-prices, refreshed {date.fromtimestamp(saved)}")


def fetch(url: str) -> bytes:
    updater = genai_prices.UpdatePrices(url=url) if url else genai_prices.UpdatePrices()
    try:
        snapshot = updater.fetch()
    except Exception as error:  # The library lets its HTTP client's and its validator's errors through.
        reason = str(error).partition("\n")[0]
        cure = "Check the connection, or upgrade genai-prices. The prices that clinic had still stand."
        raise ClinicError(f"prices could not be refreshed from {updater.url}: {reason}", cure) from None
    assert snapshot
    return pickle.dumps(snapshot.providers)
