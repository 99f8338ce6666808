"""The report for a terminal: findings by file, then faults, notes and the receipt."""

import os
import re
from collections import Counter

from clinic.ledger.receipt import Receipt, Spend
from clinic.outcome import Outcome
from clinic.report.report import Report
from clinic.report.terminal import Paint, columns
from clinic.report.words import counted, money, priced, printable

NAMED_PATHS = 5


def render(report: Report) -> str:
    outcome, paint = report.outcome, Paint()
    sections = []
    if outcome.items:
        from clinic.report.listing import Listing

        sections += Listing(report, paint).sections()
    if outcome.faults or outcome.notes:
        sections.append(_remarks(report, paint))
    if outcome.items or report.receipt.calls:
        sections.append(_receipt(report, paint))
    elif outcome.faults:
        sections.append([paint("bold", f"The check of {printable(outcome.scope)} is incomplete.")])
    elif outcome.checked:
        sections.append([f"{paint('green', '✓')} No findings in {printable(outcome.scope)} {_effort(outcome, paint)}"])
    else:
        sections.append([f"Nothing to check in {printable(outcome.scope)}."])
    text = "\n\n".join("\n".join(lines) for lines in sections) + "\n"
    if os.environ.get("GITHUB_ACTIONS"):  # The runner obeys these, whoever wrote them.
        return re.sub(r"(?m)^([^\S\n]*:):", r"\1 :", text).replace("##[", "## [")
    return text


def _effort(outcome: Outcome, paint: Paint) -> str:
    return paint("dim", f"({counted(outcome.checked, 'file')}, {outcome.seconds:.1f} s)")


def _remarks(report: Report, paint: Paint) -> list[str]:
    def safe(text: str) -> str:
        return "\n    │ ".join(map(printable, report.mask(text).strip().split("\n")))

    lines = []
    for fault in report.outcome.faults:
        lines.append(f"{paint('red', '✗ Could not check')} ({printable(fault.source)}): {safe(fault.message)}")
        if fault.paths:
            more = f" and {len(fault.paths) - NAMED_PATHS:,} more" if len(fault.paths) > NAMED_PATHS else ""
            lines.append(f"  Unchecked: {printable(', '.join(fault.paths[:NAMED_PATHS]))}{more}")
        if fault.cure:
            lines.append(f"  Cure: {safe(fault.cure)}")
    return lines + [f"{paint('yellow', 'Note:')} {safe(note)}" for note in report.outcome.notes]


def _receipt(report: Report, paint: Paint) -> list[str]:
    receipt, outcome = report.receipt, report.outcome
    rows = [*_counts(report), *_amounts(receipt)]
    name = "Estimated receipt" if outcome.read_only else "Receipt"
    lines = [f"{paint('bold', f'{name} for {printable(outcome.scope)}')} {_effort(outcome, paint)}"]
    for label, value, remark in columns(rows, "<>"):
        style = "" if not label.startswith("Net") else "red" if receipt.net < 0 else "green"
        lines.append(f"  {label}  {paint(style, value)}  {paint('dim', remark)}".rstrip())
    lines.append(paint("dim", f"  Prices: {printable(receipt.prices)}"))
    if receipt.local and not receipt.written:
        lines += ["", "Nothing was changed. `clinic fix` applies the fixes in hand."]
    return lines


def _counts(report: Report) -> list[tuple[str, str, str]]:
    receipt = report.receipt
    rows = []
    if receipt.local:
        label = "Fixed locally" if receipt.written else "Local fixes in hand"
        rules = f", {receipt.by_rules:,} by rules" if receipt.by_rules else ""
        rows.append((label, f"{receipt.local:,}", f"verified, for $0{rules}"))
    if receipt.native:
        rows.append(("  the analyzer's own", f"{receipt.native:,}", "its --fix makes these, so they earn nothing"))
    if receipt.by_model:
        label = "Fixed by a model" if receipt.written else "Model fixes in hand"
        rows.append((label, f"{receipt.by_model:,}", "verified"))
    if receipt.repeated:
        rows.append(("  credited before", f"{receipt.repeated:,}", "a fix earns once"))
    if waiting := receipt.left - receipt.manual:
        cost = None if receipt.calls else report.pending_cost
        remark = "" if cost is None else f"about {money(cost)} with `clinic fix --model`"
        rows.append(("Left" if receipt.calls else "Left for a model", f"{waiting:,}", remark))
    if receipt.manual:
        rows.append(("Left for you", f"{receipt.manual:,}", "only a person can decide"))
    return rows


def _amounts(receipt: Receipt) -> list[tuple[str, str, str]]:
    files = counted(receipt.baseline_files, "file")
    basis = f"estimate: {files}, each sent whole to {printable(receipt.baseline_model)}"
    measured = f"measured, {counted(len(receipt.calls), 'call')}" if receipt.calls else "no model was called"
    caveats = ["if the fixes are applied"] if receipt.baseline and not receipt.written else []
    if receipt.unpriced:
        measured += ", without the unpriced ones"
        caveats.append("at most, since some calls have no price")
    return [
        ("Baseline", money(receipt.baseline), basis if receipt.baseline_files else "no fix earned credit"),
        ("Spent", priced(receipt.spent, len(receipt.unpriced)), measured),
        *(_model(model, spend, receipt) for model, spend in receipt.models.items()),
        ("Net", money(receipt.net, signed=True), "; ".join(caveats)),
    ]


def _model(model: str, spend: Spend, receipt: Receipt) -> tuple[str, str, str]:
    fates = Counter(call.status for call in receipt.calls if call.model == model and call.wasted)
    named = ", ".join(f"{n:,} {'rejected' if status == 'ok' else printable(status)}" for status, n in fates.items())
    wasted = f" ({named})" if fates else ""
    remark = f"{counted(spend.calls, 'call')}{wasted}, {spend.usage.prompt:,} tokens in, {spend.usage.output:,} out"
    return f"  {printable(model)}", priced(spend.cost, spend.unpriced), remark
