"""An unused local variable. Its value is still computed, unless that can have no effect."""

import re
from collections.abc import Iterator

from ast_grep_py import SgNode

from clinic.code import syntax
from clinic.fixers import spelling, tree
from clinic.fixers.protocol import Context
from clinic.fixers.python import scopes
from clinic.fixers.python.modules import TEST, modules_for
from clinic.fixers.python.removal import not_yet, without_statement
from clinic.fixers.spelling import Gap
from clinic.records import Doubt, Edit, Finding, Fix, Kind

INERT_KINDS = """identifier string string_start string_content string_end escape_sequence concatenated_string integer
    float true false none list tuple dictionary pair unary_operator parenthesized_expression expression_list"""
INERT = frozenset(INERT_KINDS.split())
# Objects that stop working once nothing refers to them.
HELD = re.compile(
    r"(?i)task|future|temp|tmp|open|lock|guard|timer|handle|ref\b|connect|subscri|listen|watch|keep|hold"
    r"|spawn|sock|serve|session|pipe|pool|window|widget|anim|acquire"
)
INSPECTS = re.compile(r"\b(eval|exec|vars|_getframe|currentframe|stack|breakpoint|set_trace)\(")
READS_FRAMES = ("f_locals", "getargvalues", "capture_locals")
# Calls that are made for their result alone.
PURE = re.compile(
    r"sorted|reversed|len|abs|round|min|max|sum|str|repr"
    r"|[lr]?strip|lower|upper|title|casefold|r?split|splitlines|format|removeprefix|removesuffix"
)


def unused_local(context: Context, finding: Finding) -> Fix | Doubt | None:
    if finding.kind is not Kind.UNUSED:
        return None
    if doubt := not_yet(context, finding):
        return Doubt(doubt.note, manual=doubt.manual or finding.safe)
    path, text, name = finding.path, context.snapshot.text(finding.path), tree.node_of(context, finding)
    parent, function = name.parent(), tree.above(name, "function_definition")
    if not parent or not function or finding.safe:
        return None
    if doubt := next(_doubts(name, function), None):
        return doubt
    if _frames_are_read(context, path):
        return Doubt("The project reads the variables of running functions, and may expect this one.")
    statement, value = parent.parent(), parent.field("right")
    if parent.kind() == "as_pattern_target" and statement and (manager := statement.child(0)):
        edit = Edit(path, tree.end(manager), finding.end, "")
        return Fix((finding,), (edit,), "unused-local", "nothing reads it, and the `with` stays")
    if parent.kind() != "assignment" or not value or not statement or statement.kind() != "expression_statement":
        return None
    if all(node.kind() in INERT for node in value.find_all(regex="") if node.is_named()):
        edit = without_statement(path, text, statement)
        return Fix((finding,), (edit,), "unused-local", "nothing reads it, and its value has no effect")
    call = value.named_children()[0] if value.kind() == "await" else value
    callee = tree.text(call, "function").rpartition(".")[2]
    if call.kind() != "call" or not callee.islower() or HELD.search(f"{name.text()} {callee}"):
        return Doubt("Its value may have an effect, or may need to be kept alive.")
    returned = {part.text() for node in function.find_all(kind="return_statement") for part in syntax.parts(node)}
    given = {part.text() for part in syntax.parts(call.field("arguments")) if part.kind() == "identifier"}
    if PURE.fullmatch(callee) or given & returned:
        return Doubt("Its value was probably meant to be used, perhaps in place of what it is made from.")
    edit = Edit(path, finding.start, tree.start(value), "")
    return Fix((finding,), (edit,), "unused-local", "nothing reads it; the call stays")


def _frames_are_read(context: Context, path: str) -> bool:
    """By the file itself or, for a test, by any code that it may be testing."""
    search = modules_for(context, path).search
    readers = {source.path for word in READS_FRAMES for source in search.holding(word)}
    return path in readers or bool(readers and TEST.search(path))


def _doubts(name: SgNode, function: SgNode) -> Iterator[Doubt]:
    """An unused variable is often the sign of another fault, which removing it would hide."""
    word, body = name.text(), function.text()
    if any(
        one.binder and one.scope != function and tree.holds(one.scope, function) for one in scopes.mentions(word, name)
    ):
        yield Doubt("An outer scope has this name too, so `global`, `nonlocal` or `self.` may be missing.")
    holder = tree.above(function, "class_definition")
    if holder and re.search(rf"\bself\._?{word}\b", holder.text()):
        yield Doubt("The class has a member of this name.", (f"self.{word}",))
    nears = [near.name for near in spelling.ranked(word, re.findall(r"\w+", body)) if near.gap <= Gap.LETTER]
    if nears := [near for near in nears if scopes.bindings(near, name)]:
        yield Doubt("It may be a misspelling of another variable.", tuple(nears))
    prose = " ".join(node.text() for kind in ("string", "comment") for node in function.find_all(kind=kind))
    if re.search(rf"([{{@$]|[-+*/~<>] ?){word}\b|\b{word}([.(\[)]| ?[-+*/~<>])", prose) or INSPECTS.search(body):
        yield Doubt("A string, or code in a comment, may be meant to use it.")
    gives = tree.text(function, "return_type") not in ("", "None") or "test" not in tree.text(function, "name")
    block = function.field("body")
    is_last = block and tree.holds(block.named_children()[-1], name)
    if is_last and gives and not function.find(kind="return_statement"):
        yield Doubt("It is the last thing that the function computes.", (f"return {word}",))
