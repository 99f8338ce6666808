"""A project's snapshots, and the folders in which analyzers can read them."""

import hashlib
import os
import sys
import threading
import time
import unicodedata
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from clinic.errors import ClinicError
from clinic.languages import SETTINGS, SOURCES
from clinic.workspace.contents import Contents
from clinic.workspace.extras import Extras
from clinic.workspace.git import Git
from clinic.workspace.listing import SUBMODULE, Entries, commit_entries
from clinic.workspace.mirror import Mirror
from clinic.workspace.project import Project
from clinic.workspace.snapshot import Snapshot, blob_id, differing

CODE = SOURCES + SETTINGS
EMPTY = blob_id(b""), hashlib.sha256(b"blob 0\0").hexdigest()  # In either of git's object formats.


@dataclass(frozen=True)
class View:
    """A folder with a snapshot's source paths and settings. Only the `overlay` files hold other content there."""

    root: Path
    overlay: frozenset[str] = frozenset()


class Workspace:
    def __init__(self, project: Project, *, lasting: bool = False) -> None:
        self.project = project
        self.root = project.root
        self.lasting = lasting  # It will serve later runs, so a server is worth its start-up.
        self._contents = Contents(project.root, project.git)
        self._empty = Snapshot({}, self._contents)
        self._commits: dict[str, tuple[Entries, Snapshot]] = {}
        self._lock = threading.RLock()
        self.worktree = self._empty
        self.tainted = False  # Code was saved under a running check, so its results must not be kept.
        self.refresh()

    def refresh(self) -> None:
        """Look at the disk again."""
        self._listed_at = time.time_ns()
        self._consulted = False
        self.listing = self._contents.list()
        self._empty.forget(self._contents.forget_blobs_on_disk())
        self.worktree = self._snapshot(self.listing.files, self.listing.submodules)
        self._per_run: dict[object, Any] = {}
        self._computing: dict[object, threading.Lock] = {}

    def once[*Arguments, T](self, compute: Callable[[Workspace, *Arguments], T], *arguments: *Arguments) -> T:
        """`compute(self, *arguments)`, kept until the next `refresh`."""
        return self.shared((compute, arguments), lambda: compute(self, *arguments))

    def shared[T](self, key: Hashable, compute: Callable[[], T]) -> T:
        """`compute()`, or the value that this run already has under the key."""
        with self._computing.setdefault(key, threading.Lock()):
            if key not in self._per_run:
                self._per_run[key] = compute()
        value: T = self._per_run[key]
        return value

    @property
    def git(self) -> Git:
        if not self.project.git:
            raise ClinicError(f"{self.root} is not in a git repository", "Leave out --staged and --since.")
        return self.project.git

    def index(self) -> Snapshot:
        git, files = self.git, self._present(self.listing.index)
        if self.listing.conflicted:
            raise ClinicError(f"{min(self.listing.conflicted)} has a merge conflict", "Resolve it and `git add` it.")
        # `git add -N` records a file as empty, and a commit leaves it out.
        if any(files.get(path) in EMPTY for path in differing(files, self.worktree.files)):
            intended = set(git.entries("diff-files", "--name-only", "--diff-filter=A", "--ita-invisible-in-index"))
            files = {path: id for path, id in files.items() if path not in intended}
        return self._snapshot(files, self.listing.staged_submodules)

    def commit(self, id: str | None) -> Snapshot:
        """The files of a commit, by its full id. None stands for the time before the first one."""
        with self._lock:
            if id and id not in self._commits:
                recent = list(self._commits.items())[-3:]
                entries = commit_entries(self.git, id, (recent[-1][0], recent[-1][1][0]) if recent else None)
                files = {path: blob for path, (mode, blob) in entries.items() if mode.startswith("100")}
                submodules = {path: commit for path, (mode, commit) in entries.items() if mode == SUBMODULE}
                self._commits = dict(recent) | {id: (entries, self._snapshot(files, submodules))}
            snapshot = self._commits[id][1] if id else self._empty
        return self._snapshot(self._present(snapshot.files), snapshot.submodules) if self.listing.absent else snapshot

    @property
    def head(self) -> Snapshot:
        """The last commit. It is empty before the first one, and outside git."""
        return self.shared("HEAD", lambda: self.commit(self.git.commit("HEAD") if self.project.git else None))

    @property
    def extras(self) -> Extras:
        return self.shared(Extras, lambda: Extras(self.project, self.listing))

    def _snapshot(self, files: Mapping[str, str], submodules: Mapping[str, str]) -> Snapshot:
        """The work tree's own where they are equal, as it has most worked out already."""
        same = files == self.worktree.files and submodules == self.worktree.submodules
        return self.worktree if same else self._empty.sibling(files, submodules=submodules)

    def _present(self, files: Mapping[str, str]) -> Mapping[str, str]:
        """What a sparse checkout leaves out is left out of every snapshot."""
        absent = self.listing.absent
        return {path: id for path, id in files.items() if path not in absent} if absent else files

    def view(self, snapshot: Snapshot) -> View:
        """Where a server that takes contents in memory should read the snapshot."""
        disk, self._consulted = self.worktree.files, True
        changed = [path for path in differing(disk, snapshot.files) if path.endswith(CODE)]
        if all(path.endswith(SOURCES) and path in disk and path in snapshot.files for path in changed):
            return View(self.root, frozenset(changed))
        return View(self.folder(snapshot))

    def folder(self, snapshot: Snapshot) -> Path:
        """A folder that holds the snapshot exactly, edits included, until another snapshot is asked for."""
        self._consulted = True
        if snapshot.files == self.worktree.files:
            return self.root
        with self._lock:
            mirrors = self._mirrors
            for mirror in mirrors:
                mirror.load()
            # Two mirrors let a base and a change with different paths each keep a warm server.
            alike = (mirror for mirror in mirrors if mirror.files.keys() == snapshot.files.keys())
            chosen = next(alike, mirrors[-1])
            mirrors.sort(key=lambda mirror: mirror is not chosen)
            return chosen.update(snapshot, self.extras.paths, self.extras.key)

    @cached_property
    def _mirrors(self) -> list[Mirror]:
        return [Mirror(self.project.scratch.resolve() / name, self.root) for name in ("mirror-b", "mirror-a")]

    def relative(self, absolute: str, root: Path) -> str:
        """A path that a tool reported under `root`, as the snapshot names it. One from elsewhere stays absolute."""
        for prefix in (f"{root.as_posix()}/", f"{self.root.as_posix()}/"):
            if os.path.normcase(absolute).startswith(os.path.normcase(prefix)):  # Tools write both c:/ and C:\.
                return absolute[len(prefix) :].replace(os.sep, "/")
        return absolute

    def listed(self, path: str) -> str:
        """A path as the snapshots spell it. macOS also finds a file by another case, or another form of its accents."""
        if path in self.worktree.files or not os.path.exists(self.root / path):
            return path
        depth, wanted = path.count("/") + 1, _folded(path)
        heads = {"/".join(file.split("/", depth)[:depth]) for file in self.worktree.files}
        alike = (self.root / head for head in heads if path not in heads and _folded(head) == wanted)
        same = (file for file in alike if file.samefile(self.root / path))
        return next((file.relative_to(self.root).as_posix() for file in same), path)

    def note_disturbance(self) -> None:
        """Call it when tools have read the disk, before the listing is replaced."""
        self.tainted = self.tainted or (self._consulted and self._is_disturbed())

    def _is_disturbed(self) -> bool:
        root, margin = str(self.root), self._listed_at - 10_000_000  # File times come from a coarser clock.
        code = ((f"{root}/{path}", self.worktree.files[path]) for path in self.worktree.ending(CODE))
        try:
            return any(_changed_at(file) >= margin and blob_id(Path(file).read_bytes()) != id for file, id in code)
        except OSError:
            return True


def _folded(path: str) -> str:
    return path.lower() if path.isascii() else unicodedata.normalize("NFC", path).lower()


def _changed_at(file: str) -> int:
    status = os.stat(file)
    return status.st_mtime_ns if sys.platform == "win32" else status.st_ctime_ns
