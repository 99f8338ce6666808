"""One run's hold on a project: its lock, its workspace and its analyzers."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from clinic.analyzers.checker import Checker
from clinic.workspace import writer
from clinic.workspace.files import locked
from clinic.workspace.project import Project
from clinic.workspace.workspace import Workspace


@contextmanager
def open_session(project: Project, *, writing: bool = False) -> Iterator[Checker]:
    """Runs in one work tree take turns. One that may write first takes back a write that was cut short."""
    with locked(project.tree_state / "lock"):
        if writing and (restored := writer.recover(project)):
            print(f"clinic: restored {', '.join(restored)} after an interrupted run", file=sys.stderr)
        checker = Checker(Workspace(project))
        try:
            yield checker
            if checker.unsaved:
                checker.workspace.note_disturbance()
                if not checker.workspace.tainted:
                    checker.save()
        finally:
            checker.close()
