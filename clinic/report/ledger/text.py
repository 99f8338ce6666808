"""A period of the ledger, for a terminal."""

import textwrap

from clinic.report.ledger.data import Data
from clinic.report.ledger.tables import direction, headline, notes, tables
from clinic.report.terminal import Paint, columns, table
from clinic.report.words import counted, money, printable, shortened

ROWS = 10
BARS = "▁▂▃▄▅▆▇█"


def render(data: Data) -> str:
    paint = Paint()
    if data["records"]:
        sections = [_headline(data, paint), _trend(data, paint), *_tables(data, paint)]
    else:
        advice = "A run is recorded when it writes a fix or calls a model."
        sections = [[f"The ledger has nothing for {printable(data['period'])}. {advice}"]]
    closing = [f"{paint('yellow', 'Note:')} {printable(note)}" for note in notes(data)]
    if data["records"]:
        closing.append(paint("dim", f"Prices: {printable(data['prices'])}; each call as priced when it was made."))
    return "\n\n".join("\n".join(lines) for lines in (*sections, closing) if lines) + "\n"


def _headline(data: Data, paint: Paint) -> list[str]:
    days = " to ".join(dict.fromkeys([data["from"], data["to"]]))
    extent = paint("dim", f"({days}, {counted(data['runs'], 'run')})")
    lines = [f"{paint('bold', 'Ledger for ' + printable(data['period']))} {extent}"]
    for label, value, remark in columns(headline(data), "<>"):
        style = "" if not label.startswith("Net") else "red" if data["net"] < 0 else "green"
        lines.append(f"  {label}  {paint(style, value)}  {paint('dim', printable(remark))}")
    return lines


def _trend(data: Data, paint: Paint) -> list[str]:
    nets = [point["net"] for point in data["trend"]["points"]]
    if len(nets) < 2 or not any(nets):
        return []
    bars = "".join(
        paint("red", "▾") if net < 0 else BARS[round(net / max(nets) * (len(BARS) - 1))] if net else "·" for net in nets
    )
    scale = paint("dim", f"{money(min(nets), True)} to {money(max(nets), True)}")
    return [paint("bold", f"Net by {data['trend']['unit']}"), f"  {bars}  {scale}", *_wrapped(direction(data), paint)]


def _tables(data: Data, paint: Paint) -> list[list[str]]:
    sections = []
    for title, headings, rows, align, remark in tables(data):
        cells = [[shortened(printable(cell), 60) for cell in row] for row in rows[:ROWS]]
        more = f"and {len(rows) - ROWS:,} more; --html and --json have them all" if len(rows) > ROWS else ""
        lines = table(paint, [headings, *cells], align)
        sections.append([paint("bold", title), *lines, *_wrapped(more, paint), *_wrapped(remark, paint)])
    return sections


def _wrapped(text: str, paint: Paint) -> list[str]:
    return [paint("dim", f"  {line}") for line in textwrap.wrap(printable(text), 100)]
