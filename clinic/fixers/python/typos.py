"""Misspelt members, keyword arguments and statement keywords."""

import keyword
import re

from clinic.code.search import WORD
from clinic.fixers import navigation, spelling, tree
from clinic.fixers.protocol import Context
from clinic.fixers.python.modules import Modules, modules_for
from clinic.fixers.python.owners import vocabulary
from clinic.fixers.spelling import MOST_SHOWN, Gap
from clinic.records import Doubt, Edit, Finding, Fix, Kind

LONG_WORD = 5
GIVES = rf"""\b(def|class|as|for) +{WORD}\b|^\s*([\w.]+\.)?{WORD} *(:|=[^=])|["']{WORD}["']"""


def is_coined(modules: Modules, name: str, *, imports: bool = True) -> bool:
    """Whether nothing in the project is given this name. One that is may be meant, and merely out of reach."""
    search = modules.search
    if search.has(name, GIVES) or (imports and search.has(name, rf"\bimport +{WORD}\b")):
        return False
    parameter = rf"def \w+\(([^)]*,)?[\s*]*{name}\b"
    return not any(re.search(parameter, source.text) for source in search.holding(name))


def is_slip(modules: Modules, name: str, near: spelling.Near) -> bool:
    """A wrong or extra letter counts only in the middle of a long word, and where it makes one that nobody uses."""
    if near.gap is not Gap.LETTER:
        return near.gap < Gap.LETTER
    pairs = zip(spelling.words(name), spelling.words(near.name), strict=False)
    wrong, right = next((pair for pair in pairs if pair[0] != pair[1]), ("", ""))
    if len(right) < LONG_WORD or (wrong[0], wrong[-1]) != (right[0], right[-1]):
        return False
    return not any(wrong in source.text.replace(name, "") for source in modules.search.sources if wrong in source.text)


def member(context: Context, finding: Finding) -> Fix | Doubt | None:
    name = context.snapshot.text(finding.path)[finding.start : finding.end].rpartition(".")[2].strip()
    if finding.kind is not Kind.MEMBER or not name.isidentifier() or f"`{name}`" not in finding.message:
        return None
    start = finding.end - len(name)
    if not is_coined(modules_for(context, finding.path), name):
        return unsure(name, spelling.ranked(name, re.findall(r"Did you mean `(\w+)`", finding.message)))
    nears = spelling.ranked(name, _offered(context, finding, start, name))
    return respelt(context, finding, start, name, nears, "member-spelling")


def keyword_argument(context: Context, finding: Finding) -> Fix | Doubt | None:
    if finding.kind is not Kind.KEYWORD:
        return None
    node = tree.node_of(context, finding)
    arguments = tree.above(node, "argument_list")
    if not arguments or not tree.holder(node, "name", "keyword_argument"):
        return None
    passed = {tree.text(argument, "name") for argument in arguments.children()}
    offered = {name[:-1] for name in _offered(context, finding, finding.start, node.text()) if name.endswith("=")}
    nears = spelling.ranked(node.text(), offered - passed)
    return respelt(context, finding, finding.start, node.text(), nears, "argument-spelling")


def statement_keyword(context: Context, finding: Finding) -> Fix | Doubt | None:
    """`retrun x` or `improt os`: two words in a row are never valid unless one is a keyword."""
    found = re.match(r"([ \t]*)([a-z]+) +(\w+)", finding.code) if finding.kind is Kind.SYNTAX else None
    if not found or keyword.iskeyword(found[2]) or keyword.iskeyword(found[3]):
        return None
    start = finding.start - finding.col + 1 + len(found[1])
    nears = spelling.ranked(found[2], keyword.kwlist)
    return respelt(context, finding, start, found[2], nears, "keyword-spelling") if spelling.sole(nears) else None


def respelt(
    context: Context, finding: Finding, start: int, name: str, nears: list[spelling.Near], by: str
) -> Fix | Doubt | None:
    meant = spelling.sole(nears, Gap.LETTER)
    if not meant or context.in_progress or not is_slip(modules_for(context, finding.path), name, nears[0]):
        return unsure(name, nears)
    edit = Edit(finding.path, start, start + len(name), meant)
    hidden = frozenset({Kind.TYPE} if nears[0].gap is Gap.SLIP else ())
    return Fix((finding,), (edit,), by, f"one slip from `{meant}`, and nothing else is as close", uncovers=hidden)


def unsure(name: str, nears: list[spelling.Near]) -> Doubt | None:
    names = tuple(near.name for near in nears[:MOST_SHOWN])
    return Doubt(f"`{name}` may be a typo, or something that is still to be written.", names) if names else None


def _offered(context: Context, finding: Finding, start: int, name: str) -> list[str]:
    """What could stand in place of the name that a finding is about, unless none of it can resemble the name."""
    words = vocabulary(modules_for(context, finding.path), finding.path, finding.message)
    if words is not None and not spelling.ranked(name, words):
        return []
    return navigation.completions(context, finding.path, start)
