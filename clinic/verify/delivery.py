"""From verified fixes in memory to the work tree, which may have moved on or never matched the index."""

import os
import shlex
import signal
import subprocess
import sys
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from clinic import diff, process
from clinic.capping import cap_file
from clinic.records import Rejected
from clinic.verify.compare import compare
from clinic.verify.repair import Repair
from clinic.workspace import writer
from clinic.workspace.project import Project
from clinic.workspace.snapshot import Snapshot, differing


@dataclass
class Delivery:
    written: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    unstaged: bool = False


def deliver(repair: Repair) -> Delivery:
    """Fixes that cannot be written are retracted from the repair."""
    workspace, delivery = repair.workspace, Delivery()
    if not repair.applied:
        return delivery
    workspace.note_disturbance()
    workspace.refresh()
    disk = workspace.worktree
    contents = _contents(repair, disk, delivery)
    changes = {path: writer.Change(disk.read(path), data) for path, data in contents.items() if data != disk.read(path)}
    project, failure = workspace.project, ""
    if changes:
        groups = {frozenset(fixed_together(repair, path) & changes.keys()) for path in changes}
        with writer.writing(project, changes, "fix", groups):
            if project.settings.verify.command and (failure := _run_command(project)):
                _take_back(repair, contents.keys(), failure, delivery)
    if not failure:
        delivery.written = sorted(changes)
        delivery.unstaged = bool(contents) and not repair.scope.on_disk
    if delivery.unstaged:
        partly = any(data != repair.snapshot.read(path) for path, data in contents.items())
        delivery.notes.append(_staging_advice(sorted(contents), partly=partly))
    if changes:
        workspace.refresh()
    return delivery


def _contents(repair: Repair, disk: Snapshot, delivery: Delivery) -> dict[str, bytes]:
    """What to write. Unless that is exactly what was verified, it is verified again."""
    before, exact = repair.scope.snapshot, disk.files == repair.scope.snapshot.files
    while True:
        contents, withheld = {}, {}
        for path in sorted(differing(before.files, repair.snapshot.files)):
            try:
                contents[path] = _content(repair, disk, path)
            except ValueError as error:
                withheld[path] = str(error)
        if contents and not withheld and not exact:
            withheld = harmful(repair, disk, contents)
        if not withheld:
            return contents
        exact = False
        for path, reason in withheld.items():
            delivery.notes.append(f"{path} was left alone, as {reason}.")
            repair.retract(fixed_together(repair, path), f"Its fix was not written, as {reason}.")


def _content(repair: Repair, disk: Snapshot, path: str) -> bytes:
    before, after = repair.scope.snapshot, repair.snapshot
    if path not in disk.files:
        raise ValueError("it is no longer in the work tree")
    expected = (before if repair.scope.on_disk else disk).read(path)
    if reason := writer.obstacle(repair.workspace.project, path, expected):
        raise ValueError(reason)
    if expected == before.read(path):
        return after.read(path)
    edits = diff.transplant(path, before.text(path), after.text(path), disk.text(path))
    if edits is None:
        raise ValueError("its unstaged edits touch the same lines")
    return disk.source(path).edited(edits)


def harmful(repair: Repair, disk: Snapshot, contents: dict[str, bytes]) -> dict[str, str]:
    """The files whose fixed contents would do harm in another snapshot, each with the reason."""
    expected = {(finding.path, finding.rule, finding.message) for finding in repair.uncovered}
    comparison = compare(repair.checker, disk, disk.with_files(contents))
    repair.rounds += 1
    harms = {path: fault.message for fault in comparison.results.faults if not fault.partial for path in fault.paths}
    harms = {path: f"it could not be checked there: {harms[path]}" for path in harms.keys() & contents.keys()}
    for finding in comparison.new:
        if (finding.path, finding.rule, finding.message) not in expected:
            harms[finding.path] = (
                f"with your other edits it would cause {finding.rule} in {finding.path}:{finding.line}"
            )
    local = {path: reason for path, reason in harms.items() if path in contents}
    return local or {path: reason for reason in list(harms.values())[:1] for path in contents}


def fixed_together(repair: Repair, path: str) -> set[str]:
    paths = {path}
    while more := {other for one in repair.applied if one.before.keys() & paths for other in one.before} - paths:
        paths |= more
    return paths


def _take_back(repair: Repair, paths: Collection[str], failure: str, delivery: Delivery) -> None:
    recovery, reason = writer.recover(repair.workspace.project), "`verify.command` failed"
    repair.rejected += [Rejected(one.fix, reason) for one in repair.applied if not one.follow_up]
    repair.retract(paths, f"Its fix was taken back, as {reason}.")
    kept = ", ".join(recovery.kept if recovery else ())
    but = f" but for {kept}, where the fixed lines were edited meanwhile" if kept else ""
    delivery.notes.append(f"Every fix was taken back{but}, as {reason}: {failure}")


def _staging_advice(paths: list[str], *, partly: bool) -> str:
    """A plain `git add` of a partly staged file would stage the user's unfinished work too."""
    add = ["git", "add", "-p"] if partly else ["git", "add"]
    command = shlex.join([*add, *(f"./{path}" if path.startswith("-") else path for path in paths)])
    advice = f"The fixes are in your work tree but not staged. Review them, then run `{command}`."
    if "PRE_COMMIT" in os.environ:
        advice += " The hook runner drops a fix that lies next to an unstaged edit; then run `clinic fix --staged`."
    return advice


def _run_command(project: Project) -> str:
    """What went wrong, if anything. Output goes to a file, so a stray grandchild cannot hold a pipe open."""
    settings = project.settings.verify
    file = project.tree_state / "verify.log"
    with file.open("wb") as log:
        child = subprocess.Popen(
            settings.command,
            shell=True,
            cwd=project.root,
            env=process.child_environment(),
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
        try:
            status = child.wait(settings.timeout)
        except subprocess.TimeoutExpired:
            return f"it ran for more than {settings.timeout:g} s"
        finally:
            if child.returncode is None:
                _stop(child)
    output = cap_file(file).decode(errors="replace").rstrip()
    return f"it exited {status}. Its whole output is in {file}.\n{output}" if status else ""


def _stop(child: subprocess.Popen[bytes]) -> None:
    """Its descendants too."""
    if sys.platform == "win32":
        process.run(["taskkill", "/T", "/F", "/PID", str(child.pid)], Path.cwd())
    else:
        with suppress(ProcessLookupError):
            os.killpg(child.pid, signal.SIGKILL)
    child.kill()
    child.wait()
