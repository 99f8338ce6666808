"""The gate's last check: the rule, tried in memory on the whole repository."""

from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from clinic.analyzers.checker import Checker
from clinic.errors import ClinicError
from clinic.fixers import rules
from clinic.fixers.lane import LocalLane
from clinic.fixers.protocol import Context
from clinic.learn.gate import Refusal
from clinic.records import Fix
from clinic.rulebook.book import project_book
from clinic.rulebook.engine import Match, grammars
from clinic.rulebook.rule import Rule
from clinic.source import Source
from clinic.verify.survey import reportable
from clinic.verify.verifier import Edits, Verifier
from clinic.workspace.contents import OVERSIZED

FEW_FILES = 5


class Replay:
    def __init__(self, checker: Checker) -> None:
        self._checker = checker
        self.snapshot = checker.workspace.worktree
        self._context = Context(checker.workspace, self.snapshot, {}, checker.navigator)
        self._matches: dict[Rule, list[Match]] = {}
        self._harmless: set[Rule] = set()
        self.sites: dict[Rule, int] = {}  # How many places each replayed rule rewrites or reports.

    def search(self, wanted: list[Rule]) -> None:
        """Many rules cost one pass over the files."""
        workspace = self._checker.workspace
        book, languages = project_book(workspace, self.snapshot), grammars(wanted)
        excludes = workspace.project.settings.excludes
        paths = [path for path in self.snapshot.files if book.grammar(path) in languages and not excludes(path)]
        self.snapshot.load(paths)
        paths = [path for path in paths if self.snapshot.source(path).data != OVERSIZED]
        self._matches |= {rule: [] for rule in wanted}
        for matches in rules.matches_of(self._context, wanted, paths).values():
            for match in matches:
                self._matches[match.rule].append(match)

    def matches(self, rule: Rule) -> list[Match]:
        if rule not in self._matches:
            self.search([rule])
        return self._matches[rule]

    def screen(self, wanted: list[Rule]) -> None:
        """Try many rules in one round of checking, so that `judge` has only the doubtful ones left to try."""
        proposed = {}
        for rule in wanted:
            with suppress(ClinicError):
                proposed[rule] = self._fixes(rule)
        if sum(map(bool, proposed.values())) > 1:
            verifier = self._verified(_by_file([fix for fixes in proposed.values() for fix in fixes]))
            stood = {edit for fix in verifier.accepted.fixes for edit in fix.edits} if verifier.accepted else set()
            self._harmless |= {
                rule for rule, fixes in proposed.items() if all(stood.issuperset(f.edits) for f in fixes)
            }

    def judge(self, rule: Rule) -> Refusal | None:
        """Raises ClinicError where the analyzers cannot run, which says nothing about the rule."""
        fixes = self._fixes(rule)
        self.sites[rule] = len(fixes if rule.meta.answers else self.matches(rule))
        by_file = _by_file(fixes) if rule not in self._harmless else []
        # A bad rule mostly fails in any one file, which is far cheaper to find out.
        for stage in filter(None, (by_file[:1] if len(by_file) > FEW_FILES else [], by_file)):
            for harm in (one for one in self._verified(stage).rejected if "is still reported" not in one.reason):
                edit, reason = harm.fix.edits[0], harm.reason.partition("\n")[0]
                line = quoted_line(self.snapshot.source(edit.path), edit.start)
                return Refusal("replay", f"replayed over the repository, {reason}", line)
        return None

    def _fixes(self, rule: Rule) -> list[Fix]:
        context, matches = self._context, self.matches(rule)
        if not (matches and rule.rewrites):
            return []
        results = self._checker.check(self.snapshot, {match.path for match in matches})
        if fault := next((fault for fault in results.faults if not fault.partial), None):
            raise ClinicError(f"{rule.id} could not be replayed: {fault.message}", fault.cure)
        if not rule.meta.answers:
            proposed = (rules.edits_for(context, match) for match in matches if rules.is_typed(context, match))
            return [Fix((), edits, rule.id, "", "rule") for edits in proposed if not isinstance(edits, str)]
        shown = reportable(context.workspace.project.settings, results.findings)
        asked = (finding for finding in shown if rules.is_answerable(finding) and rule.answers(finding))
        answers = (rules.answer(context, f, (match for match in matches if match.path == f.path)) for f in asked)
        return [fix for fix in answers if isinstance(fix, Fix)]

    def _verified(self, fixes: list[Fix]) -> Verifier:
        verifier = Verifier(self._checker, self.snapshot, self._lane.tidy)
        verifier.judge(fixes)
        return verifier

    @cached_property
    def _lane(self) -> LocalLane:
        return LocalLane(self._checker)


def quoted_line(source: Source, offset: int) -> str:
    line = source.position(offset)[0]
    return f"{source.path}:{line}: {source.line(line).strip()[:200]}"


def _by_file(fixes: list[Fix]) -> list[Fix]:
    """One fix for each file, since the gate need not find out which of its rewrites did the harm."""
    merged: dict[str, Fix] = {}
    for fix in filter(Edits(()).admit, fixes):
        old = merged.get(path := fix.edits[0].path, replace(fix, findings=(), edits=()))
        edits = tuple(dict.fromkeys(old.edits + fix.edits))
        merged[path] = replace(old, findings=old.findings + fix.findings, edits=edits)
    return list(merged.values())
