"""Corrects misspelt names, members, keys and imported names."""

import re
from collections.abc import Iterable

from ast_grep_py import SgNode

from clinic.code import syntax
from clinic.fixers import navigation, tree
from clinic.fixers.protocol import Context
from clinic.fixers.spelling import MOST_SHOWN, Gap, Near, ranked, sole
from clinic.fixers.typescript import grammar, scopes
from clinic.fixers.typescript.modules import modules_of
from clinic.fixers.typescript.usage import Usage, usage_of, usages
from clinic.records import Doubt, Edit, Finding, Fix, Kind

SUGGESTION = re.compile(r"Did you mean (?:to write )?'([\w$#]+)'\?")
GLOBALS = re.findall(
    r"\w+",
    """undefined null true false this console window document process Promise Object Array String Number Boolean Symbol
    Error TypeError Math JSON Date RegExp Infinity Record Partial string number boolean unknown never void parseInt
    parseFloat setTimeout clearTimeout setInterval clearInterval arguments globalThis""",
)
KEYWORDS = re.findall(r"\w+", "async await class const export function import interface return throw typeof yield")
REASONS = {
    Gap.SLIP: "one slip of the fingers from `{}`, and from nothing else",
    Gap.STYLE: "`{}` is the same words in another case",
    Gap.LETTER: "`{}` is one letter away",
    Gap.VARIANT: "`{}` is one letter away",
}


def misspelt_name(context: Context, finding: Finding) -> Fix | Doubt | None:
    usage = usage_of(context, finding)
    if not usage:
        return None
    path, node = finding.path, tree.node_of(context, finding)
    seen = scopes.visible(node)
    local = {name: one for name, one in seen.items() if _could_be_meant(one, node)}
    nears = ranked(usage.name, [*local, *(name for name in _suggested(finding) if name not in seen)])
    if not nears and node.kind() != "shorthand_property_identifier":
        nears = ranked(usage.name, GLOBALS)
    if not nears:
        return None
    idle = {near.name for near in nears if near.name in local and _is_idle(local[near.name])}
    # Of equally close names, one that nothing uses was meant to be used here.
    nears = [near for near in nears if near.gap == nears[0].gap and near.name in idle] or nears
    name = sole(nears, Gap.LETTER if nears[0].name in idle and len(usage.name) > 4 else Gap.STYLE)
    if not name or context.in_progress or not _is_typo(context, usage, nears[0], idle=name in idle):
        return _doubt(usage.name, nears)
    reason = REASONS[nears[0].gap].format(name) + ", which nothing else uses" * (name in idle and nears[0].gap > 0)
    return Fix((finding,), (tree.replace(path, node, name),), "misspelt-name", reason)


def misspelt_keyword(context: Context, finding: Finding) -> Fix | None:
    if finding.rule not in ("TS1434", "TS1435"):
        return None
    written = context.snapshot.text(finding.path)[finding.start : finding.end]
    if not (name := sole(ranked(written, KEYWORDS))) or _is_a_real_name(context, written):
        return None
    edit = Edit(finding.path, finding.start, finding.end, name)
    return Fix((finding,), (edit,), "misspelt-keyword", REASONS[Gap.SLIP].format(name))


def _could_be_meant(declared: scopes.Declaration, node: SgNode) -> bool:
    """Not a variable whose own value is still being worked out."""
    owner, offset = declared.owner, tree.start(node)
    unready = owner.kind() == "variable_declarator" and offset < tree.end(owner)
    deferred = tree.above(node, *grammar.FUNCTIONS) != tree.above(owner, *grammar.FUNCTIONS)
    return declared.serves(as_type=node.kind() == "type_identifier") and (deferred or not unready)


def _is_idle(declared: scopes.Declaration) -> bool:
    return not declared.is_exported and not declared.uses


def _is_typo(context: Context, usage: Usage, near: Near, *, idle: bool) -> bool:
    written = usage.name
    if near.gap is Gap.STYLE and (written[0] != near.name[0] or written.isupper() != near.name.isupper()):
        return idle and not usage.looks_local  # `user` beside `User` is a value of that type.
    if near.gap is Gap.LETTER and (written[0] != near.name[0] or _is_a_real_name(context, written)):
        return False
    return idle or (len(usage.nodes) <= 2 and not _is_a_real_name(context, written))


def _is_a_real_name(context: Context, written: str) -> bool:
    """Whether the project declares something by it, so that it is no typo."""
    word = re.escape(written)
    keyword = rf"\b(?:const|let|var|function|class|interface|type|enum|get)\s+{word}(?![\w$])"
    member = (
        rf"(?m:^)[ \t]*(?:(?:public|private|protected|readonly|static|async) )*{word}(?:\?:|\(.*\)(?::.*)? \{{|:.*;)"
    )
    return bool(modules_of(context).containing(written, f"{keyword}|{member}"))


def misspelt_member(context: Context, finding: Finding) -> Fix | Doubt | None:
    attribute = finding.rule in ("TS2322", "TS2769") and _suggested(finding)
    if finding.kind not in (Kind.MEMBER, Kind.KEYWORD, Kind.EXPORT) and not attribute:
        return None
    node = tree.node_of(context, finding)
    written = node.text()
    if "identifier" not in node.kind() or syntax.parent_kind(node) == "import_clause" or len(written) < 3:
        return None
    if attribute and syntax.parent_kind(node) != "jsx_attribute":
        return None
    nears = ranked(written, {*_members(context, finding, node), *_suggested(finding)})
    if not nears:
        return None
    # Nobody is about to add a member to a library's type, so a wider gap will do there.
    closed = any(place.path not in context.snapshot.files for place in finding.related if place.rule == "TS2728")
    closed = closed and nears[0].name in _suggested(finding) and nears[0].name[:3] == written[:3] and len(written) > 4
    closed = closed and _fits_the_use(context, finding, node, nears[0].name)
    name = sole(nears, Gap.VARIANT if closed else Gap.STYLE)
    changes_kind = name and nears[0].gap is Gap.STYLE and written[0] != name[0] and finding.kind is Kind.EXPORT
    if not name or changes_kind or (not closed and (context.in_progress or _is_a_real_name(context, written))):
        return _doubt(written, nears)
    findings, edits = _renamed(context, finding, node, name)
    # Of an object's or an element's unknown keys, the compiler reports only the first.
    hidden = frozenset([finding.kind] if attribute or finding.kind is Kind.KEYWORD else [])
    return Fix(findings, tuple(edits), "misspelt-member", REASONS[nears[0].gap].format(name), uncovers=hidden)


def _fits_the_use(context: Context, finding: Finding, node: SgNode, name: str) -> bool:
    """`getDays()` is not `getDay()`, and a `value` that is only read is not the method `values`."""
    access, navigator = tree.holder(node, "property", "member_expression"), context.navigator(finding.path)
    if not access or not navigator:
        return True
    if tree.holder(access, "function", "call_expression"):
        return node.text() != f"{name}s"
    symbols = navigator.completions(context.snapshot, finding.path, finding.start)
    return node.text() + "s" != name or not any(one.name == name and one.kind == "method" for one in symbols)


def unreported_slip(context: Context, finding: Finding) -> Fix | None:
    """A type with an index signature takes any member, so a slip shows only as an error in the call around it."""
    if finding.kind is not Kind.TYPE or finding.source != "tsc" or context.in_progress:
        return None
    path, node = finding.path, tree.node_of(context, finding)
    callees = (outer.field("function") for outer in (node, *node.ancestors()) if outer.kind() == "call_expression")
    for member in filter(None, (access.field("property") for access in (node, *callees) if access)):
        written = member.text()
        if context.snapshot.text(path).count(written) == 1 and _is_only_here(context, path, written):
            known = navigation.completions(context, path, tree.start(member))
            if written not in known and (name := sole(ranked(written, known))):
                edit = tree.replace(path, member, name)
                return Fix((finding,), (edit,), "unreported-slip", REASONS[Gap.SLIP].format(name))
    return None


def _is_only_here(context: Context, path: str, written: str) -> bool:
    return modules_of(context).containing(written, rf"{re.escape(written)}(?![\w$])") == [path]


def _members(context: Context, finding: Finding, node: SgNode) -> Iterable[str]:
    modules, path = modules_of(context), finding.path
    statement = tree.above(node, "import_statement", "export_statement")
    specifier = tree.text(statement, "source")[1:-1]
    if specifier and (module := modules.resolve(path, specifier)):
        return modules.exported(module)
    return navigation.completions(context, path, finding.start)


def _renamed(context: Context, finding: Finding, node: SgNode, name: str) -> tuple[tuple[Finding, ...], list[Edit]]:
    """A shorthand is two names, of which only the one that was looked up is known to be wrong."""
    path, written = finding.path, node.text()
    declared = scopes.declared_at(node)
    if declared:
        waiting = usages(context, path).get(name)
        taken = sum(one.name in (name, written) for one in scopes.declarations(node)) > 1
        # As a shorthand or an export, the name is also seen from outside.
        plain = not any(
            "shorthand" in use.kind() or syntax.parent_kind(use) == "export_specifier" for use in declared.uses
        )
        if plain and not taken:
            edits = [tree.replace(path, use, name) for use in (node, *declared.uses)]
            return (finding, *(waiting.findings if waiting else ())), edits
        name = f"{name} as {written}" if declared.owner.kind() == "import_specifier" else f"{name}: {written}"
    elif node.kind() == "shorthand_property_identifier":
        name = f"{name}: {written}"
    elif (item := tree.holder(node, "name", "export_specifier")) and not item.field("alias"):
        name = name if _is_only_here(context, path, written) else f"{name} as {written}"
    return (finding,), [tree.replace(path, node, name)]


def _suggested(finding: Finding) -> list[str]:
    return SUGGESTION.findall(finding.message)


def _doubt(written: str, nears: list[Near]) -> Doubt:
    return Doubt(
        f"`{written}` resembles another name, but not enough to be sure.", tuple(n.name for n in nears[:MOST_SHOWN])
    )
