"""Take back the last fix or the last init, whichever came later. A file that was edited since stops it.

examples:
  clinic undo
  clinic undo init             the last init, even after later fixes
"""

import argparse

from clinic.errors import ClinicError
from clinic.install import backups
from clinic.ledger.credits import withdraw_last
from clinic.report.words import printable
from clinic.workspace import writer
from clinic.workspace.files import locked
from clinic.workspace.project import Project, open_project

LABEL = "undo"


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("what", nargs="?", choices=("fix", "init"), help="only this")
    parser.add_argument("--dry-run", action="store_true", help="name the files and change nothing")


def run(options: argparse.Namespace) -> int:
    project = open_project()
    with locked(project.tree_state / "lock"):
        if writer.interrupted(project):
            restored = [] if options.dry_run else writer.recover(project)
            print(f"{_verb(options)} back a run that was interrupted.", *map(_restored, restored), sep="\n")
            return 0
        label, changes = writer.last_write(project) or (LABEL, {})
        if options.what == "init" or (label in (backups.LABEL, LABEL) and not options.what):
            label, changes = backups.LABEL, backups.last(project)
        if not changes or label == LABEL or (options.what == "fix" and label == backups.LABEL):
            raise ClinicError(f"there is no {options.what or 'fix or init'} to take back")
        reversal = _reversal(project, label, changes)
        if not options.dry_run:
            writer.write(project, reversal, LABEL)
            writer.forget_last_write(project)
            if label == backups.LABEL:
                backups.drop_last(project)
            else:
                withdraw_last(project)
    print(f"{_verb(options)} back the last {label}.")
    for path, change in reversal.items():
        print(f"  removed   {printable(path)}" if change.new is None else _restored(path))
    return 0


def _verb(options: argparse.Namespace) -> str:
    return "Would take" if options.dry_run else "Took"


def _restored(path: str) -> str:
    return f"  restored  {printable(path)}"


def _reversal(project: Project, label: str, changes: dict[str, writer.Change]) -> dict[str, writer.Change]:
    """Without the files that the user has already put back."""
    files = {path: project.root / path for path in changes}
    now = {path: file.read_bytes() if file.is_file() else None for path, file in files.items()}
    if edited := [printable(path) for path, change in changes.items() if now[path] not in change]:
        kept = f" The earlier files are in {project.tree_state / 'backups'}." if label == backups.LABEL else ""
        cure = f"No file was changed. Take back your own edits first, or undo it by hand.{kept}"
        raise ClinicError(f"{', '.join(edited)} changed after the last {label}, and undoing it would lose that", cure)
    return {path: writer.Change(new, old) for path, (old, new) in changes.items() if now[path] != old}
