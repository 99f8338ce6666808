"""Learning within a run: what a model did to a few findings is done to the rest of their shape for nothing."""

from clinic.fixers import rules
from clinic.fixers.protocol import Context
from clinic.learn.drafting import candidates
from clinic.learn.gate import judge
from clinic.learn.record import model_examples, optional
from clinic.learn.store import read_examples, settled
from clinic.records import Finding, Fix
from clinic.verify.repair import Repair

MOST_PASSES = 3  # One pass rewrites only the outermost of nested matches.


def spread(repair: Repair) -> None:
    """The rules are not kept, and need no replay: each of their rewrites meets the verifier here."""
    with optional(repair.survey.notes):
        _spread(repair)


def _spread(repair: Repair) -> None:
    project = repair.workspace.project
    wanted = {finding.rule for finding in _open(repair)}
    fresh = [example for example in model_examples(repair.applied, repair.snapshot) if example.rule in wanted]
    if not fresh or "rules" in project.settings.disable:
        return
    known = list(dict.fromkeys([*fresh, *read_examples(project)]))
    shapes = {example.shape for example in fresh}
    drafted = candidates([example for example in known if example.shape in shapes], settled(project.root))
    learned = [candidate.rule for candidate in drafted if not judge(candidate, known)]
    refused: set[str] = set()
    for _ in range(MOST_PASSES):
        findings = [f for f in _open(repair) if repair.id(f) not in refused and any(r.answers(f) for r in learned)]
        if not findings:
            return
        context = Context(repair.workspace, repair.snapshot, {}, repair.navigator)
        matches = rules.matches_of(context, learned, {finding.path for finding in findings})
        answers = {
            repair.id(f): rules.answer(context, f, (match for match in matches[f.path] if match.rule.answers(f)))
            for f in findings
        }
        if not (fixes := {fix: id for id, fix in answers.items() if isinstance(fix, Fix)}):
            return
        refused |= {fixes[rejected.fix] for rejected in repair.attempt(list(fixes))}


def _open(repair: Repair) -> list[Finding]:
    return [f for f in repair.open if rules.is_answerable(f) and not ((doubt := repair.doubt(f)) and doubt.manual)]
