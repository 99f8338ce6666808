"""Deleting unused code: when it is too early, and how to leave the lines around it tidy."""

import re

from ast_grep_py import SgNode

from clinic.code import syntax
from clinic.fixers import tree
from clinic.fixers.lines import line_start
from clinic.fixers.protocol import Context
from clinic.fixers.typescript.outline import Statement
from clinic.records import Doubt, Edit, Finding, Kind

# A name that is misspelt, or a statement that is lost, makes what it was meant to use look unused.
UNSETTLED = (Kind.NAME, Kind.MEMBER, Kind.SYNTAX)
NEXT_LINE = re.compile(r"@ts-(ignore|expect-error)|-next-line|(biome|prettier|deno-lint)-ignore")


def too_early(context: Context, finding: Finding) -> Doubt | None:
    if context.in_progress:
        return Doubt("The next edit may use it.")
    if any(other.kind in UNSETTLED for other in context.findings.get(finding.path, ())):
        return Doubt("It may be what an unresolved name in this file was meant to use.")
    return None


def without_statement(path: str, code: str, node: SgNode, *, with_gap: bool = False) -> Edit:
    """Delete a statement, its line where nothing else is on it, and a blank line that would be one too many."""
    first, last = syntax.span(node)
    line = line_start(code, first)
    rest = re.compile(r"[ \t]*(\n|\Z)?").match(code, last)
    assert rest
    if rest[1] is None:
        return Edit(path, first, rest.end(), "")
    if code[line:first].strip():
        return Edit(path, len(code[:first].rstrip(" \t")), last, "")
    spaced = with_gap or not line or code[line - 2 : line] == "\n\n"
    return Edit(path, line, rest.end() + (spaced and code.startswith("\n", rest.end())), "")


def has_directive(statement: SgNode) -> bool:
    """Whether the comment above it speaks to a tool about the next line."""
    before = statement.prev()
    return bool(before and before.kind() == "comment" and NEXT_LINE.search(before.text()))


def without_items(path: str, code: str, items: list[SgNode], gone: list[SgNode]) -> list[Edit]:
    """Delete some items of a list, but not all, with their commas. Comments stay."""
    last_kept = max(tree.start(item) for item in items if item not in gone)
    edits = []
    for item in gone:
        first, last = syntax.span(item)
        after, before = item.next(), item.prev()
        comma = after if after and after.kind() == "," else None
        line = line_start(code, first)
        rest = re.compile(r"[ \t]*(\n)?").match(code, tree.end(comma) if comma else last)
        assert rest
        if rest[1] and not code[line:first].strip():
            edits.append(Edit(path, line, rest.end(), ""))
        elif first > last_kept and before and before.kind() == ",":
            edits.append(Edit(path, tree.start(before), last, ""))
        else:
            edits.append(Edit(path, first, rest.start(1) if rest[1] else rest.end(), ""))
    return edits


def without_bindings(path: str, code: str, statement: Statement, gone: list[SgNode]) -> list[Edit]:
    braces, items = statement.braces, syntax.parts(statement.braces)
    inner = [node for node in gone if node in items]
    outer = [node for node in gone if node not in items]
    if braces and inner and len(inner) == len(items):
        inner, outer = [], [braces]
    clause = syntax.parts(statement.node.find(kind="import_clause"))
    lists = ((items, inner), (clause, outer))
    return [edit for whole, some in lists if some for edit in without_items(path, code, whole, some)]
