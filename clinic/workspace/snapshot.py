"""A project's files at one moment: the work tree, the index or a commit, plus edits held in memory."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, Protocol

from clinic.records import Edit
from clinic.source import Source

MOST_LAYOUTS = 8


def blob_id(data: bytes) -> str:
    """git's own id for the content, so that a file on disk and its committed twin agree."""
    return hashlib.sha1(b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()


class Store(Protocol):
    def read(self, wanted: Mapping[str, str]) -> dict[str, bytes]:
        """The bytes of each path, given its content id."""


class Snapshot:
    """Immutable. `files` maps each path to an id of its content; files that git ignores are not in it."""

    def __init__(self, files: Mapping[str, str], store: Store, edited: Mapping[str, bytes] = {}) -> None:
        self.files = files
        self.edited = edited
        self.submodules: Mapping[str, str] = {}  # The commit of each.
        self._store = store
        self._sources: dict[tuple[str, str], Source] = {}
        self._derived: dict[Callable[[Snapshot], Any], Any] = {}
        self._layouts: dict[frozenset[str], dict[object, Any]] = {}

    def read(self, path: str) -> bytes:
        return self.read_all([path])[path]

    def read_all(self, paths: Iterable[str]) -> dict[str, bytes]:
        """Many files at once, which costs one call to git at most."""
        paths = list(paths)
        stored = self._store.read({path: self.files[path] for path in paths if path not in self.edited})
        return {path: stored[path] if path in stored else self.edited[path] for path in paths}

    def load(self, paths: Iterable[str]) -> None:
        """Prepare `source` for many files at once."""
        for path, data in self.read_all(p for p in paths if (p, self.files[p]) not in self._sources).items():
            self._sources[path, self.files[path]] = Source(path, data)

    def forget(self, keys: Iterable[tuple[str, str]]) -> None:
        """Have every sibling read these paths and content ids again."""
        for key in keys:
            self._sources.pop(key, None)

    def source(self, path: str) -> Source:
        """The same object for as long as the file's content stays the same, so it can key a cache."""
        key = path, self.files[path]
        if key not in self._sources:
            self.load([path])
        return self._sources[key]

    def text(self, path: str) -> str:
        return self.source(path).text

    def derived[T](self, build: Callable[[Snapshot], T]) -> T:
        """`build(self)`, computed once."""
        if build not in self._derived:
            self._derived[build] = build(self)
        value: T = self._derived[build]
        return value

    def from_paths[T](self, build: Callable[[Snapshot], T]) -> T:
        """`derived`, for a value that depends on the paths alone. It outlives edits to the files."""
        if build not in self._layout:
            self._layout[build] = build(self)
        value: T = self._layout[build]
        return value

    def ending(self, suffixes: tuple[str, ...]) -> Sequence[str]:
        """The paths with one of these endings, sorted."""
        if suffixes not in self._layout:
            self._layout[suffixes] = sorted(path for path in self.files if path.endswith(suffixes))
        paths: list[str] = self._layout[suffixes]
        return paths

    @cached_property
    def _layout(self) -> dict[object, Any]:
        if len(self._layouts) > MOST_LAYOUTS:
            self._layouts.clear()
        return self._layouts.setdefault(frozenset(self.files), {})

    def above(self, path: str, *names: str) -> Iterator[str]:
        """The files with one of these names in the folders that hold `path`, nearest first."""
        while path:
            path = path.rpartition("/")[0]
            yield from (found for name in names if (found := f"{path}/{name}" if path else name) in self.files)

    def apply(self, edits: Iterable[Edit]) -> Snapshot:
        """Raises ValueError where a file's encoding cannot hold an edit."""
        by_path = defaultdict(list)
        for edit in edits:
            by_path[edit.path].append(edit)
        return self.with_files({path: self.source(path).edited(own) for path, own in by_path.items()})

    def with_files(self, contents: Mapping[str, bytes | None]) -> Snapshot:
        """Replace or add whole files. None removes one."""
        written = {path: data for path, data in contents.items() if data is not None}
        files = {**self.files, **{path: blob_id(data) for path, data in written.items()}}
        edited = {**self.edited, **written}
        for path in contents.keys() - written.keys():
            files.pop(path, None)
            edited.pop(path, None)
        other = self.sibling(files, edited, self.submodules)
        other.load(written)
        return other

    def sibling(
        self, files: Mapping[str, str], edited: Mapping[str, bytes] = {}, submodules: Mapping[str, str] = {}
    ) -> Snapshot:
        """Another snapshot of the same project, which shares what this one has already read."""
        other = Snapshot(files, self._store, edited)
        other._sources, other._layouts = self._sources, self._layouts
        other.submodules = submodules
        return other


def differing(one: Mapping[str, str], other: Mapping[str, str]) -> set[str]:
    """The paths that were added, removed or changed between two snapshots' `files`."""
    return set() if one == other else {path for path, _ in one.items() ^ other.items()}
