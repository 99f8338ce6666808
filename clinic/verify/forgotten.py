"""Findings that work outside the change may cure. Their code may be right, and a fix would then break it."""

import os
import re
import time
from collections.abc import Collection
from contextlib import suppress

from clinic.analyzers.checker import Checker
from clinic.analyzers.external.runners import runner_homes
from clinic.records import Doubt, Finding, Kind
from clinic.verify.compare import compare
from clinic.workspace.snapshot import Snapshot

GONE = Doubt(
    "Your work tree does not have this fault. `git status` shows what is not part of this change yet.", manual=True
)
STASH_LIFE = 3600  # Seconds. A runner never deletes its patches, and may install hooks after it writes one.
WITHIN_FILE = (Kind.NAME, Kind.UNUSED, Kind.UNUSED_IMPORT)
ACROSS_FILES = (Kind.EXPORT, Kind.MEMBER, Kind.KEYWORD)
SECTION = re.compile(r"^index (\w+)\.\..*\n--- .*\n\+\+\+ ([^\t\n]+).*\n((?:[-+@ \\].*\n|\n)*)", re.MULTILINE)


def forgotten(checker: Checker, snapshot: Snapshot, findings: Collection[Finding]) -> dict[Finding, Doubt]:
    if not findings:
        return {}
    there = compare(checker, snapshot, checker.workspace.worktree, within={finding.path for finding in findings})
    doubts = {finding: GONE for finding in findings if there.results.covers(finding) and finding not in there.now}
    if "PRE_COMMIT" in os.environ:
        stashed = _stashed_words(snapshot)
        doubts |= {finding: doubt for finding in findings if (doubt := _mentioned(snapshot, finding, stashed))}
    return doubts


def _mentioned(snapshot: Snapshot, finding: Finding, stashed: dict[str, set[str]]) -> Doubt | None:
    name = re.findall(r"[\w$]+", snapshot.text(finding.path)[finding.start : finding.end])[-1:]
    for path, words in stashed.items():
        relevant = finding.kind in ACROSS_FILES or (finding.kind in WITHIN_FILE and path == finding.path)
        if relevant and words.intersection(name):
            cure = "Stage them, or run `clinic fix --staged`, which sees them."
            return Doubt(f"Your unstaged edits to {path} mention `{name[0]}`. {cure}", manual=True)
    return None


def _stashed_words(snapshot: Snapshot) -> dict[str, set[str]]:
    """The words that unstaged edits add to each file. pre-commit and prek move those edits to a patch for the run."""
    pre_commit, prek = runner_homes()
    recent = []
    for patch in (*pre_commit.glob("patch*"), *prek.glob("patches/*")):
        with suppress(OSError):
            if (age := time.time() - patch.stat().st_mtime) < STASH_LIFE:
                recent.append((age, patch.read_text("utf-8", "replace")))
    for _, text in sorted(recent):
        found = {}
        for id, name, body in SECTION.findall(text):
            path = _unquoted(name).removeprefix("b/")
            if snapshot.files.get(path, "").startswith(id):  # Else the patch is of another project or an earlier run.
                added = "\n".join(line for line in body.split("\n") if line.startswith("+"))
                found[path] = set(re.findall(r"[\w$]+", added))
        if found:
            return found
    return {}


def _unquoted(name: str) -> str:
    """git writes an unusual name as a C string of its bytes."""
    if not name.startswith('"'):
        return name
    return os.fsdecode(name[1:-1].encode().decode("unicode_escape").encode("latin-1"))
