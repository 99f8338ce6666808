"""From a cluster of examples to a rule with its cases, without a model."""

import re
from collections.abc import Callable, Container, Iterator, Sequence
from itertools import product

from clinic.learn import naming, probes
from clinic.learn.cases import cases_from, records
from clinic.learn.documents import document_of, guarded
from clinic.learn.gate import Candidate, is_guarded_by_lint, ordinary_matches
from clinic.learn.generalise import Draft, generalise
from clinic.learn.shapes import clusters, shape_of, sites
from clinic.learn.store import ENOUGH, Example
from clinic.learn.trees import ARGUMENTS, BLOCKS, Tree
from clinic.rulebook.imports import GLOBALS
from clinic.rulebook.rule import Document, Rule, rules_in
from clinic.source import splice

MOST_BUILT_FROM, MOST_HELD_OUT, MOST_WIDENED = 12, 4, 3
Wanted = Callable[[Draft, Sequence[Example]], bool]


def draft_rule(cluster: str, examples: Sequence[Example], wanted: Wanted) -> Candidate | None:
    """The rule that reproduces the most examples, among them one that it was not built from."""
    rules: dict[Rule, tuple[Draft, Example]] = {}
    for draft, held_out, built_from in _drafts(examples):
        document = wanted(draft, [*built_from, held_out]) and document_of(draft, built_from)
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


def candidates(
    examples: Sequence[Example], done: Container[str], wanted: Wanted = lambda *_: True
) -> Iterator[Candidate]:
    """One for each cluster that is not `done`. What its rule leaves unexplained is split by its exact shape."""
    shaped, left = clusters(examples), list[Example]()
    for id, own in shaped.items():
        found = None if id in done else draft_rule(id, own, wanted)
        yield from [found] if found else []
        rest = [example for example in own if not (found and example in found.examples)]
        for exact, part in clusters(rest, lambda example: shape_of(example, exact=True)).items():
            if not (id in done or exact in done or len(part) == len(own)) and (
                found := draft_rule(exact, part, wanted)
            ):
                yield found
                rest = [example for example in rest if example not in found.examples]
        left += rest if id not in done else []
    left += (example for example in examples if example.shape not in shaped and example.shape not in done)
    # A linter's rule names one construct, so its fixes may have a common rule although their shapes differ.
    for id, own in clusters((example for example in left if example.kind == "lint"), naming.finding_cluster).items():
        if id not in done and len({example.shape for example in own}) > 1 and (found := draft_rule(id, own, wanted)):
            yield found


def _drafts(examples: Sequence[Example]) -> Iterator[tuple[Draft, Example, list[Example]]]:
    distinct = list({sites(one)[:2][-1][0].tokens: one for one in examples}.values())
    sample = list(dict.fromkeys([*distinct, *examples]))[:MOST_BUILT_FROM]
    constants = GLOBALS[sample[0].language].union(*(example.imports for example in sample))
    if not is_guarded_by_lint(sample):  # A type error may be about the very name that the fix removes.
        constants = constants.union(*(set(old.tokens) - set(new.tokens) for old, new in (sites(e)[0] for e in sample)))
    tried, paths = set(), {(one, whole): _roots(one, whole) for one in sample for whole in (True, False)}
    for whole, level, held_out in product((True, False), range(MOST_WIDENED), sample[::-1][:MOST_HELD_OUT]):
        roots = {one: own[level] for one in sample if one != held_out and level < len(own := paths[one, whole])}
        if len(roots) >= ENOUGH - 1 and (pairs := tuple(roots.values())) not in tried:
            tried.add(pairs)
            for lead in (0, 1):
                if draft := generalise(pairs, constants if held_out.rule else None, lead):
                    yield draft, held_out, list(roots)
                    break


def _roots(example: Example, whole: bool) -> list[tuple[Tree, Tree]]:
    """The nodes that a pattern could stand for, narrowest first. If `whole`, each holds all of the finding."""

    def stands_alone(node: Tree) -> bool:
        if not node.parent or node.kind in BLOCKS:
            return False
        if node.children:
            return node.kind not in ARGUMENTS or node.parent.kind == "class_definition"
        return bool(example.rule) and not node.is_label and (example.kind == "lint" or not node.is_callee)

    pairs = (pair for pair in sites(example) if stands_alone(pair[0]))
    return [pair for pair in pairs if not (whole and example.rule) or pair[0].holds(example.start, example.end)]


def _finished(
    cluster: str, rule: Rule, draft: Draft, held_out: Example, examples: list[Example], cases: list[str]
) -> Candidate:
    """With the constraints that the probes call for, a name and its cases."""
    invalid = [case for case, found in zip(cases, probes.matches_in(rule, cases), strict=True) if found]
    document = guarded(rule, draft, invalid)
    named = naming.named(document, cluster, examples, *_sides(draft))
    return candidate(named, examples, held_out, invalid)


def _sides(draft: Draft) -> tuple[str, str]:
    def words(leaves: list[Tree], others: list[Tree]) -> str:
        known = {leaf.text for leaf in others}
        return " ".join(leaf.text for leaf in leaves if leaf.text.isidentifier() and leaf.text not in known)

    old, new = words(draft.fixed, draft.written), words(draft.written, draft.fixed)
    title = f"{old} to {new}" if old and new else f"no {old}" if old else new or draft.kind
    pattern, fix = (_elided(text) for text in (draft.pattern, draft.fix))
    return title, f"Write `{fix}` in place of `{pattern}`"


def _elided(code: str) -> str:
    return re.sub(r"\$+[A-Z]\w*", "…", re.sub(r"(?<=\w)\$[A-Z]$", "(… for …)", " ".join(code.split())))


def candidate(document: Document, examples: list[Example], held_out: Example, cases: list[str]) -> Candidate:
    """Each rewritten case is a valid one."""

    rule = _rule(document)
    found = [(case, own[0]) for case, own in zip(cases, probes.matches_in(rule, cases), strict=True) if len(own) == 1]
    found = found[: probes.MOST_CASES]
    valid = list(dict.fromkeys(splice(case, [match.edit]) for case, match in found if match.edit))
    return Candidate(rule, valid, [case for case, _ in found], examples, held_out)


def _rule(document: Document) -> Rule:
    return rules_in([document], f".clinic/rules/{document['id']}.yml", "clinic")[0]
