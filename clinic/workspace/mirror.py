"""A copy of a snapshot on disk, for analyzers that cannot hide or add a file in memory."""

import json
import os
import shutil
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from clinic.workspace.files import is_link, link, replace, stamp
from clinic.workspace.snapshot import Snapshot, differing

RECORD = ".clinic-mirror.json"
UNUSED_SECONDS = 30 * 86_400
# No analyzer reads these, but an import may name one, so they are mirrored empty.
ASSETS = (
    *(".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif", ".ico", ".pdf", ".mp3", ".mp4", ".wav", ".woff", ".woff2"),
    *(".ttf", ".otf", ".zip", ".gz", ".whl", ".jar", ".bin", ".csv", ".parquet", ".mo", ".po", ".snap"),
)


class Mirror:
    def __init__(self, folder: Path, real: Path) -> None:
        self.root = folder / real.name
        self._folder, self._real = folder, real
        self._record = folder / RECORD
        self._seen: object = False
        self.files: Mapping[str, str] = {}
        self._extras = ""

    def load(self) -> None:
        """Learn what is there now. The record is absent while an update is under way, so a torn mirror is rebuilt."""
        if self._seen != stamp(self._record):
            self.files, self._extras = {}, ""
            with suppress(OSError, ValueError):
                self.files, self._extras = json.loads(self._record.read_bytes())
            self._seen = stamp(self._record)

    def update(self, snapshot: Snapshot, extras: Iterable[str], extras_key: str) -> Path:
        """`extras` are what the work tree holds beside any snapshot: ignored files, links and environments."""
        changed = differing(self.files, snapshot.files)
        if not self._folder.exists():
            _prune(self._folder.parent.parent)
        self._folder.mkdir(parents=True, exist_ok=True)
        os.utime(self._folder)
        if not changed and extras_key == self._extras:
            return self.root
        self._record.unlink(missing_ok=True)
        extras = list(extras)
        borrowed = tuple(f"{extra}/" for extra in extras)
        fresh = extras_key != self._extras or any(f"{path}/".startswith(borrowed) for path in changed)
        if fresh:
            self._clear()
            changed = set(snapshot.files)
        self.files, self._extras = {}, ""
        for path in changed - snapshot.files.keys():
            (self.root / path).unlink()
            with suppress(OSError):  # An empty folder would pass for a namespace package.
                for folder in Path(path).parents[:-1]:
                    (self.root / folder).rmdir()
        self._write(snapshot, changed & snapshot.files.keys())
        if fresh:
            self._borrow(extras)
        self.files, self._extras = snapshot.files, extras_key
        replace(self._record, json.dumps([self.files, extras_key]).encode())
        self._seen = stamp(self._record)
        return self.root

    def _clear(self) -> None:
        """The root itself stays, since a running server may have it as its current folder."""
        self.root.mkdir(parents=True, exist_ok=True)
        for entry in {*self._folder.iterdir(), *self.root.iterdir()} - {self.root}:
            if entry.is_dir() and not is_link(entry):
                shutil.rmtree(entry)
            else:
                entry.unlink()

    def _write(self, snapshot: Snapshot, paths: set[str]) -> None:
        contents = snapshot.read_all(path for path in paths if not path.endswith(ASSETS))
        for folder in {os.path.dirname(path) for path in paths}:
            if ".." in Path(folder).parts:
                raise OSError(f"git holds a path that leaves the project: {folder}")
            os.makedirs(self.root / folder, exist_ok=True)
        for path in paths:
            with open(os.path.join(self.root, path), "wb") as stream:  # Unbuffered, a short write is silent.
                stream.write(contents.get(path, b""))

    def _borrow(self, extras: list[str]) -> None:
        for extra in extras:
            real, copy = self._real / extra, self.root / extra
            if os.path.lexists(copy) or not copy.parent.resolve().is_relative_to(self.root.resolve()):
                continue
            with suppress(FileExistsError, NotADirectoryError):
                copy.parent.mkdir(parents=True, exist_ok=True)
                self._link(real, copy, packages=real.name == "node_modules")
        if above := next(filter(Path.is_dir, (folder / "node_modules" for folder in self._real.parents)), None):
            link(self._folder / "node_modules", above, folder=True)

    def _link(self, real: Path, copy: Path, *, packages: bool) -> None:
        """Workspace packages must resolve into the mirror, so `node_modules` is linked one package at a time."""
        if packages and real.is_dir():
            copy.mkdir()
            for entry in real.iterdir():
                self._link(entry, copy / entry.name, packages=entry.name.startswith("@"))
            return
        target = Path(os.path.realpath(real))
        if is_link(real) and target.is_relative_to(self._real):
            inside = target.relative_to(self._real)
            target = target if "node_modules" in inside.parts else self.root / inside
        elif real.is_file() and real.suffix in (".ts", ".js", ".py"):  # Its relative imports must land here too.
            shutil.copyfile(real, copy)
            return
        link(copy, target, folder=real.is_dir())


def _prune(projects: Path) -> None:
    """Remove the mirrors of projects that have not been checked for a month. The record goes first."""
    for folder in projects.glob("*/mirror-*"):
        with suppress(OSError):
            if folder.stat().st_mtime < time.time() - UNUSED_SECONDS:
                (folder / RECORD).unlink(missing_ok=True)
                shutil.rmtree(folder)
