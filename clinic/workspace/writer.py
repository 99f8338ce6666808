"""The one place that changes the user's files: atomically, only over the bytes that were read, and with a journal."""

import json
import os
import stat
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from clinic import diff
from clinic.errors import ClinicError
from clinic.source import Source, trimmed
from clinic.workspace.files import draft_of, replace
from clinic.workspace.project import Project

VERSION = 1


class Change(NamedTuple):
    """None stands for a file that does not exist."""

    old: bytes | None
    new: bytes | None

    @property
    def reversed(self) -> Change:
        return Change(self.new, self.old)


class Journal(NamedTuple):
    label: str
    changes: dict[str, Change]
    groups: list[list[str]]  # Files that must change together.
    head: str | None


class Recovery(NamedTuple):
    restored: list[str]
    kept: list[str]  # Their change stands, as the user has built on it.

    def __str__(self) -> str:
        restored = f"restored {', '.join(self.restored)}" if self.restored else "no file needed restoring"
        kept = f"; kept the change to {', '.join(self.kept)}, as it has since been edited or committed"
        return restored + kept * bool(self.kept)


def content(file: Path) -> bytes | None:
    return file.read_bytes() if file.is_file() else None


def leaves_project(project: Project, path: str) -> bool:
    """Through a link. Only an absolute path is meant to lie outside."""
    return not (os.path.isabs(path) or (project.root / path).resolve().is_relative_to(project.root))


def obstacle(project: Project, path: str, expected: bytes | None) -> str | None:
    """Why the file may not be written now."""
    file = (project.root / path).resolve()
    if leaves_project(project, path):
        return "a link leads it out of the project"
    if content(file) != expected:
        return "it changed while clinic was working"
    if expected is not None and not (file.stat().st_mode & stat.S_IWUSR and os.access(file, os.W_OK)):
        return "it is read-only"
    if expected is not None and not os.access(file.parent, os.W_OK):
        return "its folder is read-only"
    return None


@contextmanager
def writing(
    project: Project, changes: Mapping[str, Change], label: str, groups: Iterable[Collection[str]] = ()
) -> Iterator[None]:
    """Make every change or none. They stand once the block ends, unless it raises or calls `recover`.

    `groups` divides the files into those that depend on each other. The caller holds the run's lock.
    """
    record = {
        "version": VERSION,
        "label": label,
        "files": {path: [_to_text(data) for data in change] for path, change in changes.items()},
        "groups": sorted(map(sorted, groups)) or [[path] for path in changes],
        "head": project.git and project.git.commit("HEAD"),
    }
    _put(_pending(project), json.dumps(record).encode())
    try:
        for path, (old, new) in changes.items():
            if reason := obstacle(project, path, old):
                raise ClinicError(f"{path} was left alone, as {reason}; no file was changed", "Run clinic again.")
            _put(project.root / path, new)
        yield
        if interrupted(project):
            _pending(project).replace(_last(project))
    finally:
        recover(project)


def revert(project: Project, changes: Mapping[str, Change]) -> None:
    """Take back a write that stood. Afterwards there is no last write."""
    with writing(project, {path: change.reversed for path, change in changes.items()}, "undo"):
        _pending(project).unlink()
        _last(project).unlink(missing_ok=True)


def last_write(project: Project) -> Journal | None:
    return _load(_last(project)) if _last(project).exists() else None


def interrupted(project: Project) -> bool:
    return _pending(project).exists()


def recover(project: Project) -> Recovery | None:
    """Take back a write that did not finish, if there is one, and keep every edit that was made since.

    Where the change cannot be taken out of one file, the files that depend on it get theirs too.
    """
    if not interrupted(project):
        return None
    journal, recovery = _load(_pending(project)), Recovery([], [])
    for group in journal.groups:
        changes = {path: journal.changes[path] for path in group if not leaves_project(project, path)}
        now = {path: content(project.root / path) for path in changes}
        made = [path for path in changes if _holds(path, now[path], changes[path])]
        wanted = {path: _carried(path, now[path], changes[path].reversed) for path in made}
        if all(wanted.values()) and not any(_is_committed(project, journal, path) for path in made):
            recovery.restored.extend(made)
        else:
            wanted = {path: _carried(path, now[path], changes[path]) for path in changes if path not in made}
            recovery.kept.extend(path for path in changes if wanted.get(path, True))
        for path in changes:
            with suppress(OSError):
                draft_of((project.root / path).resolve()).unlink()
            if change := wanted.get(path):
                _put(project.root / path, change.new)
    _pending(project).unlink()
    return recovery


def _holds(path: str, data: bytes | None, change: Change) -> bool:
    """Whether a file has the change in it. One that was edited since has it if it is nearer to the new content."""
    if data in change or data is None:
        return data == change.new
    old, new, now = (Source(path, one or b"").text for one in (*change, data))
    return _distance(new, now) < _distance(old, now)


def _distance(one: str, other: str) -> int:
    edits = (trimmed(one, edit) for edit in diff.line_edits("", one, other))
    return sum(edit.end - edit.start + len(edit.text) for edit in edits)


def _carried(path: str, data: bytes | None, change: Change) -> Change | None:
    """The change as it applies to a file that now holds `data`, or None where the two touch the same lines."""
    if data == change.old:
        return change
    if data is None or change.old is None or change.new is None:
        return None
    old, new, now = (Source(path, one) for one in (change.old, change.new, data))
    with suppress(ValueError):
        if (edits := diff.transplant(path, old.text, new.text, now.text)) is not None:
            return Change(data, now.edited(edits))
    return None


def _is_committed(project: Project, journal: Journal, path: str) -> bool:
    with suppress(ClinicError):
        if (git := project.git) and git.commit("HEAD") != journal.head:
            return _holds(path, git.run("cat-file", "blob", f"HEAD:{path}"), journal.changes[path])
    return False


def _pending(project: Project) -> Path:
    return project.tree_state / "journal.json"


def _last(project: Project) -> Path:
    return project.tree_state / "last-write.json"


def _to_text(data: bytes | None) -> str | None:
    return None if data is None else data.decode("latin-1")


def _load(file: Path) -> Journal:
    record = json.loads(file.read_bytes())
    if record["version"] > VERSION:
        raise ClinicError(f"{file} was written by a later release of clinic", "Upgrade clinic.")
    changes = {
        path: Change(*(None if text is None else text.encode("latin-1") for text in texts))
        for path, texts in record["files"].items()
    }
    return Journal(record["label"], changes, record["groups"], record["head"])


def _put(file: Path, data: bytes | None) -> None:
    try:
        if data is None:
            file.unlink()
        else:
            replace(file.resolve(), data, durable=True)
    except OSError as error:
        cure = "No work was lost. Free some space or allow the write, then run clinic again."
        raise ClinicError(f"{file} could not be written: {error.strerror}", cure) from None
