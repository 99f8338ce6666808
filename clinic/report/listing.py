"""The findings of the text report, file by file."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from os.path import commonprefix

from clinic.outcome import Item
from clinic.records import Applied, Finding
from clinic.report.changes import changes
from clinic.report.report import Report
from clinic.report.terminal import Paint
from clinic.report.words import counted, money, printable, shortened

WIDTH = 120  # Of a source line.
MESSAGE_LINES = 4
DIFF_LINES = 24
CANDIDATES = 5
GUTTER = " " * 8
SEVERITY = {"error": "red", "warning": "yellow", "info": "cyan"}
LANES = {"local": "locally", "rule": "by the rule {}", "model": "by {}"}


class Listing:
    def __init__(self, report: Report, paint: Paint) -> None:
        self.report = report
        self.paint = paint
        self.path = ""  # The file in hand.
        self.shown: dict[int, str] = {}  # Where each fix was first printed.
        self.refusals = {
            (finding.path, finding.rule, finding.message, finding.code): refused
            for refused in report.outcome.rejected
            for finding in refused.fix.findings
        }

    def sections(self) -> list[list[str]]:
        files = defaultdict(list)
        for item in self.report.items:
            self.path = item.finding.path
            files[item.finding.path].append([*self._finding(self.report.placed(item)), *self._fate(item)])
        for applied in self.report.outcome.applied:
            if id(applied) not in self.shown and applied.fix.edits:
                path = self.path = applied.fix.edits[0].path
                files[path].append([self._mark("green", "✓", "also", applied.fix.reason), *self._diff(applied, path)])
        for path, blocks in files.items():
            blocks[0].insert(0, self.paint("bold", printable(path)))
        return [block for path in sorted(files) for block in files[path]]

    def _safe(self, text: str) -> str:
        return _fitted(self.report.mask(text, self.path))

    def _mark(self, style: str, sign: str, label: str, remark: str = "") -> str:
        return f"{GUTTER}{self.paint(style, f'{sign} {label}')}{': ' if remark else ''}{self._safe(remark)}"

    def _finding(self, finding: Finding) -> Iterator[str]:
        paint, bar, style = self.paint, self.paint("dim", "│"), SEVERITY[finding.severity]
        first, *rest = self.report.mask(finding.message, finding.path).split("\n")
        origin = paint("dim", printable(f"{finding.source} {finding.rule}"))
        yield f"  {_place(finding)}  {paint(style, finding.severity)}  {_fitted(first)}  {origin}"
        yield from (f"{GUTTER}· {_fitted(line.strip())}" for line in rest[:MESSAGE_LINES] if line.strip())
        code, column = self.report.mask(finding.code, finding.path), finding.col - 1
        if not code.strip():
            return
        if code[:column] != finding.code[:column]:  # A mask has moved the place, or swallowed it.
            column = len(code) - len(finding.code[column:]) if code.endswith(finding.code[column:]) else -1
        head, tail = _window(code, max(column, 0))
        yield f"{paint('dim', f'{finding.line:>7}')} {bar} {printable(head + tail)}"
        if column >= 0:
            marked = _cells(printable(tail[: finding.end - finding.start].rstrip()))
            yield f"{GUTTER}{bar} {' ' * _cells(printable(head))}{paint(style, '^' * max(marked, 1))}"

    def _fate(self, item: Item) -> Iterator[str]:
        if item.uncovered:
            yield self._mark("dim", "·", "another fault was hiding this")
        if item.left:
            yield from self._left(item, item.left)
        elif item.applied:
            yield from self._fixed(item, item.applied)

    def _fixed(self, item: Item, applied: Applied) -> Iterator[str]:
        verb, here = "fixed" if self.report.status(item) == "fixed" else "can be fixed", printable(item.finding.path)
        if place := self.shown.get(id(applied)):
            yield self._mark("green", "✓", f"{verb} along with {place.removeprefix(here + ':')}")
            return
        fix = applied.fix
        if fix.findings and all(target.rule != item.finding.rule for target in fix.findings):
            yield self._mark("green", "✓", f"{verb} along with a finding below")
            return
        self.shown[id(applied)] = f"{here}:{_place(item.finding)}"
        yield self._mark("green", "✓", f"{verb} {LANES[fix.lane].format(printable(fix.by))}", fix.reason)
        yield from self._diff(applied, item.finding.path)

    def _left(self, item: Item, left: Finding) -> Iterator[str]:
        if item.lane == "manual":
            yield self._mark("yellow", "!", "left for you")
        elif advice := self.report.advice.get(item.id):
            cost = "unpriced" if advice.cost is None else f"about {money(advice.cost)}"
            yield self._mark("cyan", "→", "left for a model", f"{advice.difficulty}, {advice.model}, {cost}")
        else:
            yield self._mark("cyan", "→", "left for a model")
        if item.doubt:
            yield f"{GUTTER}· {self._safe(item.doubt.note)}"
            for rank, candidate in enumerate(item.doubt.candidates[:CANDIDATES], 1):
                yield f"{GUTTER}  {rank}. {self._safe(candidate)}"
            if (more := len(item.doubt.candidates) - CANDIDATES) > 0:
                yield f"{GUTTER}  and {more:,} more"
        if refused := self.refusals.get((left.path, left.rule, left.message, left.code)):
            yield self._mark("yellow", "✗", f"a fix by {printable(refused.fix.by)} was rejected", refused.reason)

    def _diff(self, applied: Applied, path: str) -> list[str]:
        lines = []
        for change in changes(applied):
            if change.path != path:
                path = change.path
                lines.append(self.paint("dim", f"{GUTTER}in {printable(path)}"))
            removed, added = (
                [self.report.mask(line, path) for line in side] for side in (change.removed, change.added)
            )
            differs = len(commonprefix([removed[0], added[0]])) if removed and added else 0
            for sign, style, side in (("-", "red", removed), ("+", "green", added)):
                for number, line in enumerate(side, change.line):
                    text = printable("".join(_window(line, differs if number == change.line else 0)))
                    lines.append(f"{self.paint('dim', f'{number:>7}')} {self.paint(style, f'{sign} {text}'.rstrip())}")
        if len(lines) > DIFF_LINES + 1:
            lines[DIFF_LINES:] = [self.paint("dim", f"{GUTTER}… {counted(len(lines) - DIFF_LINES, 'more line')}")]
        return lines


def _fitted(text: str) -> str:
    return printable(shortened(text, 4 * WIDTH))


def _place(finding: Finding) -> str:
    return f"{'' if finding.cell is None else f'cell {finding.cell}, '}{finding.line}:{finding.col}"


def _window(line: str, column: int) -> tuple[str, str]:
    """What stands before and from a column, cut so that the column shows however long the line is."""
    start = 0 if len(line) <= WIDTH or column < WIDTH * 2 // 3 else column - WIDTH // 3
    head = ("…" if start else "") + line[start:column]
    return head, shortened(line[column : start + WIDTH + 1], WIDTH - len(line[start:column]))


def _cells(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(0 if unicodedata.combining(c) else 2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in text)
