"""The gate's last check: the rule, tried in memory on the whole repository."""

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
from clinic.verify.survey import reportable
from clinic.verify.verifier import Edits, Verifier
from clinic.workspace.listing import OVERSIZED


class Replay:
    def __init__(self, checker: Checker) -> None:
        self._checker = checker
        self.snapshot = checker.workspace.worktree
        self._context = Context(checker.workspace, self.snapshot, {}, checker.navigator)
        self._matches: dict[Rule, list[Match]] = {}
        self.sites: dict[Rule, int] = {}  # How many places each replayed rule rewrites or reports.

    def search(self, wanted: list[Rule]) -> None:
        """Many rules cost one pass over the files."""
        workspace = self._checker.workspace
        book, excludes, languages = (
            project_book(workspace, self.snapshot),
            workspace.project.settings.excludes,
            grammars(wanted),
        )
        self.snapshot.load(
            paths := [p for p in self.snapshot.files if book.grammar(p) in languages and not excludes(p)]
        )
        paths = [path for path in paths if self.snapshot.source(path).data != OVERSIZED]
        self._matches |= {rule: [] for rule in wanted}
        for matches in rules.matches_of(self._context, wanted, paths).values():
            for match in matches:
                self._matches[match.rule].append(match)

    def matches(self, rule: Rule) -> list[Match]:
        if rule not in self._matches:
            self.search([rule])
        return self._matches[rule]

    def judge(self, rule: Rule) -> Refusal | None:
        """Raises ClinicError where the analyzers cannot run, which says nothing about the rule."""
        matches = self.matches(rule)
        self.sites[rule] = len(matches)
        if not (matches and rule.rewrites):
            return None
        results = self._checker.check(self.snapshot, {match.path for match in matches})
        if fault := next((fault for fault in results.faults if not fault.partial), None):
            raise ClinicError(f"{rule.id} could not be replayed: {fault.message}", fault.cure)
        if rule.meta.answers:
            shown = reportable(self._checker.workspace.project.settings, results.findings)
            asked = (finding for finding in shown if rules.is_answerable(finding) and rule.answers(finding))
            answers = (rules.answer(self._context, f, (m for m in matches if m.path == f.path)) for f in asked)
            fixes = [fix for fix in answers if isinstance(fix, Fix)]
        else:
            proposed = (
                rules.edits_for(self._context, match) for match in matches if rules.is_typed(self._context, match)
            )
            fixes = [Fix((), edits, rule.id, "", "rule") for edits in proposed if not isinstance(edits, str)]
        by_file = _by_file(fixes)
        for stage in (by_file[:1], by_file)[: len(by_file)]:  # A bad rule mostly fails at once, and cheaply.
            verifier = Verifier(self._checker, self.snapshot, self._lane.tidy)
            verifier.judge(stage)
            if harm := next((one for one in verifier.rejected if "is still reported" not in one.reason), None):
                edit = harm.fix.edits[0]
                return Refusal(
                    "replay", f"replayed over the repository, {harm.reason}", self.shown(edit.path, edit.start)
                )
        if rule.meta.answers:
            self.sites[rule] = len(fixes)
        return None

    def shown(self, path: str, offset: int) -> str:
        source = self.snapshot.source(path)
        line = source.position(offset)[0]
        return f"{path}:{line}: {source.line(line).strip()[:200]}"

    @cached_property
    def _lane(self) -> LocalLane:
        return LocalLane(self._checker)


def _by_file(fixes: list[Fix]) -> list[Fix]:
    """One fix for each file, since the gate need not find out which of its rewrites did the harm."""
    merged: dict[str, Fix] = {}
    for fix in filter(Edits(()).admit, fixes):
        old = merged.get(path := fix.edits[0].path, replace(fix, findings=(), edits=()))
        edits = tuple(dict.fromkeys(old.edits + fix.edits))
        merged[path] = replace(old, findings=old.findings + fix.findings, edits=edits)
    return list(merged.values())
