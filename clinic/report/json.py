"""The report for programs. docs/report.schema.json describes it."""

import json
from functools import partial
from typing import Any

from clinic import __version__
from clinic.outcome import Item
from clinic.records import Applied, Finding
from clinic.report.report import Report
from clinic.report.words import dollars
from clinic.workspace.snapshot import Snapshot

FORMAT_VERSION = "1"


def render(report: Report) -> str:
    text = json.dumps(as_data(report), indent=2 if len(report.outcome.items) < 1000 else None)
    return text.replace("##[", "#\\u0023[") + "\n"  # The same value, in a form that GitHub's runner does not obey.


def as_data(report: Report) -> dict[str, Any]:
    outcome, items, mask = report.outcome, report.items, report.mask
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
        "packets": _packets(report),
        "fixes": [_fix(report, applied) for applied in outcome.applied],
        "rejected": [
            {
                "by": refused.fix.by,
                "lane": refused.fix.lane,
                "reason": mask(refused.reason),
                "findings": [{"file": f.path, "line": f.line, "rule": f.rule} for f in refused.fix.findings],
            }
            for refused in outcome.rejected
        ],
        "written": outcome.written,
        "unstaged": outcome.unstaged,
        "faults": [
            {"source": f.source, "message": mask(f.message), "cure": mask(f.cure), "files": list(f.paths)}
            for f in outcome.faults
        ],
        "notes": [mask(note) for note in outcome.notes],
        "eob": _eob(report),
    }


def _finding(report: Report, item: Item, fix: int | None) -> dict[str, Any]:
    finding, advice, doubt = report.placed(item), report.advice.get(item.id), item.doubt if item.left else None
    end = _end(finding, report.outcome.before if finding is item.finding else report.outcome.after)
    mask = partial(report.mask, path=finding.path)
    snippet, start = (advice.snippet, advice.start_line) if advice else (mask(finding.code)[:2000], finding.line)
    return {
        "id": item.id,
        "source": finding.source,
        "rule": finding.rule,
        "kind": finding.kind.value,
        "severity": finding.severity,
        "message": mask(finding.message),
        "file": finding.path,
        "line": finding.line,
        "col": finding.col,
        "endLine": end[0],
        "endCol": end[1],
        "cell": finding.cell,
        "lane": item.lane,
        "status": report.status(item),
        "uncovered": item.uncovered,
        "fix": fix,
        "difficulty": advice.difficulty if advice else None,
        "recommendedModel": advice.model if advice else None,
        "recommendedEffort": advice.effort or None if advice else None,
        "estimatedCost": dollars(advice.cost) if advice else None,
        "packet": advice.request if advice and advice.packet else None,
        "context": {"snippet": snippet, "startLine": start},
        "note": mask(doubt.note) if doubt else None,
        "candidates": [mask(candidate) for candidate in doubt.candidates] if doubt else [],
    }


def _packets(report: Report) -> list[dict[str, Any]]:
    packets: dict[int, dict[str, Any]] = {}
    for name, advice in report.advice.items():
        if advice.packet:
            packet = packets.setdefault(advice.request, {"id": advice.request, "findings": [], "text": advice.packet})
            packet["findings"].append(name)
    return list(packets.values())


def _end(finding: Finding, snapshot: Snapshot) -> tuple[int, int] | tuple[None, None]:
    if finding.cell is not None or finding.path not in snapshot.files:
        return None, None
    return snapshot.source(finding.path).position(finding.end)


def _fix(report: Report, applied: Applied) -> dict[str, Any]:
    from clinic.report.changes import changes

    fix = applied.fix
    return {
        "by": fix.by,
        "lane": fix.lane,
        "reason": report.mask(fix.reason),
        "native": fix.native,
        "followUp": applied.follow_up,
        "changes": [
            {
                "file": path,
                "line": line,
                "removed": [report.mask(text, path) for text in removed],
                "added": [report.mask(text, path) for text in added],
            }
            for path, line, removed, added in changes(applied)
        ],
    }


def _eob(report: Report) -> dict[str, Any]:
    receipt = report.receipt
    models = {
        model: {
            "count": spend.calls,
            "cost": None if spend.unpriced == spend.calls else dollars(spend.cost),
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
        "spend": dollars(receipt.spent),
        "naiveCost": dollars(receipt.baseline),
        "saved": dollars(receipt.net),
        "byModel": ({"local": {"count": receipt.local, "cost": 0}} if receipt.local else {}) | models,
        "estimated": report.outcome.read_only,
        "applied": receipt.written,
        "fixedByModel": receipt.by_model,
        "fixedByRules": receipt.by_rules,
        "native": receipt.native,
        "alreadyCredited": receipt.repeated,
        "left": receipt.left,
        "manual": receipt.manual,
        "unpriced": receipt.unpriced,
        "pendingCost": dollars(report.pending_cost),
        "baseline": {"model": receipt.baseline_model, "files": receipt.baseline_files, "estimated": True},
    }
