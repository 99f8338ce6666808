"""The first check of a run: the findings in scope, and what could not be looked at."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass

from clinic.analyzers.checker import Checker
from clinic.analyzers.protocol import Remarking
from clinic.analyzers.python.noise import is_caused
from clinic.errors import ClinicError
from clinic.languages import COMPONENTS, NOTEBOOK, PYTHON, SOURCES
from clinic.records import Fault, Finding, Kind
from clinic.scope import Scope
from clinic.settings import Settings
from clinic.verify.compare import compare
from clinic.verify.rebuilt import users_of_rebuilt_code
from clinic.workspace import writer
from clinic.workspace.snapshot import differing

PLACED_BY_LINE = (Kind.MODULE, Kind.TYPE, Kind.AWAIT, Kind.MEMBER, Kind.EXPORT, Kind.KEYWORD, Kind.UNUSED_IMPORT)


@dataclass(frozen=True)
class Survey:
    findings: list[Finding]
    faults: list[Fault]
    notes: list[str]
    checked: int


def survey(checker: Checker, scope: Scope) -> Survey:
    project, snapshot, unproved = checker.workspace.project, scope.snapshot, set[Finding]()
    if scope.bases:
        first, *others = (compare(checker, base, snapshot, within=scope.files) for base in scope.bases)
        results, new = first.results, set(first.new).intersection(*(other.new for other in others))
        doubted = set.intersection(*(users_of_rebuilt_code(checker.workspace, base, snapshot) for base in scope.bases))
        if doubted := set(filter(scope.holds, doubted)):
            results = checker.check(snapshot, doubted.union(results.by_path, *(f.paths for f in results.faults)))
            unproved = {finding for finding in results.findings if finding.path in doubted} - new
            new |= unproved
        changed = differing(scope.bases[0].files, snapshot.files)
        files = changed & snapshot.files.keys()
        sure = {finding for finding in new if finding.quiet and is_caused(finding, scope.bases[0], snapshot, changed)}
        # An import that was optional is no excuse for one that is not.
        new |= {now for old, now in first.now.items() if old.quiet and not now.quiet and now.kind is Kind.MODULE}
    else:
        files = set(snapshot.files)
        settings = {config for path in scope.paths for config in snapshot.above(f"{path}/", "tsconfig.json")}
        results = checker.check(snapshot, None if scope.files is None else scope.files | settings)
        new, sure = set(results.findings), set()
    shown = reportable(project.settings, results.findings, sure)
    findings = [finding for finding in shown if finding in new and scope.holds(finding.path)]
    files = {path for path in files if path.endswith(SOURCES) and scope.holds(path)}
    excluded = {path for path in files if project.settings.excludes(path)}
    skipped = (files & results.skipped) - results.by_path.keys()
    faults = results.faults.copy()
    if not (results.by_path or faults or scope.bases or scope.may_be_empty or scope.shard):
        deliberate = excluded | {path for path in skipped if path.endswith(PYTHON + NOTEBOOK)}
        if not (any(scope.paths) and files and files == deliberate):
            cure = "Check the path, .gitignore, `exclude` and the tsconfig's `include`."
            faults.append(Fault("clinic", f"no file was checked in {scope.label}", cure))
    if writer.interrupted(project):
        faults.append(
            Fault("clinic", "an interrupted run left edits unconfirmed", "Run `clinic fix` or `clinic undo`.")
        )
    named = excluded.intersection(scope.paths) if not scope.may_be_empty else set()
    notes = [
        *_listed("Skipped, as `include` or `exclude` in the project's settings leaves them out", skipped | named),
        *_listed("Not covered", {path for path in files - excluded if path.endswith(COMPONENTS)}),
    ]
    rebuilt = "Counted as new, as they use a submodule or build output that changed: the findings in"
    notes += _listed(rebuilt, {finding.path for finding in unproved.intersection(findings)})
    for analyzer in checker.analyzers:
        with suppress(ClinicError):  # Its settings are broken, which is among the faults.
            notes += analyzer.remarks(snapshot, files - excluded) if isinstance(analyzer, Remarking) else ()
    return Survey(findings, faults, notes, len(results.by_path))


def reportable(settings: Settings, findings: Iterable[Finding], sure: Collection[Finding] = ()) -> list[Finding]:
    """Without the ignored and, unless `sure`, the quiet; and with one finding for a fault that two analyzers report."""
    first_source: dict[object, str] = {}
    kept = []
    for finding in findings:
        if (not finding.quiet or finding in sure) and first_source.setdefault(
            _cause(finding), finding.source
        ) == finding.source:
            kept.append(finding)
    return [finding for finding in kept if not settings.ignores(finding)] if settings.ignore else kept


def _cause(finding: Finding) -> object:
    if finding.kind is Kind.SYNTAX:
        return finding.path, finding.kind
    if finding.kind is Kind.LINT:
        return finding.path, finding.rule, finding.line
    return (
        finding.path,
        finding.kind,
        finding.cell,
        finding.line,
        None if finding.kind in PLACED_BY_LINE else finding.col,
    )


def _listed(what: str, paths: Collection[str]) -> list[str]:
    more = f" and {len(paths) - 3} more" if len(paths) > 3 else ""
    return [f"{what}: {', '.join(sorted(paths)[:3])}{more}."] if paths else []
