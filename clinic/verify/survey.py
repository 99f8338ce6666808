"""The first check of a run: the findings in scope, and what could not be looked at."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, field

from clinic.analyzers.checker import Checker, Results
from clinic.analyzers.protocol import Remarking
from clinic.analyzers.python.removals import Removals
from clinic.errors import ClinicError
from clinic.languages import COMPONENTS, NOTEBOOK, PYTHON, SOURCES
from clinic.records import Fault, Finding, Kind
from clinic.scope import Scope
from clinic.settings import Settings
from clinic.verify.compare import compare
from clinic.verify.rebuilt import users_of_rebuilt_code
from clinic.verify.upgrades import Upgrades
from clinic.workspace import writer
from clinic.workspace.snapshot import differing

PLACED_BY_LINE = (Kind.MODULE, Kind.TYPE, Kind.AWAIT, Kind.MEMBER, Kind.EXPORT, Kind.KEYWORD, Kind.UNUSED_IMPORT)


@dataclass(frozen=True)
class Survey:
    findings: list[Finding]
    faults: list[Fault]
    notes: list[str]
    checked: int


@dataclass(frozen=True)
class _Check:
    results: Results
    files: set[str]  # That the run is about.
    counted: set[Finding]
    sure: set[Finding] = field(default_factory=set)  # Quiet ones that the change is known to have caused.
    unproved: set[Finding] = field(default_factory=set)  # Counted, since they cannot be shown to be old.


def survey(checker: Checker, scope: Scope) -> Survey:
    project, snapshot = checker.workspace.project, scope.snapshot
    first = _of_change(checker, scope) if scope.bases else _of_paths(checker, scope)
    results, faults = first.results, first.results.faults.copy()
    shown = reportable(project.settings, results.findings, first.sure)
    findings = [finding for finding in shown if finding in first.counted and scope.holds(finding.path)]
    files = {path for path in first.files if path.endswith(SOURCES) and scope.holds(path)}
    excluded = {path for path in files if project.settings.excludes(path)}
    skipped = (files & results.skipped).difference(results.by_path, *(fault.paths for fault in faults))
    if not (results.by_path or faults or scope.bases or scope.may_be_empty or scope.shard):
        deliberate = excluded | {path for path in skipped if path.endswith(PYTHON + NOTEBOOK)}
        if not (any(scope.paths) and files and files == deliberate):
            cure = "Check the path, .gitignore, `exclude` and the tsconfig's `include`."
            faults.append(Fault("clinic", f"no file was checked in {scope.label}", cure))
    if writer.interrupted(project):
        cure = "Run `clinic fix` or `clinic undo`."
        faults.append(Fault("clinic", "an interrupted run left edits unconfirmed", cure))
    apart = [fault for fault in faults if fault.apart and files.isdisjoint(fault.paths)]
    named = excluded.intersection(scope.paths) if not scope.may_be_empty else set()
    unproved = {finding.path for finding in first.unproved.intersection(findings)}
    notes = [
        *_listed("Skipped, as `include` or `exclude` in the project's settings leaves them out", skipped | named),
        *_listed("Not covered", {path for path in files - excluded if path.endswith(COMPONENTS)}),
        *_listed("Not checked, as their example is not installed", {path for fault in apart for path in fault.paths}),
        *_listed(
            "Counted as new, as they rest on a dependency, submodule or build that this change replaces", unproved
        ),
    ]
    for analyzer in checker.analyzers(snapshot):
        with suppress(ClinicError):  # Its settings are broken, which is among the faults.
            notes += analyzer.remarks(snapshot, files - excluded) if isinstance(analyzer, Remarking) else ()
    return Survey(findings, [fault for fault in faults if fault not in apart], notes, len(results.by_path))


def _of_paths(checker: Checker, scope: Scope) -> _Check:
    snapshot = scope.snapshot
    settings = {config for path in scope.paths for config in snapshot.above(f"{path}/", "tsconfig.json")}
    results = checker.check(snapshot, None if scope.files is None else scope.files | settings)
    return _Check(results, set(snapshot.files), set(results.findings))


def _of_change(checker: Checker, scope: Scope) -> _Check:
    snapshot = scope.snapshot
    changed = differing(scope.bases[0].files, snapshot.files)
    removals = Removals(scope.bases[0], snapshot, changed)

    def matters(finding: Finding) -> bool:
        return not finding.quiet or removals.cause(finding)

    first, *others = (compare(checker, base, snapshot, within=scope.files, matters=matters) for base in scope.bases)
    results, new = first.results, set(first.new).intersection(*(other.new for other in others))
    sure = {finding for finding in new if finding.quiet and removals.cause(finding)}
    # An import that was optional is no excuse for one that is not.
    new |= {now for old, now in first.now.items() if old.quiet and not now.quiet and now.kind is Kind.MODULE}
    users = set.intersection(*(users_of_rebuilt_code(checker.workspace, base, snapshot) for base in scope.bases))
    upgrades = [Upgrades(checker.workspace, base, snapshot) for base in scope.bases]
    if more := set(filter(scope.holds, users.union(upgrades[0].users))):
        results = checker.check(snapshot, more.union(results.by_path, *(fault.paths for fault in results.faults)))
    old = set(results.findings) - new if more else ()
    unproved = {f for f in old if f.path in users or all(upgrade.may_have_caused(f) for upgrade in upgrades)}
    return _Check(results, changed & snapshot.files.keys(), new | unproved, sure, unproved)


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
    if finding.kind is Kind.LINT:  # ESLint's `no-debugger` is Biome's `suspicious/noDebugger`.
        return finding.path, finding.rule.rpartition("/")[2].replace("-", "").lower(), finding.line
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
