"""What is in a project's files, now and in git."""

import os
import stat
from collections.abc import Iterable, Mapping
from pathlib import Path

from clinic.errors import ClinicError
from clinic.languages import SETTINGS, SOURCES
from clinic.workspace.files import stamp
from clinic.workspace.git import Git
from clinic.workspace.listing import Listing, list_repository, walk
from clinic.workspace.snapshot import blob_id

SIZE_LIMIT = 5_000_000
OVERSIZED = b"\0oversized"  # Stands in for the content of a file past the limit.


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
        listing, unread = list_repository(self._git) if self._git else (Listing(), [])
        self._hash(unread if self._git else walk(self._root, "", listing.nested), listing)
        listing.absent -= listing.files.keys()
        self._on_disk = listing.files
        return listing

    def _hash(self, paths: Iterable[str], listing: Listing) -> None:
        for path in paths:
            try:
                mode = os.lstat(self._root / path).st_mode
            except FileNotFoundError, NotADirectoryError:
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
