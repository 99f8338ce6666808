"""Which files the work tree, the index and a commit hold, and what is in them."""

import os
import stat
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from clinic.errors import ClinicError
from clinic.languages import SETTINGS, SOURCES
from clinic.workspace.files import stamp
from clinic.workspace.git import Git
from clinic.workspace.snapshot import blob_id

SIZE_LIMIT = 5_000_000
OVERSIZED = b"\0oversized"  # Stands in for the content of a file past the limit.
CACHES = frozenset(
    {".git", ".hg", "__pycache__", ".tox", ".nox", ".mypy_cache", ".ruff_cache", ".pytest_cache", ".hypothesis"}
    | {".cache", ".turbo", ".idea", ".DS_Store"}
)


@dataclass
class Listing:
    """The work tree, as one pass over it saw it."""

    files: dict[str, str] = field(default_factory=dict)
    index: dict[str, str] = field(default_factory=dict)
    links: list[str] = field(default_factory=list)  # Symbolic links.
    nested: list[str] = field(default_factory=list)  # Submodules, environments and other folders that are not ours.
    absent: set[str] = field(default_factory=set)  # Left out by a sparse checkout.
    conflicted: set[str] = field(default_factory=set)


def is_environment(folder: str | Path) -> bool:
    name = os.path.basename(folder)
    return name == "node_modules" or any(os.path.exists(f"{folder}/{mark}") for mark in ("pyvenv.cfg", "conda-meta"))


def walk(root: Path, folder: str, skipped: list[str]) -> Iterator[str]:
    """The files and links below a folder. Environments go to `skipped`, and caches nowhere."""
    with os.scandir(root / folder) as entries:
        for entry in entries:
            path = f"{folder}/{entry.name}" if folder else entry.name
            if entry.name in CACHES:
                continue
            if not entry.is_dir(follow_symlinks=False):
                yield path
            elif is_environment(entry.path) or not os.access(entry.path, os.R_OK | os.X_OK):
                skipped.append(path)
            else:
                yield from walk(root, path, skipped)


class Contents:
    """Reads files by content id: from disk where the work tree has that content, and else from git."""

    def __init__(self, root: Path, git: Git | None) -> None:
        self._root, self._git = root, git
        self._known: dict[tuple[str, str], bytes] = {}
        self._hashed: dict[str, tuple[object, str]] = {}
        self._blobs: set[tuple[str, str]] = set()
        self._on_disk: Mapping[str, str] = {}

    def read(self, wanted: Mapping[str, str]) -> dict[str, bytes]:
        stored = []
        for key in wanted.items() - self._known.keys():
            if self._on_disk.get(key[0]) == key[1]:
                self._known[key] = self._from_disk(key[0])
            else:
                stored.append(key)
        if stored and self._git:
            blobs = self._git.blobs([id for _, id in stored])
            self._blobs.update(stored)
            self._known.update(zip(stored, (OVERSIZED if len(b) > SIZE_LIMIT else b for b in blobs), strict=True))
        elif stored:
            raise ClinicError(f"{stored[0][0]} changed while clinic was reading it", "Run clinic again.")
        return {key[0]: self._known[key] for key in wanted.items()}

    def forget_blobs_on_disk(self) -> set[tuple[str, str]]:
        """Once git checks a blob out, the file's own bytes count: they may have other line endings."""
        keys = {key for key in self._blobs if self._on_disk.get(key[0]) == key[1]}
        self._blobs -= keys
        for key in keys:
            del self._known[key]
        return keys

    def list(self) -> Listing:
        listing = Listing()
        if self._git:
            self._list_git(self._git, listing)
        else:
            self._hash(walk(self._root, "", listing.nested), listing)
        self._on_disk = listing.files
        return listing

    def _list_git(self, git: Git, listing: Listing) -> None:
        """Trust git's own record of a file's content unless it has changed, or git was told not to look."""
        unsure, untracked = set(), []
        options = ("-v", "--stage", "--modified", "--others", "--exclude-standard", "--exclude=node_modules")
        for entry in git.entries("ls-files", *options):
            if entry[0] == "?":
                untracked.append(entry[2:])
                continue
            head, _, path = entry.partition("\t")
            tag, mode, id, stage = head.split(" ")
            if stage != "0":
                listing.conflicted.add(path)
            elif mode.startswith("100"):
                listing.index[path] = id
            if tag != "H" or not mode.startswith("100"):
                unsure.add(path)
            if tag in "Ss":
                listing.absent.add(path)
        listing.files = {path: id for path, id in listing.index.items() if path not in unsure}
        environments = tuple(path[: -len("pyvenv.cfg")] for path in untracked if path.endswith("/pyvenv.cfg"))
        untracked = [path for path in untracked if not path.startswith(environments)]
        self._hash(sorted({path.rstrip("/") for path in (*unsure, *untracked, *environments)}), listing)
        listing.absent -= listing.files.keys()

    def _hash(self, paths: Iterable[str], listing: Listing) -> None:
        for path in paths:
            try:
                mode = os.lstat(self._root / path).st_mode
            except (FileNotFoundError, NotADirectoryError):
                continue
            if stat.S_ISLNK(mode):
                listing.links.append(path)
            elif stat.S_ISDIR(mode):
                listing.nested.append(path)
            elif stat.S_ISREG(mode) and not path.endswith(".clinic-draft"):
                listing.files[path] = self._id_on_disk(path)

    def _id_on_disk(self, path: str) -> str:
        """Code is read every time, as two saves can share a stamp. Other files, which can be many and large, once."""
        now = stamp(self._root / path)
        if path.endswith(SOURCES + SETTINGS) or self._hashed.get(path, (None,))[0] != now:
            try:
                data = self._from_disk(path)
            except PermissionError:
                if path.endswith(SOURCES):
                    raise
                data = b""
            self._hashed[path] = now, blob_id(repr(now).encode() if data is OVERSIZED else data)
            if path.endswith(SOURCES + SETTINGS) or data is OVERSIZED:
                self._known[path, self._hashed[path][1]] = data
        return self._hashed[path][1]

    def _from_disk(self, path: str) -> bytes:
        with open(os.path.join(self._root, path), "rb", buffering=0) as stream:
            return OVERSIZED if os.fstat(stream.fileno()).st_size > SIZE_LIMIT else stream.readall()


def commit_files(git: Git, commit: str) -> dict[str, str]:
    entries = (entry.partition("\t") for entry in git.entries("ls-tree", "-r", commit))
    return {path: head[12:] for head, _, path in entries if head.startswith("100")}
