"""An unannotated function may return a list or a string, as its arguments say. pyrefly reports the one that fails."""

import re

from clinic.code.search import WORD, PythonText
from clinic.records import Finding, Kind
from clinic.workspace.snapshot import Snapshot

LACKS = re.compile(r"Object of class `(list|tuple|dict|set|str|bytes|int|float)` has no attribute `(\w+)`")
CALL = re.compile(r"(\w+)\(")
RETURN = re.compile(r"^ +return +(?!None\b)\S", re.MULTILINE)


def may_be_another_type(snapshot: Snapshot, finding: Finding) -> bool:
    """Whether the value comes from such a function, and the name that it lacks is no mere typo."""
    said = LACKS.match(finding.message)
    if not said and finding.kind is not Kind.AWAIT:
        return False
    project, text = snapshot.derived(PythonText), snapshot.text(finding.path)
    if said and not any(hasattr(kind, said[2]) for kind in (list, dict, set, str, bytes, int, float)):
        users = project.matching(said[2], rf"\.{WORD}\b")
        if all(source.path == finding.path for source in users):
            return False
    code, callees = text[finding.start : finding.end], set[str]()
    for name in re.findall(r"(?<![\w.])\w+", code):
        assigned = re.findall(rf"\b{name}\b[\w, ]* = (.*)", text[max(finding.start - 3000, 0) : finding.start])
        callees.update(CALL.findall("".join(assigned[-1:])))
    return any(_has_several_results(project, name) for name in callees.union(CALL.findall(code)))


def _has_several_results(project: PythonText, name: str) -> bool:
    """Whether a function of that name has no return type and several `return`s, and none of that name is async."""
    definition = re.compile(rf"^( *)(async )?def {name}\(([^)]*\) *->)?.*((?:\n(?:\1[ )].*)?(?=\n|\Z))*)", re.MULTILINE)
    found = [one for source in project.matching(name, rf"def {WORD}\(") for one in definition.finditer(source.text)]
    return not any(one[2] for one in found) and any(not one[3] and len(RETURN.findall(one[4])) > 1 for one in found)
