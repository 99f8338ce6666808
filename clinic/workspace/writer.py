"""The one place that changes the user's files: atomically, only over the bytes that were read, and with a journal."""

import json
import stat
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

from clinic.errors import ClinicError
from clinic.workspace.files import draft_of, replace
from clinic.workspace.project import Project

VERSION = 1


class Change(NamedTuple):
    """None stands for a file that does not exist."""

    old: bytes | None
    new: bytes | None


def obstacle(project: Project, path: str, expected: bytes | None) -> str | None:
    """Why the file may not be written now."""
    file = project.root / path
    if _read(file) != expected:
        return "it changed while clinic was working"
    if expected is not None and not file.stat().st_mode & stat.S_IWUSR:
        return "it is read-only"
    return None


def write(
    project: Project, changes: Mapping[str, Change], label: str, confirm: Callable[[], bool] | None = None
) -> bool:
    """Make every change or none. They are taken back if `confirm` then says no. The caller holds the run's lock."""
    files = {path: [_to_json(data) for data in change] for path, change in changes.items()}
    replace(_pending(project), json.dumps({"version": VERSION, "label": label, "files": files}).encode(), durable=True)
    try:
        for path, (old, new) in changes.items():
            if reason := obstacle(project, path, old):
                raise ClinicError(f"{path} was left alone, as {reason}; no file was changed", "Run clinic again.")
            _put(project.root / path, new)
        if confirm is None or confirm():
            _pending(project).replace(_last(project))
            return True
        return False
    finally:
        recover(project)


def interrupted(project: Project) -> bool:
    return _pending(project).exists()


def recover(project: Project) -> list[str]:
    """Take back a write that did not finish, and name the files restored. One edited since is the user's, and stays."""
    if not interrupted(project):
        return []
    restored = []
    for path, (old, new) in _load(_pending(project))[1].items():
        file = project.root / path
        draft_of(file.resolve()).unlink(missing_ok=True)
        if _read(file) == new:
            _put(file, old)
            restored.append(path)
    _pending(project).unlink()
    return restored


def last_write(project: Project) -> tuple[str, dict[str, Change]] | None:
    """The label and changes of the last write that stood, for `clinic undo`."""
    return _load(_last(project)) if _last(project).exists() else None


def forget_last_write(project: Project) -> None:
    _last(project).unlink(missing_ok=True)


def _pending(project: Project) -> Path:
    return project.tree_state / "journal.json"


def _last(project: Project) -> Path:
    return project.tree_state / "last-write.json"


def _to_json(data: bytes | None) -> str | None:
    return None if data is None else data.decode("latin-1")


def _load(journal: Path) -> tuple[str, dict[str, Change]]:
    record = json.loads(journal.read_bytes())
    changes = {
        path: Change(*(None if text is None else text.encode("latin-1") for text in texts))
        for path, texts in record["files"].items()
    }
    return record["label"], changes


def _read(file: Path) -> bytes | None:
    return file.read_bytes() if file.is_file() else None


def _put(file: Path, data: bytes | None) -> None:
    if data is None:
        file.unlink()
    else:
        replace(file.resolve(), data, durable=True)
