"""Judges proposed fixes, many in one round of checking.

A fix stands only if its findings are gone and nothing new appears anywhere that it can reach.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from clinic import diff
from clinic.analyzers.checker import Checker
from clinic.code.reach import affected
from clinic.languages import language_of
from clinic.records import Applied, Edit, Fault, Finding, Fix, Kind, Rejected
from clinic.verify.cheating import cheat
from clinic.verify.compare import Comparison, compare, match
from clinic.workspace.snapshot import Snapshot

Tidy = Callable[[Snapshot, list[Finding]], list[Fix]]
TIDIED = (Kind.LINT, Kind.UNUSED_IMPORT)
MOST_FOLLOW_UPS = 3
HIDDEN_BY = {
    Kind.SYNTAX: frozenset(Kind) - {Kind.SYNTAX},
    Kind.MODULE: frozenset({Kind.TYPE, Kind.MEMBER, Kind.KEYWORD, Kind.AWAIT}),
}


@dataclass
class Trial:
    """The start plus some fixes and their follow-ups."""

    snapshot: Snapshot
    comparison: Comparison
    fixes: list[Fix]
    follow_ups: list[Applied] = field(default_factory=list)
    new: list[Finding] = field(default_factory=list)  # Beyond what the fixes already accepted uncovered.

    def keeps(self, finding: Finding) -> bool:
        """A finding that was not checked again lies beyond the edits' reach, or behind a fault."""
        return finding in self.comparison.now or not self.comparison.results.covers(finding)


@dataclass(eq=False)
class Batch:
    """Fixes to one file, which stand or are split together."""

    fixes: list[Fix]
    retried: bool = False

    @property
    def paths(self) -> set[str]:
        return {edit.path for fix in self.fixes for edit in fix.edits}


class Verifier:
    """Judges one set of proposals against one snapshot. A proposal that collides with another gets no verdict."""

    def __init__(self, checker: Checker, start: Snapshot, tidy: Tidy) -> None:
        self._checker, self._start, self._tidy = checker, start, tidy
        self.accepted: Trial | None = None
        self.rejected: list[Rejected] = []
        self.rounds = 0
        self._reached: dict[Batch, set[str]] = {}

    def judge(self, fixes: Sequence[Fix]) -> None:
        by_path = defaultdict(list)
        for fix in filter(self._is_admissible, fixes):
            by_path[fix.edits[0].path].append(fix)
        waiting = [Batch(own) for own in by_path.values()]
        while waiting:
            trying, waiting = self._next_round(waiting)
            while trying:
                trial = self._try([fix for batch in trying for fix in batch.fixes])
                again = self._blame(trial, trying)
                if not again:
                    self.accepted = trial
                    break
                trying = [batch for batch in trying if batch not in again]
                waiting += [part for parts in again.values() for part in parts]

    @property
    def _standing(self) -> list[Fix]:
        return self.accepted.fixes if self.accepted else []

    def _is_admissible(self, fix: Fix) -> bool:
        start = self._start
        try:
            if not all(e.path in start.files and 0 <= e.start <= e.end <= len(start.text(e.path)) for e in fix.edits):
                raise ValueError("it edits outside the project's files")
            if any(start.source(edit.path).is_generated for edit in fix.edits):
                raise ValueError("it edits a generated file")
            if any(diff.collide(one, other) for n, one in enumerate(fix.edits) for other in fix.edits[:n]):
                raise ValueError("its edits overlap")
            after = start.apply(fix.edits)
            unchanged = all(after.files[edit.path] == start.files[edit.path] for edit in fix.edits)
            reason = "it changes nothing" if unchanged else cheat(fix, start, after)
        except ValueError as error:
            reason = str(error)
        if reason:
            self.rejected.append(Rejected(fix, reason))
        return not reason

    def _next_round(self, waiting: list[Batch]) -> tuple[list[Batch], list[Batch]]:
        """One batch a file, so that a new finding points at one. Second tries wait until all else has settled."""
        first_tries = any(not batch.retried for batch in waiting)
        trying, later, busy = [], [], set[str]()
        edits = Edits(self._standing)
        for batch in waiting:
            if batch.paths & busy or (first_tries and batch.retried):
                later.append(batch)
                continue
            batch.fixes = [fix for fix in batch.fixes if edits.admit(fix)]
            if batch.fixes:
                trying.append(batch)
                busy |= batch.paths
        return trying, later

    def _try(self, fixes: list[Fix]) -> Trial:
        fixes = [*self._standing, *fixes]
        targets = {finding for fix in fixes for finding in fix.findings}
        snapshot, follow_ups = self._start.apply(Edits(fixes).all), []
        for step in range(MOST_FOLLOW_UPS + 1):
            self.rounds += 1
            comparison = compare(self._checker, self._start, snapshot, targets)
            hidden = {edit.path for fix in fixes if Kind.LINT in _uncovers(fix) for edit in fix.edits}
            untidy = [f for f in comparison.new if f.kind in TIDIED and not f.quiet and f.path not in hidden]
            edits = Edits(())
            tidying = (
                list(filter(edits.admit, self._tidy(snapshot, untidy))) if untidy and step < MOST_FOLLOW_UPS else []
            )
            try:
                tidied = snapshot.apply(edits.all) if tidying else None
            except ValueError:
                tidied = None
            if not tidied:
                break
            follow_ups += [applied(snapshot, fix, follow_up=True) for fix in tidying]
            snapshot = tidied
        new = comparison.new
        if self.accepted and self.accepted.comparison.new:
            uncovered = match(self.accepted.comparison.new, new, self.accepted.snapshot, snapshot).values()
            new = [finding for finding in new if finding not in uncovered]
        back = [comparison.now[f] for fix in self._standing for f in fix.findings if f in comparison.now]
        return Trial(snapshot, comparison, fixes, follow_ups, [*new, *back])

    def _blame(self, trial: Trial, batches: list[Batch]) -> dict[Batch, list[Batch]]:
        """The batches to take out of the trial, each with what to try later in its place."""
        again: dict[Batch, list[Batch]] = {}
        for batch in batches:
            if remaining := {fix: f for fix in batch.fixes for f in fix.findings if trial.keeps(f)}:
                again[batch] = self._without(batch, remaining)
        harms = [
            (path, f"it cannot be verified: {fault.message}", None) for fault, path in self._unchecked(trial, batches)
        ]
        for path, reason, finding in (*harms, *((f.path, _caused(f), f) for f in trial.new)):
            local = [batch for batch in batches if path in batch.paths]
            if local and local[0] in again:
                continue
            if finding and local and self._excuses(local[0], trial, finding):
                continue
            reaching = (
                local + [batch for batch in batches if batch not in local and path in self._reach(batch)] or batches
            )
            if any(batch in again for batch in reaching) and not local:
                continue
            # A quiet finding far away is weak evidence, not worth rounds of bisection once one batch explains it.
            enough = any if finding and finding.quiet else all
            if finding and not local and enough(self._excuses(batch, trial, finding) for batch in reaching):
                continue
            if local or len(reaching) == 1:
                again[reaching[0]] = self._narrow(reaching[0], reason, sure=len(reaching) == 1)
            else:
                again |= {batch: [batch] for batch in reaching[len(reaching) // 2 :]}
        return again

    def _without(self, batch: Batch, remaining: dict[Fix, Finding]) -> list[Batch]:
        """Reject the fixes whose finding remains. Where it could be a neighbour's twin, try that fix alone."""
        parts = [Batch([fix for fix in batch.fixes if fix not in remaining], batch.retried)]
        for fix, finding in remaining.items():
            others = (other for one in batch.fixes if one not in remaining for other in one.findings)
            if any((other.rule, other.message) == (finding.rule, finding.message) for other in others):
                parts.append(Batch([fix], batch.retried))
            else:
                self.rejected.append(Rejected(fix, f"{finding.rule} is still reported: {finding.message}"))
        return parts

    def _unchecked(self, trial: Trial, batches: list[Batch]) -> list[tuple[Fault, str]]:
        """Edited files that an analyzer could not check, and others that it no longer can."""
        edited = {path for batch in batches for path in batch.paths}
        faults = [fault for fault in trial.comparison.results.faults if not fault.partial]
        others = {path for fault in faults for path in fault.paths} - edited
        earlier = self._checker.check(self._start, others).faults if others else []
        known = {path for fault in earlier for path in fault.paths} - edited
        return [(fault, path) for fault in faults for path in fault.paths if path not in known]

    def _narrow(self, batch: Batch, reason: str, *, sure: bool) -> list[Batch]:
        if len(batch.fixes) > 1:
            half = len(batch.fixes) // 2
            return [Batch(batch.fixes[:half], batch.retried), Batch(batch.fixes[half:], batch.retried)]
        if sure or batch.retried:
            self.rejected.append(Rejected(batch.fixes[0], reason))
            return []
        return [Batch(batch.fixes, retried=True)]

    def _excuses(self, batch: Batch, trial: Trial, finding: Finding) -> bool:
        """Whether the finding was there all along, hidden by what the batch repairs."""
        code = trial.snapshot.text(finding.path)[finding.start : finding.end]
        words = set(re.findall(r"\w+", self._start.text(finding.path)))
        # A fixer may vouch for a module that it imports, where the project relies on it but it is not installed.
        vouched = finding.kind is Kind.MODULE and all(Kind.MODULE in fix.uncovers for fix in batch.fixes)
        old_code = vouched or words.issuperset(re.findall(r"\w+", code))
        kinds = {finding.kind, Kind.TYPE} if finding.quiet and finding.path not in batch.paths else {finding.kind}
        return old_code and all(kinds & _uncovers(fix) for fix in batch.fixes)

    def _reach(self, batch: Batch) -> set[str]:
        if batch not in self._reached:
            after = self._start.apply(Edits(batch.fixes).all)
            languages = filter(None, set(map(language_of, batch.paths)))
            reached = (affected(self._checker.workspace, after.files, self._start, one) for one in languages)
            self._reached[batch] = set[str]().union(*reached)
        return self._reached[batch]


class Edits:
    """The edits of fixes that can be applied together. One that two fixes share is applied once."""

    def __init__(self, fixes: Iterable[Fix]) -> None:
        self._by_path: dict[str, dict[Edit, None]] = defaultdict(dict)
        for fix in fixes:
            self._add(fix)

    @property
    def all(self) -> list[Edit]:
        return [edit for edits in self._by_path.values() for edit in edits]

    def admit(self, fix: Fix) -> bool:
        if any(diff.collide(edit, other) and edit != other for edit in fix.edits for other in self._by_path[edit.path]):
            return False
        self._add(fix)
        return True

    def _add(self, fix: Fix) -> None:
        for edit in fix.edits:
            self._by_path[edit.path][edit] = None


def applied(snapshot: Snapshot, fix: Fix, *, follow_up: bool = False) -> Applied:
    return Applied(fix, {edit.path: snapshot.text(edit.path) for edit in fix.edits}, follow_up)


def _uncovers(fix: Fix) -> frozenset[Kind]:
    return fix.uncovers.union(*(HIDDEN_BY.get(finding.kind, ()) for finding in fix.findings))


def _caused(finding: Finding) -> str:
    return f"it causes {finding.rule} in {finding.path}:{finding.line}: {finding.message}"
