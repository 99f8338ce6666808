"""A model's rates, and what usage costs at them."""

from clinic.ledger.usage import Usage

# Dollars for one of each class in `Usage`, then for the request itself.
Rates = list[float]
# Each tier starts above a prompt size and each period on a day. Both are in falling order.
Tiers = list[tuple[int, Rates]]
Card = list[tuple[str, Tiers]]


def rates_for(tiers: Tiers, usage: Usage) -> Rates:
    return tiers[0][1] if len(tiers) == 1 else next(rates for above, rates in tiers if usage.prompt > above)


def charge(tiers: Tiers, usage: Usage) -> float:
    fresh, output, read, write, hour, searches = usage
    rate = rates_for(tiers, usage)
    cached = read * rate[2] + write * rate[3] + hour * rate[4]
    return fresh * rate[0] + output * rate[1] + cached + searches * rate[5] + rate[6]
