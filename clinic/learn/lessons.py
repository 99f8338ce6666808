"""What `clinic learn` prints: for a terminal, for a program, and as the body of a pull request."""

import json
from collections.abc import Callable, Iterator

from clinic import __version__
from clinic.learn import shelf
from clinic.learn.gate import Refusal
from clinic.learn.learner import Learned, Lesson
from clinic.learn.store import ENOUGH
from clinic.ledger.receipt import add_up
from clinic.report.markup import fenced
from clinic.report.terminal import Paint
from clinic.report.words import counted, dollars, priced, printable

AUTHORS = {"model": "by a model", "person": "by a person or agent", "history": "in history"}
MOST_REFUSALS = 10


def refusal_lines(refusal: Refusal) -> Iterator[str]:
    yield f"  {printable(refusal.reason)}"
    yield from (f"    {printable(line)}" for line in refusal.counter_example.splitlines()[:12])


def _evidence(lesson: Lesson) -> str:
    rule = lesson.candidate.rule
    made = " and ".join(f"{counted(n, 'fix')} {AUTHORS[by]}" for by, n in rule.origin["examples"].items())
    what = f"Answers {', '.join(rule.meta.answers)}" if rule.meta.answers else "Reports, and suggests the rewrite"
    return f"{what}. From {made}. Applies in {counted(lesson.sites, 'place')} now."


def _diff(lesson: Lesson) -> list[str]:
    sides = (("-", lesson.candidate.invalid[0]), ("+", lesson.candidate.rewritten))
    return [f"{sign} {printable(line)}" for sign, code in sides for line in code.splitlines()]


def _summary(learned: Learned) -> Iterator[str]:
    promoted = sum(not lesson.refusal for lesson in learned.lessons)
    sources = counted(len(learned.stored), "stored example")
    if learned.commits:
        sources += f" and {counted(learned.mined, 'edit')} in {counted(learned.commits, 'commit')}"
    spend = add_up(learned.calls)
    spent = priced(spend.cost, spend.unpriced)
    refused = len(learned.lessons) - promoted
    yield f"{counted(promoted, 'rule')} promoted and {refused} quarantined, from {sources}. Spent {spent}."
    if learned.covered:
        yield f"Earlier rules already explain {counted(learned.covered, 'example')}."
    if learned.waiting:
        yield f"No rule explains {counted(learned.waiting, 'example')} yet; it takes {ENOUGH} fixes of one shape."
    yield from learned.notes


def text(learned: Learned) -> str:
    paint, lines = Paint(), []
    refused = [(lesson, lesson.refusal) for lesson in learned.lessons if lesson.refusal]
    for lesson, refusal in refused[:MOST_REFUSALS]:
        lines += [f"{paint('yellow', 'quarantined')} {lesson.candidate.rule.id}", *refusal_lines(refusal), ""]
    if len(refused) > MOST_REFUSALS:
        lines += [f"{len(refused) - MOST_REFUSALS} more are in .clinic/quarantine/, each with its reason.", ""]
    for lesson in (lesson for lesson in learned.lessons if not lesson.refusal):
        lines.append(f"{paint('green', 'promoted')} {paint('bold', lesson.candidate.rule.id)}")
        lines += [f"  {paint('red' if line[0] == '-' else 'green', line)}" for line in _diff(lesson)]
        lines += [f"  {paint('dim', _evidence(lesson))}", ""]
    lines += _summary(learned)
    if learned.lessons:
        lines.append("Review .clinic/ and commit it.")
    elif not (learned.stored or learned.commits):
        lines.append("Examples come from `clinic fix --model` and from your fixes to findings. Or try --history.")
    return "\n".join(lines)


def markdown(learned: Learned) -> str:
    def block(language: str, lines: list[str]) -> list[str]:
        return [fenced("".join(f"{line}\n" for line in lines), language), ""]

    lines = block("text", list(_summary(learned)))
    for lesson in sorted(learned.lessons, key=lambda lesson: bool(lesson.refusal))[: MOST_REFUSALS * 4]:
        lines += [f"### {'Quarantined' if lesson.refusal else 'Promoted'}: `{lesson.candidate.rule.id}`", ""]
        if lesson.refusal:
            lines += block("text", list(refusal_lines(lesson.refusal)))
        else:
            lines += block("diff", [*_diff(lesson), "", f"# {printable(_evidence(lesson))}"])
    return "\n".join(lines)


def as_json(learned: Learned) -> str:
    def row(lesson: Lesson) -> dict[str, object]:
        rule, refusal = lesson.candidate.rule, lesson.refusal
        path = next(iter(shelf.files_for(lesson.candidate, refusal)))
        own = {"id": rule.id, "path": path, "answers": rule.meta.answers, "examples": len(lesson.candidate.examples)}
        if refusal:
            return own | {"check": refusal.check, "reason": refusal.reason, "counterExample": refusal.counter_example}
        return own | {"sites": lesson.sites}

    spend = add_up(learned.calls)
    report = {
        "version": __version__,
        "promoted": [row(lesson) for lesson in learned.lessons if not lesson.refusal],
        "quarantined": [row(lesson) for lesson in learned.lessons if lesson.refusal],
        "examples": {"stored": len(learned.stored), "history": learned.mined, "waiting": learned.waiting},
        "commits": learned.commits,
        "calls": spend.calls,
        "spend": dollars(spend.cost),
        "unpriced": spend.unpriced,
        "notes": learned.notes,
    }
    return json.dumps(report, indent=2)


FORMATS: dict[str, Callable[[Learned], str]] = {"text": text, "json": as_json, "markdown": markdown}
