"""The standard library and the installed packages, read as text. Nothing is ever imported to find out."""

import os
import sys
from collections.abc import Iterator
from functools import cache, cached_property
from importlib.util import find_spec
from pathlib import Path

from clinic.source import Source

MOST_FILES = 600  # Of one package; the shallow ones hold its public names.
UNSEARCHED = ("tests", "test", "testing", "vendor", "vendored", "conftest", "idlelib", "lib2to3", "distutils")


def is_standard(module: str) -> bool:
    return module.partition(".")[0] in sys.stdlib_module_names


@cache
def _typeshed() -> Path:
    """Stubs stand in for the standard library, as they cover what is written in C and say which version has what."""
    package = find_spec("typeshed_client")
    assert package and package.origin
    return Path(package.origin).with_name("typeshed")


class Library:
    def __init__(self, sites: tuple[Path, ...]) -> None:
        self._sites = sites
        self._sources: dict[str, Source | None] = {}
        self._listings: dict[str | Path, set[str]] = {}
        self._public: dict[str, list[str]] = {}

    def _folders(self, module: str) -> tuple[Path, ...]:
        return (_typeshed(),) if is_standard(module) else self._sites

    def source(self, module: str) -> Source | None:
        if module not in self._sources:
            self._sources[module] = self._read(module)
        return self._sources[module]

    def _read(self, module: str) -> Source | None:
        *packages, last = module.split(".")
        for folder in (os.path.join(above, *packages) for above in self._folders(module)):
            for name in (f"{last}/__init__.pyi", f"{last}/__init__.py", f"{last}.pyi", f"{last}.py"):
                if name.partition("/")[0] in self._listing(folder) and (file := Path(folder, name)).is_file():
                    return Source(file.as_posix(), file.read_bytes())
        return None

    def _listing(self, folder: str | Path) -> set[str]:
        """It has each name's real case, which macOS and Windows ignore and Python does not."""
        if folder not in self._listings:
            self._listings[folder] = set(os.listdir(folder) if os.path.isdir(folder) else ())
        return self._listings[folder]

    @cached_property
    def installed(self) -> set[str]:
        """The names of the top-level packages and modules."""
        names = (name.partition(".")[0] for site in self._sites for name in self._listing(site))
        return set(filter(str.isidentifier, names))

    def public(self, package: str) -> list[str]:
        """A package and those of its modules that are meant to be imported, shallowest first."""
        if package not in self._public:
            found = [package]
            for module in found:
                if len(found) < MOST_FILES:
                    found += (f"{module}.{name}" for name in sorted(set(self.children(module))))
            self._public[package] = found[:MOST_FILES]
        return self._public[package]

    def children(self, module: str) -> Iterator[str]:
        for folder in (os.path.join(above, *module.split(".")) for above in self._folders(module)):
            for entry in self._listing(folder):
                name, _, suffix = entry.partition(".")
                if suffix in ("", "py", "pyi") and name.isidentifier() and name[0] != "_" and name not in UNSEARCHED:
                    yield name
