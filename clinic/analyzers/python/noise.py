"""Which of pyrefly's findings are worth telling a project that never chose a type checker."""

import re

from clinic.analyzers.ruff import ruff_config
from clinic.records import Finding, Kind
from clinic.workspace.snapshot import Snapshot

SURE = (Kind.SYNTAX, Kind.MODULE, Kind.EXPORT, Kind.AWAIT)
VAGUE_TYPES = r"Object of class `(NoneType|object|FunctionType|MethodType|ModuleType|type|\w*Mixin|\w*Mock)`"


def is_noise(snapshot: Snapshot, finding: Finding) -> bool:
    text = snapshot.text(finding.path)
    if finding.kind is not Kind.SYNTAX and re.search(r"#\s*(noqa|pylint: *disable)", finding.code, re.IGNORECASE):
        return finding.kind is not Kind.MODULE or "F401" not in finding.code
    if finding.kind is Kind.NAME:
        config = ruff_config(snapshot, finding.path)
        ruff_decides = (config and "F821" in snapshot.text(config)) or re.search(r"#\s*(ruff|flake8): *noqa", text)
        return bool(ruff_decides)
    if finding.kind is Kind.MEMBER:
        return _may_be_dynamic(text, finding)
    return finding.kind not in SURE and finding.kind is not Kind.KEYWORD


def _may_be_dynamic(text: str, finding: Finding) -> bool:
    """Untyped code adds attributes from outside a class, and tests for them, in ways that no checker follows."""
    if re.match(VAGUE_TYPES, finding.message) or finding.message.count("has no") > 1:
        return True
    name = re.search(r"attribute `(\w+)`", finding.message)
    return not name or bool(re.search(rf"""attr\([^,()]+, *["']{name[1]}["']|\.{name[1]} *=[^=]""", text))
