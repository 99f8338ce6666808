"""`clinic learn`: cluster the examples, draft a rule for each cluster, and let the gate decide."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from clinic.analyzers.checker import Checker
from clinic.errors import ClinicError
from clinic.learn import habits, history
from clinic.learn.cases import records
from clinic.learn.drafting import candidates
from clinic.learn.gate import Candidate, Refusal, judge
from clinic.learn.replay import Replay
from clinic.learn.store import Example, read_examples, settled
from clinic.ledger.entries import Call
from clinic.rulebook.book import project_book
from clinic.rulebook.rule import Rule
from clinic.rulebook.starters import starter_rules

if TYPE_CHECKING:
    from clinic.model.gateway import Gateway


@dataclass(frozen=True)
class Lesson:
    candidate: Candidate
    refusal: Refusal | None
    sites: int = 0  # In the project now.


@dataclass
class Learned:
    stored: list[Example]
    mined: int = 0
    commits: int = 0
    covered: int = 0  # Examples that a rule already explained.
    waiting: int = 0  # Stored examples that no rule explains yet.
    lessons: list[Lesson] = field(default_factory=list)
    faults: list[ClinicError] = field(default_factory=list)  # Rules that could not be judged, and wait.
    calls: Sequence[Call] = ()
    notes: Sequence[str] = ()


def learn(
    checker: Checker, commits: int = 0, gateway: Gateway | None = None, step: Callable[[str], None] = lambda _: None
) -> Learned:
    """Writes nothing to the project."""
    workspace, replay = checker.workspace, Replay(checker)
    learned = Learned(read_examples(workspace.project))
    known = list(learned.stored)
    if commits:
        step("Reading the history")
        mined, read = history.mine(workspace, commits)
        learned.mined, learned.commits = len(mined), len(read)
        known += mined
    step("Drafting rules")
    book, done = project_book(workspace, workspace.worktree), settled(workspace.root)
    starters = (rule for one in learned.stored for rule in starter_rules(one.rule, one.message))
    left = _unexplained(list(dict.fromkeys([*book.rules, *starters])), known)
    learned.covered = len(known) - len(left)

    def before_replay(candidate: Candidate) -> Refusal | None:
        step(f"Judging {candidate.rule.id}")
        if not candidate.rule.meta.answers and (refusal := habits.left_alone(candidate, replay, workspace.git)):
            return refusal
        return judge(candidate, known)

    def gate(candidate: Candidate) -> Refusal | None:
        return before_replay(candidate) or replay.judge(candidate.rule)

    def keep(candidate: Candidate, refusal: Refusal | None) -> None:
        learned.lessons.append(Lesson(candidate, refusal, replay.sites.get(candidate.rule, 0)))

    drafted = list(candidates([one for one in left if one.rule], done))
    drafted += habits.drafted([one for one in left if not one.rule], done, replay, book) if commits else []
    verdicts = [(candidate, before_replay(candidate)) for candidate in drafted]
    step("Replaying the rules over the project")
    replay.screen([candidate.rule for candidate, refusal in verdicts if not refusal])
    for candidate, refusal in verdicts:
        try:
            keep(candidate, refusal or replay.judge(candidate.rule))
        except ClinicError as error:
            learned.faults.append(error)
    left = _unexplained([one.candidate.rule for one in learned.lessons if not one.refusal], [e for e in left if e.rule])
    if gateway:
        from clinic.learn.buying import Buyer

        step("Asking a model")
        try:
            for candidate, refusal in Buyer(gateway, gate, known).buy([e for e in left if not done.get(e.shape)], done):
                keep(candidate, refusal)
                left = left if refusal else _unexplained([candidate.rule], left)
        except ClinicError as error:  # The reply is cached, so it is not paid for again.
            learned.faults.append(error)
        learned.calls, learned.notes = gateway.calls, gateway.notes
    learned.waiting = len(left)
    return learned


def _unexplained(rules: Sequence[Rule], examples: Sequence[Example]) -> list[Example]:
    explained = {example for record in records(rules, examples) for example in record.reproduced}
    return [example for example in examples if example not in explained]
