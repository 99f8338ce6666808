"""Which of pyrefly's findings are worth telling a project that never chose a type checker."""

import re
import sys

from clinic.analyzers.python.imports import is_tried
from clinic.analyzers.python.ruff_config import ruff_config
from clinic.records import Finding, Kind
from clinic.workspace.snapshot import Snapshot

SURE = (Kind.SYNTAX, Kind.MODULE, Kind.EXPORT, Kind.AWAIT, Kind.MEMBER, Kind.KEYWORD)
# What other tools' comments say about the same fault.
EXCUSES = {
    Kind.NAME: r"noqa(?!:)|F821|F405|undefined-variable",
    Kind.MODULE: "import-error|no-name-in-module",
    Kind.EXPORT: "no-name-in-module",
    Kind.MEMBER: "no-member",
    Kind.KEYWORD: "unexpected-keyword-arg",
}


def is_noise(snapshot: Snapshot, finding: Finding) -> bool:
    text = snapshot.text(finding.path)
    if finding.kind in EXCUSES and re.search(rf"#.*({EXCUSES[finding.kind]})", finding.code, re.IGNORECASE):
        return True
    if finding.kind is Kind.NAME:
        config = ruff_config(snapshot, finding.path)
        ruff_decides = (config and "F821" in snapshot.text(config)) or re.search(r"#\s*(ruff|flake8): *noqa", text)
        return bool(ruff_decides) or "`get_ipython`" in finding.message  # IPython makes it a builtin.
    if finding.kind is Kind.EXPORT and finding.code[:1].isspace() and _is_optional(snapshot, finding):
        return True
    # A star import misses a name only where `__all__` lists one that is made at run time.
    return finding.kind not in SURE or (finding.kind is Kind.EXPORT and "import *" in finding.code)


def _is_optional(snapshot: Snapshot, finding: Finding) -> bool:
    """A submodule such as local settings, or a name that only other versions of Python have."""
    if re.search(r"(exists|is_?file)\(.*:\n.*\Z", snapshot.text(finding.path)[: finding.start][-300:]):
        return True
    module = re.search(r"from `(\w+)", finding.message)
    return bool(module and module[1] in sys.stdlib_module_names and is_tried(snapshot, finding))
