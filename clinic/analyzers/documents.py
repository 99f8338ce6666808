"""Keeping a running server's picture of the files equal to a snapshot, without relying on file watchers."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Protocol

from clinic.source import Source
from clinic.workspace.snapshot import Snapshot, differing
from clinic.workspace.workspace import Workspace

MOST_SERVERS = 3
MOST_DOCUMENTS = 1000


class Documents:
    """A file whose content has ever differed from what the server first found on disk is sent in memory for good."""

    def __init__(self, workspace: Workspace, snapshot: Snapshot, root: Path, suffixes: tuple[str, ...]) -> None:
        self.workspace, self.root, self._suffixes = workspace, root, suffixes
        self._first = (workspace.worktree if self.root == workspace.root else snapshot).files
        self.sent: dict[str, str] = {}

    def updates(self, snapshot: Snapshot, also: Iterable[str] = ()) -> dict[str, str]:
        """The texts to send now. `also` are files that must be open."""
        stale = differing(self._first, snapshot.files)
        if self.root == self.workspace.root:
            stale |= differing(self.workspace.worktree.files, snapshot.files)
        paths = {*self.sent, *also, *(path for path in stale if path.endswith(self._suffixes))} & snapshot.files.keys()
        due = {path: snapshot.files[path] for path in sorted(paths) if self.sent.get(path) != snapshot.files[path]}
        self.sent |= due
        snapshot.load(due)
        return {path: snapshot.text(path) for path in due}

    def absolute(self, path: str) -> str:
        return (self.root / path).as_posix()

    def source(self, snapshot: Snapshot, absolute: str) -> Source | None:
        """A file that the server named, which may be a dependency's."""
        path = self.workspace.relative(absolute, self.root)
        if path in snapshot.files:
            return snapshot.source(path)
        return Source(absolute, Path(absolute).read_bytes()) if Path(absolute).is_file() else None


class Session(Protocol):
    documents: Documents

    @property
    def alive(self) -> bool: ...

    def reload(self, removed: set[str]) -> bool:
        """Take in that files have come or gone. False asks for a restart, which for most servers is as quick."""
        return False

    def close(self) -> None: ...


class Sessions[S: Session]:
    """Running servers, each for one folder and `setup`. The least recently used are stopped."""

    def __init__(self, workspace: Workspace, suffixes: tuple[str, ...]) -> None:
        self._workspace, self._suffixes = workspace, suffixes
        self._running: dict[object, tuple[object, set[str], S]] = {}

    def __bool__(self) -> bool:
        return bool(self._running)

    def get(self, snapshot: Snapshot, root: Path, name: object, setup: object, start: Callable[[Documents], S]) -> S:
        key = root, name
        paths = snapshot.from_paths(self._paths)
        old_setup, old_paths, session = self._running.pop(key, (None, paths, None))
        if session:
            usable = old_setup == setup and session.alive and len(session.documents.sent) < MOST_DOCUMENTS
            if not (usable and (old_paths == paths or session.reload(old_paths - paths))):
                session.close()
                session = None
        while len(self._running) >= MOST_SERVERS:
            self._running.pop(next(iter(self._running)))[2].close()
        session = session or start(Documents(self._workspace, snapshot, root, self._suffixes))
        self._running[key] = setup, paths, session
        return session

    def close(self) -> None:
        while self._running:
            self._running.popitem()[1][2].close()

    def _paths(self, snapshot: Snapshot) -> set[str]:
        return set(snapshot.ending(self._suffixes))
