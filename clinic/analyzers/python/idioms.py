"""Findings of ruff's that are no faults, in a project that never chose ruff's rules."""

import re
import sys

from clinic.analyzers.python.lookups import is_for_python_2
from clinic.code.search import PythonText
from clinic.records import Finding
from clinic.workspace.snapshot import Snapshot


def is_idiom(snapshot: Snapshot, finding: Finding) -> bool:
    text = snapshot.text(finding.path)
    if finding.rule == "F401":
        return _is_passed_on(snapshot, finding, text)
    if finding.rule == "F811":  # A decorator attaches it to a class.
        return bool(re.match(r"(async )?def \w+\((self|cls)\b", finding.code))
    if finding.rule == "F821":
        return is_for_python_2(text, finding)
    return finding.rule == "F822" and "globals()" in text


def _is_passed_on(snapshot: Snapshot, finding: Finding, text: str) -> bool:
    """Whether an import that its own file does not use is there for other files."""
    imported = re.match(r"`([\w.]+)`", finding.message)
    if not imported or re.match(r"\s+(from|import) ", finding.code):
        return False
    if finding.path.endswith("__init__.py") and imported[1].partition(".")[0] not in sys.stdlib_module_names:
        return True
    module = finding.path.rpartition(".")[0].removesuffix("/__init__").rpartition("/")[2]
    name, star = re.escape(text[finding.start : finding.end]), "" if "__all__" in text else r"\*|"
    taken = rf"from [\w.]*\b{re.escape(module)} import ({star}.*\b{name}\b)|\b{re.escape(module)}\.{name}\b"
    return any(source.path != finding.path for source in snapshot.derived(PythonText).matching(module, taken))
