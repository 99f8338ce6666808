"""Take back the last fix or the last init, whichever came later.

If one of its files has been edited since, nothing is changed.

examples:
  clinic undo
  clinic undo --dry-run        which files it would restore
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


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("what", nargs="?", choices=("fix", "init"), help="take back only the last of this kind")
    parser.add_argument("--dry-run", action="store_true", help="name the files and change nothing")


def run(options: argparse.Namespace) -> int:
    project, verb = open_project(), "Would take" if options.dry_run else "Took"
    with locked(project.tree_state / "lock"):
        if writer.interrupted(project):
            result = "" if options.dry_run else f": {writer.recover(project)}"
            print(printable(f"{verb} back a run that was interrupted{result}."))
            return 0
        what, changes = _last(project, options.what)
        changes = _standing(project, what, changes)
        if not options.dry_run:
            writer.revert(project, changes)
            if what == backups.LABEL:
                backups.drop_last(project)
            else:
                withdraw_last(project)
    print(f"{verb} back the last {what}.")
    for path, change in changes.items():
        print(f"  {'removed ' if change.old is None else 'restored'}  {printable(path)}")
    return 0


def _last(project: Project, what: str | None) -> tuple[str, dict[str, writer.Change]]:
    if what != backups.LABEL and (last := writer.last_write(project)) and last.label == "fix":
        return last.label, last.changes
    if what != "fix" and (changes := backups.last(project)):
        return backups.LABEL, changes
    raise ClinicError(f"there is no {what or 'fix or init'} to take back")


def _standing(project: Project, what: str, changes: dict[str, writer.Change]) -> dict[str, writer.Change]:
    """Without the files that the user has already put back."""
    now = {path: writer.content(project.root / path) for path in changes}
    if edited := [printable(path) for path, change in changes.items() if now[path] not in change]:
        kept = f" The earlier files are in {project.tree_state / 'backups'}." if what == backups.LABEL else ""
        cure = f"No file was changed. Take back your own edits first, or undo it by hand.{kept}"
        raise ClinicError(f"{', '.join(edited)} changed after the last {what}, and undoing it would lose that", cure)
    return {path: change for path, change in changes.items() if now[path] != change.old}
