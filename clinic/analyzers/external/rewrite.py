"""The safe fixes of a tool that does not print them: run its `--fix` on copies, and see what changed."""

import os
import posixpath
import shutil
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from clinic import diff
from clinic.analyzers.external.job import Job
from clinic.errors import ClinicError
from clinic.languages import SETTINGS
from clinic.records import Edit, Finding, Kind
from clinic.source import Source
from clinic.workspace.files import link


def with_safe_fixes(
    job: Job, failing: list[Finding], every: Sequence[Finding], fix: Callable[[Job], Iterable[Finding]]
) -> list[Finding]:
    """`every` also has the findings that do not count. `fix` rewrites a job's files, and returns what is left."""
    paths = sorted({finding.path for finding in failing if finding.kind is not Kind.SYNTAX})
    paths = [path for path in paths if job.snapshot.source(path).is_utf8]
    if not paths:
        return failing
    with TemporaryDirectory(prefix="clinic-") as folder:
        root = Path(folder).resolve() / job.root.name
        try:
            _shadow(job, paths, root)
            left = Counter(map(_key, fix(replace(job, root=root, paths=paths))))
        except ClinicError, OSError:
            return failing
        fixed = {path: Source(path, (root / path).read_bytes()).text for path in paths}
    gone = Counter(map(_key, every)) - left
    edits: dict[Finding, tuple[Edit, ...]] = {}
    for path, text in fixed.items():
        edits |= _share(job.snapshot.source(path), text, [f for f in every if f.path == path and gone[_key(f)]])
    return [replace(one, suggestion=edits[one], safe=True) if one in edits else one for one in failing]


def _key(finding: Finding) -> object:
    return finding.path, finding.rule, finding.message


def _shadow(job: Job, paths: Sequence[str], root: Path) -> None:
    """A tree with copies of the paths and of the settings around them, and links to everything else."""
    folders = {folder for path in paths for folder in Path(path).parents}
    for folder in folders:
        (root / folder).mkdir(parents=True, exist_ok=True)
    for path in paths:
        (root / path).write_bytes(job.snapshot.read(path))
    for folder in folders:
        for entry in os.scandir(job.root / folder):
            copy = root / folder / entry.name
            if entry.name == ".git" or copy.exists():
                continue
            if entry.is_file() and (entry.name.endswith(SETTINGS) or entry.name == posixpath.basename(job.config)):
                shutil.copyfile(entry.path, copy)
            else:
                link(copy, Path(entry.path), folder=entry.is_dir())


def _share(source: Source, fixed: str, findings: list[Finding]) -> dict[Finding, tuple[Edit, ...]]:
    """Each edit goes to the findings on its lines. If one has none, some fix may be in two parts, so none is taken."""
    shares: dict[Finding, tuple[Edit, ...]] = defaultdict(tuple)
    withheld = set()
    for edit in _line_edits(source, fixed):
        owners = [finding for finding in findings if finding.start <= edit.end and edit.start <= finding.end]
        owners = [finding for finding in owners if finding.start < edit.end or edit.start == edit.end]
        if not owners:
            return {}
        # Only clinic's own fixer may remove an import, as it alone looks at the rest of the project.
        if any(finding.kind is Kind.UNUSED_IMPORT for finding in owners):
            withheld.update(owners)
        for finding in owners:
            shares[finding] += (edit,)
    return {finding: edits for finding, edits in shares.items() if finding not in withheld}


def _line_edits(source: Source, fixed: str) -> Iterator[Edit]:
    """A line at a time where that is possible, so that fixing one finding leaves its neighbours alone."""
    for edit in diff.line_edits(source.path, source.text, fixed):
        old, new = diff.lines(source.text[edit.start : edit.end]), diff.lines(edit.text)
        if len(old) != len(new):
            yield edit
            continue
        start = edit.start
        for was, now in zip(old, new, strict=True):
            yield Edit(source.path, start, start + len(was), now)
            start += len(was)
