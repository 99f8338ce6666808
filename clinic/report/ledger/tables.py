"""What the text and HTML reports of the ledger both say, as plain text that each then lays out."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from clinic.report.ledger.data import Data
from clinic.report.words import counted, money, priced

Column = tuple[str, Callable[[Data], str]]

LANE_NAMES = {"local": "local fixers", "rule": "rules", "model": "a model", "native": "the analyzers' own fixes"}


class Table(NamedTuple):
    title: str
    headings: list[str]
    rows: list[list[str]]
    align: str  # `<` or `>` for each column.
    remark: str = ""


def _count(key: str) -> Callable[[Data], str]:
    return lambda row: f"{row[key]:,}"


def _text(key: str) -> Callable[[Data], str]:
    return lambda row: str(row[key])


def net(row: Data) -> str:
    return f"{'≤ ' if row['unpriced'] else ''}{money(row['net'], signed=True)}"


SPENT: Column = ("Spent", lambda row: priced(row["spent"], row["unpriced"]))
BALANCE: list[Column] = [
    *((key.title(), _count(key)) for key in ("fixes", "rejected", "calls")),
    ("Baseline", lambda row: money(row["baseline"])),
    SPENT,
    ("Net", net),
]
CALLS: list[Column] = [*((key.title(), _count(key)) for key in ("calls", "verified", "wasted", "tokens")), SPENT]
TURNS: list[Column] = [
    ("Turns", _count("turns")),
    ("Tokens", lambda row: f"{sum(row['tokens'].values()) - row['tokens']['webSearches']:,}"),
    ("Output", lambda row: f"{row['tokens']['output']:,}"),
    ("Cost", lambda row: priced(row["cost"], row["unpriced"])),
    ("All top tier", lambda row: priced(row["baseline"], row["unpriced"])),
]


def headline(data: Data) -> list[tuple[str, str, str]]:
    """Each figure's label, value and explanation."""
    lanes = ", ".join(f"{n:,} by {LANE_NAMES[lane]}" for lane, n in data["lanes"].items() if n)
    wasted = f", {data['wasted']:,} of them wasted" if data["wasted"] else ""
    injected = ", and an estimate for text put before agents" if (data["agent"] or {}).get("injectedTokens") else ""
    top = " or ".join(data["baselineModels"]) or "the top tier"
    return [
        ("Fixes", f"{data['fixes']:,}", lanes or "none was written and kept"),
        ("Baseline", money(data["baseline"]), f"estimate: each fixed file sent whole to {top}"),
        ("Spent", SPENT[1](data), f"measured: {counted(data['calls'], 'call')}{wasted}{injected}"),
        ("Net", net(data), "baseline minus spent"),
    ]


def _table(title: str, rows: list[Data], names: list[Column], figures: list[Column], remark: str = "") -> Table:
    columns = [*names, *figures]
    cells = [[cell(row) for _, cell in columns] for row in rows]
    return Table(title, [heading for heading, _ in columns], cells, "<" * len(names) + ">" * len(figures), remark)


def tables(data: Data) -> Iterator[Table]:
    return (table for table in (*_attention(data), *_breakdowns(data), *_agent(data["agent"])) if table.rows)


def _attention(data: Data) -> Iterator[Table]:
    def named(*keys: str) -> list[Column]:
        return [(key.title(), _text(key)) for key in keys]

    lost: Column = ("Lost", lambda row: "" if row["cost"] is None else money(row["cost"]))
    misrouted = named("kind", "rung", "work", "evidence")
    yield _table("Likely misroutes", data["misroutes"], misrouted, [("Times", _count("times")), lost])
    yield _table("Escalations", data["escalations"], named("from", "to"), CALLS)
    yield _table("Rejected fixes", data["rejections"], named("by", "reason"), [("Times", _count("count"))])
    yield _table("Failed calls", data["failures"], named("model", "status"), [("Times", _count("count"))])


def _breakdowns(data: Data) -> Iterator[Table]:
    for name in ("Lane", "Model", "Effort", "Rule", "Day", "Session"):
        rows = data[f"by{name}"]
        if len(rows) > 1 or (rows and name != "Day" and rows[0]["name"] != "(none)"):
            figures = CALLS if name in ("Model", "Effort") else BALANCE
            yield _table(f"By {name.lower()}", rows, [(name, _text("name"))], figures)


def _agent(agent: Data | None) -> Iterator[Table]:
    if not agent or not agent["turns"]:
        return
    overhead = f"{counted(agent['injectedTokens'], 'token')} and {counted(agent['extraRequests'], 'request')}"
    remark = (
        f"The agent spent {priced(agent['cost'], agent['unpriced'])}, against an estimated {money(agent['baseline'])} "
        f"for the same tokens on {agent['baselineModel']}; neither is in the net. clinic added {overhead} "
        f"({money(agent['overhead'])}), which is. {agent['unroutedShare']:.0%} of turns were unrouted."
    )
    for name in ("Tier", "Model", "Effort"):
        title = f"Agent turns by {name.lower()}"
        yield _table(title, agent[f"by{name}"], [(name, _text("name"))], TURNS, remark if name == "Tier" else "")


def direction(data: Data) -> str:
    """The first half of the period against the second, or nothing where either had no fix."""
    points = data["trend"]["points"]
    halves = [points[: len(points) // 2], points[len(points) // 2 :]]
    if not all(fixes := [sum(point["fixes"] for point in half) for half in halves]):
        return ""
    free = [1 - sum(point["lanes"]["model"] for point in half) / n for half, n in zip(halves, fixes, strict=True)]
    each = [money(sum(point["spent"] for point in half) / n) for half, n in zip(halves, fixes, strict=True)]
    return (
        f"From the first half of the period to the second, free fixes went from {free[0]:.0%} to {free[1]:.0%} "
        f"and the spend for each fix from {each[0]} to {each[1]}."
    )


def notes(data: Data) -> Iterator[str]:
    if data["unpriced"]:
        names = ", ".join(data["unpricedModels"]) or "the agent's model"
        yield f"No price is known for {names}, so the spend is too low and the net too high."
    if data["agent"] and data["agent"]["unpriced"]:
        yield f"The agent's cost leaves out {counted(data['agent']['unpriced'], 'turn')} with no known price."
    if data["unreadable"]:
        yield f"{counted(data['unreadable'], 'unreadable line')} of the ledger left out; a kill can tear one."
    if data["newer"]:
        yield f"{counted(data['newer'], 'record')} from a later release of clinic left out. Upgrade to see them."
