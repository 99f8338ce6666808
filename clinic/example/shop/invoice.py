from dataclasses import dataclass

from shop.rates import tax_rate


@dataclass
class Line:
    price: Decimal
    quantity: int


async def total(lines: list[Line], country: str) -> str:
    net = sum(line.price * line.quantity for line in lines)
    rate = tax_rate(country)
    return f"{net * (1 + rate):.2f}"
