"""A draft, written out as an ast-grep document, with the constraints that it needs."""

import re
from collections.abc import Sequence
from dataclasses import replace

from clinic.learn import naming, probes
from clinic.learn.generalise import Draft, Hole
from clinic.learn.shapes import DERIVATIONS
from clinic.learn.store import Example
from clinic.learn.trees import ARGUMENTS, tree_of
from clinic.rulebook.rule import Document, Rule
from clinic.rulebook.splicing import broken_nodes, parse_as
from clinic.source import splice

# Where a piece of code must stand to parse as the kind of node that it was.
FRAMES = {
    "python": ["@", "f(@)", "{@}", "def f(@): pass", "class A@: pass", "x@", 'f"@"', "[x @]", "@\ndef f(): pass"],
    "typescript": ["@", "let a: @", "({@})", "class A { @ }", "function f(@) {}", "let @", "f@", "<a @ />", "let a@"],
}
SPREADS = {"python": ["list_splat", "dictionary_splat", "keyword_argument"], "typescript": ["spread_element"]}
CONSTANTS = {"python": ["string", "integer", "float"], "typescript": ["string", "number"]}
OPERAND_FIELDS = {"subscript": "value", "subscript_expression": "object"}
FORMS = ("string", "integer", "number", "list", "tuple", "dictionary", "array", "object", "list_comprehension")
WITHOUT_EFFECT = r"""^[\w$.'"\[\]]+$"""


def document_of(draft: Draft, examples: list[Example]) -> Document | None:
    first = examples[0]
    language = "tsx" if any("jsx" in leaf.parent_kind for leaf in draft.fixed) else first.language
    if not (matcher := _matcher(draft, first, language)):
        return None
    if smaller := [_with_run(draft, hole, size) for hole in draft.holes if hole.is_run for size in _unseen(hole)]:
        others = (_matcher(replace(draft, pattern=pattern), first, language) for pattern in smaller)
        matcher["not"] = {"any": [other for other in others if other]}
    if draft.becomes_statement:
        matcher["inside"] = {"kind": "expression_statement"}
    constraints = {hole.name: rule for hole in draft.holes if (rule := _constraint(draft, hole, first))}
    transform = {
        hole.name: {how.transform: {"source": str(hole.made_from[0]), **how.options}}
        for hole in draft.used
        if hole.made_from and (how := DERIVATIONS[hole.made_from[1]])
    }
    matched = {leaf.text for leaf in draft.fixed if leaf.is_variable}
    names = sorted({leaf.text for leaf in draft.written if leaf.is_variable} - matched)
    imports = [{example.imports.get(name) for example in examples} - {None} for name in names]
    if any(len(statements) > 1 for statements in imports):
        return None
    metadata = {
        "answers": [first.rule] if first.rule else [],
        "finding-message": naming.message_pattern(examples, draft.holes),
        "imports": [statement for statements in imports for statement in statements],
    }
    parts = {"rule": matcher, "constraints": constraints, "transform": transform, "fix": draft.fix}
    return {"id": "", "language": language, **_filled(parts), "metadata": _filled(metadata)}


def _filled(table: Document) -> Document:
    return {key: value for key, value in table.items() if value}


def _matcher(draft: Draft, example: Example, language: str) -> Document | None:
    pattern = draft.pattern
    if re.fullmatch(r"\$[A-Z]", pattern):
        return {"kind": draft.kind, "pattern": pattern} if example.kind == "lint" else None
    if draft.kind == "call" and (call := re.fullmatch(r"(.*\w)(\$[A-Z])", pattern)):  # Its argument is a generator.
        parts = {"function": call[1], "arguments": call[2]}
        return {"kind": "call", "all": [{"has": {"field": name, "pattern": part}} for name, part in parts.items()]}
    code = re.sub(r"\$+(?=[A-Z_])", "Z", pattern)
    for frame in FRAMES[example.language]:
        text, start = frame.replace("@", code, 1), frame.index("@")
        if broken_nodes(parse_as(language, text)):
            continue
        node = next((node for node in tree_of(language, text).walk() if node.kind == draft.kind), None)
        if not node or (node.start, node.end) != (start, start + len(code)):
            continue
        if frame != "@":
            framed: Document = {"pattern": {"context": frame.replace("@", pattern, 1), "selector": draft.kind}}
            return framed | ({"inside": {"kind": "class_definition"}} if frame.startswith("class A@") else {})
        if draft.kind == "subscript" and re.match(r"[\w$]+\[", pattern):  # An annotation parses differently.
            annotation = {"context": f"a: {pattern}", "selector": "generic_type"}
            return {"any": [{"pattern": pattern}, {"pattern": annotation}]}
        return {"pattern": pattern}
    return None


def _unseen(hole: Hole) -> list[int]:
    """Lists of no items and of one are special, as `set([])` and `tuple([a])` show, so they must have been seen."""
    least = min(sum(node.named for node in nodes) for nodes in hole.nodes)
    parent = next(nodes[0].parent for nodes in hole.nodes if nodes)
    return [] if parent and parent.kind in ARGUMENTS else list(range(min(least, 2)))


def _with_run(draft: Draft, hole: Hole, size: int) -> str:
    return _anonymous(draft.pattern.replace(str(hole), "$_" * size))


def _anonymous(pattern: str) -> str:
    return re.sub(r"(\$+)[A-Z]\w*", lambda found: "$$$" if len(found[1]) > 1 else "$_", pattern)


def _constraint(draft: Draft, hole: Hole, example: Example) -> Document | None:
    if hole.is_run:
        return None
    nodes = [own[0] for own in hole.nodes]
    kinds = sorted({node.kind for node in nodes})
    if made := next((one.made_from[1] for one in draft.used if one.made_from and one.made_from[0] is hole), None):
        prefixes = "".join(sorted({node.text[0] for node in nodes}))
        if made == "INNER":
            return {"kind": kinds[0]}
        derivable = {"TEXT": r"""^['"]\w+['"]$""", "PLAIN": f"^[{prefixes}]['\"]", "LOWER": r"^[A-Z][a-z]\w*$"}
        return {"regex": derivable[made]}
    literals = CONSTANTS[example.language]
    if hole in draft.moved and set(kinds) <= set(literals):  # A set, say, takes any literal but not any value.
        return _any_kind(literals)
    if len(kinds) == 1 and kinds[0] in FORMS and (example.kind != "lint" or hole not in draft.used):
        return {"kind": kinds[0]}
    if nodes[0].parent_kind in ARGUMENTS:
        return {"not": _any_kind([kind for kind in SPREADS[example.language] if kind not in kinds])}
    return None


def _any_kind(kinds: Sequence[str]) -> Document:
    return _any([{"kind": kind} for kind in kinds])


def _any(rules: list[Document]) -> Document:
    return rules[0] if len(rules) == 1 else {"any": rules}


def _excluding(rule: Document, excluded: list[Document]) -> Document:
    old = rule.get("not", {"any": []})
    return rule | {"not": _any([*old.get("any", [old]), *excluded])} if excluded else rule


def guarded(rule: Rule, draft: Draft, cases: list[str]) -> Document:
    """The rule's document, narrowed until no probe goes wrong."""
    failed = probes.failures(rule, cases[: probes.MOST_CASES])
    document, matched = rule.document, zip(cases, probes.matches_in(rule, cases), strict=True)
    constraints = dict(document.get("constraints", {}))
    for hole in (hole for hole in draft.holes if not hole.is_run):
        own = [failure for failure in failed if failure.probe.capture == hole.name]
        if any(failure.probe.kind == "effect" for failure in own):
            constraints[hole.name] = {"regex": WITHOUT_EFFECT}
        elif kinds := sorted({failure.culprit for failure in own}):
            loose: list[Document] = [{"kind": kind} for kind in kinds]
            if draft.kind == "subscript":  # An annotation wraps each of its parts.
                loose.append({"kind": "type", "has": _any_kind(kinds)})
            constraints[hole.name] = _excluding(constraints.get(hole.name, {}), loose)
    around = sorted({failure.culprit for failure in failed if failure.probe.kind == "place"})
    plain = [kind for kind in around if kind not in OPERAND_FIELDS]
    places = [{"inside": _any_kind(plain)}] if plain else []
    places += [{"inside": {"kind": kind, "field": OPERAND_FIELDS[kind]}} for kind in around if kind in OPERAND_FIELDS]
    if plain and draft.kind == "subscript":
        places.append({"inside": {"kind": "type", "inside": _any_kind(plain)}})
    rewritten = [splice(case, [own[0].edit]) for case, own in matched if len(own) == 1 and own[0].edit]
    places += _own_output(draft) if any(probes.matches_in(rule, rewritten)) else []
    return document | _filled({"rule": _excluding(document["rule"], places), "constraints": constraints})


def _own_output(draft: Draft) -> list[Document]:
    """What to exclude where the rewrite only adds to the matched code."""
    known = {leaf.text for leaf in draft.fixed}
    added = [leaf for leaf in draft.written if leaf.text not in known and leaf.parent]
    if keywords := [leaf.text for leaf in added if leaf.is_label and leaf.parent_kind == "keyword_argument"]:
        given = {"regex": rf"^(\*\*|({'|'.join(keywords)})\s*=[^=])"}
        return [{"has": {"field": "arguments", "has": given}}]
    output = {"pattern": _anonymous(draft.fix)}
    return [{"inside": output | {"stopBy": "end"}} if draft.pattern in draft.fix else output]
