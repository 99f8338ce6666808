"""The model lane: ask the cheapest rung, let the verifier judge, and climb with what it said."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from clinic.ledger.entries import Call
from clinic.ledger.store import Ledger
from clinic.model.foreign import without_foreign_values
from clinic.model.gateway import Gateway
from clinic.model.groups import askable, first_wave, groups
from clinic.model.guard import Withheld
from clinic.model.ladder import difficulty
from clinic.model.packet import LARGEST, Packet, build_packet
from clinic.model.reply import DECLINED, BadReply, answered_part, fixes_in, request_for
from clinic.model.request import Answer, Request
from clinic.model.rungs import MID
from clinic.records import Finding, Fix, Rejected
from clinic.verify.repair import Repair
from clinic.workspace.project import Project
from clinic.workspace.snapshot import Snapshot

NO_MORE = 99


@dataclass(frozen=True)
class Climb:
    """How far a finding has come."""

    failed: int = -1  # The highest step whose reply did not stand.
    barred: frozenset[int] = frozenset()  # Steps that gave no reply.
    attempts: int = 0
    model: str = ""  # That was asked last.


@dataclass(frozen=True)
class Job:
    packet: Packet
    request: Request
    climb: Climb


def open_findings(repair: Repair) -> list[Finding]:
    """Those that a model may be asked about."""
    return [f for f in repair.open if askable(f) and not ((doubt := repair.doubt(f)) and doubt.manual)]


class ModelLane:
    def __init__(self, project: Project, budget: float | None = None, dry_run: bool = False) -> None:
        self.gateway = Gateway(project, Ledger(project), budget)
        self.dry_run = dry_run
        self.preview = ""  # What a dry run would have sent.
        self._settings = project.settings
        self._ids: dict[Finding, str] = {}  # Of this round's findings. An id outlasts the fixes that move them.
        self._climbs: dict[str, Climb] = defaultdict(Climb)
        self._feedback: dict[str, str] = {}
        if not dry_run:
            self.gateway.require_key()

    @property
    def calls(self) -> list[Call]:
        return self.gateway.calls

    @property
    def notes(self) -> list[str]:
        return self.gateway.notes

    def run(self, repair: Repair, for_free: Callable[[], object] = lambda: None) -> None:
        """`for_free` follows each round that fixed something, to mend locally what that taught or uncovered."""
        sampled: set[object] = set()
        while waiting := [f for f in open_findings(repair) if self._climbs[repair.id(f)].failed < NO_MORE]:
            self._ids = {finding: repair.id(finding) for finding in waiting}
            wave, shapes = first_wave(waiting, sampled)
            jobs = list(self._plan(repair, wave, shapes))
            if self.dry_run:
                self.preview = "\n".join(self._describe(jobs, len(waiting) - len(wave)))
                return
            answers = self.gateway.ask([job.request for job in jobs]) if jobs else []
            if self._verify(repair, jobs, answers):
                sampled |= shapes
                if repair.open:
                    for_free()
            elif not any(answer.replied for answer in answers):
                sampled |= shapes
            if any(answer.status == "deadline" for answer in answers):
                return

    def _plan(self, repair: Repair, findings: Sequence[Finding], shapes: set[object]) -> Iterator[Job]:
        by_climb = defaultdict(list)
        for finding in findings:
            by_climb[self._climbs[self._ids[finding]]].append(finding)
        for climb, own in by_climb.items():
            for group in groups(own, whole_files=climb.failed < 0, shapes=shapes):
                packet = build_packet(group, repair.snapshot, repair.navigator, repair.doubt)
                if len(packet.text) > LARGEST:
                    self.gateway.note(f"The code around a finding in {group[0].path} is too large to send.")
                elif request := self._request(packet, climb):
                    yield Job(packet, request, climb)
                    continue
                self._move(group, Climb(NO_MORE))

    def _request(self, packet: Packet, climb: Climb) -> Request | None:
        """A reply that is already paid for comes first, wherever the ladder would now start."""
        gateway = self.gateway
        rungs = gateway.ladder.rungs(difficulty(packet.findings))
        rungs = [rung for rung in rungs if rung.step > climb.failed and rung.step not in climb.barred]
        feedback = "\n".join(dict.fromkeys(self._feedback.get(self._ids[f], "") for f in packet.findings))
        requests = {
            rung: request_for(
                packet, rung, feedback, attempt=climb.attempts + 1, escalated=climb.model not in ("", rung.model)
            )
            for rung in rungs
        }
        if bought := next(filter(gateway.has, requests.values()), None):
            return bought
        if not (usable := gateway.usable(rungs, keyless=self.dry_run)):
            return None
        return requests[gateway.ladder.start(packet.findings, packet.weight, usable)]

    def _verify(self, repair: Repair, jobs: Sequence[Job], answers: Sequence[Answer]) -> bool:
        """Returns whether anything was fixed."""
        proposed: list[tuple[Job, Answer, list[Fix]]] = []
        for job, answer in zip(jobs, answers, strict=True):
            rung, findings = job.request.rung, job.packet.findings
            if not answer.replied:
                barred = replace(job.climb, barred=job.climb.barred | {rung.step})
                self._move(findings, Climb(NO_MORE) if answer.status == "withheld" else barred)
                continue
            try:
                proposed.append((job, answer, fixes_in(answer, job.packet, rung, self._settings)))
            except BadReply as reason:
                self.gateway.judge(answer, False, str(reason))
                repair.rejected.append(Rejected(Fix(findings, (), rung.model, "", "model"), str(reason)))
                self._fail(job, answer, findings, str(reason))
        fixes = [fix for _, _, own in proposed for fix in own]
        start, done = repair.snapshot, len(repair.applied)
        reasons = {rejected.fix: rejected.reason for rejected in repair.attempt(fixes)} if fixes else {}
        saved = _salvage(repair, start, list(reasons))
        stood = {applied.fix for applied in repair.applied[done:]}
        for job, answer, own in proposed:
            # A fix that collided with another has no verdict. Its findings are asked about again, if they remain.
            failed = [fix for fix in own if fix not in stood and (fix in reasons or not stood)]
            for fix in failed:
                self._fail(job, answer, fix.findings, reasons.get(fix, "it could not be applied"))
            answered = {finding for fix in own for finding in fix.findings}
            self._fail(job, replace(answer, data={}), [f for f in job.packet.findings if f not in answered], DECLINED)
            if any(fix in stood or saved.get(fix) in stood for fix in own):
                self.gateway.judge(answer, True)
            elif failed:
                self.gateway.judge(answer, False, reasons.get(failed[0], ""))
        return bool(stood)

    def _fail(self, job: Job, answer: Answer, findings: Sequence[Finding], reason: str) -> None:
        rung, paths = job.request.rung, {finding.path for finding in findings}
        # Where a strong model says that the code does not tell the fix, a dearer one could only guess.
        step = NO_MORE if reason == DECLINED and rung.step >= MID else rung.step
        self._move(findings, Climb(step, job.climb.barred, job.climb.attempts + 1, rung.model))
        edits = answer.data.get("edits", [])
        tried = [edit for edit in edits if edit["path"] in paths] or edits
        feedback = _feedback(tried, without_foreign_values(reason, job.packet.sources))
        self._feedback.update((self._ids[finding], feedback) for finding in findings)

    def _move(self, findings: Sequence[Finding], climb: Climb) -> None:
        self._climbs.update((self._ids[finding], climb) for finding in findings)

    def _describe(self, jobs: Sequence[Job], held: int) -> Iterator[str]:
        costs = []
        for number, job in enumerate(jobs, 1):
            request, rung, title = job.request, job.request.rung, f"=== Request {number} of {len(jobs)}"
            if self.gateway.has(request):
                yield f"{title}: not sent, since its reply is cached\n"
                continue
            try:
                system, message = self.gateway.masked(request).texts
            except Withheld as reason:
                yield f"{title}: withheld ({reason})\n"
                continue
            usage = rung.likely_usage(len(system) + len(message), len(job.packet.findings))
            costs.append(cost := rung.cost(usage, self.gateway.prices))
            price = "unpriced" if cost is None else f"about ${cost:.5f}"
            yield f"{title}: {rung}, about {usage.input:,} tokens in, {price}"
            yield f"--- system\n{system}\n--- user\n{message}\n"
        total = f"${sum(filter(None, costs)):.5f}" + (" and what is unpriced" if None in costs else "")
        yield f"Dry run: nothing was sent. First requests: {len(costs)}, estimated at {total}."
        yield f"A rejected fix would climb the ladder, within {self.gateway.budget}."
        if held:
            yield f"Findings that would wait for the fix to others of their shape: {held}."


def _feedback(edits: Sequence[dict[str, str]], reason: str) -> str:
    """Edits are quoted as they are or not at all: escaped or cut short, a secret in them could pass the scan."""
    tried = "".join(f"\n<old>{edit['old']}</old>\n<new>{edit['new']}</new>" for edit in edits)
    return f"An earlier reply was rejected: {reason}" + (tried if len(tried) < 1500 else "")


def _salvage(repair: Repair, start: Snapshot, rejected: Sequence[Fix]) -> dict[Fix, Fix]:
    """Where a reply passed over some findings, what it did for the others may stand by itself."""
    intact = (fix for fix in rejected if all(repair.snapshot.files[e.path] == start.files[e.path] for e in fix.edits))
    still = set(repair.open)
    parts = {fix: part for fix in intact if (part := answered_part(fix, start)) and still.issuperset(part.findings)}
    if parts:
        repair.attempt(list(parts.values()))
    return parts
