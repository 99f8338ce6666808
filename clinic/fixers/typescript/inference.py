"""The type of an expression, where it is plain enough to write down."""

import re
from collections.abc import Iterable

from ast_grep_py import SgNode

from clinic.code import syntax
from clinic.fixers import navigation, tree
from clinic.fixers.protocol import Context
from clinic.fixers.typescript import grammar

LITERALS = {"number": "number", "string": "string", "template_string": "string", "regex": "RegExp"}
LITERALS |= {"true": "boolean", "false": "boolean", "update_expression": "number"}
ARITHMETIC = ("-", "*", "/", "%", "**", "&", "|", "^", "~", "<<", ">>", ">>>")
PLAIN = re.compile(r"(?!.*\b(any|unknown|never|void|object|null|undefined|this|[A-Z]\d?)\b|.*\.\.\.)[\w.,<>\[\] ]+")
INDEXED = re.compile(r"\{ \[\w+: (string|number)\]: ([^;{}]+); \}")
DECLARED = re.compile(r"(?:\([\w ]+\) |const |let |var )*[\w$#.<>, \[\]]+: (.*)", re.DOTALL)
RETURNED = re.compile(r".*\)(?::| =>) ([^()]*?)(?: \(\+\d+ overloads?\))?", re.DOTALL)
EMPTY_ARRAY = "[]"


def type_of(context: Context, path: str, node: SgNode) -> str | None:
    node = syntax.bare(node)
    kind = node.kind()
    if kind in LITERALS:
        return "bigint" if kind == "number" and node.text().endswith("n") else LITERALS[kind]
    if kind == "array":
        items = syntax.parts(node)
        item = agreed(type_of(context, path, item) for item in items)
        return item and f"{item}[]" if items else EMPTY_ARRAY
    if kind in ("binary_expression", "unary_expression"):
        return _of_operation(context, path, node)
    if kind == "ternary_expression":
        return agreed(type_of(context, path, branch) for branch in syntax.parts(node)[1:])
    if kind == "subscript_expression":
        return _element(type_of(context, path, syntax.parts(node)[0]) or "")
    if kind in grammar.CALLS:
        return _hovered(context, path, syntax.parts(node)[0], RETURNED)
    return _hovered(context, path, node, DECLARED)


def agreed(types: Iterable[str | None]) -> str | None:
    """The one type that all are. An empty array is any array."""
    found = set(types)
    if len(found) == 2 and EMPTY_ARRAY in found and all(one and one.endswith("[]") for one in found):
        found.remove(EMPTY_ARRAY)
    return found.pop() if len(found) == 1 and EMPTY_ARRAY not in found else None


def _element(whole: str) -> str | None:
    if whole == "string" or whole.endswith("[]"):
        return whole.removesuffix("[]")
    if record := re.fullmatch(r"Record<(?:string|number), (.*)>", whole):
        return record[1]
    return agreed(whole[1:-1].split(", ")) if re.fullmatch(r"\[[\w, ]+\]", whole) else None


def _of_operation(context: Context, path: str, node: SgNode) -> str | None:
    operator = tree.text(node, "operator")
    if operator in (*grammar.COMPARISONS, "in", "instanceof", "!"):
        return "boolean"
    operands = [type_of(context, path, operand) for operand in syntax.parts(node)]
    if operator in ARITHMETIC or (operator == "+" and len(operands) == 1):
        return "bigint" if "bigint" in operands else "number"
    if operator == "+" and "string" in operands:
        return "string"
    return agreed(operands) if operator in ("+", "||", "??") else None


def _hovered(context: Context, path: str, node: SgNode, shape: re.Pattern[str]) -> str | None:
    if node.kind() not in ("identifier", "member_expression"):
        return None
    said = navigation.hover(context, path, tree.end(node) - 1).partition("\nimport ")[0]
    match = shape.fullmatch(INDEXED.sub(r"Record<\1, \2>", " ".join(said.split())))
    found = agreed(_widened(part) for part in match[1].split(" | ")) if match else None
    return found if found and PLAIN.fullmatch(found) else None


def _widened(name: str) -> str:
    if re.fullmatch(r"-?[\d.]+", name):
        return "number"
    return "string" if re.fullmatch(r'"[^"]*"', name) else "boolean" if name in ("true", "false") else name
