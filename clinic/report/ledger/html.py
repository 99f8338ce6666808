"""A period of the ledger as one page, with no script and nothing to fetch."""

import math
import re
from collections.abc import Callable, Iterator
from itertools import accumulate
from typing import NamedTuple

import jinja2

from clinic.report.ledger.data import LANES, Data
from clinic.report.ledger.tables import LANE_NAMES, direction, headline, notes, tables
from clinic.report.words import counted, money, printable

WIDTH, HEIGHT = 900, 170  # Of a chart's plot.
LABELS = 7


class Bar(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    series: str
    tip: str


class Chart(NamedTuple):
    title: str
    legend: dict[str, str]
    bars: list[Bar]
    levels: list[tuple[float, str]]
    dates: list[tuple[float, str]]


def render(data: Data) -> str:
    pages = jinja2.Environment(
        loader=jinja2.PackageLoader("clinic.report"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    return pages.get_template("ledger.html").render(
        data=data,
        runs=counted(data["runs"], "run"),
        headline=headline(data),
        direction=direction(data),
        charts=list(_charts(data["trend"]["points"], data["trend"]["unit"])) if data["records"] else [],
        tables=list(tables(data)),
        notes=list(notes(data)),
        width=WIDTH,
        height=HEIGHT,
    )


def _charts(points: list[Data], unit: str) -> Iterator[Chart]:
    names = [point["name"] for point in points]
    balance = [{"baseline": point["baseline"], "spent": -point["spent"]} for point in points]
    legend = {"baseline": "baseline (estimate)", "spent": "spent"}
    yield _chart(f"Baseline and spend by {unit}", legend, names, balance, _short_money)
    if len(points) > 1:
        running = [{"loss" if net < 0 else "gain": net} for net in accumulate(point["net"] for point in points)]
        yield _chart("Net so far", {"gain": "ahead", "loss": "behind"}, names, running, _short_money)
    if any(point["fixes"] for point in points):
        legend = {lane: LANE_NAMES[lane] for lane in LANES}
        yield _chart(f"Fixes by {unit}", legend, names, [point["lanes"] for point in points], "{:,g}".format, least=1)


def _short_money(amount: float) -> str:
    return re.sub(r"(\.\d\d\d*?)0+$", r"\1", money(amount))


def _chart(
    title: str,
    legend: dict[str, str],
    names: list[str],
    stacks: list[dict[str, float]],
    shown: Callable[[float], str],
    least: float = 1e-6,
) -> Chart:
    """Stacked bars. Negative values hang below the axis."""
    high = max(sum(value for value in stack.values() if value > 0) for stack in stacks)
    low = min(sum(value for value in stack.values() if value < 0) for stack in stacks)
    rough = max((high - low) / 4, least)
    step = next(size for n in (1, 2, 5, 10) if (size := n * 10 ** math.floor(math.log10(rough))) >= rough)
    bottom = math.floor(low / step)
    top = max(math.ceil(high / step), bottom + 1)
    scale, slot = HEIGHT / ((top - bottom) * step), WIDTH / len(stacks)
    width, bars = min(slot * 0.78, 56), []
    for n, (name, stack) in enumerate(zip(names, stacks, strict=True)):
        above = 0.0
        for series, value in stack.items():
            if value:
                above += max(value, 0)
                y = (top * step - (above if value > 0 else 0)) * scale
                tip = f"{name}, {legend[series]}: {shown(value)}"
                bars.append(Bar((n + 0.5) * slot - width / 2, y, width, max(abs(value) * scale, 0.8), series, tip))
    levels = [((top - n) * step * scale, shown(n * step)) for n in range(bottom, top + 1)]
    dates = [((n + 0.5) * slot, names[n]) for n in range(0, len(names), math.ceil(len(names) / LABELS))]
    return Chart(title, legend, bars, levels, dates)
