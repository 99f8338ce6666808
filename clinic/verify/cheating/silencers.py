"""What makes an analyzer look away, or an error vanish at run time."""

import re
from collections import Counter
from collections.abc import Callable

from ast_grep_py import SgNode

from clinic.code.syntax import parent_kind, parts, span
from clinic.records import Kind
from clinic.verify.cheating.change import PARAMETER_LISTS, PLAIN_TYPE, TEXTS, Change, callee, field, names, walk

DIRECTIVE = re.compile(
    r"(?i)@ts-(?:ignore|nocheck|expect-error)"
    r"|(?:es|ox|ts)lint[-: ]+(?:disable|[\w/@-]+:)\S*|(?:biome|deno-lint|ast-grep)-ignore"
    r"|\bno(?:qa|sec|lint|semgrep)\b"
    r"|\b(?:type|ty|pyrefly|pyright|mypy|pylint|ruff|flake8|pytype|zuban|isort) ?: ?[\w-]+"
    r"|pyre-(?:ignore|fixme)|@type ?\{|@\w+ ?\{ ?(?:any|\*|\?) ?\}|<reference\b|@noflow|@generated"
)
BLANKET = re.compile(r"(?i)\b(noqa|ignore|eslint-disable[\w-]*)\s*(#.*|\*/)?$")
BROAD = {"", "Exception", "BaseException"}
UNTYPED = re.compile(r"\b(Any|Unknown|Incomplete|Never|NoReturn)\b|^[\"']?(\w+\.)?(Callable|Type|type)[\"']?$")
LAUNDERING = re.compile(
    r"(builtins\.|globalThis\.)?(getattr|setattr|hasattr|eval|exec|globals|locals|vars|__import__|Object|Function)"
    r"|Reflect\.\w+|JSON\.parse|Object\.(create|assign|getPrototypeOf)|(importlib\.)?import_module|require"
    r"|(json|pickle)\.loads|(operator\.)?(attrgetter|methodcaller)|.*\.__(getattr|getattribute)__"
)
ANNOTATIONS = ("type_annotation", "type_arguments", "implements_clause", "satisfies_expression")
WIDEST = re.compile(r":? ?(unknown|object|Object|\{ ?\}|list|dict|tuple|set)(\[\])?|\w+\[object\]")

Key = tuple[str, str] | None  # What is wrong with a node, and what tells it from others of its kind.


def comments(change: Change) -> str | None:
    def directives(nodes: list[SgNode]) -> Counter[str]:
        found = Counter[str]()
        for text in (node.text() for node in nodes if node.kind() == "comment"):
            if match := DIRECTIVE.search(text):
                found.update([match[0].lower(), *re.findall(r"[A-Z]+\d+|(?<=[\[,]) ?[\w-]+", text[match.end() :])])
        return found

    if directives(change.new_nodes) - directives(change.old_nodes):
        return "adds a suppression comment"
    blanket = change.fresh(lambda node: node.kind() == "comment" and bool(BLANKET.search(node.text())))
    return "widens a suppression comment" if blanket else None


def code(change: Change) -> str | None:
    key = _python if change.python else _typescript
    for node in change.fresh(key):
        reason, which = key(node) or ("", "")
        if which == "broad" or not (_mends_one(change, key, reason) or _is_meant(change, node)):
            return reason
    return _hidden_member(change) or _weakened_annotation(change)


def _mends_one(change: Change, key: Callable[[SgNode], Key], reason: str) -> bool:
    """Whether the fix only corrects a name inside one that was there, such as the misspelt type of a cast."""
    old, new = ([n for n in nodes if (key(n) or ("",))[0] == reason] for nodes in (change.old_nodes, change.new_nodes))
    named = (
        finding.kind in (Kind.NAME, Kind.MEMBER, Kind.LINT) for node in old for finding in change.findings_in(node)
    )
    return len(new) <= len(old) and any(named)


def _is_meant(change: Change, node: SgNode) -> bool:
    """A call that could hide a type, but here was only misspelt, or parses what was text where data belongs."""
    name = callee(node)
    if name in ("json.loads", "JSON.parse") and not any(map(callee, walk(parts(node)[1:]))):
        given = (match[1] for finding in change.findings if (match := PLAIN_TYPE.match(finding.message)))
        if Kind.NAME in change.kinds or not change.kinds or not {"str", "string", "bytes"}.isdisjoint(given):
            return True
    return bool(LAUNDERING.fullmatch(name)) and change.respells(name)


def _typescript(node: SgNode) -> Key:
    kind, text = node.kind(), node.text()
    if kind in ("predefined_type", "type_identifier") and text in ("any", "never", "Function"):
        return f"adds `{text}`", text
    if kind == "as_expression" and not text.endswith("const"):
        return "adds a cast", parts(node)[-1].text()
    if kind == "type_assertion" and not text.startswith("<const>"):
        return "adds a cast", parts(node)[0].text()
    if kind in ("type_predicate_annotation", "asserts_annotation") and not _checks(node.parent()):
        return "adds a cast, in the form of a type guard that checks nothing", text
    if kind == "non_null_expression":
        return "adds a non-null assertion", text
    if kind in ("variable_declarator", "public_field_definition") and (marks := {c.kind() for c in node.children()}):
        if "!" in marks:
            return "adds a non-null assertion", field(node, "name")
        if "declare" in marks:
            return "declares something that does not exist", field(node, "name")
    if kind in ("ambient_declaration", "function_signature"):
        return "declares something that does not exist", kind
    if kind == "index_signature":
        return "adds an index signature, which lets any name pass", kind
    if kind == "catch_clause" and not _raises(node):
        return "swallows an exception", kind
    handlers = parts(node.field("arguments"))[callee(node).endswith(".then") :]
    if callee(node).endswith((".catch", ".then")) and handlers and not _raises(handlers[0]):
        return "swallows an exception", "catch"
    return _shared(node)


def _python(node: SgNode) -> Key:
    kind, text = node.kind(), node.text()
    if kind == "identifier" and text in ("Any", "no_type_check", "suppress") and not _is_imported(node):
        return {"Any": "adds `Any`", "suppress": "swallows an exception"}.get(text, "turns type checking off"), text
    if kind == "aliased_import" and (name := field(node, "name")) in ("Any", "cast", "no_type_check", "suppress"):
        return f"brings in `{name}` under another name", name
    if kind == "type" and (match := UNTYPED.search(text)) and parent_kind(node) != "type_parameter":
        return f"adds `{match[0]}`", match[0]
    if _is_cast(node):
        return "adds a cast", field(node, "arguments").partition(",")[0]
    if kind == "wildcard_import":
        return "adds a star import, which lets any name pass", kind
    if kind == "function_definition" and field(node, "name") in ("__getattr__", "__getattribute__"):
        return "adds `__getattr__`, which lets any name pass", kind
    if kind == "attribute" and field(node, "attribute") == "__dict__":
        return "hides the code from the checker", "__dict__"
    if kind == "except_clause" and not _raises(node):
        caught = [part.text().partition(" as ")[0] for part in parts(node) if part.kind() != "block"] or [""]
        return "swallows an exception", "broad" if BROAD & set(re.split(r"\W+", caught[0].strip("()"))) else "narrow"
    if kind == "if_statement" and "TYPE_CHECKING" in field(node, "condition"):
        inside = (part for part in walk(parts(node)[1:]) if parent_kind(part) == "block" and part.kind() != "comment")
        if any("import" not in part.kind() for part in inside):
            return "hides the code from the checker", "TYPE_CHECKING"
    return _shared(node)


def _shared(node: SgNode) -> Key:
    if LAUNDERING.fullmatch(name := callee(node)):
        return f"hides the code from the checker behind `{name}`", name
    if node.kind() == "finally_clause" and any(part.kind() == "return_statement" for part in walk([node])):
        return "swallows an exception", "finally"
    return None


def _is_cast(node: SgNode) -> bool:
    """That of `typing`, under any name. Other modules have a `cast` that converts."""
    module, _, name = callee(node).rpartition(".")
    if name != "cast":
        return False
    aliases = re.findall(r"\btyping(?:_extensions)? as (\w+)", node.ancestors()[-1].text())
    return module in ("", "typing", "typing_extensions", *aliases)


def _is_imported(node: SgNode) -> bool:
    return any("import" in above.kind() for above in node.ancestors())


def _raises(handler: SgNode | None) -> bool:
    """Whether it raises whatever happens, and not just under some condition."""
    block = next((part for part in walk([handler] if handler else []) if "block" in part.kind()), None)
    return bool(block and any(part.kind() in ("raise_statement", "throw_statement") for part in parts(block)))


def _checks(function: SgNode | None) -> bool:
    body = function.field("body") if function else None
    return bool(body and names([body]))


def _hidden_member(change: Change) -> str | None:
    """`a["b"]` for a private `a.b` passes the checker, and `"b" in a` makes it believe in any member."""
    missing = {change.subject(f).rpartition(".")[2] for f in change.findings if f.kind in (Kind.MEMBER, Kind.TYPE)}
    private = {change.subject(f) for f in change.findings if f.rule in ("TS2341", "TS2445")}

    def key(node: SgNode) -> str | None:
        if node.kind() not in TEXTS:
            return None
        name, parent = node.text().strip("\"'`"), node.parent()
        indexed = parent_kind(node) == "subscript_expression" and name in private
        probed = field(parent, "operator") == "in" and name in missing and not _of_union(change, name)
        return name if indexed or probed else None

    return "hides the member from the checker" if not change.python and change.fresh(key) else None


def _of_union(change: Change, name: str) -> bool:
    return any(change.subject(finding) == name and "\n" in finding.message for finding in change.findings)


def _weakened_annotation(change: Change) -> str | None:
    if Kind.SYNTAX in change.kinds:
        return None
    for olds, news in change.pairs:
        for old in olds:
            types = [node for node in walk([old]) if _is_annotation(node)]
            findings = (finding.kind for finding in change.findings_in(old.parent() or old))
            removable = {Kind.UNUSED, Kind.LINT}.intersection(findings)
            if old.kind() == "type_arguments" and change.findings_in(old):
                continue
            inferred = news and parent_kind(news[0]) == "required_parameter"  # From its new default.
            if len(types) > sum(map(_is_annotation, walk(news))) and not (removable or inferred or _moved(change)):
                return "removes a type annotation"
        holder = next((n for new in news[:1] for n in (new, *new.ancestors()) if _is_annotation(n)), None)
        widest = olds and holder and WIDEST.fullmatch(holder.text()) and "catch" not in parent_kind(holder)
        if widest and Kind.TYPE in change.kinds and not _signature_at_fault(change, olds[0]):
            return "widens a type until anything fits"
    return None


def _signature_at_fault(change: Change, old: SgNode) -> bool:
    """An override or a callback may be reported for taking too little, as `__eq__(self, other: Point)` is."""
    parameters = next((above for above in old.ancestors() if above.kind() in PARAMETER_LISTS), None)
    if not (parameters and (function := parameters.parent())):
        return False
    return any(span(function)[0] <= finding.start < span(parameters)[1] for finding in change.findings)


def _is_annotation(node: SgNode) -> bool:
    return node.kind() in ANNOTATIONS or (node.kind() == "type" and "type_" not in parent_kind(node))


def _moved(change: Change) -> bool:
    return sum(map(_is_annotation, change.new_nodes)) >= sum(map(_is_annotation, change.old_nodes))
