"""Which files the work tree, the index and a commit hold, and what is in them."""

import os
import stat
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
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
MOST_PATHSPECS = 100
SUBMODULE = "160000"
Entries = Mapping[str, tuple[str, str]]  # The mode and id of each path in a commit.


@dataclass
class Listing:
    """The work tree, as one pass over it saw it."""

    files: dict[str, str] = field(default_factory=dict)
    index: dict[str, str] = field(default_factory=dict)
    links: list[str] = field(default_factory=list)  # Symbolic links.
    nested: list[str] = field(default_factory=list)  # Submodules, environments and other folders that are not ours.
    absent: set[str] = field(default_factory=set)  # Left out by a sparse checkout.
    conflicted: set[str] = field(default_factory=set)
    submodules: dict[str, str] = field(default_factory=dict)  # The commit of each.
    staged_submodules: dict[str, str] = field(default_factory=dict)
    strays: list[str] = field(default_factory=list)  # Files and whole folders that git does not track.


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
        with ThreadPoolExecutor(1) as pool:
            walked = pool.submit(_untracked, git)
            unsure = _read_index(git, listing)
        listing.strays, untracked = walked.result()
        listing.files = listing.index.copy()
        for path in unsure:
            listing.files.pop(path, None)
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


def _read_index(git: Git, listing: Listing) -> set[str]:
    """Fill in what the index says, and return the paths that may hold something else on disk."""
    entries = git.entries("ls-files", "-v", "--stage", "--modified")
    tab = entries[0].index("\t") if entries else 0  # Each is `TAG MODE ID STAGE<tab>PATH`, in fields of fixed width.
    files = (entry for entry in entries if entry[2:5] == "100" and entry[tab - 1] == "0")
    listing.index = {entry[tab + 1 :]: entry[9 : tab - 2] for entry in files}
    odd = [entry for entry in entries if not entry.startswith("H 100")]
    listing.conflicted = {entry[tab + 1 :] for entry in odd if entry[tab - 1] != "0"}
    listing.absent = {entry[tab + 1 :] for entry in odd if entry[0] in "Ss"}
    for entry in (entry for entry in odd if entry[2:8] == SUBMODULE):
        listing.staged_submodules[entry[tab + 1 :]] = entry[9 : tab - 2]
        listing.submodules[entry[tab + 1 :]] = "moved" if entry[0] == "C" else entry[9 : tab - 2]
    return {entry[tab + 1 :] for entry in odd}


def _untracked(git: Git) -> tuple[list[str], list[str]]:
    """The strays, and the files in them that are not ignored. Only the first step walks the whole tree."""
    entries = (entry.rstrip("/") for entry in git.entries("ls-files", "--others", "--directory"))
    strays = [path for path in entries if os.path.basename(path) not in CACHES]
    return strays, others(git, strays)


def others(git: Git, strays: list[str], *options: str) -> list[str]:
    """What git lists as untracked among the strays."""
    paths = strays if len(strays) < MOST_PATHSPECS else []
    standard = ("--others", "--exclude-standard", "--exclude=node_modules")
    return git.entries("ls-files", *standard, *options, "--", *paths) if strays else []


def commit_entries(git: Git, commit: str, known: tuple[str, Entries] | None) -> Entries:
    """Given another commit's, git need only list the difference."""
    if not known:
        rows = (entry.partition("\t") for entry in git.entries("ls-tree", "-r", commit))
        return {path: (head[:6], head.rpartition(" ")[2]) for head, _, path in rows}
    entries, fields = dict(known[1]), git.entries("diff-tree", "-r", "--ignore-submodules=none", known[0], commit)
    for head, path in zip(fields[::2], fields[1::2], strict=True):
        _, mode, _, id, _ = head.split(" ")
        entries[path] = mode, id
    return {path: entry for path, entry in entries.items() if entry[0] != "000000"}
