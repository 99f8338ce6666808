"""What a run adds to the examples: its model fixes, and what people did about the findings of earlier runs.

A clean run with nothing remembered costs one failed `open`.
"""

import json
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from clinic.analyzers.checker import Checker
from clinic.fixers.rules import is_answerable
from clinic.languages import language_of
from clinic.outcome import Outcome
from clinic.records import Applied, Finding, Kind
from clinic.source import splice
from clinic.workspace import files
from clinic.workspace.snapshot import Snapshot, blob_id

if TYPE_CHECKING:
    from clinic.learn.store import Example

MOST_FILES, LARGEST = 300, 300_000


def record(checker: Checker, outcome: Outcome) -> list[str]:
    """Returns notes for the receipt."""
    notes: list[str] = []
    with optional(notes):
        examples = model_examples(outcome.applied, outcome.after) + Reported(checker).settle(outcome)
        if examples or any(item.left for item in outcome.items):
            from clinic.learn.store import add_examples, ripe_note

            add_examples(outcome.project, examples)
            notes += ripe_note(outcome.project)
    return notes


@contextmanager
def optional(notes: list[str]) -> Iterator[None]:
    """A failure to learn must not cost the run its verified fixes, or its report."""
    try:
        yield
    except Exception as error:
        if os.environ.get("CLINIC_DEBUG") and not isinstance(error, OSError):
            raise
        notes.append(f"Nothing was learned from this run: {error!r}")


def model_examples(applied: Iterable[Applied], snapshot: Snapshot) -> list[Example]:
    found = []
    for one in (one for one in applied if one.fix.lane == "model" and len(one.before) == 1):
        from clinic.learn.examples import from_fixes

        [(path, old)] = one.before.items()
        if fixed := [finding for finding in one.fix.findings if finding.path == path and _teaches(finding)]:
            found += from_fixes(path, old, splice(old, one.fix.edits), fixed, "model", snapshot.files)
    return found


def _teaches(finding: Finding) -> bool:
    return is_answerable(finding) and bool(language_of(finding.path))


class Reported:
    """The files in which findings were left, as they then stood: an index, and one record a file."""

    def __init__(self, checker: Checker) -> None:
        self._checker, self._workspace = checker, checker.workspace
        self._folder = checker.workspace.project.tree_state / "reported-1"
        self._index: dict[str, list[str]] = {}  # Each path's content id then, its staged id, and its findings' hash.
        with suppress(OSError, ValueError):
            self._index = json.loads((self._folder / "index.json").read_bytes())

    def settle(self, outcome: Outcome) -> list[Example]:
        """Give what has been fixed since, and remember what this run leaves."""
        earlier, disk, found = dict(self._index), self._workspace.worktree.files, []
        for path, (id, staged, _) in earlier.items():
            now = outcome.before.files.get(path)
            if now == disk.get(path) != id:
                # Going back to the staged content takes an edit back, and fixes nothing.
                found += self._fixed(outcome.before, path) if now and now != staged else []
                self._forget(path)
        for path in outcome.written:
            self._forget(path)
        shown, left = outcome.after if outcome.written else outcome.before, defaultdict(list)
        for item in (item for item in outcome.items if item.left and not item.uncovered):
            if _teaches(finding := item.left if outcome.written and item.left else item.finding):
                left[finding.path].append(finding)
        for path, findings in left.items():
            self._remember(shown, path, findings)
        if self._index != earlier:
            files.replace(self._folder / "index.json", json.dumps(self._index).encode())
        return found

    def _name(self, path: str) -> str:
        return f"{blob_id(ascii(path).encode())}.json"

    def _forget(self, path: str) -> None:
        if self._index.pop(path, None):
            (self._folder / self._name(path)).unlink(missing_ok=True)

    def _remember(self, snapshot: Snapshot, path: str, findings: list[Finding]) -> None:
        rows = [(f.source, f.rule, f.kind, f.message, f.path, f.start, f.end, f.line, f.col, f.code) for f in findings]
        entry = [snapshot.files[path], self._workspace.listing.index.get(path, ""), blob_id(ascii(rows).encode())]
        room = path in self._index or len(self._index) < MOST_FILES
        if room and self._index.get(path) != entry and len(text := snapshot.text(path)) < LARGEST:
            files.replace(self._folder / self._name(path), json.dumps([text, rows]).encode())
            self._index[path] = entry

    def _fixed(self, snapshot: Snapshot, path: str) -> list[Example]:
        from clinic.diff import hunks
        from clinic.verify.compare import match

        try:
            old, rows = json.loads((self._folder / self._name(path)).read_bytes())
        except OSError, ValueError:
            return []
        reported = [replace(finding := Finding(*row), kind=Kind(finding.kind)) for row in rows]
        changes = hunks(old, snapshot.text(path))
        if not any(finding.line - 1 in hunk.old for finding in reported for hunk in changes):
            return []
        results = self._checker.check(snapshot, [path])
        now = [finding for finding in results.findings if not finding.quiet]
        if results.faults or any(finding.kind is Kind.SYNTAX for finding in now):
            return []
        pairs = match(reported, now, snapshot.with_files({path: old.encode()}), snapshot)
        # An edit that traded its finding for another is no fix.
        fresh = {finding.line - 1 for finding in now if finding not in pairs.values()}
        spoilt = {line for hunk in changes if fresh.intersection(hunk.new) for line in hunk.old}
        fixed = [f for f in reported if f not in pairs and results.covers(f) and f.line - 1 not in spoilt]
        if not fixed:
            return []
        from clinic.learn.examples import from_fixes

        return from_fixes(path, old, snapshot.text(path), fixed, "person", snapshot.files)
