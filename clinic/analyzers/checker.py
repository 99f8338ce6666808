"""Runs the analyzers side by side on a snapshot, and on no file whose findings are already known."""

import hashlib
import os
from collections.abc import Callable, Collection, Iterable, Mapping, Set
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial

from clinic.analyzers.limits import check_around_overflows, refusal
from clinic.analyzers.memory import Known, Memory
from clinic.analyzers.navigation import Guide
from clinic.analyzers.protocol import Analyzer, Checked, Inferring, Navigable, Navigator, Reviewing
from clinic.analyzers.registry import FAMILIES, Family
from clinic.code.reach import affected
from clinic.errors import ClinicError
from clinic.languages import language_of
from clinic.records import Fault, Finding
from clinic.workspace.files import installation
from clinic.workspace.snapshot import Snapshot, differing
from clinic.workspace.workspace import Workspace


class Results:
    """Findings by file, as each analyzer reported them. A checked file is a key, even when it is clean."""

    def __init__(self) -> None:
        self.by_path: dict[str, list[Finding]] = {}
        self.faults: list[Fault] = []
        self.covered: dict[str, Collection[str]] = {}  # The files that each analyzer checked.
        self.skipped: set[str] = set()  # Files that some analyzer's settings leave out.

    def covers(self, finding: Finding) -> bool:
        """Whether the finding would be here if it still held."""
        return finding.path in self.covered.get(finding.source, ())

    @property
    def findings(self) -> list[Finding]:
        return [finding for findings in self.by_path.values() for finding in findings]


Wanted = Callable[[Analyzer], Collection[str] | None]  # None asks for every file.


class Checker:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._families: dict[Family, list[Analyzer]] = {}
        self._memory: dict[Analyzer, Memory] = {}  # Of those built so far, but for the disabled.
        # Called once, with a finding that comes while other analyzers are still at work.
        self.meanwhile: Callable[[Finding], None] | None = None
        self._pool = ThreadPoolExecutor(16)
        self._build = hashlib.sha256(repr(installation()).encode()).digest()

    @property
    def known(self) -> list[Analyzer]:
        """Every one, even if disabled."""
        return [one for family in FAMILIES for one in self._members(family)]

    def analyzers(self, snapshot: Snapshot) -> list[Analyzer]:
        """Those that may have something to check."""
        return self._enabled(family for family, endings in FAMILIES.items() if snapshot.ending(endings))

    def check(self, snapshot: Snapshot, paths: Collection[str] | None = None) -> Results:
        return self._gather(snapshot, lambda _: paths)

    def check_each(self, snapshot: Snapshot, paths: Mapping[str, Collection[str]]) -> Results:
        """Only the named analyzers, each on its own paths."""
        return self._gather(snapshot, lambda analyzer: paths.get(analyzer.name, ()))

    def check_change(self, before: Snapshot, after: Snapshot, within: Set[str] | None = None) -> Results:
        """The findings in `after` of every file where they may differ from those in `before`."""

        def reached(analyzer: Analyzer) -> Set[str] | None:
            with suppress(ClinicError):  # A base that cannot be analysed tells nothing about the change.
                if (fingerprint := self._fingerprint(analyzer, before)) == self._fingerprint(analyzer, after):
                    paths = self._memory[analyzer].reach(fingerprint, before.files, after)
                    return paths if within is None else paths & within
            return within

        return Results() if before.files == after.files else self._gather(after, reached)

    def navigator(self, path: str) -> Navigator | None:
        language = language_of(path)
        own = self._enabled(family for family, endings in FAMILIES.items() if path.endswith(endings))
        able = (one for one in own if language and one.follows == language and isinstance(one, Navigable))
        return next(map(Guide, able), None)

    @property
    def unsaved(self) -> bool:
        return any(memory.unsaved for memory in self._memory.values())

    def save(self) -> None:
        for memory in self._memory.values():
            with suppress(OSError):  # A full disk costs only the cache.
                memory.save(self.workspace.worktree.files)

    def close(self) -> None:
        for analyzer in self._memory:
            analyzer.close()
        self._pool.shutdown(wait=False)

    def _enabled(self, families: Iterable[Family]) -> list[Analyzer]:
        return [one for family in families for one in self._members(family) if one in self._memory]

    def _members(self, family: Family) -> list[Analyzer]:
        if family not in self._families:
            project, self._families[family] = self.workspace.project, family(self.workspace)
            for one in (one for one in self._families[family] if one.name not in project.settings.disable):
                file = project.tree_state / "findings" / f"{one.name}.json"
                self._memory[one] = Memory(file, partial(self._affected, one))
        return self._families[family]

    def _gather(self, snapshot: Snapshot, wanted: Wanted) -> Results:
        results, analyzers = Results(), self.analyzers(snapshot)
        runs = [self._pool.submit(self._run, snapshot, wanted, analyzer) for analyzer in analyzers]
        for analyzer, run in zip(analyzers, runs, strict=True):
            found, faults = run.result()
            results.faults += [fault for fault in faults if fault not in results.faults]
            results.covered[analyzer.name] = {path for path, findings in found.items() if findings is not None}
            review = analyzer.review if found and isinstance(analyzer, Reviewing) else None
            for path, findings in found.items():
                if findings is None:
                    results.skipped.add(path)
                else:
                    reviewed = review(snapshot, findings) if review and findings else findings
                    results.by_path.setdefault(path, []).extend(reviewed)
            waiting = self.meanwhile and not all(other.done() for other in runs)
            if self.meanwhile and waiting and (first := next((f for f in results.findings if not f.quiet), None)):
                self.meanwhile(first)
                self.meanwhile = None
        return results

    def _run(self, snapshot: Snapshot, wanted: Wanted, analyzer: Analyzer) -> tuple[Known, list[Fault]]:
        paths: set[str] = set()
        try:
            excludes = self.workspace.project.settings.excludes
            paths = {path for path in analyzer.select(snapshot) if not excludes(path)}
            if paths and (asked := wanted(analyzer)) is not None:
                paths.intersection_update(asked)
            if not paths:
                return {}, []
            self.workspace.once(_vet, analyzer, self._memory[analyzer])
            known = self._memory[analyzer].recall(self._fingerprint(analyzer, snapshot), snapshot, paths)
            missing = sorted(paths - known.keys())
            checked = self._fresh(analyzer, snapshot, missing)
        except ClinicError as error:
            return {}, [Fault(analyzer.name, error.message, error.cure, tuple(sorted(paths or snapshot.files)))]
        self._memory[analyzer].depend_on(checked.external)
        found: Known = {path: None if path in checked.skipped else [] for path in missing}
        for finding in sorted(set(checked.findings), key=lambda f: (f.cell or 0, f.line, f.col, f.rule, f.message)):
            if (findings := found.get(finding.path)) is not None:
                findings.append(finding)
        faulty = {path for fault in checked.faults for path in fault.paths or missing}
        unchecked = {path for fault in checked.faults if not fault.partial for path in fault.paths}
        known.update({path: findings for path, findings in found.items() if path not in faulty})
        return {path: (found if path in found else known)[path] for path in sorted(paths - unchecked)}, checked.faults

    def _fresh(self, analyzer: Analyzer, snapshot: Snapshot, paths: list[str]) -> Checked:
        files, unmerged = snapshot.read_all(paths).items(), self.workspace.listing.conflicted
        refused = {path: fault for path, data in files if (fault := refusal(path, data, path in unmerged))}
        paths = [path for path in paths if path not in refused]
        checked = check_around_overflows(analyzer, snapshot, paths) if paths else Checked()
        checked.faults += refused.values()
        return checked

    def _fingerprint(self, analyzer: Analyzer, snapshot: Snapshot) -> str:
        return self.workspace.once(_fingerprint, self._build, analyzer, snapshot)

    def _affected(self, analyzer: Analyzer, old: Mapping[str, str], snapshot: Snapshot) -> Set[str]:
        if not analyzer.follows:
            return differing(old, snapshot.files)
        keeps_types = analyzer.keeps_types if isinstance(analyzer, Inferring) else None
        return affected(self.workspace, old, snapshot, analyzer.follows, keeps_types)


def _vet(_: Workspace, analyzer: Analyzer, memory: Memory) -> None:
    if memory.forget_if_outdated():
        analyzer.close()


def _fingerprint(workspace: Workspace, build: bytes, analyzer: Analyzer, snapshot: Snapshot) -> str:
    parts = build, workspace.project.settings, analyzer.fingerprint(snapshot)
    return hashlib.sha256(os.fsencode(repr(parts))).hexdigest()
