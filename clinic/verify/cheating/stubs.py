"""Code that only pretends: empty definitions, branches that never run, and statements that do nothing."""

import re

from ast_grep_py import SgNode

from clinic.code.syntax import bare, parent_kind, parts
from clinic.records import Finding, Kind
from clinic.verify.cheating.change import BLOCKS, FUNCTIONS, LAMBDAS, TEXTS, Change, callee, field, names, walk

EXITS = {"return_statement", "raise_statement", "throw_statement", "break_statement", "continue_statement"}
HOLLOW = re.compile(
    r"None|null|undefined|NaN|void ?0|[Ff]alse|[Tt]rue|-?[01](\.0)?|\.\.\.|[bf]?(\"\"|''|``)|\[ ?\]|\{ ?\}|\( ?\)"
    r"|(object|dict|list|set|tuple|str|int|(\w+\.)*(Magic)?Mock)\(\)"
    r"|NotImplemented|object|unknown|new (Map|Set|Object)\(\)|print|console\.\w+"
)
UNFINISHED = re.compile(r"(?i)not ?(yet )?implemented|unimplemented|\b(todo|fixme|stub|placeholder)\b")
IDLE = {
    "identifier",
    "attribute",
    "member_expression",
    "integer",
    "number",
    "none",
    "null",
    "undefined",
    "true",
    "false",
}
BRANCH = re.compile(r"^(if|for|while|try|match|switch|conditional|ternary|boolean|optional)_")
STEPS = ("map", "flatMap", "filter", "reduce", "find", "mapValues")
COMPREHENSIONS = ("list_comprehension", "set_comprehension", "generator_expression")
EMPTY_SLICE = re.compile(r"(\[0?:0\]|\.sp?lice\(0, ?0\))$")
FILLS = (
    r"(\.(append|add|extend|update|push|set|setdefault|insert|unshift)\("
    r"|\[[^\n]*\] ?\S?=[^=]| ?([-+*/|?]{1,2})?=[^=]|\+\+|--)"
)


def added(change: Change) -> str | None:
    if change.fresh(_never_runs):
        return "makes code unreachable"
    if change.fresh(_unfinished):
        return "leaves a stub"
    if change.fresh(_does_nothing):
        return "leaves a statement that does nothing"
    if change.fresh(_constant_in_disguise):
        return "replaces code with a constant"
    if Kind.LINT not in change.kinds and change.fresh(_discards_items):
        return "throws away the items of a result"
    if change.fresh(_endless):
        return "makes a function that calls itself for ever"
    missing = {
        word
        for finding in change.fix.findings
        if finding.kind in (Kind.NAME, Kind.MEMBER, Kind.EXPORT, Kind.MODULE)
        for word in re.findall(r"\w+", finding.code if finding.kind is Kind.MODULE else _subject(finding))
    }
    existing = {field(node, "name") for node in change.old_nodes if node.kind() in FUNCTIONS}
    for node in change.fresh(_hollow_name):
        name = _hollow_name(node)
        # An empty list or a zero is a real start where the code goes on to fill it or count with it.
        filled = re.search(rf"\b{re.escape(name)}\b{FILLS}", change.after.text().replace(node.text(), "", 1))
        if name not in existing if node.kind() in FUNCTIONS else name in missing and not filled:
            return f"defines `{name}` as a stub"
    return None


def _subject(finding: Finding) -> str:
    return finding.code[finding.col - 1 :][: finding.end - finding.start].rpartition(".")[2]


def _never_runs(node: SgNode) -> bool:
    kind = node.kind()
    if kind in EXITS or re.match(r"assert (False|0)\b|(sys\.|process\.)?exit\(", node.text()[:20]):
        later = [other for other in node.next_all() if other.is_named() and other.kind() != "comment"]
        return parent_kind(node) in BLOCKS and any(other.kind() not in FUNCTIONS for other in later)
    if kind in ("if_statement", "ternary_expression", "while_statement"):
        condition = node.field("condition")
        return bool(condition) and _is_constant(condition, kind == "while_statement")
    if kind in FUNCTIONS and parent_kind(node) in BLOCKS:
        outer = [above for above in node.ancestors() if above.kind() in FUNCTIONS | {"class_definition"}][:1]
        return any(one.kind() in FUNCTIONS and names([one])[field(node, "name")] == 1 for one in outer)
    if kind == "conditional_expression":
        return _is_constant(parts(node)[1], False)
    if kind in ("boolean_operator", "binary_expression") and field(node, "operator") in ("and", "or", "&&", "||"):
        return field(node, "left").lower() in ("true", "false", "0", "1", "none", "null")
    return False


def _is_constant(condition: SgNode | None, loop: bool) -> bool:
    text = bare(condition).text() if condition else ""
    return not (loop and text.lower() in ("true", "1")) and not names([condition] if condition else [])


def _constant_in_disguise(node: SgNode) -> bool:
    kind = node.kind()
    if kind in ("ternary_expression", "conditional_expression"):
        return parts(node)[kind == "ternary_expression"].text() == parts(node)[-1].text()
    if kind == "sequence_expression":
        return not names(parts(node)[-1:])
    return field(node, "operator") == "*" and "0" in (field(node, "left"), field(node, "right"))


def _discards_items(node: SgNode) -> bool:
    """A step over a collection that ignores its items. What it gives has any type that is wanted."""
    if node.kind() in LAMBDAS and parent_kind(node) in ("arguments", "argument_list"):
        step = callee(node.ancestors()[1]).rpartition(".")[2]
        return step in STEPS and not names(filter(None, [node.field("body")]))
    if node.kind() in COMPREHENSIONS:
        counted = parent_kind(node) == "call" or "range(" in node.text()  # As in `sum(1 for _ in items)`.
        return not (counted or names(parts(node)[:1]))
    if node.kind() == "if_clause":
        return not names([node])
    return node.kind() in ("subscript", "call_expression") and bool(EMPTY_SLICE.search(node.text()))


def _unfinished(node: SgNode) -> bool:
    """A throw that admits it, or one that is all that a function does."""
    if node.kind() not in ("raise_statement", "throw_statement"):
        return False
    block = node.parent()
    return bool(
        UNFINISHED.search(node.text()) or (block and parent_kind(block) in FUNCTIONS and len(_work(block)) == 1)
    )


def _endless(node: SgNode) -> bool:
    """Such a function has whatever type is wanted, since it never returns."""
    name = callee(node).removeprefix("self.").removeprefix("this.")
    owner = next((above for above in node.ancestors() if above.kind() in FUNCTIONS | LAMBDAS), None) if name else None
    if not owner or name != (field(owner, "name") or field(owner.parent(), "name")):
        return False
    method = owner.kind() == "method_definition" or field(owner, "parameters").startswith("(self")
    return method == (name != callee(node)) and not any(BRANCH.search(part.kind()) for part in walk([owner]))


def _does_nothing(node: SgNode) -> bool:
    if node.kind() != "expression_statement" or len(parts(node)) != 1:
        return False
    value = bare(parts(node)[0])
    voided = field(value, "operator") in ("void", "typeof") and "(" not in value.text()
    discarded = field(value, "left") == "_" and "(" not in field(value, "right")
    return value.kind() in IDLE | LAMBDAS or voided or discarded


def _work(block: SgNode) -> list[SgNode]:
    """Its statements, but for docstrings and logging."""
    logs = re.compile(r"(print|console\.\w+|log(ger|ging)?\.\w+)\(")
    return [
        node
        for node in parts(block)
        if node.kind() != "pass_statement"
        and not (node.kind() == "expression_statement" and parts(node)[0].kind() in TEXTS | {"ellipsis"})
        and not logs.match(node.text())
    ]


def _hollow_name(node: SgNode) -> str:
    """The name that a node defines without giving it any substance."""
    kind = node.kind()
    name = (field(node, "name") or field(node, "left") or field(node, "pattern")).rpartition(".")[2]
    if kind in FUNCTIONS:
        return name if _is_hollow(node) and name not in ("constructor", "__init__") else ""
    if kind in ("class_definition", "class_declaration", "interface_declaration", "enum_declaration"):
        body = node.field("body")
        inherits = node.field("superclasses") or any("extends" in part.text()[:8] for part in parts(node))
        return name if body and not _work(body) and not inherits else ""
    binders = ("assignment", "variable_declarator", "public_field_definition", "type_alias_declaration")
    if kind in (*binders, "default_parameter", "typed_default_parameter"):
        value = node.field("value") or node.field("right")
        owners = [above.kind() for above in node.ancestors()[2:3]]
        in_class = kind == "public_field_definition" or owners == ["class_definition"]
        declares_field = in_class and not value
        return name if not declares_field and (not value or _is_hollow(bare(value))) else ""
    if kind in ("required_parameter", "optional_parameter"):
        value = node.field("value")
        return name if (_is_hollow(value) if value else kind == "optional_parameter") else ""
    return parts(node)[0].text() if kind == "global_statement" else ""


def _is_hollow(node: SgNode) -> bool:
    """An empty value, or a function that returns a constant or just what it was given."""
    if node.kind() not in FUNCTIONS | LAMBDAS:
        return bool(HOLLOW.fullmatch(node.text()))
    body = node.field("body")
    if body is None:
        return False
    work = _work(body) if body.kind() in BLOCKS else [body]
    if len(work) != 1 or (body.kind() in BLOCKS and work[0].kind() != "return_statement"):
        return not work
    if re.fullmatch(r"(return )?void \w+;?", work[0].text()):
        return True
    used = names(work).keys() - {"Promise", "resolve"}
    given = names(filter(None, [node.field("parameters") or node.field("parameter")]))
    return not used or work[0].text().removeprefix("return ").rstrip(";") in given.keys() - {"self"}
