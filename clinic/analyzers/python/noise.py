"""Which of pyrefly's findings are worth telling a project that never chose a type checker."""

import re

from clinic.analyzers.ruff import ruff_config
from clinic.records import Finding, Kind
from clinic.workspace.snapshot import Snapshot

SURE = (Kind.SYNTAX, Kind.MODULE, Kind.EXPORT, Kind.AWAIT, Kind.MEMBER, Kind.KEYWORD)


def is_noise(snapshot: Snapshot, finding: Finding) -> bool:
    text = snapshot.text(finding.path)
    if finding.kind is not Kind.SYNTAX and re.search(r"#\s*(noqa|pylint: *disable)", finding.code, re.IGNORECASE):
        return finding.kind is not Kind.MODULE or "F401" not in finding.code
    if finding.kind is Kind.NAME:
        config = ruff_config(snapshot, finding.path)
        ruff_decides = (config and "F821" in snapshot.text(config)) or re.search(r"#\s*(ruff|flake8): *noqa", text)
        return bool(ruff_decides)
    return finding.kind not in SURE
