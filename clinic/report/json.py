"""The report for programs. docs/report.schema.json describes it."""

import json
from typing import Any

from clinic import __version__
from clinic.ledger.receipt import Receipt
from clinic.outcome import Item
from clinic.records import Applied
from clinic.report.report import Report

FORMAT_VERSION = "1"


def render(report: Report) -> str:
    return json.dumps(as_data(report), indent=2 if len(report.outcome.items) < 1000 else None) + "\n"


def as_data(report: Report) -> dict[str, Any]:
    outcome, items = report.outcome, report.items
    numbers = {id(applied): number for number, applied in enumerate(outcome.applied)}
    findings = [_finding(report, item, numbers.get(id(item.applied))) for item in items]
    waiting = [found for found in findings if found["status"] == "left" and found["lane"] == "model"]
    return {
        "version": FORMAT_VERSION,
        "clinic": __version__,
        "root": str(outcome.project.root),
        "scope": outcome.scope,
        "exitCode": outcome.exit_code,
        "checked": outcome.checked,
        "rounds": outcome.rounds,
        "seconds": round(outcome.seconds, 3),
        "prices": report.receipt.prices or None,
        "findings": findings,
        "advice": {
            "autoApply": [found["id"] for found in findings if found["lane"] == "local"],
            "escalate": [{key: found[key] for key in ("id", "file", "line", "recommendedModel")} for found in waiting],
        },
        "fixes": [_fix(applied) for applied in outcome.applied],
        "rejected": [
            {
                "by": refused.fix.by,
                "lane": refused.fix.lane,
                "reason": _masked(refused.reason),
                "findings": [{"file": f.path, "line": f.line, "rule": f.rule} for f in refused.fix.findings],
            }
            for refused in outcome.rejected
        ],
        "written": outcome.written,
        "unstaged": outcome.unstaged,
        "faults": [
            {"source": f.source, "message": _masked(f.message), "cure": _masked(f.cure), "files": list(f.paths)}
            for f in outcome.faults
        ],
        "notes": [_masked(note) for note in outcome.notes],
        "eob": _eob(report.receipt, report.pending_cost),
    }


def _masked(text: str) -> str:
    from clinic.model.secrets import redact  # A clean run has nothing to mask.

    return redact(text)


def _finding(report: Report, item: Item, fix: int | None) -> dict[str, Any]:
    finding, advice, doubt = report.placed(item), report.advice.get(item.id), item.doubt if item.left else None
    snippet, start = (advice.snippet, advice.start_line) if advice else (finding.code[:2000], finding.line)
    return {
        "id": item.id,
        "source": finding.source,
        "rule": finding.rule,
        "kind": finding.kind.value,
        "severity": finding.severity,
        "message": _masked(finding.message),
        "file": finding.path,
        "line": finding.line,
        "col": finding.col,
        "cell": finding.cell,
        "lane": item.lane if item.applied or item.left else "local",
        "status": report.status(item),
        "uncovered": item.uncovered,
        "fix": fix,
        "difficulty": advice.difficulty if advice else None,
        "recommendedModel": advice.model if advice else None,
        "recommendedEffort": advice.effort or None if advice else None,
        "estimatedCost": _dollars(advice.cost) if advice else None,
        "context": {"snippet": _masked(snippet), "startLine": start},
        "note": _masked(doubt.note) if doubt else None,
        "candidates": [_masked(candidate) for candidate in doubt.candidates] if doubt else [],
    }


def _fix(applied: Applied) -> dict[str, Any]:
    from clinic.report.changes import changes

    fix = applied.fix
    return {
        "by": fix.by,
        "lane": fix.lane,
        "reason": _masked(fix.reason),
        "native": fix.native,
        "followUp": applied.follow_up,
        "changes": [
            {"file": path, "line": line, "removed": list(map(_masked, removed)), "added": list(map(_masked, added))}
            for path, line, removed, added in changes(applied)
        ],
    }


def _eob(receipt: Receipt, pending: float | None) -> dict[str, Any]:
    models = {
        model: {
            "count": spend.calls,
            "cost": None if spend.unpriced == spend.calls else _dollars(spend.cost),
            "verified": spend.verified,
            "wasted": spend.wasted,
            "inputTokens": spend.usage.prompt,
            "outputTokens": spend.usage.output,
        }
        for model, spend in receipt.models.items()
    }
    return {
        "total": receipt.total,
        "fixedLocally": receipt.local,
        "escalated": receipt.by_model + receipt.left - receipt.manual,
        "spend": _dollars(receipt.spent),
        "naiveCost": _dollars(receipt.baseline),
        "saved": _dollars(receipt.net),
        "byModel": ({"local": {"count": receipt.local, "cost": 0}} if receipt.local else {}) | models,
        "estimated": not receipt.written and not receipt.calls,
        "applied": receipt.written,
        "fixedByModel": receipt.by_model,
        "fixedByRules": receipt.by_rules,
        "native": receipt.native,
        "alreadyCredited": receipt.repeated,
        "left": receipt.left,
        "manual": receipt.manual,
        "unpriced": receipt.unpriced,
        "pendingCost": _dollars(pending),
        "baseline": {"model": receipt.baseline_model, "files": receipt.baseline_files, "estimated": True},
    }


def _dollars(amount: float | None) -> float | None:
    return None if amount is None else round(amount, 10)
