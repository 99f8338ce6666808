"""Numbers and other people's text, as every report shows them."""

import re

from clinic.ledger.usage import Usage

# Controls, marks that reorder or break a line, and the surrogates that stand for a file name's stray bytes.
UNPRINTABLE = "[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"


def money(amount: float, signed: bool = False) -> str:
    """With enough digits that no amount but nothing looks like nothing: $12.30, $0.0412, -$0.00003."""
    size = abs(round(amount, 9))
    if not size:
        return "$0"
    digits = 2 if size >= 1 else max(4, -int(f"{size:.0e}".partition("e")[2]))
    return f"{'-' if amount < 0 else '+' if signed else ''}${size:,.{digits}f}"


def priced(amount: float, unpriced: int) -> str:
    """An amount from which calls with no known price may be missing. It never shows them as free."""
    if not unpriced:
        return money(amount)
    return f"{money(amount)} + unpriced" if amount else "unpriced"


def dollars(amount: float | None) -> float | None:
    """For JSON and CSV: without the noise of binary fractions."""
    return None if amount is None else round(amount, 10) + 0.0


def token_counts(usage: Usage) -> dict[str, int]:
    return dict(zip(("input", "output", "cacheRead", "cacheWrite", "cacheWrite1h", "webSearches"), usage, strict=True))


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + ('es' if noun.endswith('x') else 's')}"


def printable(text: str) -> str:
    """One line that a terminal shows and does not obey."""
    if text.isprintable():
        return text
    return re.sub(UNPRINTABLE, lambda match: ascii(match[0])[1:-1], text.replace("\t", "    "))


def shortened(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 1] + "…"
