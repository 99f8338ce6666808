"""From a cluster of examples to a rule with its cases, without a model."""

import re
from collections.abc import Container, Iterator, Sequence
from dataclasses import replace
from itertools import product

from clinic.learn import naming, probes
from clinic.learn.cases import cases_from, records
from clinic.learn.gate import Candidate, is_guarded_by_lint, ordinary_matches
from clinic.learn.generalise import Draft, Hole, generalise
from clinic.learn.shapes import DERIVATIONS, clusters, shape_of, sites
from clinic.learn.store import ENOUGH, Example
from clinic.learn.trees import ARGUMENTS, Tree, tree_of
from clinic.rulebook.imports import GLOBALS
from clinic.rulebook.rule import Document, Rule, rules_in
from clinic.rulebook.splicing import broken_nodes, parse_as
from clinic.source import splice

MOST_BUILT_FROM, MOST_HELD_OUT, MOST_WIDENED = 12, 4, 3
# Where a piece of code must stand to parse as the kind of node that it was.
FRAMES = {
    "python": ["@", "f(@)", "{@}", "def f(@): pass", "class A@: pass", "x@", 'f"@"', "[x @]", "@\ndef f(): pass"],
    "typescript": ["@", "let a: @", "({@})", "class A { @ }", "function f(@) {}", "let @", "f@", "<a @ />", "let a@"],
}
SPREADS = {"python": ["list_splat", "dictionary_splat", "keyword_argument"], "typescript": ["spread_element"]}
OPERAND_FIELDS = {"subscript": "value", "subscript_expression": "object"}
FORMS = ("string", "integer", "number", "list", "tuple", "dictionary", "array", "object", "list_comprehension")
WITHOUT_EFFECT = r"""^[\w$.'"\[\]]+$"""


def draft_rule(cluster: str, examples: Sequence[Example]) -> Candidate | None:
    """The rule that reproduces the most examples, among them one that it was not built from."""
    rules: dict[Rule, tuple[Draft, Example]] = {}
    for draft, held_out, built_from in _drafts(examples):
        document = _document(draft, built_from)
        if document and all(
            (document, held_out) != (rule.document | {"id": ""}, out) for rule, (_, out) in rules.items()
        ):
            rules[_rule(document | {"id": f"draft-{len(rules)}"})] = draft, held_out
    if not rules:
        return None
    tried = zip(rules, records(list(rules), examples), strict=True)
    fit = [(rule, r) for rule, r in tried if rules[rule][1] in r.reproduced and len(r.reproduced) >= ENOUGH]
    fit.sort(key=lambda pair: (len(pair[1].contradicted), -len(pair[1].reproduced)))
    broad = () if is_guarded_by_lint(examples) or not fit else ordinary_matches([rule for rule, _ in fit])
    for rule, record in (pair for pair in fit if pair[0] not in broad):
        draft, held_out = rules[rule]
        return _finished(cluster, rule, draft, held_out, list(record.reproduced), cases_from(rule, record.reproduced))
    return None


def candidates(examples: Sequence[Example], done: Container[str]) -> Iterator[Candidate]:
    """One for each cluster that is not `done`. What its rule leaves unexplained is split by its exact shape."""
    for id, own in clusters(examples).items():
        found = None if id in done else draft_rule(id, own)
        yield from [found] if found else []
        rest = [example for example in own if not (found and example in found.examples)]
        for exact, part in clusters(rest, lambda example: shape_of(example, exact=True)).items():
            if not (id in done or exact in done or len(part) == len(own)) and (found := draft_rule(exact, part)):
                yield found


def _drafts(examples: Sequence[Example]) -> Iterator[tuple[Draft, Example, list[Example]]]:
    distinct = list({sites(one)[:2][-1][0].tokens: one for one in examples}.values())
    sample = list(dict.fromkeys([*distinct, *examples]))[:MOST_BUILT_FROM]
    paths = {example: _roots(example) for example in sample}
    constants = GLOBALS[sample[0].language].union(*(example.imports for example in sample))
    for level, held_out, lead in product(range(MOST_WIDENED), sample[::-1][:MOST_HELD_OUT], (0, 1)):
        built_from = [example for example in sample if example != held_out and level < len(paths[example])]
        pairs = [paths[example][level] for example in built_from]
        if len(pairs) >= ENOUGH - 1 and (draft := generalise(pairs, constants if held_out.rule else None, lead)):
            yield draft, held_out, built_from


def _roots(example: Example) -> list[tuple[Tree, Tree]]:
    """The nodes that a pattern could stand for, narrowest first. Each holds the finding, and means something alone."""
    path = [pair for pair in sites(example) if pair[0].parent]
    holding = [pair for pair in path if pair[0].holds(example.start, example.end)] if example.rule else path

    def stands_alone(node: Tree) -> bool:
        if node.children:
            return node.kind not in ARGUMENTS or (node.parent is not None and node.parent.kind == "class_definition")
        return bool(example.rule) and not node.is_label and (example.kind == "lint" or not node.is_callee)

    return [pair for pair in holding or path if stands_alone(pair[0]) and pair[0].kind != "class_body"]


def _document(draft: Draft, examples: list[Example]) -> Document | None:
    first = examples[0]
    language = "tsx" if any(leaf.parent and "jsx" in leaf.parent.kind for leaf in draft.fixed) else first.language
    if not (matcher := _matcher(draft, first, language)):
        return None
    if smaller := [_with_run(draft, hole, size) for hole in draft.holes if hole.is_run for size in _unseen(hole)]:
        others = (_matcher(replace(draft, pattern=pattern), first, language) for pattern in smaller)
        matcher["not"] = {"any": [other for other in others if other]}
    constraints = {hole.name: rule for hole in draft.holes if (rule := _constraint(draft, hole, first))}
    transform = {
        hole.name: {how: {"source": str(hole.made_from[0]), **options}}
        for hole in draft.used
        if hole.made_from
        for how, options in DERIVATIONS[hole.made_from[1]][1].items()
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
    pattern = draft.pattern.replace(str(hole), "$_" * size)
    return re.sub(r"(\$+)[A-Z]\b", lambda found: "$$$" if len(found[1]) > 1 else "$_", pattern)


def _constraint(draft: Draft, hole: Hole, example: Example) -> Document | None:
    if hole.is_run:
        return None
    nodes = [own[0] for own in hole.nodes]
    kinds = sorted({node.kind for node in nodes})
    if made := next((one.made_from[1] for one in draft.used if one.made_from and one.made_from[0] is hole), None):
        prefixes = "".join(sorted({node.text[0] for node in nodes}))
        return {"regex": {"TEXT": r"""^['"]\w+['"]$""", "PLAIN": f"^[{prefixes}]['\"]", "LOWER": r"^\w+$"}[made]}
    if len(kinds) == 1 and kinds[0] in FORMS and (example.kind != "lint" or hole not in draft.used):
        return {"kind": kinds[0]}
    if nodes[0].parent and nodes[0].parent.kind in ARGUMENTS:
        return {"not": _any_kind([kind for kind in SPREADS[example.language] if kind not in kinds])}
    return None


def _any_kind(kinds: Sequence[str]) -> Document:
    return _any([{"kind": kind} for kind in kinds])


def _any(rules: list[Document]) -> Document:
    return rules[0] if len(rules) == 1 else {"any": rules}


def _excluding(rule: Document, excluded: list[Document]) -> Document:
    old = rule.get("not", {"any": []})
    return rule | {"not": _any([*old.get("any", [old]), *excluded])} if excluded else rule


def _finished(
    cluster: str, rule: Rule, draft: Draft, held_out: Example, examples: list[Example], cases: list[str]
) -> Candidate:
    """With the constraints that the probes call for, a name and its cases."""
    invalid = [case for case, found in zip(cases, probes.matches_in(rule, cases), strict=True) if found]
    failed = probes.failures(rule, invalid)
    document = dict(rule.document)
    constraints = dict(document.get("constraints", {}))
    for hole in (hole for hole in draft.holes if not hole.is_run):
        own = [failure for failure in failed if failure.probe.capture == hole.name]
        if any(failure.probe.kind == "effect" for failure in own):
            constraints[hole.name] = {"regex": WITHOUT_EFFECT}
        elif kinds := sorted({failure.culprit for failure in own}):
            constraints[hole.name] = _excluding(constraints.get(hole.name, {}), [{"kind": kind} for kind in kinds])
    around = sorted({failure.culprit for failure in failed if failure.probe.kind == "place"})
    places = (
        [{"inside": _any_kind(plain)}] if (plain := [kind for kind in around if kind not in OPERAND_FIELDS]) else []
    )
    places += [{"inside": {"kind": kind, "field": OPERAND_FIELDS[kind]}} for kind in around if kind in OPERAND_FIELDS]
    document |= _filled({"rule": _excluding(document["rule"], places), "constraints": constraints})
    named = naming.named(document, cluster, examples, *_sides(draft))
    return candidate(named, examples, held_out, invalid)


def _sides(draft: Draft) -> tuple[str, str]:
    def words(leaves: list[Tree], others: list[Tree]) -> str:
        known = {leaf.text for leaf in others}
        return " ".join(leaf.text for leaf in leaves if leaf.text.isidentifier() and leaf.text not in known)

    old, new = words(draft.fixed, draft.written), words(draft.written, draft.fixed)
    title = f"{old} to {new}" if old and new else f"no {old}" if old else new or draft.kind
    pattern, fix = (re.sub(r"\$+[A-Z]\w*", "…", " ".join(text.split())) for text in (draft.pattern, draft.fix))
    return title, f"Write `{fix}` in place of `{pattern}`"


def candidate(document: Document, examples: list[Example], held_out: Example, cases: list[str]) -> Candidate:
    """Each rewritten case is a valid one."""

    rule = _rule(document)
    found = [(case, own[0]) for case, own in zip(cases, probes.matches_in(rule, cases), strict=True) if len(own) == 1]
    found = found[: probes.MOST_CASES]
    valid = list(dict.fromkeys(splice(case, [match.edit]) for case, match in found if match.edit))
    return Candidate(rule, valid, [case for case, _ in found], examples, held_out)


def _rule(document: Document) -> Rule:
    return rules_in([document], f".clinic/rules/{document['id']}.yml", "clinic")[0]
