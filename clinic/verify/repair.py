"""A run in progress: the findings in scope, followed through every verified fix."""

import hashlib
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace

from clinic import diff
from clinic.analyzers.checker import Checker
from clinic.outcome import Item
from clinic.records import Applied, Doubt, Finding, Fix, Rejected
from clinic.scope import Scope
from clinic.verify.forgotten import forgotten
from clinic.verify.survey import reportable, survey
from clinic.verify.verifier import Tidy, Trial, Verifier, applied


class Repair:
    """Nothing here touches the disk: `snapshot` is the scope's snapshot plus edits in memory."""

    def __init__(self, checker: Checker, scope: Scope, tidy: Tidy) -> None:
        self.checker, self.scope, self._tidy = checker, scope, tidy
        self.workspace, self.navigator = checker.workspace, checker.navigator
        self.snapshot = scope.snapshot
        self.survey = survey(checker, scope)
        self.applied: list[Applied] = []
        self.rejected: list[Rejected] = []
        self.uncovered: list[Finding] = []  # Also those that are not reported.
        self.rounds = 1
        self._seen: Counter[object] = Counter()
        self._fixed: list[Item] = []
        self._open = {finding: Item(self._id(finding), finding, finding) for finding in self.survey.findings}
        held = forgotten(checker, self.snapshot, self.open) if scope.beside_work else {}
        self.held = {self.id(finding): doubt for finding, doubt in held.items()}  # No lane may fix these.

    @property
    def open(self) -> list[Finding]:
        """The findings still there, placed in `snapshot`."""
        return list(self._open)

    @property
    def items(self) -> list[Item]:
        return [*self._fixed, *self._open.values()]

    def id(self, finding: Finding) -> str:
        """Of an open finding; it stays the same as fixes move it."""
        return self._open[finding].id

    def doubt(self, finding: Finding) -> Doubt | None:
        return self._open[finding].doubt

    def set_doubt(self, finding: Finding, doubt: Doubt | None) -> None:
        self._open[finding] = replace(self._open[finding], doubt=doubt)

    def attempt(self, fixes: Sequence[Fix]) -> list[Rejected]:
        """Verify proposals against `snapshot` and move on to those that stand.

        One that collides with an earlier one is neither applied nor rejected, and can be proposed again.
        """
        verifier = Verifier(self.checker, self.snapshot, self._tidy)
        verifier.judge(fixes)
        self.rounds += verifier.rounds
        self.rejected += [one for one in verifier.rejected if one.fix.findings]
        if verifier.accepted:
            self._advance(verifier.accepted)
        return verifier.rejected

    def retract(self, paths: Collection[str], reason: str) -> None:
        """Drop every fix to these files. The caller passes all the files of a fix or none."""
        original = self.scope.snapshot
        self.snapshot = self.snapshot.with_files(original.read_all(paths))
        self.applied = [one for one in self.applied if not one.before.keys() & paths]
        items, self._fixed, self._open = self.items, [], {}
        for item in items:
            if item.applied and item.applied.before.keys() & paths:
                item = replace(item, left=item.finding, applied=None, doubt=Doubt(reason, manual=True))
            elif item.left and item.left.path in paths:
                item = replace(item, left=item.finding)
            if not item.left:
                self._fixed.append(item)
            elif not (item.uncovered and item.left.path in paths):
                self._open[item.left] = item

    def _advance(self, trial: Trial) -> None:
        done = [applied(self.snapshot, fix, follow_up=not fix.findings) for fix in trial.fixes]
        by_finding = {finding: one for one in reversed(done) for finding in one.fix.findings}
        by_path = {path: one for one in reversed(done) for path in one.before}
        comparison, earlier, self._open = trial.comparison, self._open, {}
        for finding, item in earlier.items():
            now = comparison.now.get(finding) if comparison.results.covers(finding) else finding
            if now:
                self._open[now] = replace(item, left=now)
            else:
                cause = by_finding.get(finding) or by_path.get(finding.path) or done[0]
                self._fixed.append(replace(item, left=None, applied=cause, doubt=None))
        self.snapshot = trial.snapshot
        self.applied += [*done, *trial.follow_ups]
        self.uncovered += comparison.new
        self._add_uncovered(comparison.new)

    def _add_uncovered(self, new: list[Finding]) -> None:
        original = self.scope.snapshot
        for finding in reportable(self.workspace.project.settings, [*self._open, *new]):
            if finding not in self._open and self.scope.holds(finding.path):
                source = original.source(finding.path)
                line = diff.old_line(diff.hunks(source.text, self.snapshot.text(finding.path)), finding.line)[0]
                code = source.line(line)
                start = source.offset(line, min(finding.col, len(code) + 1))
                end = min(start + finding.end - finding.start, len(source.text))
                placed = replace(finding, line=line, code=code, start=start, end=end, suggestion=(), related=())
                self._open[finding] = Item(self._id(finding), placed, finding, uncovered=True)

    def _id(self, finding: Finding) -> str:
        key = finding.path, finding.source, finding.rule, finding.message, finding.code.strip()
        self._seen[key] += 1
        return hashlib.sha256(ascii((key, self._seen[key])).encode()).hexdigest()[:12]
