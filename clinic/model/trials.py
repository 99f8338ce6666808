"""The same work on several rungs, judged by the same verifier, and which rung that favours."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from statistics import mean, median

from clinic.analyzers.checker import Checker
from clinic.errors import ClinicError
from clinic.fixers.lane import LocalLane
from clinic.ledger.entries import Call
from clinic.model.gateway import Gateway
from clinic.model.groups import MOST, in_order, is_private
from clinic.model.lane import open_findings
from clinic.model.packet import LARGEST, Packet, build_packet
from clinic.model.reply import FORMAT, SCHEMA, BadReply, edits_in, request_for
from clinic.model.request import Answer, Request
from clinic.model.rungs import Rung
from clinic.patch import patch
from clinic.records import Fix
from clinic.redaction import redact
from clinic.verify.repair import Repair
from clinic.verify.verifier import Verifier
from clinic.workspace.snapshot import Snapshot

ENOUGH = 10  # Cases, for a recommendation.
TASK = f"Do the task on the files shown.\n{FORMAT}"


@dataclass(frozen=True)
class Case:
    title: str
    packet: Packet

    def request(self, rung: Rung) -> Request:
        if self.packet.findings:
            return replace(request_for(self.packet, rung), cached=False)
        about = {"summary": self.title, "findings": 0}
        return Request(rung, TASK, self.packet.text, SCHEMA, about, sources=self.packet.sources, cached=False)


@dataclass(frozen=True)
class Trial:
    case: int
    rung: str
    call: Call | None
    replied: bool
    verified: bool
    reason: str
    diff: str


@dataclass(frozen=True)
class Score:
    """One rung, over the cases that every rung answered. Figures are per case."""

    rung: str
    cases: int
    verified: int
    tokens: int
    cost: float | None
    seconds: float


def finding_cases(repair: Repair, limit: int) -> list[Case]:
    """One for each file, so that the cases are independent."""
    cases: list[Case] = []
    for path, own in groupby(in_order(open_findings(repair)), lambda finding: finding.path):
        findings = list(own)[:MOST]
        packet = build_packet(findings, repair.snapshot, repair.navigator, repair.doubt)
        if len(packet.text) <= LARGEST:
            cases.append(Case(f"{', '.join(dict.fromkeys(finding.rule for finding in findings))} in {path}", packet))
        if len(cases) == limit:
            break
    return cases


def task_case(task: str, snapshot: Snapshot, paths: Sequence[str]) -> Case:
    for path in paths:
        if path not in snapshot.files or is_private(path):
            raise ClinicError(f"{path or '.'} cannot be sent", "Name files, other than .env files and ignored ones.")
    files = (f'<file path="{path}">\n{snapshot.text(path).rstrip()}\n</file>' for path in paths)
    text = "\n".join([f"<task>\n{task}\n</task>", *files])
    if len(text) > LARGEST:
        raise ClinicError(f"the task and its files pass {LARGEST:,} characters", "Name fewer or smaller files.")
    shown = {path: [(0, len(snapshot.text(path)))] for path in paths}
    return Case(redact(task), Packet((), snapshot, text, shown, len(text)))


def run_trials(gateway: Gateway, checker: Checker, cases: Sequence[Case], rungs: Sequence[Rung]) -> list[Trial]:
    """Case by case, so that a budget that runs out leaves every rung with the same ones."""
    plan = [(number, case, rung) for number, case in enumerate(cases) for rung in rungs]
    answers = gateway.ask([case.request(rung) for _, case, rung in plan], "ab")
    trials = []
    for (number, case, rung), answer in zip(plan, answers, strict=True):
        reason, diff = _judge(checker, case.packet, rung, answer) if answer.replied else (answer.status, "")
        if answer.replied:
            gateway.judge(answer, not reason, reason)
        shown = redact(reason, answer.secrets), redact(diff, answer.secrets)
        trials.append(Trial(number, str(rung), answer.call, answer.replied, not reason, *shown))
    return trials


def _judge(checker: Checker, packet: Packet, rung: Rung, answer: Answer) -> tuple[str, str]:
    """Why the reply does not stand, if so, and its diff."""
    try:
        edits = edits_in(answer, packet)
        diff = patch(packet.snapshot, packet.snapshot.apply(edits)).decode(errors="replace")
    except (BadReply, ValueError) as reason:
        return str(reason), ""
    verifier = Verifier(checker, packet.snapshot, LocalLane(checker).tidy)
    verifier.judge([Fix(packet.findings, tuple(edits), rung.model, "", "model")])
    return next((rejected.reason for rejected in verifier.rejected), ""), diff


def scores(trials: Sequence[Trial]) -> list[Score]:
    """A rung that never replied has none."""
    heard = dict.fromkeys(trial.rung for trial in trials if trial.replied)
    unequal = {trial.case for trial in trials if trial.rung in heard and not trial.replied}
    found = []
    for rung in heard:
        own = [trial for trial in trials if trial.rung == rung and trial.case not in unequal]
        if calls := [trial.call for trial in own if trial.call]:
            priced = [call.cost for call in calls if call.cost is not None]
            cost = mean(priced) if len(priced) == len(calls) else None
            tokens, seconds = round(mean(call.usage.tokens for call in calls)), median(call.seconds for call in calls)
            found.append(Score(rung, len(own), sum(trial.verified for trial in own), tokens, cost, seconds))
    return found


def recommend(found: Sequence[Score], distinct: int) -> tuple[str | None, str]:
    """The rung to start on, and why: the one that costs least when its failures go on to the surest."""
    cases = min(distinct, found[0].cases) if found else 0
    if cases < ENOUGH:
        return None, f"The sample is too small to recommend a rung: {cases} of the {ENOUGH} different cases needed."
    priced = [score for score in found if score.cost is not None and score.verified]
    if not priced:
        return None, "No rung with a known price made a fix that was verified."
    surest = min(priced, key=lambda score: (-score.verified, score.cost))

    def expected(score: Score) -> float:
        climbs = 0 if score.verified == surest.verified else 1 - score.verified / score.cases
        return (score.cost or 0) + climbs * (surest.cost or 0)

    best = min(priced, key=expected)
    then = "" if best is surest else f", counting its failures as retried on {surest.rung}"
    return (
        best.rung,
        f"Start on {best.rung}: {best.verified} of {best.cases} verified, ${expected(best):.5f} a case{then}.",
    )
