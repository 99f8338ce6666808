"""The report of `clinic ab`."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass

from clinic.ledger.entries import Call
from clinic.ledger.receipt import add_up
from clinic.model.trials import Case, Trial, recommend, scores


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
        trials = [
            {
                "case": self.cases[t.case].title,
                "rung": t.rung,
                "verified": t.verified,
                "reason": t.reason,
                "diff": t.diff,
            }
            for t in self.trials
        ]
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
            cost = "unpriced" if score.cost is None else f"${score.cost:.5f}"
            yield f"| {_code(score.rung)} | {rate} | {score.tokens:,} | {cost} | {score.seconds:.1f} s |"
        spend = add_up(self.calls)
        unpriced = f", and {spend.unpriced} unpriced" if spend.unpriced else ""
        yield f"\nSpent ${spend.cost:.5f} on {spend.calls} calls{unpriced}. Prices: {self.prices}."
        yield "The table counts the cases that every rung in it answered."
        if not self.cases[0].packet.findings:
            yield "For a task, verified means only that the edits apply, silence nothing and add no finding."
            yield "Whether they do the task is for you to read."
        yield from (f"\n{_code(note)}" for note in self.notes)

    def _details(self) -> Iterator[str]:
        for number, case in enumerate(self.cases):
            yield f"\n## {number + 1}. {_code(case.title)}\n"
            alike: dict[tuple[str, str], list[str]] = {}
            for trial in (trial for trial in self.trials if trial.case == number):
                failed = f"{'rejected' if trial.replied else 'no reply'}: {_code(trial.reason)}"
                alike.setdefault(("verified" if trial.verified else failed, trial.diff), []).append(_code(trial.rung))
            for (verdict, diff), rungs in alike.items():
                yield f"{', '.join(rungs)}: {verdict}\n"
                if diff:
                    yield f"{_ticks(diff, 3)}diff\n{_printable(diff)}{_ticks(diff, 3)}\n"


def _ticks(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def _printable(text: str) -> str:
    return "".join(character for character in text if character.isprintable() or character in "\n\t")


def _code(text: str) -> str:
    text = _printable(" ".join(text.split()))
    return f"{_ticks(text, 1)} {text} {_ticks(text, 1)}" if "`" in text else f"`{text}`"
