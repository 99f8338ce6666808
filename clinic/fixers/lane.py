"""The local lane: ask the fixers, verify what they propose, and repeat until nothing more stands."""

import os
from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace

from clinic.analyzers.checker import Checker
from clinic.fixers.protocol import Context
from clinic.fixers.registry import fixers_for
from clinic.languages import language_of
from clinic.records import Doubt, Finding, Fix, Kind
from clinic.rulebook.book import rule_ids
from clinic.settings import require_known
from clinic.verify.repair import Repair
from clinic.workspace.snapshot import Snapshot

MOST_PASSES = 10


class LocalLane:
    def __init__(self, checker: Checker, *, in_progress: bool = False) -> None:
        self._checker, self._in_progress = checker, in_progress
        disabled = set(checker.workspace.project.settings.disable)
        if disabled and (unknown := disabled - {one.name for one in checker.known}):
            names = [
                *(one.name for one in checker.known),
                *fixers_for("python"),
                *fixers_for("typescript"),
                "formatter",
            ]
            require_known(sorted(unknown), [*names, *rule_ids(checker.workspace)], "`disable` in the settings", "name")
        self._failed: dict[str, dict[str, str]] = defaultdict(dict)  # By item, each rejected fixer and the reason.

    def run(self, repair: Repair) -> None:
        asked = set(repair.snapshot.files)
        for _ in range(MOST_PASSES):
            findings = [finding for finding in repair.open if finding.path in asked]
            context = self._context(repair.snapshot, findings)
            proposals: dict[Fix, tuple[list[str], str]] = {}
            pending = set(findings)
            for finding in filter(pending.__contains__, findings):
                failed = self._failed[repair.id(finding)]
                name, answer = self._ask(context, finding, failed)
                if not (isinstance(answer, Doubt) and answer.manual):
                    answer = repair.held.get(repair.id(finding), answer)
                if isinstance(answer, Fix):
                    proposals[answer] = [repair.id(one) for one in answer.findings if one in pending], name
                    pending.difference_update(answer.findings)
                else:
                    rejection = next((Doubt(f"A fix was tried, but {reason}") for reason in failed.values()), None)
                    repair.set_doubt(finding, answer or rejection)
            if not proposals:
                return
            obscured = _obscured(repair)
            for rejected in repair.attempt(list(proposals)):
                ids, name = proposals[rejected.fix]
                for id in ids:
                    self._failed[id][name] = rejected.reason
            cleared = obscured - _obscured(repair)
            for finding in (finding for finding in repair.open if finding.path in cleared):
                self._failed.pop(repair.id(finding), None)
            # A fix can settle a doubt in its own file, or one about the module that it made importable.
            asked = {
                path for fix in proposals for path in (*(e.path for e in fix.edits), *(f.path for f in fix.findings))
            }
            asked |= {finding.path for finding in repair.uncovered}

    def format(self, repair: Repair) -> None:
        """Make the edited lines follow the project's formatter."""
        if repair.applied and "formatter" not in repair.workspace.project.settings.disable:
            from clinic.fixers.formatter import formatting

            repair.attempt(formatting(self._context(repair.snapshot, []), repair.scope.snapshot))

    def tidy(self, snapshot: Snapshot, findings: list[Finding]) -> list[Fix]:
        """Fixes for what another fix leaves behind, such as an import that is now unused or out of order."""
        context = self._context(snapshot, findings)
        return [answer for finding in findings if isinstance(answer := self._ask(context, finding, ())[1], Fix)]

    def _context(self, snapshot: Snapshot, findings: list[Finding]) -> Context:
        checker = self._checker
        by_path = checker.check(snapshot, {finding.path for finding in findings}).by_path if findings else {}
        return Context(checker.workspace, snapshot, by_path, checker.navigator, self._in_progress, frozenset(findings))

    def _ask(self, context: Context, finding: Finding, failed: Collection[str]) -> tuple[str, Fix | Doubt | None]:
        if finding.cell is not None:
            return "", Doubt("clinic does not edit notebooks.", manual=True)
        if _needs_absent_files(context, finding):
            return "", Doubt("The answer may lie in a file that your sparse checkout leaves out.", manual=True)
        if context.snapshot.source(finding.path).is_generated:
            return "", Doubt("This file is generated. Mend what it is made from.", manual=True)
        doubt, disabled = None, context.workspace.project.settings.disable
        known = finding
        if (language := language_of(finding.path)) == "python":
            from clinic.analyzers.external.authority import twin

            known = twin(finding, context.findings.get(finding.path, ()))
        for name, fixer in fixers_for(language).items():
            if name in disabled or name in failed:
                continue
            try:
                answer = fixer(context, known)
            except Exception as error:
                if os.environ.get("CLINIC_DEBUG"):
                    raise
                # It may have been about to forbid a fix, so no later fixer is asked.
                return name, Doubt(f"The fixer {name} failed here, which is a bug in clinic: {error!r}", manual=True)
            if isinstance(answer, Fix) and finding not in answer.findings:
                answer = replace(answer, findings=(finding, *answer.findings))
            if isinstance(answer, Fix) or (answer and answer.manual):
                return name, answer
            doubt = doubt or answer
        return "", doubt


def _obscured(repair: Repair) -> set[str]:
    """Files where no import can be shown to be unused, so that a fix which leaves one behind cannot stand yet."""
    return {finding.path for finding in repair.open if finding.kind in (Kind.NAME, Kind.SYNTAX)}


def _needs_absent_files(context: Context, finding: Finding) -> bool:
    """One of them may be the module that is not found, or import an unused name through this Python module."""
    language = language_of(finding.path)
    risky = finding.kind is Kind.MODULE or (finding.kind is Kind.UNUSED_IMPORT and language == "python")
    return risky and any(language_of(path) == language for path in context.workspace.listing.absent)
