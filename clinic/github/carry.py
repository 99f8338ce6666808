"""From the commit that was checked, usually a merge, to the pull request's own head."""

from collections.abc import Iterable

from clinic import diff
from clinic.github.result import FixedFile
from clinic.languages import SOURCES
from clinic.outcome import Item
from clinic.source import Source
from clinic.verify.delivery import fixed_together, harmful
from clinic.verify.repair import Repair
from clinic.workspace.git import Git
from clinic.workspace.snapshot import Snapshot, differing

BEHIND = "Its fix holds only together with the base branch. Merge that into this one, and it will be offered."
ELSEWHERE = "Its fix also edits another shard's project. `clinic fix` applies it."
FOREIGN = "Its fix edits a file that is neither Python nor TypeScript. `clinic fix` applies it."
DEPENDENT = "Its fix depends on another that could not be offered."


def settle(repair: Repair, head: Snapshot, own: frozenset[str] | None) -> None:
    """Retract each fix that does not hold on the head alone, or edits a file beyond this shard's `own`."""
    before, retracted = repair.scope.snapshot, False
    while paths := sorted(differing(before.files, repair.snapshot.files)):
        withheld = {path: ELSEWHERE for path in paths if own is not None and path not in own}
        withheld |= {path: FOREIGN for path in paths if not path.endswith(SOURCES)}  # A result may not carry it.
        carried = {path: _carried(before, repair.snapshot, head.source(path)) for path in paths if path in head.files}
        contents = {path: data for path, data in carried.items() if data is not None}
        withheld |= {path: BEHIND for path in paths if path not in contents}
        if not withheld and head.files != before.files:
            withheld = dict.fromkeys(harmful(repair, head, contents), BEHIND)
        if not withheld and retracted:
            withheld = dict.fromkeys(harmful(repair, before, repair.snapshot.read_all(paths)), DEPENDENT)
        if not withheld:
            return
        retracted = True
        for path, reason in withheld.items():
            repair.retract(fixed_together(repair, path), reason)


def _carried(before: Snapshot, after: Snapshot, target: Source) -> bytes | None:
    path = target.path
    if target.data == before.read(path):
        return after.read(path)
    try:
        edits = diff.transplant(path, before.text(path), after.text(path), target.text)
        return target.edited(edits) if edits else None
    except ValueError:
        return None


def head_changes(git: Git, before: Snapshot, after: Snapshot, head: Snapshot) -> list[FixedFile]:
    """Against git's own bytes, whose line endings a checkout may have changed."""
    paths = sorted(differing(before.files, after.files))
    stored = map(Source, paths, git.blobs([head.files[path] for path in paths]), strict=True)
    return [
        FixedFile(file.path, file.data, data) for file in stored if (data := _carried(before, after, file)) is not None
    ]


def head_lines(items: Iterable[Item], before: Snapshot, head: Snapshot) -> dict[str, int | None]:
    lines: dict[str, int | None] = {}
    for item in items:
        path, line = item.finding.path, item.finding.line
        if path not in head.files:
            lines[item.id] = None
        elif item.finding.cell is None and head.files[path] != before.files[path]:
            there, intact = diff.old_line(diff.hunks(head.text(path), before.text(path)), line)
            lines[item.id] = there if intact else None
    return lines
