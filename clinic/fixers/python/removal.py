"""Deleting unused code: when it is too early, and how to leave the lines around it tidy."""

import re
from collections.abc import Sequence

from ast_grep_py import SgNode

from clinic.code import syntax
from clinic.fixers import tree
from clinic.fixers.lines import line_end, line_start
from clinic.fixers.protocol import Context
from clinic.fixers.python.outline import Import, outline
from clinic.records import Doubt, Edit, Finding, Kind


def not_yet(context: Context, finding: Finding) -> Doubt | None:
    if context.in_progress:
        return Doubt("The next edit may use it.", manual=True)
    if any(f.kind in (Kind.NAME, Kind.SYNTAX) and not f.quiet for f in context.findings[finding.path]):
        return Doubt("It may only look unused, as the file has an undefined name or a syntax error.")
    if any(f.rule == "unbound-name" for f in context.findings[finding.path]) and "`typing." not in finding.message:
        return Doubt("It may only look unused, as a variable in this file lacks an assignment on some path.")
    return None


def without_statement(path: str, text: str, statement: SgNode) -> Edit:
    """A comment on its line stays, unless it speaks to a tool."""
    start, end = syntax.span(statement)
    first, last = line_start(text, start), line_end(text, end)
    block = statement.parent()
    alone = block is not None and block.kind() == "block" and _statements(block) == [statement]
    if alone or text[first:start].strip():
        return Edit(path, start, end, "pass")
    if not re.fullmatch(r"[ \t;]*(# *(type|pyright|ty|pyrefly|noqa|pylint)\b.*)?", text[end:last]):
        return Edit(path, start, last - len(text[end:last].lstrip(" \t;")), "")
    last = min(last + 1, len(text))
    above = first - len(text[:first].rstrip("\n")) - 1
    below = len(text) - last - len(text[last:].lstrip("\n"))
    opens = not first or (block is not None and block.kind() == "block" and _statements(block)[0] == statement)
    return Edit(path, first, last + (below if opens else min(above, below)), "")


def _statements(block: SgNode) -> list[SgNode]:
    return [node for node in block.named_children() if node.kind() != "comment"]


def without_items(context: Context, path: str, going: Sequence[Import]) -> tuple[Edit, ...]:
    """Take names out of one import statement."""
    source = context.snapshot.source(path)
    text, statement = source.text, going[0].statement
    names = [one for one in outline(source).imports if one.statement == statement]
    if len(going) == len(names):
        return (without_statement(path, text, syntax.node_at(tree.root_of(context, path), *statement)),)
    edits, last_kept = [], max(n for n, one in enumerate(names) if one not in going)
    for n, one in ((n, one) for n, one in enumerate(names) if one in going):
        first, last = line_start(text, one.span[0]), line_end(text, one.span[1])
        if text[statement[1] - 1] == ")" and text[first:last].partition("#")[0].strip(" \t,") == one.item:
            edits.append(Edit(path, first, last + 1, ""))
        elif n < last_kept:
            comma = re.compile(r"\s*,[ \t]*").match(text, one.span[1])
            edits.append(Edit(path, one.span[0], comma.end() if comma else one.span[1], ""))
        else:
            between = text[names[n - 1].span[1] : one.span[0]]
            edits.append(Edit(path, one.span[0] - (0 if "#" in between else len(between)), one.span[1], ""))
    return tuple(edits)
