"""What an agent is told, in few words: every one of them is paid for again by each later request."""

from collections.abc import Sequence

from clinic import diff
from clinic.outcome import Item
from clinic.records import Kind
from clinic.report.changes import Change, changes
from clinic.report.report import Report
from clinic.report.words import printable, shortened

Left = Sequence[tuple[Report, Item]]

LIMIT = 4500  # Characters. Claude Code passes on 10,000 UTF-16 units, and a character takes two at most.
LINES, WIDTH = 10, 240
# What Claude Code itself adds, in characters: around a block's reason, and to tell of a file that changed on disk.
BLOCK_FRAME, CHANGE_FRAME = 480, 340
CHANGE_CONTEXT = 8  # Lines.


def line(text: str) -> str:
    return shortened(printable(" ".join(text.split())), WIDTH)


def needs_packet(item: Item) -> bool:
    return item.lane == "model" and item.finding.kind not in (Kind.LINT, Kind.UNUSED, Kind.UNUSED_IMPORT)


def fixed(reports: Sequence[Report]) -> list[str]:
    lines = {
        line(f"clinic fixed {change.path}: {report.mask(_described(change), change.path)}"): None
        for report in reports
        for one in report.outcome.applied
        for change in changes(one)
        if change.path in report.outcome.written and not one.follow_up
    }
    return _first(list(lines), LINES // 2, "clinic made {} more changes.")


def _described(change: Change) -> str:
    old, new = (" ".join(lines).strip() for lines in (change.removed, change.added))
    if old and new:
        return f"line {change.line} is now `{new}`"
    return f"added `{new}`" if new else f"removed `{old}`" if old else "blank lines"


def compose(opening: Sequence[str], heading: str, left: Left, in_full: Left) -> str:
    """A line for each finding that is left, then as many packets of those `in_full` as there is room for."""
    found = [f"  {_finding(report, item)}" for report, item in left]
    rest = _first(found, LINES, "  and {} more, which `clinic scan --since HEAD` lists")
    text = shortened("\n".join([*opening, *([heading, *rest] if left else ())]), LIMIT)
    advice = (report.advice.get(item.id) for report, item in in_full if needs_packet(item))
    for packet in dict.fromkeys(one.packet for one in advice if one and one.packet):
        if len(text) + len(packet) < LIMIT:
            text += f"\n{packet}"
    return text


def _finding(report: Report, item: Item) -> str:
    finding = report.placed(item)
    cell = "" if finding.cell is None else f" cell {finding.cell}"
    note = f" ({item.doubt.note})" if item.doubt and item.doubt.manual else ""
    said = report.mask(finding.message.partition("\n")[0] + note, finding.path)
    return line(f"{finding.path}{cell}:{finding.line} {finding.rule}: {said}")


def _first(lines: list[str], most: int, more: str) -> list[str]:
    return lines if len(lines) <= most else [*lines[: most - 1], more.format(len(lines) - most + 1)]


def change_notice(report: Report) -> int:
    """About how many characters Claude Code spends on showing the model the files that clinic wrote."""
    total, outcome = 0, report.outcome
    for path in outcome.written:
        lines = outcome.after.text(path).split("\n")
        hunks = diff.hunks(outcome.before.text(path), outcome.after.text(path))
        shown = {n for hunk in hunks for n in range(hunk.new.start - CHANGE_CONTEXT, hunk.new.stop + CHANGE_CONTEXT)}
        total += CHANGE_FRAME + sum(len(text) + 5 for n, text in enumerate(lines) if n in shown)
    return total
