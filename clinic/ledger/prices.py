"""What usage costs. Rates come from genai-prices, and are kept on disk because it takes 0.3 s to load."""

import json
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from clinic import __version__
from clinic.ledger.rates import Card, Tiers, charge
from clinic.ledger.usage import Usage
from clinic.settings import user_section
from clinic.workspace.files import locked, replace
from clinic.workspace.project import user_cache

CARDS, REFRESHED = "cards.json", "refreshed.pickle"
MOST_CARDS = 500  # A log full of made-up models must not slow every later run.


@dataclass(frozen=True)
class OwnPrice:
    """Dollars per million tokens. A cache class that is left out costs what input costs."""

    input: float
    output: float
    cache_read: float | None = None
    cache_write: float | None = None
    cache_write_1h: float | None = None

    def card(self) -> Card:
        write = self.input if self.cache_write is None else self.cache_write
        read = self.input if self.cache_read is None else self.cache_read
        hour = write if self.cache_write_1h is None else self.cache_write_1h
        return [("", [(-1, [rate / 1e6 for rate in (self.input, self.output, read, write, hour, 0, 0)])])]


@dataclass(frozen=True)
class PriceSettings:
    """Only from the user's own config: a repository that set prices could get round a budget."""

    url: str = ""  # Where a refresh looks, in place of genai-prices' own address.
    models: dict[str, OwnPrice] = field(default_factory=dict)


class Prices:
    """Make one for each run, and ask it as often as you like."""

    def __init__(self) -> None:
        self.settings = user_section("prices", PriceSettings)
        self.today = datetime.now(UTC).date().isoformat()
        self._own = {model.lower(): price.card() for model, price in self.settings.models.items()}
        self._cards: dict[tuple[str, str, str], Card] = {}
        self._stored: dict[str, Any] = {"source": "", "cards": {}}
        self._folder = _folder()
        with suppress(OSError, ValueError):
            self._stored = json.loads((self._folder / CARDS).read_bytes())

    def cost(self, usage: Usage, model: str, provider: str = "", day: str = "", variant: str = "") -> float | None:
        """Dollars for one request, or None where the model has no known price.

        `provider` is a genai-prices id and `day` an ISO date; they default to the model's maker and today.
        `variant` is "", "batch" or "fast".
        """
        if tiers := self.tiers(model, provider, day, variant):
            return charge(tiers, usage)
        return None

    def tiers(self, model: str, provider: str = "", day: str = "", variant: str = "") -> Tiers:
        key = model, provider, variant
        if key not in self._cards:
            self._cards[key] = self._own.get(model.lower()) or self._published(model, provider, variant)
        for start, tiers in self._cards[key]:
            if start <= (day or self.today):
                return tiers
        return []

    @property
    def source(self) -> str:
        """Where the rates come from, and their date."""
        if not self._stored["source"]:
            self._published("claude", "", "")
        own = f"; your own for {', '.join(self.settings.models)}" if self._own else ""
        return f"{self._stored['source']}{own}"

    def refresh(self) -> None:
        """Fetch today's prices, and keep them for every later run."""
        from clinic.ledger import catalogue

        self._save(REFRESHED, catalogue.fetch(self.settings.url))
        (self._folder / CARDS).unlink(missing_ok=True)
        self._cards, self._stored = {}, {"source": "", "cards": {}}

    def _published(self, model: str, provider: str, variant: str) -> Card:
        key = f"{provider} {variant} {model}"
        if key not in self._stored["cards"]:
            from clinic.ledger import catalogue

            published = catalogue.load(self._folder / REFRESHED)
            self._stored["source"] = published.source
            self._stored["cards"][key] = published.card(model, provider, variant)
            if len(self._stored["cards"]) <= MOST_CARDS:
                with suppress(OSError):
                    self._save(CARDS, json.dumps(self._stored).encode())
        card: Card = self._stored["cards"][key]
        return card

    def _save(self, name: str, data: bytes) -> None:
        with locked(self._folder / "lock"):
            replace(self._folder / name, data)


def _folder() -> Path:
    """Named for the installed release of genai-prices, so that an upgrade starts afresh."""
    spec = find_spec("genai_prices")
    assert spec and spec.origin
    package = Path(spec.origin).parent
    release = max((path.stem for path in package.parent.glob("genai_prices-*.dist-info")), default="genai_prices")
    return user_cache() / "prices" / f"{__version__}-{release}"
