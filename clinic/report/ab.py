"""The report of `clinic ab`."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass

from clinic.ledger.entries import Call
from clinic.ledger.receipt import add_up
from clinic.model.trials import Case, Trial, recommend, scores
from clinic.report.markup import code, fenced
from clinic.report.words import counted, priced, printable


@dataclass(frozen=True)
class Comparison:
    cases: Sequence[Case]
    trials: Sequence[Trial]
    calls: Sequence[Call]
    notes: Sequence[str]
    prices: str

    @property
    def recommendation(self) -> tuple[str | None, str]:
        return recommend(scores(self.trials), len({case.packet.text for case in self.cases}))

    def as_json(self) -> str:
        rung, why = self.recommendation
        fields = ("rung", "verified", "reason", "diff")
        trials = [{"case": self.cases[t.case].title} | {name: getattr(t, name) for name in fields} for t in self.trials]
        spend = add_up(self.calls)
        report: dict[str, object] = {"version": 1, "recommended": rung, "why": why, "spend": spend.cost}
        report |= {"unpriced": spend.unpriced, "prices": self.prices}
        report |= {"rungs": [asdict(score) for score in scores(self.trials)]}
        return json.dumps(report | {"trials": trials, "notes": self.notes}, indent=2) + "\n"

    def as_markdown(self) -> str:
        return "\n".join([*self._summary(), *self._details()])

    def _summary(self) -> Iterator[str]:
        yield f"# Models compared\n\n{self.recommendation[1]}\n"
        yield "| Rung | Verified | Tokens a case | Cost a case | Median time |\n|---|--:|--:|--:|--:|"
        for score in scores(self.trials):
            rate = f"{score.verified} of {score.cases} ({score.verified / score.cases:.0%})"
            cost = priced(score.cost or 0, score.cost is None)
            yield f"| {code(score.rung)} | {rate} | {score.tokens:,} | {cost} | {score.seconds:.1f} s |"
        spend = add_up(self.calls)
        yield f"\nSpent {priced(spend.cost, spend.unpriced)} on {counted(spend.calls, 'call')}. Prices: {self.prices}."
        yield "The table counts the cases that every rung in it answered."
        if not self.cases[0].packet.findings:
            yield "For a task, verified means only that the edits apply, silence nothing and add no finding."
            yield "Whether they do the task is for you to read."
        yield from (f"\n{code(note)}" for note in self.notes)

    def _details(self) -> Iterator[str]:
        for number, case in enumerate(self.cases):
            yield f"\n## {number + 1}. {code(case.title)}\n"
            alike: dict[tuple[str, str], list[str]] = {}
            for trial in (trial for trial in self.trials if trial.case == number):
                failed = f"{'rejected' if trial.replied else 'no reply'}: {code(trial.reason)}"
                alike.setdefault(("verified" if trial.verified else failed, trial.diff), []).append(code(trial.rung))
            for (verdict, diff), rungs in alike.items():
                yield f"{', '.join(rungs)}: {verdict}\n"
                if diff:
                    yield f"{_block(diff)}\n"


def _block(diff: str) -> str:
    return fenced("".join(f"{printable(line)}\n" for line in diff.removesuffix("\n").split("\n")), "diff")
