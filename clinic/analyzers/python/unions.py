"""An unannotated function may return a list or a string, as its arguments say. pyrefly reports the one that fails."""

import re

from clinic.code.search import WORD, PythonText
from clinic.records import Finding, Kind
from clinic.workspace.snapshot import Snapshot

LACKS = re.compile(r"Object of class `(\w+)` has no attribute `(\w+)`")
LITERALS = {"list": r"\[|list\(", "tuple": r"tuple\(|\(?[\w.]+,", "dict": r"\{|dict\(", "str": r"[fr]?[\"']|str\("}
RETURNED = re.compile(r"^ +return +(?!None\b)(.+)", re.MULTILINE)


def may_be_another_type(snapshot: Snapshot, finding: Finding) -> bool:
    """Whether the value comes straight from such a function, and the name that it lacks is no mere typo."""
    said, text = LACKS.match(finding.message), snapshot.text(finding.path)
    is_coroutine = finding.kind is Kind.AWAIT and finding.rule != "unused-coroutine"
    if not is_coroutine and not (said and said[1] in LITERALS):
        return False
    project, code = snapshot.derived(PythonText), text[finding.start : finding.end]
    callees = _callees(code.removesuffix(f".{said[2]}") if said else code, text[: finding.start][-3000:])
    if said and not is_coroutine:
        elsewhere = (source.path != finding.path for source in project.matching(said[2], rf"\.{WORD}\b"))
        if not any(hasattr(kind, said[2]) for kind in (list, dict, set, str, bytes)) and not any(elsewhere):
            return False
    sign = LITERALS[said[1]] if said and not is_coroutine else r".*(?i:async)"
    return bool(callees) and all(_has_other_results(project, name, sign) for name in callees)


def _callees(code: str, before: str) -> list[str]:
    """The functions whose results it holds, itself or through a variable. Arguments do not count."""
    found = []
    for value in re.findall(r"[\w.§]+", _without_brackets(code)):
        if value.isidentifier() and (assigned := re.findall(rf"^\s*{value} = (.*)", before, re.MULTILINE)):
            value = _without_brackets(assigned[-1])
        found += re.findall(r"^[\w.§]*?(\w+)(?:§\s*(?:#.*)?|\(.*)$", value)
    return found


def _without_brackets(code: str) -> str:
    while code != (code := re.sub(r"\([^()]*\)", "§", code)):
        pass
    return code


def _has_other_results(project: PythonText, name: str, sign: str) -> bool:
    """Whether an unannotated function of that name has a result with the sign and one without, and none is async."""
    definition = re.compile(rf"^( *)(async )?def {name}\(([^)]*\) *->)?.*((?:\n(?:\1[ )].*)?(?=\n|\Z))*)", re.MULTILINE)
    found = [one for source in project.matching(name, rf"def {WORD}\(") for one in definition.finditer(source.text)]
    kinds = ({bool(re.match(sign, result)) for result in RETURNED.findall(one[4])} for one in found if not one[3])
    return not any(one[2] for one in found) and any(len(own) == 2 for own in kinds)
