"""The receipt in GitHub's Markdown: the pull request's comment, the job summary and `--format markdown`."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from clinic.report.digest import Digest, Found, digest
from clinic.report.markup import Markdown, code, template
from clinic.report.report import Report
from clinic.report.words import counted, money, priced

ROWS = 200  # Of one list.
IN_VIEW = 10  # More findings than this are folded.
SUMMARY_BYTES = 1_000_000  # GitHub drops a job summary past 1 MiB.


@dataclass(frozen=True)
class Total:
    """A pull request's runs, added up."""

    runs: int
    applied: int
    baseline: float
    spent: float
    unpriced: bool


@dataclass(frozen=True)
class Setting:
    """What only a pull request can add to a report."""

    link: Callable[[Found], str] = lambda _: ""
    steps: Sequence[Markdown] = ()  # Paragraphs that say where the fixes are.
    patch: Markdown | None = None
    total: Total | None = None
    commit: str = ""
    run_url: str = ""


def render(report: Report) -> str:
    summary = digest(report)
    offered = summary.eob.fixes and not summary.eob.applied
    return markdown(summary, Setting(steps=[Markdown("`clinic fix` applies the fixes.")] if offered else ()))


def headline(report: Digest) -> list[str]:
    """The verdict, then the fixes and the money. No part holds any text but clinic's own."""
    bill = report.eob
    verb = "applied" if bill.applied else "offered"
    parts = ["the check is incomplete"] if report.faults else []
    if bill.left:
        parts.append(f"{counted(bill.left, 'finding')} left to fix")
    if bill.fixed_locally:
        parts.append(f"{counted(bill.fixed_locally, 'fix')} {verb} for $0")
    if bill.fixed_by_model:
        parts.append(f"{counted(bill.fixed_by_model, 'model fix')} {verb}")
    parts = parts or [f"clean, {counted(report.checked, 'file')} checked" if report.checked else "nothing to check"]
    if report.findings or bill.spend or bill.unpriced:
        bound = "at most " if bill.unpriced else ""
        condition = " if applied" if bill.naive_cost and not bill.applied else ""
        parts.append(f"spent {priced(bill.spend, len(bill.unpriced))}")
        parts.append(f"estimated net {bound}{money(bill.saved, signed=True)}{condition}")
    return parts


def markdown(report: Digest, setting: Setting, limit: int = SUMMARY_BYTES) -> str:
    """The lists are cut until it fits `limit` bytes. The totals never are."""

    def place(found: Found) -> Markdown:
        url = setting.link(found)
        return Markdown(f"[{code(found.place)}]({url})") if url else code(found.place)

    values = {
        "report": report,
        "bill": report.eob,
        "setting": setting,
        "headline": [Markdown(part) for part in headline(report)],
        "left": [found for found in report.findings if found.status == "left"],
        "mended": [found for found in report.findings if found.status != "left"],
        "models": [(name, spend) for name, spend in report.eob.by_model.items() if name != "local"],
        "rules": _rules(report),
        "place": place,
        "trusted": Markdown,
        "in_view": IN_VIEW,
    }
    rows = ROWS
    while len((text := template("receipt.md").render(values, rows=rows)).encode()) > limit and rows:
        rows = rows * 2 // 3
    return text


def _rules(report: Digest) -> list[tuple[str, int, int]]:
    """Each ast-grep rule that fired, with the findings that it reported and those that it fixed."""
    reported = Counter(found.rule for found in report.findings if found.source == "ast-grep")
    fixed = Counter(fix.by for fix in map(report.fix_of, report.findings) if fix and fix.lane == "rule")
    return [(rule, reported[rule], fixed[rule]) for rule in sorted(reported | fixed)]
