"""SARIF 2.1.0, for code scanning. It holds the findings that are still in the code."""

import json
import os
from typing import Any
from urllib.parse import quote

from clinic import REPOSITORY, __version__
from clinic.report.digest import Digest, Found, digest
from clinic.report.report import Report

LEVELS = {"error": "error", "warning": "warning", "info": "note"}
MOST = 25_000  # GitHub refuses a run with more results.


def render(report: Report) -> str:
    return sarif(digest(report))


def sarif(report: Digest) -> str:
    standing = report.standing
    findings = standing[:MOST]
    rules = {_rule_id(found): found for found in findings}
    remarks = [("error", f"{fault.source}: {fault.message}\n{fault.cure}") for fault in report.faults]
    remarks += [("note", note) for note in report.notes]
    if len(standing) > MOST:
        remarks.append(("warning", f"Only the first {MOST:,} of {len(standing):,} findings are listed."))
    driver = {
        "name": "clinic",
        "version": __version__,
        "informationUri": f"https://github.com/{REPOSITORY}",
        "rules": [
            {"id": id, "shortDescription": {"text": f"{found.source} {found.rule}"}}
            for id, found in sorted(rules.items())
        ],
    }
    invocation = {
        "executionSuccessful": not report.faults,
        "toolExecutionNotifications": [{"level": level, "message": _message(text)} for level, text in remarks],
    }
    run = {
        "tool": {"driver": driver},
        "invocations": [invocation],
        "columnKind": "unicodeCodePoints",
        "results": [_result(report, found) for found in findings],
        "properties": {"spend": report.eob.spend, "estimatedNet": report.eob.saved},
    }
    log = {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}
    return json.dumps(log, indent=2 if len(findings) < 1000 else None) + "\n"


def _rule_id(found: Found) -> str:
    return f"{found.source}/{found.rule}"


def _result(report: Digest, found: Found) -> dict[str, Any]:
    region = {"startLine": max(found.line, 1), "startColumn": max(found.col, 1)}
    text = f"{found.message}\n{report.remark(found)}"
    if found.cell is not None:  # Its line is the cell's, which means nothing in the file.
        region, text = {"startLine": 1}, f"Cell {found.cell}, line {found.line}: {text}"
    elif found.end_line and found.end_col:
        region |= {"endLine": found.end_line, "endColumn": found.end_col}
    file = {"uri": quote(os.fsencode(found.file)), "uriBaseId": "%SRCROOT%"}
    return {
        "ruleId": _rule_id(found),
        "level": LEVELS[found.severity],
        "message": _message(text),
        "locations": [{"physicalLocation": {"artifactLocation": file, "region": region}}],
        "partialFingerprints": {"clinic/v1": found.id},
        "properties": {"lane": found.lane, "status": found.status},
    }


def _message(text: str) -> dict[str, str]:
    """In a SARIF message, `[text](target)` is a link."""
    return {"text": text.strip().replace("](", "] (")}
