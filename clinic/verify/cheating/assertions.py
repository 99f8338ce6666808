"""A test's assertions are the specification. A fix may mend a name or a type in one, and nothing that it claims."""

import re
from collections import Counter

from ast_grep_py import SgNode

from clinic.code.syntax import parent_kind
from clinic.records import Kind
from clinic.rulebook.layout import squeezed
from clinic.verify.cheating.change import Change, callee, field, walk

ASSERTING = re.compile(r"(expect\w*|assert\w*|(self|t)\.(assert|fail)\w*|pytest\.(raises|warns)|.*\.assert_\w+)\b")
SKIPPING = re.compile(
    r"(pytest\.(mark\.)?|unittest\.|self\.)(skip\w*|xfail|importorskip|expectedFailure)|(it|test|describe)\.(skip\w*|only|todo|fails)"
)
CLAIMS = re.compile(
    r"\b(?:not|or|and|in|is|if|True|False|None|true|false|null|undefined|to[A-Z]\w*|assert\w+)\b|[=!]==?|[<>]=?|\|\||&&|!|\b\d[\d.]*"
)


def altered(change: Change) -> str | None:
    if change.fresh(_skips):
        return "skips a test"
    if Kind.SYNTAX in change.kinds:
        return None
    if Kind.LINT not in change.kinds and sum(map(_is_test, change.new_nodes)) < sum(map(_is_test, change.old_nodes)):
        return "skips a test"
    now = [node for node in change.new_nodes if _is_assertion(node)]
    kept = Counter(_plain(node) for node in now)
    gone = []
    for node in filter(_is_assertion, change.old_nodes):
        kept[_plain(node)] -= 1
        if kept[_plain(node)] < 0:
            gone.append(node)
    rewritten = [node for node in now if kept[_plain(node)] > 0]
    if len(rewritten) < len(gone) or not all(any(_same_claim(change, old, new) for new in rewritten) for old in gone):
        return "changes an assertion"
    return None


def _skips(node: SgNode) -> bool:
    return bool(SKIPPING.fullmatch(node.text())) or callee(node) in ("xit", "xtest", "xdescribe")


def _is_test(node: SgNode) -> bool:
    return node.kind() == "function_definition" and field(node, "name").startswith("test")


def _is_assertion(node: SgNode) -> bool:
    outermost = parent_kind(node) not in ("member_expression", "attribute")
    return node.kind() == "assert_statement" or (outermost and bool(ASSERTING.match(callee(node))))


def _plain(node: SgNode) -> str:
    return squeezed(node.text())


def _same_claim(change: Change, old: SgNode, new: SgNode) -> bool:
    findings = change.findings_in(old)
    if not findings:
        return False
    if all(finding.kind is Kind.LINT for finding in findings):  # `== True` and `assertEqual` may be what is wrong.
        return not _values(old) - _values(new)
    misspelt = {change.subject(f).rpartition(".")[2] for f in findings if f.kind in (Kind.NAME, Kind.MEMBER)}
    lost, gained = _claims(old) - _claims(new), _claims(new) - _claims(old)
    words = Counter(re.findall(r"\w+", old.text())) - Counter(re.findall(r"\w+", new.text()))
    at_fault = {word for f in findings for word in re.findall(r"\w+", change.subject(f))}
    renamed = lost.keys() <= misspelt and gained.total() <= max(lost.total(), len(misspelt))
    # An argument that was missing may be a number.
    supplied = (
        not lost and all(claim[0].isdigit() for claim in gained) and old.text().count(",") < new.text().count(",")
    )
    weakened = {"or", "||", "not", "!", "if"} & gained.keys()
    return bool(renamed or supplied) and not weakened and words.keys() <= at_fault and not _values(old) - _values(new)


def _claims(node: SgNode) -> Counter[str]:
    return Counter(CLAIMS.findall(node.text()))


def _values(node: SgNode) -> Counter[str]:
    """Its literals, whether or not they are in quotes."""
    kinds = ("string_content", "string_fragment", "integer", "float", "number")
    return Counter(part.text() for part in walk([node]) if part.kind() in kinds)
