"""One run's hold on a project: its lock, its workspace and its analyzers."""

import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from clinic.analyzers.checker import Checker
from clinic.errors import ClinicError
from clinic.workspace import writer
from clinic.workspace.files import locked
from clinic.workspace.project import Project
from clinic.workspace.workspace import Workspace


class NeedsKeys(BaseException):
    """The worker holds no keys, so it hands a run that calls a model back to its client."""


class Keeper:
    """Holds a checker, with its servers and what it knows, from one run to the next."""

    def __init__(self, *, lasting: bool = True) -> None:
        self._lasting = lasting
        self._checker: Checker | None = None

    def take(self, project: Project) -> Checker:
        if self._checker and self._checker.workspace.project == project:
            self._checker.workspace.refresh()
        else:
            self.drop()
            self._checker = Checker(Workspace(project, lasting=self._lasting))
        return self._checker

    def release(self) -> None:
        if checker := self._checker:
            checker.workspace.note_disturbance()
            if checker.workspace.tainted:
                self.drop()
            elif not self._lasting:
                checker.save()
                self.drop()

    def rest(self) -> bool:
        """Save between runs, and say whether there is still a project to serve."""
        if not (self._checker and self._checker.workspace.root.exists()):
            return False
        if self._checker.unsaved:
            with _lock(self._checker.workspace.project):
                self._checker.save()
        return True

    def drop(self) -> None:
        if self._checker:
            self._checker.close()
            self._checker = None


keeper: Keeper | None = None  # The worker's.


def require_keys() -> None:
    if keeper:
        raise NeedsKeys


@contextmanager
def open_session(project: Project, *, writing: bool = False) -> Iterator[Checker]:
    """Runs in one work tree take turns. One that may write first takes back a write that was cut short."""
    holder = keeper or Keeper(lasting=False)
    with _lock(project):
        if writing and (recovery := writer.recover(project)):
            print(f"clinic: the last run was interrupted: {recovery}", file=sys.stderr)
        try:
            yield holder.take(project)
        except BaseException as error:
            if not isinstance(error, ClinicError):
                holder.drop()
            raise
        finally:
            holder.release()


def _lock(project: Project) -> AbstractContextManager[None]:
    return locked(project.tree_state / "lock")
