from decimal import Decimal

RATES = {"DE": Decimal("0.19"), "FR": Decimal("0.20")}


async def tax_rate(country: str) -> Decimal:
    return RATES[country]
