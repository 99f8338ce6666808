"""Break real projects at random, and compare the files that clinic would check again with those whose findings change.

python benchmarks/reach.py [PROJECT...] [--edits N] [--seed N]
"""

import argparse
import random
import re
import statistics
import sys
from pathlib import Path

from speed_projects import SUBJECTS, prepare

from clinic.analyzers.checker import Checker
from clinic.code.reach import affected
from clinic.languages import language_of
from clinic.workspace.project import open_project
from clinic.workspace.workspace import Workspace

EDITS = {
    "python": [
        (r"(?<=-> )[\w.]+", "bytes"),
        (r"(?<=\w: )[A-Za-z]\w+", "bytes"),
        (r"(?<=def )\w+", "renamed"),
        (r"(?<=class )\w+", "Renamed"),
        (r"(?<=return )\w+", "b''"),
        (r"(?m)(?<=return ).*[\w)]$", "b''"),
        (r"(?<=\w = )\w+", "b''"),
        (r"(?<=self\.)\w+(?= =)", "renamed"),
        (r"(?m)^\w+ = .*", ""),
        (r"(?m)^from .* import \w+$", ""),
    ],
    "typescript": [
        (r"(?<=\): )\w+", "symbol"),
        (r"(?<=\w: )\w+", "symbol"),
        (r"(?<=return )\w+", "Symbol()"),
        (r"(?<=return )[^\n;{(\[]+;", "null as any as symbol;"),
        (r"(?<=const \w = )\w+", "Symbol()"),
        (r"(?m)^export ", ""),
        (r"(?m)(?<=^  )\w+(?=\??[:(])", "renamed"),
        (r"(?<=extends )[\w.]+", "Date"),
        (r"(?m)^(import|export) .* from .*", ""),
    ],
}


def findings(analyzer, snapshot):
    """Straight from the analyzer, past the cache. Messages are left out: a union's members come in any order."""
    checked = analyzer.check(snapshot, analyzer.select(snapshot))
    return {(finding.path, finding.line, finding.col, finding.rule) for finding in checked.findings}


def trial(root, language, edits, dice):
    workspace = Workspace(open_project([root]), lasting=True)
    checker, start = Checker(workspace), workspace.worktree
    analyzer = next(one for one in checker.known if one.name in ("tsc", "pyrefly") and one.follows == language)
    paths = [path for path in start.files if language_of(path) == language]
    before, shares, felt, missed = findings(analyzer, start), [], 0, 0
    while len(shares) < edits:
        [path] = dice.choices(paths, [len(start.read(path)) for path in paths])
        text, (pattern, new) = start.text(path), dice.choice(EDITS[language])
        if places := list(re.finditer(pattern, text)):
            place = dice.choice(places)
            (root / path).write_text(text[: place.start()] + new + text[place.end() :])
            workspace.refresh()
            edited = workspace.worktree
            reached = affected(workspace, start.files, edited, language, getattr(analyzer, "keeps_types", None))
            changed = {row[0] for row in before ^ findings(analyzer, edited)}
            (root / path).write_text(text)
            shares.append(len(reached) / len(paths))
            felt += bool(changed - {path})
            if changed - reached:
                missed += 1
                print(f"MISSED {sorted(changed - reached)} after {path}: {place[0]!r} at {place.start()} to {new!r}")
    checker.close()
    median, mean = statistics.median(shares), statistics.mean(shares)
    print(f"{root.name}: {edits} edits, {felt} felt in other files, {missed} missed;", end=" ")
    print(f"files checked again: median {median:.0%}, mean {mean:.0%}", flush=True)
    return missed


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("projects", nargs="*", default=list(SUBJECTS))
    parser.add_argument("--edits", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--folder", type=Path, default=Path(__file__).parent.parent / ".tools" / "speed")
    options = parser.parse_args()
    missed = 0
    for name in options.projects:
        root, language = prepare(options.folder.resolve(), name), "typescript" if SUBJECTS[name].compiler else "python"
        missed += trial(root, language, options.edits, random.Random(options.seed))
    return bool(missed)


if __name__ == "__main__":
    sys.exit(main())
