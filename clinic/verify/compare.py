"""The comparison that carries clinic: the findings of two snapshots, matched without line numbers."""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Set
from dataclasses import dataclass

from clinic import diff
from clinic.analyzers.checker import Checker, Results
from clinic.languages import SOURCES
from clinic.records import Finding, Kind
from clinic.workspace.snapshot import Snapshot, differing

Key = Callable[[Finding], Hashable]


@dataclass(frozen=True)
class Comparison:
    results: Results  # Of the later snapshot, in every file that the change can reach.
    now: dict[Finding, Finding]  # What each surviving finding has become.
    new: list[Finding]


def compare(
    checker: Checker,
    before: Snapshot,
    after: Snapshot,
    targets: Collection[Finding] = (),
    within: Set[str] | None = None,
    matters: Callable[[Finding], bool] = lambda _: True,
) -> Comparison:
    """Of two findings that cannot be told apart, a target is the one taken to be gone.

    An analyzer's findings in a file are left out of the comparison where none of them matters.
    """
    results = checker.check_change(before, after, within)
    found = results.findings
    compared = {(finding.source, finding.path) for finding in found if matters(finding)}
    if not (findings := [finding for finding in found if (finding.source, finding.path) in compared]):
        return Comparison(results, {}, [])
    changed = differing(before.files, after.files)
    wanted: dict[str, set[str]] = defaultdict(changed.copy)
    for finding in findings:
        wanted[finding.source].add(finding.path)
    earlier = checker.check_each(before, wanted).findings
    old = [finding for finding in earlier if results.covers(finding) or finding.path not in after.files]
    stayed = {(f.source, f.path, f.rule, f.code) for f in found if (f.source, f.path) not in compared}
    old = [finding for finding in old if (finding.source, finding.path, finding.rule, finding.code) not in stayed]
    if within is not None:  # Code may have moved in from a file outside.
        lines = {finding.code.strip() for finding in findings}
        if sources := {f.path for f in earlier if f.code.strip() in lines} & changed & (after.files.keys() - within):
            return compare(checker, before, after, targets, within | sources, matters)
    now = match(sorted(old, key=targets.__contains__), findings, before, after)
    kept = set(now.values())
    return Comparison(results, now, [finding for finding in findings if finding not in kept])


def match(old: list[Finding], new: list[Finding], before: Snapshot, after: Snapshot) -> dict[Finding, Finding]:
    """Pair findings from the surest evidence to the weakest, each at most once."""
    origin = renames(before, after) if old and new else {}

    def source(finding: Finding) -> str:
        return origin.get(finding.path, finding.path)

    def was(finding: Finding) -> tuple[int, bool]:
        if finding.cell is not None or source(finding) not in before.files:
            return finding.line, False
        if before.files[source(finding)] == after.files[finding.path]:
            return finding.line, True
        return diff.old_line(diff.hunks(before.text(source(finding)), after.text(finding.path)), finding.line)

    successor = {old_path: path for path, old_path in origin.items()}

    def old_hunk(finding: Finding) -> tuple[int, bool]:
        path = successor.get(finding.path, finding.path)
        if finding.cell is None and path in after.files:
            for hunk in diff.hunks(before.text(finding.path), after.text(path)):
                if finding.line - 1 in hunk.old:
                    return hunk.old.start + 1, False
        return finding.line, finding.cell is None

    passes: list[tuple[Key, Key]] = [
        (lambda f: (f.path, f.line, True, f.col, f.message), lambda f: (source(f), *was(f), f.col, f.message)),
        # The same code at fault under the same rule, though the types or modules in its message have new names.
        (lambda f: (f.path, f.line, True, f.col), lambda f: (source(f), *was(f), f.col)),
        (lambda f: (f.path, _gist(f), f.code.strip()), lambda f: (source(f), _gist(f), f.code.strip())),
        (lambda f: (f.path, _gist(f), *old_hunk(f)), lambda f: (source(f), _gist(f), *was(f))),
        (lambda f: (_gist(f), f.code.strip()), lambda f: (_gist(f), f.code.strip())),  # Moved to another file.
    ]
    pairs: dict[Finding, Finding] = {}
    for old_key, new_key in passes:
        if not (old and new):
            break
        waiting = defaultdict[Hashable, deque[Finding]](deque)
        for finding in old:
            waiting[_rule(finding), old_key(finding)].append(finding)
        unmatched = []
        for finding in new:
            if queue := waiting.get((_rule(finding), new_key(finding))):
                pairs[queue.popleft()] = finding
            else:
                unmatched.append(finding)
        old, new = [finding for finding in old if finding not in pairs], unmatched
    return pairs


def _rule(finding: Finding) -> tuple[str, str]:
    """TypeScript 5 makes ten spelling suggestions a run, and an undefined name that gets one has another code."""
    return finding.source, finding.kind if finding.kind is Kind.NAME else finding.rule


def _gist(finding: Finding) -> str:
    """The message without what can change while the fault stays: hints, line numbers and lengths."""
    message = re.sub(r"\s*Did you mean.*", "", finding.message, flags=re.DOTALL)
    return re.sub(r"\b\d+\b", "", message) if finding.kind is Kind.LINT else message


def renames(before: Snapshot, after: Snapshot) -> dict[str, str]:
    """The old path of each new file that keeps most lines of a removed one. Unlike git, it sees untracked files."""
    removed = sorted(before.files.keys() - after.files.keys())
    added = sorted(after.files.keys() - before.files.keys())
    by_id = {before.files[path]: path for path in removed}
    found = {path: by_id.pop(after.files[path]) for path in added if after.files[path] in by_id}
    holders = defaultdict(list)
    sizes = {}
    for path, lines in _line_sets(before, by_id.values() if len(found) < len(added) else ()).items():
        sizes[path] = len(lines)
        for line in lines:
            holders[line].append(path)
    scores = []
    for path, lines in _line_sets(after, (path for path in added if sizes and path not in found)).items():
        shared = defaultdict[str, int](int)
        for old in (old for line in lines if len(holders[line]) < 50 for old in holders[line]):
            shared[old] += 1
        scores += [(count / max(len(lines), sizes[old]), path, old) for old, count in shared.items()]
    taken = set()
    for score, path, old in sorted(scores, reverse=True):
        if score >= 0.5 and path not in found and old not in taken:
            found[path] = old
            taken.add(old)
    return found


def _line_sets(snapshot: Snapshot, paths: Iterable[str]) -> Mapping[str, set[bytes]]:
    contents = snapshot.read_all(path for path in paths if path.endswith(SOURCES))
    return {path: set(map(bytes.strip, data.splitlines())) - {b""} for path, data in contents.items()}
