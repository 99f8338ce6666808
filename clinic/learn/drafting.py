"""From a cluster of examples to a rule with its cases, without a model."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import product
from operator import attrgetter

from clinic.fixers.rule_imports import GLOBALS
from clinic.learn import naming, probes
from clinic.learn.cases import cases_from, records
from clinic.learn.documents import document_of, guarded
from clinic.learn.gate import Candidate, is_guarded_by_lint, ordinary_matches
from clinic.learn.generalise import Draft, generalise
from clinic.learn.shapes import clusters, shape_of, sites
from clinic.learn.store import ENOUGH, Example
from clinic.learn.trees import ARGUMENTS, BLOCKS, Tree
from clinic.rulebook.engine import Match
from clinic.rulebook.rule import Document, Rule, rules_in
from clinic.source import splice

MOST_BUILT_FROM, MOST_HELD_OUT, MOST_WIDENED = 12, 4, 3
Wanted = Callable[[Draft, Sequence[Example]], bool]


def draft_rule(cluster: str, examples: Sequence[Example], wanted: Wanted) -> Candidate | None:
    """The rule that reproduces the most examples, among them one that it was not built from."""
    distinct: dict[str, Rule] = {}
    drafts: list[tuple[Rule, Draft, Example]] = []
    for draft, held_out, built_from in _drafts(examples):
        if document := wanted(draft, [*built_from, held_out]) and document_of(draft, built_from):
            rule = distinct.setdefault(repr(document), _rule(document | {"id": f"draft-{len(distinct)}"}))
            drafts.append((rule, draft, held_out))
    if not drafts:
        return None
    rules = list(distinct.values())
    fared = dict(zip(rules, records(rules, examples), strict=True))
    fit = [one for one in drafts if len(made := fared[one[0]].reproduced) >= ENOUGH and one[2] in made]
    if fit and not is_guarded_by_lint(examples):
        broad = ordinary_matches(rules)
        fit = [one for one in fit if one[0] not in broad]
    if not fit:
        return None
    rule, draft, held_out = min(fit, key=lambda one: (len(fared[one[0]].contradicted), -len(fared[one[0]].reproduced)))
    return _finished(cluster, rule, draft, held_out, fared[rule].reproduced)


def candidates(
    examples: Sequence[Example], settled: Mapping[str, bool] = {}, wanted: Wanted = lambda *_: True
) -> Iterator[Candidate]:
    """Clusters by shape, then what is left by exact shape, then by lint. One in quarantine is left alone."""
    left, tried = list(examples), set[frozenset[Example]]()
    for key in (attrgetter("shape"), partial(shape_of, exact=True), _lint_cluster):
        for id, own in clusters(left, key).items():
            found = None if id in settled or frozenset(own) in tried else draft_rule(id, own, wanted)
            if id not in settled:
                tried.add(frozenset(own))
            taken = set(own if settled.get(id) else found.examples if found else ())
            left = [example for example in left if example not in taken] if taken else left
            yield from [found] if found else []


def _lint_cluster(example: Example) -> str:
    """A linter's rule names one construct, so its fixes may have a common rule although their shapes differ."""
    return naming.finding_cluster(example) if is_guarded_by_lint([example]) else example.id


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
                    if not any(hole.is_run for hole in draft.holes):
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


def _finished(cluster: str, rule: Rule, draft: Draft, held_out: Example, made: dict[Example, Match]) -> Candidate:
    """With the constraints that the probes call for, a name and its cases. Each rewritten case is a valid one."""
    cases = [case for case, _ in _matched(rule, cases_from(rule, made))]
    document = guarded(rule, draft, cases)
    if held_out.rule and all(match.start <= one.start and one.end <= match.end for one, match in made.items()):
        document["metadata"] = document["metadata"] | {"whole-finding": True}
    rule = _rule(naming.named(document, cluster, list(made), *_sides(draft)))
    found = _matched(rule, cases)[: probes.MOST_CASES]
    valid = list(dict.fromkeys(splice(case, [match.edit]) for case, match in found if match.edit))
    return Candidate(rule, valid, [case for case, _ in found], list(made), held_out)


def _matched(rule: Rule, cases: list[str]) -> list[tuple[str, Match]]:
    return [(case, own[0]) for case, own in zip(cases, probes.matches_in(rule, cases), strict=True) if len(own) == 1]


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


def _rule(document: Document) -> Rule:
    return rules_in([document], f".clinic/rules/{document['id']}.yml", "clinic")[0]
