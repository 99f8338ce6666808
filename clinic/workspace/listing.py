"""Which files the work tree, the index and a commit hold."""

import os
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from clinic.workspace.git import Git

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


def list_repository(git: Git) -> tuple[Listing, list[str]]:
    """With the paths that must be read from disk: git's record is trusted unless it saw a change or may not look."""
    listing = Listing()
    with ThreadPoolExecutor(1) as pool:
        walked = pool.submit(_untracked, git)
        unsure = _read_index(git, listing)
    listing.strays, untracked = walked.result()
    listing.files = listing.index.copy()
    for path in unsure:
        listing.files.pop(path, None)
    # The walk passes over a folder that stands where the index has a file or a link.
    folders = (path for path in unsure - listing.submodules.keys() if (git.root / path).is_dir())
    replaced = sorted(path for path in folders if not (git.root / path).is_symlink())
    listing.strays += replaced
    untracked += others(git, replaced)
    unsure.difference_update(replaced)
    environments = tuple(path[: -len("pyvenv.cfg")] for path in untracked if path.endswith("/pyvenv.cfg"))
    untracked = [path for path in untracked if not path.startswith(environments)]
    return listing, sorted({path.rstrip("/") for path in (*unsure, *untracked, *environments)})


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
