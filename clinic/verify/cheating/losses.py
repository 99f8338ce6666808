"""Code that a fix deletes, comments out or replaces with a constant. Code that only moves is not lost."""

import re
from collections import Counter

from ast_grep_py import SgNode

from clinic.code.syntax import parent_kind
from clinic.records import Finding, Kind
from clinic.verify.cheating.change import BLOCKS, CALLS, SURPLUS, Change, Nodes, callee, is_typing, names, walk

# Rules whose remedy is to remove what they point at: debugging aids, duplicates and code without effect.
REMOVE = re.compile(
    r"T20[13]|T100|B01[58]|ERA001|PIE7(90|94)|F(811|601|602|842)|PL[WR]0127|RET50[1-8]|UP0(36|04|08|09|10|15)|RUF100"
    r"|TS(1117|2300|2393|2451|2578|2783|7027|7028)|.*(no-(console|debugger|unreachable|dupe|unused|useless)).*|unreachable"
)
CONVERSIONS = {"encode", "decode", "toString", "valueOf", "value", "then", "self", "this"}
SAME_CONSTANT = {"true": "true", "false": "false", "null": "none", "nil": "none", "undefined": "none", "none": "null"}
LOGGING = re.compile(r"print|console\.\w+|log(ger|ging)?\.\w+|noop|id|repr|void")
STATEMENTS = re.compile(
    r"(expression|export|return|raise|throw|delete|break|continue|assert)_statement|\w+_declaration"
)
LITERALS = ("integer", "float", "number", "string_content", "string_fragment")
DELETES = "deletes code instead of fixing it"


def deleted(change: Change) -> str | None:
    if Kind.SYNTAX in change.kinds:
        return _in_broken_code(change)
    before, after = names(change.old), names(change.new)
    gone, gained = before - after, after - before
    lost_in_all = Counter[str]()
    for old, new in change.pairs:
        findings = [finding for node in old for finding in change.findings_in(node)]
        if _drops_import(change, old, findings):
            return DELETES
        if not old or _is_remedy(change, old, findings) or any(map(is_typing, old[0].ancestors())):
            continue
        lost = Counter({name: count for name, count in (names(old) - names(new)).items() if name in gone})
        if reason := _loss(change, old, new, lost, findings):
            return reason
        if not any(finding.kind is Kind.LINT for finding in findings):
            lost_in_all += lost
    if len(lost_in_all.keys() - after.keys()) > len(gained) + 2 * len(change.fix.findings):
        return DELETES
    logs = change.fresh(lambda node: bool(LOGGING.fullmatch(callee(node)))) if gone else []
    if Kind.LINT not in change.kinds and not all(change.respells(callee(node)) for node in logs):
        return "replaces code with a log line"
    return None


def bystanders(change: Change) -> str | None:
    """A value or an operator that changes away from every finding is a second, unverified edit."""
    if Kind.SYNTAX in change.kinds:
        return None
    said = " ".join(finding.message for finding in change.fix.findings)
    for old, new in change.matched:
        literal = old.kind() in LITERALS and old.text() not in said
        if not (literal or (re.search("binary|operator", old.kind()) and _operators(old) != _operators(new))):
            continue
        statement = next((node for node in old.ancestors() if parent_kind(node) in BLOCKS), old)
        lines = range(old.range().start.line + 1, old.range().end.line + 2)
        simple = not any(node.kind() in BLOCKS for node in walk([statement]))
        concerned = any(f.line in lines for f in change.findings) or (simple and change.findings_in(statement))
        if not (concerned or any(map(is_typing, old.ancestors()))):
            return "changes a value or an operator that no finding concerns"
    return None


def _operators(node: SgNode) -> list[str]:
    return [child.text() for child in node.children() if not child.is_named()]


def _loss(change: Change, old: Nodes, new: Nodes, lost: Counter[str], findings: list[Finding]) -> str | None:
    had, has = names(old), names(new)
    lint = any(finding.kind is Kind.LINT for finding in findings)
    if _statements(old) > _statements(new) and _statements(change.old) > _statements(change.new):
        merged = has and (lint or not lost.keys() - names(change.new).keys())
        if not merged:
            return DELETES
    if not lost or (lint and has):
        return None
    if not has:
        written = "".join(node.text() for node in new)
        spelt = written.strip("\"'") in had or SAME_CONSTANT.get(old[0].text().lower()) == written.lower()
        if spelt or (lint and (new or not _statements(old))):
            return None
        return "replaces code with a constant" if new else DELETES
    if parent_kind(old[0]) in BLOCKS and not had & has and had.total() > 1:
        return DELETES
    at_fault = {
        change.subject(finding).rpartition(".")[2] for finding in findings if finding.kind in (Kind.NAME, Kind.MEMBER)
    }
    if (at_fault & lost.keys()) - CONVERSIONS and not (has - had or _is_operator(new, old) or _imports(change, has)):
        return "drops the name at fault and puts nothing in its place"
    if _calls(old) and not _calls(new) and len(lost) > 1 and not had & has:
        return "replaces a call with a plain value"
    return None


def _is_remedy(change: Change, old: Nodes, findings: list[Finding]) -> bool:
    """Whether the analyzer itself asks for this code to go."""
    if parent_kind(old[0]) in ("arguments", "argument_list", "object"):
        statement = next((node for node in old[0].ancestors() if parent_kind(node) in BLOCKS), old[0])
        if any(SURPLUS.fullmatch(finding.rule) for finding in change.findings_in(statement)):
            return True
    own = [change.findings_in(node) for node in old if not is_typing(node)]
    if all(any(REMOVE.fullmatch(finding.rule) for finding in found) for found in own):
        return True
    if all(own) and any(finding.kind is Kind.UNUSED for finding in findings):
        runs = walk(old, lambda node: "function" in node.kind() or node.kind() in ("method_definition", "lambda"))
        effects = [callee(node) for node in runs if node.kind() in CALLS]
        dropped = Counter(map(callee, change.old_nodes)) - Counter(map(callee, change.new_nodes))
        return not any(name in dropped for name in effects)
    return False


def _is_import(node: SgNode) -> bool:
    return node.kind() in ("import_statement", "import_from_statement")


def _imports(change: Change, wanted: Counter[str]) -> bool:
    """Whether the fix imports one of these names."""
    return bool(change.fresh(lambda node: node.text() in wanted and any(map(_is_import, node.ancestors()))))


def _drops_import(change: Change, old: Nodes, findings: list[Finding]) -> bool:
    """An import whose names the file never used is there for its effect, or for other files."""
    dropped = list(filter(_is_import, old))
    if not dropped or sum(map(_is_import, change.new_nodes)) >= sum(map(_is_import, change.old_nodes)):
        return False
    if findings and all(finding.kind in (Kind.UNUSED_IMPORT, Kind.UNUSED, Kind.LINT) for finding in findings):
        return False
    rest = "\n".join(node.text() for node in change.before.named_children() if not _is_import(node))
    used = set(re.findall(r"\w+", rest))
    return any(used.isdisjoint(part.text() for part in walk([node]) if part.kind() == "identifier") for node in dropped)


def _statements(nodes: Nodes) -> int:
    return sum(bool(STATEMENTS.fullmatch(node.kind())) for node in walk(nodes, is_typing))


def _calls(nodes: Nodes) -> int:
    return sum(node.kind() in CALLS for node in walk(nodes))


def _is_operator(new: Nodes, old: Nodes) -> bool:
    """Whether syntax took over the name's job, as `key in table` does for `table.has_key(key)`."""

    def operators(nodes: Nodes) -> int:
        return sum(bool(re.search("operator|binary|subscript", node.kind())) for node in walk(nodes))

    return operators(new) > operators(old)


def _in_broken_code(change: Change) -> str | None:
    """Its tree cannot be trusted, so words are counted."""

    def words(nodes: Nodes, all_nodes: list[SgNode]) -> Counter[str]:
        found = Counter(word for node in nodes for word in re.findall(r"\w+", node.text()))
        comments = (node for node in all_nodes if node.kind() == "comment")
        return found - Counter(word for node in comments for word in re.findall(r"\w+", node.text()))

    before, after = words(change.old, change.old_nodes), words(change.new, change.new_nodes)
    lost, gained = before - after, after - before
    gained.pop("pass", None)
    return DELETES if lost.total() > min(gained.total() + 1, 2 * len(change.findings) + 1) else None
